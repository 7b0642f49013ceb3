//! The image files that a material names.

use std::path::Path;

use super::{Parameter, ParameterKind};
use crate::diagnostic::{Code, Diagnostic};

/// Each image that is a file of its own, after the name of its parameter.
pub(crate) fn image_files(parameters: &[Parameter]) -> impl Iterator<Item = (&str, &str)> {
    parameters
        .iter()
        .filter_map(|parameter| match &parameter.kind {
            ParameterKind::Texture(texture) if texture.embedded.is_none() => {
                let file = texture.file.as_deref().filter(|file| !file.is_empty())?;
                Some((parameter.name.as_str(), file))
            }
            _ => None,
        })
}

/// A warning for each of the [`image_files`] that is not in `folder`. None is opened.
pub(crate) fn missing_images<'i>(
    images: impl Iterator<Item = (&'i str, &'i str)>,
    folder: &Path,
) -> Vec<Diagnostic> {
    let missing = images.filter(|(_, file)| !is_pattern(file) && !folder.join(file).is_file());
    let warning = |(name, file): (&str, &str)| {
        let path = folder.join(file);
        let message = format!("the image `{}` of `{name}` is missing", path.display());
        Diagnostic::warning(Code::Image, message).with_help("samples will give the fallback texel")
    };
    missing.map(warning).collect()
}

/// Whether the name stands for a set of files, as with `<UDIM>`.
fn is_pattern(file: &str) -> bool {
    file.contains('<')
}
