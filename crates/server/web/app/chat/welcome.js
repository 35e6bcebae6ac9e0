// What a chat shows before its first question: on a first visit, the way to a first answer.

import { send } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { abilities, collections, loadCollections, me } from "../shell/session.js";
import { button, linkButton } from "../ui/controls.js";
import { icon, logo } from "../ui/icons.js";
import { pickFiles } from "../uploads/files.js";
import { upload } from "../uploads/queue.js";

export const libraryIsEmpty = () => collections.value.every(({ files }) => !files);

/** @param {import("../uploads/files.js").Picked[]} files */
export async function addToLibrary(files) {
  const own = collections.value.find(({ role, shared }) => role === "owner" && !shared);
  const { id } = own ?? (await send("POST", "collections", { name: "My documents" }));
  await loadCollections();
  upload(id, files);
}

/**
 * @param {import("./conversation.js").Conversation} conversation
 * @param {AbortSignal} signal
 */
export function welcome({ isTemporary, choices, chat }, signal) {
  const greeting = h("div", "greeting");
  function greet() {
    const files =
      choices.value.sources.length || choices.inScope().reduce((sum, each) => sum + each.files, 0);
    if (isTemporary) {
      fill(
        greeting,
        icon("clock"),
        h("h2", "", "Temporary chat"),
        h(
          "p",
          "",
          "It is not saved. It is gone when you leave it, and files that you attach go within about an hour even if you stay.",
        ),
      );
    } else if (libraryIsEmpty() && !chat.value) {
      fill(
        greeting,
        logo(),
        h("h2", "", "Start with your documents"),
        h("p", "", "Each one is checked for hidden text and planted instructions as it comes in."),
        dropZone(addToLibrary),
      );
    } else {
      const origins = [files && counted(files, "file"), chat.value && "what you attach"]
        .filter(Boolean)
        .join(" and ");
      const over = origins
        ? `Answers come from ${origins}, with the quotes to show it.`
        : "No files are in scope.";
      fill(greeting, logo(), h("h2", "", "What would you like to know?"), h("p", "", over));
    }
  }
  collections.follow(greet, signal);
  choices.onChange(greet, signal);
  chat.onChange(greet, signal);
  return { greeting, hints: h("div", "hints", !abilities.value.model && whatAModelAdds()) };
}

/** @param {import("../uploads/files.js").Take} take */
export function dropZone(take) {
  return h(
    "div",
    "drop-zone",
    h("p", "strong", "Drop files or a folder here"),
    h("p", "hint", "PDF, Office documents, spreadsheets, web pages, mail, images and archives"),
    h(
      "div",
      "buttons",
      button("Choose files", () => pickFiles(take), { icon: "upload", tone: "primary" }),
      button("Choose a folder", () => pickFiles(take, { folder: true })),
    ),
  );
}

function whatAModelAdds() {
  const words = "A model would add written answers and summaries, harder sums, and charts.";
  return h(
    "div",
    "callout",
    icon("info"),
    h("p", "", words, !me.value.operator && " Your operator can connect one."),
    me.value.operator && linkButton("Connect a model", "#/operator/model", { tone: "small" }),
  );
}
