import { svg } from "../lib/dom.js";

const RING = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18";
const SHEET = "M13.5 3H7a2 2 0 0 0-2 2v14a2 2 0 0 0 2 2h10a2 2 0 0 0 2-2V8.5zM13.5 3v5.5H19";

const PATHS = {
  attach:
    "M19 11.5 12 18.5a4.6 4.6 0 0 1-6.5-6.5l7.3-7.3a3.1 3.1 0 0 1 4.4 4.4L10 16.3a1.5 1.5 0 0 1-2.2-2.1L14.5 7.5",
  chat: "M6 4h12a3 3 0 0 1 3 3v7a3 3 0 0 1-3 3h-7l-5 4v-4a3 3 0 0 1-3-3V7a3 3 0 0 1 3-3",
  check: "m5 12.5 4.5 4.5L19 7.5",
  clock: `${RING}M12 7.5V12l3 2`,
  close: "M6 6l12 12M18 6 6 18",
  copy: "M10 8h8a2 2 0 0 1 2 2v8a2 2 0 0 1-2 2h-8a2 2 0 0 1-2-2v-8a2 2 0 0 1 2-2M15.5 4H6a2 2 0 0 0-2 2v9.5",
  down: "m6.5 9.5 5.5 5.5 5.5-5.5",
  download: "M12 4v11m-4.5-4.5L12 15l4.5-4.5M5 20h14",
  edit: "m4 20 1-4.5L16 4.5a2.47 2.47 0 0 1 3.5 3.5l-11 11zM14 6.5l3.5 3.5",
  expand: "M14 4h6v6M20 4l-7 7M10 20H4v-6M4 20l7-7",
  file: `${SHEET}M9 13h6M9 17h4`,
  flag: "M6 21V4h13l-3 4.5 3 4.5H6",
  folder: "M3 7a2 2 0 0 1 2-2h4l2.5 2.5H19a2 2 0 0 1 2 2V17a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2z",
  globe: `${RING}M3 12h18M12 3c-5 5-5 13 0 18 5-5 5-13 0-18`,
  hidden: "M3 11c4.5 6 13.5 6 18 0M6.5 14 5 16.5M12 15.5v3M17.5 14l1.5 2.5",
  image:
    "M5 4h14a2 2 0 0 1 2 2v12a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2V6a2 2 0 0 1 2-2M3 17l5.5-5.5L17 20M14 17l3-3 4 4M15.5 9h.01",
  inbox: "M3 13l3-8h12l3 8v4a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2zM3 13h5l1.5 2.5h5L16 13h5",
  info: `${RING}M12 11v5.5M12 7.7h.01`,
  leave: "M10 4H6a2 2 0 0 0-2 2v12a2 2 0 0 0 2 2h4M10 12h10m-4-4 4 4-4 4",
  left: "M14.5 6.5 9 12l5.5 5.5",
  lock: "M7 11h10a2 2 0 0 1 2 2v5a2 2 0 0 1-2 2H7a2 2 0 0 1-2-2v-5a2 2 0 0 1 2-2M8 11V8a4 4 0 0 1 8 0v3",
  mail: "M5 5h14a2 2 0 0 1 2 2v10a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2V7a2 2 0 0 1 2-2M3.5 7.5 12 13l8.5-5.5",
  memory: "M7 4h10a1 1 0 0 1 1 1v15l-6-4-6 4V5a1 1 0 0 1 1-1",
  menu: "M4 7h16M4 12h16M4 17h10",
  more: "M5 11.5a.5.5 0 1 0 0 1 .5.5 0 0 0 0-1M12 11.5a.5.5 0 1 0 0 1 .5.5 0 0 0 0-1M19 11.5a.5.5 0 1 0 0 1 .5.5 0 0 0 0-1",
  note: "M7 3h10a2 2 0 0 1 2 2v14a2 2 0 0 1-2 2H7a2 2 0 0 1-2-2V5a2 2 0 0 1 2-2M9 3v18M12.5 8H16",
  people:
    "M9 5a3.5 3.5 0 1 0 0 7 3.5 3.5 0 0 0 0-7M3 20c1-6 11-6 12 0M16 5.5a3.3 3.3 0 0 1 0 6M18 15.5c1.6.7 2.6 2.2 3 4.5",
  person: "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8M5 20.5c1-7 13-7 14 0",
  plus: "M12 5v14M5 12h14",
  retry: "M19.5 12a7.5 7.5 0 1 1-2.7-5.8L19.5 9M19.5 4v5h-5",
  right: "M9.5 6.5 15 12l-5.5 5.5",
  search: "M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13M15.5 15.5 20 20",
  send: "M12 19V5M6 11l6-6 6 6",
  sliders:
    "M4 8h9m4 0h3M15 6a2 2 0 1 0 0 4 2 2 0 0 0 0-4M4 16h3m4 0h9M9 14a2 2 0 1 0 0 4 2 2 0 0 0 0-4",
  stop: "M8 8h8v8H8zM10 10h4v4h-4zM11.5 12h1",
  table:
    "M5 4h14a2 2 0 0 1 2 2v12a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2V6a2 2 0 0 1 2-2M3 9.5h18M3 14.7h18M9.5 9.5V20",
  trash: "M4 7h16M9.5 7V4h5v3M6 7l1 13h10l1-13M10 11v5M14 11v5",
  upload: "M12 15V4M7.5 8.5 12 4l4.5 4.5M5 20h14",
  warning: "M12 4 2.5 20h19zM12 10v4.5M12 17.3h.01",
};

/** @typedef {keyof typeof PATHS} Icon */

/** @param {Icon} name */
export function icon(name) {
  return svg(
    "svg",
    { class: "icon", viewBox: "0 0 24 24", "aria-hidden": true },
    svg("path", { d: PATHS[name] }),
  );
}

/** The signal flag L, which a ship in quarantine flies in harbour. */
export function logo() {
  return svg(
    "svg",
    { class: "logo", viewBox: "0 0 2 2", "aria-hidden": true },
    svg("path", { d: "M1 0h1v1H0v1h1z" }),
  );
}
