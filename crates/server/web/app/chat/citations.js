// An answer's words, and the ways from them to the sources.

import { h } from "../lib/dom.js";
import { counted, grouped, shortName } from "../lib/format.js";
import { markdown } from "../lib/markdown.js";
import { openPane } from "../shell/pane.js";
import { badge, disclosure, linkButton } from "../ui/controls.js";
import { dotted } from "../ui/page.js";
import { isHeld, sourceIcon, standingBadge } from "../ui/sources.js";

/** @param {Citation} citation */
function open(citation) {
  const actions = linkButton("Open source", `#/source/${citation.revision}`, { tone: "small" });
  const head = {
    title: shortName(citation.source),
    detail: dotted(citation.place, citation.heading),
    actions,
  };
  openPane(head, async () => (await import("../viewer/citation.js")).citationView(citation));
}

/**
 * Markdown in which `[1]` opens the first citation.
 * @param {string} text
 * @param {Citation[]} citations
 */
export function prose(text, citations) {
  /** @param {number} number */
  function cite(number) {
    const citation = citations[number - 1];
    if (!citation) return null;
    const where = dotted(shortName(citation.source), citation.place);
    const props = {
      type: "button",
      class: "cite",
      title: `“${citation.quote}”\n${where}`,
      "aria-label": `Citation ${number}: ${where}`,
    };
    return h("button", { ...props, onclick: () => open(citation) }, number);
  }
  return h("div", { class: "prose", dir: "auto" }, markdown(text, cite));
}

/** @param {Citation[]} citations */
export function quoteCards(citations) {
  const card = (/** @type {Citation} */ citation, /** @type {number} */ index) =>
    h(
      "button",
      {
        type: "button",
        class: isHeld(citation) ? "quote held" : "quote",
        onclick: () => open(citation),
      },
      h("span", { class: "quote-text", dir: "auto" }, quoteText(citation)),
      h(
        "span",
        "quote-source",
        h("span", "cite", index + 1),
        h("bdi", "clipped", dotted(shortName(citation.source), citation.place ?? citation.heading)),
        standingBadge(citation),
        citation.from_image && badge("Read from a picture"),
      ),
    );
  return h("div", "quotes", citations.map(card));
}

/**
 * A table's row reads as its cells under their headings.
 * @param {Citation} citation
 */
export function quoteText({ quote, header }) {
  if (!header) return quote;
  const names = header.split("\t");
  const cell = (/** @type {string} */ value, /** @type {number} */ index) =>
    value && h("span", "quote-cell", h("span", "hint", names[index]), value);
  return h("span", "quote-row", quote.split("\t").map(cell));
}

/**
 * The sources under a written answer, and all its quotes.
 * @param {Citation[]} citations
 */
export function sourceList(citations) {
  // A fetched page is listed once, as a link.
  const own = citations.filter(({ source }) => !/^https?:\/\//.test(source));
  const chips = [...grouped(own, ({ revision }) => revision).values()].map(([first]) =>
    h(
      "button",
      { type: "button", class: "chip", title: first.source, onclick: () => open(first) },
      sourceIcon(first.source),
      h("bdi", "clipped", shortName(first.source)),
      standingBadge(first),
    ),
  );
  return {
    chips,
    quotes:
      citations.length > 0 &&
      disclosure(counted(citations.length, "quote"), () => quoteCards(citations)),
  };
}
