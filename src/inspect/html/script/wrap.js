// Breaking a long row of columns into bands, as text is broken into lines, so that a drawing has the
// shape of its window. Wires run from the end of one band back to the start of the next.

import { heightOf, level } from "page/layout.js";
import { sum } from "page/numbers.js";
/** @import { Columns, Link, Spot } from "page/layout.js" */

const COLUMN_GAP = 26;
/** The distance between two wires that run back. */
const LANE = 6;
const CORNER = 8;
/** Each further band is harder to read, so it must enlarge a drawing by this much, and only a small one. */
const GAIN = 1.1;
const LARGE_ENOUGH = 0.8;

/**
 * @typedef {{ width: number, height: number }} Size
 * @typedef {Size & { columns: Spot[][], leaving: Spot[] }} Band
 */

/**
 * A column and the gap after it, which grows with the wires that it has to keep apart.
 * @param {Spot[]} column
 */
function measure(column) {
  const wires = sum(column.map((spot) => spot.right.length));
  return {
    width: Math.max(...column.map((spot) => spot.width)),
    gap: COLUMN_GAP + Math.min(50, 2 * Math.max(0, wires - 4)),
  };
}

/**
 * @param {Spot[][]} columns
 * @param {number} perBand
 */
function split(columns, perBand) {
  /** @type {Band[]} */
  const bands = [];
  for (let start = 0; start < columns.length; start += perBand) {
    const own = columns.slice(start, start + perBand);
    const measures = own.map(measure);
    bands.push({
      columns: own,
      leaving: own[own.length - 1].filter((spot) => spot.right.length),
      width: sum(measures.map(({ width, gap }) => width + gap)) - measures[own.length - 1].gap,
      height: Math.max(...own.map(heightOf)),
    });
  }
  const lanes = Math.max(...bands.map((band) => band.leaving.length));
  const margin = lanes ? 2 * CORNER + lanes * LANE : 0;
  const width = Math.max(...bands.map((band) => band.width)) + 2 * margin;
  const height = sum(bands.map((band) => band.height + channel(band)));
  return { bands, margin, width, height };
}

/**
 * The height of the gap below a band.
 * @param {Band} band
 */
const channel = ({ leaving }) => (leaving.length ? 2 * CORNER + leaving.length * LANE : 0);

/**
 * The number of columns to a band that shows a drawing largest in `window`.
 * @param {Columns} arranged
 * @param {Size} window
 */
export function bestWrap({ columns }, window) {
  /** @param {number} perBand */
  const zoom = (perBand) => {
    const { bands, width, height } = split(columns, perBand);
    return Math.min(window.width / width, window.height / height) / GAIN ** (bands.length - 1);
  };
  let [best, largest] = [Infinity, zoom(columns.length)];
  if (largest >= LARGE_ENOUGH) return best;
  for (let perBand = columns.length - 1; perBand > 1; perBand--) {
    const own = zoom(perBand);
    if (own > largest) [best, largest] = [perBand, own];
  }
  return best;
}

/**
 * Gives each spot its place. Returns the size of the drawing, and the SVG path of each wire.
 * @param {Columns} arranged
 * @param {number} perBand
 */
export function wrap({ columns, wires }, perBand) {
  const { bands, margin, width, height } = split(columns, perBand);
  /** @type {Map<Spot, { right: number, y: number, left: number }>} */
  const lanes = new Map();
  let top = 0;
  for (const band of bands) {
    level(band.columns, band.height);
    let left = margin;
    for (const column of band.columns) {
      const own = measure(column);
      // A crossing takes the width of its column, and so does the wire from a narrow box.
      column.forEach((spot) =>
        Object.assign(spot, { x: left, y: Math.round(top + spot.y), width: spot.width || own.width }),
      );
      left += own.width + own.gap;
    }
    // The top wire takes the outer lane down and the inner lane in, so that none cross.
    band.leaving.toReversed().forEach((spot, lane) =>
      lanes.set(spot, {
        right: margin + band.width + 2 * CORNER + lane * LANE,
        y: top + band.height + lane * LANE,
        left: margin - 2 * CORNER - (band.leaving.length - 1 - lane) * LANE,
      }),
    );
    top += band.height + channel(band);
  }

  /** @param {Link} link */
  const segment = ({ from, to, offset }) => {
    const [x, y, endX, endY] = [from.x + from.width, from.y + from.height / 2, to.x, to.y + offset];
    const lane = lanes.get(from);
    if (lane)
      return `${x},${y}${cornered([
        [x, y],
        [lane.right, y],
        [lane.right, lane.y],
        [lane.left, lane.y],
        [lane.left, endY],
        [endX, endY],
      ])}`;
    const bend = from.x + measure(columns[from.column]).width;
    const middle = (bend + endX) / 2;
    return `${x},${y}H${bend}C${middle},${y} ${middle},${endY} ${endX},${endY}`;
  };
  return { width, height, paths: wires.map(({ links }) => `M${links.map(segment).join("L")}`) };
}

/**
 * The path on from the first of some points, by level and upright lines with round corners.
 * @param {number[][]} points
 */
function cornered(points) {
  /** @type {(corner: number[], towards: number[]) => number[]} */
  const beside = (corner, towards) => corner.map((own, axis) => own + CORNER * Math.sign(towards[axis] - own));
  const corners = points
    .slice(1, -1)
    .map((corner, at) => `L${beside(corner, points[at])}Q${corner} ${beside(corner, points[at + 2])}`);
  return `${corners.join("")}L${points.at(-1)}`;
}
