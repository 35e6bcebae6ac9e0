import { fill, h, narrow } from "../lib/dom.js";
import { shortName } from "../lib/format.js";
import { paneIsOpen } from "../shell/pane.js";
import { iconButton } from "../ui/controls.js";
import { icon } from "../ui/icons.js";
import { menu } from "../ui/menu.js";
import { pickFiles } from "../uploads/files.js";
import { notebookPicker, optionsPicker, scopePicker, webSwitch } from "./pickers.js";

/**
 * What was typed and not sent, by chat. It is in memory alone, and goes at sign-out.
 * @type {Map<string, string>}
 */
const unsent = new Map();

/**
 * A box that grows with its text. Enter submits, but on a touch screen or with Shift.
 * @param {string} label
 * @param {string} text
 * @param {() => unknown} submit
 */
export function questionBox(label, text, submit) {
  const box = h(
    "textarea",
    { rows: 1, placeholder: label, "aria-label": label, dir: "auto" },
    text,
  );
  const fit = () => {
    box.style.height = "auto";
    box.style.height = `${box.scrollHeight}px`;
  };
  box.addEventListener("input", fit);
  requestAnimationFrame(fit);
  box.addEventListener("keydown", (event) => {
    if (
      event.key !== "Enter" ||
      event.shiftKey ||
      event.isComposing ||
      matchMedia("(pointer: coarse)").matches
    )
      return;
    event.preventDefault();
    submit();
  });
  return box;
}

/**
 * @param {import("./conversation.js").Conversation} conversation
 * @param {import("../uploads/files.js").Take} attach
 * @param {AbortSignal} signal
 */
export function composer(conversation, attach, signal) {
  const { choices, running, isTemporary } = conversation;
  const key = () => conversation.chat.value?.id ?? "";
  const box = questionBox("Ask a question", isTemporary ? "" : (unsent.get(key()) ?? ""), submit);
  unsent.delete(key());
  signal.addEventListener("abort", () => isTemporary || unsent.set(key(), box.value));

  function submit() {
    const question = box.value.trim();
    if (!question || running.value) return;
    box.value = "";
    box.dispatchEvent(new Event("input"));
    conversation.ask(question);
  }

  const action = h("button", { type: "button", class: "button primary square send" });
  action.addEventListener("click", () => (running.value ? running.value.abort() : submit()));
  function relabel() {
    fill(action, icon(running.value ? "stop" : "send"));
    action.title = action.ariaLabel = running.value ? "Stop" : "Send";
    action.disabled = !running.value && !box.value.trim();
  }
  running.follow(relabel, signal);
  box.addEventListener("input", relabel);
  box.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !paneIsOpen.value) running.value?.abort();
    if (event.key === "ArrowUp" && !box.value) conversation.turns.value.at(-1)?.edit();
  });
  box.addEventListener("paste", (event) => {
    // Text copied from a spreadsheet or a document comes with a picture of itself.
    const files = event.clipboardData?.types.includes("text/plain")
      ? []
      : [...(event.clipboardData?.files ?? [])];
    if (!files.length) return;
    event.preventDefault();
    return attach(files.map((file, index) => ({ name: pastedName(file, index), file })));
  });

  const attachments = menu(
    iconButton("attach", "Attach to this chat", () => {}),
    () => [
      { label: "Attach files", icon: "file", act: () => pickFiles(attach) },
      { label: "Attach a folder", icon: "folder", act: () => pickFiles(attach, { folder: true }) },
    ],
  );
  const tools = h(
    "div",
    "tools",
    attachments,
    scopePicker(conversation, signal),
    webSwitch(choices, signal),
    optionsPicker(choices, signal),
    !isTemporary && notebookPicker(choices, signal),
    action,
  );
  if (!narrow.matches) requestAnimationFrame(() => box.focus());
  return h("div", "composer", admission(choices, signal), box, tools);
}

/**
 * Browsers call every pasted picture `image.png`, and the same name would replace the last one.
 * @param {File} file
 * @param {number} index
 */
function pastedName({ name }, index) {
  const time = new Date().toTimeString().slice(0, 8).replaceAll(":", ".");
  return name.replace(/^image(?=\.)/, `Pasted at ${time}${index ? ` (${index + 1})` : ""}`);
}

/**
 * @param {import("./choices.js").Choices} choices
 * @param {AbortSignal} signal
 */
function admission(choices, signal) {
  const element = h("div", "admission");
  choices.follow(({ admit }) => {
    element.hidden = !admit;
    if (!admit) return;
    const words = h(
      "span",
      "",
      h("bdi", "strong", shortName(admit.source)),
      " is admitted for one question, with the web and notes off.",
    );
    fill(
      element,
      icon("flag"),
      words,
      iconButton("close", "Keep it held", () => choices.change({ admit: null })),
    );
  }, signal);
  return element;
}
