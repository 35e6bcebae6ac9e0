import { ApiError } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { sentence } from "../lib/format.js";

const region = h("div", { class: "toast", role: "status", popover: "manual" });
let timer = 0;

/** @param {string} message */
export function toast(message, seconds = 2.5) {
  // Put on top again, as a dialog may have opened since.
  document.body.append(region);
  region.showPopover();
  fill(region, message);
  clearTimeout(timer);
  timer = window.setTimeout(() => region.remove(), seconds * 1000);
}

/**
 * Why something failed, for a person.
 * @param {unknown} error
 */
export function describe(error) {
  if (!(error instanceof ApiError)) {
    console.error(error);
    return "Something went wrong in this page. Reloading it may help.";
  }
  if (error.code === "not_found") return "This does not exist, or is not shared with you.";
  return (
    sentence(error.message) +
    (error.code === "internal" ? ` Its request id is ${error.requestId}.` : "")
  );
}

/** @param {unknown} error */
export function toastFailure(error) {
  if (!(error instanceof DOMException && error.name === "AbortError")) toast(describe(error), 7);
}
