import { applyTheme } from "./lib/preferences.js";
import { start } from "./shell/start.js";
import { toastFailure } from "./ui/toast.js";

// So a listener need not catch: what it fails at is told, and the page stays as it was.
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  toastFailure(event.reason);
});
// A file that misses its drop zone must not be opened in place of the app.
for (const name of ["dragover", "drop"]) {
  addEventListener(name, (event) => {
    if (event instanceof DragEvent && event.dataTransfer?.types.includes("Files"))
      event.preventDefault();
  });
}

applyTheme();
start();
