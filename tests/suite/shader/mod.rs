//! The WGSL back end and what `compile` builds around it.

#[cfg(feature = "gpu")]
mod agreement;
mod artifact;
#[cfg(feature = "cli")]
mod commands;
#[cfg(feature = "naga")]
mod corpus;
#[cfg(feature = "cli")]
mod hosts;
mod layout;
mod permutations;
mod sharing;
#[cfg(feature = "naga")]
pub mod tools;
#[cfg(feature = "gpu")]
mod traps;
mod wgsl;

use matdag::{
    Builder, CompileOptions, CompiledMaterial, Dag, Expr, Hoisting, Op, Output, Properties,
    Sampler, Texture,
};

fn options(hoisting: Hoisting) -> CompileOptions {
    let mut options = CompileOptions::default();
    options.hoisting = hoisting;
    options
}

/// Compiles, and has naga check the result.
fn compile(dag: &Dag, options: &CompileOptions) -> CompiledMaterial {
    let material = matdag::compile(dag, options).unwrap();
    #[cfg(feature = "naga")]
    for variant in material.variants() {
        variant.shader().validate().unwrap();
    }
    material
}

/// An unlit material of this colour.
fn unlit(properties: Properties, color: impl FnOnce(&Builder) -> Expr<'_>) -> Dag {
    Dag::build(properties, |b| {
        b.surface([(Output::SurfaceColor, color(b))])
    })
    .unwrap()
}

fn compile_unlit(color: impl FnOnce(&Builder) -> Expr<'_>) -> CompiledMaterial {
    compile(
        &unlit(Properties::default(), color),
        &CompileOptions::default(),
    )
}

/// A sample of a new texture through a new sampler.
fn sample<'b>(b: &'b Builder, name: &str) -> Expr<'b> {
    let sampler = b.sampler(format!("{name} sampler"), Sampler::default());
    b.texture(name, Texture::new(None))
        .sample(sampler, b.input(Op::TexCoord0))
}

/// The lines inside the function `name`, with one level of indentation taken off.
pub fn body_of(wgsl: &str, name: &str) -> String {
    let (_, rest) = wgsl.split_once(&format!("fn {name}(")).unwrap();
    let lines = rest.lines().skip(1).take_while(|line| *line != "}");
    lines.map(|line| format!("{}\n", &line[4..])).collect()
}

fn reflect(material: &CompiledMaterial) -> serde_json::Value {
    serde_json::from_str(&serde_json::to_string(&material.reflection()).unwrap()).unwrap()
}
