// Which functions, node graphs and authored nodes are folded into one card.

import { lineage } from "page/model.js";
/** @import { Model } from "page/model.js" */

/** A graph with more cards opens with its authored nodes folded. */
const FEW_CARDS = 40;
/** matdag's own calls before each output. They are unrelated, so one card would show the wrong value for most. */
const OUTPUTS = "(outputs)";

export class Folding {
  /** @type {boolean | undefined} Whether authored nodes are folded, once the user has said. */
  #all;
  /** @type {Map<string, boolean>} By name, so that it outlasts an update. */
  #exceptions = new Map();

  /** @param {boolean} isFolded */
  setAll(isFolded) {
    this.#all = isFolded;
    this.#exceptions.clear();
  }

  /**
   * @param {string} name
   * @param {boolean} isFolded
   */
  set(name, isFolded) {
    this.#exceptions.set(name, isFolded);
  }

  /**
   * By origin: the folded one that hides it, and the innermost one that it could be folded into.
   * @param {Sheet} sheet
   * @param {Model} model
   */
  apply(sheet, model) {
    const [sizes, closures] = [0, 0].map(() => sheet.origins.map(() => 0));
    const cards = model.nodes.filter((node, row) => model.isCard(row) && node.kind !== "sink");
    for (const { origins, place } of cards) {
      for (const origin of lineage(sheet, origins.at(0))) {
        sizes[origin] += 1;
        closures[origin] += Number(place === "closure");
      }
    }
    const foldsAll = this.#all ?? cards.length > FEW_CARDS;
    /** @type {(number | undefined)[][]} */
    const [hiddenBy, foldsInto] = [[], []];
    sheet.origins.forEach(({ name, parent = -1, isGraph }, at) => {
      const isGroup = sizes[at] > 1 && name !== OUTPUTS;
      // A tree of closures is what its author wants to see, and a node graph is all of a pattern.
      const isFolded = this.#exceptions.get(name) ?? (foldsAll && !isGraph && closures[at] < sizes[at]);
      hiddenBy[at] = hiddenBy[parent] ?? (isGroup && isFolded ? at : undefined);
      foldsInto[at] = isGroup ? at : foldsInto[parent];
    });
    return { foldsAll, hiddenBy, foldsInto };
  }
}
