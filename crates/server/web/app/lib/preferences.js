// Choices that this browser keeps: ids and switches, never a name or any text.

/**
 * @template Value
 * @param {string} name
 * @param {Value} usual
 * @returns {Value}
 */
export function preference(name, usual) {
  try {
    return JSON.parse(localStorage.getItem(name) ?? "null") ?? usual;
  } catch {
    return usual;
  }
}

/**
 * @param {string} name
 * @param {unknown} value `null` forgets it.
 */
export function prefer(name, value) {
  try {
    if (value === null) localStorage.removeItem(name);
    else localStorage.setItem(name, JSON.stringify(value));
  } catch {
    // Storage is off or full, and the choice lasts for this visit.
  }
}

export function applyTheme(theme = preference("theme", "system")) {
  document.documentElement.dataset.theme = theme;
}
