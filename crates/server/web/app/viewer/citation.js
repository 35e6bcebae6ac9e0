// The revision that a citation quoted, open at the quote.

import { quoteText } from "../chat/citations.js";
import { get, send } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { segments } from "../ui/controls.js";
import { noticeList } from "../ui/sources.js";
import { original } from "./original.js";
import { reveal, sourceText } from "./text.js";

/** @param {Citation} citation */
export async function citationView(citation) {
  const { revision, spot, range, from_image } = citation;
  /** @type {[Source, Whereabouts]} */
  const [source, found] = await Promise.all([
    get(`revisions/${revision}`),
    // What a model read from a picture stands in no text.
    send("POST", `revisions/${revision}/locate`, { spot, range }).catch((error) => {
      if (from_image) return { offset: -1, page: null, boxes: [] };
      throw error;
    }),
  ]);
  const [text, pages, present] = await Promise.all([
    sourceText(revision, { offset: found.offset, range }),
    original(source, found),
    get(`sources/${source.id}`).catch(() => source),
  ]);
  const notices = source.notices.filter(
    ({ kind }) => kind === "quarantined" || kind === "unchecked",
  );
  if (present.revision_id !== revision) {
    notices.push({
      source: null,
      kind: "revised",
      detail: `this is revision ${source.revision}, which the answer quoted; the file has changed since`,
    });
  }
  const body = h("div", "pane-view", pages?.sheet ?? text.element);
  const bar =
    pages &&
    h(
      "div",
      "bar",
      segments("Show", { page: "Original", text: "Text" }, (shown) => {
        const view = shown === "page" ? pages.sheet : text.element;
        pages.controls.hidden = shown !== "page";
        fill(body, view);
        reveal(view);
      }),
      pages.controls,
    );
  requestAnimationFrame(() => reveal(text.element));
  // A row means little once its header has scrolled away.
  const cells =
    !pages && citation.header && h("div", { class: "cited-row", tabindex: 0 }, quoteText(citation));
  return [noticeList(notices, { named: false }), cells, bar, body];
}
