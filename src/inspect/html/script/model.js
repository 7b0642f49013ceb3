// Questions about a graph that its list of nodes does not answer at once.

/** @type {Record<Place | "dead", { name: string, sentence: string }>} */
export const PLACES = {
  constant: { name: "constant", sentence: "known at compile time" },
  cpu: { name: "CPU", sentence: "computed on the CPU when a parameter changes" },
  vertex: { name: "vertex", sentence: "computed for each vertex" },
  vertex_and_pixel: { name: "vertex + pixel", sentence: "computed for each vertex and for each pixel" },
  pixel: { name: "pixel", sentence: "computed for each pixel" },
  light: { name: "light", sentence: "computed for each light of a pixel" },
  closure: { name: "closure", sentence: "part of the closures, which are distilled or lowered" },
  dead: { name: "dead", sentence: "dead: no output needs it" },
};

/** @param {GraphNode} node */
export const placeOf = (node) => node.place ?? "dead";

/** @param {string} path */
export const lastPart = (path) => path.slice(path.lastIndexOf("/") + 1) || path;

/**
 * An origin, and then those that it lies within.
 * @param {Sheet} sheet
 * @param {number | undefined} origin
 */
export function lineage(sheet, origin) {
  const found = [];
  for (let at = origin; at !== undefined; at = sheet.origins[at].parent) found.push(at);
  return found;
}

/**
 * The test of whether an origin is `outer`, or lies within it.
 * @param {Sheet} sheet
 * @param {number} outer
 */
export function within(sheet, outer) {
  const inside = new Set([outer]);
  sheet.origins.forEach(({ parent }, at) => parent !== undefined && inside.has(parent) && inside.add(at));
  return (/** @type {number} */ origin) => inside.has(origin);
}

/** @type {WeakMap<Graph, Model>} */
const models = new WeakMap();

export class Model {
  /** @param {Graph} graph */
  static of(graph) {
    const model = models.get(graph) ?? new Model(graph);
    models.set(graph, model);
    return model;
  }

  /** @param {Graph} graph */
  constructor({ nodes }) {
    this.nodes = nodes;
    /** @type {number[][]} By row, the calls that take it, seen through packs. */
    this.users = nodes.map(() => []);
    for (let user = nodes.length - 1; user >= 0; user--) {
      const takers = nodes[user].kind === "pack" ? this.users[user] : [user];
      for (const row of new Set(nodes[user].arguments.map(([, own]) => own))) this.users[row].push(...takers);
    }
  }

  /**
   * The arguments of a call, with the values of each pack in its place.
   * @param {number} row
   * @returns {[name: string, row: number][]}
   */
  inputs(row) {
    return this.nodes[row].arguments.flatMap(([name, own]) => {
      const rows = this.nodes[own].kind === "pack" ? this.inputs(own).map(([, packed]) => packed) : [own];
      return rows.map((one, at) => /** @type {[string, number]} */ ([rows.length > 1 ? `${name} ${at}` : name, one]));
    });
  }

  /**
   * Whether a node gets a card. A leaf is written into those of its users, which spares most wires.
   * @param {number} row
   */
  isCard(row) {
    const node = this.nodes[row];
    return this.users[row].length === 0 || (node.arguments.length > 0 && node.kind !== "pack");
  }

  /**
   * The rows that stand for some origins. The value that they made last comes first, and those
   * that others made come last.
   * @param {(origin: number) => boolean} isWanted
   */
  rowsOf(isWanted) {
    const rows = [...this.nodes.keys()].filter((row) => this.nodes[row].origins.some(isWanted)).reverse();
    /** @param {number} row */
    const rank = (row) => Number(!isWanted(this.nodes[row].origins[0])) + Number(!this.isCard(row));
    return rows.sort((a, b) => rank(a) - rank(b));
  }

  /**
   * A row and all that depend on it.
   * @param {number} row
   */
  downstream(row) {
    const found = new Set([row]);
    for (const own of found) this.users[own].forEach((user) => found.add(user));
    return found;
  }
}
