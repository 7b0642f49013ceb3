// The studio as a cube map, each of whose mip levels is blurred for a roughness.

import { group, type Group, pipelineLayout } from "./device.js";
import type { Shaders } from "./shaders.js";

const FORMAT = "rgba16float";
const SIDE = 256;
const ROUGHNESSES = 6;

export function prefilterStudio(device: GPUDevice, shaders: Shaders): Group {
  const module = device.createShaderModule({ code: shaders.prefilter + shaders.studio });
  const sampler = device.createSampler({ magFilter: "linear", minFilter: "linear", mipmapFilter: "linear" });
  const encoder = device.createCommandEncoder();
  const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.TEXTURE_BINDING;
  const cube = (mipLevelCount: number) =>
    device.createTexture({ size: [SIDE, SIDE, 6], format: FORMAT, mipLevelCount, usage });
  const levels = (texture: GPUTexture, baseMipLevel = 0, mipLevelCount?: number) => {
    const view = texture.createView({ dimension: "cube", baseMipLevel, mipLevelCount });
    return group(device, [
      { binding: 0, layout: { texture: { viewDimension: "cube" } }, resource: view },
      { binding: 1, layout: { sampler: {} }, resource: sampler },
    ]);
  };

  /** Draws the six faces of one level. The index of the instance tells the shader which they are. */
  const fill = (entryPoint: string, inputs: Group[], target: GPUTexture, level: number) => {
    const pipeline = device.createRenderPipeline({
      layout: pipelineLayout(device, inputs),
      vertex: { module },
      fragment: { module, entryPoint, targets: [{ format: FORMAT }] },
    });
    for (let face = 0; face < 6; face++) {
      const view = target.createView({ dimension: "2d", baseMipLevel: level, mipLevelCount: 1, baseArrayLayer: face });
      const pass = encoder.beginRenderPass({ colorAttachments: [{ view, loadOp: "clear", storeOp: "store" }] });
      pass.setPipeline(pipeline);
      inputs.forEach(({ bindGroup }, at) => pass.setBindGroup(at, bindGroup));
      pass.draw(3, 1, 0, 6 * level + face);
      pass.end();
    }
  };

  const [sharp, blurred] = [cube(Math.log2(SIDE) + 1), cube(ROUGHNESSES)];
  fill("paint", [], sharp, 0);
  for (let level = 1; level < sharp.mipLevelCount; level++) fill("halve", [levels(sharp, level - 1, 1)], sharp, level);
  for (let level = 0; level < ROUGHNESSES; level++) fill("blur", [levels(sharp)], blurred, level);
  device.queue.submit([encoder.finish()]);
  sharp.destroy();
  return levels(blurred);
}
