import { get } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { counted, shortName } from "../lib/format.js";
import { debounced } from "../lib/live.js";
import { readdress } from "../shell/router.js";
import { abilities } from "../shell/session.js";
import { disclosure, iconButton } from "../ui/controls.js";
import { sourceIcon, standingBadge } from "../ui/sources.js";
import { acceptDrops } from "../uploads/files.js";
import { uploadList } from "../uploads/list.js";
import { forget, isUnfinished, jobs, upload } from "../uploads/queue.js";
import { composer } from "./composer.js";
import { Conversation } from "./conversation.js";
import { addToLibrary, libraryIsEmpty, welcome } from "./welcome.js";

/** @type {View} */
export async function chatView([id], signal) {
  const conversation = id ? await Conversation.open(id) : new Conversation(null);
  if (!id) conversation.chat.follow((chat) => chat && readdress(`#/chat/${chat.id}`), signal);
  return draw(conversation, signal);
}

/** @type {View} */
export function temporaryView(_, signal) {
  const conversation = new Conversation(null, true);
  signal.addEventListener("abort", () => conversation.discard());
  addEventListener("pagehide", () => conversation.discard(), { signal });
  return draw(conversation, signal);
}

/**
 * @param {Conversation} conversation
 * @param {AbortSignal} signal
 */
function draw(conversation, signal) {
  const { chat, turns, running, isTemporary } = conversation;
  const heading = h("h1", "unseen");
  turns.follow(([first]) => {
    const title = isTemporary
      ? "Temporary chat"
      : chat.value?.title || first?.question.slice(0, 60) || "New chat";
    document.title = `${title} · Lazaret`;
    fill(heading, title);
  }, signal);

  /** @param {import("../uploads/files.js").Picked[]} files */
  async function attach(files) {
    // Files that open a chat are what it is about, unless collections were chosen too.
    if (!turns.value.length && !conversation.choices.value.collections)
      conversation.choices.change({ collections: [] });
    upload((await conversation.kept()).attachments, files);
  }
  const isShown = (/** @type {{ collection: string }} */ { collection }) =>
    collection === chat.value?.attachments ||
    conversation.choices.inScope().some(({ id }) => id === collection);
  running.follow((now) => now && forget((job) => isShown(job) && !isUnfinished(job)), signal);

  const { greeting, hints } = welcome(conversation, signal);
  const scroller = h("div", "scroller", heading, greeting, conversation.element);
  const toEnd = iconButton("down", "Go to the end", () =>
    scroller.scrollTo({ top: scroller.scrollHeight, behavior: "smooth" }),
  );
  toEnd.classList.add("to-end");
  toEnd.hidden = true;
  scroller.addEventListener(
    "scroll",
    () => (toEnd.hidden = scroller.scrollHeight - scroller.scrollTop < 1.6 * scroller.clientHeight),
  );

  const dock = h(
    "div",
    "dock",
    toEnd,
    uploadList(isShown, signal),
    attachments(conversation, signal),
    composer(conversation, attach, signal),
    h("p", "footnote", footnote(isTemporary)),
  );
  const element = h("div", "chat", scroller, dock, hints);
  turns.follow((all) => element.classList.toggle("fresh", !all.length), signal);
  running.follow((now) => element.classList.toggle("answering", Boolean(now)), signal);
  requestAnimationFrame(() => turns.value.at(-1)?.element.scrollIntoView({ block: "start" }));
  const startsLibrary = () => libraryIsEmpty() && !chat.value && !isTemporary;
  return acceptDrops(element, (files) => (startsLibrary() ? addToLibrary(files) : attach(files)));
}

/** @param {boolean} isTemporary */
function footnote(isTemporary) {
  const { model, model_is_local } = abilities.value;
  const who = model
    ? `Written by ${model}${model_is_local ? ", a local model" : ""}`
    : "No model is connected, so answers are exact quotes and totals";
  return isTemporary ? `This chat is not kept. ${who}.` : `${who}.`;
}

/**
 * The files that belong to this chat alone.
 * @param {Conversation} conversation
 * @param {AbortSignal} signal
 */
function attachments({ chat, running }, signal) {
  const element = h("div", "attached");
  const reload = debounced(async () => {
    if (!chat.value || running.value || jobs.value.some(isUnfinished)) return;
    /** @type {Page<Source> | null} */
    const listed = await get(`collections/${chat.value.attachments}/sources`).catch(() => null);
    // Nobody asked for this list, so a failure leaves the last one standing.
    if (!listed) return;
    const { items, total } = listed;
    const chip = (/** @type {Source} */ source) =>
      h(
        "a",
        { class: "chip", href: `#/source/${source.revision_id}` },
        sourceIcon(source.source),
        h("bdi", "clipped", shortName(source.source)),
        standingBadge(source),
      );
    const chips = () => h("div", "chips", items.map(chip));
    fill(
      element,
      total > 3 ? disclosure(`${counted(total, "file")} attached`, chips) : total > 0 && chips(),
    );
  }, 50);
  jobs.follow(reload, signal);
  running.follow(reload, signal);
  return element;
}
