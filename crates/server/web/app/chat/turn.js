// One question, and what became of it.

import { fill, h } from "../lib/dom.js";
import { button, copyButton, iconButton } from "../ui/controls.js";
import { confirmDialog } from "../ui/dialog.js";
import { icon } from "../ui/icons.js";
import { isHeld } from "../ui/sources.js";
import { describe } from "../ui/toast.js";
import { answerView, asText } from "./answer.js";
import { questionBox } from "./composer.js";
import { Draft } from "./draft.js";

export class Turn {
  /**
   * What the server keeps it as.
   * @type {string | undefined}
   */
  id;
  /** @type {Answer | null} */
  answer = null;
  draft = new Draft();
  #asked = h("div", "asked");
  #reply = h("div", "reply", this.draft.element);
  element = h("article", "turn", this.#asked, this.#reply);

  /**
   * @param {import("./conversation.js").Conversation} conversation
   * @param {string} question
   * @param {Terms} terms
   */
  constructor(conversation, question, terms = conversation.choices.terms()) {
    this.conversation = conversation;
    this.question = question;
    this.terms = terms;
    this.#showQuestion();
  }

  #showQuestion() {
    const actions = h(
      "div",
      "actions",
      iconButton("edit", "Edit the question", () => this.edit()),
    );
    const isLong = this.question.length > 600;
    fill(
      this.#asked,
      actions,
      h("h2", { class: "question", dir: "auto", tabindex: isLong ? 0 : null }, this.question),
    );
  }

  edit() {
    if (this.conversation.running.value) return;
    const submit = () =>
      box.value.trim() && this.conversation.ask(box.value.trim(), { inPlaceOf: this });
    const box = questionBox("Your question", this.question, submit);
    box.addEventListener("keydown", ({ key }) => key === "Escape" && this.#showQuestion());
    const buttons = h(
      "div",
      "buttons",
      h("span", "hint", "This replaces the answer, and all after it."),
      button("Cancel", () => this.#showQuestion(), { tone: "small" }),
      button("Ask again", submit, { tone: "primary small" }),
    );
    fill(this.#asked, h("div", "composer editing", box, buttons));
    box.focus();
    box.selectionStart = box.value.length;
  }

  /**
   * Asks the same again in this turn's place. Before that discards later turns, the person is asked.
   * @param {Partial<Terms>} [terms]
   */
  retry(terms) {
    const ask = () => void this.conversation.ask(this.question, { inPlaceOf: this, terms });
    if (this.conversation.turns.value.at(-1) === this) ask();
    else
      confirmDialog(
        "Ask this again?",
        "The new answer replaces this one, and every message after it.",
        "Ask again",
        ask,
      );
  }

  /**
   * @param {Answer | null} answer Null if it quoted a source that is gone.
   * @param {string} [id]
   */
  finish(answer, id) {
    [this.answer, this.id] = [answer, id];
    const remove = () => this.conversation.deleteFrom(this);
    const actions = h(
      "div",
      "actions",
      answer && copyButton("Copy the answer", () => asText(answer)),
      iconButton("retry", "Ask again", () => this.retry()),
      iconButton("trash", "Delete from here on", () =>
        confirmDialog(
          "Delete from here on?",
          "This message and every one after it are deleted for good.",
          "Delete",
          remove,
        ),
      ),
    );
    const gone = h(
      "p",
      "muted",
      "This answer quoted a source that has been deleted, so it was deleted too.",
    );
    const announcement =
      this.element.isConnected &&
      h("p", { class: "unseen", role: "alert" }, "The answer is ready.");
    fill(this.#reply, answer ? answerView(answer, this) : gone, actions, announcement);
    return this;
  }

  /** @param {unknown} error Null if the person stopped it. */
  fail(error) {
    const words = error ? describe(error) : "Stopped. This answer is not kept.";
    const again = button("Try again", () => this.retry(), { tone: "small" });
    const notice = h(
      "div",
      { class: error ? "callout bad" : "callout", role: "alert" },
      icon(error ? "warning" : "info"),
      h("p", "", words),
      again,
    );
    fill(this.#reply, this.draft.written, notice);
  }

  /** What a temporary chat tells the server of this turn. A held source's words are for display alone. */
  asHistory() {
    const { question, answer, terms } = this;
    if (!answer) return [];
    const mayHoldHeldText =
      terms.admit.length > 0 || (answer.kind === "quoted" && answer.citations.some(isHeld));
    return [{ question, answer: mayHoldHeldText ? "" : answer.answer }];
  }
}
