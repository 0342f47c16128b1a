// Small tools for the page. Text only ever enters it as text, or as markup that ssdlab escaped.

/** @typedef {{text: string, kind: string, detail: string, term?: string}} Flag */

/**
 * @param {ParentNode} parent
 * @param {string} selector
 */
export function one(parent, selector) {
  return /** @type {HTMLElement} */ (parent.querySelector(selector));
}

/**
 * @param {ParentNode} parent
 * @param {string} selector
 */
export function all(parent, selector) {
  return /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(selector)]);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function make(tag, className = "", ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 */
export function shape(tag, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.textContent = text;
  return element;
}

/** @param {Flag[]} flags */
export function badges(flags) {
  return flags.flatMap((flag) => {
    const badge = Object.assign(make("span", `flag ${flag.kind}`, flag.text), { tabIndex: 0, role: "button" });
    if (flag.detail) badge.title = flag.detail;
    if (flag.term) badge.dataset.term = flag.term;
    return [" ", badge];
  });
}

/**
 * @param {Node} parent
 * @param {string} text
 * @param {(button: HTMLButtonElement) => void} action
 * @param {string} [name] For those who cannot see the text, if that is a sign.
 */
export function addButton(parent, text, action, name) {
  const button = parent.appendChild(make("button", "", text));
  if (name) button.setAttribute("aria-label", name);
  button.addEventListener("click", () => action(button));
  return button;
}

/** @param {number} value */
export function figure(value, digits = 4) {
  const options = Math.abs(value) >= 10 ** digits ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: digits };
  return value.toLocaleString("en-US", options);
}
