// The WGSL of `matdag preview`, which the build copies from the library.

import { fetched } from "../dom.js";

const NAMES = ["prefilter", "studio", "lookup", "stage", "backdrop", "lighting", "entry_points"] as const;

export type Shaders = Record<(typeof NAMES)[number], string>;

/** The bind groups are the view's, the material's, the environment's and the stage's. */
export async function loadShaders(): Promise<Shaders> {
  const load = async (name: string) => {
    const text = await (await fetched(`shaders/${name}.wgsl`)).text();
    const placed = text.replaceAll("$VIEW_GROUP", "0").replaceAll("$GROUP", "2").replaceAll("$STAGE_GROUP", "3");
    return [name, placed.replaceAll("$", "")];
  };
  return Object.fromEntries(await Promise.all(NAMES.map(load)));
}
