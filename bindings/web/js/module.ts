// Loading the WebAssembly, and calling it.

import { MatdagError } from "./error.js";
import type * as wasm from "./wasm/compiler.js";

/** A `.wasm` file of this package: its address, its bytes, or the compiled module. */
export type WasmSource = URL | string | Response | BufferSource | WebAssembly.Module;

/** @internal */
export interface Glue {
  default(options: { module_or_path: WasmSource }): Promise<unknown>;
  __wbg_reset_state(): void;
  compile: typeof wasm.compile;
  list: typeof wasm.list;
}

const loading = new WeakMap<Glue, Promise<unknown>>();
const restarts = new WeakMap<Glue, number>();

/** @internal */
export async function initialize(glue: Glue, source: WasmSource): Promise<void> {
  // Node cannot fetch a file, and bundlers would follow an `import` of its modules.
  const isFile = source instanceof URL && source.protocol === "file:";
  const read = () => (isFile ? process.getBuiltinModule("node:fs").readFileSync(source) : source);
  const loaded = loading.get(glue) ?? glue.default({ module_or_path: read() });
  loading.set(glue, loaded);
  try {
    await loaded;
  } catch (error) {
    loading.delete(glue);
    throw error;
  }
}

/** A panic, or the end of the memory or of the stack, which Firefox calls an `InternalError`. */
function isTrap(thrown: unknown): thrown is Error {
  return thrown instanceof Error && ["RuntimeError", "RangeError", "InternalError"].includes(thrown.name);
}

/**
 * Runs `work`, which calls the module. Rust cannot unwind there, so after a trap it starts afresh.
 * @internal
 */
export function call<T>(glue: Glue, work: () => T): T {
  try {
    return work();
  } catch (thrown) {
    if (typeof thrown === "string") throw new MatdagError(JSON.parse(thrown));
    if (!isTrap(thrown)) throw thrown;
    glue.__wbg_reset_state();
    restarts.set(glue, (restarts.get(glue) ?? 0) + 1);
    const nowhere = { file: null, line: null, column: null, node: null, input: null, suggestion: null };
    const message = `the input stopped the compiler: ${thrown.message}`;
    const help = "it has started afresh, so compile earlier materials again";
    throw new MatdagError([{ severity: "error", code: "stopped", message, help, ...nowhere }], { cause: thrown });
  }
}

/**
 * An object in the module's memory. It ends when it is freed, or when the module starts afresh.
 * @internal
 */
export class Handle<Raw extends { free(): void }> {
  #raw?: Raw;
  readonly #restarts?: number;

  constructor(
    readonly glue: Glue,
    raw: Raw,
  ) {
    this.#raw = raw;
    this.#restarts = restarts.get(glue);
  }

  get isAlive(): boolean {
    return this.#raw !== undefined && this.#restarts === restarts.get(this.glue);
  }

  use<T>(work: (raw: Raw) => T): T {
    const raw = this.#raw;
    if (!raw) throw new Error("this object has been freed");
    if (!this.isAlive) throw new Error("this object ended when the compiler started afresh");
    return call(this.glue, () => work(raw));
  }

  free(): void {
    if (this.isAlive) this.use((raw) => raw.free());
    this.#raw = undefined;
  }
}
