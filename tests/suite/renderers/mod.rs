//! What suits a material to any renderer: gradients, tables, common structs and sets.

#[cfg(feature = "gpu")]
mod examples;
#[cfg(feature = "naga")]
mod modules;
mod slopes;
#[cfg(feature = "gpu")]
mod tables;

#[cfg(feature = "naga")]
use matdag::backend::wgsl::{Binding, Sampling};

#[cfg(feature = "naga")]
fn options(binding: Binding, sampling: Sampling) -> matdag::CompileOptions {
    let mut options = matdag::CompileOptions::default();
    (options.binding, options.sampling) = (binding, sampling);
    options
}

/// A graph asset with these members.
#[cfg(feature = "naga")]
fn asset(members: &str) -> matdag::Dag {
    let source =
        matdag::Source::from_text("test.json", format!(r#"{{ "version": 1, {members} }}"#));
    matdag::import(&source, &Default::default()).unwrap().dag
}
