//! The image files that a material names.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Parameter, ParameterKind};
use crate::diagnostic::{Code, Diagnostic};
use crate::files::folder_of;

/// Each image that is a file of its own, after the name of its parameter.
pub(crate) fn image_files(parameters: &[Parameter]) -> impl Iterator<Item = (&str, &str)> {
    parameters.iter().flat_map(|parameter| {
        let names = match &parameter.kind {
            ParameterKind::Texture(texture) if texture.embedded.is_none() => texture.names(),
            _ => &[],
        };
        let names = names.iter().filter(|file| !file.is_empty());
        names.map(|file| (parameter.name.as_str(), file.as_str()))
    })
}

/// The files that exist for the path of an image: itself, or the tiles for a name with `<UDIM>`.
pub(crate) fn present_files(path: PathBuf) -> Vec<PathBuf> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let Some(((start, _), (_, end))) = name.split_once('<').zip(name.rsplit_once('>')) else {
        return Vec::from_iter(path.is_file().then_some(path));
    };
    let siblings = fs::read_dir(Path::new(".").join(folder_of(&path)));
    let names = siblings
        .into_iter()
        .flatten()
        .flatten()
        .map(|own| own.file_name());
    let is_tile = |name: &str| {
        let number = name
            .strip_prefix(start)
            .and_then(|rest| rest.strip_suffix(end));
        number.is_some_and(|number| number.ends_with(|c: char| c.is_ascii_digit()))
    };
    let tiles = names.filter(|name| name.to_str().is_some_and(is_tile));
    tiles.map(|name| path.with_file_name(name)).collect()
}

/// A warning for each of the [`image_files`] that is not in `folder`. None is opened.
pub(crate) fn missing_images<'i>(
    images: impl Iterator<Item = (&'i str, &'i str)>,
    folder: &Path,
) -> Vec<Diagnostic> {
    let missing = images.filter(|(_, file)| present_files(folder.join(file)).is_empty());
    let warning = |(name, file): (&str, &str)| {
        let path = folder.join(file);
        let message = format!("the image `{}` of `{name}` is missing", path.display());
        Diagnostic::warning(Code::Image, message).with_help("samples will give the fallback texel")
    };
    missing.map(warning).collect()
}
