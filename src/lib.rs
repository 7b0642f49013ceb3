//! A material compiler: material graphs in; optimised WGSL, reflection and cooked materials out.
//!
//! | Step | Call | Gives |
//! |---|---|---|
//! | Read a graph asset, MaterialX or glTF | [`import`] | a [`Dag`], optimised as its nodes are made |
//! | Or write the graph in Rust | [`Dag::build`] | the same |
//! | Lower it and write each variant's shader | [`compile`] | a [`CompiledMaterial`] |
//! | Store it, and load it in the game | [`cook`], [`CompiledMaterial::from_cooked`] | `.mdag` files |
//! | Change parameters without compiling | [`Instance`] | the bytes of a uniform buffer |
//!
//! # From a file to a shader and its uniforms
//!
//! ```
//! use matdag::{CompileOptions, ImportOptions, Instance, Source};
//!
//! // `Source::open` reads a file. The extension tells the format.
//! let source = Source::from_text("glow.json", r#"{
//!     "version": 1,
//!     "shading_model": "unlit",
//!     "parameters": { "stops": { "type": "float", "default": 0 } },
//!     "nodes": { "gain": { "op": "pow", "a": 2, "b": "stops" } },
//!     "outputs": { "surface_color": { "op": "multiply", "a": { "op": "vertex_color" }, "b": "gain" } }
//! }"#);
//! let imported = matdag::import(&source, &ImportOptions::default())?;
//! let material = matdag::compile(&imported.dag, &CompileOptions::default())?;
//! assert!(material.wgsl().contains("fn evaluate_material"));
//!
//! // The power depends on a parameter alone, so the CPU computes it, and the shader reads it.
//! let mut instance = Instance::new(material);
//! instance.set("stops", 3.0)?;
//! instance.flush();
//! assert_eq!(instance.uniforms()[..4], 8.0_f32.to_le_bytes());
//! # Ok::<(), matdag::Error>(())
//! ```
//!
//! # A graph in Rust, evaluated on the CPU
//!
//! ```
//! use matdag::backend::cpu::{Evaluator, Point};
//! use matdag::{Dag, Op, Properties, Value, ir};
//!
//! let ramp = Dag::build(Properties::new("ramp"), |b| {
//!     let u = b.input(Op::TexCoord0).swizzle("x");
//!     (u * 2.0) * 4.0
//! })?;
//! // The two scales have become one.
//! assert_eq!(ramp.nodes().filter(|node| node.op() == Some(Op::Multiply)).count(), 1);
//!
//! let values = Evaluator::new(&ir::linearize(&ramp)).evaluate(&[Point::at_uv([0.25, 0.0])]);
//! assert_eq!(values.get(0, 0), Value::Float(2.0));
//! # Ok::<(), matdag::Error>(())
//! ```
//!
//! # Errors
//!
//! The library never prints. An [`Error`] holds every [`Diagnostic`] that a run found, each with
//! a [`Code`] and its place in the source. Warnings come back beside the result.
//!
//! ```
//! use matdag::{Code, Source};
//!
//! let source = Source::from_text("typo.json", r#"{ "version": 1, "shading_model": "unlit",
//!     "outputs": { "surface_color": { "op": "vertex_colour" } } }"#);
//! let error = matdag::import(&source, &Default::default()).unwrap_err();
//! let first = &error.diagnostics()[0];
//! assert_eq!((first.code(), first.suggestion()), (Code::UnknownOp, Some("vertex_color")));
//! assert_eq!(first.location().map(|place| place.line()), Some(2));
//! ```
//!
//! # Features
//!
//! With `default-features = false` come the importers, the compiler, instances, cooking, the CPU
//! back end, [`inspect`], [`experiment`] and [`simplify`].
//!
//! | Feature | Adds |
//! |---|---|
//! | `naga` | validation of WGSL; SPIR-V, HLSL, MSL and GLSL |
//! | `images` | reading and writing image files; the `bake` and `export` modules |
//! | `gpu` | the `runtime` module, on wgpu; includes `naga` and `images` |
//! | `parallel` | cooking and baking on several threads |
//! | `usd` | reading USD |
//! | `inspector` | the HTML inspector; includes `images` |
//! | `schema` | the JSON Schema of graph assets |
//! | `cli` (default) | the `matdag` binary; includes all the others |
//!
//! # Compatibility
//!
//! Options are structs that may gain fields: start from `default()` and assign. Enums may gain
//! variants, except [`dag::NodeKind`] and [`dag::View`]. Three other crates show in the API: serde,
//! [`petgraph`], whose traits a [`Dag`] implements, and wgpu, in the runtime alone. The last two
//! are re-exported, so that their versions cannot differ from yours.

pub mod backend;
#[cfg(feature = "images")]
pub mod bake;
mod closure;
mod compile;
pub mod cook;
pub mod dag;
mod depends;
mod diagnostic;
pub mod experiment;
#[cfg(feature = "images")]
pub mod export;
mod files;
mod formula;
mod frontend;
mod guard;
mod images;
pub mod inspect;
mod instance;
pub mod ir;
pub mod limits;
mod material;
mod mesh;
mod named_enum;
mod op;
mod parallel;
mod points;
mod resolver;
#[cfg(feature = "gpu")]
pub mod runtime;
pub mod simplify;
mod source;
mod value;
mod xml;

pub use compile::{
    CompileOptions, CompiledMaterial, Hoisting, Variant, VariantKey, compile, compile_program,
};
pub use dag::{BuildOptions, Builder, Dag, Expr, Math};
pub use depends::Depends;
pub use diagnostic::{Code, Diagnostic, Error, Severity};
pub use files::write_atomically;
pub use formula::{Formula, FormulaError, Step};
#[cfg(feature = "schema")]
pub use frontend::asset_schema;
pub use frontend::{
    ImportOptions, Imported, Material, Materials, import, import_scene, material_names,
    with_materials,
};
pub use guard::FileGuard;
pub use images::{Image, Texels};
#[cfg(feature = "images")]
pub use images::{TexelFormat, TextureData};
pub use instance::{Instance, ParameterHandle, ParameterKey, ScopedValues};
pub use material::{
    AddressMode, BlendMode, Cull, DepthTest, Domain, Extern, ExternIndex, Filter, Layer, Layers,
    Output, Parameter, ParameterIndex, ParameterKind, Port, Ports, Properties, RenderState,
    Sampler, Scope, ShadingModel, Texture, TextureEncoding, TextureSemantic, TextureShape,
    VertexSemantic,
};
pub use mesh::{Mesh, Scene};
pub use op::{Closure, Loop, LoopDepth, Op, StateValue, Swizzle, TypeError};
pub use petgraph;
pub use points::{PointArrays, PointField, read_attributes, read_points};
pub use resolver::{FileSystem, FolderEntry, Resolver};
pub use source::{Location, Source};
pub use value::{Rate, Type, Value};

/// Runs the README's examples as doctests.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
