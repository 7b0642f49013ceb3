// A material's textures and samplers on the device.

import type { Sampler, TextureData, TextureType } from "matdag/full";
import type { Entry } from "./device.js";

const DIMENSIONS: Record<TextureType, GPUTextureViewDimension> = {
  texture2d: "2d",
  texture2d_array: "2d-array",
  texture3d: "3d",
  texture_cube: "cube",
};
const ADDRESS_MODES = { repeat: "repeat", mirror: "mirror-repeat", clamp: "clamp-to-edge" } as const;

/** Leaves out the levels that are larger than the device takes. */
export function upload(device: GPUDevice, { type, format, size, levels }: TextureData): GPUTexture {
  const isVolume = type === "texture3d";
  const longest = isVolume ? device.limits.maxTextureDimension3D : device.limits.maxTextureDimension2D;
  const halved = (side: number, level: number) => Math.max(side >> level, 1);
  const all = levels.map((bytes, level) => ({
    bytes,
    width: halved(size[0], level),
    height: halved(size[1], level),
    depthOrArrayLayers: halved(size[2], isVolume ? level : 0),
  }));
  const fitting = all.filter(({ width, height }) => Math.max(width, height) <= longest);
  const texture = device.createTexture({
    size: fitting[0] ?? size,
    format,
    dimension: isVolume ? "3d" : "2d",
    mipLevelCount: fitting.length,
    usage: GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST,
  });
  fitting.forEach(({ bytes, ...extent }, mipLevel) => {
    const bytesPerRow = bytes.length / (extent.height * extent.depthOrArrayLayers);
    device.queue.writeTexture({ texture, mipLevel }, bytes, { bytesPerRow, rowsPerImage: extent.height }, extent);
  });
  return texture;
}

export function textureEntry(binding: number, type: TextureType, texture: GPUTexture): Entry {
  const dimension = DIMENSIONS[type];
  return { binding, layout: { texture: { viewDimension: dimension } }, resource: texture.createView({ dimension }) };
}

export function samplerEntry(device: GPUDevice, sampler: Sampler): Entry {
  const resource = device.createSampler({
    addressModeU: ADDRESS_MODES[sampler.address_u],
    addressModeV: ADDRESS_MODES[sampler.address_v],
    addressModeW: ADDRESS_MODES[sampler.address_w],
    magFilter: sampler.mag_filter,
    minFilter: sampler.min_filter,
    mipmapFilter: sampler.mipmap_filter,
    maxAnisotropy: sampler.anisotropy,
  });
  return { binding: sampler.binding, layout: { sampler: {} }, resource };
}
