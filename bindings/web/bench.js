// Compiling in Node against native: node bench.js FOLDER [FLAGS OF CARGO BENCH]
//
// A time is from a file's bytes in memory to its WGSL as a string, in the fastest batch. The two
// take turns, so that a slow spell hits both.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { load } from "matdag";

const TURNS = 5;
// As in `benches/compile.rs`.
const BATCHES = 15;
const CALLS = 20;

const [folder, ...flags] = process.argv.slice(2);
if (!folder) throw new Error("usage: node bench.js FOLDER [FLAGS OF CARGO BENCH]");
const names = fs.readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".mtlx"));
const files = new Map(names.map((name) => path.resolve(folder, name)).map((file) => [file, fs.readFileSync(file)]));
const matdag = await load();

/** @param {[string, Uint8Array]} file */
function inNode([name, bytes]) {
  const options = bytes.toString().includes("xi:include") ? { files } : {};
  const batch = () => {
    const start = performance.now();
    for (let call = 0; call < CALLS; call++) {
      const material = matdag.compile(name, bytes, options);
      if (!material.wgsl) throw new Error(`${name} has no WGSL`);
      material.free();
    }
    return (performance.now() - start) / 1000 / CALLS;
  };
  return Math.min(...Array.from({ length: BATCHES }, batch));
}

/** @returns {number[]} */
function natively() {
  const args = ["bench", "--quiet", "--bench", "compile", ...flags, "--", ...files.keys()];
  const cwd = path.resolve(import.meta.dirname, "../..");
  return JSON.parse(execFileSync("cargo", args, { cwd, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] }));
}

/** @param {number[]} values */
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN;

const turns = Array.from({ length: TURNS }, () => ({ native: natively(), node: [...files].map(inNode) }));
const rows = names.map((name, at) => {
  const best = (/** @type {"native" | "node"} */ side) => 1e6 * Math.min(...turns.map((turn) => turn[side][at] ?? NaN));
  return { name, native: best("native"), node: best("node"), ratio: best("node") / best("native") };
});
rows.sort((a, b) => a.ratio - b.ratio);
for (const { name, native, node, ratio } of rows) {
  console.log(`${ratio.toFixed(2)}×\t${node.toFixed(0)} µs against ${native.toFixed(0)} µs\t${name}`);
}
const ratios = rows.map(({ ratio }) => ratio);
console.log(
  `${rows.length} files: Node takes ${median(ratios).toFixed(2)}× in the median, ${Math.max(...ratios).toFixed(2)}× at most`,
);
