// Making and finding elements.

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * A new element. Strings among the children become text, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {Child[]} children
 */
export function element(tag, className = "", ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  fill(made, children);
  return made;
}

/**
 * @param {Element} parent
 * @param {Child[]} children
 */
export function fill(parent, children) {
  parent.replaceChildren(...children.flatMap((child) => child || []));
}

/**
 * @param {string} text
 * @param {() => void} action
 */
export function button(text, action, className = "") {
  return Object.assign(element("button", className, text), { type: "button", onclick: action });
}

/**
 * An element that the markup is known to have.
 * @param {string} selector
 * @param {ParentNode} parent
 */
export const find = (selector, parent = document) => /** @type {HTMLElement} */ (parent.querySelector(selector));

/**
 * @param {string} selector
 * @param {ParentNode} parent
 */
export const findAll = (selector, parent = document) =>
  /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(selector)]);

/**
 * The innermost element of a kind that an event happened in.
 * @param {Event} event
 * @param {string} selector
 */
export const closest = ({ target }, selector) =>
  /** @type {HTMLElement | null} */ (target instanceof Element ? target.closest(selector) : null);

/**
 * Makes a row of buttons a choice of one, and gives what shows a value as chosen.
 * @param {string} selector
 * @param {(value: string) => void} choose
 */
export function choice(selector, choose) {
  const buttons = /** @type {HTMLButtonElement[]} */ (findAll(`${selector} button`));
  /** @param {string} value */
  const show = (value) => buttons.forEach((own) => (own.ariaPressed = String(own.value === value)));
  for (const own of buttons) {
    own.onclick = () => {
      show(own.value);
      choose(own.value);
    };
  }
  return show;
}
