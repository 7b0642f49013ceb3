// The page is right: its figures, spans and lines are those of the material.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { click, details, find, fixture, html, inView, run, texts, visit, written } from "./harness.js";

const tiles = fixture("inspect/tiles.json");
const brick = fileURLToPath(
  new URL(
    "../../../shared/corpus/materialx-examples/StandardSurface/standard_surface_brick_procedural.mtlx",
    import.meta.url,
  ),
);

/** @param {object} members */
const asset = (members) => written("asset.json", JSON.stringify({ version: 1, ...members }, null, 2));

test("an authored node costs what explain says, and so does the ranking", async (t) => {
  const page = await visit(t, html("dump", brick));
  await find(page, "node_tiledimage_float_26");
  const [, total] = /cost per pixel: 28 of (\d+)/.exec(await run("explain", brick, "node_tiledimage_float_26")) ?? [];
  assert.match((await details(page)).text, new RegExp(`cost 28 of ${total} `));
  assert.match((await inView(page, ".viewport", ".card.lit")).join(), /node_tiledimage_float_26.*cost 28/);

  const ranked = [...(await run("explain", brick)).matchAll(/^ +(\d+ +\d+% {2}\S+) \(line/gm)].map((own) => own[1]);
  assert.equal(ranked.length, 10);
  await page.keyboard.press("Escape");
  await click(page, "[role=tab]", "Cost");
  await page.focus("#ranking");
  await page.keyboard.press("Home");
  const [shown, told] = [await texts(page, "#ranking .linked"), ranked].map((rows) =>
    rows.join("").replaceAll(" ", ""),
  );
  assert.equal(shown.slice(0, told.length), told);
});

test("a constant is exact, or marked as rounded", async (t) => {
  const expr = "atan2(atan2(atan2(time(), 1024), 43758.5453), 0.9999)";
  const page = await visit(t, html("dump", asset({ outputs: { ior: { expr }, emissive: [0.1234, 0.5, 1] } })));
  const chips = await texts(page, ".chip");
  for (const chip of ["1024", "≈43758.5", "0.9999", "≈0.123, 0.5, 1"]) assert.ok(chips.includes(chip), `${chips}`);
});

test("a dead node has a card in Before, and the step that removed it", async (t) => {
  const page = await visit(t, html("dump", tiles));
  await click(page, "[role=tab]", "Trace");
  await find(page, "sketch");
  assert.deepEqual(await inView(page, "#trace", ".lit"), ["remove sketch", "dead: no output needs it"]);
  await click(page, "#details button", "Show in Before");
  assert.match((await inView(page, ".viewport", ".card.dead.lit")).join(), /^sqrt.*sketch/);
  await find(page, "cracks");
  assert.match((await inView(page, "#trace", ".lit")).join(" "), /^specialise gloss .* removes cracks$/);
});

test("a node that became a literal lights the line that uses it", async (t) => {
  const page = await visit(t, html("dump", tiles));
  await find(page, "gloss");
  assert.match((await inView(page, "#wgsl", ".lit")).join("\n"), /^let v\d+ = mix\(0\.9, 0\.1, v\d+\);$/);
  assert.deepEqual(await texts(page, ".card:has(.lit) .name"), ["roughness"]);
});

test("the variant that --set picks is called chosen, and another can be opened", async (t) => {
  const file = fixture("painted_metal.json");
  const page = await visit(t, html("dump", file, "--set", "worn=true"));
  await click(page, "[role=tab]", "Variants");
  const variants = await texts(page, ".variant");
  assert.doesNotMatch(variants.join(), /default/);
  assert.match(variants[0], /^The chosen variant.*Shown--set worn=true/);
  for (const [at, worn] of [true, false].entries()) {
    const [cost] = /cost \d+/.exec(await run("explain", file, "--set", `worn=${worn}`)) ?? [];
    assert.match(variants[at], new RegExp(`${cost}\\D`));
  }
  assert.ok((await texts(page, ".card .name")).includes("scuffed"));
  await click(page, ".variant button", "Open");
  assert.ok(!(await texts(page, ".card .name")).includes("scuffed"));
  assert.match((await texts(page, "#summary"))[0], /worn=false/);
});

test("a material without nodes shows its source, with the selection's span lit", async (t) => {
  const page = await visit(t, html("dump", fixture("layers.json")));
  await click(page, ".port", "sheen_roughness");
  assert.deepEqual(await inView(page, "#source", "mark"), ['"sheen_roughness": 0.5']);
  await click(page, ".chip", "coat");
  assert.match((await inView(page, "#source", "mark")).join(""), /^"coat": \{ "type": "float".*1 \}$/);
});

test("minified source is shown to its end, and a click in it picks the node there", async (t) => {
  const minified = JSON.stringify(JSON.parse(readFileSync(tiles, "utf8")));
  const page = await visit(t, html("dump", written("tiles.json", minified)));
  await find(page, "cracks");
  assert.equal((await inView(page, "#source", "mark")).join(""), '"cracks":{"op":"perlin2d","p":"grid"}');
  const mark = (await (await page.$("#source mark"))?.boundingBox()) ?? assert.fail();
  await page.keyboard.press("Escape");
  await page.mouse.click(mark.x + mark.width / 2, mark.y + mark.height / 2);
  assert.equal((await details(page)).title, "cracks");
});

test("names stay text", async (t) => {
  const name = '</script><!--"q" &lt; {木目} <b>';
  const nodes = { [name]: { expr: "sin(time())" } };
  const page = await visit(t, html("dump", asset({ name, nodes, outputs: { ior: name } })));
  await find(page, "木目");
  assert.deepEqual([...(await texts(page, "h1")), (await details(page)).title], [name, name]);
});

test("an absent image is told of, and its fallback is spelt out", async (t) => {
  const page = await visit(t, html("dump", fixture("painted_metal.json"), "--set", "albedo=absent.png"));
  assert.match((await texts(page, "#absent"))[0], /^1 image absent/);
  assert.ok((await texts(page, ".thumbnail")).includes("0.8\n0.1\n0.1\n1"));
});

test("closures show with what distilling made of them, under a lit picture", async (t) => {
  const page = await visit(t, html("dump", fixture("closures/lacquer.json")));
  const lobes = (await texts(page, ".card.closure .price")).filter((price) => price.startsWith("→"));
  assert.deepEqual(lobes.sort(), ["→ coat", "→ diffuse", "→ metal"]);
  await click(page, ".card .op", "dielectric_bsdf");
  assert.match((await details(page)).text, /rule distil-coat puts dielectric_bsdf of coat into clearcoat/);
  const [red, green] = await page.$eval("img#picture", async (image) => {
    await image.decode();
    const pen = new OffscreenCanvas(192, 192).getContext("2d");
    pen?.drawImage(image, 0, 0);
    return [...(pen?.getImageData(96, 110, 1, 1).data ?? [])];
  });
  assert.ok(red > 1.5 * green, `the lacquer is red, not ${red}, ${green}`);
});

test("loops, externs and the vertex stage show as what they are", async (t) => {
  const page = await visit(
    t,
    html(
      "dump",
      asset({
        externs: { depth: { inputs: { at: { type: "float" } }, type: "float", fallback: { expr: "cos(at)" } } },
        functions: { twist: { inputs: { state: { type: "float" } }, result: { expr: "tan(state)" } } },
        outputs: {
          ior: { repeat: "twist", count: 7, state: { expr: "depth(time())" } },
          position_offset: { expr: "sin(time())" },
        },
      }),
    ),
  );
  assert.deepEqual(await texts(page, ".card:is(.loop, .extern) .op"), ["extern depth", "repeat ×7"]);
  assert.deepEqual(await texts(page, ".card:has(.rounds) :is(.op, .rounds)"), ["tan", "×7"]);
  await click(page, ".card.vertex .op", "sin");
  assert.match((await details(page)).text, /computed for each vertex/);
});

test("a diff shows both materials, and where they part", async (t) => {
  const other = written("other.json", readFileSync(tiles, "utf8").replace('"op": "sin"', '"op": "cos"'));
  const page = await visit(t, html("diff", tiles, other));
  assert.deepEqual(await texts(page, ".side"), ["A: tiles.json", "B: other.json"]);
  assert.deepEqual(await inView(page, "#graphs", ".card.parting.lit .op"), ["sin", "cos"]);
  assert.match((await texts(page, "#findings"))[0], /^base_color differs at .*need different shaders\.$/);
  await click(page, ".graph + .graph .card.lit", "cos");
  await click(page, "[role=tab]", "Code");
  assert.match((await inView(page, "#source", "mark")).join(""), /"op": "cos"/);
});

test("a diff without a place to select shows the picture of the side that it names", async (t) => {
  const [opaque, blended] = ["opaque", "blend"].map((mode) =>
    asset({ blend_mode: mode, outputs: { base_color: [1, 0, 0, 0.2] } }),
  );
  /** @param {string[]} args */
  const picture = async (...args) => (await visit(t, html(...args))).$eval("img#picture", (image) => image.src);
  assert.ok((await picture("diff", opaque, blended)) === (await picture("dump", opaque)));
});

test("a folded card shows the loop in it, and each output keeps its own thumbnail", async (t) => {
  const page = await visit(t, html("dump", fixture("gallery/parallax_occlusion.json")));
  assert.deepEqual(await texts(page, ".card.folded.loop :is(.name, .rounds)"), ["hit", "×16"]);
  assert.deepEqual(await texts(page, ".card.folded .name"), ["hit", "base_color", "normal"]);
});
