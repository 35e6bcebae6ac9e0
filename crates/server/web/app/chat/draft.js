// An answer while it is being made: its steps, and the sentences verified so far.

import { fill, h } from "../lib/dom.js";
import { counted, inWords } from "../lib/format.js";
import { prose } from "./citations.js";

/** @type {Record<string, string | undefined>} */
const DOING = {
  search_documents: "Searching your sources",
  read_document: "Reading a source",
  find_text: "Looking for exact words",
  extractor: "Picking out what matters",
  planner: "Planning the next step",
  sql: "Querying your tables",
  run_python: "Computing",
  web_search: "Searching the web",
  fetch_page: "Reading a web page",
  wikipedia: "Looking in Wikipedia",
  writer: "Writing, and checking each sentence",
};

const TASKS = {
  reading: "Reading files",
  downloading: "Fetching the search encoders",
  embedding: "Indexing passages",
};

export class Draft {
  /** @type {string[]} */
  steps = [];
  /** @type {Citation[]} */
  #citations = [];
  #text = "";
  #frame = 0;
  #done = h("ul", "steps");
  #status = h("p", { class: "working", role: "status" }, "Starting");
  written = h("div");
  element = h("div", "draft", this.#done, this.#status, this.written);

  /** @param {number} files */
  waitFor(files) {
    fill(this.#status, `Waiting for ${counted(files, "file")}`);
  }

  /** @param {Exclude<AnswerEvent, { name: "answer" | "error" }>} event */
  add({ name, data }) {
    if (name === "progress") {
      fill(
        this.#status,
        `${TASKS[data.task]}: ${Math.round((100 * data.done) / (data.total || 1))}%`,
      );
    } else if (name === "step") {
      const step = DOING[data.doing] ?? inWords(data.doing);
      if (step !== this.steps.at(-1)) this.steps.push(step);
      fill(
        this.#done,
        this.steps.slice(-4, -1).map((earlier) => h("li", "", earlier)),
      );
      fill(this.#status, step);
    } else {
      this.#text += data.text;
      this.#citations.push(...data.citations);
      this.#done.remove();
      cancelAnimationFrame(this.#frame);
      this.#frame = requestAnimationFrame(() =>
        fill(this.written, prose(this.#text, this.#citations)),
      );
    }
  }
}
