// The sphere and the plane.

import { buffer } from "./device.js";

export type Shape = "sphere" | "plane";

/** Enough to show a material's offset of the vertices. */
const SEGMENTS = 96;

/** Position, normal, tangent, UV and colour. All UV sets are one, and so are both colours. */
export const VERTEX_LAYOUT: GPUVertexBufferLayout = {
  arrayStride: 64,
  attributes: [
    { shaderLocation: 0, offset: 0, format: "float32x3" },
    { shaderLocation: 3, offset: 12, format: "float32x3" },
    { shaderLocation: 4, offset: 24, format: "float32x4" },
    ...[2, 5, 6, 7].map((shaderLocation) => ({ shaderLocation, offset: 40, format: "float32x2" as const })),
    ...[1, 8].map((shaderLocation) => ({ shaderLocation, offset: 48, format: "float32x4" as const })),
  ],
};

function onSphere(u: number, v: number): number[] {
  const [east, front] = [Math.sin((2 * u - 1) * Math.PI), Math.cos((2 * u - 1) * Math.PI)];
  const normal = [Math.sin(v * Math.PI) * east, Math.cos(v * Math.PI), Math.sin(v * Math.PI) * front];
  return [...normal, ...normal, front, 0, -east, 1];
}

function onPlane(u: number, v: number): number[] {
  return [2 * u - 1, 1 - 2 * v, 0, 0, 0, 1, 1, 0, 0, 1];
}

export class Mesh {
  readonly #vertices: GPUBuffer;
  readonly #indices: GPUBuffer;

  constructor(device: GPUDevice, shape: Shape) {
    const [columns, place] = shape === "sphere" ? [2 * SEGMENTS, onSphere] : [SEGMENTS, onPlane];
    const [vertices, indices]: [number[], number[]] = [[], []];
    for (let row = 0; row <= SEGMENTS; row++) {
      for (let column = 0; column <= columns; column++) {
        const [u, v, here] = [column / columns, row / SEGMENTS, row * (columns + 1) + column];
        const below = here + columns + 1;
        vertices.push(...place(u, v), u, v, 1, 1, 1, 1);
        if (row < SEGMENTS && column < columns) indices.push(here, below, here + 1, here + 1, below, below + 1);
      }
    }
    this.#vertices = buffer(device, GPUBufferUsage.VERTEX, new Float32Array(vertices));
    this.#indices = buffer(device, GPUBufferUsage.INDEX, new Uint32Array(indices));
  }

  draw(pass: GPURenderPassEncoder): void {
    pass.setVertexBuffer(0, this.#vertices);
    pass.setIndexBuffer(this.#indices, "uint32");
    pass.drawIndexed(this.#indices.size / Uint32Array.BYTES_PER_ELEMENT);
  }
}
