// Every version of the settings, and the way back to one.

import { getAll, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted, moment } from "../lib/format.js";
import { badge, button } from "../ui/controls.js";
import { confirmDialog } from "../ui/dialog.js";
import { dotted, listItem } from "../ui/page.js";
import { STAGES, settingsChanged } from "./settings.js";
import { userNames } from "./users.js";

export async function historyTab() {
  /** @type {[ControlsVersion[], (id: string | null) => string]} */
  const [versions, nameOf] = await Promise.all([getAll("settings/versions"), userNames()]);
  /** @type {(version: ControlsVersion, index: number) => Child} */
  function draw({ number, changed_at, changed_by, controls, policy_version }, index) {
    const earlier = versions[index + 1] ? inFull(versions[index + 1].controls) : [];
    const changes = inFull(controls).filter((line) => !earlier.includes(line));
    const restore = () => send("POST", `settings/versions/${number}/restore`).then(settingsChanged);
    const ask = () =>
      confirmDialog(
        `Go back to version ${number}?`,
        `${inFull(controls).join(". ")}.`,
        "Go back",
        restore,
      );
    return listItem({
      title: number ? changes.join("; ") || "A new key, or no change" : "As the server was new",
      detail: dotted(
        `Version ${number}`,
        changed_at && `${nameOf(changed_by)}, ${moment(changed_at)}`,
        policy_version && `policy ${policy_version}`,
      ),
      end: index ? button("Go back to this", ask, { tone: "small" }) : badge("In force", "good"),
    });
  }
  return h("ul", "list", versions.map(draw));
}

/** @param {Controls} controls */
function inFull({ model, stage, tools_off, screen, keep_prompts_days }) {
  return [
    `Model: ${model ? dotted(model.name, model.url, model.window !== null && counted(model.window, "token")) : "as in the settings file"}`,
    `Stage: ${STAGES[stage][0].toLowerCase()}`,
    `Tools off: ${tools_off.join(", ") || "none"}`,
    `Screen: ${screen === null ? "as in the settings file" : screen ? "on" : "off"}`,
    `Prompts kept: ${keep_prompts_days ? counted(keep_prompts_days, "day") : "none"}`,
  ];
}
