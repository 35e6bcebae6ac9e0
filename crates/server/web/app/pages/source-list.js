// The sources in a collection.

import { askAbout } from "../chat/choices.js";
import { dropZone } from "../chat/welcome.js";
import { get, send } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { counted, day, size } from "../lib/format.js";
import { collections, sourcesChanged } from "../shell/session.js";
import { badge, button, onTick, onValue, searchBox, select } from "../ui/controls.js";
import { confirmDialog } from "../ui/dialog.js";
import { empty, loaded, paged } from "../ui/loading.js";
import { menu } from "../ui/menu.js";
import { dotted, listItem } from "../ui/page.js";
import { lengthOf, sourceIcon, standingBadge } from "../ui/sources.js";
import { pickFiles } from "../uploads/files.js";
import { uploadList } from "../uploads/list.js";
import { upload } from "../uploads/queue.js";

const STANDINGS = {
  "": "All sources",
  quarantined: "Quarantined",
  unchecked: "Unchecked",
  released: "Released",
  clean: "Clean",
};

/**
 * @param {Collection} collection
 * @param {AbortSignal} signal
 */
export function sourcesTab({ id, role }, signal) {
  const mayEdit = role !== "reader";
  const filter = { name: "", standing: "" };
  /** @type {Map<string, Source>} */
  const chosen = new Map();
  const summary = h("div", { class: "selection", role: "status" });
  let total = 0;
  /** @type {import("../uploads/files.js").Take} */
  const take = (files) => upload(id, files);

  function showChosen() {
    if (!chosen.size)
      return fill(summary, total > 0 && h("span", "hint", counted(total, "source")));
    const warning =
      "Their files go for good, with every revision and member, and so do the answers that quoted them.";
    return fill(
      summary,
      h("span", "strong", `${chosen.size} chosen`),
      button(
        "Ask about these",
        () => askAbout({ collections: [id], sources: [...chosen.keys()] }),
        { tone: "small" },
      ),
      mayEdit &&
        button(
          "Delete",
          () =>
            confirmDialog(
              `Delete ${counted(chosen.size, "source")}?`,
              warning,
              "Delete",
              removeChosen,
            ),
          { tone: "small" },
        ),
    );
  }
  async function removeChosen() {
    // A file takes its members with it, so one source of each file is enough.
    const files = new Map(
      [...chosen.values()].map((source) => [source.source.split("!/")[0], source.id]),
    );
    try {
      for (const source of files.values()) await send("DELETE", `sources/${source}`);
    } finally {
      chosen.clear();
      await sourcesChanged();
    }
  }
  /** @param {Source} source */
  function draw(source) {
    const onchange = onTick(
      (ticked) => (ticked ? chosen.set(source.id, source) : chosen.delete(source.id), showChosen()),
    );
    return listItem({
      lead: [
        h("input", {
          type: "checkbox",
          checked: chosen.has(source.id),
          "aria-label": `Choose ${source.source}`,
          onchange,
        }),
        sourceIcon(source.source),
      ],
      title: h("bdi", "", source.source),
      href: `#/source/${source.revision_id}`,
      detail: dotted(
        lengthOf(source),
        source.tables && counted(source.tables, "table"),
        size(source.bytes),
        day(source.added_at),
      ),
      end: standingBadge(source) || (source.hidden > 0 && badge("Has hidden text")),
    });
  }

  const { element, reload } = loaded(async () => {
    const list = h("ul", "list");
    const first = await paged(
      list,
      (offset) => get(`collections/${id}/sources`, { ...filter, offset }),
      draw,
    );
    total = first.total;
    showChosen();
    const isFiltered = Boolean(filter.name || filter.standing);
    bar.hidden = summary.hidden = !total && !isFiltered;
    if (total) return [list, first.more];
    if (isFiltered) return empty("search", "No source matches");
    return mayEdit ? dropZone(take) : empty("folder", "This collection is empty");
  });
  collections.onChange(reload, signal);

  const add = menu(
    button("Add", () => {}, { icon: "plus" }),
    () => [
      { label: "Files", icon: "file", act: () => pickFiles(take) },
      { label: "A folder", icon: "folder", act: () => pickFiles(take, { folder: true }) },
    ],
  );
  const bar = h(
    "div",
    "bar",
    searchBox("Filter by name", (name) => ((filter.name = name), reload())),
    select(STANDINGS, "", {
      "aria-label": "Standing",
      onchange: onValue((standing) => ((filter.standing = standing), reload())),
    }),
    mayEdit && add,
  );
  return [bar, uploadList((job) => job.collection === id, signal), h("div", "", summary, element)];
}
