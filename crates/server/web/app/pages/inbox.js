// What waits for a person: notes to approve, held sources and doubtful tables.

import { get, getAll, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { collections, countWaiting, loadCollections } from "../shell/session.js";
import { badge, button, linkButton } from "../ui/controls.js";
import { empty, loaded, paged } from "../ui/loading.js";
import { listItem, page, section } from "../ui/page.js";
import { noticeList, settledBy, sourceIcon, standingBadge } from "../ui/sources.js";
import { approvalCard } from "./approval.js";
import { settle } from "./settle.js";

const MOST_NOTICES = 2;

/** @type {View} */
export function view() {
  const { element, reload } = loaded(async () => {
    const [notes] = await Promise.all([waitingNotes(), loadCollections(), countWaiting()]);
    const list = h("ul", "list");
    const { total, more } = await paged(
      list,
      (offset) => get("inbox", { offset }),
      (item) => draw(item, reload),
    );
    if (!total && !notes.length)
      return empty(
        "inbox",
        "Nothing waits for you",
        "Quarantined sources, and tables that may have been misread, are listed here.",
      );
    return [notes.length > 0 && section({ title: "Notes to approve" }, notes), list, more];
  }, "stack");
  return page(
    {
      title: "Inbox",
      lead: "Each item stays until it is released, settled, replaced, deleted or dismissed. A dismissed source stays held.",
    },
    element,
  );
}

async function waitingNotes() {
  /** @type {Approval[]} */
  const open = await getAll("approvals");
  return Promise.all(open.filter(({ note }) => note).map(({ id }) => approvalCard(id)));
}

/**
 * @param {InboxItem} item
 * @param {() => unknown} reload
 */
function draw({ topic, source, notices }, reload) {
  const dismiss = () =>
    send("POST", "inbox/dismissals", { revision: source.revision_id, topic }).then(reload);
  const href =
    topic === "held"
      ? `#/source/${source.revision_id}`
      : `#/collection/${source.collection}/tables/${source.id}`;
  const home = collections.value.find(({ id }) => id === source.collection)?.name;
  const more = notices.length - MOST_NOTICES;
  const item = listItem({
    lead: sourceIcon(source.source),
    title: [
      h("bdi", "", source.source),
      " ",
      topic === "held" ? standingBadge(source) : badge("Table"),
    ],
    detail: [
      home && `In ${home}`,
      noticeList(notices.slice(0, MOST_NOTICES), { named: false }),
      more > 0 && `And ${counted(more, "more notice")}`,
    ],
    end: [
      notices.some(settledBy) &&
        button("Settle", () => settle(source, notices, reload), { tone: "small" }),
      linkButton("Review", href, { tone: "small" }),
      button("Dismiss", dismiss, { tone: "quiet small" }),
    ],
  });
  item.classList.add("tall");
  return item;
}
