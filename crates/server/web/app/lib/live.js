/**
 * A value that parts of the page follow.
 * @template Value
 */
export class Live {
  #changes = new EventTarget();

  /** @param {Value} value */
  constructor(value) {
    this.value = value;
  }

  /** @param {Value} value */
  set(value) {
    this.value = value;
    this.#changes.dispatchEvent(new Event("change"));
  }

  /**
   * Calls `show` now, and at each change until `signal` ends.
   * @param {(value: Value) => unknown} show
   * @param {AbortSignal} [signal]
   */
  follow(show, signal) {
    show(this.value);
    this.onChange(show, signal);
  }

  /**
   * @param {(value: Value) => unknown} show
   * @param {AbortSignal} [signal]
   */
  onChange(show, signal) {
    this.#changes.addEventListener("change", () => show(this.value), { signal });
  }
}

/**
 * Calls `act` once calls have paused.
 * @param {() => unknown} act
 */
export function debounced(act, milliseconds = 200) {
  let timer = 0;
  return () => {
    clearTimeout(timer);
    timer = window.setTimeout(act, milliseconds);
  };
}

/** @param {number} milliseconds */
export const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));
