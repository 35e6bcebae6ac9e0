// Each upload's progress and result.

import { fill, h } from "../lib/dom.js";
import { counted, number } from "../lib/format.js";
import { badge, button, field, iconButton } from "../ui/controls.js";
import { formDialog } from "../ui/dialog.js";
import { icon } from "../ui/icons.js";
import { dotted } from "../ui/page.js";
import { isHeld, sourceIcon, standingBadge } from "../ui/sources.js";
import { forget, isUnfinished, jobs, upload } from "./queue.js";

/** @import { Job } from "./queue.js" */

const MOST_LISTED = 100;

/**
 * @param {(job: Job) => boolean} which
 * @param {AbortSignal} signal
 */
export function uploadList(which, signal) {
  const [summary, list] = [
    h("span", { role: "status" }),
    h("ul", { tabindex: 0, "aria-label": "Uploads" }),
  ];
  const clear = iconButton("close", "Clear this list, and cancel what waits", () =>
    forget((job) => which(job) && (job.state === "waiting" || !isUnfinished(job))),
  );
  const element = h(
    "div",
    { class: "uploads", hidden: true },
    h("div", "uploads-head", summary, clear),
    list,
  );
  /** @type {WeakMap<Job, { key: string, row: HTMLElement }>} */
  const rows = new WeakMap();

  /** @param {Job} job */
  function rowOf(job) {
    const [key, known] = [`${job.state} ${job.sent}`, rows.get(job)];
    if (known?.key === key) return known.row;
    const row = draw(job);
    rows.set(job, { key, row });
    return row;
  }

  let frame = 0;
  function redraw() {
    const mine = jobs.value.filter(which);
    element.hidden = !mine.length;
    fill(summary, summarise(mine));
    const listed = mine.length > 8 ? mine.toSorted((a, b) => urgency(a) - urgency(b)) : mine;
    fill(list, listed.slice(0, MOST_LISTED).map(rowOf));
    frame = 0;
  }
  jobs.follow(() => (frame ||= requestAnimationFrame(redraw)), signal);
  return element;
}

/** @param {Job} job */
function urgency({ state, source }) {
  return source && isHeld(source)
    ? 1
    : { sending: 0, reading: 0, failed: 1, waiting: 2, done: 3 }[state];
}

/** @param {Job[]} all */
function summarise(all) {
  const count = (/** @type {(job: Job) => unknown} */ which) => all.filter(which).length;
  const [left, failed, held] = [
    count(isUnfinished),
    count((job) => job.state === "failed"),
    count((job) => job.source && isHeld(job.source)),
  ];
  return dotted(
    left
      ? `Adding files: ${number(all.length - left)} of ${number(all.length)}`
      : all.length - failed && `${counted(all.length - failed, "file")} added`,
    held && `${number(held)} held for review`,
    failed && `${number(failed)} failed`,
  );
}

/** @param {Job} job */
function draw(job) {
  const { name, source, state, cause } = job;
  const title = source ? h("a", { href: `#/source/${source.revision_id}` }, name) : name;
  const end = {
    waiting: () => h("span", "hint", "Waiting"),
    sending: () => h("progress", { value: job.sent, "aria-label": `Sending ${name}` }),
    reading: () => h("span", "hint working", "Reading"),
    done: () => (source && standingBadge(source)) || h("span", "hint done", icon("check"), "Ready"),
    failed: () => [badge("Failed", "bad"), remedy(job)],
  }[state]();
  return h(
    "li",
    "",
    sourceIcon(name),
    h("div", "item-words", h("bdi", "clipped", title), cause && h("p", "hint", cause)),
    end,
  );
}

/** @param {Job} job */
function remedy(job) {
  /** @param {string} [password] */
  function again(password) {
    forget((other) => other === job);
    upload(job.collection, [{ name: job.name, file: job.file }], password);
  }
  if (!/\.pdf$/i.test(job.name) || !job.cause?.includes("password"))
    return iconButton("retry", "Try again", () => again());
  const input = h("input", {
    type: "password",
    name: "password",
    required: true,
    autocomplete: "off",
  });
  const fields = field("Password", input, "It opens the file once, and is not kept.");
  return button(
    "Unlock",
    () =>
      formDialog("Unlock this PDF", fields, { action: "Unlock" }, ({ password }) =>
        again(password),
      ),
    { tone: "small" },
  );
}
