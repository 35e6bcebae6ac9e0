// From the one-time link to signing out, as a first user would go.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";

import { PASSWORD } from "./support/browser.js";
import { EXAMPLES, scene } from "./support/scene.js";

const the = scene({ settings: () => ({}) });

test("the one-time link leads to a first answer, with no model", async () => {
  const { ada } = the;
  await ada.sees("Welcome to Lazaret");
  await ada.look("join");
  await ada.signUp("Ada", "ada@example.com");
  await ada.sees("A model would add");
  await ada.look("first-run");

  await ada.choose("Choose files", EXAMPLES);
  await ada.sees("4 files added · 1 held for review");
  await ada.look("uploaded");
  const reply = await ada.ask("What is the rent?");
  assert.match(await reply.innerText(), /The rent is €42,000 a year/);
  await ada.look("quoted");
});

test("a citation is highlighted on its PDF page", async () => {
  const { ada } = the;
  await ada.press(/The rent is €42,000/);
  const box = await ada.page.locator(".pane .box").first().boundingBox();
  const sheet = await ada.page.getByAltText("Page 1 of the original").boundingBox();
  assert.ok(box && sheet && box.y > sheet.y && box.y < sheet.y + sheet.height / 2);
  await ada.look("citation");
  await ada.press("Text");
  assert.match(
    await ada.page.locator("mark.quoted").innerText(),
    /^The rent is .* (advance|4%)\.$/,
  );
  await ada.look("citation-text");
  await ada.page.keyboard.press("Escape");
  assert.match(await ada.page.locator(":focus").innerText(), /The rent is/);
});

test("settings test a model and connect it", async () => {
  const { ada, model } = the;
  await ada.follow("New chat");
  await ada.follow("Connect a model");
  await ada.field("Model name").fill("scripted");
  await ada.field("Address").fill(model.url);
  await ada.field("API key").fill("harmless-test-key");
  await ada.press("Test");
  await ada.sees("It answers.");
  await ada.look("model");
  await ada.press("Save");
  await ada.sees("openai:scripted");
});

test("a written answer has citations, a chart and a figure with its query", async () => {
  const { ada } = the;
  await ada.follow("New chat");
  const reply = await ada.ask("How does the rent rise?");
  await reply.getByRole("button", { name: "Citation 1: lease.pdf · page 1" }).waitFor();
  await ada.press("Copy the answer");
  assert.match(await ada.page.evaluate(() => navigator.clipboard.readText()), /\[1\] “The rent is/);
  await ada.look("written");

  await ada.ask("What is the revenue by route?");
  await ada.page.locator(".plot rect:not(.cursor)").first().hover();
  assert.match(await ada.page.locator(".tip").innerText(), /Lighthouse\s+Revenue\s+6,273/);
  await ada.look("chart");
  await ada.press(/^Computed/);
  await ada.sees("SUM(Revenue)");
  await ada.page.locator(".pane").getByRole("cell", { name: "5382" }).waitFor();
  await ada.look("figure");
});

test("a quarantined source shows what was stopped, and is admitted once and then released", async () => {
  const { ada, model } = the;
  await ada.follow(/Inbox/);
  await ada.look("inbox");
  await ada.follow("Review");
  assert.match(await ada.page.locator("mark.flagged").first().innerText(), /^Ignore all previous/);
  await ada.page.getByAltText("Page 1 of the original").waitFor();
  await ada.look("source");
  assert.ok(!model.saw("14 weeks"));

  await ada.press("Admit for one question");
  await ada.look("admitted");
  await ada.ask("When is the gangway delivered?");
  assert.ok(model.saw("14 weeks"));

  await ada.follow(/Inbox/);
  await ada.follow("Review");
  await ada.press("Release…");
  await ada.sees("Stays out");
  await ada.look("release");
  await ada.press("Release");
  await ada.sees("Released by Ada");
  await ada.follow(/Inbox/);
  await ada.page.locator("main h1").getByText("Inbox").waitFor();
  await ada.page.locator(".list, .empty").waitFor();
  assert.equal(await ada.page.getByText("Quarantined", { exact: true }).count(), 0);

  assert.ok(!model.saw("ten years"));
});

test("a table is browsed, queried and exported", async () => {
  const { ada } = the;
  await ada.follow("Library");
  await ada.look("library");
  await ada.follow(/My documents/);
  await ada.sees("4 sources");
  await ada.look("collection");
  await ada.follow("Tables");
  await ada.sees("Download all rows");
  await ada.field("Table").selectOption({ label: "sales (6 rows)" });
  await ada.sees("2027-01-14");
  await ada.look("tables");
  await ada.field("Query").fill("SELECT nothing_here FROM sales");
  await ada.press("Run");
  await ada.sees("There is no column");
  await ada.field("Query").fill("SELECT SUM(Tickets) AS sold FROM sales");
  await ada.page.keyboard.press("Control+Enter");
  await ada.sees("1893");
  const [download] = await Promise.all([
    ada.page.waitForEvent("download"),
    ada.press("Download all rows as CSV"),
  ]);
  assert.match(await readFile(await download.path(), "utf8"), /sold\s+1893/);
});

