import { bytesOf, type Contents, type Files, Folder } from "./files.js";

/**
 * A parameter's value: a number, a vector, a matrix by columns, a boolean, the name of an enum's
 * value, or a texture's images. Text is read as `--set` reads it, so a colour may be `#ff8000`.
 */
export type Value = number | boolean | string | readonly number[] | readonly string[] | Float32Array;

/** How a material is read and compiled. Each stands for the command line's flag of its name. */
export interface Options {
  /** The files that the material includes or imports. Only those that it reads are copied. */
  files?: Files;
  /** Folders among `files` with MaterialX includes and vendor definitions. */
  searchPaths?: readonly string[];
  /** The material to take from a file with several. */
  material?: string;
  /** One value to take as a lambda, in place of a material. */
  output?: string;
  /** USD variants to select, as `set=name` or `/prim{set=name}`. */
  variants?: readonly string[];
  /** Decodes MaterialX's sRGB images by texture format, not in the shader. */
  srgbTextures?: boolean;
  /** New defaults for parameters and static switches. */
  set?: Readonly<Record<string, Value>>;
  /** `instance` bakes the parameters' values in. */
  mode?: "class" | "instance";
  /** `false` switches off CSE, folding, hoisting and all rules. */
  optimize?: boolean;
  /** What rules may assume about floats. */
  math?: "fast" | "strict" | "aggressive";
  /** Rules, groups and passes to switch off. */
  disable?: readonly string[];
  /** Those to switch back on. */
  enable?: readonly string[];
  /** Adds the material's own answer to light. */
  lighting?: boolean;
  /** What the CPU computes: `off` is `--no-hoist`, and `share` is `--share`. */
  hoisting?: "uniforms" | "off" | "share";
  /** Where an instance's values are: in a uniform buffer, or in a row of a storage buffer. */
  binding?: "uniform" | "table";
  /** Where derivatives come from. A compute shader needs `gradient`. */
  sampling?: "implicit" | "gradient";
  /** One bind group layout for all materials, such as `8,4` for textures and samplers. */
  fixedLayout?: string;
  /** Goes in front of every module-scope name. */
  prefix?: string;
  /** The bind group of the view and the object; 0 by default. */
  viewGroup?: number;
  /** The bind group of the material; 1 by default. */
  materialGroup?: number;
}

/** @internal */
export function textOf(value: Value): string {
  if (typeof value !== "object" && value !== undefined) return String(value);
  if (Array.isArray(value) || value instanceof Float32Array) return value.join(",");
  throw new TypeError("a value must be a number, a boolean, a string or an array");
}

/**
 * The arguments of `Input::new` in `src/input.rs`.
 * @internal
 */
export function inputOf(path: string, contents: Contents, options: Options): [string, Uint8Array, Folder, string] {
  const { files, set, ...rest } = options;
  const texts = set && Object.fromEntries(Object.entries(set).map(([name, value]) => [name, textOf(value)]));
  return [path, bytesOf(path, contents), new Folder(files), JSON.stringify({ ...rest, set: texts })];
}
