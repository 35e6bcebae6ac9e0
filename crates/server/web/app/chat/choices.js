// What the next question is asked over, and how.

import { Live } from "../lib/live.js";
import { prefer, preference } from "../lib/preferences.js";
import { go } from "../shell/router.js";
import { abilities, collections, notebooks } from "../shell/session.js";

/**
 * @typedef {object} Chosen
 * @property {string[] | null} collections Null is all that there are, without the notebooks.
 * @property {string[]} sources Only these of their sources, if any are named.
 * @property {Source | null} admit A held source that a model may see for one question.
 * @property {boolean} web
 * @property {string | null} notebook Where the next answer is to be saved.
 * @property {AnswerOptions} options
 */

/** @type {AnswerOptions} */
export const USUAL_OPTIONS = {
  depth: "auto",
  audience: "general",
  length: "normal",
  quotes_only: false,
  challenge: false,
  whole: false,
};

export const askable = () => [
  ...collections.value,
  ...notebooks.value.filter(({ kind }) => kind === "notebook"),
];

/** @type {Partial<Chosen>} */
let forTheNextChat = {};

/**
 * Opens a new chat with these choices. They are not in its address, so no link can make them.
 * @param {Partial<Chosen>} chosen
 */
export function askAbout(chosen) {
  forTheNextChat = chosen;
  go("#/");
}

/** @extends {Live<Chosen>} */
export class Choices extends Live {
  /** @type {string | undefined} */
  #chat;

  /** @param {string} [chat] */
  constructor(chat) {
    const usual = {
      collections: null,
      sources: [],
      admit: null,
      web: false,
      notebook: null,
      options: USUAL_OPTIONS,
    };
    super({ ...usual, ...(chat ? preference(`scope.${chat}`, {}) : forTheNextChat) });
    forTheNextChat = {};
    this.#chat = chat;
  }

  /** @param {Partial<Chosen>} change */
  change(change) {
    this.set({ ...this.value, ...change });
    if (this.#chat) this.keepFor(this.#chat);
  }

  /** @param {string} chat */
  keepFor(chat) {
    this.#chat = chat;
    const { collections, sources, options } = this.value;
    prefer(`scope.${chat}`, { collections, sources, options });
  }

  /** The chosen collections that still exist. */
  inScope() {
    const chosen = this.value.collections;
    return chosen ? askable().filter(({ id }) => chosen.includes(id)) : collections.value;
  }

  /** @returns {Terms} */
  terms() {
    const { sources, admit, web, notebook, options } = this.value;
    return {
      collections: this.inScope().map(({ id }) => id),
      sources,
      admit: admit ? [admit.id] : [],
      options: abilities.value.model ? options : USUAL_OPTIONS,
      web: web && !admit ? {} : undefined,
      save_to: (!admit && notebook) || undefined,
    };
  }

  /** The terms for one question. What holds for one alone is used up. */
  take() {
    const terms = this.terms();
    this.change({ admit: null, notebook: null });
    return terms;
  }
}
