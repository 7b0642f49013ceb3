// The source, the instruction list and the WGSL.

import { find } from "page/dom.js";
import { targetOf, targetOfOrigin } from "page/selection.js";
import { TextPane } from "page/text-pane.js";
/** @import { Target } from "page/selection.js" */
/** @import { Side } from "page/side.js" */
/** @import { Line, Mark } from "page/text-pane.js" */

/** A selection lights at most this many spans of the source. */
const SPANS = 200;

const [source, instructions, wgsl] = ["#source", "#instructions", "#wgsl"].map((id) => new TextPane(find(id)));

/** @type {{ first: number, starts: number[] }[]} By file: its first line in the pane, and where each line starts. */
let files = [];
let isFirst = true;

/** @param {Side} side */
export function showCode(side) {
  const { sheet } = side;
  /** @param {Map<number | null | undefined, Target>} targets */
  const picker = (targets) => (/** @type {number} */ at) =>
    targets.has(at) ? () => side.select(targets.get(at)) : undefined;
  const [ofInstruction, ofLine] = [picker(targetsBy(sheet, "instruction")), picker(targetsBy(sheet, "line"))];
  source.show(sourceLines(side), "This material has no source text.");
  instructions.show(sheet.instructions.map((text, at) => ({ text, pick: ofInstruction(at) })));
  const lines = sheet.wgsl.trimEnd().split("\n");
  wgsl.show(lines.map((text, at) => ({ text, number: at + 1, pick: ofLine(at + 1) })));
  if (isFirst) wgsl.scrollTo({ line: lines.findIndex((text) => /^fn \w*evaluate_/.test(text)) + 1 });
  isFirst = false;
}

/**
 * @param {Side} side
 * @param {boolean} scrolls
 */
export function lightCode({ lit }, scrolls) {
  source.light(lit.spans.slice(0, SPANS).flatMap(marksOf), scrolls);
  instructions.light(
    lit.instructions.map((line) => ({ line })),
    scrolls,
  );
  wgsl.light(
    lit.lines.map((line) => ({ line: line - 1 })),
    scrolls,
  );
}

/**
 * What each instruction, or each line of WGSL, selects. A line is its call's, not that of a leaf
 * which it happens to use first.
 * @param {Sheet} sheet
 * @param {"instruction" | "line"} key
 */
function targetsBy(sheet, key) {
  /** @type {Map<number | null | undefined, Target>} */
  const targets = new Map(sheet.after.nodes.map((node, row) => [node[key], targetOf(sheet, "after", row)]));
  for (const output of sheet.outputs) targets.set(output[key], { kind: "output", name: output.name });
  return targets;
}

/**
 * @param {Side} side
 * @returns {Line[]}
 */
function sourceLines(side) {
  let count = 0;
  files = [];
  return side.material.files.flatMap(({ name, text }, file) => {
    /** @type {number[]} */
    const starts = [];
    let next = 0;
    const lines = text
      .trimEnd()
      .split("\n")
      .map((own, at) => {
        const offset = next;
        starts.push(offset);
        next += own.length + 1;
        /** @type {Line["pick"]} The blanks and commas around a line's text count as that text. */
        const pick = (start, end) => {
          const [first, last] = [own.search(/\S/), own.search(/[^\s,][\s,]*$/)];
          pickSource(side, file, offset + Math.max(first, Math.min(start, last)), offset + end);
        };
        return { text: own, number: at + 1, pick };
      });
    files.push({ first: count + 1, starts });
    count += 1 + lines.length;
    return [{ text: name, isNote: true }, ...lines];
  });
}

/**
 * Selects the first thing that starts in a stretch of a file, or else the innermost around its start.
 * @type {(side: Side, file: number, start: number, end: number) => void}
 */
function pickSource(side, file, start, end) {
  const { material, sheet } = side;
  /** @type {{ span: Span | null, target: Target }[]} */
  const things = [
    ...sheet.origins.map(({ span }, at) => ({ span, target: targetOfOrigin(sheet, at) })),
    ...material.parameters.map(({ span, name }) => ({
      span,
      target: { kind: /** @type {const} */ ("parameter"), name },
    })),
    ...sheet.outputs.map(({ span, name }) => ({ span, target: { kind: /** @type {const} */ ("output"), name } })),
  ];
  const here = things.flatMap(({ span, target }) => (span?.[0] === file ? { from: span[1], to: span[2], target } : []));
  const starting = here.filter(({ from }) => from >= start && from < end).sort((a, b) => a.from - b.from);
  const around = here.filter(({ from, to }) => from <= start && start < to).sort((a, b) => b.from - a.from);
  const found = starting.at(0) ?? around.at(0);
  if (found) side.select(found.target);
}

/**
 * @param {Span} span
 * @returns {Mark[]}
 */
function marksOf([file, start, end]) {
  const { first, starts } = files[file];
  if (start === end) return [{ line: first - 1 }];
  const marks = [];
  for (let at = starts.findLastIndex((own) => own <= start); starts[at] < end; at++) {
    marks.push({ line: first + at, start: start - starts[at], end: end - starts[at] });
  }
  return marks;
}
