// The stage, the tool switches, the screen and the keeping of prompts.

import { h } from "../lib/dom.js";
import { inWords } from "../lib/format.js";
import { abilities } from "../shell/session.js";
import { choice, field, form, select } from "../ui/controls.js";
import { section } from "../ui/page.js";
import { STAGES, changeSettings, presentSettings } from "./settings.js";

const SCREEN = { "": "As the settings file says", true: "On", false: "Off" };

/** @type {Record<string, string | undefined>} */
const TOOLS = {
  search_documents: "Search sources",
  read_document: "Read a source through",
  find_text: "Find exact words",
  sql: "Query tables in SQL",
  run_python: "Run Python, confined",
  web_search: "Search the web",
  fetch_page: "Fetch a web page",
  wikipedia: "Look in Wikipedia",
};

export async function policyTab() {
  const { controls } = await presentSettings();
  const { tools } = abilities.value;
  const stages = Object.entries(STAGES).map(([value, [label, hint]]) =>
    choice(label, { type: "radio", name: "stage", value, checked: value === controls.stage }, hint),
  );
  const switches = tools.map(({ name, on }) => {
    const checked = !controls.tools_off.includes(name);
    return choice(
      TOOLS[name] ?? inWords(name),
      { name: `tool ${name}`, checked },
      checked && !on ? "The settings file keeps it off." : undefined,
    );
  });
  const fields = h(
    "div",
    "stack loose",
    section(
      { title: "Stage", lead: "How far a note, the one thing that a model can write, may get." },
      h("div", "", stages),
    ),
    section(
      { title: "Tools", lead: "One that is switched off stops at once, in running answers too." },
      h("div", "side-by-side close", switches),
    ),
    section(
      { title: "Screen and audit" },
      h(
        "div",
        "side-by-side",
        field(
          "Screen for planted instructions",
          select(SCREEN, String(controls.screen ?? ""), { name: "screen" }),
          "With it off, nothing is quarantined.",
        ),
        field(
          "Days to keep prompts",
          h("input", {
            name: "days",
            type: "number",
            min: 0,
            max: 255,
            required: true,
            value: controls.keep_prompts_days,
          }),
          "With 0, none are kept. Reading one is audited.",
        ),
      ),
    ),
  );
  return form(fields, { action: "Save" }, (values) =>
    changeSettings({
      stage: /** @type {Stage} */ (values.stage),
      tools_off: tools.map(({ name }) => name).filter((name) => !values[`tool ${name}`]),
      screen: values.screen ? values.screen === "true" : null,
      keep_prompts_days: Number(values.days),
    }),
  );
}
