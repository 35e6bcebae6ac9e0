// What an answer withheld, refused or dropped: one line, which opens to the whole.

import { ApiError, get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { capitalised, counted, grouped } from "../lib/format.js";
import { go } from "../shell/router.js";
import { abilities } from "../shell/session.js";
import { button, disclosure } from "../ui/controls.js";
import { isSerious, noticeList, settledBy } from "../ui/sources.js";

/** @import { Turn } from "./turn.js" */

const MOST_LISTED = 100;

/** @type {Record<string, ((count: number) => string) | undefined>} */
const IN_BRIEF = {
  quarantined: (count) => `${counted(count, "source")} quarantined`,
  unchecked: (count) => `${counted(count, "scan")} unchecked`,
  unread: (count) => `${counted(count, "part")} unread`,
  ambiguous: () => "a table is ambiguous",
  data_quality: () => "a table has flaws",
  withheld: () => "text withheld",
  indexing: () => "still indexing",
  model: () => "the model fell short",
  incomplete: () => "incomplete",
  replaced: () => "unverified text replaced",
  dropped: () => "unverified text dropped",
  from_image: () => "partly read from a picture",
  no_sources: () => "not checked against any source",
  note: () => "no note was drafted",
  web: () => "a web search was not made",
};

/**
 * @param {Notice[]} notices
 * @param {Turn} turn
 */
export function noticesView(notices, turn) {
  if (!notices.length) return null;
  const brief = [...grouped(notices, ({ kind }) => kind)].flatMap(
    ([kind, { length }]) => IN_BRIEF[kind]?.(length) ?? [],
  );
  const summary = capitalised(brief.join(" · ")) || counted(notices.length, "notice");
  const made = disclosure(summary, () => [
    noticeList(notices.slice(0, MOST_LISTED), { actions: (notice) => actions(notice, turn) }),
    notices.length > MOST_LISTED &&
      h("p", "hint", `And ${counted(notices.length - MOST_LISTED, "more notice")}.`),
  ]);
  // These explain why a figure or a source is missing from the answer.
  made.open = notices.some((notice) => notice.kind === "incomplete" || settledBy(notice));
  made.classList.toggle("serious", notices.some(isSerious));
  return made;
}

/**
 * @param {Notice} notice
 * @param {Turn} turn
 */
function actions(notice, turn) {
  const { kind, source: label } = notice;
  if (label && settledBy(notice)) {
    const ask = async () => {
      const { settle } = await import("../pages/settle.js");
      settle(await sourceCalled(label, turn), [notice], () => turn.retry());
    };
    return h("div", "buttons", button("Settle, and ask again", ask, { tone: "small" }));
  }
  if (!label || !["quarantined", "unchecked", "withheld"].includes(kind)) return null;
  const review = async () => go(`#/source/${(await sourceCalled(label, turn)).revision_id}`);
  const admit = async () =>
    turn.retry({
      admit: [(await sourceCalled(label, turn)).id],
      web: undefined,
      save_to: undefined,
    });
  return h(
    "div",
    "buttons",
    button("Review", review, { tone: "small" }),
    kind !== "withheld" &&
      abilities.value.model &&
      button("Admit for this question", admit, { tone: "small" }),
  );
}

/**
 * A notice has only its source's label. If two in scope share it, neither is taken for the other.
 * @param {string} label
 * @param {Turn} turn
 */
async function sourceCalled(label, { terms, conversation }) {
  const collections = [...terms.collections, conversation.chat.value?.attachments].filter(Boolean);
  /** @type {Page<Source>[]} */
  const pages = await Promise.all(
    collections.map((id) => get(`collections/${id}/sources`, { name: label })),
  );
  const found = pages
    .flatMap(({ items }) => items)
    .filter(({ source, notices, tables }) => source === label && (notices.length || tables));
  if (found.length === 1) return found[0];
  const message = found.length
    ? "several sources have this name; open it from the library"
    : "that source is no longer in scope";
  throw new ApiError({ code: "no_source", message });
}
