//! The same job for both compilers: text in memory to WGSL and reflection, in class mode, for
//! the first material, optimised and not validated.

use std::sync::LazyLock;

use matdag::{CompileOptions, CompiledMaterial, ImportOptions, Source};
use shadewire_mtlx::{IrOptions, MaterialIr, Resolver};

use crate::documents::Document;
use crate::timing::{fastest, job};

pub type Compiler = fn(&Document) -> Result<CompiledMaterial, matdag::Error>;

#[cfg(feature = "table")]
pub fn our_dag(document: &Document) -> Result<matdag::Dag, matdag::Error> {
    let source = Source::from_text(&document.path, &document.text);
    Ok(matdag::import(&source, &ImportOptions::default())?.dag)
}

/// Like shadewire, this builds no closures for a shading model.
pub fn ours(document: &Document) -> Result<CompiledMaterial, matdag::Error> {
    let source = Source::from_text(&document.path, &document.text);
    let mut options = ImportOptions::default();
    options.model_closures = false;
    let dag = matdag::import(&source, &options)?.dag;
    matdag::compile(&dag, &CompileOptions::default())
}

#[cfg(feature = "table")]
pub fn lit_options() -> CompileOptions {
    let mut options = CompileOptions::default();
    options.lighting = true;
    options
}

pub fn their_ir(document: &Document) -> Result<MaterialIr, shadewire::Error> {
    static OPTIONS: LazyLock<IrOptions> = LazyLock::new(|| {
        let mut options = IrOptions::default();
        options.models.push("surface".into());
        options
    });
    let location = document.path.to_str();
    shadewire_mtlx::to_ir(
        &document.text,
        location,
        None,
        &OPTIONS,
        &Resolver::default(),
    )
}

pub fn theirs(document: &Document) -> Result<shadewire_wgsl::Compiled, shadewire::Error> {
    let ir = their_ir(document)?;
    shadewire_wgsl::compile(&ir.dag, &ir.source, &Default::default())
}

/// The seconds that each compiler takes for one document.
pub struct Race {
    pub ours: f64,
    pub theirs: f64,
}

impl Race {
    /// The error says who refuses the document.
    pub fn run(document: &Document, ours: Compiler) -> Result<Race, &'static str> {
        match (ours(document), theirs(document)) {
            (Ok(_), Ok(_)) => {}
            (Err(_), Ok(_)) => return Err("matdag"),
            (Ok(_), Err(_)) => return Err("shadewire"),
            (Err(_), Err(_)) => return Err("both"),
        }
        let [ours, theirs] = fastest([&mut job(|| ours(document)), &mut job(|| theirs(document))]);
        Ok(Race { ours, theirs })
    }

    pub fn ratio(&self) -> f64 {
        self.theirs / self.ours
    }
}
