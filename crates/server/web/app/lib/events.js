import { ApiError, request } from "./api.js";

/**
 * Posts `body`, and gives the server-sent events of the reply as they come.
 * @param {string} path
 * @param {unknown} body
 * @param {AbortSignal} signal
 * @returns {AsyncGenerator<AnswerEvent>}
 */
export async function* events(path, body, signal) {
  const response = await request("POST", path, { body, signal, accept: "text/event-stream" });
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  while (reader) {
    const { value, done } = await reader.read().catch((error) => {
      throw signal.aborted ? error : ApiError.unreachable();
    });
    if (done) return;
    const frames = (rest + value).split("\n\n");
    rest = frames.pop() ?? "";
    for (const lines of frames.map((frame) => frame.split("\n"))) {
      const [name, data] = ["event:", "data:"].map((field) =>
        lines
          .find((line) => line.startsWith(field))
          ?.slice(field.length)
          .trim(),
      );
      if (name && data) yield /** @type {AnswerEvent} */ ({ name, data: JSON.parse(data) });
    }
  }
}
