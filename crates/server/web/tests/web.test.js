// The web switch, against one server on loopback that is both the proxy and the search service.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { after, test } from "node:test";

import { example } from "./support/browser.js";
import { scene, withModel } from "./support/scene.js";

const PAGE = "http://canal.example/history";
const SUGGESTION = "tolls <b>quokka</b>";

/** @type {string[]} */
const requests = [];
const internet = createServer(async (request, response) => {
  requests.push(`${request.url} ${await text(request)}`);
  const isSearch = request.url?.includes("/search");
  response.setHeader("content-type", isSearch ? "application/json" : "text/html");
  const results = [{ url: PAGE, title: "The Orla Canal", content: "About the canal." }];
  response.end(
    isSearch
      ? JSON.stringify({ results })
      : "<h1>The Orla Canal</h1><p>The Orla Canal opened in 1871, after nine years of digging.</p>",
  );
});
await once(internet.listen(0, "127.0.0.1"), "listening");
after(() => internet.close());
const address = `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (internet.address()).port}`;

const the = scene({
  script: ({ cite }) => `It opened in 1871 ${cite("1871")}.\n\n\`\`\`search\n${SUGGESTION}\n\`\`\``,
  settings: (model) => ({
    ...withModel(model),
    LAZARET_SEARXNG_URL: address,
    LAZARET_WEB__PROXY: address,
    LAZARET_WEB__PROXY_CHECKS_ADDRESSES: "true",
  }),
});

test("an answer says what it sent, and links the fetched page by its host", async () => {
  const { ada } = the;
  await ada.signUp("Ada", "ada@example.com");
  // A writer may suggest a query only when it has read something private.
  await ada.choose("Choose files", example("handbook.md"));
  await ada.sees("1 file added");
  await ada.press("Web");
  const reply = await ada.ask("When did the Orla Canal open?");
  const link = reply.getByRole("link");
  assert.equal(await link.getAttribute("href"), PAGE);
  assert.equal(await link.locator(".host").innerText(), "canal.example");
  await reply.getByText(/sent to the web/).click();
  await ada.sees(/^Searched .* for/);
  await ada.sees(SUGGESTION);
  await ada.look("web");
});

test("a query that the model wrote goes out only once it is approved", async () => {
  const { ada } = the;
  assert.ok(!requests.join().includes("quokka"));
  await ada.press("Send this search");
  await ada.sees("You approved a web search.");
  assert.equal(requests.filter((request) => request.includes("quokka")).length, 1);
  await ada.press("Decline");
  await ada.sees("A suggested web search was not sent.");
});
