"use strict";
// Drawing one sheet of a graph, with pan, zoom and a minimap.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

/** A new element. Strings among the children become text, never markup. */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children.filter((child) => child != null));
  return made;
}

function thumbnail(node) {
  if (node?.thumbnail == null) return null;
  return Object.assign(new Image(), { src: data.thumbnails[node.thumbnail], alt: "" });
}

/** The authored nodes that a node stands for, its maker first. */
const originsOf = (node) => node.origins.map((at) => data.origins[at]).filter(Boolean);

const graph = (() => {
  const [viewport, canvas, minimap] = ["viewport", "sheet", "minimap"].map(byId);
  const { header, argument } = data.metrics;
  const READABLE_ZOOM = 0.5;
  const MARGIN = 30;
  let stage, sheet, cards, bounds, highestCost;
  let view = { x: 0, y: 0, zoom: 1 };

  for (const [name, pixels] of Object.entries(data.metrics)) {
    canvas.style.setProperty(`--${name}`, `${pixels}px`);
  }

  function heat(cost) {
    const share = Math.log(1 + cost) / Math.log(1 + highestCost);
    return cost ? `hsl(${110 * (1 - share)} ${50 + 50 * share}% 61%)` : "hsl(200 15% 60%)";
  }

  /** As many of a path's last parts as fit a card. */
  function tail(path) {
    const parts = path.split("/");
    while (parts.length > 1 && parts.join("/").length > 20) parts.shift();
    const letters = [...parts.join("/")];
    return (letters.length > 20 ? ["…", ...letters.slice(-18)] : letters).join("");
  }

  /** A literal with three digits to a lane, and no brackets. */
  const rounded = (literal) =>
    literal.replace(/[[\]]/g, "").replace(/-?\d[\d.e+-]*/g, (number) => Number(Number(number).toPrecision(3)));

  /** A leaf, or a reference to a card that no wire leads to. */
  function chip(row) {
    const node = stage.nodes[row];
    let text = node.label;
    if (node.arguments.length) text = `← n${row}`;
    if (node.kind === "constant") text = rounded(text);
    if (node.kind === "parameter") text = (node.type === "texture2d" && node.caption || text).split("/").at(-1);
    const made = element("span", `chip ${node.rate}`, text);
    made.title = node.label;
    made.dataset.node = row;
    return made;
  }

  function drawCard(card, wired, open) {
    const node = stage.nodes[card.node];
    const lines = node.arguments.map(([name, row]) => {
      const isWired = wired.has(`${row} ${card.node}`);
      const className = `argument ${stage.nodes[row]?.rate} ${isWired ? "wired" : ""}`;
      return card.folded ? null : element("div", className, element("span", "", name), isWired ? null : chip(row));
    });
    const behind = stage.sheets.findLastIndex((own) => own.root === card.node);
    if (card.folded) {
      lines.push(element("button", "", `Open ${stage.sheets[behind].total} calls`));
      lines.at(-1).onclick = () => open(behind);
    }
    const name = originsOf(node)[0]?.name ?? "";
    const price = node.hoisted ? "CPU" : node.cost ? `cost ${node.cost}` : "";
    const made = element(
      "div", `card ${node.rate} ${card.folded ? "folded" : ""}`,
      element("header", "", element("span", "op", node.label)),
      ...lines,
      thumbnail(node.kind === "sink" ? stage.nodes[node.arguments[0][1]] : node),
      node.flat ? element("div", "value", rounded(node.caption).replaceAll(", ", "\n")) : null,
      element("div", "facts", element("span", "type", node.type), element("span", "", price), `n${card.node}`),
      element("footer", "", tail(name)),
    );
    made.dataset.node = card.node;
    made.title = `${node.label} ${name}`;
    made.style.cssText = `left:${card.x}px;top:${card.y}px;width:${card.width}px;height:${card.height}px;--heat:${heat(node.cost)}`;
    return made;
  }

  /** A curve from a card to one argument of its user. Without bends it shows only while lit. */
  function drawWire(from, to, index, bends) {
    const start = [from.x + from.width, from.y + from.height / 2];
    const end = [to.x, to.y + header + (index + 0.5) * argument];
    // Each bend lies in a column of cards, which the wire must cross in a straight line.
    const half = data.metrics.width / 2;
    const crossings = (bends ?? []).flatMap(([x, y]) => [[x - half, y], [x + half, y]]);
    let [lastX, lastY] = start;
    let steps = `M${start}`;
    for (const [x, y] of [...crossings, end]) {
      const middle = (lastX + x) / 2;
      steps += `C${middle},${lastY} ${middle},${y} ${x},${y}`;
      [lastX, lastY] = [x, y];
    }
    const path = document.createElementNS(canvas.firstChild.namespaceURI, "path");
    path.setAttribute("d", steps);
    path.classList.toggle("far", !bends);
    Object.assign(path.dataset, { definition: from.node, user: to.node });
    return path;
  }

  /** Draws a sheet. `open` is called with the position of another that the user asks for. */
  function show(newStage, newSheet, open) {
    [stage, sheet] = [newStage, newSheet];
    highestCost = Math.max(24, ...Object.values(stage.nodes).map((node) => node.cost));
    cards = new Map(sheet.cards.map((card) => [card.node, card]));
    const wired = new Map(sheet.wires.map((wire) => [`${wire.definition} ${wire.user}`, wire.points]));
    canvas.innerHTML = "<svg></svg>";
    for (const card of sheet.cards) {
      canvas.append(drawCard(card, wired, open));
      stage.nodes[card.node].arguments.forEach(([, row], index) => {
        if (card.folded || !cards.has(row)) return;
        canvas.firstChild.append(drawWire(cards.get(row), card, index, wired.get(`${row} ${card.node}`)));
      });
    }
    bounds = {
      width: Math.max(...sheet.cards.map((card) => card.x + card.width)),
      height: Math.max(...sheet.cards.map((card) => card.y + card.height)),
    };
    fit();
    if (view.zoom < READABLE_ZOOM) frameRoot();
  }

  /** Shows the root at the right edge, and as many of the cards before it as can be read. */
  function frameRoot() {
    const zoom = 0.8;
    const root = cards.get(sheet.root);
    const [halfWidth, halfHeight] = [viewport.clientWidth, viewport.clientHeight].map((size) => (size / 2 - MARGIN) / zoom);
    const near = sheet.cards.filter((card) => card.x > bounds.width - 2 * halfWidth);
    const middle = (Math.min(root.y, ...near.map((card) => card.y)) + Math.max(root.y, ...near.map((card) => card.y + card.height))) / 2;
    // The root stays above the minimap, which takes up to a third of the height.
    const lowest = root.y + root.height - halfHeight / 3;
    centre(bounds.width - halfWidth, Math.min(Math.max(middle, lowest), root.y + halfHeight), zoom);
  }

  function centre(x, y, zoom) {
    move({ x: viewport.clientWidth / 2 - x * zoom, y: viewport.clientHeight / 2 - y * zoom, zoom });
  }

  const fittingZoom = () => Math.max(0.002, Math.min(
    1.2, (viewport.clientWidth - 2 * MARGIN) / bounds.width, (viewport.clientHeight - 4 * MARGIN) / bounds.height,
  ));

  function fit() {
    centre(bounds.width / 2, bounds.height / 2, fittingZoom());
  }

  function move(newView) {
    view = newView;
    canvas.style.transform = `translate(${view.x}px, ${view.y}px) scale(${view.zoom})`;
    canvas.style.setProperty("--zoom", view.zoom);
    canvas.classList.toggle("distant", view.zoom < 0.42);
    drawMinimap();
  }

  function drawMinimap() {
    minimap.hidden = view.zoom <= fittingZoom() * 1.05;
    minimap.height = Math.min(320, Math.max(100, minimap.width * bounds.height / bounds.width));
    const [scaleX, scaleY] = [minimap.width / bounds.width, minimap.height / bounds.height];
    const box = (x, y, width, height) => [x * scaleX, y * scaleY, Math.max(2, width * scaleX), Math.max(2, height * scaleY)];
    const pen = minimap.getContext("2d");
    const colours = getComputedStyle(document.body);
    for (const card of sheet.cards) {
      const node = stage.nodes[card.node];
      pen.fillStyle = document.body.dataset.colour === "cost" ? heat(node.cost) : colours.getPropertyValue(`--${node.rate}`);
      pen.globalAlpha = 0.7;
      pen.fillRect(...box(card.x, card.y, card.width, card.height));
    }
    Object.assign(pen, { fillStyle: "white", globalAlpha: 0.22 });
    pen.fillRect(...box(-view.x / view.zoom, -view.y / view.zoom, viewport.clientWidth / view.zoom, viewport.clientHeight / view.zoom));
  }

  /** The card of a node on a sheet, or else one that the node is written into. */
  function cardOn(own, nodes, row) {
    const holds = (card) => !card.folded && nodes[card.node].arguments.some(([, used]) => used === row);
    return own.cards.find((card) => card.node === row) ?? own.cards.find(holds);
  }

  /** Moves to a node, unless it can be read where it is. */
  function reveal(row) {
    const card = cardOn(sheet, stage.nodes, row);
    if (!card) return;
    const [x, y] = [card.x * view.zoom + view.x, card.y * view.zoom + view.y];
    const inside = x >= 0 && y >= 0 && x + card.width * view.zoom <= viewport.clientWidth
      && y + card.height * view.zoom <= viewport.clientHeight * 0.8;
    if (!inside || view.zoom < READABLE_ZOOM) {
      centre(card.x + card.width / 2, card.y + card.height / 2, Math.max(view.zoom, 0.75));
    }
  }

  /** Gives the nodes at `rows` a class, and takes it from the others. */
  function mark(className, rows) {
    const has = (row) => rows.has(Number(row));
    for (const drawn of canvas.querySelectorAll("[data-node]")) drawn.classList.toggle(className, has(drawn.dataset.node));
    for (const path of canvas.querySelectorAll("path")) {
      path.classList.toggle(className, has(path.dataset.definition) || has(path.dataset.user));
    }
  }

  /** Calls `pick` with the node that is clicked, or with nothing. A drag is no click. */
  function onPick(pick) {
    let dragged = 0;
    viewport.onpointerdown = () => { dragged = 0; };
    viewport.onpointermove = (event) => {
      if (!(event.buttons & 1)) return;
      dragged += Math.hypot(event.movementX, event.movementY);
      move({ ...view, x: view.x + event.movementX, y: view.y + event.movementY });
    };
    viewport.onclick = (event) => {
      const row = event.target.closest("[data-node]")?.dataset.node;
      if (dragged < 4) pick(row === undefined ? undefined : Number(row), event.target.matches(".chip"));
    };
  }

  viewport.addEventListener("wheel", (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    const zoom = Math.min(3, Math.max(fittingZoom() / 2, view.zoom * Math.exp(-pixels / 500)));
    const { left, top } = viewport.getBoundingClientRect();
    const [x, y, ratio] = [event.clientX - left, event.clientY - top, zoom / view.zoom];
    move({ x: x - (x - view.x) * ratio, y: y - (y - view.y) * ratio, zoom });
  }, { passive: false });

  minimap.onpointerdown = minimap.onpointermove = (event) => {
    if (!(event.buttons & 1)) return;
    centre(event.offsetX / minimap.clientWidth * bounds.width, event.offsetY / minimap.clientHeight * bounds.height, view.zoom);
  };
  byId("fit").onclick = fit;

  return { show, reveal, mark, onPick, cardOn, drawMinimap };
})();
