// A person's own name, look, usage, password and API tokens.

import { get, getAll, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { day, inWords, number } from "../lib/format.js";
import { applyTheme, prefer, preference } from "../lib/preferences.js";
import { redraw } from "../shell/router.js";
import { loadMe, me } from "../shell/session.js";
import { leave } from "../shell/sidebar.js";
import { button, choice, field, onValue, select } from "../ui/controls.js";
import { confirmDialog, formDialog, nameDialog, secretDialog } from "../ui/dialog.js";
import { dotted, listItem, page, section } from "../ui/page.js";
import { toast } from "../ui/toast.js";

const THEMES = { system: "As the system", light: "Light", dark: "Dark" };
const LIFETIMES = { 30: "30 days", 90: "90 days", 365: "A year", "": "Until it is revoked" };
const SCOPES = {
  read: "Read, search and ask.",
  write: "Add, change and delete collections, sources, chats and memory.",
  approve: "Release sources, and approve notes and web queries.",
  account: "Manage your account and tokens, and share collections.",
  operate: "Run the server.",
};

/** @type {View} */
export async function view() {
  /** @type {[ApiToken[], void]} */
  const [tokens] = await Promise.all([getAll("me/tokens"), loadMe()]);
  const { name, email, plan, usage } = me.value;
  const rename = () =>
    nameDialog("Change your name", name, (name) => send("PATCH", "me", { name }).then(redraw));
  const onchange = onValue((theme) => (prefer("theme", theme), applyTheme(theme)));
  const warning =
    "Your collections, sources, chats and notes are deleted for good, also for those you share them with.";
  const remove = () =>
    confirmDialog("Delete your account?", warning, "Delete my account", () =>
      send("DELETE", "me").then(leave),
    );
  return page(
    { title: "Account", lead: email },
    h(
      "ul",
      "list",
      listItem({
        title: "Name",
        detail: name,
        end: button("Change name", rename, { tone: "small" }),
      }),
      listItem({
        title: "Password",
        detail: "Changing it ends your other sessions and your tokens.",
        end: button("Change password", changePassword, { tone: "small" }),
      }),
      listItem({
        title: "Private names",
        detail: "Words that never go into your web searches.",
        end: button("Edit names", editPrivateNames, { tone: "small" }),
      }),
      listItem({
        title: "Appearance",
        end: select(THEMES, preference("theme", "system"), {
          "aria-label": "Appearance",
          onchange,
        }),
      }),
    ),
    section(
      {
        title: "Used today",
        lead: dotted(
          plan ? `Your plan is ${plan}` : "You have no caps",
          "counted from midnight UTC",
        ),
      },
      h("div", "stats", usage.map(meter)),
    ),
    section(
      {
        title: "API tokens",
        lead: "For scripts, MCP clients and apps that speak OpenAI’s API.",
        actions: button("New token", newToken, { icon: "plus" }),
      },
      tokens.length > 0 && h("ul", "list", tokens.map(token)),
    ),
    section({
      title: "Delete your account",
      lead: warning,
      actions: button("Delete…", remove, { tone: "harmful" }),
    }),
  );
}

/** @param {Used} used */
function meter({ meter, used, cap }) {
  return h(
    "div",
    "stat",
    h("p", "hint", inWords(meter)),
    h("p", "stat-value", number(used), cap !== null && h("span", "hint", ` of ${number(cap)}`)),
    cap !== null && h("progress", { value: used, max: cap || 1, "aria-label": meter }),
  );
}

async function editPrivateNames() {
  /** @type {{names: string[]}} */
  const { names } = await get("me/private-names");
  const fields = [field("One a line", h("textarea", { name: "names", rows: 8 }, names.join("\n")))];
  formDialog("Private names", fields, { action: "Save" }, async (values) => {
    const lines = String(values.names).split("\n");
    await send("PUT", "me/private-names", { names: lines.filter((line) => line.trim()) });
    toast("Your private names are saved");
  });
}

function changePassword() {
  const fields = [
    field(
      "Current password",
      h("input", {
        name: "current",
        type: "password",
        required: true,
        autocomplete: "current-password",
      }),
    ),
    field(
      "New password",
      h("input", {
        name: "new",
        type: "password",
        required: true,
        minlength: 8,
        autocomplete: "new-password",
      }),
    ),
  ];
  formDialog("Change your password", fields, { action: "Change password" }, async (values) => {
    await send("POST", "me/password", values);
    toast("Your password is changed");
    redraw();
  });
}

/** @param {ApiToken} token */
function token({ id, name, scopes, created_at, expires_at }) {
  const revoke = () =>
    confirmDialog(`Revoke “${name}”?`, "Whatever uses it stops working at once.", "Revoke", () =>
      send("DELETE", `me/tokens/${id}`).then(redraw),
    );
  const detail = dotted(
    scopes.join(", "),
    `made ${day(created_at)}`,
    expires_at && `ends ${day(expires_at)}`,
  );
  return listItem({ title: name, detail, end: button("Revoke", revoke, { tone: "small" }) });
}

function newToken() {
  const offered = Object.entries(SCOPES).filter(
    ([scope]) => scope !== "operate" || me.value.operator,
  );
  const fields = [
    field("Name", h("input", { name: "name", required: true, autocomplete: "off" })),
    h(
      "fieldset",
      "",
      h("legend", "label", "It may"),
      offered.map(([scope, hint]) =>
        choice(inWords(scope), { name: scope, checked: scope === "read" }, hint),
      ),
    ),
    field("It lasts", select(LIFETIMES, "90", { name: "days" })),
  ];
  formDialog("New API token", fields, { action: "Create" }, async ({ name, days, ...scopes }) => {
    const made = await send("POST", "me/tokens", {
      name,
      scopes: Object.keys(scopes),
      expires_in_days: Number(days) || undefined,
    });
    redraw();
    secretDialog("Your new token", "Copy it now. It is not shown again.", made.token);
  });
}
