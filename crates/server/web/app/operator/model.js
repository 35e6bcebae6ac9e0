// Connects a model, and tests it.

import { send } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { sentence } from "../lib/format.js";
import { abilities } from "../shell/session.js";
import { badge, button, field, form, select, valuesOf } from "../ui/controls.js";
import { icon } from "../ui/icons.js";
import { section } from "../ui/page.js";
import { changeSettings, presentSettings } from "./settings.js";

export async function modelTab() {
  const { controls, has_model_key } = await presentSettings();
  const [provider = "openai", ...name] = controls.model?.name.split(":") ?? [];
  const titles = Object.fromEntries(abilities.value.providers.map((it) => [it.name, it.title]));
  const plain = { autocomplete: "off", spellcheck: "false", autocapitalize: "off" };
  const verdict = h("div", { role: "status" });
  const fields = [
    h(
      "div",
      "side-by-side",
      field("Provider", select(titles, provider, { name: "provider" })),
      field(
        "Model name",
        h("input", { ...plain, name: "name", value: name.join(":"), required: true }),
      ),
    ),
    field(
      "API key",
      h("input", {
        name: "key",
        type: "password",
        autocomplete: "new-password",
        placeholder: has_model_key ? "Stored. Leave it empty to keep it." : null,
      }),
      "It is encrypted, and never shown again. A local server may need none.",
    ),
    field(
      "Address",
      h("input", { ...plain, name: "url", type: "url", value: controls.model?.url }),
      "Leave it empty for the provider’s own. For a server of yours, such as http://localhost:8080/v1.",
    ),
    field(
      "Context window",
      h("input", { name: "window", type: "number", min: 1, value: controls.model?.window }),
      "In tokens. Set it only for a model with a small one.",
    ),
    verdict,
  ];

  async function test() {
    if (!made.reportValidity()) return;
    fill(verdict);
    const { works, cause } = await send("POST", "settings/model-test", chosen(valuesOf(made)));
    fill(
      verdict,
      h(
        "div",
        works ? "callout good" : "callout bad",
        icon(works ? "check" : "warning"),
        h("p", "", works ? "It answers." : sentence(cause)),
      ),
    );
  }
  const beside = [
    button("Test", test),
    controls.model &&
      button("Disconnect", () => changeSettings({ model: null }), { tone: "quiet" }),
  ];
  const made = form(fields, { action: "Save", beside }, (values) => {
    const { model, model_key } = chosen(values);
    return changeSettings({ model }, model_key);
  });

  const { model, model_is_local } = abilities.value;
  const lead = model
    ? `${controls.model ? "" : "The settings file names this one, and one saved here takes its place. "}It is sent questions, and extracts of sources that are not held.`
    : "Without one, answers are exact quotes and plain totals. A model adds written answers, summaries, research, harder sums and charts.";
  return section(
    {
      title: model ?? "No model is connected",
      lead,
      actions: model && badge(model_is_local ? "Local" : "Outside service"),
    },
    made,
  );
}

/** @param {Record<string, string>} values */
function chosen({ provider, name, url, key, window }) {
  const model = {
    name: `${provider}:${name.trim()}`,
    url: url.trim() || null,
    window: Number(window) || null,
  };
  return { model, model_key: key.trim() || undefined };
}
