// A revision's text, a stretch at a time, so that a long one opens as fast as a short one.

import { get } from "../lib/api.js";
import { fill, fragment, h } from "../lib/dom.js";
import { button } from "../ui/controls.js";
import { empty, moreButton } from "../ui/loading.js";
import { drawPieces } from "./pieces.js";

const MARGIN = 16;
const STRETCH = 200;
const BEFORE_A_TARGET = 60;

/**
 * @param {string} revision
 * @param {import("./pieces.js").Target} [target]
 */
export async function sourceText(revision, target) {
  /** @type {(offset: number, limit?: number) => Promise<Content>} */
  const fetchFrom = (offset, limit = STRETCH) =>
    get(`revisions/${revision}/content`, { offset, limit });
  let start = Math.max(0, (target?.offset ?? 0) - BEFORE_A_TARGET);
  const { items, total, stops } = await fetchFrom(start);
  let end = start + items.length;
  const text = h("div", "source-text", drawPieces(items, start, target));

  async function showEarlier() {
    const offset = Math.max(0, start - STRETCH);
    text.prepend(fragment(drawPieces((await fetchFrom(offset, start - offset)).items, offset)));
    start = offset;
    if (!start) earlier.remove();
  }
  async function showLater() {
    const next = (await fetchFrom(end)).items;
    text.append(fragment(drawPieces(next, end)));
    end += STRETCH;
    if (end >= total) later.remove();
  }
  const earlier = button("Show what comes before", showEarlier, { tone: "quiet more" });
  const later = moreButton("Show more", showLater);
  const element = h(
    "div",
    { class: "reading", tabindex: 0, role: "group", "aria-label": "Extracted text" },
    start > 0 && earlier,
    text,
    end < total && later,
  );
  if (!total)
    fill(
      element,
      empty("file", "No text of its own", "Any attachments or members are sources of their own."),
    );
  requestAnimationFrame(() => reveal(element));
  return { element, stops, page: Number(text.querySelector(".target")?.getAttribute("data-page")) };
}

/**
 * Scrolls `scroller` alone, so that the quote or target in it stands a third of the way down.
 * @param {HTMLElement} scroller
 */
export function reveal(scroller) {
  const boxes = [...scroller.querySelectorAll(".box")];
  const aim =
    boxes[0] ?? scroller.querySelector(".target mark") ?? scroller.querySelector(".target");
  if (!aim) return;
  const outer = scroller.getBoundingClientRect();
  scroller.scrollTop += aim.getBoundingClientRect().top - outer.top - outer.height / 3;
  if (!boxes.length) return;
  scroller.scrollLeft = (scroller.scrollWidth - scroller.clientWidth) / 2;
  const edges = () => boxes.map((box) => box.getBoundingClientRect());
  scroller.scrollLeft += Math.max(0, ...edges().map(({ right }) => right - outer.right + MARGIN));
  scroller.scrollLeft -= Math.max(0, ...edges().map(({ left }) => outer.left - left + MARGIN));
}
