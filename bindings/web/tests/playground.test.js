// The playground in headless Chromium, whose WebGPU runs on SwiftShader.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { after, test } from "node:test";
import puppeteer from "puppeteer-core";
import { filesIn, fixture, FIXTURES, native, panickingUsd, scratch, WEB } from "./common.js";

/** @typedef {import("puppeteer-core").Page} Page */

/** @type {Record<string, string>} */
const TYPES = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".wasm": "application/wasm" };
/** Pictures are compared as this many blocks a side. */
const BLOCKS = 16;

const folder = scratch();
const site = filesIn(path.join(WEB, "site"));
const server = http.createServer(({ url = "" }, response) => {
  const body = site.get(url.slice(1));
  response.writeHead(body ? 200 : 404, { "content-type": TYPES[path.extname(url)] ?? "text/plain" }).end(body);
});
await once(server.listen(0, "127.0.0.1"), "listening");
const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());

const browser = await puppeteer.launch({
  executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
  pipe: true,
  timeout: 120_000,
  defaultViewport: { width: 1100, height: 560 },
  args: [
    "--enable-unsafe-webgpu",
    "--use-webgpu-adapter=swiftshader",
    // Without these a WebGPU canvas is not composited.
    "--enable-features=Vulkan",
    "--use-vulkan=swiftshader",
    "--use-angle=swiftshader",
    "--disable-component-update",
    ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
  ],
});
after(async () => {
  await browser.close();
  server.close();
});

/**
 * Opens the playground. Any error in its console fails the test.
 * @param {import("node:test").TestContext} t
 * @param {() => void} [beforehand]
 */
async function visit(t, beforehand = () => {}) {
  const page = await browser.newPage();
  /** @type {string[]} */
  const errors = [];
  page.on("pageerror", (error) => errors.push(String(error)));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(errors, []);
  });
  page.setDefaultTimeout(120_000);
  await page.emulateMediaFeatures([{ name: "prefers-reduced-motion", value: "reduce" }]);
  await page.evaluateOnNewDocument(beforehand);
  await page.goto(`http://127.0.0.1:${port}/index.html`);
  await page.waitForSelector("#status::-p-text(Compiled)");
  return page;
}

/** @param {Page} page @param {string} selector */
const textOf = (page, selector) => page.$eval(selector, (own) => own.textContent);

/** Gives a control a value, as a user's edit does. @param {Page} page @param {string} selector @param {string} value */
function enter(page, selector, value) {
  const edit = (/** @type {Element} */ own, /** @type {string} */ value) =>
    Object.assign(own, { value }).dispatchEvent(new Event("input"));
  return page.$eval(selector, edit, value);
}

/** Drops files or folders on the page. @param {Page} page @param {string[]} files */
async function drop(page, ...files) {
  const session = await page.createCDPSession();
  for (const type of /** @type {const} */ (["dragEnter", "dragOver", "drop"])) {
    await session.send("Input.dispatchDragEvent", {
      type,
      x: 600,
      y: 20,
      data: { items: [], files, dragOperationsMask: 1 },
    });
  }
}

/** Waits until this file has been compiled. @param {Page} page @param {string} name */
const opened = (page, name) => page.waitForSelector(`#file option:checked[value="${name}"]`);

/** The mean red, green and blue of each block of a PNG. @param {Page} page @param {string} base64 */
function blocksOf(page, base64) {
  const shrink = async (/** @type {string} */ base64, /** @type {number} */ side) => {
    const png = new Blob([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))]);
    const image = await createImageBitmap(png);
    const context = new OffscreenCanvas(image.width, image.height).getContext("2d", { willReadFrequently: true });
    if (!context) throw new Error("there is no 2D canvas");
    context.drawImage(image, 0, 0);
    const edge = (/** @type {number} */ block) => Math.round((block * image.width) / side);
    return Array.from({ length: side * side }).flatMap((_, at) => {
      const [x, y] = [at % side, Math.floor(at / side)];
      const { data } = context.getImageData(edge(x), edge(y), edge(x + 1) - edge(x), edge(y + 1) - edge(y));
      const mean = (/** @type {number} */ lane) =>
        data.reduce((sum, own, index) => (index % 4 === lane ? sum + own : sum), 0) / (data.length / 4);
      return [0, 1, 2].map(mean);
    });
  };
  return page.evaluate(shrink, base64, BLOCKS);
}

/**
 * Checks the canvas against `matdag preview`, which draws with another device and other host code.
 * @param {Page} page @param {string} name @param {string[]} flags
 */
