// What can be selected, and what each selection lights in the graphs and the panes.

import { Model, within } from "page/model.js";

/**
 * A leaf is selected as the argument of one `user`, since equal literals are one node.
 * @typedef {{ kind: "node", stage: Stage, row: number, user?: number }} NodeTarget
 * @typedef {{ kind: "origin" | "parameter" | "output" | "file", name: string }} NamedTarget
 * @typedef {NodeTarget | NamedTarget | { kind: "step", at: number }} Target
 */

/**
 * In each list the selection's own comes first, and then what it shares.
 * @typedef {object} Lit
 * @property {number[]} before Rows.
 * @property {number[]} after
 * @property {Partial<Record<Stage, number[]>>} users The only cards in which its literals are lit.
 * @property {number[]} origins
 * @property {Span[]} spans
 * @property {number[]} instructions
 * @property {number[]} lines
 * @property {number[]} steps
 */

/** @returns {Lit} */
export const nothing = () => ({
  before: [],
  after: [],
  users: {},
  origins: [],
  spans: [],
  instructions: [],
  lines: [],
  steps: [],
});

/**
 * @template T
 * @param {(T | null | undefined)[]} items
 */
const present = (items) => items.filter((item) => item !== null && item !== undefined);

/**
 * The target that a node is picked as.
 * @param {Sheet} sheet
 * @param {Stage} stage
 * @param {number} row
 * @param {number} [user]
 * @returns {Target}
 */
export function targetOf(sheet, stage, row, user) {
  const { kind, label } = sheet[stage].nodes[row];
  return kind === "parameter" ? { kind, name: label } : { kind: "node", stage, row, user };
}

/**
 * @param {Sheet} sheet
 * @param {number} origin
 * @returns {Target}
 */
export const targetOfOrigin = (sheet, origin) => ({ kind: "origin", name: sheet.origins[origin].name });

/**
 * What `target` lights; nothing if the sheet does not have it.
 * @param {Material} material
 * @param {Sheet} sheet
 * @param {Target} target
 * @returns {Lit | undefined}
 */
export function resolve(material, sheet, target) {
  if (target.kind === "node") return ofNode(sheet, target);
  if (target.kind === "step") return ofStep(sheet, target.at);
  const lists = { origin: sheet.origins, parameter: material.parameters, output: sheet.outputs, file: material.files };
  const at = lists[target.kind].findIndex(({ name }) => name === target.name);
  if (at < 0) return undefined;
  if (target.kind === "origin") return ofOrigin(sheet, at, true);
  if (target.kind === "parameter") return ofParameter(sheet, material.parameters[at]);
  if (target.kind === "output") return ofOutput(sheet, sheet.outputs[at]);
  return { ...nothing(), spans: [[at, 0, 0]] };
}

/**
 * @param {Sheet} sheet
 * @param {number | undefined} origin
 * @param {boolean} isWhole Whether the nodes inside it count.
 * @returns {Lit}
 */
function ofOrigin(sheet, origin, isWhole) {
  if (origin === undefined) return nothing();
  const isMine = isWhole ? within(sheet, origin) : (/** @type {number} */ own) => own === origin;
  const model = Model.of(sheet.after);
  const after = model.rowsOf(isMine);
  const nodes = after.map((row) => model.nodes[row]);
  const literalLines = new Set(sheet.origins.flatMap((own, at) => (isMine(at) && own.literalLines) || []));
  const isWritten = sheet.outputs.some(({ line }) => literalLines.has(line ?? 0));
  const users = after.flatMap((row) => (model.nodes[row].kind === "constant" ? model.users[row] : []));
  /** @param {GraphNode} user */
  const reads = (user) => (user.kind === "sink" ? isWritten : literalLines.has(user.line ?? 0));
  /** @param {(step: Step) => boolean} test */
  const steps = (test) => [...sheet.trace.keys()].filter((at) => test(sheet.trace[at]));
  return {
    before: Model.of(sheet.before).rowsOf(isMine),
    after,
    users: literalLines.size ? { after: users.filter((user) => reads(model.nodes[user])) } : {},
    origins: [origin],
    spans: present([sheet.origins[origin].span]),
    instructions: present(nodes.map((node) => node.instruction)),
    lines: present([...nodes.map((node) => (node.kind === "constant" ? null : node.line)), ...literalLines]),
    steps: [
      ...steps((step) => isMine(step.origins[0]) || step.removed.some(isMine)),
      ...steps((step) => step.origins.some(isMine)),
    ],
  };
}

/**
 * @param {Sheet} sheet
 * @param {NodeTarget} target
 * @returns {Lit}
 */
