// The panes, the search, and the selection that is lit in all of them.
//
// Authored nodes (origins) link everything: a selection is some origins and some nodes of each graph.

const MATCHES = 50;
const state = { stage: "after", sheet: 0, selection: null };
const stage = () => data.stages[state.stage];
const nodesWhere = (name, test) =>
  Object.entries(data.stages[name].nodes).filter(([, node]) => test(node)).map(([row]) => Number(row));
const nodesOf = (name, origins) => nodesWhere(name, (node) => node.origins.some((at) => origins.includes(at)));

function selectOrigins(origins) {
  select({ origins, before: nodesOf("before", origins), after: nodesOf("after", origins) }, true);
}

function selectNodes(name, rows, reveal) {
  const origins = [...new Set(rows.flatMap((row) => data.stages[name].nodes[row].origins))];
  select({ origins, before: nodesOf("before", origins), after: nodesOf("after", origins), [name]: rows }, reveal);
}

function select(selection, reveal) {
  state.selection = selection;
  const { origins, after, [state.stage]: rows } = selection ?? { origins: [], before: [], after: [] };
  // A node comes after its arguments, so the last is the one that gives the value.
  const main = rows.at(-1);
  if (reveal && main !== undefined) {
    const holds = (sheet) => graph.cardOn(sheet, stage().nodes, main);
    if (!holds(stage().sheets[state.sheet])) showSheet(Math.max(0, stage().sheets.findIndex(holds)));
    graph.reveal(main);
  }
  graph.mark("lit", new Set(rows));
  const nodes = after.map((row) => data.stages.after.nodes[row]);
  const places = origins.map((at) => data.origins[at]?.place).filter(Boolean);
  light("source", places.flatMap(({ file, first, last }) => lines.source[file].slice(first, last + 1)));
  light("instructions", nodes.map((node) => lines.instructions[node.instruction]));
  light("wgsl", nodes.map((node) => lines.wgsl[node.wgsl]));
  light("trace", lines.trace.filter((_, at) => data.trace.rows[at].origins.some((own) => origins.includes(own))));
  showDetails(main, origins);
}

function light(id, wanted) {
  const pane = byId(id);
  const lit = wanted.filter(Boolean);
  for (const line of pane.querySelectorAll(".lit")) line.classList.remove("lit");
  for (const line of lit) line.classList.add("lit");
  const isInView = (line) => line.offsetTop >= pane.scrollTop && line.offsetTop + line.offsetHeight <= pane.scrollTop + pane.clientHeight;
  if (lit.length && !lit.some(isInView)) pane.scrollTop = lit[0].offsetTop - pane.clientHeight / 3;
}

function showDetails(row, origins) {
  const node = stage().nodes[row];
  const parts = [];
  if (node) {
    const price = node.hoisted ? "hoisted to the CPU" : `cost ${node.cost}`;
    parts.push(
      thumbnail(node),
      element("h3", "", `n${row}  ${node.label}`),
      element("p", "dim", [node.type, node.rate, price, node.caption].filter(Boolean).join(" · ")),
    );
  }
  // Fates speak of the optimised graph, whose nodes have other numbers.
  if (node && origins.length && state.stage === "before") parts.push(element("p", "dim", "After optimisation:"));
  for (const origin of origins.slice(0, MATCHES).map((at) => data.origins[at]).filter(Boolean)) {
    parts.push(element("p", "", element("b", "", origin.name), origin.fates.join("; ")));
  }
  byId("details").replaceChildren(...parts.filter(Boolean));
  byId("details").hidden = !parts.length;
}

function showSheet(position) {
  state.sheet = position;
  const { sheets, count } = stage();
  const sheet = sheets[position];
  const open = (other) => {
    showSheet(other);
    select(state.selection, false);
  };
  byId("folding").hidden = sheets.length === 1;
  byId("notice").textContent = position === 0
    ? `This graph of ${count} nodes is too big to draw, so it is folded by output.`
    : `${sheet.title}: ${sheet.cards.length < sheet.total ? `the nearest ${sheet.cards.length} of` : "all"} ${sheet.total} calls.`;
  byId("sheets").replaceChildren(...sheets.map(({ title }, at) => {
    const button = element("button", "", title);
    button.ariaPressed = at === position;
    button.onclick = () => open(at);
    return button;
  }));
  graph.show(stage(), sheet, open);
  search();
}

/** Lists the authored nodes, and then the drawn ones, whose names hold the query. */
function search() {
  const query = byId("search").value.trim().toLowerCase();
  const holds = (text) => query !== "" && text.toLowerCase().includes(query);
  const isExact = (name) => name.toLowerCase().split("/").at(-1) === query;
  const origins = [...data.origins.keys()].filter((at) => holds(data.origins[at].name));
  origins.sort((a, b) => isExact(data.origins[b].name) - isExact(data.origins[a].name)
    || data.origins[a].name.length - data.origins[b].name.length);
  const rows = Object.keys(stage().nodes).map(Number).filter((row) => holds(stage().nodes[row].label) || query === `n${row}`);
  graph.mark("found", new Set([...rows, ...nodesOf(state.stage, origins.slice(0, 20 * MATCHES))]));
  const item = (text, remark, onclick) => Object.assign(element("li", "", text, element("span", "dim", remark)), { onclick });
  const items = [
    ...origins.slice(0, MATCHES).map((at) => item(data.origins[at].name, data.origins[at].fates[0], () => selectOrigins([at]))),
    ...rows.slice(0, MATCHES).map((row) => item(stage().nodes[row].label, `n${row}`, () => selectNodes(state.stage, [row], true))),
  ];
  byId("matches").replaceChildren(...(items.length ? items : [element("li", "dim", "No node matches.")]));
  byId("matches").hidden = query === "";
}

