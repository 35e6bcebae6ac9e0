// The sidebar, the page and the pane, and the keys that work everywhere.

import { h, narrow } from "../lib/dom.js";
import { Live } from "../lib/live.js";
import { button, iconButton } from "../ui/controls.js";
import { dialog } from "../ui/dialog.js";
import { facts } from "../ui/grid.js";
import { logo } from "../ui/icons.js";
import { closePane, pane, paneIsOpen } from "./pane.js";
import { address, go } from "./router.js";
import { sidebar } from "./sidebar.js";

export function frame() {
  const drawerIsOpen = new Live(false);
  const side = sidebar(showShortcuts);
  const opener = iconButton("menu", "Open the menu", () => {
    drawerIsOpen.set(true);
    side.querySelector("a")?.focus();
  });
  const menuBar = h(
    "div",
    "menu-bar",
    opener,
    h("span", "brand", logo(), "Lazaret"),
    iconButton("edit", "New chat", () => go("#/")),
  );
  const main = h("main", { tabindex: -1 }, menuBar);
  const skip = button("Skip to the page", () => (main.querySelector("textarea") ?? main).focus(), {
    tone: "skip",
  });
  const scrim = h("div", { class: "scrim", onclick: () => drawerIsOpen.set(false) });
  const element = h("div", "frame", side, scrim, main, pane);
  side.prepend(skip);

  function arrange() {
    element.classList.toggle("drawer-open", drawerIsOpen.value);
    element.classList.toggle("pane-open", paneIsOpen.value);
    main.inert = narrow.matches && (drawerIsOpen.value || paneIsOpen.value);
  }
  drawerIsOpen.follow(arrange);
  paneIsOpen.follow(arrange);
  narrow.addEventListener("change", arrange);
  address.onChange(() => drawerIsOpen.set(false));
  side.addEventListener(
    "click",
    ({ target }) => target instanceof Element && target.closest("a") && drawerIsOpen.set(false),
  );

  addEventListener("keydown", (event) => {
    if (document.querySelector("dialog[open], .popover:popover-open")) return;
    const isTyping =
      event.target instanceof Element && event.target.matches("input, textarea, select");
    const chord = event.ctrlKey || event.metaKey;
    if (event.key === "Escape" && drawerIsOpen.value) {
      drawerIsOpen.set(false);
      opener.focus();
    } else if (event.key === "Escape" && paneIsOpen.value) {
      closePane();
    } else if (chord && event.key === "k") {
      closePane();
      drawerIsOpen.set(narrow.matches);
      side.querySelector("input")?.focus();
    } else if (chord && event.shiftKey && event.key.toLowerCase() === "o") {
      go("#/");
    } else if (!isTyping && !chord && event.key === "/") {
      main.querySelector("textarea")?.focus();
    } else if (!isTyping && event.key === "?") {
      showShortcuts();
    } else {
      return;
    }
    event.preventDefault();
  });
  return { element, main };
}

function showShortcuts() {
  const control = /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘" : "Ctrl";
  const keys = (/** @type {string[]} */ ...names) => names.map((name) => h("kbd", "", name));
  dialog("Keyboard shortcuts", () =>
    facts({
      "New chat": keys(control, "Shift", "O"),
      "Search chats": keys(control, "K"),
      "Go to the question box": keys("/"),
      "New line": keys("Shift", "Enter"),
      "Edit the last question": keys("↑"),
      "Close the pane, or stop the answer": keys("Esc"),
      "Run a query": keys(control, "Enter"),
      "Show these": keys("?"),
    }),
  );
}
