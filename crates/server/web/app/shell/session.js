// What every page knows of the person who is signed in.

import { get, getAll } from "../lib/api.js";
import { Live } from "../lib/live.js";

// These are filled before any page is drawn.
export const me = new Live(/** @type {Account} */ ({}));
export const abilities = new Live(/** @type {Abilities} */ ({}));
export const collections = new Live(/** @type {Collection[]} */ ([]));
export const notebooks = new Live(/** @type {Collection[]} */ ([]));

/** How many held sources wait in the inbox. */
export const waiting = new Live(0);

/** Changes whenever the list of chats does. */
export const chatsChanged = new Live(null);

export async function loadMe() {
  me.set(await get("me"));
}

export async function loadAbilities() {
  abilities.set(await get("abilities"));
}

export async function loadCollections() {
  /** @type {Collection[]} */
  const all = await getAll("collections");
  notebooks.set(all.filter(({ kind }) => kind !== "files"));
  collections.set(all.filter(({ kind }) => kind === "files"));
}

export async function countWaiting() {
  waiting.set((await get("inbox", { topic: "held", limit: 0 })).total);
}

/** After sources were added, released or deleted. */
export async function sourcesChanged() {
  await Promise.all([loadCollections(), countWaiting()]);
}
