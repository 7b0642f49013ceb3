//! KTX2 and DDS: files that hold a texture as a GPU does, with layers and mip levels.

mod dds;
mod format;
mod ktx;

use std::sync::Arc;

pub(crate) use format::Format;

use super::{Image, Stack, stack};
use crate::diagnostic::{Code, Diagnostic};
use crate::material::TextureShape;

/// The contents of such a file, whose lengths have been checked.
pub(crate) struct Container {
    pub format: Format,
    pub shape: TextureShape,
    pub size: [u32; 2],
    /// Those of the first level. Only in a volume do further levels have fewer.
    pub slices: u32,
    /// Each level's slices, one after the other.
    pub levels: Vec<Vec<u8>>,
}

impl Container {
    /// `None` if the bytes are neither KTX2 nor DDS.
    pub fn read(bytes: &[u8]) -> Option<Result<Container, Diagnostic>> {
        if bytes.starts_with(&ktx2::MAGIC) {
            Some(ktx::read(bytes))
        } else {
            bytes.starts_with(b"DDS ").then(|| dds::read(bytes))
        }
    }

    /// One with empty levels, if the header's numbers are within the limits.
    fn new(
        format: Format,
        size @ [width, height]: [u32; 2],
        [layers, depth]: [u32; 2],
        levels: u32,
    ) -> Result<Container, Diagnostic> {
        let shape = match (layers, depth) {
            (_, 0 | 1) => TextureShape::Array,
            (1, _) => TextureShape::Volume,
            _ => return Err(failure("WebGPU has no arrays of volumes")),
        };
        let slices = layers.max(depth);
        super::check_size(width, height, 1 << format.precision() as u8)?;
        stack::check(shape, size, slices as usize, format.precision())?;
        let most = 1 + width.max(height).max(depth).ilog2();
        if levels > most {
            let message = format!("it has {levels} mip levels, and its size allows {most}");
            return Err(failure(message));
        }
        Ok(Container {
            format,
            shape,
            size,
            slices,
            levels: vec![Vec::new(); levels.max(1) as usize],
        })
    }

    /// The parts as one texture, if their levels are worth keeping and fit together.
    pub fn join(shape: TextureShape, parts: &[&Container]) -> Option<Container> {
        let kind = |part: &Container| (part.format, part.size, part.levels.len());
        let first = *parts.first()?;
        let is_volume = shape == TextureShape::Volume;
        let fits = |part: &&Container| {
            kind(part) == kind(first) && (part.shape == TextureShape::Volume) == is_volume
        };
        let is_plain = first.levels.len() == 1 && !first.format.is_compressed();
        if is_plain || !parts.iter().all(fits) || is_volume && parts.len() > 1 {
            return None;
        }
        let level =
            |at| Vec::from_iter(parts.iter().map(|part| &part.levels[at] as &[u8])).concat();
        Some(Container {
            shape,
            slices: parts.iter().map(|part| part.slices).sum(),
            levels: (0..first.levels.len()).map(level).collect(),
            ..*first
        })
    }

    /// The size of a level's slices, and their number.
    fn extent(&self, level: usize) -> ([u32; 2], usize) {
        let halved = |side: u32| (side >> level).max(1);
        let slices = match self.shape {
            TextureShape::Volume => halved(self.slices),
            _ => self.slices,
        };
        (self.size.map(halved), slices as usize)
    }

    /// The bytes that a level must have.
    fn length(&self, level: usize) -> usize {
        let (size, slices) = self.extent(level);
        self.format.length(size) * slices
    }

    /// The decoded slices of a level.
    pub fn level(&self, level: usize) -> impl Iterator<Item = Image> {
        let (size, _) = self.extent(level);
        let slices = self.levels[level].chunks(self.format.length(size));
        slices.map(move |bytes| self.format.decode(size, bytes))
    }

    pub fn decode(&self) -> Stack {
        let levels = (0..self.levels.len()).map(|at| self.level(at).map(Arc::new).collect());
        Stack::of_levels(self.shape, levels.collect())
    }
}

fn failure(message: impl ToString) -> Diagnostic {
    Diagnostic::error(Code::Image, message.to_string())
}

fn unsupported(format: impl std::fmt::Debug) -> Diagnostic {
    failure(format!(
        "its format is {format:?}; those that are read are BC1 to BC7, and plain texels of 8, 16 or 32 bits"
    ))
}
