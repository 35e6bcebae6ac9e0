// Draws each kind of widget. The type check fails if a kind is left out.

import { openFigure } from "../chat/answer.js";
import { prose } from "../chat/citations.js";
import { fill, h } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { disclosure, iconButton, segments } from "../ui/controls.js";
import { rowsGrid } from "../ui/grid.js";
import { axisChart } from "./axis-chart.js";
import { pieChart } from "./pie-chart.js";

/**
 * @param {Widget} widget
 * @param {Answer} answer
 * @returns {HTMLElement}
 */
export function widgetView(widget, answer) {
  const words = (/** @type {string} */ text) => prose(text, answer.citations);
  const card = (/** @type {Card} */ { title, text }) =>
    h("div", "widget", h("div", "widget-head", words(title)), words(text));
  /** @type {(title: string, data: WidgetData, body: Child) => HTMLElement} */
  const framed = (title, { sql }, body) =>
    h(
      "div",
      "widget",
      h(
        "div",
        "widget-head",
        words(title),
        iconButton("table", "See the query and its rows", () => openFigure(sql, "", answer)),
      ),
      body,
    );

  switch (widget.type) {
    case "chart":
      return framed(widget.title, widget.data, chart(widget.kind, widget.data));
    case "table":
      return framed(widget.title, widget.data, rowsGrid(widget.data));
    case "figures":
      return h(
        "div",
        "stats",
        widget.figures.map(({ label, value, sql }) => {
          const shown =
            typeof value === "number" && Math.abs(value) >= 10_000
              ? number(value)
              : String(value ?? "–");
          return h(
            "div",
            "stat",
            words(label),
            h(
              "button",
              {
                type: "button",
                class: "stat-value",
                onclick: () => openFigure(sql, shown, answer),
              },
              shown,
            ),
          );
        }),
      );
    case "card":
      return card(widget);
    case "comparison":
      return h(
        "div",
        "stack tight",
        h("div", "widget-head", words(widget.title)),
        h("div", "side-by-side", widget.sides.map(card)),
      );
    case "tabs": {
      const body = h("div", "", widgetView(widget.tabs[0].widget, answer));
      const titles = Object.fromEntries(
        widget.tabs.map(({ title }, index) => [index, title || `Tab ${index + 1}`]),
      );
      return h(
        "div",
        "stack tight",
        h(
          "div",
          "",
          segments("Tabs", titles, (index) =>
            fill(body, widgetView(widget.tabs[Number(index)].widget, answer)),
          ),
        ),
        body,
      );
    }
    case "inert":
      return disclosure("The model asked for a display that is not valid", () =>
        h("pre", "inert", widget.text),
      );
  }
}

/**
 * @param {ChartKind} kind
 * @param {WidgetData} data
 * @returns {Child}
 */
function chart(kind, data) {
  switch (kind) {
    case "bar":
    case "line":
    case "area":
      return axisChart(kind, data);
    case "pie":
      return pieChart(data);
  }
}
