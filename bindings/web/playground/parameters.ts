// A control for each parameter that a material uses.

import type { Instance, Parameter, Value } from "matdag/full";
import { element, make, offer } from "./dom.js";

const form = element("parameters", HTMLFormElement);
form.addEventListener("submit", (event) => event.preventDefault());

const toSrgb = (x: number) => (x <= 0.0031308 ? 12.92 * x : 1.055 * x ** (1 / 2.4) - 0.055);
const toLinear = (x: number) => (x <= 0.04045 ? x / 12.92 : ((x + 0.055) / 1.055) ** 2.4);

function hexOf(lanes: number[]): string {
  const byte = (x: number) => Math.round(255 * Math.min(Math.max(toSrgb(x), 0), 1));
  return `#${lanes.map((x) => byte(x).toString(16).padStart(2, "0")).join("")}`;
}

function lanesOf(hex: string): number[] {
  return [1, 3, 5].map((at) => toLinear(parseInt(hex.slice(at, at + 2), 16) / 255));
}

/** A slider and a field for one number. Without a stated range, the default suggests one. */
function slider(parameter: Parameter, lane: number, value: number, change: (value: number) => void): HTMLElement {
  const usual = Number([parameter.default].flat()[lane]);
  const isWhole = parameter.type === "int";
  const min = parameter.min ?? Math.min(0, 2 * usual);
  const max = parameter.max ?? Math.max(isWhole ? 8 : 1, usual > 1 ? 2 * usual : 0, min + 1);
  const shared = { step: isWhole ? "1" : "any", ariaLabel: `${parameter.name} ${lane + 1}` };
  const range = make("input", { type: "range", name: parameter.name, min: `${min}`, max: `${max}`, ...shared });
  const field = make("input", { type: "number", ...shared });
  range.value = field.value = String(value);
  range.oninput = () => {
    field.value = String(Number(range.valueAsNumber.toPrecision(4)));
    change(field.valueAsNumber);
  };
  field.oninput = () => {
    if (!field.validity.valid || !Number.isFinite(Math.fround(field.valueAsNumber))) return;
    range.value = field.value;
    change(field.valueAsNumber);
  };
  return make("div", { className: "lane" }, range, field);
}

function controls(parameter: Parameter, instance: Instance, change: (value: Value) => void): HTMLElement[] {
  const { name, values, color } = parameter;
  const [value, named] = [instance.get(name), { name, ariaLabel: name }];
  if (typeof value === "boolean") {
    const box = make("input", { type: "checkbox", checked: value, ...named });
    box.oninput = () => change(box.checked);
    return [box];
  }
  if (typeof value === "string") {
    const select = make("select", named);
    offer(select, values ?? [], value);
    select.oninput = () => change(select.value);
    return [select];
  }
  const lanes = [value].flat().map(Number);
  const setLanes = (first: number, ...next: number[]) => {
    lanes.splice(first, next.length, ...next);
    change([...lanes]);
  };
  const sliders = lanes.map((own, lane) => slider(parameter, lane, own, (next) => setLanes(lane, next)));
  // A picker cannot show a colour brighter than white.
  if (!color || lanes.length < 3 || lanes.some((own) => own > 1)) return sliders;
  const picker = make("input", { type: "color", ...named, value: hexOf(lanes.slice(0, 3)) });
  picker.oninput = () => setLanes(0, ...lanesOf(picker.value));
  return [picker, ...sliders.slice(3)];
}

export interface Listeners {
  change(name: string, value: Value): void;
  reset(): void;
}

export function clearParameters(): void {
  form.replaceChildren();
}

export function showParameters(parameters: Parameter[], instance: Instance, listeners: Listeners): void {
  const editable = parameters.filter(({ used, type }) => used && type !== "sampler" && !type.startsWith("texture"));
  const row = (parameter: Parameter) => {
    const legend = make("legend", { title: parameter.name }, parameter.label ?? parameter.name);
    return make("fieldset", {}, legend, ...controls(parameter, instance, (to) => listeners.change(parameter.name, to)));
  };
  const groups = [...new Set(editable.map(({ group }) => group ?? ""))].sort();
  const sections = groups.flatMap((name) => [
    make("h2", { hidden: !name }, name),
    ...editable.filter(({ group }) => (group ?? "") === name).map(row),
  ]);
  const reset = make("button", { type: "button", onclick: () => listeners.reset() }, "Reset all");
  const none = make("p", { className: "hint" }, "This material has no values to edit.");
  form.replaceChildren(editable.length > 0 ? reset : none, ...sections);
}
