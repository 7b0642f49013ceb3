import { Compiler } from "./compiler.js";
import type { Diagnostic } from "./error.js";
import { type Files, Folder } from "./files.js";
import { Inspector } from "./inspector.js";
import type { Instance } from "./instance.js";
import { initialize, type WasmSource } from "./module.js";
import type { TextureType } from "./reflection.js";
import * as glue from "./wasm/full.js";

export * from "./api.js";
export type { FullCompiler, Inspector };

/** A texture, ready for `writeTexture`. */
export interface TextureData {
  type: TextureType;
  format: "rgba8unorm" | "rgba8unorm-srgb" | "rgba16float";
  /** The width, the height, and the number of layers, slices or faces of the first level. */
  size: [number, number, number];
  /** The mip levels from the largest. Each has its slices in order, and no padding between rows. */
  levels: Uint8Array<ArrayBuffer>[];
  /** One for each image that cannot be read. The fallback texel stands in for it. */
  warnings: Diagnostic[];
}

/** The compiler, with images and the inspector. */
class FullCompiler extends Compiler {
  /** Decodes the present images of an instance's texture, and makes their mip levels. */
  texture(instance: Instance, name: string, files?: Files): TextureData {
    const folder = new Folder(files);
    return instance.handle.use((raw) => {
      const texture = new glue.Texture(raw, String(name), folder);
      return { ...JSON.parse(texture.description()), levels: texture.into_levels() };
    });
  }

  /** Puts the inspector into a frame, which may have `sandbox="allow-scripts"`. */
  inspector(frame: HTMLIFrameElement): Inspector {
    return new Inspector(frame);
  }
}

/** Loads the compiler, by default from the `.wasm` file beside this module. */
export async function load(
  source: WasmSource = new URL("./wasm/full_bg.wasm", import.meta.url),
): Promise<FullCompiler> {
  await initialize(glue, source);
  return new FullCompiler(glue);
}
