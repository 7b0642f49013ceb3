/** What a file holds. Text stands for its UTF-8. */
export type Contents = string | Uint8Array | ArrayBuffer;

/** Files by their paths, which have forward slashes. */
export type Files = ReadonlyMap<string, Contents> | Readonly<Record<string, Contents>>;

const encoder = new TextEncoder();

function check(path: string, contents: Contents): void {
  if (typeof path !== "string") throw new TypeError("a file's path must be a string");
  if (typeof contents === "string" || contents instanceof Uint8Array || contents instanceof ArrayBuffer) return;
  throw new TypeError(`the contents of \`${path}\` must be a string, a Uint8Array or an ArrayBuffer`);
}

/** @internal */
export function bytesOf(path: string, contents: Contents): Uint8Array {
  check(path, contents);
  if (typeof contents === "string") return encoder.encode(contents);
  return contents instanceof ArrayBuffer ? new Uint8Array(contents) : contents;
}

/**
 * What `src/files.rs` reads from. It is checked beforehand, since Rust cannot be thrown through.
 * @internal
 */
export class Folder {
  readonly #files: ReadonlyMap<string, Contents>;

  constructor(files: Files = {}) {
    this.#files = files instanceof Map ? files : new Map(Object.entries(files));
    this.#files.forEach((contents, path) => check(path, contents));
  }

  paths(): string[] {
    return [...this.#files.keys()];
  }

  read(path: string): Uint8Array {
    return bytesOf(path, this.#files.get(path) ?? "");
  }
}
