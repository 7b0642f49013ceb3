//! Version 1 of the cooked file, which is postcard and knows fields by position.
//!
//! These types are frozen. They give the fields the names that version 2 has, so that its reader,
//! with its defaults for all that came later, reads this version too.

use serde::{Deserialize, Serialize};

use super::envelope::{Envelope, damaged};
use super::sections::Tag;
use crate::diagnostic::Diagnostic;
use crate::material::wire::WireBytes;

pub(super) const FILE: Envelope = Envelope {
    magic: *b"MDAG",
    version: 1,
};

/// The payload of version 2 for a file of version 1.
pub(super) fn upgrade(file: &[u8]) -> Result<Vec<u8>, Diagnostic> {
    match postcard::take_from_bytes::<Material<'_>>(FILE.open(file)?) {
        Ok((material, [])) => {
            let mut payload = Vec::with_capacity(2 * file.len());
            Tag::MATERIAL.append(&material, &mut payload);
            Ok(payload)
        }
        Ok(_) => Err(damaged("bytes are left over")),
        Err(postcard::Error::DeserializeUnexpectedEnd) => {
            Err(damaged("a length in it points past its end"))
        }
        Err(_) => Err(damaged("it holds a value that its version does not have")),
    }
}

#[derive(Serialize, Deserialize)]
struct Material<'a> {
    properties: Properties<'a>,
    shading_model: Option<&'a str>,
    parameters: Vec<Parameter<'a>>,
    hoisting: &'a str,
    variants: Vec<Variant<'a>>,
}

#[derive(Serialize, Deserialize)]
struct Properties<'a> {
    name: &'a str,
    blend_mode: &'a str,
    alpha_cutoff: f32,
    double_sided: bool,
    permutation_budget: Option<u32>,
}

#[derive(Serialize, Deserialize)]
struct Parameter<'a> {
    name: &'a str,
    kind: Kind<'a>,
    label: Option<&'a str>,
    min: Option<f32>,
    max: Option<f32>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind<'a> {
    Value(Value),
    Enum {
        values: Vec<&'a str>,
        default: u32,
    },
    Texture2d {
        file: Option<&'a str>,
        embedded: Option<WireBytes>,
        semantic: Option<&'a str>,
        encoding: &'a str,
        color_space: Option<&'a str>,
        fallback: [f32; 4],
    },
    Sampler(Sampler<'a>),
    StaticSwitch {
        default: bool,
        reason: Option<&'a str>,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Value {
    Bool(bool),
    Int(i32),
    Float(f32),
    Float2([f32; 2]),
    Float3([f32; 3]),
    Float4([f32; 4]),
}

#[derive(Serialize, Deserialize)]
struct Sampler<'a> {
    address_u: &'a str,
    address_v: &'a str,
    mag_filter: &'a str,
    min_filter: &'a str,
    mipmap_filter: &'a str,
}

#[derive(Serialize, Deserialize)]
struct Variant<'a> {
    keys: Vec<Vec<(u32, bool)>>,
    reason: &'a str,
    ir: Vec<Instruction<'a>>,
    uniforms: Vec<Instruction<'a>>,
    library: &'a str,
    entry_points: &'a str,
    prefix: &'a str,
    hash: [u8; 16],
    estimates: Estimates,
    opacity: Option<Vec<u32>>,
    layout: Layout<'a>,
}

#[derive(Serialize, Deserialize)]
struct Instruction<'a> {
    op: &'a str,
    #[serde(rename = "type")]
    ty: &'a str,
    operands: Vec<u32>,
    immediate: Option<Immediate<'a>>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Immediate<'a> {
    Value(Value),
    Parameter(u32),
    Lanes(&'a str),
    Position(u32),
}

#[derive(Serialize, Deserialize)]
struct Estimates {
    instructions: u32,
    texture_samples: u32,
    cost: u32,
}

#[derive(Serialize, Deserialize)]
struct Layout<'a> {
    view_group: u32,
    material_group: u32,
    uniform_size: u32,
    offsets: Vec<u32>,
    textures: Vec<TextureBinding>,
    #[serde(borrow)]
    samplers: Vec<SamplerBinding<'a>>,
}

#[derive(Serialize, Deserialize)]
struct TextureBinding {
    binding: u32,
    parameter: u32,
}

#[derive(Serialize, Deserialize)]
struct SamplerBinding<'a> {
    binding: u32,
    #[serde(borrow)]
    sampler: Sampler<'a>,
}
