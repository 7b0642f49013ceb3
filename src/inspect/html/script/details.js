// What is known about the selection, with links to its neighbours.

import { button, element, fill, find } from "page/dom.js";
import { stepText } from "page/list-panes.js";
import { Model, PLACES, lastPart, placeOf } from "page/model.js";
import { brief, counted } from "page/numbers.js";
import { valueText } from "page/parameters.js";
import { targetOf, targetOfOrigin } from "page/selection.js";
/** @import { Child } from "page/dom.js" */
/** @import { NodeTarget, Target } from "page/selection.js" */
/** @import { Side } from "page/side.js" */

/** The links that a row starts with, and the most authored nodes that are told of. */
const LINKS = 12;
const ORIGINS = 4;

const root = find("#details");
const help = [...root.childNodes];

/** @param {Side} side */
export function showDetails(side) {
  const hadFocus = root.contains(document.activeElement);
  const { target, lit, sheet, stage } = side;
  if (!target) return fill(root, help);
  const shown = target.kind === "node" ? sheet[target.stage].nodes[target.row] : sheet[stage].nodes[lit[stage][0]];
  const image =
    shown?.thumbnail && Object.assign(element("img"), { src: side.material.images[shown.thumbnail.image], alt: "" });
  const isOnlyBefore = stage === "after" && !lit.after.length && lit.before.length > 0;
  const [title, ...rest] = describe(side, target);
  const heading = element(
    "div",
    "title",
    element("h3", "", title),
    isOnlyBefore && button("Show in Before", () => side.showStage("before"), "action"),
    ...foldButtons(side),
  );
  fill(root, [image, element("div", "", heading, ...rest)]);
  root.scrollTop = 0;
  if (hadFocus) root.focus({ preventScroll: true });
}

/**
 * A title, and then paragraphs.
 * @param {Side} side
 * @param {Target} target
 * @returns {Child[]}
 */
function describe(side, target) {
  const { sheet, lit } = side;
  if (target.kind === "node") return ofNode(side, target);
  if (target.kind === "step") {
    const step = sheet.trace[target.at];
    return [
      step.title,
      element("p", "code", stepText(sheet, step)),
      ...stories(side, [...step.origins, ...step.removed]),
    ];
  }
  if (target.kind === "origin") return ofOrigin(side, lit.origins[0]);
  if (target.kind === "parameter")
    return side.material.parameters.flatMap((own) => (own.name === target.name ? ofParameter(side, own) : []));
  if (target.kind === "output")
    return sheet.outputs.flatMap((own) => (own.name === target.name ? ofOutput(side, own) : []));
  return [target.name, facts("source file")];
}

/** @param {(string | false | null | undefined)[]} parts */
const facts = (...parts) => element("p", "dim", parts.filter(Boolean).join(" · "));

/**
 * What the thumbnail of a node spans.
 * @param {GraphNode | undefined} node
 */
function extent(node) {
  const { value, range } = node?.thumbnail ?? {};
  if (value) return node?.kind !== "constant" && `value ${value}`;
  return range && (range[0] === null || range[1] === null ? "never finite" : brief([range[0], range[1]], " to "));
}

/**
 * @param {Side} side
 * @param {NodeTarget} target
 * @returns {Child[]}
 */
function ofNode(side, { stage, row }) {
  const model = Model.of(side.sheet[stage]);
  const node = model.nodes[row];
  const isCall = node.kind !== "constant" && node.kind !== "sink";
  return [
    `n${row} ${node.label}`,
    facts(
      node.type,
      isCall && PLACES[placeOf(node)].sentence,
      isCall && node.place && `cost ${node.cost}`,
      node.rounds !== undefined && `in a loop, up to ${counted(node.rounds, "time")}`,
      node.kind === "extern" && "the host defines it, or else the fallback stands in",
      extent(node),
      node.depends.length > 0 && `changes with ${node.depends.join(", ")}`,
      stage !== side.stage && `a node of ${stage === "after" ? "After" : "Before"}`,
    ),
    ...stories(side, side.lit.origins),
    ...distilling(side, (step) => stage === "after" && step.node === row),
    links("Takes", model.inputs(row), ([name, own]) => {
      const isOutput = node.kind === "sink" && side.sheet.outputs.some((output) => output.name === name);
      return isOutput ? link(side, name, { kind: "output", name }) : nodeLink(side, stage, own, `${name}: `, row);
    }),
    links("Used by", model.users[row], (user) => nodeLink(side, stage, user)),
  ];
}

/**
 * @param {Side} side
 * @param {number} at
 * @returns {Child[]}
 */
function ofOrigin(side, at) {
  const { sheet, stage, lit } = side;
  const origin = sheet.origins[at];
  const value = sheet[stage].nodes[lit[stage][0]];
  const inner = [...sheet.origins.keys()].filter((own) => sheet.origins[own].parent === at);
  return [
    origin.name,
    facts(
      value?.type,
      lit.after.length > 0 && `cost ${origin.cost} of ${sheet.after.cost} per pixel`,
      origin.own > 0 && origin.own < origin.cost && `${origin.own} without the nodes inside it`,
      origin.shared !== undefined && `and ${origin.shared} that other nodes are charged with`,
      origin.hoisted !== undefined && `the CPU computes ${origin.hoisted} of its ${counted(origin.calls, "call")}`,
      extent(value),
    ),
    origin.fates.length > 0 && element("p", "", origin.fates.join("; ")),
    ...distilling(side, (step) => step.origins[0] === at),
    links("Holds", inner, (own) => link(side, lastPart(sheet.origins[own].name), targetOfOrigin(sheet, own))),
    links("Nodes", lit[stage], (row) => nodeLink(side, stage, row)),
  ];
}

