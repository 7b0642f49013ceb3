import type { Material } from "./material.js";
import type { Handle } from "./module.js";
import { textOf, type Value } from "./options.js";
import type { Reflection, Variant } from "./reflection.js";
import type * as wasm from "./wasm/compiler.js";

/** A parameter's present value. A texture's is the paths of its images among the files. */
export type PresentValue = number | boolean | string | number[] | string[];

/** Values for a material's parameters, and the bytes of its uniform buffer. Edits compile nothing. */
export class Instance {
  /** @internal */
  readonly handle: Handle<wasm.Instance>;
  #reflection: Reflection;

  /** @internal */
  constructor(handle: Handle<wasm.Instance>, reflection: Reflection) {
    this.#reflection = reflection;
    this.handle = handle;
  }

  /** Sets a parameter or a static switch. An image's path is relative to the material. */
  set(name: string, value: Value): void {
    const text = textOf(value);
    this.handle.use((raw) => raw.set(String(name), text));
  }

  get(name: string): PresentValue {
    return this.handle.use((raw) => JSON.parse(raw.get(String(name))));
  }

  /** Goes back to the parameter's default. */
  reset(name: string): void {
    this.handle.use((raw) => raw.reset(String(name)));
  }

  /** A copy of the uniform buffer for the present values. What is hoisted is computed here. */
  uniforms(): Uint8Array<ArrayBuffer> {
    return this.handle.use((raw) => raw.uniforms() as Uint8Array<ArrayBuffer>);
  }

  /** The same for the buffer of object or of global parameters. It is empty if the shader has none. */
  scopedUniforms(scope: "object" | "global"): Uint8Array<ArrayBuffer> {
    return this.handle.use((raw) => raw.scoped_uniforms(String(scope)) as Uint8Array<ArrayBuffer>);
  }

  /** The variant for the present static switches. When its `hash` changes, so does the shader. */
  get variant(): Variant {
    return this.#reflection.variants[this.handle.use((raw) => raw.variant()) ?? 0] as Variant;
  }

  /** That variant's complete module. */
  get wgsl(): string {
    return this.handle.use((raw) => raw.wgsl());
  }

  /**
   * The same without entry points, for a host that writes its own.
   * @param externs Those that the host defines; by default all. The others are their fallbacks.
   */
  library(externs?: readonly string[]): string {
    const names = externs?.map(String);
    return this.handle.use((raw) => raw.library(names));
  }

  /** Moves to a recompiled material with the values that still fit. Gives the names of the others. */
  replaceMaterial(material: Material): string[] {
    const { reflection } = material;
    const dropped = material.handle.use((other) => this.handle.use((raw) => raw.replace_material(other)));
    this.#reflection = reflection;
    return dropped;
  }

  /** Gives its memory back now, and not when it is collected. */
  free(): void {
    this.handle.free();
  }
}
