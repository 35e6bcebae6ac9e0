// The composer's buttons for the scope, the web and the answer's options.

import { fill, h } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { go } from "../shell/router.js";
import { abilities, collections, notebooks } from "../shell/session.js";
import { button, choice, field, linkButton, onTick, onValue, select } from "../ui/controls.js";
import { icon } from "../ui/icons.js";
import { menu, popover } from "../ui/menu.js";
import { USUAL_OPTIONS, askable } from "./choices.js";

/** @import { Choices } from "./choices.js" */

const pill = () => h("button", { type: "button", class: "button quiet pill" });

/**
 * @param {import("./conversation.js").Conversation} conversation
 * @param {AbortSignal} signal
 */
export function scopePicker({ choices, chat }, signal) {
  const opener = pill();
  const relabel = () =>
    fill(
      opener,
      icon("folder"),
      h("span", "unseen", "Ask over: "),
      h(
        "span",
        "clipped",
        scopeName(choices) ?? (chat.value ? "Attached files only" : "No collection"),
      ),
      icon("down"),
    );
  choices.follow(relabel, signal);
  collections.follow(relabel, signal);
  chat.onChange(relabel, signal);

  /** @param {Collection} collection */
  function option({ id, name, kind, files }) {
    const onchange = onTick((ticked) => {
      const others = choices
        .inScope()
        .map((each) => each.id)
        .filter((other) => other !== id);
      choices.change({ collections: ticked ? [...others, id] : others, sources: [] });
    });
    return choice(
      name,
      { checked: choices.inScope().some((each) => each.id === id), onchange },
      counted(files, kind === "files" ? "file" : "note"),
    );
  }
  return popover(opener, (close) =>
    h(
      "div",
      "picker",
      h("p", "label", "Ask over"),
      askable().map(option),
      !collections.value.length && h("p", "hint", "Your library is empty."),
      choices.value.sources.length > 0 &&
        button("Use all their sources", () => (choices.change({ sources: [] }), close()), {
          tone: "small",
        }),
      linkButton("Open the library", "#/library", { tone: "small" }),
    ),
  );
}

/** @param {Choices} choices */
function scopeName(choices) {
  const [chosen, { sources }] = [choices.inScope(), choices.value];
  if (sources.length) return counted(sources.length, "chosen source");
  if (chosen.length === 1) return chosen[0].name;
  if (!chosen.length) return null;
  return choices.value.collections ? counted(chosen.length, "collection") : "All collections";
}

/**
 * @param {Choices} choices
 * @param {AbortSignal} signal
 */
export function webSwitch(choices, signal) {
  if (!abilities.value.web) return null;
  const made = fill(pill(), icon("globe"), h("span", "roomy", "Web"));
  made.title = "Search the web too. Only your own words are sent.";
  made.addEventListener("click", () => choices.change({ web: !choices.value.web }));
  choices.follow(({ web, admit }) => {
    made.ariaPressed = String(web && !admit);
    made.disabled = Boolean(admit);
  }, signal);
  return made;
}

/**
 * @param {Choices} choices
 * @param {AbortSignal} signal
 */
export function optionsPicker(choices, signal) {
  if (!abilities.value.model) return null;
  const opener = fill(pill(), icon("sliders"), h("span", "roomy", "Options"));
  choices.follow(
    ({ options }) =>
      opener.classList.toggle("on", JSON.stringify(options) !== JSON.stringify(USUAL_OPTIONS)),
    signal,
  );
  const set = (/** @type {Partial<AnswerOptions>} */ change) =>
    choices.change({ options: { ...choices.value.options, ...change } });

  /** @type {(label: string, name: "depth" | "length" | "audience", labels: Record<string, string>) => Child} */
  const oneOf = (label, name, labels) =>
    field(
      label,
      select(labels, choices.value.options[name], {
        onchange: onValue((value) => set({ [name]: value })),
      }),
    );
  /** @type {(label: string, name: "quotes_only" | "challenge" | "whole", hint: string) => Child} */
  const tick = (label, name, hint) =>
    choice(
      label,
      {
        checked: choices.value.options[name],
        onchange: onTick((ticked) => set({ [name]: ticked })),
      },
      hint,
    );

  return popover(opener, () =>
    h(
      "div",
      "picker options",
      oneOf("Depth", "depth", {
        auto: "Automatic",
        "single-pass": "One pass",
        research: "Research",
        "no-model": "No model",
      }),
      oneOf("Length", "length", { brief: "Brief", normal: "Normal", thorough: "Thorough" }),
      oneOf("Written for", "audience", {
        general: "Anyone",
        expert: "An expert",
        executive: "An executive",
      }),
      tick("Quotes only", "quotes_only", "The model only chooses them."),
      tick("Challenge", "challenge", "Also look for evidence against."),
      tick("Read everything", "whole", "Go through every source in full."),
    ),
  );
}

/**
 * Where the next answer is to be saved. Without that choice, no note is drafted.
 * @param {Choices} choices
 * @param {AbortSignal} signal
 */
export function notebookPicker(choices, signal) {
  if (abilities.value.stage === "read_only") return null;
  const opener = pill();
  choices.follow(({ notebook, admit }) => {
    const name = notebooks.value.find(({ id }) => id === notebook)?.name;
    fill(opener, icon("note"), h("span", "roomy clipped", name ? `Save to ${name}` : "Save"));
    opener.classList.toggle("on", Boolean(name) && !admit);
    opener.disabled = Boolean(admit);
  }, signal);
  /** @type {(notebook: Collection) => import("../ui/menu.js").Entry} */
  const entry = ({ id, name }) => ({
    label: `Save the answer to ${name}`,
    icon: "note",
    act: () => choices.change({ notebook: id }),
  });
  return menu(opener, () => [
    ...notebooks.value.filter(({ role }) => role !== "reader").map(entry),
    choices.value.notebook !== null && {
      label: "Don’t save",
      icon: "close",
      act: () => choices.change({ notebook: null }),
    },
    { label: "Notebooks…", icon: "folder", act: () => go("#/library") },
  ]);
}
