//! Reading the files of a texture. What fails is a warning, since the fallback texel can stand in.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::container::Container;
use super::{Image, Stack, stack};
use crate::diagnostic::{Code, Diagnostic};
use crate::limits;
use crate::material::{TILE_PLACEHOLDERS, Texture, TextureShape};
use crate::source::Resolver;

/// The tiles of a set that are looked for, from 1001: as many as WebGPU grants layers.
const TILES: u32 = 256;

/// The texels of a texture, as its files hold them.
pub(crate) enum Loaded {
    Images(Stack),
    /// With mip levels of their own, and perhaps compressed.
    Packed(Container),
}

enum File {
    Image(Image),
    Container(Container),
}

impl Loaded {
    /// Reads `paths`, or with none the embedded image. `None` if nothing of it can be read.
    pub fn read(
        texture: &Texture,
        paths: &[PathBuf],
        resolver: &dyn Resolver,
        warnings: &mut Vec<Diagnostic>,
    ) -> Option<Loaded> {
        let mut reader = Reader {
            texture,
            resolver,
            warnings,
            bytes: 0,
        };
        let is_set = texture.shape == TextureShape::Array
            && matches!(paths, [pattern] if tile(pattern, 0) != *pattern);
        let files: Vec<_> = match paths {
            [] => {
                let name = Path::new(texture.file.as_deref().unwrap_or_default());
                let file = reader.decode(name, texture.embedded.as_ref()?);
                vec![reader.note(&[], file)]
            }
            [pattern] if is_set => reader.tiles(pattern),
            _ => paths.iter().map(|path| reader.file(path, false)).collect(),
        };
        if files.iter().all(Option::is_none) {
            return None;
        }
        let mut sizes = files.iter().flatten().map(File::size);
        let first = sizes.next();
        // The tiles of a set are often painted at different sizes.
        if !is_set && sizes.any(|size| Some(size) != first) {
            let message = format!(
                "{} differ in size, and are scaled to the largest",
                name(paths)
            );
            reader
                .warnings
                .push(Diagnostic::warning(Code::Image, message));
        }
        let joined = join(texture, files).map_err(|error| error.message().to_owned());
        reader.note(paths, joined)
    }

    pub fn decoded(self) -> Stack {
        match self {
            Loaded::Images(stack) => stack,
            Loaded::Packed(container) => container.decode(),
        }
    }
}

impl File {
    fn size(&self) -> [u32; 2] {
        match self {
            File::Image(image) => image.size(),
            File::Container(container) => container.size,
        }
    }
}

/// Containers that agree keep their levels and their compression.
fn join(texture: &Texture, files: Vec<Option<File>>) -> Result<Loaded, Diagnostic> {
    let containers = files.iter().map(|file| match file {
        Some(File::Container(container)) => Some(container),
        _ => None,
    });
    let containers: Option<Vec<_>> = containers.collect();
    if let Some(whole) = containers.and_then(|parts| Container::join(texture.shape, &parts)) {
        let precision = whole.format.precision();
        stack::check(texture.shape, whole.size, whole.slices as usize, precision)?;
        return Ok(Loaded::Packed(whole));
    }
    let slices = files.into_iter().flat_map(|file| match file {
        None => vec![None],
        Some(File::Image(image)) => vec![Some(Arc::new(image))],
        Some(File::Container(container)) => container.level(0).map(Arc::new).map(Some).collect(),
    });
    Stack::new(texture, slices.collect()).map(Loaded::Images)
}

/// The file of the tile that is this layer of a set.
fn tile(pattern: &Path, layer: u32) -> PathBuf {
    let Some(pattern) = pattern.to_str() else {
        return pattern.to_owned();
    };
    let uv = format!("u{}_v{}", 1 + layer % 10, 1 + layer / 10);
    let [number, column_and_row] = TILE_PLACEHOLDERS;
    let numbered = pattern.replace(number, &(1001 + layer).to_string());
    numbered.replace(column_and_row, &uv).into()
}

fn name(paths: &[PathBuf]) -> String {
    match paths {
        [] => "an embedded image".to_owned(),
        [path] => format!("the image `{}`", path.display()),
        [first, .., last] => format!("the images `{}` to `{}`", first.display(), last.display()),
    }
}

struct Reader<'a> {
    texture: &'a Texture,
    resolver: &'a dyn Resolver,
    warnings: &'a mut Vec<Diagnostic>,
    /// What the files so far take, once decoded.
    bytes: u64,
}

impl Reader<'_> {
    fn note<T>(&mut self, paths: &[PathBuf], result: Result<T, String>) -> Option<T> {
        let warning = |cause| unreadable(&name(paths), cause, self.texture);
        result
            .map_err(|cause| self.warnings.push(warning(cause)))
            .ok()
    }

    fn file(&mut self, path: &Path, may_be_absent: bool) -> Option<File> {
        let file = match self.resolver.read(path) {
            Err(cause) if may_be_absent && cause.kind() == ErrorKind::NotFound => return None,
            Err(cause) => Err(cause.to_string()),
            Ok(bytes) => self.decode(path, &bytes),
        };
        self.note(&[path.to_owned()], file)
    }

    fn decode(&mut self, name: &Path, bytes: &[u8]) -> Result<File, String> {
        if self.bytes > limits::TEXTURE_BYTES {
            let limit = limits::TEXTURE_BYTES >> 20;
            return Err(format!("its texture has passed the limit of {limit} MiB"));
        }
        let file = match Container::read(bytes) {
            Some(container) => container.map(File::Container),
            None => Image::decode(name, bytes).map(File::Image),
        };
        let file = file.map_err(|error| error.message().to_owned())?;
        let (slices, precision) = match &file {
            File::Image(image) => (1, image.precision()),
            File::Container(own) => (own.slices, own.format.precision()),
        };
        let [width, height] = file.size().map(u64::from);
        self.bytes += width * height * u64::from(slices) * (4 << precision as u64);
        Ok(file)
    }

    /// Up to the last tile that there is.
    fn tiles(&mut self, pattern: &Path) -> Vec<Option<File>> {
        let mut tiles =
            Vec::from_iter((0..TILES).map(|layer| self.file(&tile(pattern, layer), true)));
        while tiles.pop_if(|tile| tile.is_none()).is_some() {}
        if tiles.is_empty() {
            let cause = format!(
                "none of its tiles, from 1001 to {}, can be read",
                1000 + TILES
            );
            self.note::<()>(&[pattern.to_owned()], Err(cause));
        }
        tiles
    }
}

fn unreadable(which: &str, cause: String, texture: &Texture) -> Diagnostic {
    Diagnostic::warning(Code::Image, format!("cannot read {which}: {cause}")).with_help(format!(
        "samples give the fallback texel, {:?}",
        texture.fallback
    ))
}
