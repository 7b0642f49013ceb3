import type { Diagnostic } from "./error.js";
import { Instance } from "./instance.js";
import { Handle } from "./module.js";
import type { Reflection } from "./reflection.js";
import type * as wasm from "./wasm/compiler.js";

/** A compiled material. */
export class Material {
  /** @internal */
  readonly handle: Handle<wasm.Material>;
  #reflection?: Reflection;

  /** @internal */
  constructor(handle: Handle<wasm.Material>) {
    this.handle = handle;
  }

  /** The complete module of the first variant, as `matdag compile` writes it. */
  get wgsl(): string {
    return this.handle.use((raw) => raw.wgsl());
  }

  /** What `matdag reflect` prints. */
  get reflection(): Reflection {
    return (this.#reflection ??= this.handle.use<Reflection>((raw) => JSON.parse(raw.reflection())));
  }

  /** The warnings and notes of reading and compiling. */
  get warnings(): Diagnostic[] {
    return this.handle.use((raw) => JSON.parse(raw.warnings()));
  }

  /** The other files that were read: includes and imports, but no images. */
  get dependencies(): string[] {
    return this.handle.use((raw) => JSON.parse(raw.dependencies()));
  }

  /** A new instance, with the material's defaults. */
  instance(): Instance {
    return this.handle.use((raw) => new Instance(new Handle(this.handle.glue, raw.instance()), this.reflection));
  }

  /** Gives its memory back now, and not when it is collected. Its instances go on working. */
  free(): void {
    this.handle.free();
  }
}
