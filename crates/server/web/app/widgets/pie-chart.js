// A ring, with every value beside it.

import { h, svg } from "../lib/dom.js";
import { counted, number } from "../lib/format.js";
import { COLOURS, colour, swatch } from "./scale.js";

const percent = new Intl.NumberFormat(undefined, { style: "percent", maximumFractionDigits: 1 });

/** @param {Rows} data */
export function pieChart({ rows }) {
  const slices = rows.map(([label, value]) => ({
    label: String(label ?? "–"),
    value: Number(value),
  }));
  const sum = (/** @type {typeof slices} */ some) =>
    some.reduce((total, { value }) => total + value, 0);
  const total = sum(slices) || 1;
  // No two slices may share a colour, so the smallest go together.
  if (slices.length > COLOURS) {
    const rest = slices.sort((a, b) => b.value - a.value).splice(COLOURS - 1);
    slices.push({ label: counted(rest.length, "other"), value: sum(rest) });
  }
  const arcs = slices.map(({ label, value }, index) => {
    const [share, before] = [value / total, sum(slices.slice(0, index)) / total];
    const dashes = {
      pathLength: 1,
      "stroke-dasharray": `${share} 1`,
      "stroke-dashoffset": -before,
    };
    return svg(
      "circle",
      { r: 38, ...dashes, style: { stroke: colour(index) } },
      svg("title", "", `${label}: ${number(value)}`),
    );
  });
  const entries = slices.map(({ label, value }, index) =>
    h(
      "li",
      "legend-entry",
      swatch(index),
      h("span", "", label),
      h("b", "", number(value)),
      h("span", "share", percent.format(value / total)),
    ),
  );
  return h(
    "div",
    "pie",
    svg("svg", { viewBox: "-50 -50 100 100", "aria-hidden": true }, arcs),
    h("ul", "", entries),
  );
}
