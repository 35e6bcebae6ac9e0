// The parts that pages are laid out with.

import { h } from "../lib/dom.js";
import { icon } from "./icons.js";

/** @typedef {{ title: string, lead?: Child, actions?: Child, back?: [string, string], wide?: boolean }} Head */

/**
 * @param {Head} head
 * @param {...Child} content
 */
export function page({ title, lead, actions, back, wide }, ...content) {
  document.title = `${title} · Lazaret`;
  const header = h(
    "header",
    "page-head",
    back && h("a", { class: "back", href: back[1] }, icon("left"), back[0]),
    h("div", "page-title", h("h1", "", h("bdi", "", title)), h("div", "buttons", actions)),
    lead && h("p", "lead", lead),
  );
  return h("div", "scroller", h("div", wide ? "page wide" : "page", header, content));
}

/**
 * @param {{ title: string, lead?: Child, actions?: Child }} head
 * @param {...Child} content
 */
export function section({ title, lead, actions }, ...content) {
  const words = h("div", "", h("h2", "", title), lead && h("p", "hint", lead));
  return h(
    "section",
    "section",
    h("div", "section-head", words, h("div", "buttons", actions)),
    content,
  );
}

/**
 * @param {string} base The address that each tab's key is added to.
 * @param {Record<string, string>} labels
 * @param {string} current
 */
export function tabs(base, labels, current) {
  const tab = (/** @type {[string, string]} */ [key, label]) =>
    h("a", { href: `${base}/${key}`, "aria-current": key === current ? "page" : null }, label);
  const bar = h(
    "nav",
    { class: "tabs", "aria-label": "Sections" },
    Object.entries(labels).map(tab),
  );
  requestAnimationFrame(() =>
    bar.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" }),
  );
  return bar;
}

/**
 * One line of a list.
 * @param {{ lead?: Child, title: Child, href?: string, detail?: Child, end?: Child }} parts
 */
export function listItem({ lead, title, href, detail, end }) {
  const name = href ? h("a", { class: "item-title", href }, title) : h("div", "item-title", title);
  return h(
    "li",
    "item",
    lead,
    h("div", "item-words", name, detail && h("div", "hint", detail)),
    h("div", "buttons", end),
  );
}

/** @param {...(string | false | null | 0)} parts */
export const dotted = (...parts) => parts.filter(Boolean).join(" · ");
