// Decoded textures, kept for as long as their files stay the same.

import type { FullCompiler, Instance, TextureData } from "matdag/full";
import { type FileMap, withStandIns } from "./files.js";

export class Textures {
  #known = new Map<string, TextureData>();

  forget(): void {
    this.#known.clear();
  }

  /** Those of the instance's variant, by name. */
  of(matdag: FullCompiler, instance: Instance, files: FileMap): Map<string, TextureData> {
    const used = instance.variant.textures.map((texture) => {
      const { name, type, encoding, color_space, fallback, embedded } = texture;
      const paths = instance.get(name) as string[];
      const key = JSON.stringify([embedded ? name : paths, type, encoding, color_space, fallback]);
      return { name, key, data: this.#known.get(key) ?? matdag.texture(instance, name, withStandIns(files, paths)) };
    });
    this.#known = new Map(used.map(({ key, data }) => [key, data]));
    return new Map(used.map(({ name, data }) => [name, data]));
  }
}
