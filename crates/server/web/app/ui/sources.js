// How a source and its notices look, wherever they are listed.

import { h } from "../lib/dom.js";
import { counted, inWords, sentence } from "../lib/format.js";
import { badge } from "./controls.js";
import { icon } from "./icons.js";

const SERIOUS = new Set([
  "quarantined",
  "unchecked",
  "ambiguous",
  "model",
  "incomplete",
  "dropped",
  "replaced",
  "note",
]);

/** @param {{ standing: Standing }} source */
export const isHeld = ({ standing }) => standing === "quarantined" || standing === "unchecked";

/** @param {{ standing: Standing }} source */
export function standingBadge(source) {
  return (
    source.standing !== "clean" && badge(inWords(source.standing), isHeld(source) ? "warn" : "good")
  );
}

/** @param {string} label */
export function sourceIcon(label) {
  if (/^https?:/.test(label)) return icon("globe");
  if (/\.(csv|tsv|xls[xmb]?|ods|jsonl?)$/i.test(label)) return icon("table");
  if (/\.(png|jpe?g|webp)$/i.test(label)) return icon("image");
  return icon(/\.(eml|msg|mbox)$/i.test(label) ? "mail" : "file");
}

/** @param {Notice} notice */
export const isSerious = (notice) => SERIOUS.has(notice.kind);

/** How a notice tells the command line to settle a table. Here a dialog does that. */
const FLAG_ADVICE = /; (?:use )?--(date-order|decimal-mark) .*$/;

/**
 * The convention that would settle a notice's doubt, if any would.
 * @param {Notice} notice
 */
export const settledBy = ({ kind, detail }) =>
  /** @type {keyof Conventions | undefined} */ (
    kind === "ambiguous" ? FLAG_ADVICE.exec(detail)?.[1].replace("-", "_") : undefined
  );

/**
 * @param {Notice[]} notices
 * @param {{ named?: boolean, actions?: (notice: Notice) => Child }} how
 */
export function noticeList(notices, { named = true, actions } = {}) {
  const item = (/** @type {Notice} */ notice) =>
    h(
      "li",
      isSerious(notice) ? "serious" : "",
      icon(notice.kind === "quarantined" ? "flag" : notice.kind === "withheld" ? "hidden" : "info"),
      h(
        "div",
        "",
        named && notice.source && [h("bdi", "strong", notice.source), " · "],
        sentence(notice.detail.replace(FLAG_ADVICE, "")),
        actions?.(notice),
      ),
    );
  return notices.length > 0 && h("ul", "notices", notices.map(item));
}

/** @param {Source} source */
export const lengthOf = ({ pages, format }) =>
  pages !== null && counted(pages, format === "pptx" ? "slide" : "page");
