// The elements of cards and wires.

import { element } from "page/dom.js";
import { arrange } from "page/layout.js";
import { PLACES, lastPart, placeOf } from "page/model.js";
import { briefLiteral, counted } from "page/numbers.js";
import { bestWrap, wrap } from "page/wrap.js";
/** @import { Card, Cards, Port } from "page/cards.js" */
/** @import { Spot } from "page/layout.js" */
/** @import { Size } from "page/wrap.js" */

/** The measures of a card in pixels, which its style shares. */
export const METRICS = { header: 23, port: 16, thumbnail: 48, footer: 18 };
const SVG = "http://www.w3.org/2000/svg";
const WIDTH = 160;
const WIDE = 216;
/** The most lines of a call, and of a folded card. */
const PORTS = 40;
const FOLDED_PORTS = 6;

/**
 * @typedef {{ card: Card, spot: Spot, element: HTMLElement }} Drawn
 * @typedef {{ from: Card, to: Card, element: SVGElement }} DrawnWire
 * @typedef {Size & { cards: Map<Card, Drawn>, wires: DrawnWire[], perBand: number }} Drawing
 */

/**
 * Lays out some cards to suit `window`, or with `perBand` columns to a band, and makes their elements.
 * @param {Material} material
 * @param {Cards} cards
 * @param {Card[]} shown
 * @param {Size} window
 * @param {number} [perBand]
 * @returns {Drawing}
 */
export function draw(material, cards, shown, window, perBand) {
  const positions = new Map(shown.map((card, at) => [card, at]));
  const boxes = shown.map((card) => {
    const ports = cards.ports(card);
    const lines = Math.min(ports.length, card.group === undefined ? PORTS : FOLDED_PORTS);
    const inputs = ports.flatMap((port, at) => {
      const from = port.from && positions.get(port.from);
      return from === undefined
        ? []
        : { port, from, offset: METRICS.header + (Math.min(at, lines - 1) + 0.5) * METRICS.port };
    });
    const isWide = card.group === undefined && ports.some(({ name }) => name.length > 9);
    const body = Math.max(lines * METRICS.port, METRICS.thumbnail);
    return { ports, lines, inputs, width: isWide ? WIDE : WIDTH, height: METRICS.header + body + METRICS.footer };
  });
  const arranged = arrange(boxes);
  perBand ??= bestWrap(arranged, window);
  const { width, height, paths } = wrap(arranged, perBand);
  const wired = new Set(arranged.wires.map(({ user, input }) => boxes[user].inputs[input].port));
  const wires = arranged.wires.map(({ user, input }, at) => {
    const path = document.createElementNS(SVG, "path");
    path.setAttribute("d", paths[at]);
    return { from: shown[boxes[user].inputs[input].from], to: shown[user], element: path };
  });
  const drawn = shown.map((card, at) => {
    const { ports, lines } = boxes[at];
    const spot = arranged.spots[at];
    const rows = ports.slice(0, lines).map((port) => drawPort(material, cards, port, wired.has(port)));
    if (lines < ports.length) rows[lines - 1] = element("div", "port", `and ${ports.length - lines + 1} more`);
    const hidden = cards.isWhole ? 0 : cards.users(card).filter((user) => !positions.has(user)).length;
    const made = drawCard(material, cards, card, rows, hidden);
    Object.assign(made.style, {
      left: `${spot.x}px`,
      top: `${spot.y}px`,
      width: `${spot.width}px`,
      height: `${spot.height}px`,
    });
    return { card, spot, element: made };
  });
  return { width, height, wires, perBand, cards: new Map(drawn.map((own) => [own.card, own])) };
}

/**
 * The colour of a cost, from green to red.
 * @param {Cards} cards
 * @param {number} cost
 */
export function heat(cards, cost) {
  const share = Math.log1p(cost) / Math.log1p(Math.max(24, cards.costliest.cost));
  return cost ? `hsl(${110 * (1 - share)} ${50 + 50 * share}% 61%)` : "hsl(200 15% 60%)";
}

/**
 * @param {Material} material
 * @param {Cards} cards
 * @param {Port} port
 * @param {boolean} isWired
 */
