// Making and finding elements. Text only ever goes in as text nodes, so a name is never markup.

/** @typedef {Record<string, string | number | boolean>} Attributes `--name` sets a CSS variable */
/** @typedef {Node | string} Child */

/**
 * @template {HTMLElement | SVGElement} T
 * @param {T} element
 * @param {Attributes} attributes
 */
export function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("--")) {
      element.style.setProperty(name, String(value));
    } else {
      element.setAttribute(name, String(value));
    }
  }
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function html(tag, attributes = {}, ...children) {
  const element = set(document.createElement(tag), attributes);
  element.append(...children);
  return element;
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  const element = set(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);
  element.append(...children);
  return element;
}

/**
 * A drawing that stretches to fill its box, hidden from screen readers.
 * @param {string} viewBox
 * @param {Child[]} children
 */
export const drawing = (viewBox, ...children) =>
  svg("svg", { viewBox, preserveAspectRatio: "none", "aria-hidden": true }, ...children);

/**
 * @param {ParentNode} root
 * @param {string} selector
 */
export function select(root, selector) {
  const element = root.querySelector(selector);
  if (!(element instanceof HTMLElement)) throw new Error(`the page has no ${selector}`);
  return element;
}

/**
 * Give a function that finds a section's elements by their `data-ref`.
 * @param {HTMLElement} section
 */
export const refs = (section) => (/** @type {string} */ name) =>
  select(section, `[data-ref="${name}"]`);

/** @param {HTMLElement} element */
export const asInput = (element) => /** @type {HTMLInputElement} */ (element);

/**
 * Buttons are dimmed with `aria-disabled`, which leaves the keyboard's focus where it is.
 * @param {HTMLElement} button
 * @param {() => void} act
 */
export function onPress(button, act) {
  button.addEventListener("click", () => button.getAttribute("aria-disabled") === "true" || act());
  return button;
}

/**
 * Set text only if it differs, since a screen reader repeats a status that is set again.
 * @param {HTMLElement} element
 * @param {string | number} text
 */
export function say(element, text) {
  if (element.textContent !== String(text)) element.textContent = String(text);
}
