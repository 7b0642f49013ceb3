// The canvas and its controls. Frames are drawn one at a time, and only when something has changed.

import { element, messageOf } from "../dom.js";
import { openDevice } from "./device.js";
import type { Shape } from "./mesh.js";
import { Renderer, type Subject } from "./renderer.js";
import { loadShaders } from "./shaders.js";
import type { View } from "./stage.js";

const canvas = element("canvas", HTMLCanvasElement);
const notice = element("notice", HTMLParagraphElement);
const controls = element("stage", HTMLDivElement);
const shape = element("shape", HTMLSelectElement);
const animate = element("animate", HTMLInputElement);

const NO_WEBGPU =
  "WebGPU is not available in this browser, so there is no lit picture here. " +
  "Compiling, the WGSL and the inspector still work.";
const RADIANS_PER_PIXEL = 0.008;
const HIGHEST = 1.5;

const view: View = { shape: "sphere", around: 0, above: Math.PI / 10, time: 0, frame: 0 };
let renderer: Renderer | undefined;
/** What the renderer has yet to take; null for an empty stage. */
let waiting: Subject | null | undefined;
let readsTime = false;
let isStale = false;

function say(text: string): void {
  notice.textContent = text;
  notice.hidden = !text;
}

function giveUp(text: string): void {
  renderer = undefined;
  canvas.hidden = controls.hidden = true;
  canvas.ariaBusy = "false";
  say(text);
}

async function take(subject: Subject | null, into: Renderer): Promise<void> {
  readsTime = false;
  say(subject?.material.domain === "lambda" ? "This file holds a lambda, which has no surface to draw." : "");
  if (subject?.material.domain !== "surface") return into.clear();
  try {
    readsTime = /\bin\.(time|frame)\b/.test(subject.instance.wgsl);
    await into.show(subject);
  } catch (thrown) {
    into.clear();
    say(`WebGPU cannot draw this material: ${messageOf(thrown)}`);
  }
}

async function drawWhileStale(): Promise<void> {
  canvas.ariaBusy = "true";
  for (let before = performance.now(); isStale && renderer;) {
    const subject = waiting;
    [isStale, waiting] = [false, undefined];
    if (subject !== undefined) await take(subject, renderer);
    await new Promise(requestAnimationFrame);
    const [now, side] = [performance.now(), Math.round(canvas.clientWidth * Math.min(devicePixelRatio, 2))];
    // It is behind another tab, and will be resized when it comes back.
    if (side === 0) continue;
    if (readsTime && animate.checked) {
      view.time += Math.min(now - before, 250) / 1000;
      view.frame += 1;
      isStale = true;
    }
    before = now;
    if (canvas.width !== side || canvas.height !== side) canvas.width = canvas.height = side;
    await renderer?.draw(view);
  }
  canvas.ariaBusy = "false";
}

function redraw(): void {
  isStale = true;
  if (canvas.ariaBusy !== "true") drawWhileStale().catch((thrown) => giveUp(`WebGPU failed: ${messageOf(thrown)}`));
}

export function showPreview(subject: Subject | null): void {
  waiting = subject;
  redraw();
}

function listen(): void {
  animate.checked = !matchMedia("(prefers-reduced-motion: reduce)").matches;
  animate.oninput = redraw;
  shape.oninput = () => {
    view.shape = shape.value as Shape;
    redraw();
  };
  canvas.onpointerdown = ({ pointerId }) => canvas.setPointerCapture(pointerId);
  canvas.onpointermove = ({ pointerId, movementX, movementY }) => {
    if (!canvas.hasPointerCapture(pointerId)) return;
    view.around -= movementX * RADIANS_PER_PIXEL;
    view.above = Math.min(Math.max(view.above + movementY * RADIANS_PER_PIXEL, -HIGHEST), HIGHEST);
    redraw();
  };
  new ResizeObserver(redraw).observe(canvas);
}

export async function startPreview(): Promise<void> {
  try {
    const device = await openDevice();
    const context = device && canvas.getContext("webgpu");
    if (!device || !context) return giveUp(NO_WEBGPU);
    device.addEventListener("uncapturederror", ({ error }) => say(`WebGPU reports: ${error.message}`));
    renderer = new Renderer(device, await loadShaders(), context);
    void device.lost.then(({ message }) => giveUp(`The WebGPU device was lost, so reload the page. ${message}`));
    listen();
  } catch (thrown) {
    giveUp(`${NO_WEBGPU}\n${messageOf(thrown)}`);
  }
}
