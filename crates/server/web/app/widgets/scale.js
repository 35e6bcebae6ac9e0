// What charts share: round numbers for an axis, and the palette.

import { h } from "../lib/dom.js";

export const COLOURS = 8;

/** @param {number} series */
export const colour = (series) => `var(--series-${series % COLOURS})`;

/** @param {number} series */
export const swatch = (series) =>
  h("i", { class: "swatch", style: { background: colour(series) } });

/**
 * About five round values that span `low` to `high`, and their labels.
 * @param {number} low
 * @param {number} high
 */
export function ticks(low, high) {
  const rough = (high - low || Math.abs(high) || 1) / 4;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((multiple) => multiple * power >= rough) ?? 10);
  const first = Math.floor(low / step);
  const count = Math.min(12, Math.max(1, Math.ceil(high / step) - first));
  const notation = step >= 10_000 ? "compact" : "standard";
  const { format } = new Intl.NumberFormat(undefined, { notation, maximumSignificantDigits: 12 });
  return Array.from({ length: count + 1 }, (_, index) => (first + index) * step).map((value) => ({
    value,
    label: format(value),
  }));
}
