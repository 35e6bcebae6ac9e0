// Measures the first load, a long chat and a large collection: `npm run measure`.
// LAZARET_BINARY names the binary, which should be a release build.

import { Person, startBrowser } from "./support/browser.js";
import { startServer } from "./support/server.js";

const [MESSAGES, SOURCES, RUNS] = [500, 5000, 5];

const server = await startServer({ LAZARET_SERVER__REQUESTS_A_MINUTE: "1000000" });
const browser = await startBrowser();
try {
  const ada = await Person.arrive(browser, server.link);
  await ada.signUp("Ada", "ada@example.com");
  await firstLoad(ada);
  await longChat(ada);
  await largeCollection(ada);
} finally {
  await browser.close();
  await server.stop();
}

/**
 * Prints the median time from a change of address until `selector` is painted.
 * @param {Person} ada
 * @param {string} what
 * @param {string} hash
 * @param {string} selector
 */
async function timeToOpen(ada, what, hash, selector) {
  const times = [];
  for (let run = 0; run < RUNS; run++) {
    await ada.open("#/account");
    await ada.sees("Used today");
    times.push(
      await ada.page.evaluate(
        async ([hash, selector]) => {
          const start = performance.now();
          location.hash = hash;
          while (!document.querySelector(selector)) await new Promise(requestAnimationFrame);
          await new Promise(requestAnimationFrame);
          return performance.now() - start;
        },
        [hash, selector],
      ),
    );
  }
  console.log(`${what}: ${Math.round(times.sort((a, b) => a - b)[RUNS >> 1])} ms`);
}

/** @param {Person} ada */
async function firstLoad(ada) {
  const context = await browser.newContext({
    storageState: await ada.page.context().storageState(),
  });
  const page = await context.newPage();
  for (const visit of ["first load", "second load"]) {
    await page.goto(server.origin);
    await page.getByLabel("Ask a question").waitFor();
    const sizes = await page.evaluate(() =>
      performance
        .getEntries()
        .map((entry) => (entry instanceof PerformanceResourceTiming ? entry.transferSize : 0)),
    );
    const sent = sizes.filter(Boolean);
    console.log(
      `${visit}: ${Math.round(sent.reduce((a, b) => a + b) / 1000)} kB with headers, in ${sent.length} requests`,
    );
  }
  await context.close();
}

/**
 * @param {Person} ada
 * @param {string} name
 * @param {string} text
 */
async function collectionOf(ada, name, text) {
  const { id } = await ada.call("POST", "collections", { name });
  const upload = await ada.call(
    "POST",
    `collections/${id}/uploads?name=${name}`,
    Buffer.from(text),
  );
  while (!["ready", "failed"].includes((await ada.call("GET", `uploads/${upload.id}`)).stage))
    await ada.page.waitForTimeout(200);
  return id;
}

/** @param {Person} ada */
async function longChat(ada) {
  const collections = [await collectionOf(ada, "hours.txt", "The ticket hall closes at 17:30.")];
  const { id } = await ada.call("POST", "chats", {});
  for (let count = 0; count < MESSAGES; count++) {
    await ada.call("POST", `chats/${id}/messages`, {
      question: "When does the ticket hall close?",
      collections,
    });
  }
  await timeToOpen(
    ada,
    `opening a chat of ${MESSAGES} questions and answers`,
    `#/chat/${id}`,
    ".turn .quote",
  );
  while ((await ada.page.locator(".turn").count()) < MESSAGES)
    await ada.page
      .locator(".turn")
      .first()
      .evaluate((turn) => turn.scrollIntoView({ block: "end" }));
  const median = await ada.field("Ask a question").evaluate(async (box) => {
    const times = [];
    for (const letter of "When does it open?") {
      await new Promise(requestAnimationFrame);
      const start = performance.now();
      box.focus();
      document.execCommand("insertText", false, letter);
      box.getBoundingClientRect();
      times.push(performance.now() - start);
    }
    return times.sort((a, b) => a - b)[times.length >> 1];
  });
  console.log(`a keystroke, with all of them drawn: ${median.toFixed(1)} ms`);
}

/** @param {Person} ada */
async function largeCollection(ada) {
  const message = (/** @type {unknown} */ _, /** @type {number} */ index) =>
    `From a@example.com Thu Jan 14 09:00:00 2027\nFrom: a@example.com\nSubject: Sailing ${index}\n\nSailing ${index} left on time.\n\n`;
  const id = await collectionOf(
    ada,
    "mail.mbox",
    Array.from({ length: SOURCES - 1 }, message).join(""),
  );
  const { total } = await ada.call("GET", `collections/${id}/sources?limit=0`);
  await timeToOpen(
    ada,
    `opening a collection of ${total} sources`,
    `#/collection/${id}`,
    ".item input",
  );
  await timeToOpen(ada, "opening the inbox beside it", "#/inbox", ".empty");
}
