//! Decoded images, kept from one save to the next: decoding takes far longer than all else.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

use matdag::backend::cpu::Evaluator;
use matdag::{Diagnostic, Image, Parameter, ParameterKind, Resolver, Texture, TextureShape};

use crate::input::has_extension;

pub struct Images {
    folder: PathBuf,
    /// By [`name_of`].
    known: Mutex<HashMap<String, Decoded>>,
}

#[derive(Clone)]
struct Decoded {
    bytes: Arc<[u8]>,
    image: Arc<Image>,
}

impl Images {
    /// For a material whose file is in `folder`.
    pub fn new(folder: &Path) -> Images {
        Images {
            folder: folder.to_owned(),
            known: Mutex::default(),
        }
    }

    /// The same, without the images that none of `parameters` names.
    pub fn only_of(&self, parameters: &[Parameter]) -> Images {
        let known = self.known();
        let kept = |parameter| {
            let (name, _) = name_of(parameter)?;
            Some((name.to_owned(), known.get(name)?.clone()))
        };
        Images {
            folder: self.folder.clone(),
            known: Mutex::new(parameters.iter().filter_map(kept).collect()),
        }
    }

    /// Does what [`Evaluator::load_images`] does, which is left with what is not one plain image.
    pub fn bind(&self, evaluator: &mut Evaluator, files: &dyn Resolver) -> Vec<Diagnostic> {
        for parameter in evaluator.program().parameters().to_vec() {
            if let Some(image) = self.image(&parameter, files) {
                let bound = evaluator.set_image(&parameter.name, image);
                bound.expect("it is a texture of this evaluator");
            }
        }
        evaluator.load_images(&self.folder, files)
    }

    fn image(&self, parameter: &Parameter, files: &dyn Resolver) -> Option<Arc<Image>> {
        let (name, texture) = name_of(parameter)?;
        let bytes = match &texture.embedded {
            Some(bytes) => bytes.clone(),
            None => files
                .read(&self.folder.join(texture.file.as_ref()?))
                .ok()?
                .into(),
        };
        let mut known = self.known();
        if known.get(name).is_none_or(|own| own.bytes != bytes) {
            let image = Arc::new(Image::decode(name, &bytes).ok()?);
            known.insert(name.to_owned(), Decoded { bytes, image });
        }
        Some(known[name].image.clone())
    }

    fn known(&self) -> MutexGuard<'_, HashMap<String, Decoded>> {
        self.known.lock().expect("decoding does not panic")
    }
}

/// The name of a texture's image, unless the texture has layers or may bring its own mip levels.
fn name_of(parameter: &Parameter) -> Option<(&str, &Texture)> {
    let ParameterKind::Texture(texture) = &parameter.kind else {
        return None;
    };
    let name = texture.file.as_ref().unwrap_or(&parameter.name);
    let has_levels = has_extension(name.as_ref(), &["ktx2", "dds"]);
    (texture.shape == TextureShape::Flat && !has_levels).then_some((name, texture))
}
