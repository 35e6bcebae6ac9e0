// Gets files from a picker or a drop, folders included.

import { h } from "../lib/dom.js";

/** @typedef {{ name: string, file: File }} Picked `name` has the folders that it was found in. */
/** @typedef {(files: Picked[]) => void | Promise<void>} Take */

/** What a system or an editor leaves in a folder. */
const isClutter = (/** @type {string} */ name) => /^(\.|~\$|Thumbs\.db$|desktop\.ini$)/.test(name);

/** @param {Take} take */
export function pickFiles(take, { folder = false } = {}) {
  const input = h("input", { type: "file", multiple: true, webkitdirectory: folder });
  input.addEventListener("change", () => {
    const files = [...(input.files ?? [])].filter(
      (file) => !file.webkitRelativePath.split("/").slice(1).some(isClutter),
    );
    return take(files.map((file) => ({ name: file.webkitRelativePath || file.name, file })));
  });
  input.click();
}

/**
 * @template {HTMLElement} Zone
 * @param {Zone} zone
 * @param {Take} take
 */
export function acceptDrops(zone, take) {
  const hasFiles = (/** @type {DragEvent} */ event) =>
    Boolean(event.dataTransfer?.types.includes("Files"));
  zone.addEventListener("dragover", (event) => zone.classList.toggle("dropping", hasFiles(event)));
  zone.addEventListener("dragleave", () => zone.classList.remove("dropping"));
  zone.addEventListener("drop", async (event) => {
    zone.classList.remove("dropping");
    const items = [...(event.dataTransfer?.items ?? [])].filter((item) => item.kind === "file");
    const found = await Promise.all(items.map(filesOf));
    if (items.length) await take(found.flat());
  });
  return zone;
}

/** @param {DataTransferItem} item */
function filesOf(item) {
  const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
  if (entry?.isDirectory) return walk(entry);
  return file ? [{ name: file.name, file }] : [];
}

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<Picked[]>}
 */
async function walk(entry) {
  if (entry.isFile) {
    const file = await new Promise((done, fail) =>
      /** @type {FileSystemFileEntry} */ (entry).file(done, fail),
    );
    return [{ name: entry.fullPath.slice(1), file }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const found = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((done, fail) => reader.readEntries(done, fail));
    if (!batch.length) return found.flat();
    found.push(...(await Promise.all(batch.filter(({ name }) => !isClutter(name)).map(walk))));
  }
}
