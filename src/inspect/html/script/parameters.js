// The list of parameters. On a live page each has controls, which change the picture.

import { button, element, fill, find, findAll } from "page/dom.js";
import { brief, clamp } from "page/numbers.js";
/** @import { Side } from "page/side.js" */

/** @type {Map<string, { lanes: number[], from: string }>} What the user has set, and the default at that time. */
const changes = new Map();
const root = find("#parameters");

/**
 * A value as `--set` takes it.
 * @param {Parameter} parameter
 * @param {number[]} lanes
 */
function setting({ type, choices }, lanes) {
  return choices[lanes[0]] ?? (type === "bool" ? String(lanes[0] !== 0) : lanes.join(","));
}

/** @param {Parameter} parameter */
export const valueText = (parameter) =>
  parameter.files.join(", ") ||
  (parameter.lanes.length > 1
    ? parameter.lanes.join(", ")
    : parameter.lanes.length
      ? setting(parameter, parameter.lanes)
      : "");

/**
 * What differs from the defaults in the picture of `side`.
 * @param {Side} side
 * @returns {Record<string, string>}
 */
export function pictureSettings({ material, variant }) {
  const switches = variant ? material.variants[variant].settings[0].map(([name, isOn]) => [name, String(isOn)]) : [];
  const values = material.parameters.flatMap((parameter) => {
    const lanes = changes.get(parameter.name)?.lanes;
    return lanes ? [[parameter.name, setting(parameter, lanes)]] : [];
  });
  return Object.fromEntries([...values, ...switches]);
}

/**
 * @param {Side} side
 * @param {(() => void) | undefined} onChange Absent where no host could draw another picture.
 */
export function showParameters(side, onChange) {
  const { parameters } = side.material;
  /** @param {Parameter} parameter */
  const identity = ({ type, lanes, choices, isSwitch, isBaked }) => String([type, lanes, choices, isSwitch, isBaked]);
  // A default that has been edited in the file wins over its control.
  for (const [name, { from }] of changes) {
    if (!parameters.some((own) => own.name === name && identity(own) === from)) changes.delete(name);
  }
  const showFlags = () => {
    const settings = Object.entries(pictureSettings(side)).filter(([name]) => changes.has(name));
    find("#changes").textContent = settings.map(([name, value]) => `--set ${name}=${value}`).join(" ");
    find("#reset").hidden = !changes.size;
  };
  find("#reset").onclick = () => {
    changes.clear();
    showParameters(side, onChange);
    onChange?.();
  };
  const read = new Set(side.sheet.after.nodes.filter((node) => node.kind === "parameter").map((node) => node.label));
  /** @param {Parameter} parameter */
  const draw = (parameter) => {
    const { name, label, lanes, isSwitch, isBaked } = parameter;
    /** @param {number[]} own */
    const set = (own) => {
      changes.set(name, { lanes: own, from: identity(parameter) });
      showFlags();
      onChange?.();
    };
    const isLive = onChange && lanes.length > 0 && !isSwitch && !isBaked;
    const title = Object.assign(
      button(label ?? name, () => side.select({ kind: "parameter", name }), "link"),
      { title: name },
    );
    const value = isLive ? controls(parameter, changes.get(name)?.lanes ?? lanes, set) : fixedValue(side, parameter);
    const made = element(
      "div",
      read.has(name) || isSwitch ? "parameter" : "parameter unread",
      title,
      element("div", "value", ...value),
    );
    made.dataset.name = name;
    return made;
  };
  const focused = findAll("input, select, button", root).findIndex((own) => own === document.activeElement);
  const groups = [
    ...Map.groupBy(
      parameters.filter((own) => own.type !== "sampler"),
      (own) => own.group ?? "",
    ),
  ];
  groups.sort(([a], [b]) => Number(a > b) - Number(a < b));
  const rows = groups.flatMap(([group, members]) => [group && element("h3", "", group), ...members.map(draw)]);
  fill(root, rows.length ? rows : [element("p", "dim", "This material has no parameters.")]);
  findAll("input, select, button", root)[focused]?.focus({ preventScroll: true });
  showFlags();
}

/**
 * @param {Side} side
 * @param {boolean} scrolls
 */
export function lightParameters({ target }, scrolls) {
  for (const row of findAll(".parameter", root)) {
    row.classList.toggle("lit", target?.kind === "parameter" && target.name === row.dataset.name);
  }
  const [pane, [lit]] = [find("#material .scrolls"), findAll(".lit", root)];
  if (!scrolls || !lit) return;
  const top = pane.scrollTop + lit.getBoundingClientRect().top - pane.getBoundingClientRect().top;
  pane.scrollTop = clamp(pane.scrollTop, top + lit.offsetHeight - pane.clientHeight, top);
}

