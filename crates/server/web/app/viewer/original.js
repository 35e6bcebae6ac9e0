// The pages of a PDF, or an image, as the server drew them.

import { request } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { iconButton } from "../ui/controls.js";
import { toastFailure } from "../ui/toast.js";
import { reveal } from "./text.js";

/** Pixels a point. */
const READABLE = 1.15;

/**
 * Null where there is nothing to draw: another format, a member of an archive, a locked PDF.
 * @param {Source} source
 * @param {{ page: number | null, boxes: Box[] }} [quote]
 */
export async function original({ revision_id, format, pages }, quote) {
  if (format !== "pdf" && format !== "image") return null;
  const [last, firstShown] = [pages ?? 1, quote?.page ?? 1];
  const sheet = h("div", { class: "sheets", tabindex: 0, role: "group", "aria-label": "Original" });
  const number = h("input", { type: "number", min: 1, max: last, "aria-label": "Page" });
  const [back, on] = [
    iconButton("left", "Previous page", () => turn(wanted - 1)),
    iconButton("right", "Next page", () => turn(wanted + 1)),
  ];
  number.addEventListener("change", () =>
    turn(Math.round(number.valueAsNumber) || 1).catch(toastFailure),
  );
  new ResizeObserver(() => reveal(sheet)).observe(sheet);
  let wanted = 0;

  /** @param {number} to */
  async function turn(to) {
    const page = Math.min(Math.max(to, 1), last);
    number.value = String(page);
    if (page === wanted) return;
    wanted = page;
    [back.disabled, on.disabled] = [page === 1, page === last];
    const drawn = await picture(revision_id, page, page === firstShown ? (quote?.boxes ?? []) : []);
    if (page !== wanted) return;
    fill(sheet, drawn).scrollTop = 0;
    requestAnimationFrame(() => reveal(sheet));
  }

  const zoom = iconButton("search", "Zoom", () => {
    zoom.ariaPressed = String(sheet.classList.toggle("zoomed"));
    reveal(sheet);
  });
  const controls = h(
    "div",
    "pager",
    last > 1 && [back, number, h("span", "hint", `of ${last}`), on],
    zoom,
  );
  return turn(firstShown).then(
    () => ({ sheet, controls, turn }),
    () => null,
  );
}

/**
 * @param {string} revision
 * @param {number} page
 * @param {Box[]} boxes
 */
async function picture(revision, page, boxes) {
  const response = await request("GET", `revisions/${revision}/pages/${page}`);
  const [width, height] = (response.headers.get("x-page-size") ?? "").split(" ").map(Number);
  const image = h("img", {
    src: URL.createObjectURL(await response.blob()),
    alt: `Page ${page} of the original`,
  });
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  const percent = (/** @type {number} */ part, /** @type {number} */ whole) =>
    `${(100 * part) / whole}%`;
  const box = (/** @type {Box} */ { left, top, right, bottom }) =>
    h("span", {
      class: "box",
      style: {
        left: percent(left, width),
        top: percent(top, height),
        width: percent(right - left, width),
        height: percent(bottom - top, height),
      },
    });
  // A quote is enlarged until it can be read, as long as it still fits the pane.
  const span =
    Math.max(...boxes.map(({ right }) => right)) - Math.min(...boxes.map(({ left }) => left));
  const fit = `clamp(100%, ${width * READABLE}px, ${percent(0.98 * width, Math.max(span, width / 2.4))})`;
  return h(
    "div",
    { class: "sheet", style: boxes.length ? { "--fit": fit } : {} },
    image,
    boxes.map(box),
  );
}
