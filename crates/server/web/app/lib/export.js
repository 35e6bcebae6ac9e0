// Ways out of the page: a download, and the clipboard.

import { request } from "./api.js";
import { h } from "./dom.js";

/**
 * Saves a reply under the name that the server gave it. With a body, it is a POST.
 * @param {string} path
 * @param {unknown} [body]
 */
export async function download(path, body) {
  const response = await request(body ? "POST" : "GET", path, { body });
  const name = response.headers.get("content-disposition")?.split("''")[1] ?? "download";
  save(decodeURIComponent(name), await response.blob());
}

/**
 * @param {string} name
 * @param {BlobPart} content
 */
export function save(name, content) {
  // As plain bytes, so that it cannot render on this origin even if its address is opened.
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10_000);
}

/** @param {string} text */
export async function copy(text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  // A server reached over plain HTTP has no clipboard API.
  const write = (/** @type {ClipboardEvent} */ event) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", write, { once: true });
  document.execCommand("copy");
}
