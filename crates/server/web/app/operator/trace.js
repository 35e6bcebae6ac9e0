// One request's events, from the sources that it used to what became of it.

import { failedWith, get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { inWords, moment } from "../lib/format.js";
import { badge, button, disclosure } from "../ui/controls.js";
import { dialog } from "../ui/dialog.js";
import { facts } from "../ui/grid.js";
import { empty } from "../ui/loading.js";
import { dotted, listItem, section } from "../ui/page.js";
import { toast } from "../ui/toast.js";

/** @type {Record<string, "" | "warn" | "good" | "bad">} */
export const KINDS = {
  answered: "",
  unanswered: "warn",
  stopped: "bad",
  changed: "",
  proposal_made: "",
  proposal_blocked: "warn",
  action_completed: "good",
  prompts_read: "warn",
};

/** @param {AuditEvent} event */
export const kindBadge = ({ kind }) => badge(inWords(kind), KINDS[kind]);

/**
 * @param {string} request
 * @param {(id: string | null) => string} nameOf
 */
export async function traceView(request, nameOf) {
  /** @type {AuditEvent[]} */
  const events = (await get("audit", { request, limit: 1000 })).items.reverse();
  if (!events.length) return empty("search", "No event has this request id");
  async function readPrompts() {
    try {
      const kept = await get(`audit/requests/${request}/prompts`);
      dialog(
        "Kept prompts",
        () => [h("p", "hint", "That you read them is now in the log."), details({ trace: kept })],
        { wide: true },
      );
    } catch (error) {
      if (!failedWith(error, "not_found")) throw error;
      toast("No prompts are kept for this request.");
    }
  }
  const actions =
    events.some(({ kind }) => kind === "answered") &&
    button("Read its prompts", readPrompts, { tone: "small" });
  const draw = (/** @type {AuditEvent} */ event) =>
    h(
      "li",
      "stack tight",
      h(
        "p",
        "",
        kindBadge(event),
        " ",
        h("span", "hint", dotted(nameOf(event.user), moment(event.at), `policy ${event.policy}`)),
      ),
      details(event.detail),
    );
  return section({ title: `Request ${request}`, actions }, h("ol", "timeline", events.map(draw)));
}

/** @param {AuditEvent["detail"]} detail */
function details({ trace, ...rest }) {
  const { sources = [], steps = [] } = /** @type {Partial<Trace>} */ (trace ?? {});
  const seen = sources.map(({ source, revision, number }) =>
    h("div", "", h("code", "", revision), ` ${dotted(source, `revision ${number}`)}`),
  );
  return [
    tree(rest),
    seen.length > 0 && [h("h3", "label", "Sources that were packed or cited"), seen],
    steps.length > 0 && [h("h3", "label", "Steps"), h("ol", "list", steps.map(stepItem))],
  ];
}

/**
 * Its texts are there only in kept prompts.
 * @param {TraceStep} step
 */
function stepItem(step) {
  const texts = (/** @type {Record<string, string>} */ all) =>
    Object.entries(all).map(
      ([name, text]) => text && disclosure(name, () => h("p", "inert code", text)),
    );
  switch (step.step) {
    case "call": {
      const { role, part, model, tokens, revisions, tools, error, instructions, sent, reply } =
        step;
      const about = dotted(
        model,
        `${tokens.input} tokens in, ${tokens.output} out`,
        revisions.length && `saw ${revisions.join(", ")}`,
        tools.length && `could use ${tools.join(", ")}`,
        error,
      );
      const title = part === role ? `Called the ${role}` : `Called the ${part} lane’s ${role}`;
      return listItem({
        title,
        detail: [about, texts({ Instructions: instructions, Sent: sent, Reply: reply })],
        end: error && badge("Failed", "bad"),
      });
    }
    case "proposal":
      return listItem({
        title: `The ${step.part} lane asked for ${step.tool ?? "a tool that it does not have"}`,
        detail: [tree(step.refusal), texts({ Name: step.name, Arguments: step.arguments })],
        end: step.refusal ? badge("Refused", "warn") : badge("Ran"),
      });
    case "sentence":
      return listItem({
        title: `A sentence failed verification: ${step.fault.replaceAll("_", " ")}`,
        detail: texts({ Sentence: step.text }),
        end: badge(step.replaced ? "Replaced" : "Dropped", "warn"),
      });
  }
}

/**
 * Whatever an event holds, as text. Empty fields are left out.
 * @param {unknown} value
 * @returns {Child}
 */
function tree(value) {
  if (Array.isArray(value)) {
    if (value.some((each) => typeof each === "object"))
      return h(
        "ol",
        "branches",
        value.map((each) => h("li", "", tree(each))),
      );
    return [...new Set(value)].join(", ");
  }
  if (value === null || value === "") return null;
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (typeof value !== "object") return h("span", "plain", String(value));
  return facts(
    Object.fromEntries(Object.entries(value).map(([name, each]) => [inWords(name), tree(each)])),
  );
}
