// Popovers. The browser closes them on Escape or a click outside, and gives the focus back.

import { fill, h } from "../lib/dom.js";
import { button, iconButton } from "./controls.js";

/** @typedef {{ label: string, icon: import("./icons.js").Icon, act: () => unknown, tone?: string }} Entry */

const MARGIN = 8;

/**
 * `opener`, with a popover that is drawn afresh each time.
 * @param {HTMLButtonElement} opener
 * @param {(close: () => void) => Child} content
 */
export function popover(opener, content) {
  const panel = h("div", { class: "popover", popover: "auto" });
  const close = () => panel.hidePopover();
  opener.popoverTargetElement = panel;
  panel.addEventListener("beforetoggle", (event) => {
    if (event.newState !== "open") return;
    fill(panel, content(close));
    requestAnimationFrame(() => {
      place(panel, opener.getBoundingClientRect());
      controlsOf(panel)[0]?.focus();
    });
  });
  panel.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || event.target instanceof HTMLSelectElement) return;
    const all = controlsOf(panel);
    all.at((all.findIndex((each) => each === event.target) + step) % all.length)?.focus();
    event.preventDefault();
  });
  return [opener, panel];
}

/** @param {HTMLElement} panel */
const controlsOf = (panel) =>
  /** @type {HTMLElement[]} */ ([...panel.querySelectorAll("a, button, input, select")]);

/**
 * On whichever side of its opener has room, and within the window.
 * @param {HTMLElement} panel
 * @param {DOMRect} opener
 */
function place({ style, offsetWidth, scrollHeight }, opener) {
  const [above, below] = [opener.top, innerHeight - opener.bottom];
  const goesBelow = below > scrollHeight + 2 * MARGIN || below > above;
  style.maxHeight = `${(goesBelow ? below : above) - 2 * MARGIN}px`;
  style.top = goesBelow ? `${opener.bottom + 4}px` : "auto";
  style.bottom = goesBelow ? "auto" : `${innerHeight - opener.top + 4}px`;
  style.left = `${Math.max(MARGIN, Math.min(opener.left, innerWidth - offsetWidth - MARGIN))}px`;
}

/**
 * @param {HTMLButtonElement | string} opener A button, or the label for one with three dots.
 * @param {() => (Entry | false)[]} entries
 */
export function menu(opener, entries) {
  return popover(
    typeof opener === "string" ? iconButton("more", opener, () => {}) : opener,
    (close) =>
      entries().map(
        (entry) =>
          entry &&
          button(entry.label, () => (close(), entry.act()), {
            icon: entry.icon,
            tone: `entry ${entry.tone ?? ""}`,
          }),
      ),
  );
}
