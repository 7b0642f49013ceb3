// What the Rust beside this folder gives the page.

/** All that a page shows: no material yet, one, or the two of a diff. */
interface Update {
  materials: Material[];
  comparison: Comparison | null;
  problems: Problem[];
}

interface Comparison {
  /** Each with the place that it speaks of, on either side. */
  findings: { text: string; places: (Parting | null)[] }[];
  sharesShader: boolean;
}

/** A node of an optimised graph, and the user that it was reached through. */
interface Parting {
  row: number;
  user: number | null;
}

interface Problem {
  severity: "note" | "warning" | "error";
  text: string;
  excerpt: { line: number; before: string; place: string; after: string } | null;
}

interface Material {
  name: string;
  files: { name: string; text: string }[];
  parameters: Parameter[];
  /** The chosen one first. It always has a sheet. */
  variants: Variant[];
  /** Data URLs. */
  images: string[];
  absentImages: number;
}

type Span = [file: number, start: number, end: number];

interface Parameter {
  name: string;
  label: string | null;
  group: string | null;
  type: string;
  scope: "material" | "object" | "global" | "vertex";
  isSwitch: boolean;
  isColor: boolean;
  isBaked: boolean;
  lanes: number[];
  min: number | null;
  max: number | null;
  choices: string[];
  files: string[];
  span: Span | null;
}

interface Variant {
  settings: [name: string, isOn: boolean][][];
  reason: string;
  cost: number;
  instructions: number;
  samples: number;
  hash: string;
  sheet: Sheet | null;
}

type Stage = "before" | "after";

/** One variant in all its forms. Lines of WGSL count from 1, and all else from 0. */
interface Sheet {
  before: Graph;
  after: Graph;
  /** Each comes after its parent. */
  origins: Origin[];
  /** The origins that have a cost of their own, the costliest first. */
  ranking: number[];
  outputs: Output[];
  instructions: string[];
  wgsl: string;
  trace: Step[];
  picture: number | null;
}

/** An authored node, or a graph that holds some. */
interface Origin {
  name: string;
  parent?: number;
  isGraph?: boolean;
  span: Span | null;
  fates: string[];
  own: number;
  cost: number;
  shared?: number;
  calls: number;
  hoisted?: number;
  literalLines?: number[];
}

interface Output {
  name: string;
  instruction: number | null;
  line: number | null;
  cost: number;
  alone: number;
  span: Span | null;
}

interface Step {
  title: string;
  before: string;
  after: string;
  origins: number[];
  removed: number[];
  node: number | null;
  isDistilling: boolean;
}

interface Graph {
  /** Each comes after its arguments. A position here is a row. */
  nodes: GraphNode[];
  root: number;
  cost: number;
  outputs: [name: string, row: number][];
}

type Place = "constant" | "cpu" | "vertex" | "pixel" | "vertex_and_pixel" | "light" | "closure";

interface GraphNode {
  kind: "constant" | "parameter" | "call" | "pack" | "loop" | "extern" | "sink";
  label: string;
  type: string | null;
  /** Null if it is dead. */
  place: Place | null;
  depends: string[];
  cost: number;
  rounds?: number;
  arguments: [name: string, row: number][];
  /** Its maker first. */
  origins: number[];
  instruction?: number;
  line?: number;
  thumbnail?: { image: number; value?: string; range?: [low: number | null, high: number | null] };
}
