// Everything can be reached: by a click in any pane, by search, and in a graph of any size.

import assert from "node:assert/strict";
import { test } from "node:test";
import { click, details, find, fixture, html, inView, run, texts, visit, written } from "./harness.js";

const tiles = fixture("inspect/tiles.json");

test("any node of 50,000 comes into view with its neighbours", async (t) => {
  const count = 50_000;
  /** @param {number} at */
  const link = (at) => [`s${at}`, at ? { op: at === 123 ? "acos" : "sin", x: `s${at - 1}` } : { op: "time" }];
  const nodes = Object.fromEntries(Array.from({ length: count + 1 }, (_, at) => link(at)));
  const text = JSON.stringify({ version: 1, nodes, outputs: { ior: `s${count}` } }, null, 1);
  const file = written("chain.json", text);
  const page = await visit(t, html("dump", file));
  assert.match((await texts(page, ".notice"))[0], /^\d\d of 50,001 cards/);

  await click(page, "#colour button", "Cost");
  assert.ok((await inView(page, ".viewport", ".name")).includes("s123"));
  assert.match((await texts(page, "#ranking .linked"))[0], / s123$/);
  await click(page, "[role=tab]", "Code");
  const at = 31_415;
  await find(page, `s${at}`);
  const names = await inView(page, ".viewport", ".name");
  assert.ok(
    [at - 1, at, at + 1].every((own) => names.includes(`s${own}`)),
    `${names}`,
  );
  assert.equal((await inView(page, "#source", "mark"))[0], `"s${at}": {`);
  const told = await run("explain", file, `s${at}`);
  const [[instruction], [line]] = [await inView(page, "#instructions", ".lit"), await inView(page, "#wgsl", ".lit")];
  assert.ok(told.includes(`  ${instruction}\n`) && told.includes(`| ${line}\n`), `${instruction}, ${line}: ${told}`);
  // What keeps the page quick is that its size does not grow with the graph's.
  assert.ok((await page.$$eval("*", (all) => all.length)) < 1500);

  for (let presses = 0; presses < 3; presses++) await page.keyboard.press("Backspace");
  assert.match((await texts(page, "#match-count"))[0], /^The first 50 of 1,111 results/);
});

test("parameters, outputs, writes and the further lines of a node select them", async (t) => {
  const page = await visit(t, html("dump", fixture("three_ways/tiles.mtlx")));
  await click(page, "#source .line", "</gltf_colorimage>");
  assert.equal((await details(page)).title, "color");

  const asset = await visit(t, html("dump", tiles));
  await click(asset, "#source .line", '"damp": {');
  assert.match((await details(asset)).text, /^damp.*parameter.*Changesbase_colorRead by/);
  await find(asset, "color");
  await click(asset, "#source .line", '"base_color": "color"');
  assert.match((await details(asset)).text, /^base_color.*cost 82 per pixel, 56 of it/);
  await asset.keyboard.press("Escape");
  await click(asset, "#instructions .line", "WriteBaseColor");
  assert.equal((await details(asset)).title, "base_color");
  assert.match((await inView(asset, "#wgsl", ".lit")).join(), /base_color/);
});

test("every row of the trace selects its step", async (t) => {
  const page = await visit(t, html("dump", tiles));
  await click(page, "[role=tab]", "Trace");
  const titles = await texts(page, "#trace b");
  assert.ok(titles.length >= 6 && titles.includes("bind"), `${titles}`);
  for (const [at, title] of titles.entries()) {
    await (await page.$$("#trace b"))[at].click();
    assert.deepEqual([(await details(page)).title, await texts(page, "#trace .lit b")], [title, [title]]);
  }
});

test("a pane scrolls to the selection's own line, not to one that it shares", async (t) => {
  const filler = Array.from({ length: 30 }, (_, at) => [`f${at}`, { op: "tan", x: at ? `f${at - 1}` : "first" }]);
  const nodes = {
    first: { expr: "sin(time())" },
    ...Object.fromEntries(filler),
    last: { expr: "atan2(f29, sin(time()))" },
  };
  const text = JSON.stringify({ version: 1, nodes, outputs: { ior: "last" } }, null, 2);
  const page = await visit(t, html("dump", written("far.json", text)));
  await find(page, "first");
  await find(page, "last");
  assert.match((await inView(page, "#wgsl", ".lit")).join(), /angle/);
  assert.match((await inView(page, "#instructions", ".lit")).join(), /Atan2/);
  assert.match((await inView(page, "#source", ".lit"))[0], /"last"/);
});

test("search finds outputs, parameters, files and ids, and closes after a pick", async (t) => {
  const page = await visit(t, html("dump", fixture("painted_metal.json")));
  const found = {
    metallic: /^metallic$/,
    tint: /^tint$/,
    "paint.png": /^albedo$/,
    "metal.json": /^painted_metal/,
    n5: /^n5 /,
  };
  for (const [query, title] of Object.entries(found)) {
    await find(page, query);
    assert.match((await details(page)).title, title);
    assert.equal(await page.$eval("#found", (own) => own.checkVisibility()), false);
  }
  await find(page, "%3");
  assert.match((await texts(page, "#instructions .lit"))[0], /^%3: /);
  await find(page, "no such thing");
  assert.deepEqual(await texts(page, "#match-count"), ["Nothing matches."]);
});

test("a function folds into one card, and opens when something in it is picked", async (t) => {
  const page = await visit(t, html("dump", fixture("functions.json")));
  const calls = (await texts(page, ".card")).length;
  await click(page, "#folds button", "Nodes");
  assert.deepEqual((await texts(page, ".card.folded .name")).sort(), ["bands", "threads"]);
  await click(page, ".card.folded .op", "bands");
  await click(page, "#details button", "Unfold");
  assert.ok(!(await texts(page, ".card.folded .name")).includes("bands"));
  await click(page, "#details button", "Fold bands");
  assert.ok((await texts(page, ".card.folded .name")).includes("bands"));
  await find(page, "fract");
  assert.deepEqual(await inView(page, ".viewport", ".card.lit .op"), ["fract"]);
  await click(page, "#folds button", "Calls");
  assert.equal((await texts(page, ".card")).length, calls);
});

test("a row of links that is cut goes on to its end", async (t) => {
  const expr = Array.from({ length: 20 }, (_, at) => `pow(level, ${at + 5}.5)`).join(" + ");
  const asset = { version: 1, parameters: { level: { type: "float", default: 1 } }, outputs: { ior: { expr } } };
  const page = await visit(t, html("dump", written("many.json", JSON.stringify(asset))));
  await find(page, "level");
  await click(page, "#details button", "and 8 more");
  assert.equal(new Set((await texts(page, "#details .link")).filter((own) => own.endsWith(" pow"))).size, 20);
  assert.equal(await page.$eval("#details img", (image) => image.clientWidth), 84);
  await page.keyboard.press("Enter");
  assert.match((await details(page)).title, /^n\d+ pow$/);
});
