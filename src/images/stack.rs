//! All the texels of one texture: mip levels, each of one or more slices.

use std::sync::Arc;

use super::Image;
use super::mipmaps::{Decoder, Level, Precision};
use crate::diagnostic::{Code, Diagnostic};
use crate::limits;
use crate::material::{Texture, TextureShape};

/// The layers of an array, the slices of a volume, the faces of a cube, or one image.
pub(crate) type Slices = Vec<Arc<Image>>;

/// The images of a texture. Those of a level have one size, and all have one precision.
#[derive(Clone, Debug)]
pub(crate) struct Stack {
    shape: TextureShape,
    levels: Vec<Slices>,
    /// Whether no further levels are to be made.
    is_complete: bool,
}

impl Stack {
    /// One image, on each face if it is a cube.
    pub fn uniform(shape: TextureShape, image: Arc<Image>) -> Stack {
        let count = if shape == TextureShape::Cube { 6 } else { 1 };
        Stack {
            shape,
            levels: vec![vec![image; count]],
            is_complete: false,
        }
    }

    /// Brings the slices to the size and precision of the finest. A missing one has the fallback
    /// texel.
    pub fn new(texture: &Texture, slices: Vec<Option<Arc<Image>>>) -> Result<Stack, Diagnostic> {
        let present = || slices.iter().flatten();
        let size = [Image::width, Image::height].map(|side| present().map(|x| side(x)).max());
        let size = size.map(|side| side.unwrap_or(1));
        let precision = present().map(|image| image.precision()).max();
        let precision = precision.unwrap_or(Precision::F32);
        check(texture.shape, size, slices.len(), precision)?;

        let decoder = Decoder::of(texture);
        let mut blank = None;
        let mut fit = |slice: Option<Arc<Image>>| match slice {
            Some(image) if (image.size(), image.precision()) == (size, precision) => image,
            Some(image) => {
                let level = Level::resized(&image, decoder.is_curved(image.precision()), size);
                Arc::new(level.to_image(precision, decoder.is_curved(precision)))
            }
            None => Arc::clone(blank.get_or_insert_with(|| {
                let texels = vec![texture.fallback; size[0] as usize * size[1] as usize];
                // The fallback is what a sample gives, so only a format's curve is put on it.
                let curved = decoder == Decoder::Format && decoder.is_curved(precision);
                Arc::new(Level { size, texels }.to_image(precision, curved))
            })),
        };
        Ok(Stack {
            shape: texture.shape,
            levels: vec![slices.into_iter().map(&mut fit).collect()],
            is_complete: false,
        })
    }

    /// The levels that a file holds, to which none are added.
    #[cfg(feature = "images")]
    pub(super) fn of_levels(shape: TextureShape, levels: Vec<Slices>) -> Stack {
        Stack {
            shape,
            levels,
            is_complete: true,
        }
    }

    /// Adds the levels down to one texel, unless the stack came with its own.
    pub fn mipmapped(mut self, decoder: Decoder) -> Stack {
        if std::mem::replace(&mut self.is_complete, true) {
            return self;
        }
        let first = self.levels[0].clone();
        let precision = first[0].precision();
        let curved = decoder.is_curved(precision);
        let store = |level: &Level| Arc::new(level.to_image(precision, curved));
        let [width, height, depth] = self.size();
        if self.shape == TextureShape::Volume {
            let mut slices = Vec::from_iter(first.iter().map(|x| Level::half_of(x, curved)));
            for _ in 0..width.max(height).max(depth).ilog2() {
                let level = Level::halve_depth(&slices);
                self.levels.push(level.iter().map(store).collect());
                slices = level.iter().map(Level::halved).collect();
            }
            return self;
        }
        self.levels
            .resize(1 + width.max(height).ilog2() as usize, Vec::new());
        for (at, image) in first.iter().enumerate() {
            // The missing tiles of a set are one image, and may be most of its layers.
            let twin = first[..at].iter().position(|x| Arc::ptr_eq(x, image));
            let mut above: Option<Level> = None;
            for slices in &mut self.levels[1..] {
                slices.push(match (twin, &above) {
                    (Some(twin), _) => slices[twin].clone(),
                    (None, None) => store(above.insert(Level::half_of(image, curved))),
                    (None, Some(level)) => store(above.insert(level.halved())),
                });
            }
        }
        self
    }

    /// The first slice of the first level.
    #[cfg(feature = "images")]
    pub(super) fn into_first(mut self) -> Image {
        Arc::unwrap_or_clone(self.levels.swap_remove(0).swap_remove(0))
    }

    pub fn shape(&self) -> TextureShape {
        self.shape
    }

    /// From the largest. There is at least one, of at least one slice.
    pub fn levels(&self) -> &[Slices] {
        &self.levels
    }

    /// The width, height and number of slices of the first level.
    pub fn size(&self) -> [u32; 3] {
        let first = &self.levels[0];
        [first[0].width, first[0].height, first.len() as u32]
    }
}

impl Image {
    pub(super) fn size(&self) -> [u32; 2] {
        [self.width, self.height]
    }
}

/// Refuses slices that make no texture of this shape, before their memory is asked for.
pub(super) fn check(
    shape: TextureShape,
    [width, height]: [u32; 2],
    slices: usize,
    precision: Precision,
) -> Result<(), Diagnostic> {
    let bytes = u64::from(width) * u64::from(height) * slices as u64 * (4 << precision as u64);
    let (most, limit) = (limits::TEXTURE_LAYERS, limits::TEXTURE_BYTES);
    let (code, message) = match shape {
        _ if slices == 0 || slices > most => (
            Code::Limit,
            format!("it has {slices} layers, but there must be from 1 to {most}"),
        ),
        _ if bytes > limit => (
            Code::Limit,
            format!(
                "{slices} layers of {width} by {height} would pass the limit of {} MiB",
                limit >> 20
            ),
        ),
        TextureShape::Flat if slices > 1 => (
            Code::Image,
            format!("it has {slices} layers, and a {shape} has one"),
        ),
        TextureShape::Cube if slices != 6 => (
            Code::Image,
            format!("a cube has six faces, and this has {slices}"),
        ),
        TextureShape::Cube if width != height => (
            Code::Image,
            format!("the faces of a cube are square, and these are {width} by {height}"),
        ),
        _ => return Ok(()),
    };
    Err(Diagnostic::error(code, message))
}
