// Draws a material on the stage, with WebGPU.

import type { Instance, Reflection, TextureData } from "matdag/full";
import { buffer, DEPTH, group, type Group, pipelineLayout, SAMPLES, uniformEntry } from "./device.js";
import { Mesh, type Shape } from "./mesh.js";
import { blends, createPipelines, shaderOf } from "./pipeline.js";
import { samplerEntry, textureEntry, upload } from "./resources.js";
import type { Shaders } from "./shaders.js";
import { Stage, type View } from "./stage.js";

/** An instance that was compiled with lighting, and the textures of its variant by name. */
export interface Subject {
  material: Reflection;
  instance: Instance;
  textures: Map<string, TextureData>;
}

interface Drawn {
  pipelines: GPURenderPipeline[];
  own: Group;
  /** One vertex with the values of the named attributes, which the mesh lacks. */
  named: GPUBuffer;
  isClear: boolean;
}

/** The canvas cannot be sRGB, and some devices resolve wrongly into such a view of it. So it gets a copy. */
type Targets = Record<"color" | "depth" | "resolved", GPUTexture>;

/** The room of each named attribute. */
const LANES = 4;

export class Renderer {
  readonly #device: GPUDevice;
  readonly #shaders: Shaders;
  readonly #context: GPUCanvasContext;
  readonly #format: GPUTextureFormat;
  readonly #stage: Stage;
  readonly #meshes: Record<Shape, Mesh>;
  #textures = new Map<TextureData, GPUTexture>();
  #pipelines?: { key: string; made: Promise<GPURenderPipeline[]> };
  #targets?: Targets;
  #drawn?: Drawn;

  constructor(device: GPUDevice, shaders: Shaders, context: GPUCanvasContext) {
    const stored = navigator.gpu.getPreferredCanvasFormat();
    this.#device = device;
    this.#shaders = shaders;
    this.#context = context;
    this.#format = `${stored}-srgb` as GPUTextureFormat;
    context.configure({ device, format: stored, usage: GPUTextureUsage.COPY_DST });
    this.#stage = new Stage(device, shaders, this.#format);
    this.#meshes = { sphere: new Mesh(device, "sphere"), plane: new Mesh(device, "plane") };
  }

  /** Takes the subject's present values. Only a new shader or render state makes new pipelines. */
  async show({ material, instance, textures }: Subject): Promise<void> {
    const [device, { variant }] = [this.#device, instance];
    const uploaded = (data: TextureData) => [data, this.#textures.get(data) ?? upload(device, data)] as const;
    this.#textures = new Map([...textures.values()].map(uploaded));
    const uniform = (binding: number, bytes: Uint8Array<ArrayBuffer>) =>
      uniformEntry(binding, buffer(device, GPUBufferUsage.UNIFORM, bytes));
    const own = group(device, [
      ...(variant.uniform_size > 0 ? [uniform(0, instance.uniforms())] : []),
      ...variant.buffers.map(({ binding, scope }) => uniform(binding, instance.scopedUniforms(scope))),
      ...variant.samplers.map((sampler) => samplerEntry(device, sampler)),
      ...variant.textures.map(({ binding, type, name }) =>
        textureEntry(binding, type, this.#textures.get(textures.get(name) as TextureData) as GPUTexture),
      ),
    ]);

    const values = new Float32Array(LANES * (variant.named_attributes.length + 1));
    const attributes = variant.named_attributes.map(({ name, location }, at): GPUVertexAttribute => {
      values.set([instance.get(name)].flat().map(Number), LANES * at);
      return { shaderLocation: location, offset: LANES * at * values.BYTES_PER_ELEMENT, format: "float32x4" };
    });

    const key = [variant.hash, variant.layout_hash, material.cull, material.depth_write, material.depth_test].join();
    if (this.#pipelines?.key !== key) {
      const { view, environment, stage } = this.#stage.groups;
      const made = createPipelines(device, material, {
        code: shaderOf(material, instance, this.#shaders),
        layout: pipelineLayout(device, [view, own, environment, stage]),
        format: this.#format,
        named: { arrayStride: 0, attributes },
      });
      this.#pipelines = { key, made };
    }
    const named = buffer(device, GPUBufferUsage.VERTEX, values);
    this.#drawn = { pipelines: await this.#pipelines.made, own, named, isClear: blends(material) };
  }

  clear(): void {
    this.#drawn = undefined;
  }

  /** Resolves when the device has drawn. */
  async draw(view: View): Promise<void> {
    const [drawn, target] = [this.#drawn, this.#context.getCurrentTexture()];
    const { color, depth, resolved } = this.#targetsFor(target);
    const encoder = this.#device.createCommandEncoder();
    const resolveTarget = resolved.createView();
    const pass = encoder.beginRenderPass({
      colorAttachments: [{ view: color.createView(), resolveTarget, loadOp: "clear", storeOp: "discard" }],
      depthStencilAttachment: {
        view: depth.createView(),
        depthClearValue: 1,
        depthLoadOp: "clear",
        depthStoreOp: "discard",
      },
    });
    this.#stage.update(view, drawn?.isClear ?? true);
    this.#stage.draw(pass);
    drawn?.pipelines.forEach((pipeline) => {
      pass.setPipeline(pipeline);
      pass.setBindGroup(1, drawn.own.bindGroup);
      pass.setVertexBuffer(1, drawn.named);
      this.#meshes[view.shape].draw(pass);
    });
    pass.end();
    encoder.copyTextureToTexture({ texture: resolved }, { texture: target }, [target.width, target.height]);
    this.#device.queue.submit([encoder.finish()]);
    await this.#device.queue.onSubmittedWorkDone();
  }

  #targetsFor({ width, height }: GPUTexture): Targets {
    if (this.#targets?.color.width === width) return this.#targets;
    if (this.#targets) Object.values(this.#targets).forEach((texture) => texture.destroy());
    const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
    const create = (format: GPUTextureFormat, sampleCount: number) =>
      this.#device.createTexture({ size: [width, height], format, sampleCount, usage });
    return (this.#targets = {
      color: create(this.#format, SAMPLES),
      depth: create(DEPTH, SAMPLES),
      resolved: create(this.#format, 1),
    });
  }
}
