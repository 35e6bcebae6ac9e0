// What stands in a place while it is loading, empty or has failed.

import { fill, fragment, h } from "../lib/dom.js";
import { button } from "./controls.js";
import { icon } from "./icons.js";
import { describe } from "./toast.js";

export function skeleton() {
  return h(
    "div",
    { class: "skeleton", role: "status", "aria-label": "Loading" },
    h("i"),
    h("i"),
    h("i"),
  );
}

/**
 * @param {import("./icons.js").Icon} name
 * @param {string} title
 * @param {Child} [advice]
 * @param {Child} [action]
 */
export function empty(name, title, advice, action) {
  return h(
    "div",
    "empty",
    icon(name),
    h("p", "empty-title", title),
    advice && h("p", "", advice),
    action,
  );
}

/**
 * @param {unknown} error
 * @param {() => unknown} retry
 */
export function failure(error, retry) {
  const made = empty("warning", "That didn’t load", describe(error), button("Try again", retry));
  made.role = "alert";
  return made;
}

/**
 * A place that fills when `draw` is done. Of several loads, the last one asked for wins.
 * @param {() => Child | Promise<Child>} draw
 */
export function loaded(draw, className = "") {
  const element = h("div", className, skeleton());
  let latest = 0;
  async function reload() {
    const mine = ++latest;
    /** @type {Child} */
    let content;
    try {
      content = await draw();
    } catch (error) {
      content = failure(error, reload);
    }
    if (mine === latest) fill(element, content);
  }
  // Later, so that `draw` may use what this returns.
  queueMicrotask(reload);
  return { element, reload };
}

/**
 * A button that presses itself when it comes near the screen.
 * @param {string} label
 * @param {() => Promise<unknown>} act
 */
export function moreButton(label, act) {
  const made = button(
    label,
    async () => {
      await act();
      // Observing anew tells whether it is still in sight.
      watcher.disconnect();
      if (made.isConnected) watcher.observe(made);
    },
    { tone: "quiet more" },
  );
  const watcher = new IntersectionObserver(
    (entries) => entries.at(-1)?.isIntersecting && made.click(),
  );
  watcher.observe(made);
  return made;
}

/**
 * Fills `list` with a first page, and with more as its end comes into sight.
 * @template Item
 * @param {HTMLElement} list
 * @param {(offset: number) => Promise<Page<Item>>} fetchPage
 * @param {(item: Item) => Child} draw
 * @returns {Promise<{ total: number, more: Child }>} `more` goes after the list.
 */
export async function paged(list, fetchPage, draw) {
  let shown = 0;
  async function next() {
    const { items, total } = await fetchPage(shown);
    list.append(fragment(items.map(draw)));
    shown += items.length;
    return { total, isLast: !items.length || shown >= total };
  }
  const { total, isLast } = await next();
  if (isLast) return { total, more: null };
  const more = moreButton("Show more", async () => (await next()).isLast && more.remove());
  return { total, more };
}
