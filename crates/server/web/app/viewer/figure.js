// A figure's query, its rows and its notices.

import { h } from "../lib/dom.js";
import { copyButton } from "../ui/controls.js";
import { rowsGrid } from "../ui/grid.js";
import { section } from "../ui/page.js";
import { noticeList } from "../ui/sources.js";

/**
 * @param {string} sql The query, program or expression.
 * @param {string} value
 * @param {QueryResult} [result]
 */
export function figureView(sql, value, result) {
  return h(
    "div",
    { class: "padded", tabindex: 0, role: "group", "aria-label": "Figure" },
    value && h("p", value.length > 40 || value.includes("\n") ? "inert code" : "big-figure", value),
    section(
      { title: result ? "Query" : "Calculation", actions: copyButton("Copy it", () => sql) },
      h("pre", "inert code", sql),
    ),
    result && section({ title: "Rows" }, rowsGrid(result)),
    result?.notices.length ? section({ title: "Notices" }, noticeList(result.notices)) : null,
  );
}
