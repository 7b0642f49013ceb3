// What both entry points export.

export type { Compiler } from "./compiler.js";
export { type Diagnostic, formatDiagnostic, MatdagError } from "./error.js";
export type { Contents, Files } from "./files.js";
export type { Instance, PresentValue } from "./instance.js";
export type { Material } from "./material.js";
export type { WasmSource } from "./module.js";
export type { Options, Value } from "./options.js";
export type * from "./reflection.js";
