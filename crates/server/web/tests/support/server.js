// The real binary, serving from a data folder of its own.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../../../../..", import.meta.url));
const BINARY = resolve(process.env.LAZARET_BINARY ?? join(ROOT, "target/debug/lazaret"));

/** @param {Record<string, string>} settings */
export async function startServer(settings = {}) {
  const home = await mkdtemp(join(tmpdir(), "lazaret-web-"));
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    LAZARET_HOME: home,
    LAZARET_ENCODERS: "off",
    LAZARET_SERVER__LOG: "error",
    ...settings,
  };
  const child = spawn(BINARY, ["serve", "--listen", "127.0.0.1:0"], {
    env,
    cwd: home,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const ended = once(child, "exit");
  async function stop() {
    child.kill("SIGKILL");
    await ended;
    await rm(home, { recursive: true, force: true, maxRetries: 3 });
  }
  for await (const line of createInterface(child.stdout)) {
    const link = /http:\S+#\/join\/\S+/.exec(line)?.[0];
    if (link) return { link, origin: new URL(link).origin, stop };
  }
  await stop();
  throw new Error("the server printed no link");
}
