//! A material compiler: material graphs in; optimised WGSL, reflection and cooked materials out.

pub mod backend;
#[cfg(feature = "images")]
pub mod bake;
mod compile;
pub mod cook;
pub mod dag;
mod diagnostic;
pub mod experiment;
mod files;
mod frontend;
mod images;
pub mod inspect;
mod instance;
pub mod ir;
pub mod limits;
mod material;
mod named_enum;
mod op;
mod parallel;
mod points;
#[cfg(feature = "gpu")]
pub mod runtime;
mod source;
mod value;

pub use compile::{
    CompileOptions, CompiledMaterial, Hoisting, Variant, VariantKey, compile, compile_program,
};
pub use dag::{BuildOptions, Builder, Dag, Expr, Math};
pub use diagnostic::{Code, Diagnostic, Error, Severity};
pub use files::write_atomically;
#[cfg(feature = "schema")]
pub use frontend::asset_schema;
pub use frontend::{ImportOptions, Imported, import, material_names};
pub use images::{Image, Texels};
pub use instance::{Instance, ParameterHandle, ParameterKey};
pub use material::{
    AddressMode, BlendMode, Domain, Filter, Layer, Layers, Output, Parameter, ParameterIndex,
    ParameterKind, Properties, Sampler, ShadingModel, Texture, TextureEncoding, TextureSemantic,
    VertexSemantic,
};
pub use op::{Op, Swizzle, TypeError};
pub use petgraph;
pub use points::read_points;
pub use source::{FileSystem, Location, Resolver, Source};
pub use value::{Rate, Type, Value};
