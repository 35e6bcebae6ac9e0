// A notebook's notes, and one note.

import { get, getAll, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { inWords, moment } from "../lib/format.js";
import { markdown } from "../lib/markdown.js";
import { go, redraw } from "../shell/router.js";
import { me } from "../shell/session.js";
import { badge, button, copyButton, field, form, iconButton } from "../ui/controls.js";
import { confirmDialog, dialog } from "../ui/dialog.js";
import { icon } from "../ui/icons.js";
import { empty, paged } from "../ui/loading.js";
import { dotted, listItem, page } from "../ui/page.js";

/**
 * Says of a notebook's notes who saved each, and when.
 * @param {Collection} notebook
 */
async function bylines({ id, kind }) {
  /** @type {Member[]} */
  const members = await getAll(`collections/${id}/members`);
  return (/** @type {Note} */ { author, saved_at, file }) =>
    dotted(
      members.find(({ user }) => user === author)?.name ?? null,
      moment(saved_at),
      kind === "folder" && file,
    );
}

/** @param {Note} note */
const stateBadge = ({ state }) => state !== "committed" && badge(inWords(state), "warn");

/** @param {Collection} notebook */
export async function notesTab(notebook) {
  const byline = await bylines(notebook);
  const list = h("ul", "list");
  const draw = (/** @type {Note} */ note) =>
    listItem({
      lead: icon("note"),
      title: note.title,
      href: `#/note/${note.id}`,
      detail: byline(note),
      end: stateBadge(note),
    });
  const { total, more } = await paged(
    list,
    (offset) => get(`notebooks/${notebook.id}/notes`, { offset }),
    draw,
  );
  return total
    ? [list, more]
    : empty(
        "note",
        "No notes yet",
        "Before you ask, choose this notebook under Save in the question box.",
      );
}

/** @type {View} */
export async function view([id]) {
  /** @type {Note} */
  const note = await get(`notes/${id}`);
  /** @type {Collection} */
  const notebook = await get(`collections/${note.notebook}`);
  const byline = await bylines(notebook);
  const home = `#/collection/${notebook.id}`;
  const remove = () => send("DELETE", `notes/${id}`).then(() => go(home));
  const actions = [
    copyButton("Copy the note", () => note.body ?? ""),
    notebook.role !== "reader" && [
      note.body != null &&
        note.author === me.value.id &&
        iconButton("edit", "Edit the note", () => edit(note)),
      iconButton("trash", "Delete the note", () =>
        confirmDialog("Delete this note?", "It is deleted for good.", "Delete", remove),
      ),
    ],
  ];
  return page(
    {
      title: note.title,
      lead: [byline(note), " ", stateBadge(note)],
      back: [notebook.name, home],
      actions,
    },
    note.body == null
      ? empty("note", "Its file is gone")
      : h("div", { class: "prose", dir: "auto" }, markdown(note.body)),
  );
}

/** @param {Note} note */
function edit({ id, title, body }) {
  const fields = [
    field("Title", h("input", { name: "title", value: title, required: true, maxlength: 120 })),
    field("Body", h("textarea", { name: "body", rows: 14, required: true }, body)),
  ];
  dialog(
    "Edit the note",
    (close) =>
      form(fields, { action: "Save", beside: button("Cancel", close) }, (values) =>
        send("PUT", `notes/${id}`, values).then(close).then(redraw),
      ),
    { wide: true },
  );
}
