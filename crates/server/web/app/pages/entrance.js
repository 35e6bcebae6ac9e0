// Signing in and up.

import { BASE, attempt } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { capitalised } from "../lib/format.js";
import { readdress, routeParts } from "../shell/router.js";
import { me } from "../shell/session.js";
import { button, field, form, linkButton } from "../ui/controls.js";
import { dialog } from "../ui/dialog.js";
import { logo } from "../ui/icons.js";
import { loaded } from "../ui/loading.js";
import { describe } from "../ui/toast.js";

/** @typedef {{ open_signup: boolean, providers: string[] }} WaysIn */
/** @typedef {(account: Account) => unknown} Enter */

/** The code in the address only chooses among these, so no link can put its own words here. */
const SETBACKS = new Map([
  ["use_your_password", "This address has an account with a password. Sign in with that."],
  ["rate_limited", "There have been too many tries. Wait a minute, and try again."],
]);

/** @type {(path: string, body?: unknown) => Promise<any>} */
const call = async (path, body) => (await attempt(body ? "POST" : "GET", path, { body })).json();

/** @param {() => unknown} start Runs once someone has signed in. */
export function showEntrance(start) {
  const [name, part] = routeParts();
  const listening = new AbortController();
  addEventListener("hashchange", () => routeParts()[0] === "join" && location.reload(), {
    signal: listening.signal,
  });
  function enter() {
    listening.abort();
    if (name === "join" || name === "sign-in") readdress("#/");
    return start();
  }
  const { element } = loaded(async () => {
    /** @type {WaysIn} */
    const ways = await call("auth");
    /** @param {string | false} [problem] */
    function signIn(problem) {
      const other = button(
        "Create an account",
        () =>
          show(
            signUp(null, "", enter),
            button("Sign in instead", () => signIn(), { tone: "quiet" }),
          ),
        { tone: "quiet" },
      );
      return show(
        heading("Sign in to Lazaret"),
        problem && h("p", "problem", problem),
        signInForm(ways, "", enter),
        ways.open_signup && other,
      );
    }
    if (name !== "join")
      return signIn(
        name === "sign-in" &&
          part &&
          (SETBACKS.get(part) ?? "That provider could not sign you in here."),
      );
    return call("auth/invitation", { invitation: part ?? "" }).then(
      (invitation) =>
        show(signUp(invitation, part, enter), providers(ways, Boolean(invitation.email))),
      (error) => signIn(describe(error)),
    );
  }, "entrance-card");
  /** @param {...Child} content */
  function show(...content) {
    fill(element, content);
    requestAnimationFrame(() => element.querySelector("input")?.focus());
    return content;
  }
  fill(document.body, h("main", "entrance", element));
}

/**
 * @param {string} title
 * @param {string} [lead]
 */
function heading(title, lead) {
  document.title = title;
  return h("header", "", logo(), h("h1", "", title), lead && h("p", "lead", lead));
}

/** @param {string} known */
const emailField = (known) =>
  field(
    "E-mail",
    h("input", {
      name: "email",
      type: "email",
      value: known,
      readonly: Boolean(known),
      required: true,
      autocomplete: "username",
    }),
  );

/**
 * @param {WaysIn} ways
 * @param {string} email
 * @param {Enter} enter
 */
function signInForm(ways, email, enter) {
  const password = h("input", {
    name: "password",
    type: "password",
    required: true,
    autocomplete: "current-password",
    autofocus: Boolean(email),
  });
  const submit = async (/** @type {unknown} */ values) =>
    enter((await call("auth/sign-in", values)).account);
  return [
    form([emailField(email), field("Password", password)], { action: "Sign in" }, submit),
    providers(ways, !email),
  ];
}

/**
 * @param {WaysIn} ways
 * @param {boolean} areOffered
 */
function providers(ways, areOffered) {
  const link = (/** @type {string} */ name) =>
    linkButton(
      `Continue with ${capitalised(name)}`,
      `${BASE}auth/oidc/${encodeURIComponent(name)}`,
    );
  return areOffered && ways.providers.map(link);
}

/**
 * @param {Invitation | null} invitation
 * @param {string} secret
 * @param {Enter} enter
 */
function signUp(invitation, secret, enter) {
  const isFirst = invitation && !invitation.email;
  const fields = [
    field("Name", h("input", { name: "name", required: true, autocomplete: "name" })),
    emailField(invitation?.email ?? ""),
    field(
      "Password",
      h("input", {
        name: "password",
        type: "password",
        required: true,
        minlength: 8,
        autocomplete: "new-password",
      }),
      "At least 8 characters, and hard to guess.",
    ),
  ];
  return [
    isFirst
      ? heading("Welcome to Lazaret", "Make the first account. It runs this server.")
      : heading("Create your account"),
    form(fields, { action: "Create account" }, async (values) =>
      enter((await call("auth/sign-up", { ...values, invitation: secret || undefined })).account),
    ),
  ];
}

/**
 * Asks over the page, which stays as it is. Ends when the same person is signed in again.
 * @returns {Promise<void>}
 */
export async function signInAgain() {
  /** @type {WaysIn} */
  const ways = await call("auth");
  return new Promise((done) => {
    const content = (/** @type {() => void} */ close) => {
      /** @type {Enter} */
      function enter({ id }) {
        if (id !== me.value.id) return location.replace("/");
        made.returnValue = "signed in";
        close();
        return done();
      }
      const elsewhere = providers(ways, true) || [];
      // A provider's pages open in another tab, so that this one keeps what was typed.
      elsewhere.forEach((link) => (link.target = "_blank"));
      const onFocus = () => made.open && call("me").then(enter, () => {});
      addEventListener("focus", onFocus);
      return [
        h("p", "", "Sign in to go on. What you typed is still here."),
        signInForm(ways, me.value.email, enter),
        elsewhere,
        button("Use another account", () => location.replace("/"), { tone: "quiet" }),
      ];
    };
    const made = dialog("Your session has ended", content, { closable: false });
    made.classList.add("screening");
    made.addEventListener("close", () => made.returnValue || location.replace("/"));
  });
}
