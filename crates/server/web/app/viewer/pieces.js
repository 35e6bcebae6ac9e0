// Draws a source's text, with each hidden or flagged span in its place.

import { h } from "../lib/dom.js";
import { capitalised } from "../lib/format.js";
import { icon } from "../ui/icons.js";

/** @typedef {{ offset: number, range?: ByteRange }} Target The piece to show, and the quote in it. */

const [encoder, decoder] = [new TextEncoder(), new TextDecoder("utf-8", { ignoreBOM: true })];

/**
 * @param {Piece[]} pieces
 * @param {number} first The offset of the first of them.
 * @param {Target} [target]
 */
export function drawPieces(pieces, first, target) {
  /** @type {Child[]} */
  const drawn = [];
  let [rows, heading] = [h("tbody"), ""];
  pieces.forEach((piece, index) => {
    const [previous, isTarget] = [pieces[index - 1], first + index === target?.offset];
    // A table with no caption of its own is named after the heading above it.
    if (piece.kind === "heading") heading = piece.texts[0].text;
    if (piece.kind === "caption" && piece.texts[0].text === heading && !piece.texts[0].marks.length)
      return;
    const turnsPage = piece.page && piece.page !== previous?.page;
    if (turnsPage)
      drawn.push(
        h(
          "p",
          "page-mark",
          capitalised(
            /^(page|slide) /.test(piece.place ?? "") ? `${piece.place}` : `page ${piece.page}`,
          ),
        ),
      );
    const element = draw(piece, isTarget ? target?.range : undefined);
    if (isTarget) element.classList.add("target");
    if (piece.page) element.dataset.page = String(piece.page);
    if (piece.kind !== "row") return void drawn.push(element);
    if (turnsPage || previous?.kind !== "row" || previous.level !== piece.level) {
      drawn.push(h("div", { class: "grid", tabindex: 0 }, h("table", "", (rows = h("tbody")))));
    }
    rows.append(element);
  });
  return drawn;
}

/**
 * @param {Piece} piece
 * @param {ByteRange} [quote]
 * @returns {HTMLElement}
 */
function draw({ kind, level, label, place, texts }, quote) {
  const text = kind === "row" ? [] : texts.map((each) => marked(each, quote));
  const aside = (/** @type {Child} */ caption) =>
    h("div", "set-aside", h("p", "label", caption), h("p", { dir: "auto" }, text));
  switch (kind) {
    case "paragraph":
      return h("p", { dir: "auto" }, text);
    case "heading":
      return h("h3", { class: level > 1 ? "minor" : "", dir: "auto" }, text);
    case "list_item":
      return h(
        "p",
        { class: "list-item", dir: "auto", style: { "--depth": String(Math.min(level, 6)) } },
        text,
      );
    case "code":
      return h("pre", "", text);
    case "aside":
      return h("p", { class: "hint", dir: "auto" }, text);
    case "caption":
      return h("p", "strong", text);
    case "row":
      return h(
        "tr",
        "",
        texts.map((cell) => h("td", "", marked(cell))),
      );
    case "hidden":
      return aside([icon("hidden"), `Hidden: ${label}`, place?.includes("!") && ` (${place})`]);
    case "property":
      return aside([icon("info"), capitalised(label ?? "")]);
  }
}

/**
 * Cuts `text` wherever a mark or the quote starts or ends. Their ranges count bytes.
 * @param {MarkedText} markedText
 * @param {ByteRange} [quote]
 * @returns {Child}
 */
function marked({ text, marks }, quote) {
  if (!marks.length && !quote) return text;
  const bytes = encoder.encode(text);
  const ranges = [...marks.map(({ range }) => range), ...(quote ? [quote] : [])];
  const edges = new Set([0, bytes.length, ...ranges.flatMap(({ start, end }) => [start, end])]);
  const cuts = [...edges].filter((edge) => edge <= bytes.length).sort((a, b) => a - b);
  return cuts.slice(1).map((end, index) => {
    const start = cuts[index];
    const covers = (/** @type {ByteRange} */ range) => range.start <= start && end <= range.end;
    const words = decoder.decode(bytes.subarray(start, end));
    const over = marks.filter(({ range }) => covers(range));
    const tone = over.some(({ quarantines }) => quarantines) ? "flagged" : "noted";
    const reasons = new Set(
      over.filter(({ range }) => Math.min(range.end, bytes.length) === end).map(reasonOf),
    );
    const run = over.length
      ? h("mark", tone, words)
      : quote && covers(quote)
        ? h("mark", "quoted", words)
        : words;
    return [run, [...reasons].map((reason) => h("span", `reason ${tone}`, icon("flag"), reason))];
  });
}

/** @param {Mark} mark */
const reasonOf = ({ reason, quarantines }) =>
  quarantines ? capitalised(reason) : `Only quoted: ${reason}`;
