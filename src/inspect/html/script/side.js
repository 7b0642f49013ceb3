// One material on the page: the variant and stage that are shown, the folds, and the selection.

import { Cards } from "page/cards.js";
import { find } from "page/dom.js";
import { Folding } from "page/folding.js";
import { GraphView } from "page/graph-view.js";
import { lineage } from "page/model.js";
import { carry, nothing, resolve, targetOfOrigin } from "page/selection.js";
/** @import { Target } from "page/selection.js" */

export class Side {
  /** A position in the material's variants. */
  variant = 0;
  /** @type {Stage} */
  stage = "after";
  /** @type {Target | undefined} */
  target;
  lit = nothing();
  /** @type {Parting[]} Where the chosen variant parts from the other side of a diff. */
  partings = [];
  #folding = new Folding();

  /**
   * @param {Material} material
   * @param {(side: Side) => void} onChange Called after the user has changed what it shows.
   */
  constructor(material, onChange) {
    this.material = material;
    this.onChange = onChange;
    const { content } = /** @type {HTMLTemplateElement} */ (find("#graph"));
    this.element = /** @type {HTMLElement} */ (find(".graph", content).cloneNode(true));
    find("#graphs").append(this.element);
    this.view = new GraphView(this.element, {
      pick: (target, isInPlace) => this.select(target, isInPlace),
      fold: (origin, isFolded) => this.fold(origin, isFolded),
    });
    this.cards = this.#makeCards();
    this.view.open(material, this.cards);
    new ResizeObserver(() => {
      this.view.refit(this.#selectedCard());
      this.#mark();
    }).observe(this.view.viewport);
  }

  /** Only variants that have a sheet are opened. */
  get sheet() {
    return /** @type {Sheet} */ (this.material.variants[this.variant].sheet);
  }

  /**
   * @param {Target | undefined} target
   * @param {boolean} isInPlace Whether it was picked in the graph.
   */
  select(target, isInPlace = false) {
    this.#resolve(target);
    if (this.#unfoldToSelection()) this.view.open(this.material, this.#makeCards(), this.#selectedCard());
    this.#settle(isInPlace);
  }

  /** @param {Stage} stage */
  showStage(stage) {
    this.stage = stage;
    this.#reopen();
  }

  /** @param {number} variant */
  openVariant(variant) {
    const earlier = this.sheet;
    this.variant = variant;
    this.#resolve(this.target && carry(this.target, earlier, this.sheet));
    this.#reopen();
  }

  /**
   * @param {number} origin
   * @param {boolean} isFolded
   */
  fold(origin, isFolded) {
    this.#folding.set(this.sheet.origins[origin].name, isFolded);
    this.#resolve(targetOfOrigin(this.sheet, origin));
    this.#reopen();
  }

  /** @param {boolean} isFolded */
  foldAll(isFolded) {
    this.#folding.setAll(isFolded);
    this.#reopen();
  }

  /** In a graph that is too large to draw whole, moves to where the cost is. */
  showCostliest() {
    if (this.cards.isWhole || this.target) return;
    this.view.reveal(this.cards.costliest, false);
    this.#mark();
  }

  /**
   * Takes a newer version of the material, and keeps all that still applies.
   * @param {Material} material
   */
  update(material) {
    const [earlier, settings] = [this.sheet, String(this.material.variants[this.variant].settings)];
    const same = material.variants.findIndex((own) => own.sheet && String(own.settings) === settings);
    this.material = material;
    this.variant = this.variant && Math.max(0, same);
    this.#resolve(this.target && carry(this.target, earlier, this.sheet));
    this.view.update(material, this.#makeCards(), this.#selectedCard());
    this.#mark();
  }

  /** @returns {Cards} */
  #makeCards() {
    this.cards = new Cards(this.sheet, this.stage, this.#folding);
    return this.cards;
  }

  #reopen() {
    this.view.open(this.material, this.#makeCards(), this.#selectedCard());
    this.#settle(false);
  }

  /** @param {Target | undefined} target */
  #resolve(target) {
    const lit = target && resolve(this.material, this.sheet, target);
    [this.target, this.lit] = lit ? [target, lit] : [undefined, nothing()];
  }

  #selectedCard() {
    const row = this.lit[this.stage].at(0);
    return row === undefined ? undefined : this.cards.holders(row, this.lit.users[this.stage]).at(0);
  }

  /** Unfolds what hides the selection, and tells whether anything did. */
  #unfoldToSelection() {
    const { target, lit, sheet, cards } = this;
    const row = lit[this.stage].at(0);
    if (row === undefined || !cards.model.isCard(row)) return false;
    const isOwnNode = target?.kind === "node" && target.stage === this.stage;
    const maker = cards.model.nodes[row].origins.at(0);
    const innermost = isOwnNode ? maker : target?.kind === "origin" ? sheet.origins[lit.origins[0]].parent : undefined;
    if (cards.folds.hiddenBy[innermost ?? -1] === undefined || this.#selectedCard()?.group === undefined) return false;
    for (const origin of lineage(sheet, innermost)) this.#folding.set(sheet.origins[origin].name, false);
    return true;
  }

  /** @param {boolean} isInPlace */
  #settle(isInPlace) {
    const card = this.#selectedCard();
    if (card) this.view.reveal(card, isInPlace);
    this.#mark();
    this.onChange(this);
  }

  #mark() {
    const partings = this.stage === "after" && this.variant === 0 ? this.partings : [];
    this.view.mark(
      "parting",
      partings.map(({ row, user }) => ({ row, users: user === null ? undefined : [user] })),
    );
    this.view.mark(
      "lit",
      this.lit[this.stage].map((row) => ({ row, users: this.lit.users[this.stage] })),
    );
    this.view.rove(this.#selectedCard());
  }
}
