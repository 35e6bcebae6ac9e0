// Buttons, fields and forms.

import { fill, h, uniqueId } from "../lib/dom.js";
import { copy } from "../lib/export.js";
import { debounced } from "../lib/live.js";
import { icon } from "./icons.js";
import { describe, toast } from "./toast.js";

/** @import { Icon } from "./icons.js" */
/** @typedef {{ icon?: Icon, tone?: string }} Look `tone` is primary, danger, quiet or small. */

/**
 * Marks `control` as busy until `work` ends, and ignores it if the last has not.
 * @param {HTMLElement} control
 * @param {() => unknown} work
 */
async function whileBusy(control, work) {
  if (control.classList.contains("busy")) return;
  control.classList.add("busy");
  try {
    await work();
  } finally {
    control.classList.remove("busy");
  }
}

/**
 * @param {Child} label
 * @param {() => unknown} act
 * @param {Look} look
 */
export function button(label, act, { icon: name, tone = "" } = {}) {
  const made = h("button", { type: "button", class: `button ${tone}` }, name && icon(name), label);
  made.addEventListener("click", () => whileBusy(made, act));
  return made;
}

/**
 * @param {Icon} name
 * @param {string} label
 * @param {() => unknown} act
 */
export function iconButton(name, label, act) {
  const made = button(null, act, { icon: name, tone: "quiet square" });
  made.title = made.ariaLabel = label;
  return made;
}

/**
 * @param {string} label
 * @param {string} href
 * @param {Look} look
 */
export function linkButton(label, href, { icon: name, tone = "" } = {}) {
  return h("a", { href, class: `button ${tone}` }, name && icon(name), label);
}

/**
 * @param {string} label
 * @param {() => string} text
 */
export function copyButton(label, text) {
  return iconButton("copy", label, () => copy(text()).then(() => toast("Copied")));
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 * @param {string} [hint]
 */
export function field(label, control, hint) {
  const id = (control.id = uniqueId());
  if (hint) control.setAttribute("aria-describedby", `${id}-hint`);
  return h(
    "div",
    "field",
    h("label", { for: id }, label),
    control,
    hint && h("p", { class: "hint", id: `${id}-hint` }, hint),
  );
}

/**
 * @param {Record<string, string>} options Labels by value.
 * @param {string} chosen
 * @param {Exclude<Props, string>} props
 */
export function select(options, chosen, props = {}) {
  const all = Object.entries(options).map(([value, label]) =>
    h("option", { value, selected: value === chosen }, label),
  );
  return h("select", props, all);
}

/**
 * A checkbox or radio button with its label.
 * @param {Child} label
 * @param {Exclude<Props, string>} props
 * @param {string} [hint]
 */
export function choice(label, props, hint) {
  const words = h("span", "", label, hint && h("span", "hint", hint));
  return h("label", "choice", h("input", { type: "checkbox", ...props }), words);
}

/**
 * A listener that is told whether its checkbox is now ticked.
 * @param {(ticked: boolean) => unknown} act
 */
export const onTick = (act) => (/** @type {Event} */ event) =>
  act(/** @type {HTMLInputElement} */ (event.target).checked);

/**
 * A listener that is told its control's value.
 * @param {(value: string) => unknown} act
 */
export const onValue = (act) => (/** @type {Event} */ event) =>
  act(/** @type {HTMLInputElement} */ (event.target).value);

/**
 * @param {string} label
 * @param {(words: string) => unknown} search
 */
export function searchBox(label, search) {
  const input = h("input", { type: "search", placeholder: label, "aria-label": label });
  input.addEventListener(
    "input",
    debounced(() => search(input.value.trim())),
  );
  return h("div", "search", icon("search"), input);
}

/**
 * A form that shows why it failed, and keeps what was typed.
 * @param {Child} fields
 * @param {{ action: string, tone?: string, beside?: Child }} buttons
 * @param {(values: Record<string, string>) => unknown} submit It gets the named fields.
 */
export function form(fields, { action, tone = "primary", beside }, submit) {
  const problem = h("p", { class: "problem", role: "alert" });
  const go = h("button", `button ${tone}`, action);
  const made = h("form", "form", fields, problem, h("div", "buttons", go, beside));
  made.addEventListener("submit", (event) => {
    event.preventDefault();
    fill(problem);
    whileBusy(go, () => submit(valuesOf(made))).catch((error) => fill(problem, describe(error)));
  });
  return made;
}

/** @param {HTMLFormElement} element */
export function valuesOf(element) {
  return Object.fromEntries(
    [...new FormData(element)].map(([name, value]) => [name, String(value)]),
  );
}

/**
 * @param {string} text
 * @param {"" | "warn" | "good" | "bad"} tone
 */
export function badge(text, tone = "") {
  return h("span", `badge ${tone}`, text);
}

/**
 * @param {Child} summary
 * @param {() => Child} content Drawn when it is first opened.
 */
export function disclosure(summary, content) {
  const body = h("div");
  const made = h(
    "details",
    "disclosure",
    h("summary", "", icon("right"), h("span", "", summary)),
    body,
  );
  made.addEventListener("toggle", () => fill(body, content()), { once: true });
  return made;
}

/**
 * Buttons of which one is pressed: at first, the first.
 * @param {string} label
 * @param {Record<string, string>} options Labels by value.
 * @param {(value: string) => unknown} choose
 */
export function segments(label, options, choose) {
  const all = Object.entries(options).map(([value, name], index) => {
    const made = h("button", { type: "button", "aria-pressed": index === 0 }, name);
    made.addEventListener("click", () => {
      all.forEach((each) => (each.ariaPressed = String(each === made)));
      return choose(value);
    });
    return made;
  });
  return h("div", { class: "segments", role: "group", "aria-label": label }, all);
}
