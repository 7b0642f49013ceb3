// A pane of text, of any length. Lines wrap to its width, and only the rows in view have elements.

import { element, fill } from "page/dom.js";
import { clamp } from "page/numbers.js";

const ROW_HEIGHT = 18;
/** In characters: the space around the text, and by which the further rows of a line hang. */
const PADDING = 3;
const HANGING = 2;

/**
 * @typedef {object} Line
 * @property {string} text
 * @property {number} [number] Shown before it.
 * @property {number} [lead] How many of its first characters stand out.
 * @property {boolean} [isNote] Whether it is a heading or a remark.
 * @property {(start: number, end: number) => void} [pick] Takes the characters that were picked.
 */

/**
 * A line to light, or a stretch of one.
 * @typedef {{ line: number, start?: number, end?: number }} Mark
 * @typedef {{ line: number, start: number, end: number, indent: number }} Row
 */

export class TextPane {
  /** @type {Line[]} */
  #lines = [];
  /** @type {Row[]} */
  #rows = [];
  /** @type {Map<number, Mark[]>} */
  #marks = new Map();
  /** @type {Mark | undefined} What is to be scrolled to, once the pane is visible. */
  #wanted;
  #columns = 0;
  #gutter = 0;
  #characterWidth = 1;
  /** The row that the keys are on. */
  #cursor = 0;
  #isPicking = false;
  #content = element("div", "rows");

