// The audit log.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { inWords, moment } from "../lib/format.js";
import { onValue, searchBox, select } from "../ui/controls.js";
import { empty, loaded, paged } from "../ui/loading.js";
import { dotted, listItem } from "../ui/page.js";
import { KINDS, kindBadge, traceView } from "./trace.js";
import { userNames } from "./users.js";

/** @param {string} [request] */
export async function auditTab(request) {
  const nameOf = await userNames();
  if (request) return traceView(request, nameOf);
  const routes = await routeSummaries();
  const filter = { kind: "", request: "" };
  const draw = (/** @type {AuditEvent} */ event) =>
    listItem({
      title: gist(event, routes),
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

/** What each route does, in the API's own words. */
async function routeSummaries() {
  /** @type {{ paths: Record<string, Record<string, { summary: string }> | undefined> }} */
  const { paths } = await (await fetch("/openapi.json")).json();
  return paths;
}

/**
 * @param {AuditEvent} event
 * @param {Awaited<ReturnType<typeof routeSummaries>>} routes
 */
function gist({ kind, detail }, routes) {
  if (kind === "answered")
    return detail.abstained ? "The sources did not say" : `${inWords(String(detail.kind))} answer`;
  const { method, route, ...rest } = detail;
  const action = route
    ? (routes[String(route)]?.[String(method).toLowerCase()]?.summary ?? `${method} ${route}`)
    : null;
  const codes = Object.values(rest).filter(
    (value) => typeof value === "string" && !/^[0-9a-f]{16,}$/.test(value),
  );
  return dotted(action, ...codes.map((code) => inWords(String(code)))) || inWords(kind);
}
