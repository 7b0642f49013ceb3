// The page fits the screen, the keyboard, a trackpad and touch, and works in Firefox.

import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import { click, details, find, fixture, html, inView, painted, texts, visit } from "./harness.js";
/** @import { KeyInput, Page } from "puppeteer-core" */

const tiles = fixture("inspect/tiles.json");

/**
 * @param {Page} page
 * @param {string} selector
 */
const box = async (page, selector) =>
  (await (await page.$(selector))?.boundingBox()) ?? assert.fail(`${selector} is hidden`);

/** @param {Page} page */
const view = (page) =>
  page.$eval("#sheet", (sheet) => {
    const { a: zoom, e: x, f: y } = new DOMMatrix(getComputedStyle(sheet).transform);
    return { zoom, x: Math.round(x), y: Math.round(y) };
  });

/**
 * @param {Page} page
 * @param {KeyInput[]} keys
 */
async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
  await painted(page);
}

/**
 * Presses Tab until the focus is on `selector`.
 * @param {Page} page
 * @param {string} selector
 */
async function tabTo(page, selector) {
  for (let presses = 0; !(await page.$(`${selector}:focus-visible`)); presses++) {
    assert.ok(presses < 40, `Tab does not reach ${selector}`);
    await page.keyboard.press("Tab");
  }
}

/** @param {Page} page */
async function assertAllInView(page) {
  const cards = await texts(page, ".card");
  assert.ok(cards.length > 15);
  assert.deepEqual(await inView(page, ".viewport", ".card"), cards);
}

