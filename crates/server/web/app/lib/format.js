// Numbers, dates and codes, as people read them.

const numbers = new Intl.NumberFormat(undefined, { maximumSignificantDigits: 15 });
const days = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const moments = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @param {number} value */
export const number = (value) => numbers.format(value);

/** @param {string} time */
export const day = (time) => days.format(new Date(time));

/** @param {string} time */
export const moment = (time) => moments.format(new Date(time));

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun, plural = `${noun}s`) =>
  `${number(count)} ${count === 1 ? noun : plural}`;

/** @param {number} bytes */
export function size(bytes) {
  if (bytes < 1e3) return counted(bytes, "byte");
  return bytes < 1e6 ? `${Math.round(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/**
 * `read_only` as `Read only`.
 * @param {string} code
 */
export const inWords = (code) => capitalised(code.replaceAll(/[_-]/g, " "));

/**
 * One of the server's messages, as a sentence.
 * @param {string} text
 */
export const sentence = (text) => capitalised(text) + (/[.!?]$/.test(text) ? "" : ".");

/**
 * A source's label without its folders.
 * @param {string} label
 */
export const shortName = (label) =>
  /^https?:\/\//.test(label) ? label.replace(/^https?:\/\//, "") : label.split("/").at(-1) || label;

/**
 * `items` by their key, in the order that the keys first come.
 * @template Item, Key
 * @param {Item[]} items
 * @param {(item: Item) => Key} keyOf
 */
export function grouped(items, keyOf) {
  /** @type {Map<Key, Item[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    groups.get(key)?.push(item) ?? groups.set(key, [item]);
  }
  return groups;
}
