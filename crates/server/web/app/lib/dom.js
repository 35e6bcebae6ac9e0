// The one way that elements are made. Text only ever becomes a text node.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Props} [props]
 * @param {...Child} children
 */
export function h(tag, props = {}, ...children) {
  return fill(dress(document.createElement(tag), props), children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Props} [props]
 * @param {...Child} children
 */
export function svg(tag, props = {}, ...children) {
  return fill(dress(document.createElementNS("http://www.w3.org/2000/svg", tag), props), children);
}

/**
 * Replaces all that is in `element`.
 * @template {Element} Parent
 * @param {Parent} element
 * @param {...Child} children
 */
export function fill(element, ...children) {
  element.replaceChildren(fragment(children));
  return element;
}

/** @param {Child} child */
export function fragment(child, into = document.createDocumentFragment()) {
  if (Array.isArray(child)) child.forEach((each) => fragment(each, into));
  else if (child instanceof Node) into.append(child);
  else if (child || child === 0) into.append(String(child));
  return into;
}

/**
 * @template {HTMLElement | SVGElement} Made
 * @param {Made} element
 * @param {Props} props
 */
function dress(element, props) {
  for (const [name, value] of Object.entries(
    typeof props === "string" ? { class: props || null } : props,
  )) {
    if (value == null) continue;
    if (name.startsWith("on")) {
      element.addEventListener(name.slice(2), /** @type {EventListener} */ (value));
    } else if (name === "style") {
      for (const [property, setting] of Object.entries(value))
        element.style.setProperty(property, setting);
    } else if (typeof value === "boolean" && !name.startsWith("aria-")) {
      element.toggleAttribute(name, value);
    } else {
      element.setAttribute(name, String(value));
    }
  }
  return element;
}

let ids = 0;

export function uniqueId() {
  return `id-${++ids}`;
}

/**
 * Whether the screen is as narrow as a phone's. The style sheets use the same width.
 */
export const narrow = matchMedia("(max-width: 820px)");
