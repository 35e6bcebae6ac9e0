import { abilities, me } from "../shell/session.js";
import { empty, loaded } from "../ui/loading.js";
import { page, tabs } from "../ui/page.js";
import { auditTab } from "./audit.js";
import { historyTab } from "./history.js";
import { modelTab } from "./model.js";
import { plansTab } from "./plans.js";
import { policyTab } from "./policy.js";
import { usersTab } from "./users.js";

const LABELS = {
  model: "Model",
  policy: "Tools and notes",
  history: "History",
  users: "Users",
  plans: "Plans and tenants",
  audit: "Audit log",
};

/** @type {Record<string, (part?: string) => Promise<Child>>} */
const TABS = {
  model: modelTab,
  policy: policyTab,
  history: historyTab,
  users: usersTab,
  plans: plansTab,
  audit: auditTab,
};

/** @type {View} */
export function view([wanted, part]) {
  const title = "Server settings";
  if (!me.value.operator) return page({ title }, empty("lock", "Only an operator can open this"));
  const tab = Object.hasOwn(TABS, wanted) ? wanted : "model";
  return page(
    { title, lead: `Lazaret ${abilities.value.version}` },
    tabs("#/operator", LABELS, tab),
    loaded(() => TABS[tab](part), "stack loose").element,
  );
}
