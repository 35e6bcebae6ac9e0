// What an answer sent to the web, and the pages that it used.

import { h } from "../lib/dom.js";
import { counted, inWords, moment } from "../lib/format.js";
import { button, disclosure } from "../ui/controls.js";
import { icon } from "../ui/icons.js";
import { dotted } from "../ui/page.js";

/** @import { Turn } from "./turn.js" */

/**
 * The only links in an answer. Each is named by the host that it really leads to.
 * @param {WebReport} [report]
 */
export function webLinks(report) {
  const links = (report?.pages ?? []).map(({ url, fetched_at }) => {
    if (!/^https?:\/\//.test(url) || !URL.canParse(url)) return null;
    const { href, host, pathname } = new URL(url);
    const props = {
      href,
      class: "chip",
      target: "_blank",
      rel: "noopener noreferrer",
      title: `${href}\nFetched ${moment(fetched_at)}`,
    };
    return h(
      "a",
      props,
      icon("globe"),
      h("span", "host", host),
      pathname !== "/" && h("span", "clipped muted", pathname),
    );
  });
  return links.length > 0 && h("div", "chips", links);
}

/**
 * @param {WebReport | undefined} report
 * @param {Turn} turn
 */
export function webReport(report, turn) {
  if (!report) return null;
  const { sent, held_back } = report;
  const summary = dotted(
    sent.length
      ? `${counted(sent.length, "request")} sent to the web`
      : "Nothing was sent to the web",
    held_back.length && `${counted(held_back.length, "private phrase")} held back`,
  );
  /** @type {(name: "globe" | "search" | "lock", what: string, words: string) => Child} */
  const line = (name, what, words) =>
    h("li", "", icon(name), h("div", "", `${what}: `, h("code", "", words)));
  const allow = () => turn.retry({ web: { allowed: held_back.map(({ words }) => words) } });
  return disclosure(summary, () => [
    h(
      "ul",
      "notices",
      sent.map((each) =>
        each.kind === "query"
          ? line("search", `Searched ${each.to} for`, each.words)
          : line("globe", "Fetched", each.url),
      ),
      held_back.map(({ kind, words }) => line("lock", `${inWords(kind)}, held back`, words)),
    ),
    held_back.length > 0 && button("Ask again, and send these too", allow, { tone: "small" }),
  ]);
}
