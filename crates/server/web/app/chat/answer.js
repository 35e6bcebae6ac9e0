// A finished answer.

import { h } from "../lib/dom.js";
import { counted, grouped, shortName } from "../lib/format.js";
import { openPane } from "../shell/pane.js";
import { disclosure } from "../ui/controls.js";
import { icon } from "../ui/icons.js";
import { loaded } from "../ui/loading.js";
import { dotted } from "../ui/page.js";
import { prose, quoteCards, sourceList } from "./citations.js";
import { noticesView } from "./notices.js";
import { webLinks, webReport } from "./web.js";

/** @import { Turn } from "./turn.js" */

/**
 * @param {Answer} answer
 * @param {Turn} turn
 */
export function answerView(answer, turn) {
  const { citations, widgets = [], pictures = [], pending = [] } = answer;
  const isQuoted = answer.kind === "quoted" && citations.length > 0;
  const { chips, quotes } = sourceList(isQuoted ? [] : citations);
  const { steps } = turn.draft;
  const evidence = [...chips, ...figureChips(answer)];
  async function drawWidgets() {
    const { widgetView } = await import("../widgets/index.js");
    return widgets.map((widget) => widgetView(widget, answer));
  }
  const drawApproval = async (/** @type {string} */ id) =>
    (await import("../pages/approval.js")).approvalCard(id, turn);
  return [
    isQuoted ? answer.lead && prose(answer.lead, []) : prose(answer.answer, citations),
    widgets.length > 0 && loaded(drawWidgets, "stack").element,
    pictures.map(({ png }) => picture(png)),
    isQuoted && [h("p", "label", "From your sources"), quoteCards(citations)],
    evidence.length > 0 && h("div", "chips", evidence),
    webLinks(answer.web),
    pending.map(({ id }) => loaded(() => drawApproval(id)).element),
    h(
      "div",
      "asides",
      noticesView(answer.notices, turn),
      webReport(answer.web, turn),
      quotes,
      steps.length > 1 &&
        disclosure(counted(steps.length, "step"), () =>
          h(
            "ul",
            "steps",
            steps.map((step) => h("li", "", step)),
          ),
        ),
    ),
  ];
}

/**
 * A chart that confined Python drew.
 * @param {string} base64
 */
function picture(base64) {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  const src = URL.createObjectURL(new Blob([bytes], { type: "image/png" }));
  return h(
    "div",
    "widget",
    h("img", { src, alt: "A chart that the program drew", onload: () => URL.revokeObjectURL(src) }),
  );
}

/**
 * One for each query.
 * @param {Answer} answer
 */
function figureChips(answer) {
  return [...grouped(answer.figures, ({ sql }) => sql)].map(([sql, figures]) => {
    const value = figures.length === 1 ? figures[0].value : "";
    const label =
      value && !value.includes("\n")
        ? value
        : figures.length > 1
          ? counted(figures.length, "figure")
          : "Result";
    return h(
      "button",
      {
        type: "button",
        class: "chip figure",
        title: sql,
        onclick: () => openFigure(sql, value, answer),
      },
      icon("table"),
      h("span", "muted", "Computed"),
      h("bdi", "clipped", label),
    );
  });
}

/**
 * @param {string} sql
 * @param {string} value
 * @param {Answer} answer
 */
export function openFigure(sql, value, { figures, results }) {
  const result = results?.find((each) => each.sql === sql);
  const sources = result?.sources ?? figures.find((each) => each.sql === sql)?.sources ?? [];
  const head = { title: "How this was computed", detail: sources.map(shortName).join(", ") };
  const shown = result && result.total_rows > 1 && value.includes("\n") ? "" : value;
  openPane(head, async () => (await import("../viewer/figure.js")).figureView(sql, shown, result));
}

/**
 * The answer with its quotes and queries, for the clipboard.
 * @param {Answer} answer
 */
export function asText({ answer, kind, lead, citations, figures }) {
  const quotes = citations.map(
    ({ quote, source, place }, index) => `[${index + 1}] “${quote}” (${dotted(source, place)})`,
  );
  const computed = figures.map(({ value, sql }) => `${value} = ${sql}`);
  return [
    kind === "quoted" && citations.length ? lead : answer,
    quotes.join("\n"),
    computed.join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n");
}
