//! Bounds on input, far above real use. Past one of them comes a quick refusal.

/// The largest file that is read, in bytes, other than an image or a cooked material.
pub const FILE_BYTES: u64 = 192 << 20;
/// The largest image file or cooked material that is read or written, in bytes.
pub const BINARY_FILE_BYTES: u64 = 1 << 30;
/// The most nodes that a front end may create, inlining included.
pub const NODES: usize = 4_000_000;
/// The deepest nesting of elements, inline nodes, function calls or brackets in a file.
pub const NESTING: usize = 128;
/// The longest `expr` or law, in bytes.
pub const FORMULA_BYTES: usize = 1 << 20;
/// The most terms in all the `expr`s of an asset and its imports.
pub const TERMS: usize = 1_000_000;
/// The most laws that are loaded from text, over all files.
pub const LAWS: usize = 1024;
/// The most names, literals and calls in a law, and the most conditions.
pub const LAW_TERMS: usize = 64;
/// The most variables of a law.
pub const LAW_VARIABLES: usize = 8;
/// The most commutative calls on the left side of a law. Each doubles the orders that are tried.
pub const LAW_COMMUTATIONS: usize = 10;
/// How often loaded laws may fire for one call; in finishing, that and twice for each node in all.
pub const FIRINGS: usize = 32;
/// The highest price in a table of costs.
pub const PRICE: u32 = 1_000_000;
/// The longest chain of includes or imports.
pub const INCLUDE_DEPTH: usize = 64;
/// The most XML elements in a MaterialX document and its includes.
pub const ELEMENTS: usize = 8_000_000;
/// The most imports or includes that a file may have, directly or not.
pub const IMPORTS: usize = 4096;
/// The most values in the JSON of a graph asset or a glTF file. A string with escapes counts as five.
pub const JSON_VALUES: usize = 1 << 24;
/// The most problems that are reported for one material. A generated file can have millions.
pub const PROBLEMS: usize = 1000;
/// The most octaves that fractal noise sums; further ones are left out.
pub const OCTAVES: u32 = 64;
/// The deepest nesting of loops.
pub const LOOP_DEPTH: u8 = 4;
/// The most rounds of a loop, and the largest product of the counts of nested ones.
pub const LOOP_ROUNDS: u32 = 16_384;
/// The most values in the state of a loop, and the most inputs of an extern.
pub const CARRIED_VALUES: usize = 32;
/// The most externs that a material may declare, and the most custom outputs.
pub const HOST_NAMES: usize = 256;
/// The most named vertex attributes that a shader may read. With the nine fixed ones they fill
/// the sixteen locations of WebGPU.
pub const NAMED_ATTRIBUTES: usize = 7;
/// The longest binding array of textures.
pub const TEXTURE_SETS: u32 = 65_536;
/// The most varying nodes that a MaterialX `blur` builds again; a larger input is not blurred.
pub const BLURRED_NODES: usize = 4096;
/// The longest side of an image that is read or baked, in texels.
pub const IMAGE_SIDE: u32 = 16_384;
/// The most memory that the texels of one decoded image may take, in bytes.
pub const IMAGE_BYTES: u64 = 512 << 20;
/// The most layers or slices of a texture, and tiles of a set.
pub const TEXTURE_LAYERS: usize = 2048;
/// The most memory that the first level of one texture may take, over all its layers, in bytes.
pub const TEXTURE_BYTES: u64 = 4 << 30;
/// The most numbers in the buffers and meshes of a glTF scene. A mesh counts once for each node.
pub const MESH_NUMBERS: usize = 1 << 28;
/// The most times that the UVs of a bake's meshes may cover the image.
pub const UV_LAYERS: u32 = 1024;
/// The most that the images of a bake may hold before they are compressed. One may hold half of it.
pub const BAKE_BYTES: u64 = 4 << 30;
/// The longest WGSL that naga is given, in bytes. Its time grows with the square of the length.
pub const VALIDATED_BYTES: usize = 2 << 20;
/// The most static switches that a material may use.
pub const STATIC_SWITCHES: usize = 64;
/// The most combinations of static switches that are tried, whatever the permutation budget.
pub const VARIANTS: usize = 1024;

/// The most levels of detail in one material, the finest included.
pub const LEVELS: usize = 8;
/// The most prims of a USD stage, those of instances included.
pub const USD_PRIMS: usize = 1_000_000;
/// The most composition arcs that lead to the opinions on one USD prim, directly or not.
pub const USD_ARCS: usize = 4096;
/// The most items in a compressed array of USD, and the most corners in a stage's meshes.
pub const USD_ARRAY: usize = 1 << 26;
