// The live page under `matdag view`.

import assert from "node:assert/strict";
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { details, find, fixture, painted, texts, written } from "./harness.js";
import { view } from "./viewer.js";
/** @import { Page } from "puppeteer-core" */

const TILES = readFileSync(fixture("inspect/tiles.json"), "utf8");

/**
 * Saves as a careful editor does, and waits for the page.
 * @param {Page} page
 * @param {string} file
 * @param {string} text
 */
async function save(page, file, text) {
  const known = await page.evaluate(() => document.body.dataset.revision);
  writeFileSync(`${file}.tmp`, text);
  renameSync(`${file}.tmp`, file);
  await page.waitForSelector(`body:not([data-revision="${known}"])`);
  await painted(page);
}

/** @param {Page} page */
const state = async (page) => ({
  camera: await page.$eval("div#sheet", (sheet) => sheet.style.transform),
  selection: (await details(page)).title,
  lit: await texts(page, ".card.lit .name"),
});

/** @param {Page} page */
const hasError = (page) => page.$eval("div#problems", (problems) => !problems.hidden);

/**
 * Waits until this lane of the colour outweighs the other two in the middle of the picture.
 * @param {Page} page
 * @param {number} lane
 */
const tinted = (page, lane) =>
  page.waitForFunction(
    (wanted) => {
      const image = document.querySelector("img");
      const canvas = new OffscreenCanvas(1, 1).getContext("2d");
      if (!image?.complete || !image.naturalWidth || !canvas) return false;
      canvas.drawImage(image, -image.naturalWidth / 2, -image.naturalHeight / 2);
      const { data } = canvas.getImageData(0, 0, 1, 1);
      return 2 * data[wanted] > data[0] + data[1] + data[2];
    },
    {},
    lane,
  );

test("a save, a broken save and a mended one keep the view and the selection", async (t) => {
  const file = written("tiles.json", TILES);
  const page = await view(t, file, "--size", "8");
  const opening = await state(page);
  await find(page, "dome");
  await page.click(".zoom-in");
  await painted(page);
  const chosen = await state(page);
  assert.notEqual(chosen.camera, opening.camera);
  assert.match(chosen.selection, /dome/);
  const graph = async () => String(await texts(page, ".card"));
  assert.doesNotMatch(await graph(), /cos(?!t)/);

  const edited = TILES.replace('"op": "sin"', '"op": "cos"');
  await save(page, file, edited);
  assert.match(await graph(), /cos(?!t)/);
  assert.deepEqual(await state(page), chosen);

  await save(page, file, edited.replace('"op": "smoothstep"', '"op": "smothstep"'));
  assert.ok(await hasError(page));
  assert.match(String(await texts(page, "#problems")), /tiles\.json:20:\d+.*smoothstep/);
  assert.match(String(await texts(page, "#problems .line.lit")), /^"tile": .*smothstep/);
  assert.match(await graph(), /cos(?!t)/);
  assert.deepEqual(await state(page), chosen);

  await save(page, file, TILES);
  assert.ok(!(await hasError(page)));
  assert.doesNotMatch(await graph(), /cos(?!t)/);
  assert.deepEqual(await state(page), chosen);
});

test("a colour picker and a slider change the picture, and not the file", async (t) => {
  const asset = JSON.stringify({
    version: 1,
    shading_model: "unlit",
    parameters: { tint: { type: "float3", default: [1, 0, 0] }, chill: { type: "float", default: 0 } },
    outputs: { surface_color: { op: "lerp", a: "tint", b: [0, 0, 1], t: "chill" } },
  });
  const file = written("tint.json", "{");
  const page = await view(t, file, "--size", "8");
  assert.ok(await hasError(page));
  await save(page, file, asset);
  await tinted(page, 0);

  await page.$eval("input[name=tint]", (picker) => {
    picker.value = "#00ff00";
    picker.dispatchEvent(new Event("input"));
  });
  await tinted(page, 1);
  await page.focus("input[name=chill]");
  await page.keyboard.press("End");
  await tinted(page, 2);
  assert.equal(readFileSync(file, "utf8"), asset);
});

test("on a narrow screen the fields show all their digits, and an error shows beside them", async (t) => {
  const parameters = {
    tint: { type: "color4", default: [0.661876, 0.08, 0.55, 0.95] },
    scale: { type: "float", default: 43758.547 },
  };
  const file = written("tint.json", JSON.stringify({ version: 1, parameters, outputs: { base_color: "tint" } }));
  const page = await view(t, file, "--size", "8");
  await page.setViewport({ width: 390, height: 844 });
  const whole = await page.$$eval("input[type=number]", (all) =>
    all.filter((own) => own.scrollWidth <= own.clientWidth).map((own) => own.value),
  );
  assert.deepEqual(whole, ["43758.547", "0.661876", "0.08", "0.55", "0.95"]);

  await page.evaluate(() => scrollTo(0, document.body.scrollHeight));
  await save(page, file, "{");
  assert.ok(await (await page.$("#problems"))?.isIntersectingViewport({ threshold: 0.99 }));
});
