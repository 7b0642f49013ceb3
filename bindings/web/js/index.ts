import { Compiler } from "./compiler.js";
import { initialize, type WasmSource } from "./module.js";
import * as glue from "./wasm/compiler.js";

export * from "./api.js";

/** Loads the compiler, by default from the `.wasm` file beside this module. */
export async function load(
  source: WasmSource = new URL("./wasm/compiler_bg.wasm", import.meta.url),
): Promise<Compiler> {
  await initialize(glue, source);
  return new Compiler(glue);
}
