import { askAbout } from "../chat/choices.js";
import { get, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { go, redraw } from "../shell/router.js";
import { loadCollections, me, sourcesChanged } from "../shell/session.js";
import { button } from "../ui/controls.js";
import { confirmDialog, nameDialog } from "../ui/dialog.js";
import { loaded } from "../ui/loading.js";
import { menu } from "../ui/menu.js";
import { page, tabs } from "../ui/page.js";
import { acceptDrops } from "../uploads/files.js";
import { upload } from "../uploads/queue.js";
import { notesTab } from "./notes.js";
import { collectionBadges, sharingTab } from "./sharing.js";
import { sourcesTab } from "./source-list.js";
import { tablesTab } from "./tables.js";

/** @type {Record<string, (collection: Collection, signal: AbortSignal) => Child | Promise<Child>>} */
const TABS = { sources: sourcesTab, tables: tablesTab, notes: notesTab, sharing: sharingTab };

/** @type {Record<string, Record<string, string>>} */
const TABS_OF_A_KIND = {
  files: { sources: "Sources", tables: "Tables", sharing: "Sharing" },
  notebook: { notes: "Notes", sharing: "Sharing" },
  folder: { notes: "Notes" },
};

/** @type {View} */
export async function view([id, wanted], signal) {
  /** @type {[Collection, void]} */
  const [collection] = await Promise.all([get(`collections/${id}`), loadCollections()]);
  const labels = TABS_OF_A_KIND[collection.kind] ?? { sources: "Sources" };
  const tab = Object.hasOwn(labels, wanted) ? wanted : Object.keys(labels)[0];
  const ask =
    collection.kind !== "folder" &&
    button("Ask", () => askAbout({ collections: [id] }), { icon: "chat", tone: "primary" });
  const badges = collectionBadges(collection).filter(Boolean);
  const element = page(
    {
      title: collection.name,
      back: ["Library", "#/library"],
      lead: badges.length > 0 && h("span", "chips", badges),
      actions: [ask, actions(collection)],
    },
    tabs(`#/collection/${id}`, labels, tab),
    loaded(() => TABS[tab](collection, signal), "stack").element,
  );
  return tab === "sources" && collection.role !== "reader"
    ? acceptDrops(element, (files) => upload(id, files))
    : element;
}

/** @param {Collection} collection */
function actions({ id, name, role }) {
  const path = `collections/${id}`;
  const rename = (/** @type {string} */ name) => send("PATCH", path, { name }).then(redraw);
  const remove = (/** @type {string} */ what) => () =>
    send("DELETE", what)
      .then(sourcesChanged)
      .then(() => go("#/library"));
  const deleted = `“${name}” and all that is in it are deleted for good, for everyone who shares it.`;
  const left = `You can no longer read “${name}”, unless its owner shares it again.`;
  return menu("More actions", () =>
    role === "owner"
      ? [
          { label: "Rename", icon: "edit", act: () => nameDialog("Rename", name, rename) },
          {
            label: "Delete",
            icon: "trash",
            tone: "harmful",
            act: () => confirmDialog("Delete it?", deleted, "Delete", remove(path)),
          },
        ]
      : [
          {
            label: "Leave",
            icon: "leave",
            act: () =>
              confirmDialog("Leave it?", left, "Leave", remove(`${path}/members/${me.value.id}`)),
          },
        ],
  );
}
