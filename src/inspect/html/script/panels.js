// Resizing and folding the panes, and the tabs between them.

import { ARROWS } from "page/camera.js";
import { find, findAll } from "page/dom.js";
import { clamp } from "page/numbers.js";

/** In pixels: the least that a pane can be dragged to, and the step of a key. */
const LEAST = 60;
const KEY_STEP = 24;

const tabs = findAll("[role=tab]");

/** @param {string} name */
export function openTab(name) {
  for (const tab of tabs) {
    const isOpen = tab.id === `tab-${name}`;
    Object.assign(tab, { ariaSelected: String(isOpen), tabIndex: isOpen ? 0 : -1 });
    find(`#${tab.getAttribute("aria-controls")}`).hidden = !isOpen;
  }
}

export function startPanels() {
  for (const tab of tabs) {
    tab.onclick = () => openTab(tab.id.replace("tab-", ""));
    tab.onkeydown = ({ key }) => {
      const [shown, step] = [tabs.filter((own) => !own.hidden), ARROWS[key]?.[0]];
      const next = step ? shown.at((shown.indexOf(tab) + step) % shown.length) : undefined;
      next?.click();
      next?.focus();
    };
  }
  for (const toggle of findAll(".folds")) {
    toggle.onclick = () => {
      const isFolded = find(`#${toggle.getAttribute("aria-controls")}`).classList.toggle("shut");
      toggle.ariaExpanded = String(!isFolded);
    };
  }
  findAll("[role=separator]").forEach(startSeparator);
}

/**
 * Lets a bar share out the room of the panes on either side of it.
 * @param {HTMLElement} bar
 */
function startSeparator(bar) {
  const panes = /** @type {HTMLElement[]} */ ([bar.previousElementSibling, bar.nextElementSibling]);
  const isUpright = () => bar.offsetHeight > bar.offsetWidth;
  const sizes = () => panes.map((pane) => (isUpright() ? pane.offsetWidth : pane.offsetHeight));
  /** @param {number} pixels */
  const shift = (pixels) => {
    const [first, second] = sizes();
    const share = clamp(first + pixels, LEAST, first + second - LEAST) / (first + second);
    const [one, other] = panes.map((pane) => Number(getComputedStyle(pane).flexGrow));
    panes.forEach((pane, at) => (pane.style.flexGrow = String((one + other) * (at ? 1 - share : share))));
  };
  new ResizeObserver(() => {
    const [first, second] = sizes();
    bar.ariaOrientation = isUpright() ? "vertical" : "horizontal";
    bar.ariaValueNow = String(Math.round((100 * first) / Math.max(1, first + second)));
  }).observe(panes[0]);
  bar.onpointerdown = (event) => {
    event.preventDefault();
    bar.setPointerCapture(event.pointerId);
  };
  bar.onpointermove = ({ pointerId, clientX, clientY }) => {
    const { left, top } = bar.getBoundingClientRect();
    if (bar.hasPointerCapture(pointerId)) shift(isUpright() ? clientX - left : clientY - top);
  };
  bar.onkeydown = (event) => {
    const step = ARROWS[event.key]?.[isUpright() ? 0 : 1];
    if (!step) return;
    event.preventDefault();
    shift(step * KEY_STEP);
  };
}
