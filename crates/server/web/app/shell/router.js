// An address only ever names something to look at. None asks, changes or redirects.

import { chatView, temporaryView } from "../chat/page.js";
import { fill, h } from "../lib/dom.js";
import { Live } from "../lib/live.js";
import { loaded } from "../ui/loading.js";
import { closePane } from "./pane.js";

/** @type {Record<string, () => Promise<{ view: View }>>} */
const ON_DEMAND = {
  account: () => import("../pages/account.js"),
  collection: () => import("../pages/collection.js"),
  inbox: () => import("../pages/inbox.js"),
  library: () => import("../pages/library.js"),
  memory: () => import("../pages/memory.js"),
  note: () => import("../pages/notes.js"),
  operator: () => import("../operator/index.js"),
  source: () => import("../pages/source.js"),
};

export const address = new Live(location.hash);

/** @type {HTMLElement} */
let main;
let visit = new AbortController();

/** The parts of the address. They go into API paths, so they hold no dot, slash or escape. */
export function routeParts() {
  return location.hash
    .split("/")
    .slice(1)
    .map((part) => part.replace(/[^\w-]/g, ""));
}

/** @param {HTMLElement} element */
export function startRouter(element) {
  main = element;
  addEventListener("hashchange", redraw);
  redraw();
}

export function redraw() {
  const [name = "", ...parts] = routeParts();
  if (name === "join") return location.reload();
  visit.abort();
  const { signal } = (visit = new AbortController());
  closePane();
  address.set(location.hash);
  async function draw() {
    if (name === "temporary") return temporaryView(parts, signal);
    if (Object.hasOwn(ON_DEMAND, name)) return (await ON_DEMAND[name]()).view(parts, signal);
    return chatView(name === "chat" ? parts : [], signal);
  }
  const menuBar = main.firstElementChild ?? h("div");
  fill(main, menuBar, loaded(draw, "view").element);
  main.focus();
}

/** @param {string} hash */
export function go(hash) {
  if (hash === (location.hash || "#/")) redraw();
  else location.hash = hash;
}

/**
 * Gives what is on the screen a new address.
 * @param {string} hash
 */
export function readdress(hash) {
  history.replaceState(null, "", hash);
  address.set(hash);
}
