// Tables of values.

import { fragment, h } from "../lib/dom.js";
import { counted, number } from "../lib/format.js";
import { moreButton } from "./loading.js";

const ROWS_AT_ONCE = 100;
const MOST_PADDED = 4;

/** A number that is written with an exponent has too many to pad to. */
function decimals(/** @type {unknown} */ cell) {
  if (typeof cell !== "number") return 0;
  return String(cell).includes("e") ? Infinity : (String(cell).split(".")[1]?.length ?? 0);
}

/**
 * A table that scrolls by itself, by keyboard too.
 * @param {string} label
 * @param {Child[]} headings
 * @param {HTMLElement} body
 * @param {Child} [more]
 */
export function table(label, headings, body, more) {
  const cells = headings.map((heading) =>
    heading instanceof HTMLTableCellElement ? heading : h("th", "", heading),
  );
  return h(
    "div",
    { class: "grid", tabindex: 0, role: "group", "aria-label": label },
    h("table", "", h("thead", "", h("tr", "", cells)), body),
    more,
  );
}

/** @param {...Child} cells */
export const row = (...cells) =>
  h(
    "tr",
    "",
    cells.map((cell) => h("td", "", cell)),
  );

/**
 * A query's rows, drawn as they are scrolled to. Numbers are padded to line up, and never rounded.
 * @param {Rows} result
 */
export function rowsGrid({ columns, rows, total_rows }, label = "Rows") {
  const aligned = columns.map((_, index) =>
    rows.some((cells) => typeof cells[index] === "number") ? "numeric" : "",
  );
  const places = columns.map((_, index) =>
    rows.reduce((most, cells) => Math.max(most, decimals(cells[index])), 0),
  );
  /** @type {(cell: Rows["rows"][number][number], index: number) => Child} */
  const shown = (cell, index) =>
    typeof cell === "number" && places[index] > 0 && places[index] <= MOST_PADDED
      ? cell.toFixed(places[index])
      : (cell ?? h("span", "muted", "–"));
  const body = h("tbody");
  function drawMore() {
    const next = rows.slice(body.rows.length, body.rows.length + ROWS_AT_ONCE);
    body.append(
      fragment(
        next.map((cells) =>
          h(
            "tr",
            "",
            cells.map((cell, index) => h("td", aligned[index], shown(cell, index))),
          ),
        ),
      ),
    );
    return body.rows.length < rows.length;
  }
  /** @type {HTMLElement | false} */
  const more =
    drawMore() && moreButton("Show more", async () => drawMore() || (more && more.remove()));
  const count =
    rows.length < total_rows
      ? `The first ${number(rows.length)} of ${counted(total_rows, "row")}`
      : counted(total_rows, "row");
  const headings = columns.map((name, index) => h("th", aligned[index], name));
  return h("div", "rows", table(label, headings, body, more), h("p", "hint", count));
}

/**
 * Names and their values. One with no value is left out.
 * @param {Record<string, Child>} entries
 */
export function facts(entries) {
  const given = Object.entries(entries).filter(([, value]) => value || value === 0);
  return h(
    "dl",
    "facts",
    given.map(([name, value]) => [h("dt", "", name), h("dd", "", value)]),
  );
}
