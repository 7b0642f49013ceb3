// The pipelines that draw one variant of a material.

import type { BlendMode, Instance, Reflection } from "matdag/full";
import { DEPTH, SAMPLES } from "./device.js";
import { VERTEX_LAYOUT } from "./mesh.js";
import type { Shaders } from "./shaders.js";

const EXTERNS = ["environment_radiance", "environment_irradiance", "environment_transmission"];
const UNLIT = `fn preview_shade(in: MaterialInput, surface: MaterialSurface) -> vec4f {
    return vec4f(surface.base_color.rgb + surface.emissive, select(1.0, surface.base_color.a, MATERIAL_BLENDED));
}`;
const DEPTH_TESTS = { nearer: "less", farther: "greater", equal: "equal", always: "always" } as const;
const BLENDS: Partial<Record<BlendMode, GPUBlendComponent>> = {
  blend: { srcFactor: "src-alpha", dstFactor: "one-minus-src-alpha" },
  premultiplied: { srcFactor: "one", dstFactor: "one-minus-src-alpha" },
  additive: { srcFactor: "src-alpha", dstFactor: "one" },
  multiply: { srcFactor: "dst", dstFactor: "zero" },
};

export const blends = (material: Reflection) => material.blend_mode in BLENDS;

/** The material's library, and the preview's entry points after it. */
export function shaderOf(material: Reflection, instance: Instance, shaders: Shaders): string {
  const hasDepth = instance.variant.ports.includes("depth_offset");
  const entryPoints = shaders.entry_points.replaceAll("\n?", hasDepth ? "\n" : "\n//");
  return material.shading_model === "standard"
    ? instance.library(EXTERNS) + entryPoints + shaders.lookup + shaders.stage + shaders.lighting
    : instance.library([]) + entryPoints + UNLIT;
}

/** There are two for a material that blends on both sides: its far side is drawn first. */
export function createPipelines(
  device: GPUDevice,
  material: Reflection,
  target: { code: string; layout: GPUPipelineLayout; format: GPUTextureFormat; named: GPUVertexBufferLayout },
): Promise<GPURenderPipeline[]> {
  const module = device.createShaderModule({ code: target.code });
  const color = BLENDS[material.blend_mode];
  const blend: GPUBlendState | undefined = color && { color, alpha: { srcFactor: "zero", dstFactor: "one" } };
  const sides: GPUCullMode[] = blend && material.cull === "none" ? ["front", "back"] : [material.cull];
  const create = (cullMode: GPUCullMode) =>
    device.createRenderPipelineAsync({
      layout: target.layout,
      vertex: { module, buffers: [VERTEX_LAYOUT, target.named] },
      fragment: { module, targets: [{ format: target.format, blend }] },
      primitive: { cullMode },
      depthStencil: {
        format: DEPTH,
        depthWriteEnabled: material.depth_write,
        depthCompare: DEPTH_TESTS[material.depth_test],
      },
      multisample: { count: SAMPLES, alphaToCoverageEnabled: material.blend_mode === "alpha_to_coverage" },
    });
  return Promise.all(sides.map(create));
}