/**
 * @param {Side} side
 * @param {Parameter} parameter
 */
function fixedValue({ material, variant }, parameter) {
  const isOn = material.variants[variant].settings[0].find(([name]) => name === parameter.name)?.[1];
  const swatch = mayBeColor(parameter) && element("span", "swatch");
  if (swatch) swatch.style.background = toHex(parameter.lanes);
  const text = parameter.type.startsWith("float") ? brief(parameter.lanes) : valueText(parameter);
  return [swatch, element("span", "dim", String(isOn ?? text))];
}

/**
 * Assets need not say which vectors are colours, so any that could be one gets a picker.
 * @param {Parameter} parameter
 */
const mayBeColor = ({ isColor, lanes }) =>
  isColor || (lanes.length >= 3 && lanes.every((lane) => lane >= 0 && lane <= 1));

/** @param {number[]} lanes Linear. */
function toHex(lanes) {
  const encoded = lanes.slice(0, 3).map((x) => (x <= 0.0031308 ? 12.92 * x : 1.055 * x ** (1 / 2.4) - 0.055));
  return `#${encoded
    .map((x) =>
      Math.round(255 * clamp(x, 0, 1))
        .toString(16)
        .padStart(2, "0"),
    )
    .join("")}`;
}

/** @param {string} hex */
function fromHex(hex) {
  const encoded = [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16) / 255);
  return encoded.map((x) => Number((x <= 0.04045 ? x / 12.92 : ((x + 0.055) / 1.055) ** 2.4).toPrecision(4)));
}

/**
 * The inputs for a parameter whose value is now `start`.
 * @param {Parameter} parameter
 * @param {number[]} start
 * @param {(lanes: number[]) => void} set
 * @returns {HTMLElement[]}
 */
function controls(parameter, start, set) {
  const { name, type, choices } = parameter;
  const lanes = [...start];
  /** @type {(kind: string, label: string) => HTMLInputElement} */
  const input = (kind, label) =>
    Object.assign(element("input"), { type: kind, name: kind === "number" ? "" : name, ariaLabel: label });
  if (choices.length) {
    const menu = Object.assign(element("select", "", ...choices.map((own) => element("option", "", own))), {
      name,
      ariaLabel: name,
    });
    menu.selectedIndex = lanes[0];
    menu.oninput = () => set([menu.selectedIndex]);
    return [menu];
  }
  if (type === "bool") {
    const box = Object.assign(input("checkbox", name), { checked: lanes[0] !== 0 });
    box.oninput = () => set([Number(box.checked)]);
    return [box];
  }
  const picker = mayBeColor(parameter) ? input("color", name) : undefined;
  const [min, max] = range(parameter);
  const rows = lanes.map((_, at) => {
    const label = lanes.length > 1 ? `${name}.${"xyzw"[at]}` : name;
    const slider = !picker && Object.assign(input("range", label), { min, max, step: type === "int" ? 1 : "any" });
    const field = Object.assign(input("number", `${label} as a number`), { step: type === "int" ? 1 : "any" });
    return slider ? [slider, field] : [field];
  });
  /** @param {HTMLInputElement} [edited] */
  const refresh = (edited) => {
    rows.forEach((row, at) => row.filter((own) => own !== edited).forEach((own) => (own.value = String(lanes[at]))));
    for (const field of rows.flat()) field.style.setProperty("--digits", String(field.value.length));
    if (picker && picker !== edited) picker.value = toHex(lanes);
    if (edited) set([...lanes]);
  };
  rows.forEach((row, at) =>
    row.forEach(
      (own) =>
        (own.oninput = () => {
          if (!own.value || !own.validity.valid) return;
          lanes[at] = own.type === "range" ? Number(own.valueAsNumber.toPrecision(4)) : own.valueAsNumber;
          refresh(own);
        }),
    ),
  );
  if (picker)
    picker.oninput = () => {
      lanes.splice(0, 3, ...fromHex(picker.value));
      refresh(picker);
    };
  refresh();
  return picker ? [picker, ...rows.flat()] : rows.map((row) => element("div", "lane", ...row));
}

/**
 * The ends of a slider: the author's, or else from 0 to 1 or to well beyond the default.
 * @param {Parameter} parameter
 */
function range({ min, max, lanes, type }) {
  const largest = Math.max(...lanes.map(Math.abs), min ?? 0);
  const reach = largest < 1 && type !== "int" ? 1 : Math.max(type === "int" ? 8 : 1, 2 * Math.ceil(largest));
  return [min ?? (lanes.some((lane) => lane < 0) ? -reach : 0), max ?? reach];
}
