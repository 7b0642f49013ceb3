//! The choices that suit a shader to its renderer.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::diagnostic::{Code, Diagnostic, Error};
use crate::material::TextureShape;
use crate::named_enum::named_enum;

named_enum! {
    /// Where a shader finds the values of its instance and of its object.
    #[derive(Default)]
    pub enum Binding {
        /// In uniform buffers, so each instance has a bind group.
        #[default]
        Uniform = "uniform",
        /// In the rows of storage buffers that `MaterialInput` names.
        Table = "table",
    }
}

named_enum! {
    /// Where a shader's derivatives come from.
    #[derive(Default)]
    pub enum Sampling {
        /// From the neighbouring pixels, which only a fragment shader has.
        #[default]
        Implicit = "implicit",
        /// From those of its inputs, which the host gives, by the chain rule.
        Gradient = "gradient",
    }
}

/// One bind group layout for all materials. Bindings 0 to 2 hold the values of the instance, the
/// object and the frame. The textures and samplers follow, in the order of these fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct FixedLayout {
    /// The number of flat textures.
    pub textures: u8,
    /// The number of arrays of layers.
    pub arrays: u8,
    /// The number of volumes.
    pub volumes: u8,
    /// The number of cubes.
    pub cubes: u8,
    /// The number of samplers.
    pub samplers: u8,
}

impl Default for FixedLayout {
    fn default() -> FixedLayout {
        FixedLayout {
            textures: 8,
            arrays: 1,
            volumes: 1,
            cubes: 1,
            samplers: 4,
        }
    }
}

impl FixedLayout {
    const FIRST_TEXTURE: u32 = 3;

    /// The binding and the shape of each texture.
    pub fn texture_bindings(self) -> impl Iterator<Item = (u32, TextureShape)> + Clone {
        use TextureShape::{Array, Cube, Flat, Volume};
        let counts = [
            (Flat, self.textures),
            (Array, self.arrays),
            (Volume, self.volumes),
            (Cube, self.cubes),
        ];
        let shapes = counts
            .into_iter()
            .flat_map(|(shape, count)| std::iter::repeat_n(shape, count.into()));
        (FixedLayout::FIRST_TEXTURE..).zip(shapes)
    }

    /// The bindings of the samplers, which are the last.
    pub fn sampler_bindings(self) -> std::ops::Range<u32> {
        let first = FixedLayout::FIRST_TEXTURE + self.texture_bindings().count() as u32;
        first..first + u32::from(self.samplers)
    }
}

/// Reads `TEXTURES,SAMPLERS` or `TEXTURES,ARRAYS,VOLUMES,CUBES,SAMPLERS`.
impl FromStr for FixedLayout {
    type Err = Error;

    fn from_str(text: &str) -> Result<FixedLayout, Error> {
        let numbers: Result<Vec<u8>, _> = text.split(',').map(|x| x.trim().parse()).collect();
        let [textures, arrays, volumes, cubes, samplers] = match numbers.as_deref() {
            Ok(&[textures, samplers]) => [textures, 0, 0, 0, samplers],
            Ok(&[a, b, c, d, e]) => [a, b, c, d, e],
            _ => {
                let message = "a layout is TEXTURES,SAMPLERS or TEXTURES,ARRAYS,VOLUMES,CUBES,SAMPLERS, each up to 255";
                return Err(Diagnostic::error(Code::InvalidValue, message).into());
            }
        };
        Ok(FixedLayout {
            textures,
            arrays,
            volumes,
            cubes,
            samplers,
        })
    }
}
