// Bar, line and area charts. They are drawn at their real width, so that their text keeps its size.

import { fill, h, svg } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { colour, swatch, ticks } from "./scale.js";

const [HEIGHT, TOP, BOTTOM, LETTER] = [260, 10, 26, 6.8];
const MOST_DOTS = 40;

/** @typedef {Exclude<ChartKind, "pie">} Kind */
/** @typedef {{ x: (row: number) => number, y: (value: number) => number, band: number, base: number }} Scales */

/**
 * @param {Kind} kind
 * @param {Rows} data
 */
export function axisChart(kind, { columns, rows }) {
  const names = columns.slice(1);
  const labels = rows.map(([label]) => String(label ?? "–"));
  const series = names.map((_, index) =>
    rows.map((row) => (typeof row[index + 1] === "number" ? Number(row[index + 1]) : null)),
  );
  const values = series.flat().filter((value) => value !== null);
  // A bar or an area is read by its size, so it starts at zero.
  const extremes = kind === "line" && values.length ? values : [0, ...values];
  const marks = ticks(
    extremes.reduce((a, b) => Math.min(a, b)),
    extremes.reduce((a, b) => Math.max(a, b)),
  );
  const [low, high] = [marks[0].value, marks[marks.length - 1].value];
  const left = Math.max(...marks.map(({ label }) => label.length)) * LETTER + 12;

  const canvas = svg("svg", { height: HEIGHT, "aria-hidden": true });
  const cursor = svg("rect", { class: "cursor", y: TOP, height: HEIGHT - TOP - BOTTOM });
  const tip = h("div", { class: "tip", role: "status" });
  const label = `${kind} chart of ${names.join(", ")} by ${columns[0]}. The arrow keys give its values.`;
  const plot = h(
    "div",
    { class: "plot", tabindex: 0, role: "group", "aria-label": label },
    canvas,
    tip,
  );
  let [band, pointed] = [0, -1];
  const x = (/** @type {number} */ row) => left + band * (row + 0.5);
  const y = (/** @type {number} */ value) =>
    TOP + (HEIGHT - TOP - BOTTOM) * (1 - (value - low) / (high - low));

  new ResizeObserver(() => {
    const width = plot.clientWidth;
    if (width <= left) return;
    band = (width - left) / rows.length;
    const scales = { x, y, band, base: y(Math.max(low, 0)) };
    const lines = marks.map(({ value, label }) => [
      svg("line", { class: value ? "" : "zero", x1: left, x2: width, y1: y(value), y2: y(value) }),
      svg("text", { x: left - 8, y: y(value) + 4, "text-anchor": "end" }, label),
    ]);
    fill(
      canvas,
      cursor,
      lines,
      axisLabels(labels, scales),
      kind === "bar"
        ? bars(series, scales)
        : series.map((each, index) => line(kind, each, index, scales)),
    );
  }).observe(plot);

  /** @param {number} row */
  function pointAt(row) {
    pointed = rows[row] ? row : -1;
    cursor.setAttribute("width", String(pointed < 0 ? 0 : Math.max(band, 1)));
    if (pointed < 0) return void fill(tip);
    cursor.setAttribute("x", String(x(row) - band / 2));
    const reading = (/** @type {string} */ name, /** @type {number} */ index) => {
      const value = series[index][row];
      return h(
        "p",
        "legend-entry",
        swatch(index),
        h("span", "clipped", name),
        h("b", "", value === null ? "–" : number(value)),
      );
    };
    fill(tip, h("p", "strong", labels[row]), names.map(reading));
    tip.style.left = `${Math.max(0, x(row) > plot.clientWidth / 2 ? x(row) - tip.offsetWidth - 12 : x(row) + 12)}px`;
  }
  for (const name of /** @type {const} */ (["pointermove", "pointerdown"])) {
    plot.addEventListener(name, ({ clientX }) =>
      pointAt(Math.floor((clientX - plot.getBoundingClientRect().left - left) / band)),
    );
  }
  plot.addEventListener(
    "pointerleave",
    ({ pointerType }) => pointerType === "mouse" && pointAt(-1),
  );
  plot.addEventListener("blur", () => pointAt(-1));
  plot.addEventListener("keydown", ({ key }) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (step) pointAt(Math.min(Math.max(pointed + step, 0), rows.length - 1));
  });
  const legend = h(
    "div",
    "legend",
    names.map((name, index) => h("span", "legend-entry", swatch(index), name)),
    h("span", "", `by ${columns[0]}`),
  );
  return [plot, legend];
}

/**
 * As many labels as there is room for, shortened if need be.
 * @param {string[]} labels
 * @param {Scales} scales
 */
function axisLabels(labels, { x, band }) {
  const longest = labels.reduce((most, { length }) => Math.max(most, length), 0);
  const every = Math.ceil((Math.min(longest, 10) * LETTER + 10) / band);
  const letters = Math.floor((every * band - 8) / LETTER);
  // Both ends are kept, since names often differ only at one of them.
  const short = (/** @type {string} */ label) =>
    label.length <= letters
      ? label
      : `${label.slice(0, Math.floor((letters - 1) / 2))}…${label.slice(-Math.ceil((letters - 1) / 2))}`;
  const isShown = (/** @type {number} */ row) =>
    row % every === Math.floor((every - 1) / 2) && row + (every - 1) / 2 < labels.length;
  return labels.map(
    (label, row) =>
      isShown(row) &&
      svg("text", { x: x(row), y: HEIGHT - 7, "text-anchor": "middle" }, short(label)),
  );
}

/**
 * @param {(number | null)[][]} series
 * @param {Scales} scales
 */
function bars(series, { x, y, band, base }) {
  const width = Math.min(56, (band * 0.76) / series.length);
  return series.map((values, index) =>
    values.map(
      (value, row) =>
        value !== null &&
        svg("rect", {
          x: x(row) + width * (index - series.length / 2),
          width: width > 6 ? width - 2 : width,
          y: Math.min(base, y(value)),
          height: Math.abs(base - y(value)),
          rx: width > 12 ? 3 : 0,
          style: { fill: colour(index) },
        }),
    ),
  );
}

/**
 * A missing value is a gap, never a zero.
 * @param {Kind} kind
 * @param {(number | null)[]} values
 * @param {number} index
 * @param {Scales} scales
 */
function line(kind, values, index, { x, y, base }) {
  /** @type {number[][][]} */
  const runs = [[]];
  values.forEach((value, row) =>
    value === null ? runs.push([]) : runs[runs.length - 1].push([x(row), y(value)]),
  );
  const draw = (/** @type {number[][]} */ points) => [
    kind === "area" &&
      svg("polygon", { points: [points[0][0], base, points, points[points.length - 1][0], base] }),
    svg("polyline", { points }),
    (values.length <= MOST_DOTS || points.length === 1) &&
      points.map(([cx, cy]) => svg("circle", { cx, cy, r: 3 })),
  ];
  return svg(
    "g",
    { style: { color: colour(index) } },
    runs.filter(({ length }) => length).map(draw),
  );
}
