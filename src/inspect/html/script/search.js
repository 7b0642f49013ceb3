// Finding anything that the page shows, by a part of its name or by its id.

import { element, fill, find, findAll } from "page/dom.js";
import { lastPart } from "page/model.js";
import { counted } from "page/numbers.js";
import { targetOf } from "page/selection.js";
/** @import { Target } from "page/selection.js" */
/** @import { Side } from "page/side.js" */

const MATCHES = 50;

/** @typedef {{ text: string, remark: string, target: Target }} Match */

const box = /** @type {HTMLInputElement} */ (find("#search"));
const [popup, list, count] = [find("#found"), find("#matches"), find("#match-count")];

/**
 * All that has a name, the most telling kinds first.
 * @param {Side} side
 * @returns {Generator<Match>}
 */
function* named({ material, sheet, stage }) {
  for (const { name, fates } of sheet.origins)
    yield { text: name, remark: fates[0] ?? "", target: { kind: "origin", name } };
  for (const { name } of sheet.outputs) yield { text: name, remark: "output", target: { kind: "output", name } };
  for (const { name, label, files } of material.parameters) {
    /** @type {Target} */
    const target = { kind: "parameter", name };
    yield { text: name, remark: "parameter", target };
    if (label && label !== name) yield { text: label, remark: `parameter ${name}`, target };
    for (const text of files) yield { text, remark: `image of ${name}`, target };
  }
  for (const { name } of material.files) yield { text: name, remark: "source file", target: { kind: "file", name } };
  for (const [row, { kind, label, origins }] of sheet[stage].nodes.entries()) {
    const remark = `n${row} ${sheet.origins[origins[0]]?.name ?? ""}`;
    if (kind !== "parameter") yield { text: label, remark, target: { kind: "node", stage, row } };
  }
  for (const [at, { title, before }] of sheet.trace.entries())
    yield { text: title, remark: before, target: { kind: "step", at } };
}

/**
 * The node that is called `n3` in the graph, `%3` in the instruction list or `v3` in the WGSL.
 * @param {Side} side
 * @param {string} query
 * @returns {Match[]}
 */
function byId({ sheet, stage: shown }, query) {
  const [, sigil, digits] = /^([n%v])(\d+)$/.exec(query) ?? [];
  if (!sigil) return [];
  const stage = sigil === "n" ? shown : "after";
  const { nodes } = sheet[stage];
  let row = Number(digits);
  if (sigil === "%") row = nodes.findIndex((node) => node.instruction === Number(digits));
  if (sigil === "v") {
    const line = sheet.wgsl.split("\n").findIndex((text) => text.includes(` ${query} = `)) + 1;
    row = nodes.findLastIndex((node) => node.line === line);
  }
  return nodes[row] ? [{ text: query, remark: nodes[row].label, target: targetOf(sheet, stage, row) }] : [];
}

/**
 * Whole names first, then those that start with the query, then the rest.
 * @param {Side} side
 * @param {string} query In lower case.
 */
function matching(side, query) {
  /** @type {Match[][]} */
  const [whole, starting, rest] = [[], [], []];
  for (const match of named(side)) {
    const text = match.text.toLowerCase();
    if (!text.includes(query)) continue;
    const name = lastPart(text);
    (text === query || name === query ? whole : name.startsWith(query) ? starting : rest).push(match);
  }
  return [whole, byId(side, query), starting, rest].flat();
}

/** @param {() => Side | undefined} activeSide */
export function startSearch(activeSide) {
  let current = 0;
  const items = () => findAll("li", list);

  /** @param {number} at */
  const point = (at) => {
    current = at;
    items().forEach((item, own) => (item.ariaSelected = String(own === at)));
    items()[at]?.scrollIntoView({ block: "nearest" });
    box.setAttribute("aria-activedescendant", items()[at]?.id ?? "");
  };

  /** @param {string} query Nothing closes the list. */
  const show = (query) => {
    const side = activeSide();
    popup.hidden = !side || !query;
    box.ariaExpanded = String(!popup.hidden);
    const matches = side && query ? matching(side, query) : [];
    fill(
      list,
      matches.slice(0, MATCHES).map(({ text, remark, target }, at) => {
        const onclick = () => {
          show("");
          side?.select(target);
        };
        return Object.assign(element("li", "", text, element("span", "dim", remark)), {
          id: `match-${at}`,
          role: "option",
          onclick,
        });
      }),
    );
    list.hidden = !matches.length;
    const cut = `The first ${MATCHES} of ${counted(matches.length, "result")}. Type more to see others.`;
    count.textContent = matches.length > MATCHES ? cut : matches.length ? "" : "Nothing matches.";
    for (const card of findAll(".card")) {
      card.classList.toggle(
        "found",
        Boolean(query) && `${card.title} ${card.textContent}`.toLowerCase().includes(query),
      );
    }
    point(0);
  };

  const open = () => show(box.value.trim().toLowerCase());
  box.oninput = box.onclick = open;
  box.onblur = () => show("");
  // The box keeps the focus, or the list would close before the click.
  popup.onmousedown = (event) => event.preventDefault();
  box.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape" && !popup.hidden) show("");
    else if (!step && event.key !== "Enter") return;
    else if (popup.hidden) open();
    else if (step) point((current + step + items().length) % Math.max(1, items().length));
    else items()[current]?.click();
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === box) return;
    event.preventDefault();
    box.focus();
    box.select();
  });
}
