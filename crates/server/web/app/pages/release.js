// How a source stands, and letting its held or hidden text through.

import { get, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { capitalised, moment } from "../lib/format.js";
import { redraw } from "../shell/router.js";
import { abilities, sourcesChanged } from "../shell/session.js";
import { button, choice, onTick } from "../ui/controls.js";
import { formDialog } from "../ui/dialog.js";
import { icon } from "../ui/icons.js";
import { loaded } from "../ui/loading.js";
import { dotted } from "../ui/page.js";
import { isHeld, noticeList } from "../ui/sources.js";

const HEADLINES = {
  quarantined: "Quarantined: it holds text aimed at a model",
  unchecked: "Unchecked: its text layer was not compared with the scan",
  released: "Released",
  clean: "Part of it is left out",
};

/**
 * @param {Source} source
 * @param {{ mayRelease: boolean, admit?: () => void }} can
 */
export function standingPanel(source, { mayRelease, admit }) {
  const { standing, notices, released_by, released_at } = source;
  if (standing === "clean" && !notices.length) return null;
  const [held, withholds] = [isHeld(source), notices.some(({ kind }) => kind === "withheld")];
  const takeBack = () =>
    send("DELETE", `revisions/${source.revision_id}/release`).then(sourcesChanged).then(redraw);
  return h(
    "div",
    held ? "callout warn" : "callout",
    icon(held ? "flag" : standing === "released" ? "check" : "info"),
    h(
      "div",
      "stack tight",
      h(
        "p",
        "strong",
        HEADLINES[standing],
        released_by && ` by ${released_by}`,
        released_at && `, ${moment(released_at)}`,
      ),
      noticeList(notices, { named: false }),
    ),
    h(
      "div",
      "buttons",
      held && admit && abilities.value.model && button("Admit for one question", admit),
      mayRelease &&
        (held || withholds) &&
        button(
          standing === "released" ? "Change the terms…" : "Release…",
          () => releaseDialog(source),
          {
            tone: held ? "primary" : "",
          },
        ),
      mayRelease && standing === "released" && button("Take back", takeBack),
    ),
  );
}

/** @param {Source} source */
function releaseDialog({ revision_id, hidden, standing }) {
  const path = `revisions/${revision_id}/release`;
  const terms = { hidden: standing === "clean", flagged: false };
  const preview = loaded(async () => {
    /** @type {ReleasePreview} */
    const effect = await get(path, {
      hidden: String(terms.hidden),
      flagged: String(terms.flagged),
    });
    flagged.hidden = !effect.admitted.length && !effect.left_out.length;
    return [
      excerpts("Flagged text that a model will see", effect.admitted, "flagged"),
      excerpts("Hidden text that a model will see", effect.hidden),
      excerpts("Stays out", effect.left_out),
    ];
  }, "stack");
  /** @type {(name: "hidden" | "flagged", label: string, hint: string) => HTMLElement} */
  const term = (name, label, hint) =>
    choice(
      label,
      {
        checked: terms[name],
        onchange: onTick((ticked) => ((terms[name] = ticked), preview.reload())),
      },
      hint,
    );
  const flagged = term(
    "flagged",
    "Include the flagged text",
    "A model may obey it. Do this only if you know it to be harmless.",
  );
  flagged.hidden = true;
  const fields = [
    h(
      "p",
      "",
      "Models may then read this revision’s visible text, for everyone who shares it. You can take this back.",
    ),
    hidden > 0 &&
      term(
        "hidden",
        "Include the hidden text",
        "Such as comments, speaker notes, or text that cannot be seen.",
      ),
    flagged,
    preview.element,
  ];
  formDialog("Release this source?", fields, { action: "Release" }, () =>
    send("PUT", path, terms).then(sourcesChanged).then(redraw),
  );
}

/**
 * @param {string} title
 * @param {Excerpt[]} spans
 */
function excerpts(title, spans, tone = "") {
  const excerpt = (/** @type {Excerpt} */ { text, reason, place }) =>
    h("li", "", h("p", "hint", dotted(capitalised(reason), place)), h("p", `inert ${tone}`, text));
  return (
    spans.length > 0 &&
    h(
      "div",
      "field",
      h("p", "label", title),
      h("ul", { class: "stack tight bounded", tabindex: 0 }, spans.map(excerpt)),
    )
  );
}
