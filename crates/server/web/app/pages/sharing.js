// Who may read a collection, and which models.

import { getAll, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { inWords } from "../lib/format.js";
import { redraw } from "../shell/router.js";
import { me } from "../shell/session.js";
import { badge, choice, field, form, onTick, select } from "../ui/controls.js";
import { confirmDialog } from "../ui/dialog.js";
import { menu } from "../ui/menu.js";
import { listItem, section } from "../ui/page.js";

const ROLES = { reader: "Can read and ask", editor: "Can also add, delete and release" };

/** @param {Collection} collection */
export function collectionBadges({ role, shared, local_model_only }) {
  return [
    role === "owner" ? shared && badge("Shared") : badge("Shared with you"),
    local_model_only && badge("Local models only"),
  ];
}

/** @param {Collection} collection */
export async function sharingTab({ id, role, local_model_only }) {
  const [path, isOwner] = [`collections/${id}`, role === "owner"];
  /** @type {Member[]} */
  const members = await getAll(`${path}/members`);
  /** @type {(email: string | null, role: string) => Promise<void>} */
  const share = (email, role) => send("PUT", `${path}/members`, { email, role }).then(redraw);

  /** @param {Member} member */
  function draw({ user, name, email, role }) {
    const other = role === "reader" ? "editor" : "reader";
    const handOver = () =>
      confirmDialog(
        `Hand it over to ${name}?`,
        "They become its owner, and you an editor.",
        "Hand over",
        () => share(email, "owner"),
      );
    const actions =
      isOwner &&
      role !== "owner" &&
      menu(`Actions for ${name}`, () => [
        { label: `Make ${other}`, icon: "edit", act: () => share(email, other) },
        { label: "Make owner", icon: "person", act: handOver },
        {
          label: "Remove",
          icon: "close",
          tone: "harmful",
          act: () => send("DELETE", `${path}/members/${user}`).then(redraw),
        },
      ]);
    return listItem({ title: name, detail: email, end: [badge(inWords(role)), actions] });
  }
  const fields = h(
    "div",
    "side-by-side",
    field("E-mail", h("input", { name: "email", type: "email", required: true })),
    field("Role", select(ROLES, "reader", { name: "role" })),
  );
  const onchange = onTick((ticked) =>
    send("PATCH", path, { local_model_only: ticked }).finally(redraw),
  );
  return [
    section(
      { title: "People" },
      h("ul", "list", members.map(draw)),
      isOwner && form(fields, { action: "Share" }, (values) => share(values.email, values.role)),
      isOwner &&
        me.value.operator &&
        h(
          "p",
          "hint",
          "Someone with no account yet needs ",
          h("a", { href: "#/operator/users" }, "an invitation"),
          " first.",
        ),
    ),
    section(
      { title: "Models" },
      choice(
        "Only a local model may see it",
        { checked: local_model_only, disabled: !isOwner, onchange },
        "Nothing in it is sent to a model outside the operator’s own machines.",
      ),
    ),
  ];
}
