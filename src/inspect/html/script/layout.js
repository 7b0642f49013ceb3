// Sorting boxes into columns, definitions on the left of their users, so that few wires cross.

import { clamp, sum } from "page/numbers.js";

/** A longer wire is hard to follow, so its user names the definition instead. */
const LONGEST_WIRE = 12;
const BOX_GAP = 14;
const WIRE_GAP = 9;
const SWEEPS = 6;

/**
 * @typedef {object} Box
 * @property {number} width
 * @property {number} height
 * @property {{ from: number, offset: number }[]} inputs Positions of boxes, and where their wires end.
 */

/**
 * A box, or the wires from one where they cross a column. `x` and `y` are its top left corner.
 * @typedef {object} Spot
 * @property {number} column
 * @property {number} x
 * @property {number} y
 * @property {number} width
 * @property {number} height
 * @property {number} room Its height with the gap below.
 * @property {Link[]} left
 * @property {Link[]} right
 */

/**
 * A wire from the middle of a spot to `offset` below the top of one in the next column.
 * @typedef {{ from: Spot, to: Spot, offset: number }} Link
 * @typedef {{ user: number, input: number, links: Link[] }} Wire
 * @typedef {{ spots: Spot[], columns: Spot[][], wires: Wire[] }} Columns
 */

/**
 * The spot of each box, the ordered columns, and a wire for each input that can have one.
 * @param {Box[]} boxes
 * @returns {Columns}
 */
export function arrange(boxes) {
  /** @type {Spot[][]} */
  const columns = [];
  /** @type {(column: number, width: number, height: number) => Spot} */
  const add = (column, width, height) => {
    const room = height + (height ? BOX_GAP : WIRE_GAP);
    const spot = { column, x: 0, y: 0, width, height, room, left: [], right: [] };
    (columns[column] ??= []).push(spot);
    return spot;
  };
  /** @type {(from: Spot, to: Spot, offset: number) => Link} */
  const join = (from, to, offset) => {
    const link = { from, to, offset };
    from.right.push(link);
    to.left.push(link);
    return link;
  };
  const spots = ranks(boxes).map((column, at) => add(column, boxes[at].width, boxes[at].height));
  /** @type {Link[][]} The wires from one box run together for as far as they can. */
  const trunks = boxes.map(() => []);
  const wires = boxes.flatMap(({ inputs }, user) =>
    inputs.flatMap(({ from, offset }, input) => {
      const crossings = spots[user].column - spots[from].column - 1;
      if (crossings < 0 || crossings >= LONGEST_WIRE) return [];
      const trunk = trunks[from];
      while (trunk.length < crossings) {
        const last = trunk.at(-1)?.to ?? spots[from];
        trunk.push(join(last, add(last.column + 1, 0, 0), 0));
      }
      const shared = trunk.slice(0, crossings);
      return { user, input, links: [...shared, join(shared.at(-1)?.to ?? spots[from], spots[user], offset)] };
    }),
  );
  untangle(columns);
  return { spots, columns, wires };
}

/**
 * The column of each box. Folding can close a cycle, whose last edge is then left out.
 * @param {Box[]} boxes
 */
function ranks(boxes) {
  /** @type {number[][]} */
  const users = boxes.map(() => []);
  /** @type {number[][]} */
  const [columns, order] = [[], []];
  const open = new Set();
  /** @param {number} at */
  const visit = (at) => {
    if (at in columns) return;
    open.add(at);
    const inputs = boxes[at].inputs.map(({ from }) => from).filter((from) => !open.has(from));
    inputs.forEach(visit);
    inputs.forEach((from) => users[from].push(at));
    columns[at] = Math.max(-1, ...inputs.map((from) => columns[from])) + 1;
    open.delete(at);
    order.push(at);
  };
  [...boxes.keys()].reverse().forEach(visit);
  for (const at of order.reverse().filter((own) => users[own].length)) {
    columns[at] = Math.min(...users[at].map((user) => columns[user])) - 1;
  }
  return columns;
}

/** @param {Spot[]} column */
export const heightOf = (column) => sum(column.map((spot) => spot.room));

/**
 * Where the top of a spot would be if some of its links were level, in the mean.
 * @param {Spot} spot
 * @param {Link[]} links
 */
function wish(spot, links) {
  const drops = links.map(
    ({ from, to, offset }) => (to.y + offset - from.y - from.height / 2) * (from === spot ? 1 : -1),
  );
  return spot.y + sum(drops) / Math.max(1, links.length);
}

/**
 * Orders each column by its neighbour, back and forth. The last pass follows the users' ports.
 * @param {Spot[][]} columns
 */
function untangle(columns) {
  const height = 2 * Math.max(...columns.map(heightOf));
  columns.flat().forEach((spot) => (spot.y = height / 2));
  for (let sweep = SWEEPS; sweep >= 0; sweep--) {
    const side = sweep % 2 ? "left" : "right";
    for (const column of side === "left" ? columns : columns.toReversed()) {
      column.forEach((spot) => (spot.y = wish(spot, spot[side])));
      column.sort((a, b) => a.y + a.height / 2 - b.y - b.height / 2);
      stack(column, height);
    }
  }
}

/**
 * Levels the wires within a run of columns, which keep their order and stay within `height`.
 * @param {Spot[][]} columns
 * @param {number} height
 */
export function level(columns, height) {
  for (const column of columns) {
    column.forEach((spot) => (spot.y = height / 2));
    stack(column, height);
  }
  for (let sweep = 0; sweep < 4 * SWEEPS; sweep++) {
    columns.forEach((column, at) => {
      for (const spot of column) {
        spot.y = wish(spot, [...(at > 0 ? spot.left : []), ...(at < columns.length - 1 ? spot.right : [])]);
      }
      stack(column, height);
    });
  }
}

/**
 * Moves spots as little as will keep them apart. Those that would overlap move as one block.
 * @param {Spot[]} column
 * @param {number} height
 */
function stack(column, height) {
  // Measured from where each spot would be in a tight stack, the shifts must never decrease.
  /** @type {{ total: number, spots: Spot[] }[]} */
  const blocks = [];
  /** @param {{ total: number, spots: Spot[] }} block */
  const shift = ({ total, spots }) => total / spots.length;
  let bottom = 0;
  for (const spot of column) {
    let block = { total: spot.y - bottom, spots: [spot] };
    spot.y = bottom;
    bottom += spot.room;
    for (let above; (above = blocks.at(-1)) && shift(above) > shift(block); blocks.pop()) {
      block = { total: above.total + block.total, spots: [...above.spots, ...block.spots] };
    }
    blocks.push(block);
  }
  for (const block of blocks) block.spots.forEach((spot) => (spot.y += clamp(shift(block), 0, height - bottom)));
}
