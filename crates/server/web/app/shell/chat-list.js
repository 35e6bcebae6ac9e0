import { get, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { download } from "../lib/export.js";
import { prefer } from "../lib/preferences.js";
import { searchBox } from "../ui/controls.js";
import { confirmDialog, nameDialog } from "../ui/dialog.js";
import { loaded, paged } from "../ui/loading.js";
import { menu } from "../ui/menu.js";
import { address, go } from "./router.js";
import { chatsChanged } from "./session.js";

const DAY = 86_400_000;

export function chatList() {
  let search = "";
  const { element, reload } = loaded(async () => {
    const list = h("ul");
    let lastAge = "";
    /** @param {Chat} chat */
    const draw = (chat) => {
      const heading = ageOf(chat) !== lastAge && h("li", "age", (lastAge = ageOf(chat)));
      return [heading, item(chat)];
    };
    const { total, more } = await paged(
      list,
      (offset) => get("chats", { search, offset, limit: 50 }),
      draw,
    );
    return total
      ? [list, more]
      : h("p", "hint", search ? "No chat has these words." : "Your chats will be listed here.");
  }, "chats");

  chatsChanged.onChange(reload);
  address.follow(() => element.querySelectorAll("a").forEach(markIfOpen));
  return [searchBox("Search chats", (words) => ((search = words), reload())), element];
}

/** @param {Chat} chat */
function ageOf({ updated_at }) {
  const days = (new Date().setHours(0, 0, 0, 0) - Date.parse(updated_at)) / DAY;
  if (days <= 0) return "Today";
  if (days <= 1) return "Yesterday";
  return days <= 7 ? "Past week" : "Earlier";
}

/** @param {HTMLAnchorElement} link */
function markIfOpen(link) {
  link.ariaCurrent = link.hash === location.hash ? "page" : null;
}

/** @param {Chat} chat */
function item(chat) {
  const [title, path] = [chat.title || "New chat", `chats/${chat.id}`];
  const link = h(
    "a",
    { class: "place", href: `#/chat/${chat.id}`, title },
    h("span", "clipped", title),
  );
  markIfOpen(link);
  async function rename(/** @type {string} */ name) {
    await send("PATCH", path, { title: name });
    chatsChanged.set(null);
  }
  async function remove() {
    await send("DELETE", path);
    prefer(`scope.${chat.id}`, null);
    chatsChanged.set(null);
    if (link.hash === location.hash) go("#/");
  }
  const warning = `“${title}” and the files attached to it are deleted for good.`;
  return h(
    "li",
    "chat-item",
    link,
    menu(`Actions for ${title}`, () => [
      { label: "Rename", icon: "edit", act: () => nameDialog("Rename chat", title, rename) },
      { label: "Export as Markdown", icon: "download", act: () => download(`${path}/export`) },
      {
        label: "Export as JSON",
        icon: "download",
        act: () => download(`${path}/export?format=json`),
      },
      {
        label: "Delete",
        icon: "trash",
        tone: "harmful",
        act: () => confirmDialog("Delete this chat?", warning, "Delete", remove),
      },
    ]),
  );
}
