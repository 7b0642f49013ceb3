// What `matdag reflect` prints. `docs/shaders.md` describes each key.

export type ValueType = "bool" | "int" | "float" | "float2" | "float3" | "float4";
export type TextureType = "texture2d" | "texture2d_array" | "texture3d" | "texture_cube";
export type Scope = "material" | "object" | "global" | "vertex";
export type VertexSemantic = "Position" | "Normal" | "Tangent" | `Color${0 | 1}` | `TexCoord${0 | 1 | 2 | 3}`;
export type AddressMode = "repeat" | "mirror" | "clamp";
export type Filter = "linear" | "nearest";
export type BlendMode =
  "opaque" | "masked" | "blend" | "additive" | "premultiplied" | "multiply" | "dithered" | "alpha_to_coverage";

/** A material's properties, its parameters, and the interface of its first variant. */
export interface Reflection extends ShaderInterface {
  name: string;
  ir_version: number;
  domain: "surface" | "lambda";
  shading_model: "standard" | "unlit" | null;
  blend_mode: BlendMode;
  alpha_cutoff: number;
  double_sided: boolean;
  cull: "back" | "front" | "none";
  depth_write: boolean;
  depth_test: "nearer" | "farther" | "equal" | "always";
  depth_bias: number;
  depth_slope_bias: number;
  sort_order: number;
  max_position_offset?: number;
  output_hashes: Record<string, string>;
  parameters: Parameter[];
  permutation_budget: number | null;
  variants: Variant[];
}

/** The material for some settings of its static switches. */
export interface Variant extends ShaderInterface {
  keys: Record<string, boolean>[];
  reason: string;
}

export interface Parameter {
  name: string;
  type: ValueType | TextureType | "enum" | "static_switch" | "sampler";
  default: boolean | number | number[] | string | string[] | null;
  /** An enum's. */
  values?: string[];
  label: string | null;
  group?: string;
  color?: boolean;
  min: number | null;
  max: number | null;
  scope: Scope;
  footprint?: number;
  /** Whether any variant reads it. */
  used: boolean;
  /** Null unless it reaches the buffer unchanged. */
  offset: number | null;
  size: number | null;
}

/** What a host needs to draw with one shader. */
export interface ShaderInterface {
  hash: string;
  layout_hash: string;
  layers: string[];
  vertex_semantics: VertexSemantic[];
  vertex_attributes: { semantic: VertexSemantic; location: number; type: ValueType }[];
  estimates: Estimates;
  opacity: { mode: "opaque" | "masked" | "blended"; bindings: number[] | null };
  uniform_size: number;
  uniforms: Uniform[];
  textures: Texture[];
  samplers: Sampler[];
  bindings: Binding[];
  vertex_bindings: number[];
  buffers: { scope: "object" | "global"; binding: number; size: number; frame_size: number; values: Uniform[] }[];
  named_attributes: { name: string; location: number; type: ValueType }[];
  ports: string[];
  custom_outputs: { name: string; field: string; type: ValueType }[];
  externs: { name: string; inputs: { name: string; type: ValueType }[]; type: ValueType }[];
  depth_semantics: VertexSemantic[];
  binding: "uniform" | "table";
  row_size: number;
  texture_sets: number;
  fixed_layout: Record<"textures" | "arrays" | "volumes" | "cubes" | "samplers", number> | null;
  sampling: "implicit" | "gradient";
  gradients: string[];
  /** In hexadecimal. */
  default_uniforms: string;
  entry_points: Record<"vertex" | "fragment", Names>;
  glsl_pairs: { name: string; unit: number; texture: number; sampler: number | null }[];
}

export interface Estimates {
  instructions: number;
  texture_samples: number;
  cost: number;
  hoisted_instructions: number;
  vertex_cost: number;
  prepare_cost: number;
  light_cost: number;
}

export interface Uniform {
  type: ValueType;
  offset: number;
  size: number;
  parameter: string | null;
}

export interface Texture {
  name: string;
  binding: number;
  type: TextureType;
  file: string | null;
  files: string[];
  embedded: boolean;
  semantic: string | null;
  encoding: "linear" | "srgb";
  color_space: string | null;
  fallback: number[];
}

export interface Sampler {
  binding: number;
  address_u: AddressMode;
  address_v: AddressMode;
  address_w: AddressMode;
  mag_filter: Filter;
  min_filter: Filter;
  mipmap_filter: Filter;
  anisotropy: number;
}

export interface Binding {
  name: string;
  kind: "buffer" | "texture" | "sampler";
  group: number;
  binding: number;
  hlsl: string;
  hlsl_plain: string;
  msl: string;
  glsl: number | null;
  names: Names;
}

/** What something is called in each language. */
export interface Names {
  wgsl: string;
  hlsl: string;
  msl: string;
  glsl: string | null;
}
