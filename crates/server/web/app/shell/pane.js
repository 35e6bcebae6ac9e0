// The pane beside an answer, for a citation or a figure. On a phone it covers the page.

import { fill, h } from "../lib/dom.js";
import { Live } from "../lib/live.js";
import { iconButton } from "../ui/controls.js";
import { loaded } from "../ui/loading.js";

export const pane = h("aside", {
  class: "pane",
  tabindex: -1,
  hidden: true,
  "aria-label": "Evidence",
});
export const paneIsOpen = new Live(false);

/** @type {Element | null} */
let opener = null;

/**
 * @param {{ title: string, detail?: string, actions?: Child }} head
 * @param {() => Child | Promise<Child>} draw
 */
export function openPane({ title, detail, actions }, draw) {
  opener?.classList.remove("opened");
  if (!pane.contains(document.activeElement)) opener = document.activeElement;
  opener?.classList.add("opened");
  const words = h(
    "div",
    "item-words",
    h("h2", "", h("bdi", "", title)),
    detail && h("p", "hint", detail),
  );
  fill(
    pane,
    h("header", "", words, actions, iconButton("close", "Close", closePane)),
    loaded(draw, "pane-body").element,
  );
  pane.hidden = false;
  paneIsOpen.set(true);
  pane.focus();
}

export function closePane() {
  if (pane.hidden) return;
  pane.hidden = true;
  fill(pane);
  paneIsOpen.set(false);
  opener?.classList.remove("opened");
  if (opener instanceof HTMLElement) opener.focus();
}
