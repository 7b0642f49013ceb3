// Measures how long a save takes to show under `matdag view`, on a copy of each file's folder.
// Usage: MATDAG=PATH_OF_MATDAG node save-time.js FILE...

import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { test } from "node:test";
import { scratch, texts } from "./harness.js";
import { view } from "./viewer.js";

const SAVES = 15;

/** In the page: the clock's time at the first frame after the next graph, and after its picture. */
function nextTimes() {
  /** @type {(resolve: (time: number) => void) => () => void} */
  const atFrame = (resolve) => () => requestAnimationFrame(() => setTimeout(() => resolve(Date.now())));
  /** @type {Promise<number>[]} */
  const times = [
    new Promise((resolve) =>
      new MutationObserver(atFrame(resolve)).observe(document.body, { attributeFilter: ["data-revision"] }),
    ),
    new Promise((resolve) => document.querySelector("img")?.addEventListener("load", atFrame(resolve))),
  ];
  return { pending: Promise.all(times) };
}

/** @param {number[]} times */
function summary(times) {
  const sorted = times.toSorted((a, b) => a - b);
  return `${sorted[sorted.length >> 1]} ms (at most ${sorted.at(-1)})`;
}

for (const original of process.argv.slice(2)) {
  test(original, async (t) => {
    const file = join(scratch(), basename(original));
    cpSync(dirname(original), dirname(file), { recursive: true });
    const page = await view(t, file);
    await page.waitForSelector("#picture:not([hidden])");
    await page.$eval("img#picture", (image) => image.decode());
    const times = [];
    while (times.length < SAVES) {
      const next = await page.evaluateHandle(nextTimes);
      const start = Date.now();
      writeFileSync(file, readFileSync(original));
      times.push((await next.evaluate(({ pending }) => pending)).map((time) => time - start));
    }
    t.diagnostic(`graph: ${summary(times.map(([graph]) => graph))}`);
    t.diagnostic(`picture: ${summary(times.map(([, picture]) => picture))}`);
    (await texts(page, "#absent")).filter(Boolean).forEach((note) => t.diagnostic(note));
  });
}
