import { send } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { iconButton } from "../ui/controls.js";
import { icon, logo } from "../ui/icons.js";
import { menu } from "../ui/menu.js";
import { chatList } from "./chat-list.js";
import { address, go } from "./router.js";
import { me, waiting } from "./session.js";

/** @param {() => void} showShortcuts */
export function sidebar(showShortcuts) {
  const count = h("span", "badge warn");
  waiting.follow((held) => {
    fill(count, held, h("span", "unseen", " held"));
    count.hidden = !held;
  });
  const places = h(
    "div",
    "places",
    place("edit", "New chat", "#/", /^(#\/?)?$/),
    place("folder", "Library", "#/library", /^#\/(library|collection|source)/),
    place("inbox", ["Inbox", count], "#/inbox", /^#\/inbox/),
  );
  const top = h(
    "div",
    "side-top",
    h("a", { class: "brand", href: "#/" }, logo(), "Lazaret"),
    iconButton("clock", "Temporary chat", () => go("#/temporary")),
  );
  return h(
    "nav",
    { class: "sidebar", "aria-label": "Main" },
    top,
    places,
    chatList(),
    accountMenu(showShortcuts),
  );
}

/**
 * @param {import("../ui/icons.js").Icon} name
 * @param {Child} label
 * @param {string} href
 * @param {RegExp} covers The addresses that are under it.
 */
function place(name, label, href, covers) {
  // A click on the place that is open starts it afresh.
  const link = h(
    "a",
    { class: "place", href, onclick: () => href === (location.hash || "#/") && go(href) },
    icon(name),
    label,
  );
  address.follow((hash) => (link.ariaCurrent = covers.test(hash) ? "page" : null));
  return link;
}

/** @param {() => void} showShortcuts */
function accountMenu(showShortcuts) {
  const opener = h("button", { type: "button", class: "place account" });
  me.follow(({ name }) =>
    fill(
      opener,
      h("span", { class: "avatar", "aria-hidden": true }, [...name][0]),
      h("span", "clipped", name),
      icon("more"),
    ),
  );
  return menu(opener, () => [
    { label: "Account", icon: "person", act: () => go("#/account") },
    { label: "Memory", icon: "memory", act: () => go("#/memory") },
    me.value.operator && { label: "Server settings", icon: "sliders", act: () => go("#/operator") },
    { label: "Keyboard shortcuts", icon: "info", act: showShortcuts },
    { label: "Sign out", icon: "leave", act: () => send("POST", "auth/sign-out").then(leave) },
  ]);
}

const tabs = new BroadcastChannel("lazaret-sign-out");
tabs.addEventListener("message", () => location.replace("/"));

/** Loads the app afresh in every tab, so that nothing of this person stays on a screen. */
export function leave() {
  tabs.postMessage(null);
  location.replace("/");
}
