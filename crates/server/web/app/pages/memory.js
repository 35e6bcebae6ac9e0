import { getAll, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { day } from "../lib/format.js";
import { redraw } from "../shell/router.js";
import { button, field, iconButton } from "../ui/controls.js";
import { confirmDialog, formDialog } from "../ui/dialog.js";
import { empty } from "../ui/loading.js";
import { listItem, page } from "../ui/page.js";

/** @type {View} */
export async function view() {
  /** @type {Memory[]} */
  const memories = await getAll("memory");
  const clear = () =>
    confirmDialog("Clear your memory?", "Every entry is deleted for good.", "Clear", () =>
      send("DELETE", "memory").then(redraw),
    );
  const actions = [
    memories.length > 0 && button("Clear all", clear),
    button("Add", () => edit(), { icon: "plus", tone: "primary" }),
  ];
  return page(
    {
      title: "Memory",
      lead: "What the model is told with each of your questions. Only you write here: no model and no source can.",
      actions,
    },
    memories.length
      ? h("ul", "list", memories.map(draw))
      : empty(
          "memory",
          "Nothing is remembered",
          "For instance: “Our financial year starts in April.”",
        ),
  );
}

/** @param {Memory} memory */
function draw(memory) {
  const remove = () =>
    confirmDialog("Delete this memory?", memory.text, "Delete", () =>
      send("DELETE", `memory/${memory.id}`).then(redraw),
    );
  return listItem({
    title: h("span", "plain", memory.text),
    detail: day(memory.created_at),
    end: [iconButton("edit", "Edit", () => edit(memory)), iconButton("trash", "Delete", remove)],
  });
}

/** @param {Memory} [memory] */
function edit(memory) {
  const text = field(
    "What to remember",
    h("textarea", { name: "text", rows: 4, required: true }, memory?.text),
  );
  formDialog(memory ? "Edit this memory" : "Add a memory", text, { action: "Save" }, (values) =>
    (memory ? send("PUT", `memory/${memory.id}`, values) : send("POST", "memory", values)).then(
      redraw,
    ),
  );
}
