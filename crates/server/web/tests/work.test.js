// Everyday work with no model: totals, comparisons and notes over files as people write them.

import assert from "node:assert/strict";
import { test } from "node:test";

import { scene } from "./support/scene.js";

const the = scene({ settings: () => ({}) });

/** @type {(name: string, text: string) => { name: string, mimeType: string, buffer: Buffer }} */
const file = (name, text) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) });
const PAYMENTS = "Paid;Who;Amount\n01/02/2025;Ann;1,250\n03/02/2025;Bo;2,100\n05/03/2025;Ann;1,900";
const terms = (/** @type {number} */ days) =>
  `# Terms\n\nThe office is cleaned daily. Notice is ${days} days. English law applies.`;

/** @param {ReturnType<typeof file>[]} files */
async function attach(files) {
  await the.ada.press("Attach to this chat");
  await the.ada.choose("Attach files", files);
  await the.ada.sees(/files? added/);
}

test("an ambiguous table is settled from the answer and from the inbox, and then adds up", async () => {
  const { ada } = the;
  await ada.signUp("Ada", "ada@example.com");
  await ada.choose("Choose files", [file("payments.csv", PAYMENTS), file("terms.md", terms(30))]);
  await ada.sees("2 files added");
  const refused = await ada.ask("What is the total amount?");
  await ada.sees("nothing in the table says which.");
  assert.doesNotMatch(await refused.innerText(), /--decimal-mark/);
  await ada.press("Settle, and ask again");
  await ada.field("Its numbers are written like").selectOption("point");
  await ada.look("settle");
  await ada.press("Save");
  await ada.sees(/the sum of "Amount" is 5250/);

  await ada.follow(/Inbox/);
  await ada.press("Settle");
  await ada.field("01/02/03 means").selectOption("day-first");
  await ada.press("Save");
  await ada.sees("Nothing waits for you");
  await ada.follow("New chat");
  await ada.ask("What is the total amount in February?");
  await ada.sees(/is 3350/);
  await ada.look("total");
});

test("two files that open a chat are compared, and the library stays out of it", async () => {
  const { ada } = the;
  await ada.follow("New chat");
  await ada.sees("What would you like to know?");
  await attach([file("old.md", terms(30)), file("new.md", terms(90))]);
  await ada.sees("Attached files only");
  const reply = await ada.ask("What differs between these two?");
  const quotes = await reply.locator(".quote-text").allInnerTexts();
  assert.deepEqual(quotes.sort(), ["Notice is 30 days.", "Notice is 90 days."]);
  await ada.look("compared");
});

test("a temporary chat answers from its files, and erases them when it is left", async () => {
  const { ada } = the;
  await ada.press("Temporary chat");
  await ada.sees("It is not saved.");
  await attach([file("hours.txt", "The heronry closes at five.")]);
  assert.match(await (await ada.ask("When does the heronry close?")).innerText(), /at five/);
  const link = await ada.page.locator(".attached .chip").getAttribute("href");
  const erased = ada.page.waitForResponse((reply) => reply.request().method() === "DELETE");
  await ada.follow("Library");
  await erased;
  await ada.page.goto(`${ada.origin}/${link}`);
  await ada.sees("This does not exist");
  assert.equal((await ada.call("GET", "chats?search=heronry")).total, 0);
});

test("the way to notes is shown, and a note whose source changed shows the change", async () => {
  const { ada } = the;
  await ada.follow("Library");
  await ada.follow("Allow notes");
  await ada.page.getByRole("radio", { name: /^Notes/ }).check();
  await ada.press("Save");
  await ada.sees("in force now");
  await ada.follow("Library");
  await ada.press("New notebook");
  await ada.field("Name").fill("Findings");
  await ada.press("Create");
  await ada.sees("No notes yet");
  await ada.follow("New chat");
  await ada.press("Save");
  await ada.press("Save the answer to Findings");
  await ada.ask("How many days is the notice?");

  await ada.follow("Library");
  await ada.follow(/My documents/);
  await ada.press("Add");
  await ada.choose("Files", file("terms.md", terms(60)));
  await ada.sees("1 file added");
  await ada.follow(/Inbox/);
  await ada.press("Review the note");
  assert.match(await ada.page.locator(".diff .removed").innerText(), /Notice is 30 days/);
  assert.match(await ada.page.locator(".diff .added").innerText(), /Notice is 60 days/);
  await ada.look("approval-diff");
  await ada.press("Discard");
});

test("sharing with someone who has no account says so", async () => {
  const { ada } = the;
  await ada.follow("Library");
  await ada.follow(/My documents/);
  await ada.follow("Sharing");
  await ada.field("E-mail").fill("bo@example.com");
  await ada.press("Share");
  await ada.sees("Nobody else here has that address");
  await ada.look("sharing-stranger");
});
