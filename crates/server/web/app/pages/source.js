// One revision of a source: the original beside its text, its manifest, and what to do with it.

import { askAbout } from "../chat/choices.js";
import { get, getAll, send } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { download } from "../lib/export.js";
import { counted, day, inWords, moment, shortName, size } from "../lib/format.js";
import { go } from "../shell/router.js";
import { sourcesChanged } from "../shell/session.js";
import { button, disclosure, iconButton } from "../ui/controls.js";
import { confirmDialog } from "../ui/dialog.js";
import { facts } from "../ui/grid.js";
import { menu } from "../ui/menu.js";
import { dotted, page } from "../ui/page.js";
import { isHeld, lengthOf } from "../ui/sources.js";
import { original } from "../viewer/original.js";
import { reveal, sourceText } from "../viewer/text.js";
import { standingPanel } from "./release.js";

/** @type {View} */
export async function view([revision]) {
  /** @type {Source} */
  const source = await get(`revisions/${revision}`);
  /** @type {[Collection, Source[], Child]} */
  const [collection, revisions, reader] = await Promise.all([
    get(`collections/${source.collection}`),
    getAll(`sources/${source.id}/revisions`),
    sideBySide(source),
  ]);
  const isListed = !["attachments", "web"].includes(collection.kind);
  const home = isListed ? `#/collection/${collection.id}` : "#/";
  const mayEdit = collection.role !== "reader";
  const ask = (/** @type {Source | null} */ admit) =>
    askAbout({ collections: [collection.id], sources: [source.id], admit });

  const warning =
    "Its file goes for good, with every revision and member, and so do the answers that quoted it.";
  const remove = () =>
    send("DELETE", `sources/${source.id}`)
      .then(sourcesChanged)
      .then(() => go(home));
  const actions = [
    isListed && button("Ask about it", () => ask(null), { icon: "chat" }),
    menu("More actions", () => [
      !source.source.includes("!/") && {
        label: "Download the original",
        icon: "download",
        act: () => download(`revisions/${revision}/original`),
      },
      mayEdit && {
        label: "Delete",
        icon: "trash",
        tone: "harmful",
        act: () => confirmDialog("Delete this source?", warning, "Delete", remove),
      },
    ]),
  ];
  const lead = dotted(
    lengthOf(source),
    size(source.bytes),
    `added ${day(source.added_at)}`,
    revisions.length > 1 && `revision ${source.revision} of ${revisions[0].revision}`,
  );
  return page(
    {
      title: shortName(source.source),
      lead,
      actions,
      wide: true,
      back: isListed ? [collection.name, home] : undefined,
    },
    standingPanel(source, {
      mayRelease: mayEdit && revisions[0].revision_id === revision,
      admit: isListed ? () => ask(source) : undefined,
    }),
    disclosure("Manifest", () => manifest(source, collection, revisions)),
    reader,
  );
}

/**
 * @param {Source} source
 * @param {Collection} collection
 * @param {Source[]} revisions
 */
function manifest(source, collection, revisions) {
  const link = (/** @type {Source} */ { revision, revision_id, added_at }) =>
    h(
      "div",
      "",
      h("a", { href: `#/source/${revision_id}` }, `Revision ${revision}`),
      h("span", "muted", ` ${moment(added_at)}`),
    );
  return facts({
    Name: h("bdi", "", source.source),
    "Came as": inWords(source.origin),
    "Read as": source.format,
    Standing: inWords(source.standing),
    "Set aside": counted(source.hidden, "hidden span"),
    Tables: source.tables,
    Access: dotted(
      collection.shared ? `Everyone who shares ${collection.name}` : "Only you",
      collection.local_model_only && "local models only",
    ),
    Revisions: revisions.map(link),
    "Content hash": h("code", "", source.content_hash),
    "Parser version": source.parser_version,
    "Policy version": h("code", "", source.policy_version),
  });
}

/** @param {Source} source */
async function sideBySide(source) {
  const [{ element, stops }, pages] = await Promise.all([
    sourceText(source.revision_id),
    original(source),
  ]);
  const text = h("div", "pane-view", element);
  text.addEventListener("click", ({ target }) => {
    const page =
      target instanceof Element && target.closest("[data-page]")?.getAttribute("data-page");
    return page && pages?.turn(Number(page));
  });

  let at = -1;
  const position = h(
    "span",
    { class: "hint", role: "status" },
    `${stops.length} hidden or flagged`,
  );
  /** @param {number} step */
  async function goToStop(step) {
    at = (Math.max(at, step > 0 ? -1 : 0) + step + stops.length) % stops.length;
    fill(position, `${at + 1} of ${stops.length} hidden or flagged`);
    const shown = await sourceText(source.revision_id, { offset: stops[at] });
    fill(text, shown.element);
    if (shown.page) await pages?.turn(shown.page);
  }
  if (isHeld(source) && stops.length) await goToStop(1);
  const stepper =
    stops.length > 0 &&
    h(
      "div",
      "pager",
      position,
      iconButton("left", "Previous span", () => goToStop(-1)),
      iconButton("right", "Next span", () => goToStop(1)),
    );
  /** @type {(title: string, controls: Child, content: Child) => Child} */
  const side = (title, controls, content) =>
    h("section", "side", h("div", "bar", h("h2", "label", title), controls), content);
  requestAnimationFrame(() => reveal(/** @type {HTMLElement} */ (text.firstElementChild)));
  return h(
    "div",
    "sides",
    pages && side("Original", pages.controls, pages.sheet),
    side("Extracted text", stepper, text),
  );
}
