// A server, a browser and the first operator, for one file of tests.

import { after, afterEach, before } from "node:test";

import { Person, example, startBrowser } from "./browser.js";
import { aboutTheExamples, startModel } from "./model.js";
import { startServer } from "./server.js";

export const EXAMPLES = ["lease.pdf", "gangway-offer.pdf", "handbook.md", "sales.csv"].map(example);

/**
 * The tests of a file run in order, and each goes on from where the last left off.
 * @param {{ script?: Parameters<typeof startModel>[0], settings?: (model: string) => Record<string, string> }} how
 */
export function scene({ script = aboutTheExamples, settings = withModel } = {}) {
  /** @type {Person[]} */
  const people = [];
  /** @type {(() => unknown)[]} */
  const stops = [];
  const made =
    /** @type {{ ada: Person, model: Awaited<ReturnType<typeof startModel>>, arrive: (link: string) => Promise<Person> }} */ ({});
  before(async () => {
    made.model = await startModel(script);
    stops.push(made.model.stop);
    const server = await startServer(settings(made.model.url));
    stops.push(server.stop);
    const browser = await startBrowser();
    stops.push(() => browser.close());
    made.arrive = async (link) => people[people.push(await Person.arrive(browser, link)) - 1];
    made.ada = await made.arrive(server.link);
  });
  afterEach(() => people.forEach((person) => person.assertNoFaults()));
  after(async () => {
    for (const stop of stops.reverse()) await stop();
  });
  return made;
}

/** @param {string} url */
export function withModel(url) {
  return {
    LAZARET_MODEL: "openai:scripted",
    LAZARET_MODEL_URL: url,
    LAZARET_MODEL_KEY: "harmless-test-key",
  };
}
