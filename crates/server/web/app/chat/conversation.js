// One chat: its turns, and the answer that is being made.

import { ApiError, get, request, send } from "../lib/api.js";
import { fragment, h } from "../lib/dom.js";
import { events } from "../lib/events.js";
import { Live } from "../lib/live.js";
import { chatsChanged } from "../shell/session.js";
import { moreButton } from "../ui/loading.js";
import { uploadsDone } from "../uploads/queue.js";
import { Choices } from "./choices.js";
import { Turn } from "./turn.js";

const TURNS_AT_ONCE = 20;

/**
 * Chats that are answering, so that a person can look elsewhere meanwhile and come back.
 * @type {Map<string, Conversation>}
 */
const answering = new Map();

export class Conversation {
  element = h("div", "turns");
  turns = new Live(/** @type {Turn[]} */ ([]));
  /** Stops the answer that is being made. */
  running = new Live(/** @type {AbortController | null} */ (null));
  /** @type {Promise<Chat> | undefined} */
  #creating;
  /**
   * A kept message that is off the screen, and that the next kept answer replaces.
   * @type {string | undefined}
   */
  #replacing;

  /** @param {Chat | null} chat Null until something needs keeping. */
  constructor(chat, isTemporary = false) {
    this.chat = new Live(chat);
    this.isTemporary = isTemporary;
    this.choices = new Choices(chat?.id);
  }

  /** @param {string} id */
  static async open(id) {
    const known = answering.get(id);
    if (known) return known;
    const path = `chats/${id}/messages`;
    const [chat, first] = await Promise.all([
      get(`chats/${id}`),
      get(path, { limit: TURNS_AT_ONCE }),
    ]);
    const conversation = new Conversation(chat);
    let start = first.total;
    async function earlier() {
      const offset = Math.max(0, start - TURNS_AT_ONCE);
      const { items } = offset ? await get(path, { offset, limit: start - offset }) : first;
      conversation.#prepend(items.slice(0, start - offset));
      start = offset;
    }
    await earlier();
    if (start) {
      const more = moreButton("Show earlier messages", async () => {
        const scroller = conversation.element.closest(".scroller") ?? conversation.element;
        const fromEnd = scroller.scrollHeight - scroller.scrollTop;
        await earlier();
        if (start) conversation.element.prepend(more);
        else more.remove();
        scroller.scrollTop = scroller.scrollHeight - fromEnd;
      });
      conversation.element.prepend(more);
    }
    return conversation;
  }

  /** @param {Message[]} messages */
  #prepend(messages) {
    const turns = messages.map(({ id, question, answer }) =>
      new Turn(this, question).finish(answer, id),
    );
    this.element.prepend(fragment(turns.map((turn) => turn.element)));
    this.turns.set([...turns, ...this.turns.value]);
  }

  /** The chat on the server, which is made if there is none yet. A temporary one only holds files. */
  async kept() {
    if (this.chat.value) return this.chat.value;
    const chat = await (this.#creating ??= send("POST", "chats", {
      temporary: this.isTemporary,
    }).finally(() => (this.#creating = undefined)));
    if (!this.isTemporary) this.choices.keepFor(chat.id);
    this.chat.set(chat);
    chatsChanged.set(null);
    return /** @type {Chat} */ (chat);
  }

  /** Ends a temporary chat. If this call is lost, the server erases its files by itself. */
  async discard() {
    this.running.value?.abort();
    const chat = this.chat.value ?? (await this.#creating);
    if (chat) await request("DELETE", `chats/${chat.id}`, { keepalive: true }).catch(() => {});
  }

  /**
   * @param {string} question
   * @param {{ inPlaceOf?: Turn, terms?: Partial<Terms> }} how `terms` hold for this question alone.
   */
  async ask(question, { inPlaceOf, terms: special } = {}) {
    if (this.running.value) return;
    if (inPlaceOf) this.#replacing = this.#cutFrom(inPlaceOf);
    const history = this.turns.value.flatMap((turn) => turn.asHistory());
    const turn = new Turn(this, question, { ...this.choices.take(), ...special });
    const stop = new AbortController();
    this.element.append(turn.element);
    this.turns.set([...this.turns.value, turn]);
    this.running.set(stop);
    turn.element.scrollIntoView({ block: "start" });
    try {
      const chat = this.isTemporary ? null : await this.kept();
      if (chat) answering.set(chat.id, this);
      const collections = [...turn.terms.collections, this.chat.value?.attachments ?? ""];
      await uploadsDone(collections, stop.signal, (left) => turn.draft.waitFor(left));
      const [path, thread] = chat
        ? [`chats/${chat.id}/messages`, { in_place_of: this.#replacing }]
        : ["ask", { history, attachments_of: this.chat.value?.id }];
      const answer = await follow(
        events(path, { question, ...turn.terms, ...thread }, stop.signal),
        turn,
      );
      turn.finish(answer, answer.message ?? undefined);
      this.#replacing = undefined;
      if (chat) chatsChanged.set(null);
    } catch (error) {
      turn.fail(stop.signal.aborted ? null : error);
    } finally {
      answering.delete(this.chat.value?.id ?? "");
      this.running.set(null);
    }
  }

  /** @param {Turn} turn */
  async deleteFrom(turn) {
    const id = this.#firstKeptFrom(turn);
    if (id) await send("DELETE", `chats/${this.chat.value?.id}/messages/${id}`);
    this.#cutFrom(turn);
    this.#replacing = undefined;
  }

  /** @param {Turn} turn */
  #firstKeptFrom(turn) {
    const turns = this.turns.value;
    return turns.slice(turns.indexOf(turn)).find(({ id }) => id)?.id ?? this.#replacing;
  }

  /**
   * Takes `turn` and all after it off the screen, and gives the first of them that the server has.
   * @param {Turn} turn
   */
  #cutFrom(turn) {
    const [id, index] = [this.#firstKeptFrom(turn), this.turns.value.indexOf(turn)];
    this.turns.value.slice(index).forEach(({ element }) => element.remove());
    this.turns.set(this.turns.value.slice(0, index));
    return id;
  }
}

/**
 * Shows an answer's events in `turn`, and gives the answer.
 * @param {AsyncGenerator<AnswerEvent>} stream
 * @param {Turn} turn
 */
async function follow(stream, turn) {
  for await (const event of stream) {
    if (event.name === "answer") return event.data;
    if (event.name === "error") throw new ApiError(event.data.error);
    turn.draft.add(event);
  }
  throw new ApiError({
    code: "cut_short",
    message: "the connection closed before the answer was finished",
  });
}