async function assertShows(page, name, ...flags) {
  const file = path.join(folder, "preview.png");
  const size = await page.$eval("#canvas", (canvas) => String(canvas.clientWidth));
  await native(FIXTURES, "preview", name, ...flags, "--size", size, "-o", file);
  const expected = await blocksOf(page, fs.readFileSync(file, "base64"));
  await page.waitForSelector("#canvas[aria-busy=false]");
  assert.equal(await textOf(page, "#notice"), "");
  const shot = await (await page.$("#canvas"))?.screenshot({ encoding: "base64" });
  const shown = await blocksOf(page, shot ?? "");
  const worst = Math.max(...expected.map((own, at) => Math.abs(own - (shown[at] ?? NaN))));
  assert.ok(worst < 8, `a block of ${name} differs by ${worst} of 255`);
}

test("with WebGPU", async (t) => {
  const page = await visit(t);

  await t.test("the first example is lit as a preview is", () => assertShows(page, "gallery/triplanar.json"));

  await t.test("a MaterialX example is too", async () => {
    await page.select("#examples", "looks/gold.mtlx");
    await opened(page, "gold.mtlx");
    await assertShows(page, "looks/gold.mtlx");
  });

  await t.test("a dropped material takes an image that is dropped later", async () => {
    await drop(page, path.join(FIXTURES, "painted_metal.json"));
    await page.waitForSelector("#diagnostics .warning ::-p-text(paint.png)");
    await drop(page, path.join(FIXTURES, "paint.png"));
    await page.waitForSelector("#diagnostics ::-p-text(paint.png)", { hidden: true });
    await assertShows(page, "painted_metal.json");
  });

  const edits = ["--set", "tint=0.8,1,0.1,1", "--set", "worn=true"];
  await t.test("a slider and a switch change the picture", async () => {
    await enter(page, "input[type=range][aria-label='tint 2']", "1");
    await page.click("#parameters [name=worn]");
    await assertShows(page, "painted_metal.json", ...edits);
  });

  await t.test("an error is shown with its place, and the last picture stays", async () => {
    await enter(page, "#text", fixture("painted_metal.json").toString().replace('"lerp"', '"lrep"'));
    await page.waitForSelector("#diagnostics .error");
    assert.match(await textOf(page, "#diagnostics .error"), /^painted_metal\.json:18:\d+: .*did you mean `lerp`/);
    await assertShows(page, "painted_metal.json", ...edits);
  });

  await t.test("a dropped folder keeps its paths", async () => {
    await drop(page, path.join(FIXTURES, "gallery"));
    await opened(page, "gallery/decal.json");
    await page.select("#file", "gallery/interior.json");
    await assertShows(page, "gallery/interior.json");
  });
});

test("without WebGPU", async (t) => {
  const page = await visit(t, () => Reflect.deleteProperty(Navigator.prototype, "gpu"));

  await t.test("the page says so", async () => {
    assert.match(await textOf(page, "#notice"), /WebGPU is not available/);
  });

  await t.test("a chosen file compiles to the command line's WGSL", async () => {
    await (await page.$("input#chooser"))?.uploadFile(path.join(FIXTURES, "usd/crate.usdc"));
    await opened(page, "crate.usdc");
    await page.click("#shader-tab");
    assert.equal(await textOf(page, "#wgsl"), await native(FIXTURES, "compile", "usd/crate.usdc"));
    await page.click("#lighting");
    assert.equal(await textOf(page, "#wgsl"), await native(FIXTURES, "compile", "usd/crate.usdc", "--lighting"));
  });

  await t.test("a file that stops the compiler gets a message, and the next one compiles", async () => {
    const file = path.join(folder, "damaged.usdc");
    fs.writeFileSync(file, panickingUsd());
    await drop(page, file);
    await page.waitForSelector("#diagnostics .error ::-p-text(stopped the compiler)");
    await page.select("#examples", "looks/gold.mtlx");
    await page.waitForSelector("#status::-p-text(Compiled)");
  });

  await t.test("the inspector follows the text", async () => {
    await drop(page, path.join(FIXTURES, "painted_metal.json"));
    await opened(page, "painted_metal.json");
    await page.click("#inspection-tab");
    const frame = await (await page.$("iframe"))?.contentFrame();
    assert.ok(frame);
    await frame.waitForSelector(".card ::-p-text(paint)");
    await frame.waitForFunction(() => document.querySelector("img#picture")?.getAttribute("src"));
    await enter(page, "#text", fixture("painted_metal.json").toString().replaceAll('"paint"', '"varnish"'));
    await frame.waitForSelector(".card ::-p-text(varnish)");
  });
});