/** Fills a pane and gives its rows. `onPick` gives a row's action, if it has one. */
function fill(id, { rows, omitted }, draw, onPick) {
  const drawn = rows.map((row, at) => {
    const line = draw(row, at);
    line.onclick = onPick(at);
    line.classList.toggle("linked", Boolean(line.onclick));
    byId(id).append(line);
    return line;
  });
  if (omitted) byId(id).append(element("div", "note", `${omitted} more are left out.`));
  return drawn;
}

function numbered(text, at) {
  const line = element("div", "line", text);
  line.dataset.number = at + 1;
  return line;
}

/** Picks the compiled nodes whose `key` is a line's position. */
function pickNodes(key) {
  const rows = Map.groupBy(nodesWhere("after", () => true), (row) => data.stages.after.nodes[row][key]);
  return (at) => rows.has(at) ? () => selectNodes("after", rows.get(at), true) : null;
}

/** Picks the shortest authored nodes that a line of a file is part of. */
function pickOrigins(file) {
  const shortest = [];
  data.origins.forEach(({ place }, origin) => {
    if (place?.file !== file) return;
    const length = place.last - place.first;
    for (let at = place.first; at <= place.last; at++) {
      if (!(shortest[at]?.length <= length)) shortest[at] = { length, origins: [] };
      if (shortest[at].length === length) shortest[at].origins.push(origin);
    }
  });
  return (at) => shortest[at] ? () => selectOrigins(shortest[at].origins) : null;
}

function drawStep({ title, before, after, origins }) {
  const owner = element("span", "dim", data.origins[origins[0]]?.name);
  return element("div", "entry", element("b", "", title), owner, element("div", "", before), before === after ? null : `→ ${after}`);
}

function drawVariant({ settings, reason, hash, instructions, samples }, at) {
  return element(
    "div", at ? "entry" : "entry lit",
    element("b", "", at ? `variant ${at}` : "shown"),
    ...settings.map((flags) => element("div", "", flags)),
    element("div", "", reason),
    element("div", "dim", `${instructions} instructions · ${samples} texture samples · ${hash}`),
  );
}

/** Makes a row of buttons a choice, and presses one. */
function choice(id, initial, choose) {
  const buttons = [...byId(id).children];
  for (const button of buttons) {
    button.onclick = () => {
      for (const other of buttons) other.ariaPressed = other === button;
      choose(button.value);
    };
  }
  buttons.find((button) => button.value === initial).click();
}

const lines = {
  source: data.source.map((file, at) => {
    byId("source").append(element("div", "file", file.name));
    return fill("source", file.lines, numbered, pickOrigins(at));
  }),
  instructions: fill("instructions", data.instructions, (text) => element("div", "line", text), pickNodes("instruction")),
  wgsl: fill("wgsl", data.wgsl, numbered, pickNodes("wgsl")),
  trace: fill("trace", data.trace, drawStep, (at) => () => selectOrigins(data.trace.rows[at].origins)),
};
fill("variants", { rows: data.variants }, drawVariant, () => null);
if (!lines.trace.length) byId("trace").append(element("div", "note", "Nothing was folded, merged or rewritten."));

const { before, after } = data.stages;
document.title = `${data.name} · matdag`;
byId("name").textContent = data.name;
byId("summary").textContent = `${before.count} → ${after.count} nodes · cost ${before.cost} → ${after.cost} per pixel`;
byId("absent").textContent = ["", "1 image is absent: thumbnails show its fallback"][data.absentImages]
  ?? `${data.absentImages} images are absent: thumbnails show their fallbacks`;
byId("wgsl").scrollTop = lines.wgsl.find((line) => /^fn .*evaluate_/.test(line.textContent))?.offsetTop ?? 0;

choice("tab", "code", (name) => {
  for (const tab of document.querySelectorAll("[data-tab]")) tab.hidden = tab.dataset.tab !== name;
  if (state.selection) select(state.selection, false);
});
choice("stage", "after", (name) => {
  state.stage = name;
  showSheet(0);
  select(state.selection, true);
});
choice("colour", "rate", (name) => {
  document.body.dataset.colour = name;
  graph.drawMinimap();
});

graph.onPick((row, isChip) => {
  if (row === undefined) return select(null, false);
  selectNodes(state.stage, [row], isChip && stage().nodes[row].arguments.length > 0);
});
byId("search").oninput = search;
byId("search").onkeydown = ({ key, shiftKey }) => {
  if (!["Enter", "ArrowDown", "ArrowUp"].includes(key)) return;
  const items = [...byId("matches").children];
  const current = items.findIndex((item) => item.classList.contains("lit"));
  const next = key === "ArrowUp" || shiftKey ? items.at(Math.max(current, 0) - 1) : items[(current + 1) % items.length];
  for (const item of items) item.classList.toggle("lit", item === next);
  next.scrollIntoView({ block: "nearest" });
  next.click();
};
document.onkeydown = (event) => {
  if (event.key === "Escape") select(null, false);
  if (event.key === "/" && event.target !== byId("search")) {
    event.preventDefault();
    byId("search").focus();
  }
};
