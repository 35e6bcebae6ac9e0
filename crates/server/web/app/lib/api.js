// Calls the API, and renews an expired session unnoticed.

import { pause } from "./live.js";

export const BASE = "/api/v1/";
export const OUR_PAGE = { "X-Lazaret-CSRF": "1" };

export class ApiError extends Error {
  /** @param {Problem} problem */
  constructor({ code, message, request_id }) {
    super(message);
    this.code = code;
    this.requestId = request_id;
  }

  /**
   * @param {number} status
   * @param {string} body
   */
  static of(status, body) {
    try {
      return new ApiError(JSON.parse(body).error);
    } catch {
      return new ApiError({
        code: "gateway",
        message: `the server did not answer (status ${status})`,
      });
    }
  }

  static unreachable() {
    return new ApiError({
      code: "unreachable",
      message: "the server cannot be reached; check your connection",
    });
  }
}

/**
 * @param {unknown} error
 * @param {string} code
 */
export const failedWith = (error, code) => error instanceof ApiError && error.code === code;

/** @typedef {{ body?: unknown, signal?: AbortSignal, accept?: string, keepalive?: boolean }} Call */

/**
 * One try, with whatever session there is.
 * @param {string} method
 * @param {string} path
 * @param {Call} call
 */
export async function attempt(method, path, { body, signal, keepalive, accept = "*/*" } = {}) {
  const headers = { ...OUR_PAGE, Accept: accept, "Content-Type": "application/json" };
  const response = await fetch(BASE + path, {
    method,
    headers,
    signal,
    keepalive,
    body: JSON.stringify(body),
  }).catch((error) => {
    throw signal?.aborted ? error : ApiError.unreachable();
  });
  if (!response.ok) throw ApiError.of(response.status, await response.text());
  return response;
}

/** @type {(() => Promise<void>) | undefined} */
let signInAgain;
/** @type {Promise<void> | undefined} */
let renewal;

/** @param {() => Promise<void>} ask Ends when the person has signed in again. */
export function whenSessionEnds(ask) {
  signInAgain = ask;
}

/** A refresh token works once, and a second use ends the session. So tabs take turns. */
async function renew() {
  const refresh = () =>
    attempt("GET", "me").catch(() => attempt("POST", "auth/refresh", { body: {} }));
  try {
    if (navigator.locks) await navigator.locks.request("lazaret-refresh", refresh);
    // Over plain HTTP there are no locks, and tabs that wake together can only spread out.
    else await pause(Math.random() * 1500).then(refresh);
  } catch (error) {
    if (!signInAgain || !failedWith(error, "not_signed_in")) throw error;
    await signInAgain();
  }
}

/**
 * Does `work`, and again once the session is renewed if it had expired.
 * @template Result
 * @param {() => Promise<Result>} work
 */
export async function signedIn(work) {
  try {
    return await work();
  } catch (error) {
    if (!failedWith(error, "not_signed_in")) throw error;
    await (renewal ??= renew().finally(() => (renewal = undefined)));
    return work();
  }
}

/** @type {typeof attempt} */
export const request = (method, path, call) => signedIn(() => attempt(method, path, call));

/**
 * @param {string} path
 * @param {Record<string, string | number | undefined>} query Empty values are left out.
 * @returns {Promise<any>}
 */
export async function get(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== "");
  const search = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  return (await request("GET", given.length ? `${path}?${search}` : path)).json();
}

/**
 * @param {"POST" | "PUT" | "PATCH" | "DELETE"} method
 * @param {string} path
 * @param {unknown} [body]
 * @returns {Promise<any>}
 */
export async function send(method, path, body) {
  const response = await request(method, path, { body });
  return response.status === 204 ? undefined : response.json();
}

/**
 * The items of every page.
 * @param {string} path
 * @returns {Promise<any[]>}
 */
export async function getAll(path) {
  const all = [];
  for (;;) {
    /** @type {Page<unknown>} */
    const { items, total } = await get(path, { offset: all.length, limit: 1000 });
    all.push(...items);
    if (!items.length || all.length >= total) return all;
  }
}
