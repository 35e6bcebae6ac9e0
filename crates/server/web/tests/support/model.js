// A scripted model behind OpenAI's chat completions, on loopback.

import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/**
 * @typedef {object} Call
 * @property {string} system
 * @property {string} question
 * @property {(words: string) => string} cite The numbers, as `[3]`, of the sentences with these words.
 * @property {(words: string) => number} sourceOf The number of the source with these words.
 * @property {(text: string) => void} say Sends text ahead of what the script returns.
 */

/** @param {(call: Call) => string | Promise<string>} script */
export async function startModel(script) {
  /** @type {string[]} */
  const seen = [];
  const server = createServer(async (request, response) => {
    const { messages } = /** @type {{ messages: { role: string, content: unknown }[] }} */ (
      await json(request)
    );
    seen.push(JSON.stringify(messages));
    const last = (/** @type {string} */ role) =>
      String(messages.findLast((message) => message.role === role)?.content ?? "");
    /** @type {(delta: object, finish_reason?: string) => void} */
    const frame = (delta, finish_reason) =>
      void response.write(`data: ${JSON.stringify({ choices: [{ delta, finish_reason }] })}\n\n`);
    const say = (/** @type {string} */ content) => frame({ content });
    const cite = (/** @type {string} */ words) =>
      last("user")
        .split("\n")
        .filter((line) => line.startsWith("[") && line.includes(words))
        .map((line) => line.split(" ")[0])
        .join("");
    response.setHeader("content-type", "text/event-stream");
    const question =
      [...last("user").matchAll(/<question>(.*?)<\/question>/gs)].at(-1)?.[1] ?? last("user");
    const sourceOf = (/** @type {string} */ words) =>
      parseInt(
        last("user")
          .split("<source ")
          .slice(1)
          .find((part) => part.includes(words)) ?? "0",
      );
    say(await script({ system: last("system"), question, cite, sourceOf, say }));
    frame({}, "stop");
    response.end("data: [DONE]\n\n");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  return {
    url: `http://127.0.0.1:${port}/v1`,
    saw: (/** @type {string} */ words) => seen.some((call) => call.includes(words)),
    stop: () => (server.closeAllConnections(), server.close()),
  };
}

/**
 * Answers about the files in examples/ as a good model would.
 * @param {Call} call
 */
export function aboutTheExamples({ system, question, cite, sourceOf }) {
  const isAboutRevenue = /revenue/i.test(question);
  if (system.includes("SQLite SELECT")) {
    return isAboutRevenue
      ? "SELECT Route, SUM(Revenue) AS Revenue FROM sales GROUP BY Route ORDER BY 2 DESC"
      : "NONE";
  }
  if (isAboutRevenue) {
    const chart = { type: "chart", kind: "bar", title: "Revenue by route", result: "R1" };
    return `{R1.1.1} earned most, with €{R1.1.2}.\n\n\`\`\`widget\n${JSON.stringify(chart)}\n\`\`\``;
  }
  if (/rent/i.test(question)) {
    const body = `The rent is **€42,000 a year**, paid quarterly in advance ${cite("42,000")}. It rises each April with the consumer price index, by no more than 4% ${cite("each April")}.`;
    return body + note(system, { title: "The rent", body, sources: [sourceOf("42,000")] });
  }
  if (/close/i.test(question)) return `The ticket hall closes at 17:30 ${cite("17:30")}.`;
  return "The sources don't say. [0]";
}

/**
 * The block that proposes a note, if the instructions ask for one.
 * @param {string} system
 * @param {{ title: string, body: string, sources: number[] }} proposal
 */
export function note(system, proposal) {
  const json = JSON.stringify({ action: "save_note", notebook: "chosen", ...proposal });
  return system.includes("save_note") ? `\n\n\`\`\`note\n${json}\n\`\`\`` : "";
}
