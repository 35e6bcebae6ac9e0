// The one place where Markdown becomes elements. It knows no link, image or HTML: those stay text.

import { h } from "./dom.js";

/** @typedef {(number: number) => Child} Cite Draws `[1]`, or gives nothing to leave it as text. */

const DEEPEST = 6;
const FENCE = /^\s*(```|~~~)/;
const HEADING = /^#{1,6}\s+/;
const RULE = /^\s*(?:-{3,}|\*{3,}|_{3,})\s*$/;
const QUOTE = /^\s{0,3}> ?/;
const ITEM = /^(\s*)(?:[-*+]|(\d{1,9})[.)])\s+/;
const UNDER_HEADER = /^(?=.*\|)(?=.*-)[\s|:-]+$/;

// The lengths are bounded, so that unclosed marks cannot make it slow.
const INLINE = new RegExp(
  [
    /\\(?<escaped>[!-/:-@[-`{-~])/,
    /`(?<code>[^`\n]{1,2000})`/,
    /\*\*(?<strong>\S(?:.{0,600}?\S)??)\*\*/,
    /(?<![\w*])(?<mark>[*_])(?<em>[^\s*_](?:[^*_\n]{0,600}?[^\s*_])?)\k<mark>(?![\w*])/,
    / ?\[(?<cited>\d{1,4}(?:, ?\d{1,4}){0,20})\]/,
  ]
    .map((part) => part.source)
    .join("|"),
  "g",
);

/**
 * @param {string} text
 * @param {Cite} cite
 */
export function markdown(text, cite = () => null) {
  return blocks(text.split(/\r?\n/), cite, 0);
}

/**
 * @param {string[]} lines
 * @param {Cite} cite
 * @param {number} depth
 * @returns {HTMLElement[]}
 */
function blocks(lines, cite, depth) {
  if (depth > DEEPEST) return [h("p", "", lines.join("\n"))];
  const made = [];
  let at = 0;
  /** Takes this line, and those after it that belong with it. */
  const take = (/** @type {(line: string, index: number) => boolean} */ belongs) => {
    const first = at++;
    while (at < lines.length && belongs(lines[at], at)) at++;
    return lines.slice(first, at);
  };
  const startsTable = (/** @type {number} */ index) =>
    lines[index].includes("|") && UNDER_HEADER.test(lines[index + 1] ?? "");

  while (at < lines.length) {
    const line = lines[at];
    if (!line.trim()) {
      at++;
    } else if (FENCE.test(line)) {
      const code = take((next) => !FENCE.test(next)).slice(1);
      made.push(h("pre", { tabindex: 0 }, h("code", "", code.join("\n"))));
      at++;
    } else if (HEADING.test(line)) {
      made.push(h("h3", "", inline(lines[at++].replace(HEADING, ""), cite)));
    } else if (RULE.test(line)) {
      made.push(h("hr"));
      at++;
    } else if (QUOTE.test(line)) {
      const quoted = take((next) => QUOTE.test(next)).map((each) => each.replace(QUOTE, ""));
      made.push(h("blockquote", "", blocks(quoted, cite, depth + 1)));
    } else if (ITEM.test(line)) {
      const isNumbered = (/** @type {string} */ item) => Boolean(ITEM.exec(item)?.[2]);
      const goesOn = (/** @type {string} */ next) =>
        /^(\s|$)/.test(next) || (ITEM.test(next) && isNumbered(next) === isNumbered(line));
      made.push(list(take(goesOn), cite, depth));
    } else if (startsTable(at)) {
      made.push(
        table(
          take((next) => next.includes("|")),
          cite,
        ),
      );
    } else {
      const starts = [FENCE, HEADING, RULE, QUOTE, ITEM, /^\s*$/];
      const text = take(
        (next, index) => !starts.some((start) => start.test(next)) && !startsTable(index),
      );
      made.push(h("p", "", inline(text.join("\n"), cite)));
    }
  }
  return made;
}

/**
 * @param {string[]} lines
 * @param {Cite} cite
 * @param {number} depth
 */
function list(lines, cite, depth) {
  const [, indent = "", start] = ITEM.exec(lines[0]) ?? [];
  /** @type {string[][]} */
  const items = [];
  for (const line of lines) {
    const marker = ITEM.exec(line);
    if (marker && marker[1].length <= indent.length + 1) items.push([line.slice(marker[0].length)]);
    else items.at(-1)?.push(line);
  }
  const drawn = items.map((item) => h("li", "", blocks(item, cite, depth + 1)));
  return start ? h("ol", { start }, drawn) : h("ul", "", drawn);
}

/**
 * @param {string[]} lines
 * @param {Cite} cite
 */
function table([header, , ...body], cite) {
  const row = (/** @type {"th" | "td"} */ tag, /** @type {string} */ line) => {
    const cells = line
      .trim()
      .replace(/^\||(?<!\\)\|$/g, "")
      .split(/(?<!\\)\|/);
    return h(
      "tr",
      "",
      cells.map((cell) => h(tag, "", inline(cell.trim(), cite))),
    );
  };
  const rows = body.map((line) => row("td", line));
  return h(
    "div",
    { class: "grid", tabindex: 0 },
    h("table", "", h("thead", "", row("th", header)), h("tbody", "", rows)),
  );
}

/**
 * @param {string} text
 * @param {Cite} cite
 * @returns {Child[]}
 */
function inline(text, cite) {
  const parts = [];
  let end = 0;
  for (const match of text.matchAll(INLINE)) {
    const { escaped, code, strong, em, cited } = match.groups ?? {};
    parts.push(text.slice(end, match.index));
    end = match.index + match[0].length;
    if (escaped) parts.push(escaped);
    else if (code) parts.push(h("code", "", code));
    else if (strong) parts.push(h("strong", "", inline(strong, cite)));
    else if (em) parts.push(h("em", "", inline(em, cite)));
    else {
      const citations = cited.split(",").map((number) => cite(Number(number)));
      parts.push(citations.every(Boolean) ? citations : match[0]);
    }
  }
  return [parts, text.slice(end)];
}
