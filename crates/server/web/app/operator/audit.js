// The audit log, and one request's trace.

import { failedWith, get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { inWords, moment } from "../lib/format.js";
import { badge, button, onValue, searchBox, select } from "../ui/controls.js";
import { dialog } from "../ui/dialog.js";
import { facts } from "../ui/grid.js";
import { empty, loaded, paged } from "../ui/loading.js";
import { dotted, listItem, section } from "../ui/page.js";
import { toast } from "../ui/toast.js";
import { userNames } from "./users.js";

/** @type {Record<string, "" | "warn" | "good" | "bad">} */
const KINDS = {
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
const kindBadge = ({ kind }) => badge(inWords(kind), KINDS[kind]);

/** @param {string} [request] */
export async function auditTab(request) {
  const nameOf = await userNames();
  if (request) return trace(request, nameOf);
  const filter = { kind: "", request: "" };
  const draw = (/** @type {AuditEvent} */ event) =>
    listItem({
      title: gist(event),
      href: `#/operator/audit/${event.request}`,
      detail: dotted(nameOf(event.user), moment(event.at)),
      end: kindBadge(event),
    });
  const { element, reload } = loaded(async () => {
    if (!/^([0-9a-f]{16})?$/.test(filter.request))
      return empty("search", "A request id has 16 hexadecimal digits");
    const list = h("ul", "list");
    const { total, more } = await paged(
      list,
      (offset) => get("audit", { ...filter, offset }),
      draw,
    );
    return total ? [list, more] : empty("search", "No events");
  });
  const kinds = Object.fromEntries([
    ["", "All events"],
    ...Object.keys(KINDS).map((kind) => [kind, inWords(kind)]),
  ]);
  return h(
    "div",
    "stack",
    h(
      "div",
      "bar",
      searchBox("Find a request id", (id) => ((filter.request = id), reload())),
      select(kinds, "", {
        "aria-label": "Kind of event",
        onchange: onValue((kind) => ((filter.kind = kind), reload())),
      }),
    ),
    element,
  );
}

/** @param {AuditEvent} event */
function gist({ kind, detail }) {
  if (kind === "answered")
    return detail.abstained ? "The sources did not say" : `${inWords(String(detail.kind))} answer`;
  const codes = Object.values(detail).filter(
    (value) => typeof value === "string" && !/^[0-9a-f]{16,}$/.test(value),
  );
  return codes.join(" · ") || inWords(kind);
}

/**
 * @param {string} request
 * @param {(id: string | null) => string} nameOf
 */
async function trace(request, nameOf) {
  /** @type {AuditEvent[]} */
  const events = (await get("audit", { request, limit: 1000 })).items.reverse();
  if (!events.length) return empty("search", "No event has this request id");
  async function readPrompts() {
    try {
      const kept = await get(`audit/requests/${request}/prompts`);
      dialog(
        "Kept prompts",
        () => [h("p", "hint", "That you read them is now in the log."), tree(kept)],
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
      tree(event.detail),
    );
  return section({ title: `Request ${request}`, actions }, h("ol", "timeline", events.map(draw)));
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
    return value.join(", ");
  }
  if (value === null || value === "") return null;
  if (typeof value !== "object") return h("span", "plain", String(value));
  return facts(
    Object.fromEntries(Object.entries(value).map(([name, each]) => [inWords(name), tree(each)])),
  );
}
