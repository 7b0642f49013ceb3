// Pan and zoom, by mouse, trackpad, touch and keys.

import { clamp } from "page/numbers.js";
/** @import { Size } from "page/wrap.js" */

const MARGIN = 14;
const [LEAST_ZOOM, MOST_FITTED_ZOOM, MOST_ZOOM] = [0.04, 1.15, 3];
/** Below this a card shows only its name and its picture, and those large. */
export const READABLE_ZOOM = 0.66;
/** A pointer that moves further is dragging, not clicking. */
const CLICK_SLOP = 5;
const KEY_STEP = 60;
const ZOOM_STEP = 1.25;

/** @type {Record<string, [number, number] | undefined>} */
export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @typedef {Size & { x: number, y: number }} Rectangle */

export class Camera {
  x = 0;
  y = 0;
  zoom = 1;
  /** Whether the view is still as the page chose it. */
  isUntouched = true;
  /** How far the latest press has moved. */
  #dragged = 0;
  /** @type {Map<number, { x: number, y: number }>} */
  #pointers = new Map();

  /**
   * @param {HTMLElement} viewport
   * @param {HTMLElement} sheet What moves inside it.
   * @param {() => void} onMove
   */
  constructor(viewport, sheet, onMove) {
    this.viewport = viewport;
    this.sheet = sheet;
    this.onMove = onMove;
    viewport.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    viewport.onpointerdown = (event) => {
      if (this.#pointers.size === 0) this.#dragged = 0;
      this.#pointers.set(event.pointerId, this.#local(event));
    };
    addEventListener("pointermove", (event) => this.#drag(event));
    addEventListener("pointerup", (event) => this.#pointers.delete(event.pointerId));
    addEventListener("pointercancel", (event) => this.#pointers.delete(event.pointerId));
  }

  get wasDragged() {
    return this.#dragged > CLICK_SLOP;
  }

  /** @returns {Size} The room for a drawing. */
  get window() {
    const [width, height] = [this.viewport.clientWidth, this.viewport.clientHeight].map((size) =>
      Math.max(1, size - 2 * MARGIN),
    );
    return { width, height };
  }

  /** @returns {Rectangle} The part of the drawing that is in view. */
  get seen() {
    const { x, y, zoom, viewport } = this;
    return { x: -x / zoom, y: -y / zoom, width: viewport.clientWidth / zoom, height: viewport.clientHeight / zoom };
  }

  /** @param {Rectangle} area */
  sees({ x, y, width, height }) {
    const { seen } = this;
    return x >= seen.x && y >= seen.y && x + width <= seen.x + seen.width && y + height <= seen.y + seen.height;
  }

  /** @param {Size} size */
  fittingZoom({ width, height }) {
    return clamp(Math.min(this.window.width / width, this.window.height / height), LEAST_ZOOM, MOST_FITTED_ZOOM);
  }

  /**
   * Shows `area` in the middle, but no more of what is outside a drawing of `size` than it must.
   * @param {Rectangle} area
   * @param {Size} size
   * @param {number} zoom
   */
  frame(area, size, zoom) {
    /** @type {(middle: number, length: number, room: number) => number} */
    const start = (middle, length, room) => {
      const spare = room - length * zoom;
      return MARGIN + (spare >= 0 ? spare / 2 : clamp(room / 2 - middle * zoom, spare, 0));
    };
    const { width, height } = this.window;
    this.#move(
      start(area.x + area.width / 2, size.width, width),
      start(area.y + area.height / 2, size.height, height),
      zoom,
    );
  }

  /**
   * @param {number} right
   * @param {number} down
   */
  pan(right, down) {
    this.#move(this.x + right, this.y + down, this.zoom);
  }

  /** @param {number} ratio */
  zoomBy(ratio, { x, y } = { x: this.viewport.clientWidth / 2, y: this.viewport.clientHeight / 2 }) {
    const zoom = clamp(this.zoom * ratio, LEAST_ZOOM, MOST_ZOOM);
    this.#move(x - ((x - this.x) * zoom) / this.zoom, y - ((y - this.y) * zoom) / this.zoom, zoom);
  }

  /**
   * Pans or zooms as a key says, and tells whether it did.
   * @param {string} key
   */
  press(key) {
    const arrow = ARROWS[key];
    if (arrow) this.pan(-KEY_STEP * arrow[0], -KEY_STEP * arrow[1]);
    else if (key === "+" || key === "=") this.zoomBy(ZOOM_STEP);
    else if (key === "-") this.zoomBy(1 / ZOOM_STEP);
    else return false;
    return true;
  }

  /** @type {(x: number, y: number, zoom: number) => void} */
  #move(x, y, zoom) {
    Object.assign(this, { x, y, zoom, isUntouched: false });
    this.sheet.style.transform = `translate(${x}px, ${y}px) scale(${zoom})`;
    this.sheet.style.setProperty("--zoom", String(zoom));
    this.sheet.classList.toggle("distant", zoom < READABLE_ZOOM);
    this.onMove();
  }

  /** @param {MouseEvent} event */
  #local({ clientX, clientY }) {
    const { left, top } = this.viewport.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  }

  /**
   * Two fingers on a trackpad scroll, and browsers report their pinch as a wheel with Ctrl.
   * @param {WheelEvent} event
   */
  #wheel(event) {
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
    const [right, down] = [event.deltaX * unit, event.deltaY * unit];
    if (event.ctrlKey || event.metaKey) this.zoomBy(Math.exp(-clamp(down, -25, 25) / 100), this.#local(event));
    else this.pan(-right, -down);
  }

  /** @param {PointerEvent} event */
  #drag(event) {
    const from = this.#pointers.get(event.pointerId);
    if (!from) return;
    const to = this.#local(event);
    this.#dragged += Math.hypot(to.x - from.x, to.y - from.y);
    this.#pointers.set(event.pointerId, to);
    if (!this.wasDragged) return;
    const other = [...this.#pointers.values()].find((own) => own !== to);
    if (!other) return this.pan(to.x - from.x, to.y - from.y);
    const [was, is] = [from, to].map(({ x, y }) => Math.max(1, Math.hypot(x - other.x, y - other.y)));
    this.pan((to.x - from.x) / 2, (to.y - from.y) / 2);
    this.zoomBy(is / was, { x: (to.x + other.x) / 2, y: (to.y + other.y) / 2 });
  }
}
