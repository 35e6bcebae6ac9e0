// People who use the app in Chromium, each watched for what no page may do.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";

import axe from "axe-core";
import { chromium } from "playwright-core";

import { ROOT } from "./server.js";

export const PASSWORD = "amber ferry lantern";
export const example = (/** @type {string} */ name) => join(ROOT, "examples", name);

/** With this set, `look` also saves each screen there: wide and light, narrow and dark. */
const SCREENSHOTS = process.env.LAZARET_SCREENSHOTS;
const [DESKTOP, PHONE] = [
  { width: 1360, height: 860 },
  { width: 390, height: 780 },
];

export function startBrowser() {
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"], {
    encoding: "utf8",
  }).trim();
  return chromium.launch({ executablePath, args: ["--disable-background-networking"] });
}

export class Person {
  /**
   * Requests to other origins, script errors, refusals by the content policy, and alerts.
   * @type {string[]}
   */
  faults = [];

  /**
   * @param {import("playwright-core").Page} page
   * @param {string} origin
   */
  constructor(page, origin) {
    this.page = page;
    this.origin = origin;
    page.setDefaultTimeout(30_000);
    page.on(
      "request",
      (request) =>
        new URL(request.url()).origin === origin || this.faults.push(`requested ${request.url()}`),
    );
    page.on("pageerror", (error) => this.faults.push(String(error)));
    page.on(
      "dialog",
      (dialog) => (this.faults.push(`a script said ${dialog.message()}`), dialog.dismiss()),
    );
    page.on("console", (message) => {
      if (message.type() === "error" && !message.text().startsWith("Failed to load resource"))
        this.faults.push(message.text());
    });
  }

  /**
   * @param {import("playwright-core").Browser} browser
   * @param {string} link
   */
  static async arrive(browser, link) {
    const context = await browser.newContext({
      viewport: DESKTOP,
      locale: "en-GB",
      reducedMotion: "reduce",
      permissions: ["clipboard-read", "clipboard-write"],
    });
    const person = new Person(await context.newPage(), new URL(link).origin);
    await person.page.goto(link);
    return person;
  }

  /**
   * @param {string} name
   * @param {string} [email] An invitation brings its own.
   */
  async signUp(name, email) {
    await this.field("Name").fill(name);
    if (email) await this.field("E-mail").fill(email);
    await this.field("Password").fill(PASSWORD);
    await this.press("Create account");
    await this.field("Ask a question").waitFor();
  }

  /** @param {string} label */
  field(label) {
    return this.page.getByLabel(label, { exact: true });
  }

  /** @param {string | RegExp} name */
  press(name) {
    return this.page.getByRole("button", { name, exact: true }).last().click();
  }

  /** @param {string | RegExp} name */
  follow(name) {
    return this.page.getByRole("link", { name }).first().click();
  }

  /** @param {string | RegExp} text */
  sees(text) {
    return this.page.getByText(text).filter({ visible: true }).first().waitFor();
  }

  /** @param {string} hash */
  async open(hash) {
    await this.page.goto(`${this.origin}/${hash}`);
    await this.page.locator("main h1").waitFor({ state: "attached" });
  }

  /**
   * @param {string} button
   * @param {Parameters<import("playwright-core").FileChooser["setFiles"]>[0]} files
   */
  async choose(button, files) {
    const [chooser] = await Promise.all([
      this.page.waitForEvent("filechooser"),
      this.press(button),
    ]);
    await chooser.setFiles(files);
  }

  /** @param {string} question */
  async send(question) {
    await this.field("Ask a question").fill(question);
    await this.page.keyboard.press("Enter");
  }

  /**
   * Asks, and gives the finished reply.
   * @param {string} question
   */
  async ask(question) {
    const reply = this.page.locator(".reply").nth(await this.page.locator(".reply").count());
    await this.send(question);
    await reply.locator(".actions, .callout").waitFor();
    return reply;
  }

  /**
   * Calls the API with this person's session, to set a scene.
   * @param {string} method
   * @param {string} path
   * @param {unknown} [data]
   */
  async call(method, path, data) {
    const response = await this.page.request.fetch(`${this.origin}/api/v1/${path}`, {
      method,
      data,
      headers: { "X-Lazaret-CSRF": "1" },
    });
    assert.ok(response.ok(), await response.text());
    return response.status() === 204 ? null : response.json();
  }

  /**
   * Checks the screen with axe-core, on a desktop in light and on a phone in dark.
   * @param {string} name
   */
  async look(name) {
    const { page } = this;
    await page.locator(".skeleton").first().waitFor({ state: "detached" });
    if (!(await page.evaluate("window.axe !== undefined"))) await page.evaluate(axe.source);
    for (const [viewport, colorScheme] of /** @type {const} */ ([
      [PHONE, "dark"],
      [DESKTOP, "light"],
    ])) {
      await page.setViewportSize(viewport);
      await page.emulateMedia({ colorScheme });
      /** @type {import("axe-core").AxeResults} */
      const { violations } = await page.evaluate(
        "axe.run({ resultTypes: ['violations'], preload: false })",
      );
      const serious = violations.filter(
        ({ impact }) => impact === "serious" || impact === "critical",
      );
      this.faults.push(
        ...serious.map(
          ({ id, nodes }) =>
            `${name}, ${colorScheme}: ${id} at ${nodes.map(({ target }) => target)}`,
        ),
      );
      const spills = await page.evaluate(() =>
        [document.documentElement, ...document.querySelectorAll(".scroller, dialog")].some(
          (box) => box.scrollWidth > box.clientWidth,
        ),
      );
      if (spills) this.faults.push(`${name} is wider than ${viewport.width} pixels`);
      if (SCREENSHOTS) {
        await mkdir(SCREENSHOTS, { recursive: true });
        await page.screenshot({ path: join(SCREENSHOTS, `${name}-${viewport.width}.png`) });
      }
    }
  }

  assertNoFaults() {
    assert.deepEqual(this.faults.splice(0), []);
  }
}
