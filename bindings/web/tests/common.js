// The command line, which gives the expected results, and the files that both are given.

import { execFile } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after } from "node:test";
import { promisify } from "node:util";

export const WEB = path.resolve(import.meta.dirname, "..");
export const FIXTURES = path.resolve(WEB, "../../fixtures");
export const SHARED = path.resolve(WEB, "../../../shared");

export const run = promisify(execFile);

/**
 * Runs the command line in a folder, and gives what it prints.
 * @param {string} cwd
 * @param {string[]} args
 */
export async function native(cwd, ...args) {
  const binary = process.env.MATDAG ?? path.resolve(WEB, "../../target/debug/matdag");
  return (await run(binary, args, { cwd, maxBuffer: 1 << 26 })).stdout;
}

/**
 * All files below a folder, by their paths from there.
 * @param {string} folder
 */
export function filesIn(folder) {
  const names = fs.readdirSync(folder, { recursive: true, encoding: "utf8" }).sort();
  const files = names.filter((name) => fs.statSync(path.join(folder, name)).isFile());
  return new Map(files.map((name) => [name, fs.readFileSync(path.join(folder, name))]));
}

/** @param {string} name */
export const fixture = (name) => fs.readFileSync(path.join(FIXTURES, name));

/** A folder outside the checkout, which lasts as long as the test or the file that asks for it. */
export function scratch() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "matdag-"));
  after(() => fs.rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A binary USD file with an index out of bounds, at which its reader panics. */
export const panickingUsd = () => fixture("usd/crate.usdc").fill(255, 144, 145);
