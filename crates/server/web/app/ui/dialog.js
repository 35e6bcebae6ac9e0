import { h, uniqueId } from "../lib/dom.js";
import { button, copyButton, field, form, iconButton } from "./controls.js";

/**
 * Opens a modal dialog. It is removed when it closes.
 * @param {string} title
 * @param {(close: () => void) => Child} content
 */
export function dialog(title, content, { wide = false, closable = true } = {}) {
  const id = uniqueId();
  const made = h("dialog", { class: wide ? "wide" : null, "aria-labelledby": id });
  const close = () => made.close();
  // The close button comes last, so that the focus starts in the content.
  made.append(
    h("h2", { id }, title),
    h("div", "stack", content(close)),
    closable ? iconButton("close", "Close", close) : "",
  );
  const open = new AbortController();
  made.addEventListener("close", () => (open.abort(), made.remove()));
  if (closable) addEventListener("hashchange", close, { signal: open.signal });
  else made.addEventListener("cancel", (event) => event.preventDefault());
  document.body.append(made);
  made.showModal();
  return made;
}

/**
 * A form in a dialog, which closes once `submit` has succeeded.
 * @param {string} title
 * @param {Child} fields
 * @param {{ action: string, tone?: string }} buttons
 * @param {(values: Record<string, string>) => unknown} submit
 */
export function formDialog(title, fields, buttons, submit) {
  return dialog(title, (close) =>
    form(fields, { ...buttons, beside: button("Cancel", close) }, async (values) => {
      await submit(values);
      close();
    }),
  );
}

/**
 * Asks before something that cannot be undone. The focus starts on Cancel.
 * @param {string} title
 * @param {string} consequence
 * @param {string} action
 * @param {() => unknown} act
 */
export function confirmDialog(title, consequence, action, act) {
  const made = formDialog(title, h("p", "", consequence), { action, tone: "danger" }, act);
  /** @type {HTMLElement} */ (made.querySelector(".buttons > :last-child")).focus();
}

/**
 * @param {string} title
 * @param {string} value
 * @param {(name: string) => unknown} submit
 */
export function nameDialog(title, value, submit, action = "Save") {
  const input = h("input", {
    name: "name",
    value,
    required: true,
    maxlength: 100,
    autocomplete: "off",
  });
  formDialog(title, field("Name", input), { action }, ({ name }) => submit(name));
  input.select();
}

/**
 * Shows something that the server gives only once.
 * @param {string} title
 * @param {string} advice
 * @param {string} secret
 */
export function secretDialog(title, advice, secret) {
  dialog(title, () => [
    h("p", "", advice),
    h(
      "div",
      "secret",
      h("code", "", secret),
      copyButton("Copy", () => secret),
    ),
  ]);
}
