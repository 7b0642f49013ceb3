//! The host's side of the live inspector.

use matdag::backend::cpu::Evaluator;
use matdag::inspect::{self, Host, Inspection, Picture};
use matdag::{BuildOptions, Dag, Diagnostic, Error};
use wasm_bindgen::prelude::*;

use crate::boundary::Result;
use crate::files::Folder;
use crate::input::Input;

struct Subject {
    input: Input,
    dag: Dag,
    inspection: Inspection,
}

impl Subject {
    fn new(input: Input) -> std::result::Result<(Subject, Vec<Diagnostic>), Error> {
        let mut options = input.import_options()?;
        options.build.provenance = true;
        let imported = input.load(&options)?;
        options.build = BuildOptions::unoptimized();
        options.build.provenance = true;
        let (dag, authored) = (imported.dag, input.load(&options)?);
        let (inspection, of_images) =
            Inspection::new(&dag, &authored.dag, &input.options.for_compile()?, |own| {
                load_images(&input, own)
            })?;
        let subject = Subject {
            input,
            dag,
            inspection,
        };
        Ok((subject, [imported.warnings, of_images].concat()))
    }
}

fn load_images(input: &Input, evaluator: &mut Evaluator) -> Vec<Diagnostic> {
    evaluator.load_images(input.image_folder(), &*input.files)
}

#[wasm_bindgen]
#[derive(Default)]
pub struct Inspector {
    last_good: Option<Subject>,
}

#[wasm_bindgen]
impl Inspector {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Inspector {
        Inspector::default()
    }

    pub fn page() -> String {
        inspect::live_page(Host::Parent)
    }

    /// The JSON that the page is to be sent.
    pub fn update(&mut self, path: &str, bytes: Vec<u8>, folder: Folder, options: &str) -> String {
        let problems = match Input::new(path, bytes, folder, options).and_then(Subject::new) {
            Ok((subject, warnings)) => {
                self.last_good = Some(subject);
                warnings
            }
            Err(error) => error.diagnostics().into(),
        };
        let inspection = self.last_good.as_ref().map(|own| &own.inspection);
        inspect::live_update(inspection, &problems)
    }

    /// The lit picture as a PNG, with the values that the page has changed.
    pub fn picture(&self, names: Vec<String>, texts: Vec<String>) -> Result<Option<Vec<u8>>> {
        let Some(subject) = &self.last_good else {
            return Ok(None);
        };
        let mut dag = subject.dag.clone();
        for (name, text) in names.iter().zip(&texts) {
            dag.set_default_from_text(name, text)?;
        }
        let mut picture = Picture::new(&dag)?;
        // The update has brought the warnings.
        _ = load_images(&subject.input, picture.evaluator_mut());
        Ok(Some(picture.render(Picture::SIZE)?.encode()?))
    }
}
