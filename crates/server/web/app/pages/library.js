// All collections and notebooks.

import { send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { go } from "../shell/router.js";
import { abilities, collections, loadCollections, me, notebooks } from "../shell/session.js";
import { badge, button, choice, field } from "../ui/controls.js";
import { formDialog, nameDialog } from "../ui/dialog.js";
import { icon } from "../ui/icons.js";
import { empty } from "../ui/loading.js";
import { page, section } from "../ui/page.js";
import { collectionBadges } from "./sharing.js";

/** @type {View} */
export async function view() {
  await loadCollections();
  const create = async (/** @type {string} */ name) =>
    go(`#/collection/${(await send("POST", "collections", { name })).id}`);
  const add = (tone = "") =>
    button("New collection", () => nameDialog("New collection", "", create, "Create"), {
      icon: "plus",
      tone,
    });
  const hasNotes = abilities.value.stage !== "read_only" || notebooks.value.length > 0;
  return page(
    {
      title: "Library",
      lead: "A collection holds sources that you ask over together. It is private until you share it.",
      actions: add("primary"),
    },
    collections.value.length
      ? h("ul", "cards", collections.value.map(card))
      : empty("folder", "No collections yet", "Make one, and add files or a whole folder to it."),
    !hasNotes &&
      h(
        "p",
        "hint",
        "Saving answers as notes is off on this server. ",
        me.value.operator
          ? h("a", { href: "#/operator/policy" }, "Allow notes")
          : "Your operator can allow it.",
      ),
    hasNotes &&
      section(
        {
          title: "Notebooks",
          lead: "An answer is saved here only once you have approved its exact words.",
          actions: button("New notebook", newNotebook, { icon: "plus" }),
        },
        h("ul", "cards", notebooks.value.map(card)),
      ),
  );
}

/** @param {Collection} collection */
function card(collection) {
  const { id, name, kind, files } = collection;
  const isNotebook = kind !== "files";
  const count =
    kind === "folder"
      ? badge("Markdown files")
      : h("span", "hint", counted(files, isNotebook ? "note" : "file"));
  return h(
    "li",
    "",
    h(
      "a",
      { class: "card", href: `#/collection/${id}` },
      icon(isNotebook ? "note" : "folder"),
      h("bdi", "strong clipped", name),
      h("span", "chips", count, collectionBadges(collection)),
    ),
  );
}

function newNotebook() {
  const fields = [
    field(
      "Name",
      h("input", { name: "name", required: true, maxlength: 100, autocomplete: "off" }),
    ),
    choice(
      "Keep it as a folder on the server",
      { name: "folder" },
      "Each note becomes a Markdown file. It cannot be shared.",
    ),
  ];
  formDialog("New notebook", fields, { action: "Create" }, async ({ name, folder }) => {
    go(`#/collection/${(await send("POST", "notebooks", { name, folder: Boolean(folder) })).id}`);
  });
}
