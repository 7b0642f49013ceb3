import type { Contents } from "./files.js";
import { Material } from "./material.js";
import { call, type Glue, Handle } from "./module.js";
import { inputOf, type Options } from "./options.js";

/** The loaded compiler. Its calls are synchronous, and throw a `MatdagError` for bad input. */
export class Compiler {
  readonly #glue: Glue;

  /** @internal */
  constructor(glue: Glue) {
    this.#glue = glue;
  }

  /** Compiles a file. The extension of `path` tells the format, and other files are relative to it. */
  compile(path: string, contents: Contents, options: Options = {}): Material {
    const raw = call(this.#glue, () => this.#glue.compile(...inputOf(path, contents, options)));
    return new Material(new Handle(this.#glue, raw));
  }

  /** The names of a file's materials, each of which is valid as the option `material`. */
  list(path: string, contents: Contents, options: Options = {}): string[] {
    return call(this.#glue, () => this.#glue.list(...inputOf(path, contents, options)));
  }
}