/**
 * @param {Side} side
 * @param {Parameter} parameter
 * @returns {Child[]}
 */
function ofParameter(side, parameter) {
  const { sheet, stage, lit } = side;
  const changed = lit.after.map((row) => Model.of(sheet.after).downstream(row));
  const outputs = sheet.after.outputs.filter(([, row]) => changed.some((rows) => rows.has(row)));
  const absence =
    parameter.isSwitch || parameter.isBaked ? "folded into this variant" : "dead: no output of this variant needs it";
  return [
    parameter.name,
    facts(
      parameter.isSwitch ? "static switch" : `${parameter.scope} parameter`,
      parameter.type,
      valueText(parameter),
      !changed.length && absence,
    ),
    links("Changes", outputs, ([name]) => link(side, name, { kind: "output", name })),
    links(
      "Read by",
      lit[stage].flatMap((row) => Model.of(sheet[stage]).users[row]),
      (user) => nodeLink(side, stage, user),
    ),
  ];
}

/**
 * @param {Side} side
 * @param {Output} output
 * @returns {Child[]}
 */
function ofOutput(side, { name, cost, alone, instruction }) {
  const { sheet, stage, lit } = side;
  const node = sheet[stage].nodes[lit[stage][0]];
  const price =
    instruction === null ? PLACES.closure.sentence : `cost ${cost} per pixel, ${alone} of it for this output alone`;
  return [
    name,
    facts("output", node?.type, price, extent(node)),
    ...distilling(side, (step) => name === "bsdf" || step.after.split(", ").includes(name)),
    links("Is", lit[stage], (row) => nodeLink(side, stage, row)),
  ];
}

/**
 * What became of some authored nodes.
 * @param {Side} side
 * @param {number[]} origins
 */
function stories(side, origins) {
  const told = origins.slice(0, ORIGINS).map((at) => {
    const { name, fates, cost } = side.sheet.origins[at];
    const price = cost > 0 && element("span", "dim", ` · cost ${cost} in all`);
    return element("p", "", link(side, name, targetOfOrigin(side.sheet, at)), ` ${fates.join("; ")}`, price);
  });
  return [...told, origins.length > ORIGINS && facts(`and ${origins.length - ORIGINS} more authored nodes`)];
}

/**
 * What distilling made of some lobes.
 * @param {Side} side
 * @param {(step: Step) => boolean} isWanted
 */
function distilling(side, isWanted) {
  const { trace, origins } = side.sheet;
  const steps = [...trace.keys()].filter((at) => trace[at].isDistilling && isWanted(trace[at]));
  return steps.slice(0, LINKS).map((at) => {
    const {
      title,
      before,
      after,
      origins: [maker],
    } = trace[at];
    const lobe = before.split("(")[0] + (maker === undefined ? "" : ` of ${origins[maker].name}`);
    return element("p", "", link(side, title, { kind: "step", at }), ` puts ${lobe} into ${after}`);
  });
}

/** @param {Side} side */
function foldButtons(side) {
  const { cards, lit, stage, sheet } = side;
  const card = lit[stage]
    .slice(0, 1)
    .flatMap((row) => (cards.model.isCard(row) ? cards.holders(row) : []))
    .at(0);
  if (!card) return [];
  const isOpenGroup =
    side.target?.kind === "origin" &&
    cards.folds.foldsInto[lit.origins[0]] === lit.origins[0] &&
    card.group !== lit.origins[0];
  const [group, outer] = [card.group, isOpenGroup ? lit.origins[0] : cards.enclosing(card)];
  return [
    group !== undefined && !isOpenGroup && button("Unfold", () => side.fold(group, false), "action"),
    outer !== undefined &&
      button(`Fold ${lastPart(sheet.origins[outer].name)}`, () => side.fold(outer, true), "action"),
  ];
}

/**
 * @template T
 * @param {string} label
 * @param {T[]} items
 * @param {(item: T) => HTMLElement} toLink
 */
function links(label, items, toLink) {
  return items.length > 0 && element("p", "links", element("span", "dim", label), ...firstLinks(items, toLink, LINKS));
}

/**
 * The first `count` links, and a button that gives way to several times as many.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => HTMLElement} toLink
 * @param {number} count
 * @returns {HTMLElement[]}
 */
function firstLinks(items, toLink, count) {
  if (items.length <= count) return items.map(toLink);
  const showMore = () => {
    const next = firstLinks(items.slice(count), toLink, 4 * count);
    more.replaceWith(...next);
    next[0].focus();
  };
  const more = button(`and ${items.length - count} more`, showMore, "action");
  return [...items.slice(0, count).map(toLink), more];
}

/** @type {(side: Side, text: string, target: Target) => HTMLElement} */
const link = (side, text, target) => button(text, () => side.select(target), "link");

/** @type {(side: Side, stage: Stage, row: number, prefix?: string, user?: number) => HTMLElement} */
function nodeLink(side, stage, row, prefix = "", user) {
  const model = Model.of(side.sheet[stage]);
  const { label } = model.nodes[row];
  if (model.isCard(row)) return link(side, `${prefix}n${row} ${label}`, targetOf(side.sheet, stage, row));
  return link(side, prefix + label, targetOf(side.sheet, stage, row, user));
}