function drawPort(material, cards, { name, row, from }, isWired) {
  const node = cards.model.nodes[row];
  let text = node.label;
  if (from) text = `← ${from.group === undefined ? `n${row}` : cards.title(from)}`;
  if (node.kind === "constant") text = briefLiteral(text);
  if (node.kind === "parameter")
    text = lastPart(material.parameters.find((own) => own.name === text)?.files[0] ?? text);
  const chip = Object.assign(element("span", "chip", text), { title: node.label });
  const made = element(
    "div",
    `port ${placeOf(node)}`,
    name && element("span", "key", element("bdi", "", name)),
    !isWired && chip,
  );
  made.classList.toggle("wired", isWired);
  Object.assign(made.dataset, { row, name });
  return made;
}

/**
 * @param {Material} material
 * @param {Cards} cards
 * @param {Card} card
 * @param {HTMLElement[]} ports
 * @param {number} hiddenUsers
 */
function drawCard(material, cards, card, ports, hiddenUsers) {
  const row = cards.head(card);
  const node = cards.model.nodes[row];
  const isFolded = card.group !== undefined;
  const calls = card.rows.map((own) => cards.model.nodes[own]);
  const rounds = calls.reduce((most, own) => Math.max(most, own.rounds ?? 0), 0);
  // Folding must not hide that there is a loop or an extern.
  const kind = calls.find((own) => own.kind === "loop" || own.kind === "extern")?.kind ?? node.kind;
  const name = cards.sheet.origins[cards.origin(card) ?? -1]?.name ?? "";
  const price = card.cost
    ? `cost ${card.cost}`
    : node.kind === "sink" || node.place === "pixel"
      ? ""
      : PLACES[placeOf(node)].name;
  const picture = drawThumbnail(material, node, node.kind === "sink" && node.label !== "material");
  const distilled = cards.sheet.trace.find((step) => step.isDistilling && cards.stage === "after" && step.node === row);
  // The colour says that it is a closure.
  const label = isFolded ? cards.title(card) : node.label.replace(/^closure_/, "");
  const fold = element("span", "fold", isFolded ? "+" : "−");
  fold.title = isFolded ? "Unfold" : `Fold ${cards.sheet.origins[cards.enclosing(card) ?? -1]?.name}`;
  const made = element(
    "div",
    `card ${placeOf(node)} ${kind}${isFolded ? " folded" : ""}`,
    element(
      "div",
      "head",
      isFolded ? element("span", "op name", element("bdi", "", label)) : element("span", "op", label),
      rounds > 0 && element("span", "rounds", `×${rounds}`),
      (isFolded || cards.enclosing(card) !== undefined) && fold,
    ),
    picture,
    ...ports,
    element(
      "div",
      "foot",
      isFolded
        ? element("span", "", counted(card.rows.length, "call"))
        : element("span", "name", element("bdi", "", shortened(name))),
      distilled
        ? element("span", "price distilled", `→ ${distilled.title.replace("rule distil-", "")}`)
        : element("span", "price", price),
    ),
    hiddenUsers > 0 && element("span", "beyond", `+${hiddenUsers}`),
  );
  made.title = [isFolded ? name : `n${row} ${label}`, node.type, !isFolded && name].filter(Boolean).join(" · ");
  Object.assign(made, { role: "group", tabIndex: -1, ariaLabel: made.title });
  made.style.setProperty("--heat", heat(cards, card.cost));
  return made;
}

/**
 * @param {Material} material
 * @param {GraphNode} node
 * @param {boolean} isLit Whether the lit picture stands in for a thumbnail that it lacks.
 */
function drawThumbnail(material, { thumbnail }, isLit) {
  if (!thumbnail) return isLit && element("div", "thumbnail lit-picture");
  const lanes = thumbnail.value && briefLiteral(thumbnail.value).replaceAll(", ", "\n");
  const made = element("div", "thumbnail", lanes && element("span", "", lanes));
  made.style.backgroundImage = `url(${material.images[thumbnail.image]})`;
  return made;
}

/**
 * As many of a path's last parts as fit a card.
 * @param {string} path
 */
function shortened(path) {
  const parts = path.split("/");
  while (parts.length > 1 && parts.join("/").length > 16) parts.shift();
  return parts.join("/");
}
