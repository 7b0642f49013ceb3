// Small things that all drawing shares.

export const SAMPLES = 4;
export const DEPTH: GPUTextureFormat = "depth24plus";

/** A device with as many textures as the adapter has; null without WebGPU. */
export async function openDevice(): Promise<GPUDevice | null> {
  const adapter = await navigator.gpu?.requestAdapter();
  if (!adapter) return null;
  const { maxSampledTexturesPerShaderStage, maxSamplersPerShaderStage } = adapter.limits;
  return adapter.requestDevice({ requiredLimits: { maxSampledTexturesPerShaderStage, maxSamplersPerShaderStage } });
}

export function buffer(device: GPUDevice, usage: number, data: ArrayBufferView<ArrayBuffer>): GPUBuffer {
  const made = device.createBuffer({ size: data.byteLength, usage: usage | GPUBufferUsage.COPY_DST });
  device.queue.writeBuffer(made, 0, data);
  return made;
}

export interface Entry {
  binding: number;
  layout: Pick<GPUBindGroupLayoutEntry, "buffer" | "texture" | "sampler">;
  resource: GPUBindingResource;
}

export interface Group {
  layout: GPUBindGroupLayout;
  bindGroup: GPUBindGroup;
}

export function uniformEntry(binding: number, own: GPUBuffer): Entry {
  return { binding, layout: { buffer: {} }, resource: { buffer: own } };
}

export function group(device: GPUDevice, entries: Entry[]): Group {
  const visibility = GPUShaderStage.VERTEX | GPUShaderStage.FRAGMENT;
  const layout = device.createBindGroupLayout({
    entries: entries.map(({ binding, layout }) => ({ binding, visibility, ...layout })),
  });
  return { layout, bindGroup: device.createBindGroup({ layout, entries }) };
}

export function pipelineLayout(device: GPUDevice, groups: Group[]): GPUPipelineLayout {
  return device.createPipelineLayout({ bindGroupLayouts: groups.map(({ layout }) => layout) });
}
