// The camera, the lamps and the backdrop, as `matdag preview` has them.

import { DEPTH, group, type Group, pipelineLayout, SAMPLES, uniformEntry } from "./device.js";
import { prefilterStudio } from "./environment.js";
import type { Shape } from "./mesh.js";
import type { Shaders } from "./shaders.js";

type Vector = [number, number, number];

/** What is seen, from where and when. Angles are in radians. */
export interface View {
  shape: Shape;
  around: number;
  above: number;
  time: number;
  frame: number;
}

/** The tangent of half the field of view. */
const SPREAD = Math.tan((14 * Math.PI) / 180);
const DISTANCE = 1.24 / SPREAD;
const NEAR = DISTANCE / 100;
/** The direction to each, and its irradiance. */
const LAMPS: [Vector, Vector][] = [
  [
    [-0.55, 0.66, 0.58],
    [1, 0.96, 0.9],
  ],
  [
    [0.9, 0.36, -0.25],
    [0.6, 0.66, 0.78],
  ],
  [
    [-0.85, 0.25, -0.45],
    [0.4, 0.38, 0.35],
  ],
];
/** The sizes of `MaterialView`, `MaterialObject` and `PreviewStage`. */
const BYTES = { view: 96, object: 64, stage: 64 + 32 * 32 };

const scaled = (vector: number[], factor: number) => vector.map((x) => x * factor);

export class Stage {
  /** Those of a material's pipeline, but for its own. */
  readonly groups: { view: Group; environment: Group; stage: Group };
  readonly #queue: GPUQueue;
  readonly #buffers: Record<keyof typeof BYTES, GPUBuffer>;
  readonly #backdrop: GPURenderPipeline;
  readonly #backdropGroups: Group[];

  constructor(device: GPUDevice, shaders: Shaders, format: GPUTextureFormat) {
    const uniform = (size: number) =>
      device.createBuffer({ size, usage: GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST });
    this.#queue = device.queue;
    this.#buffers = { view: uniform(BYTES.view), object: uniform(BYTES.object), stage: uniform(BYTES.stage) };
    this.groups = {
      view: group(device, [uniformEntry(0, this.#buffers.view), uniformEntry(1, this.#buffers.object)]),
      environment: prefilterStudio(device, shaders),
      stage: group(device, [uniformEntry(0, this.#buffers.stage)]),
    };
    this.#backdropGroups = [this.groups.view, group(device, []), this.groups.environment, this.groups.stage];
    const module = device.createShaderModule({ code: shaders.lookup + shaders.stage + shaders.backdrop });
    this.#backdrop = device.createRenderPipeline({
      layout: pipelineLayout(device, this.#backdropGroups),
      vertex: { module },
      fragment: { module, targets: [{ format }] },
      depthStencil: { format: DEPTH, depthWriteEnabled: false, depthCompare: "always" },
      multisample: { count: SAMPLES },
    });
  }

  /** @param isClear Whether light gets through the material, so that its shadow is faint. */
  update({ shape, around, above, time, frame }: View, isClear: boolean): void {
    const [east, front, height, level] = [Math.sin(around), Math.cos(around), Math.sin(above), Math.cos(above)];
    const back = [level * east, height, level * front];
    const right = scaled([front, 0, -east], 1 / SPREAD);
    const up = scaled([-height * east, level, -height * front], 1 / SPREAD);
    const eye = scaled(back, DISTANCE);
    const columns = back.flatMap((away, axis) => [right[axis] ?? 0, up[axis] ?? 0, -away, -away]);
    this.#write("view", [...columns, 0, 0, -NEAR, 0, ...eye, time, frame]);
    this.#write("object", [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, ...scaled(eye, -1), 1]);

    const isBall = shape === "sphere";
    const shadow = isBall ? (isClear ? 0.3 : 1) : 0;
    const [extent, radius, gain, hasFloor] = [[1, 1, 1], 1, 1, 1];
    const lamps = LAMPS.flatMap(([to, light]) => [...scaled(to, 1 / Math.hypot(...to)), 0, ...light, 0]);
    const head = [...eye, SPREAD, ...extent, radius, gain, shadow, hasFloor, Number(isBall)];
    this.#write("stage", [...head, LAMPS.length, 0, 0, 0, ...lamps]);
  }

  /** Draws the backdrop, and leaves the groups bound. */
  draw(pass: GPURenderPassEncoder): void {
    this.#backdropGroups.forEach(({ bindGroup }, at) => pass.setBindGroup(at, bindGroup));
    pass.setPipeline(this.#backdrop);
    pass.draw(3);
  }

  #write(name: keyof typeof BYTES, floats: number[]): void {
    this.#queue.writeBuffer(this.#buffers[name], 0, new Float32Array(floats));
  }
}
