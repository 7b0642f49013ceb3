// One graph on the screen: what is drawn of it, what is lit, and what clicks and keys do there.

import { ARROWS, Camera, READABLE_ZOOM } from "page/camera.js";
import { closest, element, fill, find, findAll } from "page/dom.js";
import { METRICS, draw } from "page/draw.js";
import { drawMinimap } from "page/minimap.js";
import { PLACES, placeOf } from "page/model.js";
import { counted } from "page/numbers.js";
import { carryRow, targetOf, targetOfOrigin } from "page/selection.js";
/** @import { Card, Cards } from "page/cards.js" */
/** @import { Drawing, Drawn } from "page/draw.js" */
/** @import { Target } from "page/selection.js" */

/** A drawing that fits only below this opens at its root instead. */
const OVERVIEW_ZOOM = 0.3;
const CLOSE_ZOOM = 0.85;

/**
 * @typedef {object} Actions
 * @property {(target: Target | undefined, isInPlace: boolean) => void} pick `isInPlace`: it is in view.
 * @property {(origin: number, isFolded: boolean) => void} fold
 */

export class GraphView {
  /** @type {{ material: Material, cards: Cards, focus: Card, drawing: Drawing } | undefined} */
  #shown;

  /**
   * @param {HTMLElement} root A copy of the template.
   * @param {Actions} actions
   */
  constructor(root, actions) {
    this.root = root;
    this.actions = actions;
    this.viewport = find(".viewport", root);
    this.sheet = find(".sheet", root);
    this.camera = new Camera(this.viewport, this.sheet, () => this.#drawMinimap());
    for (const [name, pixels] of Object.entries(METRICS)) root.style.setProperty(`--${name}`, `${pixels}px`);
    this.viewport.addEventListener("click", (event) => this.camera.wasDragged || this.#click(event));
    this.viewport.addEventListener("keydown", (event) => this.#press(event) && event.preventDefault());
    find(".zoom-in", root).onclick = () => this.camera.press("+");
    find(".zoom-out", root).onclick = () => this.camera.press("-");
    find(".fit", root).onclick = () => this.fit();
  }

  /**
   * Draws a graph anew, with all of it in view if that can be read.
   * @param {Material} material
   * @param {Cards} cards
   */
  open(material, cards, focus = cards.root) {
    const drawing = this.#draw(material, cards, focus);
    const zoom = this.camera.fittingZoom(drawing);
    const isOverview = zoom >= (cards.isWhole ? OVERVIEW_ZOOM : READABLE_ZOOM);
    this.camera.frame(this.#drawn(focus)?.spot ?? { ...drawing, x: 0, y: 0 }, drawing, isOverview ? zoom : CLOSE_ZOOM);
    this.camera.isUntouched = true;
  }

  /**
   * Draws another version of the graph under the same view, which moves only so as not to lose the
   * selection.
   * @param {Material} material
   * @param {Cards} cards
   * @param {Card | undefined} selected
   */
  update(material, cards, selected) {
    if (!this.#shown) return;
    const { cards: earlier, focus, drawing } = this.#shown;
    /** @param {Drawn} own */
    const isSeen = ({ spot }) =>
      this.camera.sees({ x: spot.x + spot.width / 2, y: spot.y + spot.height / 2, width: 0, height: 0 });
    const wasSeen = [...drawing.cards.values()].some((own) => own.element.matches(".lit") && isSeen(own));
    const row = carryRow(cards.stage, earlier.head(focus), earlier.sheet, cards.sheet);
    const next = this.#draw(material, cards, row === undefined ? cards.root : cards.holders(row)[0], drawing.perBand);
    const drawn = this.#drawn(selected);
    if (selected && wasSeen && !(drawn && isSeen(drawn))) this.reveal(selected, true);
    else if (![...next.cards.values()].some(isSeen)) this.fit();
  }

  /**
   * Draws the same cards again to suit the window, if the user has not moved the view.
   * @param {Card} [selected]
   */
  refit(selected) {
    const shown = this.camera.isUntouched && this.#shown;
    if (shown) this.open(shown.material, shown.cards, (shown.cards.isWhole && selected) || shown.focus);
  }

  fit() {
    if (!this.#shown) return;
    const { drawing } = this.#shown;
    this.camera.frame({ ...drawing, x: 0, y: 0 }, drawing, this.camera.fittingZoom(drawing));
    this.camera.isUntouched = true;
  }

  /**
   * Brings a card into view with its neighbours.
   * @param {Card} card
   * @param {boolean} isInPlace Whether the user has just picked it there, and wants the zoom kept.
   */
  reveal(card, isInPlace) {
    if (!this.#shown) return;
    const { material, cards, focus, drawing } = this.#shown;
    const near = cards.isWhole ? [] : [card, ...cards.definitions(card), ...cards.users(card)];
    if (card !== focus && near.some((own) => !drawing.cards.has(own))) return this.open(material, cards, card);
    const spot = this.#drawn(card)?.spot;
    const zoom = isInPlace || this.camera.zoom >= READABLE_ZOOM ? this.camera.zoom : CLOSE_ZOOM;
    if (spot && (zoom !== this.camera.zoom || !this.camera.sees(spot))) this.camera.frame(spot, drawing, zoom);
  }

  /**
   * Gives a class to the cards of some rows, or to the ports that they are written into.
   * @param {string} className
   * @param {{ row: number, users?: number[] }[]} rows For a literal, only these users count.
   */
  mark(className, rows) {
    if (!this.#shown) return;
    const { cards, drawing } = this.#shown;
    for (const own of findAll(`.${className}`, this.sheet)) own.classList.remove(className);
    const marked = new Set();
    for (const { row, users } of rows) {
      for (const card of cards.holders(row, users)) {
        const drawn = drawing.cards.get(card)?.element;
        if (!drawn) continue;
        const ports = cards.model.isCard(row) ? [] : findAll(`[data-row="${row}"]`, drawn);
        (ports.length ? ports : [drawn]).forEach((own) => own.classList.add(className));
        if (!ports.length) marked.add(card);
      }
    }
    for (const { from, to, element: path } of drawing.wires.filter(
      (own) => marked.has(own.from) || marked.has(own.to),
    )) {
      path.classList.toggle(className, from !== to);
      path.parentNode?.append(path);
    }
    this.#drawMinimap();
  }

  /**
   * Makes a card the one that Tab reaches. It takes the focus from another card.
   * @param {Card | undefined} card
   */
  rove(card) {
    const drawn = this.#drawn(card)?.element;
    if (!drawn) return;
    for (const own of findAll(".card", this.sheet)) own.tabIndex = own === drawn ? 0 : -1;
    if (this.sheet.contains(document.activeElement)) drawn.focus({ preventScroll: true });
  }

  /** @param {Card | undefined} card */
  #drawn(card) {
    return card && this.#shown?.drawing.cards.get(card);
  }

  /** @type {(material: Material, cards: Cards, focus: Card, perBand?: number) => Drawing} */
  #draw(material, cards, focus, perBand) {
    const hadFocus = this.sheet.contains(document.activeElement);
    const shown = cards.around(focus);
    const drawing = draw(material, cards, shown, this.camera.window, perBand);
    this.#shown = { material, cards, focus, drawing };
    const svg = find("svg", this.sheet);
    fill(
      svg,
      drawing.wires.map((wire) => wire.element),
    );
    fill(this.sheet, [svg, ...[...drawing.cards.values()].map((own) => own.element)]);
    if (hadFocus) this.#drawn(focus)?.element.focus({ preventScroll: true });
    this.rove(focus);

    const around = `${shown.length} of ${counted(cards.all.length, "card")}, around ${cards.title(focus)}`;
    find(".notice", this.root).textContent = cards.isWhole ? "" : around;
    const places = new Set(
      shown
        .flatMap((card) => [cards.head(card), ...cards.ports(card).map((port) => port.row)])
        .map((row) => String(placeOf(cards.model.nodes[row]))),
    );
    const legend = Object.entries(PLACES).filter(([place]) => places.has(place));
    fill(
      find(".places", this.root),
      legend.map(([place, { name, sentence }]) => Object.assign(element("span", place, name), { title: sentence })),
    );
    return drawing;
  }

  #drawMinimap() {
    const canvas = /** @type {HTMLCanvasElement} */ (find(".minimap", this.root));
    if (this.#shown) drawMinimap(canvas, this.#shown.drawing, this.camera);
  }

  /** @param {Event} event */
  #cardOf(event) {
    const own = closest(event, ".card");
    return [...(this.#shown?.drawing.cards.values() ?? [])].find((drawn) => drawn.element === own);
  }

  /** @type {(cards: Cards, card: Card) => void} */
  #pick({ sheet, stage }, { group, rows }) {
    this.actions.pick(group === undefined ? targetOf(sheet, stage, rows[0]) : targetOfOrigin(sheet, group), true);
  }

  /** @type {(cards: Cards, card: Card, isFolded: boolean) => void} */
  #fold(cards, card, isFolded) {
    const origin = isFolded ? cards.enclosing(card) : card.group;
    if (origin !== undefined) this.actions.fold(origin, isFolded);
  }

  /** @param {MouseEvent} event */
  #click(event) {
    const [card, cards] = [this.#cardOf(event)?.card, this.#shown?.cards];
    if (!card || !cards) return this.actions.pick(undefined, true);
    if (closest(event, ".fold")) return this.#fold(cards, card, card.group === undefined);
    const { row, name = "" } = closest(event, ".port")?.dataset ?? {};
    const isOutput =
      cards.model.nodes[card.rows[0]].kind === "sink" && cards.sheet.outputs.some((own) => own.name === name);
    if (isOutput && !closest(event, ".cpu > .chip")) return this.actions.pick({ kind: "output", name }, true);
    if (!closest(event, ".chip")) return this.#pick(cards, card);
    const user = card.group === undefined && !cards.model.isCard(Number(row)) ? card.rows[0] : undefined;
    this.actions.pick(targetOf(cards.sheet, cards.stage, Number(row), user), true);
  }

  /**
   * Does what a key says, and tells whether it says anything here.
   * @param {KeyboardEvent} event
   */
  #press(event) {
    const { key, shiftKey, ctrlKey, metaKey, altKey } = event;
    const [drawn, cards, arrow] = [this.#cardOf(event), this.#shown?.cards, ARROWS[key]];
    if (!cards || ctrlKey || metaKey || altKey) return false;
    if (key === "0") this.fit();
    else if (!drawn || (arrow && shiftKey)) return this.camera.press(key);
    else if (arrow) this.#pick(cards, this.#beside(cards, drawn, arrow) ?? drawn.card);
    else if (key === "Enter" || key === " ") this.#pick(cards, drawn.card);
    else if (key === "f" || key === "u") this.#fold(cards, drawn.card, key === "f");
    else return this.camera.press(key);
    return true;
  }

  /**
   * The card that an arrow leads to: left and right follow the wires, up and down the screen.
   * @type {(cards: Cards, from: Drawn, arrow: [number, number]) => Card | undefined}
   */
  #beside(cards, { card, spot }, [right, down]) {
    /** @param {Card} own */
    const distance = (own) => {
      const other = this.#drawn(own)?.spot;
      // Up and down keep to a column for as long as it has cards.
      return other ? 100 * Math.abs(other.x - spot.x) + Math.abs(other.y - spot.y) : Number.MAX_SAFE_INTEGER;
    };
    const ahead = [...(this.#shown?.drawing.cards.values() ?? [])].filter((own) => (own.spot.y - spot.y) * down > 0);
    const linked = () => (right < 0 ? cards.definitions(card) : cards.users(card));
    return (down ? ahead.map((own) => own.card) : linked()).sort((a, b) => distance(a) - distance(b))[0];
  }
}