  /** @param {HTMLElement} root */
  constructor(root) {
    this.root = Object.assign(root, { role: "listbox", tabIndex: 0, ariaMultiSelectable: "true" });
    root.append(this.#content);
    root.onscroll = () => this.#render();
    root.onclick = (event) => this.#click(event);
    root.addEventListener("keydown", (event) => this.#press(event.key) && event.preventDefault());
    new ResizeObserver(() => this.#refresh()).observe(root);
  }

  /**
   * Replaces the text, and stays at the same height.
   * @param {Line[]} lines
   * @param {string} whenEmpty
   */
  show(lines, whenEmpty = "") {
    this.#lines = lines.length ? lines : [{ text: whenEmpty, isNote: true }];
    const last = lines.reduce((most, { number = 0 }) => Math.max(most, number), 0);
    this.#gutter = last ? String(last).length + 1 : 0;
    [this.#columns, this.#rows] = [0, []];
    this.#marks.clear();
    this.#refresh();
  }

  /**
   * Lights some text, and scrolls to the first of it unless it was picked here.
   * @param {Mark[]} marks
   */
  light(marks, scrolls = true) {
    this.#marks = Map.groupBy(marks, (mark) => mark.line);
    if (scrolls && !this.#isPicking && marks.length) this.#wanted = marks[0];
    this.#refresh();
  }

  /** @param {Mark} mark */
  scrollTo(mark) {
    this.#wanted = mark;
    this.#refresh();
  }

  #refresh() {
    const { root } = this;
    if (!root.clientWidth || !root.clientHeight) return;
    if (this.#characterWidth === 1) this.#characterWidth = characterWidth(root);
    const columns = Math.max(12, Math.floor(root.clientWidth / this.#characterWidth) - this.#gutter - PADDING);
    if (columns !== this.#columns) {
      const top = this.#rows.at(root.scrollTop / ROW_HEIGHT);
      this.#columns = columns;
      this.#rows = this.#lines.flatMap(({ text }, line) => breakLine(text, columns).map((row) => ({ line, ...row })));
      this.#content.style.height = `${this.#rows.length * ROW_HEIGHT}px`;
      this.#cursor = Math.min(this.#cursor, this.#rows.length - 1);
      if (top) root.scrollTop = this.#rowOf(top) * ROW_HEIGHT;
    }
    if (this.#wanted) {
      this.#cursor = this.#rowOf(this.#wanted);
      const top = this.#cursor * ROW_HEIGHT;
      const isInView = top >= root.scrollTop && top + 2 * ROW_HEIGHT <= root.scrollTop + root.clientHeight;
      if (!isInView) root.scrollTop = top - Math.floor(root.clientHeight / 4 / ROW_HEIGHT) * ROW_HEIGHT;
      this.#wanted = undefined;
    }
    this.#render();
  }

  /** @param {Mark} mark */
  #rowOf({ line, start = 0 }) {
    return Math.max(
      0,
      this.#rows.findLastIndex((row) => row.line < line || (row.line === line && row.start <= start)),
    );
  }

  #render() {
    const { root } = this;
    const first = Math.floor(root.scrollTop / ROW_HEIGHT);
    const rows = this.#rows.slice(first, first + root.clientHeight / ROW_HEIGHT + 2);
    this.#cursor = clamp(this.#cursor, first, first + rows.length - 1);
    this.#content.style.paddingTop = `${first * ROW_HEIGHT}px`;
    this.#content.style.setProperty("--gutter", `${this.#gutter}ch`);
    fill(
      this.#content,
      rows.map((row, at) => this.#drawRow(row, first + at === this.#cursor)),
    );
    root.setAttribute("aria-activedescendant", `${root.id}-cursor`);
  }

  /** @type {(row: Row, isCursor: boolean) => HTMLElement} */
  #drawRow({ line, start, end, indent }, isCursor) {
    const { text, number, lead = 0, isNote, pick } = this.#lines[line];
    const marks = (this.#marks.get(line) ?? []).filter(
      (own) => (own.start ?? 0) <= end && (own.end ?? Infinity) >= start,
    );
    const spans = marks.flatMap((own) =>
      own.start === undefined || own.end === undefined ? [] : [[own.start, own.end]],
    );
    const cuts = [...new Set([start, end, lead, ...spans.flat()].map((at) => clamp(at, start, end)))].sort(
      (a, b) => a - b,
    );
    const parts = cuts.slice(1).map((to, at) => {
      const [from, part] = [cuts[at], text.slice(cuts[at], to).replace(/[\t\r]/g, " ")];
      if (spans.some(([low, high]) => low <= from && to <= high)) return element("mark", "", part);
      return to <= lead ? element("b", "", part) : part;
    });
    const made = Object.assign(element("div", "line", ...parts), {
      role: "option",
      ariaSelected: String(marks.length > 0),
    });
    const classes = { lit: marks.length > 0, note: isNote, linked: pick, cursor: isCursor };
    for (const [name, holds] of Object.entries(classes)) made.classList.toggle(name, Boolean(holds));
    made.style.setProperty("--indent", `${indent}ch`);
    if (number && !start) made.dataset.number = String(number);
    if (!made.textContent.trim()) made.ariaLabel = "blank";
    if (isCursor) made.id = `${this.root.id}-cursor`;
    return made;
  }

  /** @param {MouseEvent} event */
  #click({ clientX, clientY }) {
    const { left, top } = this.#content.getBoundingClientRect();
    const at = Math.floor((clientY - top) / ROW_HEIGHT);
    const row = this.#rows[at];
    if (!row || getSelection()?.isCollapsed === false) return;
    const column = Math.floor((clientX - left) / this.#characterWidth) - this.#gutter - 1 - row.indent;
    const character = clamp(row.start + column, row.start, row.end - 1);
    this.#cursor = at;
    this.#pick(row.line, character, character);
  }

  /** @type {(line: number, start: number, end: number) => void} */
  #pick(line, start, end) {
    this.#isPicking = true;
    this.#lines[line].pick?.(start, end);
    this.#isPicking = false;
  }

  /**
   * Does what a key says, and tells whether it says anything here.
   * @param {string} key
   */
  #press(key) {
    const { root } = this;
    const page = Math.floor(root.clientHeight / ROW_HEIGHT);
    const step = { ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page, Home: -Infinity, End: Infinity }[key];
    if (step) {
      this.#cursor = clamp(this.#cursor + step, 0, this.#rows.length - 1);
      const top = this.#cursor * ROW_HEIGHT;
      root.scrollTop = clamp(root.scrollTop, top + ROW_HEIGHT - root.clientHeight, top);
      this.#render();
    } else if (key === "Enter" || key === " ") {
      const { line, start, end } = this.#rows[this.#cursor];
      this.#pick(line, start, end);
    } else {
      return false;
    }
    return true;
  }
}

/** @param {HTMLElement} parent */
function characterWidth(parent) {
  const probe = parent.appendChild(element("span", "probe", "0".repeat(100)));
  const { width } = probe.getBoundingClientRect();
  probe.remove();
  return width / 100;
}

/**
 * The rows of a line. One ends at a line break, or else after a separator if there is one late in it.
 * @param {string} text
 * @param {number} columns
 */
function breakLine(text, columns) {
  const rows = [];
  const hanging = Math.min(Math.floor(columns / 3), Math.max(0, text.search(/\S/)) + HANGING);
  let start = 0;
  do {
    const indent = start ? hanging : 0;
    const room = text.slice(start, start + columns - indent);
    const [feed, gap] = [room.indexOf("\n"), room.search(/[ ,(/][^ ,(/]*$/)];
    const isCut = start + room.length < text.length;
    const length = feed >= 0 ? feed : isCut && gap > columns / 2 ? gap + 1 : room.length;
    rows.push({ start, end: start + length, indent });
    start += length + Number(feed >= 0);
  } while (start < text.length);
  return rows;
}
