// A graph as cards, some of them folded, and the choice of those that are drawn.

import { Model, lastPart } from "page/model.js";
import { sum } from "page/numbers.js";
/** @import { Folding } from "page/folding.js" */

/** A graph with more cards is drawn only around one of them: nobody could read it whole. */
const WHOLE = 250;
const AROUND = 24;

/**
 * @typedef {object} Card
 * @property {number[]} rows The calls in it. The last gives its value.
 * @property {number} [group] The origin that is folded into it.
 * @property {number} cost
 */

/**
 * A line of a card. It has a card that it comes `from`, unless it is a leaf.
 * @typedef {{ name: string, row: number, from?: Card }} Port
 */

export class Cards {
  /** @type {Card[]} */
  all = [];
  /** @type {(Card | undefined)[]} */
  #byRow = [];

  /**
   * @param {Sheet} sheet
   * @param {Stage} stage
   * @param {Folding} folding
   */
  constructor(sheet, stage, folding) {
    this.sheet = sheet;
    this.stage = stage;
    this.model = Model.of(sheet[stage]);
    this.folds = folding.apply(sheet, this.model);
    /** @type {Map<number | undefined, Card>} */
    const groups = new Map();
    this.model.nodes.forEach((node, row) => {
      if (!this.model.isCard(row)) return;
      const group = node.kind === "sink" ? undefined : this.folds.hiddenBy[node.origins[0]];
      const card = groups.get(group) ?? { rows: [], group, cost: 0 };
      if (card.rows.push(row) === 1) this.all.push(card);
      if (group !== undefined) groups.set(group, card);
      this.#byRow[row] = card;
    });
    for (const card of this.all) card.cost = sum(card.rows.map((row) => this.model.nodes[row].cost));
    this.root = this.holders(sheet[stage].root)[0];
    this.costliest = this.all.reduce((most, card) => (card.cost > most.cost ? card : most), this.root);
    this.isWhole = this.all.length <= WHOLE;
  }

  /**
   * The row that gives a card's value: the last that a shader has, or else the last that is not dead.
   * @param {Card} card
   */
  head({ rows }) {
    const live = rows.filter((row) => this.model.nodes[row].place);
    return live.findLast((row) => this.model.nodes[row].place !== "closure") ?? live.at(-1) ?? rows[rows.length - 1];
  }

  /**
   * The origin that a card goes by.
   * @param {Card} card
   */
  origin(card) {
    return card.group ?? this.model.nodes[card.rows[0]].origins.at(0);
  }

  /**
   * The origin that a card would be folded into next.
   * @param {Card} card
   */
  enclosing(card) {
    const { kind, origins } = this.model.nodes[card.rows[0]];
    if (card.group === undefined) return kind === "sink" ? undefined : this.folds.foldsInto[origins[0]];
    return this.folds.foldsInto[this.sheet.origins[card.group].parent ?? -1];
  }

  /**
   * The card of a row, or else those that it is written into.
   * @param {number} row
   * @param {number[]} [users] The only users that count, for a literal.
   * @returns {Card[]}
   */
  holders(row, users) {
    const isNarrowed = users?.length && this.model.nodes[row].kind === "constant";
    const rows = this.#byRow[row] ? [row] : isNarrowed ? users : this.model.users[row];
    return rows.flatMap((own) => this.#byRow[own] ?? []);
  }

  /**
   * A call has a port for each argument. A folded card has one for each card, parameter or input
   * that is used inside it.
   * @param {Card} card
   * @returns {Port[]}
   */
  ports(card) {
    const inputs = card.rows.flatMap((row) => this.model.inputs(row));
    const ports = inputs.map(([name, row]) => ({ name, row, from: this.#byRow[row] }));
    if (card.group === undefined) return ports;
    const outer = ports.filter(({ row, from }) => from !== card && this.model.nodes[row].kind !== "constant");
    const distinct = new Map(outer.map((port) => [port.from ?? this.model.nodes[port.row].label, port]));
    const named = [...distinct.values()].map((port) => ({ ...port, name: port.from ? this.title(port.from) : "" }));
    return named.sort((a, b) => Number(!a.from) - Number(!b.from));
  }

  /**
   * A short name for a card.
   * @param {Card} card
   */
  title(card) {
    const origin = this.origin(card);
    return origin === undefined ? this.model.nodes[card.rows[0]].label : lastPart(this.sheet.origins[origin].name);
  }

  /** @param {Card} card */
  definitions(card) {
    return [...new Set(this.ports(card).flatMap((port) => port.from ?? []))];
  }

  /** @param {Card} card */
  users(card) {
    const users = card.rows.flatMap((row) => this.model.users[row]);
    return [...new Set(users.flatMap((user) => this.#byRow[user] ?? []))].filter((user) => user !== card);
  }

  /**
   * The cards to draw: all, or else those nearest to `focus`.
   * @param {Card} focus
   */
  around(focus) {
    if (this.isWhole) return this.all;
    const found = new Set([focus]);
    for (const card of found) {
      // Of a popular card only a few users, which leaves room for the neighbours of the others.
      const most = card === focus ? AROUND / 2 : 3;
      const near = [this.definitions(card), this.users(card)].flatMap((cards) => cards.slice(0, most));
      near.forEach((own) => found.add(own));
      if (found.size >= AROUND) break;
    }
    return [...found];
  }
}