function ofNode(sheet, { stage, row, user }) {
  const { nodes } = sheet[stage];
  const node = nodes[row];
  const named = node.kind === "constant" && user !== undefined ? nodes[user] : node;
  const lit = { ...ofOrigin(sheet, named.origins[0], false), [stage]: [row], origins: named.origins };
  lit.spans = present(named.origins.map((origin) => sheet.origins[origin].span));
  lit.users = user === undefined ? {} : { [stage]: [user] };
  if (node.kind === "sink") {
    const outputs = sheet.outputs.filter(({ name }) => node.arguments.some(([own]) => own === name));
    lit.spans = [...lit.spans, ...present(outputs.map((output) => output.span))];
    lit.instructions = present(outputs.map((output) => output.instruction));
    lit.lines = present(outputs.map((output) => output.line));
  } else if (stage === "after") {
    lit.instructions = present([node.instruction]);
    lit.lines = present([user === undefined ? node.line : nodes[user].line]);
  }
  return lit;
}

/**
 * @param {Sheet} sheet
 * @param {Parameter} parameter
 * @returns {Lit}
 */
function ofParameter(sheet, { name, span }) {
  const [before, after] = [sheet.before, sheet.after].map(({ nodes }) =>
    [...nodes.keys()].filter((row) => nodes[row].kind === "parameter" && nodes[row].label === name),
  );
  const model = Model.of(sheet.after);
  const nodes = after.flatMap((row) => [row, ...model.users[row]]).map((row) => model.nodes[row]);
  return {
    ...nothing(),
    before,
    after,
    spans: present([span]),
    instructions: present(nodes.map((node) => node.instruction)),
    lines: present(nodes.map((node) => node.line)),
    steps: [...sheet.trace.keys()].filter((at) => sheet.trace[at].before === name),
  };
}

/**
 * @param {Sheet} sheet
 * @param {Output} output
 * @returns {Lit}
 */
function ofOutput(sheet, output) {
  const lit = nothing();
  for (const stage of /** @type {Stage[]} */ (["before", "after"])) {
    const model = Model.of(sheet[stage]);
    lit[stage] = sheet[stage].outputs.filter(([name]) => name === output.name).map(([, row]) => row);
    const users = lit[stage].flatMap((row) => model.users[row]);
    lit.users[stage] = users.filter((user) => model.nodes[user].kind === "sink");
  }
  const node = sheet.after.nodes[lit.after[0]];
  const call = node.kind === "constant" ? undefined : node;
  lit.origins = call?.origins.slice(0, 1) ?? [];
  lit.spans = present([output.span, ...lit.origins.map((origin) => sheet.origins[origin].span)]);
  lit.instructions = present([output.instruction, call?.instruction]);
  lit.lines = present([output.line, call?.line]);
  return lit;
}

/**
 * @param {Sheet} sheet
 * @param {number} at
 * @returns {Lit}
 */
function ofStep(sheet, at) {
  const { origins, node: row } = sheet.trace[at];
  const isCall = row !== null && sheet.after.nodes[row].kind !== "constant";
  const lit = ofOrigin(sheet, origins[0], false);
  const made = isCall ? { ...ofNode(sheet, { kind: "node", stage: "after", row }), before: lit.before } : lit;
  return { ...made, origins, spans: lit.spans, steps: [at] };
}

/**
 * The same target in another sheet, whose nodes and steps have other numbers.
 * @param {Target} target
 * @param {Sheet} from
 * @param {Sheet} to
 * @returns {Target | undefined}
 */
export function carry(target, from, to) {
  if (target.kind === "step") {
    const { title, before } = from.trace[target.at];
    const at = to.trace.findIndex((step) => step.title === title && step.before === before);
    return at < 0 ? undefined : { kind: "step", at };
  }
  if (target.kind !== "node") return target;
  const { stage, user } = target;
  const row = carryRow(stage, target.row, from, to);
  if (row !== undefined) return { ...target, row, user: user === undefined ? user : carryRow(stage, user, from, to) };
  const maker = from[stage].nodes[user ?? target.row].origins.at(0);
  return maker === undefined ? undefined : targetOfOrigin(from, maker);
}

/**
 * The row of `to` that has the same maker and label, and as many such before it.
 * @param {Stage} stage
 * @param {number} row
 * @param {Sheet} from
 * @param {Sheet} to
 */
export function carryRow(stage, row, from, to) {
  const { label, origins } = from[stage].nodes[row];
  const maker = from.origins[origins[0]]?.name;
  const [earlier, now] = [from, to].map((sheet) => {
    const { nodes } = sheet[stage];
    /** @param {GraphNode} node */
    const isAlike = (node) => node.label === label && sheet.origins[node.origins[0]]?.name === maker;
    return [...nodes.keys()].filter((own) => isAlike(nodes[own]));
  });
  return now.at(earlier.indexOf(row)) ?? now.at(-1);
}
