//! What describes a material besides its expressions: properties, parameters and outputs.

mod color;
mod files;
pub(crate) mod identifier;
mod interface;
mod matrix;
mod parameter;
mod port;
mod render_state;
mod surface;
mod texture;
pub(crate) mod wire;

pub(crate) use files::{image_files, missing_images, present_files};
pub(crate) use interface::Interface;
pub use interface::{Extern, ExternIndex};
pub use parameter::{Parameter, ParameterIndex, ParameterKind, Scope};
pub use port::{Port, Ports};
pub use render_state::{BlendMode, Cull, DepthTest, RenderState};
pub(crate) use surface::DEFAULT_REFLECTANCE;
pub use surface::{Layer, Layers, Output};
pub use texture::{
    AddressMode, Filter, Sampler, Texture, TextureEncoding, TextureSemantic, TextureShape,
};
pub(crate) use texture::{TILE_PLACEHOLDERS, TILES_A_ROW};

use crate::diagnostic::{Code, Diagnostic};
use crate::named_enum::named_enum;
use crate::value::Type;

named_enum! {
    /// What a DAG or an instruction list computes.
    pub enum Domain {
        /// The surface of a material.
        Surface = "surface",
        /// One or more plain values.
        Lambda = "lambda",
    }
}

named_enum! {
    /// How a surface is lit.
    pub enum ShadingModel {
        /// Metallic-roughness, with optional layers.
        Standard = "standard",
        /// A colour that light does not change.
        Unlit = "unlit",
    }
}

named_enum! {
    /// A vertex attribute that a material can ask for.
    pub enum VertexSemantic {
        /// The position, in object space.
        Position = "Position",
        /// The vertex colour.
        Color0 = "Color0",
        /// The first UV set.
        TexCoord0 = "TexCoord0",
        /// The normal.
        Normal = "Normal",
        /// The tangent, with its handedness in `w`.
        Tangent = "Tangent",
        /// The second UV set.
        TexCoord1 = "TexCoord1",
        /// The third UV set.
        TexCoord2 = "TexCoord2",
        /// The fourth UV set.
        TexCoord3 = "TexCoord3",
        /// The second vertex colour.
        Color1 = "Color1",
    }
}

impl VertexSemantic {
    /// The attribute's location in the vertex stage, which is the same for every material.
    pub const fn location(self) -> u32 {
        self as u32
    }

    /// The attribute's type.
    pub const fn ty(self) -> Type {
        match self {
            VertexSemantic::TexCoord0
            | VertexSemantic::TexCoord1
            | VertexSemantic::TexCoord2
            | VertexSemantic::TexCoord3 => Type::Float2,
            VertexSemantic::Position | VertexSemantic::Normal => Type::Float3,
            VertexSemantic::Color0 | VertexSemantic::Color1 | VertexSemantic::Tangent => {
                Type::Float4
            }
        }
    }
}

/// The facts about a material that are not expressions.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Properties {
    /// The authored name.
    pub name: String,
    /// How alpha is used.
    pub blend_mode: BlendMode,
    /// The alpha below which a masked surface is cut away.
    pub alpha_cutoff: f32,
    /// Whether back faces are drawn.
    pub double_sided: bool,
    /// The most variants that the static switches may cause. Required once there is a switch.
    pub permutation_budget: Option<u32>,
    /// Culling, depth and the order of drawing.
    pub render_state: RenderState,
}

impl Properties {
    /// An opaque, single-sided material of this name.
    pub fn new(name: impl Into<String>) -> Properties {
        Properties {
            name: name.into(),
            blend_mode: BlendMode::Opaque,
            alpha_cutoff: 0.5,
            double_sided: false,
            permutation_budget: None,
            render_state: RenderState::default(),
        }
    }

    /// The faces that are not drawn: none of a double-sided material.
    pub fn cull(&self) -> Cull {
        if self.double_sided {
            Cull::None
        } else {
            self.render_state.cull
        }
    }

    /// Whether drawing in colour also writes depth.
    pub fn writes_depth(&self) -> bool {
        (self.render_state.depth_write).unwrap_or(!self.blend_mode.blends())
    }

    /// Sort draws by this, and those with equal keys that blend from far to near.
    pub fn draw_order(&self) -> impl Ord + Copy + use<> {
        (self.blend_mode.blends(), self.render_state.sort_order)
    }

    pub(crate) fn check(&self) -> Result<(), Diagnostic> {
        let numbers = [
            ("alpha_cutoff", self.alpha_cutoff),
            ("depth_slope_bias", self.render_state.depth_slope_bias),
            (
                "max_position_offset",
                self.render_state.max_position_offset.unwrap_or(0.0),
            ),
        ];
        let Some((key, number)) = numbers.into_iter().find(|(_, x)| !x.is_finite()) else {
            return Ok(());
        };
        let message = format!("`{key}` cannot be {number}");
        Err(Diagnostic::error(Code::InvalidValue, message))
    }
}

impl Default for Properties {
    fn default() -> Properties {
        Properties::new("")
    }
}
