// Sends files a few at a time, and follows each until it can be searched. It outlives any page.

import { ApiError, BASE, OUR_PAGE, get, signedIn } from "../lib/api.js";
import { Live, pause } from "../lib/live.js";
import { abilities, sourcesChanged } from "../shell/session.js";
import { describe } from "../ui/toast.js";

/**
 * @typedef {object} Job
 * @property {string} collection
 * @property {string} name
 * @property {File} file
 * @property {"waiting" | "sending" | "reading" | "done" | "failed"} state
 * @property {number} sent From 0 to 1.
 * @property {string} [password]
 * @property {string} [cause]
 * @property {Source} [source]
 */

const AT_ONCE = 4;

export const jobs = new Live(/** @type {Job[]} */ ([]));

/** @param {Job} job */
export const isUnfinished = ({ state }) => state !== "done" && state !== "failed";

let running = 0;

addEventListener("beforeunload", (event) => {
  if (jobs.value.some(({ state }) => state === "waiting" || state === "sending"))
    event.preventDefault();
});

/**
 * @param {string} collection
 * @param {import("./files.js").Picked[]} files
 * @param {string} [password]
 */
export function upload(collection, files, password) {
  const added = files.map(
    (picked) => /** @type {Job} */ ({ ...picked, collection, password, state: "waiting", sent: 0 }),
  );
  jobs.set([...jobs.value, ...added]);
  while (running < AT_ONCE && jobs.value.some(({ state }) => state === "waiting")) work();
}

/** @param {(job: Job) => boolean} which */
export function forget(which) {
  jobs.set(jobs.value.filter((job) => !which(job)));
}

/**
 * Ends when nothing is on its way into these collections.
 * @param {string[]} collections
 * @param {AbortSignal} signal
 * @param {(left: number) => void} tell
 */
export async function uploadsDone(collections, signal, tell) {
  for (;;) {
    const left = jobs.value.filter(
      (job) => isUnfinished(job) && collections.includes(job.collection),
    );
    if (!left.length) return;
    tell(left.length);
    await pause(150);
    signal.throwIfAborted();
  }
}

async function work() {
  running++;
  for (let job; (job = jobs.value.find(({ state }) => state === "waiting"));) {
    const current = job;
    await carry(current).catch((error) =>
      update(current, { state: "failed", cause: describe(error) }),
    );
    current.password = undefined;
  }
  if (--running === 0) await sourcesChanged();
}

/**
 * @param {Job} job
 * @param {Partial<Job>} change
 */
function update(job, change) {
  Object.assign(job, change);
  jobs.set(jobs.value);
}

/** @param {Job} job */
async function carry(job) {
  update(job, { state: "sending" });
  const largest = abilities.value.largest_file_mb;
  if (job.file.size > largest * 1e6) {
    throw new ApiError({
      code: "too_large",
      message: `it passes the limit of ${largest} MB for a file`,
    });
  }
  let sent = await signedIn(() => post(job));
  update(job, { state: "reading" });
  for (
    let wait = 40;
    sent.stage === "queued" || sent.stage === "reading";
    wait = Math.min(wait * 1.5, 1500)
  ) {
    await pause(wait);
    sent = await get(`uploads/${sent.id}`);
  }
  if (sent.stage === "failed")
    throw new ApiError({ code: "unreadable", message: sent.cause ?? "it could not be read" });
  update(job, { source: await get(`sources/${sent.source}`), state: "done" });
}

/**
 * Not `fetch`, which tells nothing of a body's progress.
 * @param {Job} job
 * @returns {Promise<Upload>}
 */
function post(job) {
  return new Promise((done, fail) => {
    const call = new XMLHttpRequest();
    call.open(
      "POST",
      `${BASE}collections/${job.collection}/uploads?${new URLSearchParams({ name: job.name })}`,
    );
    const password = job.password ? { "X-Pdf-Password": encodeURIComponent(job.password) } : {};
    for (const [name, value] of Object.entries({ ...OUR_PAGE, ...password }))
      call.setRequestHeader(name, value);
    call.responseType = "text";
    call.upload.onprogress = ({ loaded, total }) =>
      update(job, { sent: total ? loaded / total : 1 });
    call.onerror = () => fail(ApiError.unreachable());
    call.onload = () =>
      call.status === 202
        ? done(JSON.parse(call.response))
        : fail(ApiError.of(call.status, call.response));
    call.send(job.file);
  });
}
