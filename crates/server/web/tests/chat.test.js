// A chat's life: streaming, stopping, editing, failing, and outliving a session.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";

import { PASSWORD } from "./support/browser.js";
import { aboutTheExamples } from "./support/model.js";
import { EXAMPLES, scene } from "./support/scene.js";

const MARKDOWN = [
  "## Hours",
  "1. **Bold** and *slanted*, with `code`\n   - nested\n2. snake_case_name, 2 * 3 * 4",
  "| Day | Opens |\n| --- | --- |\n| Sunday | late |",
  "> A quotation",
].join("\n\n");

const the = scene({
  script(call) {
    const { question } = call;
    if (question.includes("Markdown")) return MARKDOWN;
    if (!question.includes("slowly") || !call.system.startsWith("Answer"))
      return aboutTheExamples(call);
    call.say(`The ticket hall closes at 17:30 ${call.cite("17:30")}.\n\nIt `);
    return new Promise(() => {});
  },
});

const questions = () => the.ada.page.locator(".question").allInnerTexts();

test("with no sources a model chats, in the elements that are allowed", async () => {
  const { ada } = the;
  await ada.signUp("Ada", "ada@example.com");
  const prose = (await ada.ask("Show me some Markdown")).locator(".prose");
  const tags = await prose.evaluate((root) =>
    [...new Set([...root.querySelectorAll("*")].map(({ localName }) => localName))].join(" "),
  );
  assert.equal(tags, "h3 ol li p strong em code ul div table thead tr th tbody td blockquote");
  assert.match(await prose.innerText(), /snake_case_name, 2 \* 3 \* 4/);
  await ada.sees("Not checked against any source");
  await ada.look("markdown");
});

test("each attachment shows its result, and a failure its cause", async () => {
  const { ada } = the;
  await ada.follow("New chat");
  await ada.press("Attach to this chat");
  await ada.choose("Attach files", [
    { name: "handbook.md", mimeType: "text/markdown", buffer: await readFile(EXAMPLES[2]) },
    { name: "broken.pdf", mimeType: "application/pdf", buffer: Buffer.from("plain words") },
  ]);
  await ada.sees("1 file added · 1 failed");
  await ada.press("Options");
  await ada.look("attached");
  await ada.page.keyboard.press("Escape");
  await ada.press(/^Clear this list/);
  assert.match(await (await ada.ask("When does the hall close?")).innerText(), /17:30/);
});

test("an answer streams, and can be stopped and edited", async () => {
  const { ada } = the;
  await ada.send("Say slowly when the ticket hall closes");
  await ada.page.locator(".draft .prose").getByText("17:30").waitFor();
  await ada.look("streaming");
  await ada.press("Stop");
  await ada.sees("Stopped.");

  await ada.page
    .locator(".turn")
    .first()
    .getByRole("button", { name: "Edit the question" })
    .click();
  await ada.field("Your question").fill("When does the ticket hall close?");
  await ada.page.keyboard.press("Enter");
  await ada.page.getByRole("button", { name: "Copy the answer" }).waitFor();
  await ada.page.reload();
  await ada.sees("17:30");
  assert.deepEqual(await questions(), ["When does the ticket hall close?"]);
});

test("a question that cannot be sent is kept, to try again", async () => {
  const { ada } = the;
  await ada.page.context().setOffline(true);
  await ada.ask("And when does it close?");
  await ada.sees("The server cannot be reached");
  await ada.look("offline");
  await ada.page.context().setOffline(false);
  await ada.press("Try again");
  await ada.page.getByRole("button", { name: "Copy the answer" }).nth(1).waitFor();
});

test("an expired session is renewed once for all tabs", async () => {
  const { ada } = the;
  const context = ada.page.context();
  const other = await context.newPage();
  await other.goto(ada.origin);
  await other.getByLabel("Ask a question").waitFor();
  let refreshes = 0;
  context.on("request", (request) => (refreshes += Number(request.url().endsWith("/refresh"))));
  await context.clearCookies({ name: "lazaret_access" });
  await Promise.all(
    [ada.page, other].map((page) => page.evaluate(() => (location.hash = "#/account"))),
  );
  await Promise.all([ada.page, other].map((page) => page.getByText("Used today").waitFor()));
  assert.equal(refreshes, 1);
  await other.close();
  await ada.page.goBack();
});

test("a session that has ended asks for the password, and loses nothing", async () => {
  const { ada } = the;
  // This loads last. Still on its way, it would meet the ended session before the question does.
  await ada.page.locator(".attached .chip").waitFor();
  await ada.page.context().clearCookies();
  await ada.send("Does it close early?");
  await ada.sees("Your session has ended");
  await ada.look("session-ended");
  await ada.field("Password").fill(PASSWORD);
  await ada.press("Sign in");
  await ada.page.getByRole("button", { name: "Copy the answer" }).nth(2).waitFor();
  assert.equal((await questions()).at(-1), "Does it close early?");
});

test("chats are renamed, searched, exported and deleted, and a temporary one is not kept", async () => {
  const { ada } = the;
  await ada.press("Temporary chat");
  await ada.look("temporary");
  await ada.ask("Show me some Markdown, off the record");
  assert.equal((await ada.call("GET", "chats?search=record")).total, 0);

  await ada.press(/^Actions for When does/);
  await ada.press("Rename");
  await ada.field("Name").fill("Opening hours");
  await ada.page.keyboard.press("Enter");
  await ada.sees("Opening hours");
  await ada.page.keyboard.press("Control+k");
  await ada.page.keyboard.type("early");
  await ada.page
    .getByRole("link", { name: "Show me some Markdown" })
    .waitFor({ state: "detached" });
  await ada.press("Actions for Opening hours");
  const [download] = await Promise.all([
    ada.page.waitForEvent("download"),
    ada.press("Export as Markdown"),
  ]);
  assert.match(await readFile(await download.path(), "utf8"), /^# Opening hours/);
  await ada.press("Actions for Opening hours");
  await ada.press("Delete");
  await ada.press("Delete");
  await ada.sees("No chat has these words.");
});

test("a first visit loads under 150 kB, and none of the operator's pages", async () => {
  const visitor = await the.arrive(the.ada.origin);
  await visitor.page.context().addCookies(await the.ada.page.context().cookies());
  await visitor.page.reload();
  await visitor.field("Ask a question").waitFor();
  const files = await visitor.page.evaluate(() =>
    /** @type {PerformanceResourceTiming[]} */ (performance.getEntriesByType("resource")).map(
      ({ name, encodedBodySize }) => ({ name, encodedBodySize }),
    ),
  );
  const bytes = files.reduce((sum, file) => sum + file.encodedBodySize, 0);
  assert.ok(bytes > 10_000 && bytes < 150_000, `${bytes} bytes`);
  assert.ok(!files.some(({ name }) => name.includes("/operator/")));
});
