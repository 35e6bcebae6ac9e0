// Asks how to read the dates and numbers that a source's tables leave open.

import { send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { field, select } from "../ui/controls.js";
import { formDialog } from "../ui/dialog.js";
import { noticeList, settledBy } from "../ui/sources.js";

/** @type {Record<keyof Conventions, [string, Record<string, string>]>} */
const QUESTIONS = {
  date_order: [
    "01/02/03 means",
    {
      "day-first": "1 February 2003",
      "month-first": "2 January 2003",
      "year-first": "3 February 2001",
    },
  ],
  decimal_mark: ["Its numbers are written like", { point: "1,234.5", comma: "1.234,5" }],
};

/**
 * @param {Source} source
 * @param {Notice[]} notices Those of them that can be settled decide what is asked.
 * @param {() => unknown} then
 */
export function settle({ id, conventions }, notices, then) {
  const doubts = notices.filter(settledBy);
  const question = (/** @type {keyof Conventions} */ name) => {
    const [label, answers] = QUESTIONS[name];
    const options = { "": "Leave open", ...answers };
    return field(label, select(options, conventions[name] ?? "", { name }));
  };
  const fields = [
    noticeList(doubts.slice(0, 2), { named: false }),
    [...new Set(doubts.flatMap((notice) => settledBy(notice) ?? []))].map(question),
    h("p", "hint", "It holds for everyone who reads this source, and for its later revisions."),
  ];
  formDialog("How is this table written?", fields, { action: "Save" }, async (values) => {
    const given = Object.entries(values).map(([name, value]) => [name, value || null]);
    await send("PUT", `sources/${id}/conventions`, {
      ...conventions,
      ...Object.fromEntries(given),
    });
    await then();
  });
}
