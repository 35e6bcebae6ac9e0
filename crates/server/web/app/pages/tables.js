// Browses a collection's tables, and queries them in SQL.

import { get, getAll, send } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { download } from "../lib/export.js";
import { counted, number } from "../lib/format.js";
import { routeParts } from "../shell/router.js";
import { button, disclosure, field, form, onValue, select } from "../ui/controls.js";
import { row, rowsGrid, table } from "../ui/grid.js";
import { empty } from "../ui/loading.js";
import { isSerious, noticeList } from "../ui/sources.js";

/** @param {string} name */
const quoted = (name) => `"${name.replaceAll('"', '""')}"`;

/** @param {Collection} collection */
export async function tablesTab({ id }) {
  /** @type {TableSummary[]} */
  const tables = await getAll(`collections/${id}/tables`);
  if (!tables.length)
    return empty(
      "table",
      "No tables here",
      "Spreadsheets, CSV files and the tables in documents can be browsed and queried in SQL.",
    );

  // The inbox leads here with a source, whose doubtful table is then shown first.
  const source = routeParts()[3];
  const label = source && (await get(`sources/${source}`)).source;
  const first = Math.max(
    0,
    tables.findIndex(({ sources, notices }) => sources.includes(label) && notices.length),
  );

  const [about, results] = [h("div", "asides"), h("div", "stack tight")];
  const editor = h("textarea", {
    name: "sql",
    class: "code",
    rows: 3,
    spellcheck: "false",
    autocapitalize: "off",
    required: true,
  });
  const query = form(
    field("Query", editor, "One SELECT, in SQLite’s dialect."),
    { action: "Run" },
    async () => {
      const statement = { sql: editor.value, collections: [id] };
      fill(results);
      /** @type {QueryResult} */
      const result = await send("POST", "sql", statement);
      const save = button("Download all rows as CSV", () => download("sql/export", statement), {
        icon: "download",
        tone: "small",
      });
      fill(
        results,
        noticeList(result.notices.filter(isSerious)),
        rowsGrid(result),
        h("div", "", save),
      );
      // Another table was chosen while this one was being read.
      if (statement.sql !== editor.value && editor !== document.activeElement)
        setTimeout(() => query.requestSubmit());
    },
  );
  editor.addEventListener(
    "keydown",
    (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && query.requestSubmit(),
  );

  /** @param {TableSummary} summary */
  function browse({ name, columns, notices }) {
    fill(
      about,
      disclosure(counted(columns.length, "column"), () => profile(columns)),
      notices.length > 0 &&
        disclosure(`How it was read: ${counted(notices.length, "notice")}`, () =>
          noticeList(notices),
        ),
    );
    editor.value = `SELECT * FROM ${quoted(name)}`;
    setTimeout(() => query.isConnected && query.requestSubmit());
  }
  browse(tables[first]);
  if (label) /** @type {HTMLDetailsElement} */ (about.lastElementChild).open = true;
  const names = Object.fromEntries(
    tables.map(({ name, rows }, index) => [index, `${name} (${counted(rows, "row")})`]),
  );
  return [
    h(
      "div",
      "stack tight",
      field(
        "Table",
        select(names, String(first), {
          onchange: onValue((index) => browse(tables[Number(index)])),
        }),
      ),
      about,
    ),
    query,
    results,
  ];
}

/** @param {Column[]} columns */
function profile(columns) {
  const line = (/** @type {Column} */ { name, type, unit, empty, distinct, min, max }) =>
    row(
      h("code", "", name),
      unit ? `${type}, in ${unit}` : type,
      number(empty),
      number(distinct),
      min,
      max,
    );
  return table(
    "Columns",
    ["Column", "Type", "Empty", "Distinct", "Least", "Greatest"],
    h("tbody", "", columns.map(line)),
  );
}
