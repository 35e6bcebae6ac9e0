// What a model proposed, for its user to approve. All of it comes from the server's own record.

import { failedWith, get, send } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { counted, moment } from "../lib/format.js";
import { abilities, loadCollections } from "../shell/session.js";
import { button, form, linkButton } from "../ui/controls.js";
import { dialog } from "../ui/dialog.js";
import { facts } from "../ui/grid.js";
import { icon } from "../ui/icons.js";
import { noticeList } from "../ui/sources.js";

/** @import { Turn } from "../chat/turn.js" */

/**
 * @param {string} id
 * @param {Turn} [turn] The question that led to it, which a web query needs.
 */
export async function approvalCard(id, turn) {
  const card = h("div", "proposal");
  async function refresh() {
    /** @type {Approval | null} */
    const approval = await get(`approvals/${id}`).catch(unlessGone);
    if (!approval) return fill(card, h("p", "muted", "What was proposed here has expired."));
    const { action, note } = approval;
    if (action?.kind === "web_query" && turn) {
      fill(card, webQuery(approval, action.words, turn, refresh));
    } else if (action?.kind === "note" && note && !note.saved_as) {
      const review = button("Review the note", () => reviewNote(id, refresh), {
        tone: "primary small",
      });
      fill(
        card,
        h("p", "strong", "A note waits for your approval"),
        h("p", "inert", action.title),
        h("div", "buttons", review),
      );
    } else {
      fill(
        card,
        h(
          "div",
          "buttons",
          icon(note ? "note" : "globe"),
          h("p", { role: "status" }, outcome(approval)),
          note?.saved_as &&
            linkButton("Open the note", `#/note/${note.saved_as}`, { tone: "small" }),
        ),
      );
    }
    return card;
  }
  return refresh();
}

/** @param {unknown} error */
function unlessGone(error) {
  if (!failedWith(error, "not_found")) throw error;
  return null;
}

/** @param {Approval} approval */
function outcome({ status, note }) {
  if (note?.state === "uncertain")
    return "It is not known yet whether this note was written. Opening it checks.";
  if (note?.state === "committed")
    return `Saved to ${note.notebook?.name ?? "a notebook that is gone"}.`;
  if (note)
    return status === "lapsed"
      ? "This note was not approved in time, and was not saved."
      : "This note was not saved.";
  return status === "used" ? "You approved a web search." : "A suggested web search was not sent.";
}

/**
 * @param {Approval} approval
 * @param {"approve" | "deny"} decision
 */
async function decide({ id, fingerprint, status }, decision) {
  if (status !== "approved" || decision !== "approve")
    await send("POST", `approvals/${id}/decision`, { fingerprint, decision });
}

/**
 * @param {Approval} approval
 * @param {string} words
 * @param {Turn} turn
 * @param {() => Promise<unknown>} refresh
 */
function webQuery(approval, words, { conversation, question, terms }, refresh) {
  async function approve() {
    if (conversation.running.value) return;
    await decide(approval, "approve");
    await conversation.ask(question, {
      terms: { ...terms, save_to: undefined, web: { approved: approval.id } },
    });
    await refresh();
  }
  return [
    h("p", "strong", "Search the web for these exact words?"),
    h("p", "inert", words),
    h(
      "p",
      "hint",
      `The model wrote them after reading your sources. If you, ${approval.acting.name}, agree, they go to this server’s search service.`,
    ),
    h(
      "div",
      "buttons",
      button("Send this search", approve, { tone: "primary small" }),
      button("Decline", () => decide(approval, "deny").then(refresh), { tone: "small" }),
    ),
  ];
}

/**
 * What a source said when the note was drafted, and what it says now.
 * @param {NoteReview["changes"][number]["diff"]} lines
 */
function diffView(lines) {
  const each = lines.map(({ added, text }) =>
    h(
      "p",
      added ? "added" : "removed",
      h("span", "label", added ? "Now" : "Was"),
      h("bdi", "", text),
    ),
  );
  return each.length > 0 && h("div", { class: "diff bounded", tabindex: 0 }, each);
}

/**
 * @param {string} id
 * @param {() => Promise<unknown>} refresh
 */
async function reviewNote(id, refresh) {
  /** @type {Approval} */
  const approval = await get(`approvals/${id}`);
  const { action, note, fingerprint } = approval;
  if (action?.kind !== "note" || !note) return void (await refresh());
  const idempotency_key = crypto.getRandomValues(new BigUint64Array(2)).join("-");
  const changes = note.changes.map((change) => ({ ...change, kind: "note" }));
  const maySave = !changes.length && abilities.value.stage === "notes";

  const made = dialog(
    "Save this note?",
    (close) => {
      async function save() {
        await decide(approval, "approve");
        approval.status = "approved";
        await send("POST", `approvals/${id}/commit`, { fingerprint, idempotency_key });
        close();
        await loadCollections();
      }
      const discard = button("Discard", () => decide(approval, "deny").then(close));
      const fields = [
        changes.length > 0 &&
          h(
            "div",
            "stack tight",
            h("p", "strong", "It cannot be saved as things now stand:"),
            noticeList(changes, {
              actions: (shown) => diffView(changes.find((change) => change === shown)?.diff ?? []),
            }),
          ),
        h("div", "field", h("p", "label", "Title"), h("p", "inert strong", action.title)),
        h(
          "div",
          "field",
          h("p", "label", "Body, exactly as it will be saved"),
          h("p", { class: "inert bounded", tabindex: 0 }, action.body),
        ),
        facts({
          Notebook: note.notebook?.name,
          "Who can read it": note.readers.map(({ name, email }) =>
            h("div", "", name, email && h("span", "muted", ` ${email}`)),
          ),
          "Rests on": note.sources.map(({ source, revision }) =>
            h("div", "", h("bdi", "", source), h("span", "muted", ` revision ${revision}`)),
          ),
          Corrected:
            action.corrected > 0 &&
            `${counted(action.corrected, "sentence")} failed the check, and went`,
          Acting: approval.acting.name,
          "Open until": moment(approval.expires_at),
        }),
      ];
      return maySave
        ? form(fields, { action: "Approve and save", beside: discard }, save)
        : h("div", "form", fields, h("div", "buttons", discard));
    },
    { wide: true },
  );
  made.addEventListener("close", refresh);
}
