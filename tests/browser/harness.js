// What the tests share: the binary, a browser, and what a user does with a page.

import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { promisify } from "node:util";
import puppeteer from "puppeteer-core";
/** @import { TestContext } from "node:test" */
/** @import { Browser, Page, Viewport } from "puppeteer-core" */

export const matdag = process.env.MATDAG ?? assert.fail("MATDAG must be the path of a built matdag");

/** @param {string} name */
export const fixture = (name) => fileURLToPath(new URL(`../../fixtures/${name}`, import.meta.url));

const temporary = mkdtempSync(join(tmpdir(), "matdag-browser-"));

/** A new, empty folder. */
export const scratch = () => mkdtempSync(join(temporary, "own-"));

/**
 * The path of a new file.
 * @param {string} name
 * @param {string} text
 */
export function written(name, text) {
  const path = join(scratch(), name);
  writeFileSync(path, text);
  return path;
}

/**
 * What matdag prints.
 * @param {string[]} args
 */
export const run = async (...args) => (await promisify(execFile)(matdag, args)).stdout;

/** @type {Map<string, Promise<string>>} */
const pages = new Map();

/**
 * The URL of the page that a command writes.
 * @param {string[]} args
 */
export function html(...args) {
  const path = join(scratch(), "page.html");
  const url =
    pages.get(String(args)) ?? run(...args, "--format", "html", "-o", path).then(() => pathToFileURL(path).href);
  pages.set(String(args), url);
  return url;
}

/** @param {string} name */
const which = (name) => execFileSync("which", [name], { encoding: "utf8" }).trim();

const LAUNCHERS = {
  chromium: () => puppeteer.launch({ executablePath: which("chromium"), args: ["--no-sandbox", "--disable-gpu"] }),
  firefox: () => puppeteer.launch({ executablePath: which("firefox-esr"), browser: "firefox", timeout: 120_000 }),
};

/** @type {Partial<Record<keyof typeof LAUNCHERS, Promise<Browser>>>} */
const browsers = {};

after(async () => {
  await Promise.all(Object.values(browsers).map(async (browser) => (await browser).close()));
  rmSync(temporary, { recursive: true });
});

/**
 * Opens a page, and waits until it has taken its first update. An error on its console fails the test.
 * @param {TestContext} t
 * @param {string | Promise<string>} url
 * @param {Viewport} viewport
 * @param {keyof typeof LAUNCHERS} browser
 */
export async function visit(t, url, viewport = { width: 1366, height: 768 }, browser = "chromium") {
  const page = await (await (browsers[browser] ??= LAUNCHERS[browser]())).newPage();
  /** @type {string[]} */
  const errors = [];
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  page.on("pageerror", (error) => errors.push(String(error)));
  t.after(async () => {
    await page.close();
    assert.deepEqual(errors, []);
  });
  await page.setViewport(viewport);
  await page.goto(await url);
  await page.waitForSelector("body[data-revision]");
  await painted(page);
  return page;
}

/**
 * Waits until the page has answered any change of size or scrolling.
 * @param {Page} page
 */
export const painted = (page) =>
  page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));

/**
 * @param {Page} page
 * @param {string} selector
 */
export const texts = (page, selector) => page.$$eval(selector, (all) => all.map((own) => own.textContent.trim()));

/**
 * The texts of the elements that lie wholly within the part of `frame` that is scrolled to.
 * @param {Page} page
 * @param {string} frame
 * @param {string} selector
 */
export const inView = (page, frame, selector) =>
  page.$eval(
    frame,
    (root, inner) => {
      const outer = root.getBoundingClientRect();
      /** @param {DOMRect} own */
      const isInside = (own) =>
        own.width > 0 &&
        own.top >= outer.top - 1 &&
        own.bottom <= outer.bottom + 1 &&
        own.left >= outer.left - 1 &&
        own.right <= outer.right + 1;
      const all = [...root.querySelectorAll(inner)];
      return all.filter((own) => isInside(own.getBoundingClientRect())).map((own) => own.textContent.trim());
    },
    selector,
  );

/**
 * Searches, and picks the first result.
 * @param {Page} page
 * @param {string} query
 */
export async function find(page, query) {
  await page.$eval("input#search", (box) => box.select());
  await page.focus("#search");
  await page.keyboard.type(query);
  await page.keyboard.press("Enter");
  await painted(page);
}

/**
 * Clicks the first element that holds `text`.
 * @param {Page} page
 * @param {string} selector
 * @param {string} text
 */
export async function click(page, selector, text) {
  const at = (await texts(page, selector)).findIndex((own) => own.includes(text));
  assert.ok(at >= 0, `no ${selector} holds ${text}`);
  await (await page.$$(selector))[at].click();
  await painted(page);
}

/**
 * The title of the selection, and all that the page says of it.
 * @param {Page} page
 */
export async function details(page) {
  const [[title], [text]] = [await texts(page, "#details h3"), await texts(page, "#details")];
  return { title, text };
}
