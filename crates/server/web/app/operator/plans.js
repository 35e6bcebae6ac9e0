// Plans and tenants.

import { getAll, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { inWords, number } from "../lib/format.js";
import { redraw } from "../shell/router.js";
import { button, field, iconButton } from "../ui/controls.js";
import { confirmDialog, formDialog, nameDialog } from "../ui/dialog.js";
import { dotted, listItem, section } from "../ui/page.js";

const METERS = /** @type {const} */ (["questions", "uploads", "images", "tokens"]);

export async function plansTab() {
  /** @type {[Plan[], Named[]]} */
  const [plans, tenants] = await Promise.all([getAll("plans"), getAll("tenants")]);
  const newTenant = () =>
    nameDialog(
      "New tenant",
      "",
      (name) => send("POST", "tenants", { name }).then(redraw),
      "Create",
    );
  const tenant = (/** @type {Named} */ { id, name }) =>
    listItem({
      title: name,
      end:
        tenants.length > 1 &&
        remover(name, `tenants/${id}`, "Only a tenant with no users can be deleted."),
    });
  return [
    section(
      {
        title: "Plans",
        lead: "Caps on what a user may use in a day. Without a plan there are none.",
        actions: button("New plan", () => edit(), { icon: "plus" }),
      },
      plans.length > 0 && h("ul", "list", plans.map(planItem)),
    ),
    section(
      {
        title: "Tenants",
        lead: "Organisations whose data never meets another’s. Most servers need one.",
        actions: button("New tenant", newTenant, { icon: "plus" }),
      },
      h("ul", "list", tenants.map(tenant)),
    ),
  ];
}

/** @type {(name: string, path: string, consequence: string) => Child} */
const remover = (name, path, consequence) =>
  iconButton("trash", `Delete ${name}`, () =>
    confirmDialog(`Delete “${name}”?`, consequence, "Delete", () =>
      send("DELETE", path).then(redraw),
    ),
  );

/** @param {Plan} plan */
function planItem(plan) {
  const caps = METERS.map((meter) => plan[meter] !== null && `${number(plan[meter])} ${meter}`);
  const remove = remover(
    plan.name,
    `plans/${encodeURIComponent(plan.name)}`,
    "Its users then have no caps.",
  );
  return listItem({
    title: plan.name,
    detail: dotted(...caps) || "No caps",
    end: [iconButton("edit", `Edit ${plan.name}`, () => edit(plan)), remove],
  });
}

/** @param {Plan} [plan] */
function edit(plan) {
  const cap = (/** @type {(typeof METERS)[number]} */ meter) =>
    field(
      `${inWords(meter)} a day`,
      h("input", {
        name: meter,
        type: "number",
        min: 0,
        value: plan?.[meter],
        placeholder: "No cap",
      }),
    );
  const fields = [
    field(
      "Name",
      h("input", { name: "name", value: plan?.name, required: true, readonly: Boolean(plan) }),
    ),
    h("div", "side-by-side", METERS.map(cap)),
  ];
  formDialog(plan ? "Edit the plan" : "New plan", fields, { action: "Save" }, (values) => {
    const caps = METERS.map((meter) => [meter, values[meter] ? Number(values[meter]) : null]);
    return send("PUT", "plans", { name: values.name, ...Object.fromEntries(caps) }).then(redraw);
  });
}
