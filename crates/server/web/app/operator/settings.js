import { get, send } from "../lib/api.js";
import { redraw } from "../shell/router.js";
import { loadAbilities } from "../shell/session.js";
import { toast } from "../ui/toast.js";

export const STAGES = {
  read_only: ["Read only", "Questions are answered, and no note is drafted."],
  drafts: ["Drafts", "Notes are drafted and shown, but cannot be saved."],
  notes: ["Notes", "A note is saved once its user has approved the exact words."],
};

/** @returns {Promise<ControlsVersion>} */
export const presentSettings = () => get("settings");

/**
 * Makes a new version. All else is read afresh, so that another operator's change stays.
 * @param {Partial<Controls>} change
 * @param {string} [model_key]
 */
export async function changeSettings(change, model_key) {
  const { controls } = await presentSettings();
  await send("PUT", "settings", { controls: { ...controls, ...change }, model_key });
  await settingsChanged();
}

export async function settingsChanged() {
  await loadAbilities();
  toast("Saved, and in force now");
  redraw();
}