/** @param {Page} page */
async function assertAccessible(page) {
  await page.evaluate(axe.source);
  const { violations } = /** @type {axe.AxeResults} */ (await page.evaluate("axe.run()"));
  assert.deepEqual(
    violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`),
    [],
  );
}

for (const [width, height] of [
  [1366, 768],
  [683, 768],
  [390, 844],
]) {
  test(`at a width of ${width}, all cards are in view and the text can be read`, async (t) => {
    const page = await visit(t, html("dump", tiles), { width, height });
    await assertAllInView(page);
    const font = await page.$eval(".card .op", (own) => parseFloat(getComputedStyle(own).fontSize));
    assert.ok(font * (await view(page)).zoom >= 9, `${font} px at ${(await view(page)).zoom}`);
    const cards = await page.$$eval(".card", (all) => all.map((own) => own.getBoundingClientRect().toJSON()));
    cards.forEach((a, at) =>
      cards
        .slice(0, at)
        .forEach((b) =>
          assert.ok(
            a.right <= b.left || b.right <= a.left || a.bottom <= b.top || b.bottom <= a.top,
            "two cards overlap",
          ),
        ),
    );

    await find(page, "plain");
    assert.ok((await box(page, "#details > div")).width > 240);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
    const [graph, panes] = [await box(page, "#left"), await box(page, "#panes")];
    assert.equal(panes.y >= graph.y + graph.height, width < 1000, "the panes stack on a narrow screen");
    assert.match((await inView(page, "#wgsl", ".lit")).join(), /cell2d/);
  });
}

test("panes resize and fold", async (t) => {
  const page = await visit(t, html("dump", tiles));
  const [bar, panes] = [await box(page, "main > [role=separator]"), await box(page, "#panes")];
  await page.mouse.move(bar.x + 1, 300);
  await page.mouse.down();
  await page.mouse.move(bar.x - 200, 300);
  await page.mouse.up();
  assert.ok(Math.abs((await box(page, "#panes")).width - panes.width - 200) < 3);

  const source = await box(page, "#source");
  await page.focus("#source-panel + [role=separator]");
  await press(page, "ArrowDown", "ArrowDown");
  assert.ok(Math.abs((await box(page, "#source")).height - source.height - 48) < 3);
  await click(page, ".folds", "Instructions");
  assert.ok((await box(page, "#instructions-panel")).height < 30);
  await click(page, ".folds", "Panes");
  assert.equal((await box(page, ".viewport")).width, 1366);
  await assertAllInView(page);
});

test("cards, lines, pan and zoom work from the keyboard, with visible focus", async (t) => {
  const page = await visit(t, html("dump", tiles));
  const start = await view(page);
  await tabTo(page, ".viewport");
  await press(page, "ArrowRight", "ArrowDown");
  assert.deepEqual(await view(page), { ...start, x: start.x - 60, y: start.y - 60 });
  await press(page, "+");
  assert.ok((await view(page)).zoom > start.zoom);
  await press(page, "0");
  assert.deepEqual(await view(page), start);

  await tabTo(page, ".card");
  assert.match(await page.$eval(".card:focus", (own) => getComputedStyle(own).boxShadow), /rgb\(255, 255, 255\)/);
  await press(page, "Enter");
  assert.match((await details(page)).title, /surface/);
  await find(page, "tile");
  await tabTo(page, ".card");
  await press(page, "ArrowLeft");
  assert.deepEqual(await texts(page, ".card.lit:focus .name"), ["dome"]);
  await press(page, "ArrowRight");
  assert.deepEqual(await texts(page, ".card.lit:focus .name"), ["tile"]);

  await tabTo(page, "#source");
  await press(page, "ArrowDown", "ArrowDown", "Enter");
  assert.equal((await details(page)).title, "shade");
  assert.equal(await page.$eval("#source .cursor", (own) => getComputedStyle(own).outlineStyle), "solid");
  await page.focus("#tab-code");
  await press(page, "ArrowRight", "Tab", "Tab", "Home", "ArrowDown", "ArrowDown", "Enter");
  assert.equal((await details(page)).title, "tile");
  await press(page, "/");
  assert.ok(await page.$("#search:focus"));
});

test("a trackpad and fingers pan and zoom", async (t) => {
  const page = await visit(t, html("dump", tiles), { width: 683, height: 768, hasTouch: true });
  const start = await view(page);
  await page.mouse.move(300, 300);
  await page.mouse.wheel({ deltaX: 20, deltaY: 30 });
  await painted(page);
  assert.deepEqual(await view(page), { ...start, x: start.x - 20, y: start.y - 30 });

  const one = await page.touchscreen.touchStart(300, 300);
  await one.move(320, 330);
  await painted(page);
  assert.deepEqual(await view(page), start);
  const other = await page.touchscreen.touchStart(420, 330);
  await other.move(520, 330);
  await painted(page);
  await Promise.all([one.end(), other.end()]);
  assert.ok(Math.abs((await view(page)).zoom / start.zoom - 2) < 0.01);

  await page.keyboard.down("Control");
  await page.mouse.wheel({ deltaY: 20 });
  await page.keyboard.up("Control");
  await painted(page);
  assert.ok((await view(page)).zoom < 1.9 * start.zoom);
  await page.tap(".fit");
  await page.tap(".card.sink .op");
  assert.match((await details(page)).title, /surface/);
});

test("axe finds nothing in any pane, in the search's list or in a diff", async (t) => {
  const page = await visit(t, html("dump", tiles));
  await find(page, "tile");
  for (const tab of ["Code", "Material", "Cost", "Trace", "Variants"]) {
    await click(page, "[role=tab]", tab);
    if (tab === "Variants") await page.type("#search", "\b\b");
    await assertAccessible(page);
  }
  await assertAccessible(await visit(t, html("diff", tiles, fixture("layers.json")), { width: 390, height: 844 }));
});

test("in Firefox a search, a card and a line each light all panes", async (t) => {
  const page = await visit(t, html("dump", tiles), { width: 1366, height: 768 }, "firefox");
  const lit = async () =>
    Promise.all(
      ["#source", "#instructions", "#wgsl", ".viewport"].map(async (pane) =>
        (await inView(page, pane, ".lit:not(path)")).join(" "),
      ),
    ).then((panes) => panes.join("\n"));
  await assertAllInView(page);
  await find(page, "shade");
  assert.match(await lit(), /^"shade": .*\n.* = Cell2d .*\n.*cell2d\(.*\ncell2d/);
  await click(page, ".card .name", "tile");
  assert.match(await lit(), /^"tile": .*\n.* = Smoothstep .*\n.*smoothstep\(0\.1, 0\.25, .*\nsmoothstep/);
  await click(page, "#wgsl .line", "= abs(");
  await click(page, "#stage button", "Before");
  assert.deepEqual(await texts(page, ".card.lit .op"), ["abs"]);
});