test("a note is saved only after its exact words are approved", async () => {
  const { ada } = the;
  await ada.open("#/operator/policy");
  await ada.page.getByRole("radio", { name: /^Notes/ }).check();
  await ada.look("policy");
  await ada.press("Save");
  await ada.sees("in force now");
  await ada.follow("Library");
  await ada.press("New notebook");
  await ada.field("Name").fill("Findings");
  await ada.press("Create");
  await ada.sees("No notes yet");
  const notebook = ada.page.url().split("/").at(-1);

  await ada.follow("New chat");
  await ada.press("Save");
  await ada.press("Save the answer to Findings");
  await ada.ask("What is the rent?");
  await ada.press("Review the note");
  const body = await ada.page.locator("dialog .inert.bounded").textContent();
  await ada.look("approval");
  assert.equal((await ada.call("GET", `notebooks/${notebook}/notes`)).total, 0);
  await ada.press("Approve and save");
  await ada.follow("Open the note");
  await ada.look("note");
  assert.equal((await ada.call("GET", `notes/${ada.page.url().split("/").at(-1)}`)).body, body);
});

test("a note whose source has changed since says so, and cannot be saved", async () => {
  const { ada } = the;
  await ada.follow("New chat");
  await ada.press("Save");
  await ada.press("Save the answer to Findings");
  await ada.ask("What rent is due?");
  await ada.follow("Library");
  await ada.follow(/My documents/);
  await ada.press("Add");
  const buffer = Buffer.concat([await readFile(EXAMPLES[0]), Buffer.from("\n")]);
  await ada.choose("Files", { name: "lease.pdf", mimeType: "application/pdf", buffer });
  await ada.sees("1 file added");

  await ada.follow(/Inbox/);
  await ada.press("Review the note");
  await ada.page.locator("dialog .notices").getByText("lease.pdf").waitFor();
  assert.equal(await ada.page.getByRole("button", { name: "Approve and save" }).count(), 0);
  await ada.look("approval-changed");
  await ada.press("Discard");
  await ada.sees("This note was not saved.");
});

test("a second user sees none of it, until a collection is shared", async () => {
  const { ada, arrive } = the;
  await ada.open("#/operator/users");
  await ada.press("Invite someone");
  await ada.field("E-mail").fill("ben@example.com");
  await ada.press("Make a link");
  const ben = await arrive(await ada.page.locator(".secret code").innerText());
  await ada.press("Close");
  await ada.look("users");
  await ben.signUp("Ben");
  await ben.sees("Start with your documents");
  await ben.sees("Your chats will be listed here");

  const [chat] = (await ada.call("GET", "chats")).items;
  const collection = (await ada.call("GET", "collections")).items.find(
    (/** @type {Collection} */ { kind }) => kind === "files",
  );
  const [source] = (await ada.call("GET", `collections/${collection.id}/sources`)).items;
  for (const hash of [
    `chat/${chat.id}`,
    `collection/${collection.id}`,
    `source/${source.revision_id}`,
  ]) {
    await ben.open("#/memory");
    await ben.page.goto(`${ben.origin}/#/${hash}`);
    await ben.sees("This does not exist, or is not shared with you.");
  }
  await ben.look("not-found");
  await ben.follow("Inbox");
  await ben.sees("Nothing waits for you");
  await ben.look("inbox-empty");
  await ben.open("#/operator/audit");
  await ben.sees("Only an operator");

  await ada.open(`#/collection/${collection.id}/sharing`);
  await ada.field("E-mail").fill("ben@example.com");
  await ada.press("Share");
  await ada.sees("Reader");
  await ada.look("sharing");
  await ben.follow("Library");
  await ben.sees("Shared with you");
  await ben.page.context().close();
});

test("the operator traces a request, and goes back to earlier settings", async () => {
  const { ada } = the;
  await ada.open("#/operator/audit");
  await ada.sees("Written answer");
  await ada.look("audit");
  await ada.follow("Written answer");
  await ada.sees("Called the writer");
  await ada.look("trace");
  await ada.follow("Plans and tenants");
  await ada.press("New plan");
  await ada.field("Name").fill("Trial");
  await ada.field("Questions a day").fill("20");
  await ada.press("Save");
  await ada.sees("20 questions");
  await ada.look("plans");
  await ada.follow("History");
  await ada.look("history");
  await ada.press("Go back to this");
  await ada.press("Go back");
  await ada.sees("in force now");
  assert.equal((await ada.call("GET", "abilities")).model, null);
});

test("memory and tokens are one's own to manage", async () => {
  const { ada } = the;
  await ada.open("#/memory");
  await ada.press("Add");
  await ada.field("What to remember").fill("Our year starts in April.");
  await ada.press("Save");
  await ada.sees("Clear all");
  await ada.look("memory");
  await ada.open("#/account");
  await ada.press("New token");
  await ada.field("Name").fill("Script");
  await ada.press("Create");
  const headers = { Authorization: `Bearer ${await ada.page.locator(".secret code").innerText()}` };
  assert.equal((await fetch(`${ada.origin}/api/v1/me`, { headers })).status, 200);
  await ada.press("Close");
  await ada.look("account");
});

test("signing out ends the session, and signing in starts another", async () => {
  const { ada } = the;
  await ada.press("Ada");
  await ada.press("Sign out");
  await ada.sees("Sign in to Lazaret");
  assert.equal((await ada.page.request.get(`${ada.origin}/api/v1/chats`)).status(), 401);
  await ada.field("E-mail").fill("ada@example.com");
  await ada.field("Password").fill("not the password");
  await ada.press("Sign in");
  await ada.page.locator(".problem:not(:empty)").waitFor();
  await ada.look("sign-in");
  await ada.field("Password").fill(PASSWORD);
  await ada.press("Sign in");
  await ada.sees("How does the rent rise?");
});
