// Other ways to use the app: dropping and pasting, the keyboard alone, a phone, and a slow server.

import assert from "node:assert/strict";
import { cp, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import { example } from "./support/browser.js";
import { scene } from "./support/scene.js";

const the = scene();

test("a dropped folder comes in with its subfolders, and without its clutter", async (context) => {
  const { ada } = the;
  const folder = await mkdtemp(join(tmpdir(), "lazaret-drop-"));
  context.after(() => rm(folder, { recursive: true }));
  await cp(example("lease.pdf"), join(folder, "office/legal/lease.pdf"));
  await writeFile(join(folder, "office/.DS_Store"), "clutter");
  const paragraph = (/** @type {unknown} */ _, /** @type {number} */ index) =>
    index === 700
      ? "Café naïve 🚢 first. The lighthouse keeper is called Wren."
      : `Sailing ${index} left on time.`;
  await writeFile(
    join(folder, "office/log.md"),
    Array.from({ length: 1500 }, paragraph).join("\n\n"),
  );

  await ada.signUp("Ada", "ada@example.com");
  const devtools = await ada.page.context().newCDPSession(ada.page);
  const data = { items: [], files: [join(folder, "office")], dragOperationsMask: 1 };
  for (const type of /** @type {const} */ (["dragEnter", "dragOver", "drop"])) {
    await devtools.send("Input.dispatchDragEvent", { type, x: 800, y: 300, data });
  }
  await ada.sees("2 files added");
  await ada.sees("office/legal/lease.pdf");
  assert.equal(await ada.page.locator(".uploads li").count(), 2);
});

test("the keyboard alone asks, opens a citation deep in a long text, and comes back", async () => {
  const { ada } = the;
  const { keyboard } = ada.page;
  await ada.page.locator("main").focus();
  await keyboard.press("/");
  await keyboard.type("What is the lighthouse keeper called?");
  await keyboard.press("Enter");
  await ada.page.getByRole("button", { name: "Copy the answer" }).waitFor();
  const citation = ada.page.locator(".reply :is(.chip, .quote):focus");
  for (let presses = 0; presses < 12 && !(await citation.count()); presses++)
    await keyboard.press("Shift+Tab");
  await keyboard.press("Enter");
  const quote = ada.page.locator("mark.quoted");
  assert.match(await quote.innerText(), /^(Café.*)?The lighthouse keeper is called Wren\.$/);
  await ada.page.waitForFunction(() => {
    const top = document.querySelector("mark.quoted")?.getBoundingClientRect().top ?? 0;
    return top > 60 && top < innerHeight;
  });
  await ada.look("long-text");
  await keyboard.press("Escape");
  assert.equal(await citation.count(), 1);
  await keyboard.press("?");
  await ada.look("shortcuts");
  await keyboard.press("Escape");
});

test("a pasted picture is attached, and shown as the server drew it", async () => {
  const { ada } = the;
  await ada.field("Ask a question").evaluate(async (box) => {
    const canvas = new OffscreenCanvas(40, 40);
    canvas.getContext("2d")?.fillRect(5, 5, 20, 20);
    const clipboardData = new DataTransfer();
    clipboardData.items.add(new File([await canvas.convertToBlob()], "image.png"));
    box.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
  });
  await ada.sees("1 file added");
  await ada.follow(/^Pasted at .*png/);
  await ada.page.getByAltText("Page 1 of the original").waitFor();
});

test("a page that is slow shows that it loads, and one that fails can be tried again", async () => {
  const { ada } = the;
  /** @type {Promise<import("playwright-core").Route>} */
  const held = new Promise((hold) => ada.page.route("**/api/v1/inbox?offset*", hold, { times: 1 }));
  await ada.follow("Inbox");
  const route = await held;
  await ada.page.getByRole("status", { name: "Loading" }).waitFor();
  await route.fulfill({ status: 502, body: "<h1>Bad Gateway</h1>" });
  await ada.sees("The server did not answer (status 502).");
  await ada.look("failing");
  await ada.press("Try again");
  await ada.sees("Nothing waits for you");
});

test("on a phone the menu is a drawer, which closes on a choice", async () => {
  const { ada } = the;
  await ada.page.setViewportSize({ width: 320, height: 640 });
  await ada.press("Open the menu");
  await ada.follow("Library");
  await ada.page.getByRole("navigation", { name: "Main" }).waitFor({ state: "hidden" });
  await ada.follow(/My documents/);
  await ada.field("Choose office/log.md").check();
  await ada.press("Ask about these");
  await ada.sees("1 chosen source");
});
