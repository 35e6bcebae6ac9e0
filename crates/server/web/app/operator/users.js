// Users and invitations.

import { get, getAll, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { day, number } from "../lib/format.js";
import { redraw } from "../shell/router.js";
import { me } from "../shell/session.js";
import { badge, button, choice, field, select } from "../ui/controls.js";
import { confirmDialog, formDialog, secretDialog } from "../ui/dialog.js";
import { paged } from "../ui/loading.js";
import { menu } from "../ui/menu.js";
import { dotted, listItem, section } from "../ui/page.js";
import { toast } from "../ui/toast.js";

/** Logs and histories hold ids alone. This gives the names. */
export async function userNames() {
  const names = new Map(
    (await getAll("users")).map((/** @type {Account} */ { id, name }) => [id, name]),
  );
  return (/** @type {string | null} */ id) =>
    id ? (names.get(id) ?? "A deleted user") : "Not signed in";
}

export async function usersTab() {
  /** @type {[Invitation[], Named[], Plan[]]} */
  const [invitations, tenants, plans] = await Promise.all([
    getAll("invitations"),
    getAll("tenants"),
    getAll("plans"),
  ]);
  const tenantOf = (/** @type {{ tenant: string }} */ { tenant }) =>
    tenants.length > 1 && (tenants.find(({ id }) => id === tenant)?.name ?? null);
  const list = h("ul", "list");
  const { more } = await paged(
    list,
    (offset) => get("users", { offset }),
    (/** @type {Account} */ user) => {
      const used = user.usage
        .filter(({ used }) => used)
        .map(
          ({ meter, used, cap }) =>
            `${meter} ${number(used)}${cap === null ? "" : ` of ${number(cap)}`}`,
        );
      return listItem({
        title: user.name,
        detail: dotted(
          user.email,
          tenantOf(user),
          user.plan && `plan ${user.plan}`,
          used.length && `today: ${used.join(", ")}`,
        ),
        end: [
          user.operator && badge("Operator"),
          user.suspended && badge("Suspended", "bad"),
          actions(user, plans),
        ],
      });
    },
  );
  const open = invitations.map((invitation) =>
    listItem({
      title: invitation.email ?? "The first operator",
      detail: dotted(
        tenantOf(invitation),
        invitation.operator && "as an operator",
        `open until ${day(invitation.expires_at)}`,
      ),
      end: button("Withdraw", () => send("DELETE", `invitations/${invitation.id}`).then(redraw), {
        tone: "small",
      }),
    }),
  );
  return [
    section(
      {
        title: "Users",
        actions: button("Invite someone", () => invite(tenants), { icon: "plus", tone: "primary" }),
      },
      list,
      more,
    ),
    open.length > 0 && section({ title: "Open invitations" }, h("ul", "list", open)),
  ];
}

/**
 * @param {Account} user
 * @param {Plan[]} plans
 */
function actions({ id, name, operator, suspended, plan }, plans) {
  const path = `users/${id}`;
  const change = (/** @type {Partial<Account>} */ body) => send("PATCH", path, body).then(redraw);
  function setPlan() {
    const names = Object.fromEntries([["", "No caps"], ...plans.map(({ name }) => [name, name])]);
    formDialog(
      `${name}’s plan`,
      field("Plan", select(names, plan ?? "", { name: "plan" })),
      { action: "Save" },
      (values) => change({ plan: values.plan || null }),
    );
  }
  function resetPassword() {
    const input = h("input", {
      name: "password",
      type: "password",
      required: true,
      minlength: 8,
      autocomplete: "new-password",
    });
    formDialog(
      `Reset ${name}’s password`,
      field("New password", input, "Their sessions and tokens end."),
      { action: "Reset" },
      (values) =>
        send("POST", `${path}/password`, values).then(() => toast("The password is reset")),
    );
  }
  const warning = "Their collections, sources, chats and notes are deleted for good.";
  const remove = () =>
    confirmDialog(`Delete ${name}?`, warning, "Delete", () => send("DELETE", path).then(redraw));
  const isOther = id !== me.value.id;
  return menu(`Actions for ${name}`, () => [
    { label: "Set a plan", icon: "sliders", act: setPlan },
    isOther && {
      label: operator ? "Make an ordinary user" : "Make an operator",
      icon: "person",
      act: () => change({ operator: !operator }),
    },
    isOther && { label: "Reset the password", icon: "lock", act: resetPassword },
    isOther && {
      label: suspended ? "Lift the suspension" : "Suspend",
      icon: "clock",
      act: () => change({ suspended: !suspended }),
    },
    isOther && { label: "Delete", icon: "trash", tone: "harmful", act: remove },
  ]);
}

/** @param {Named[]} tenants */
function invite(tenants) {
  const fields = [
    field(
      "E-mail",
      h("input", { name: "email", type: "email", required: true, autocomplete: "off" }),
    ),
    tenants.length > 1 &&
      field(
        "Tenant",
        select(Object.fromEntries(tenants.map(({ id, name }) => [id, name])), me.value.tenant, {
          name: "tenant",
        }),
      ),
    choice(
      "As an operator",
      { name: "operator" },
      "Operators manage users and settings, and read the audit log.",
    ),
  ];
  formDialog(
    "Invite someone",
    fields,
    { action: "Make a link" },
    async ({ email, tenant, operator }) => {
      const { link } = await send("POST", "invitations", {
        email,
        tenant,
        operator: Boolean(operator),
      });
      redraw();
      secretDialog(
        "Their link",
        `Send it to ${email} yourself. It works once, and is not shown again.`,
        link,
      );
    },
  );
}
