// Errors, over the last good graph, and warnings.

import { element, fill, find } from "page/dom.js";
import { counted } from "page/numbers.js";

/**
 * @param {Problem[]} problems
 * @param {boolean} hasGraph
 */
export function showProblems(problems, hasGraph) {
  const errors = problems.filter(({ severity }) => severity === "error");
  const warnings = problems.filter(({ severity }) => severity !== "error");
  const remark = hasGraph && element("p", "dim", "The graph is that of the last version without errors.");
  find("#problems").hidden = !errors.length;
  fill(find("#problems"), errors.length ? [...errors.map(drawProblem), remark] : []);
  find("#warnings").hidden = !warnings.length;
  find("#warnings summary").textContent = counted(warnings.length, "warning");
  fill(find("#warnings div"), warnings.map(drawProblem));
}

/** @param {Problem} problem */
function drawProblem({ text, excerpt }) {
  return element(
    "div",
    "problem",
    element("p", "", text),
    excerpt && element("div", "excerpt", ...drawExcerpt(excerpt)),
  );
}

/** @param {NonNullable<Problem["excerpt"]>} excerpt */
function drawExcerpt({ line, before, place, after }) {
  const [above, below] = [before, after].map((text) => text.replaceAll("\r", "").split("\n"));
  const own = element("div", "line lit", above.pop(), element("mark", "", place.trim() || " "), below.shift());
  const lines = [
    ...above.map((text) => element("div", "line", text)),
    own,
    ...below.map((text) => element("div", "line", text)),
  ];
  lines.forEach((made, at) => (made.dataset.number = String(line - above.length + at)));
  return lines;
}
