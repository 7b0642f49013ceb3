// Runs `matdag view`, and opens its page.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { matdag, visit } from "./harness.js";
/** @import { TestContext } from "node:test" */

/**
 * @param {TestContext} t
 * @param {string[]} args
 */
export async function view(t, ...args) {
  const server = spawn(matdag, ["view", "--no-open", ...args], { stdio: ["ignore", "pipe", "ignore"] });
  try {
    for await (const url of createInterface(server.stdout)) return await visit(t, url);
    return assert.fail(`matdag cannot view ${args.join(" ")}`);
  } finally {
    // Hooks run in order, so the page has closed before it could miss the server.
    t.after(() => server.kill());
  }
}
