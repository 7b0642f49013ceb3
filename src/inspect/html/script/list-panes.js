// The costliest nodes, the trace, and the findings of a diff.

import { find } from "page/dom.js";
import { within } from "page/model.js";
import { targetOfOrigin } from "page/selection.js";
import { TextPane } from "page/text-pane.js";
/** @import { Side } from "page/side.js" */
/** @import { Line } from "page/text-pane.js" */

const [ranking, outputs, trace, findings] = ["#ranking", "#outputs", "#trace", "#findings"].map(
  (id) => new TextPane(find(id)),
);

/** @param {(string | number)[]} cells */
const columns = (...cells) => cells.map((cell, at) => `${String(cell).padStart(at ? 5 : 4)} `).join("");

/** @param {Side} side */
export function showLists(side) {
  const { sheet } = side;
  const ranked = sheet.ranking.map((origin) => {
    const { own, name } = sheet.origins[origin];
    const figures = columns(own, `${Math.round((100 * own) / sheet.after.cost)}%`);
    return { text: figures + name, lead: figures.length, pick: () => side.select(targetOfOrigin(sheet, origin)) };
  });
  const heading = { text: `${columns("cost", "share")}authored node`, isNote: true };
  ranking.show(ranked.length ? [heading, ...ranked] : [], "No node costs a pixel anything.");

  const written = sheet.outputs.map(({ name, cost, alone }) => {
    const figures = columns(cost, alone);
    return { text: figures + name, lead: figures.length, pick: () => side.select({ kind: "output", name }) };
  });
  outputs.show([{ text: `${columns("cost", "alone")}output`, isNote: true }, ...written]);

  const steps = sheet.trace.map((step, at) => ({
    text: `${step.title} ${sheet.origins[step.origins[0]]?.name ?? ""}\n${stepText(sheet, step)}`,
    lead: step.title.length,
    pick: () => side.select({ kind: "step", at }),
  }));
  trace.show(steps, "Nothing was folded, merged, rewritten or removed.");
}

/**
 * What a step did, on a line or two.
 * @param {Sheet} sheet
 * @param {Step} step
 */
export function stepText(sheet, { title, before, after, removed }) {
  if (title === "remove") return after;
  const change = title === "merge" ? `${before} exists already` : `${before} → ${after}`;
  return removed.length
    ? `${change}\nremoves ${removed.map((origin) => sheet.origins[origin].name).join(", ")}`
    : change;
}

/**
 * @param {Side} side
 * @param {boolean} scrolls
 */
export function lightLists({ sheet, lit, target }, scrolls) {
  const isMine = within(sheet, lit.origins[0]);
  const ranks = [...sheet.ranking.keys()].filter((rank) => isMine(sheet.ranking[rank]));
  const output = sheet.outputs.findIndex(({ name }) => target?.kind === "output" && name === target.name);
  ranking.light(
    ranks.map((rank) => ({ line: rank + 1 })),
    scrolls,
  );
  outputs.light(output < 0 ? [] : [{ line: output + 1 }], scrolls);
  trace.light(
    lit.steps.map((line) => ({ line })),
    scrolls,
  );
}

/**
 * Lists the findings of a diff, and selects the first place where the sides part.
 * @param {Comparison} comparison
 * @param {(places: (Parting | null)[]) => void} select
 */
export function showFindings(comparison, select) {
  /** @type {Line[]} */
  const lines = comparison.findings.map(({ text, places }, line) => {
    const pick = () => {
      select(places);
      findings.light([{ line }]);
    };
    return places.some(Boolean) ? { text, lead: text.indexOf(" "), pick } : { text };
  });
  const verdict = comparison.sharesShader ? "The two share a shader." : "The two need different shaders.";
  findings.show([...lines, { text: verdict, isNote: true }]);
  lines.find((line) => line.pick)?.pick?.(0, 0);
}
