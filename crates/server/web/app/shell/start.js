import { failedWith, whenSessionEnds } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { failure } from "../ui/loading.js";
import { frame } from "./frame.js";
import { routeParts, startRouter } from "./router.js";
import { chatsChanged, countWaiting, loadAbilities, loadCollections, loadMe } from "./session.js";

const entrance = () => import("../pages/entrance.js");

/** Shows the app to someone who is signed in, and the way in to anyone else. */
export async function start() {
  try {
    if (routeParts()[0] === "join") return (await entrance()).showEntrance(start);
    await Promise.all([loadMe(), loadAbilities(), loadCollections()]);
  } catch (error) {
    if (failedWith(error, "not_signed_in")) return (await entrance()).showEntrance(start);
    fill(document.body, h("main", "entrance", failure(error, start)));
    return;
  }
  whenSessionEnds(async () => (await entrance()).signInAgain());
  const { element, main } = frame();
  fill(document.body, element);
  startRouter(main);
  // What an operator, a colleague or another tab changed meanwhile.
  document.addEventListener("visibilitychange", () => {
    if (document.hidden) return;
    chatsChanged.set(null);
    Promise.allSettled([loadAbilities(), countWaiting()]);
  });
  await countWaiting();
}
