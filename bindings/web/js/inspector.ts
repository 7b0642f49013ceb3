import { MatdagError } from "./error.js";
import type { Contents } from "./files.js";
import { Handle } from "./module.js";
import { inputOf, type Options } from "./options.js";
import * as glue from "./wasm/full.js";

/** What the page in the frame posts. */
interface Request {
  ready?: true;
  picture?: Record<string, string>;
}

/** The inspector in a frame. It keeps its view and selection from one `show` to the next. */
export class Inspector {
  readonly #frame: HTMLIFrameElement;
  #handle?: Handle<glue.Inspector>;
  #update: unknown;

  /** @internal */
  constructor(frame: HTMLIFrameElement) {
    this.#frame = frame;
    addEventListener("message", ({ source, data }: MessageEvent<Request>) => {
      if (source !== frame.contentWindow) return;
      if (data.ready && this.#update) this.#post({ update: this.#update });
      if (data.picture) this.#post({ picture: this.#picture(data.picture) });
    });
    frame.srcdoc = glue.Inspector.page();
  }

  /** Shows a file, with the arguments of `compile`. Its errors appear over the last good material. */
  show(path: string, contents: Contents, options: Options = {}): void {
    if (!this.#handle?.isAlive) this.#handle = new Handle(glue, new glue.Inspector());
    this.#update = JSON.parse(this.#handle.use((raw) => raw.update(...inputOf(path, contents, options))));
    this.#post({ update: this.#update });
  }

  #picture(values: Record<string, string>): Blob | null {
    if (!this.#handle?.isAlive) return null;
    try {
      const png = this.#handle.use((raw) => raw.picture(Object.keys(values), Object.values(values).map(String)));
      return png ? new Blob([png as Uint8Array<ArrayBuffer>], { type: "image/png" }) : null;
    } catch (thrown) {
      if (thrown instanceof MatdagError) return null;
      throw thrown;
    }
  }

  #post(message: object): void {
    // A sandboxed frame has no origin to name.
    this.#frame.contentWindow?.postMessage(message, "*");
  }
}
