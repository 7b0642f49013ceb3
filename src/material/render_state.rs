//! What a material asks of the fixed stages of a pipeline: blending, culling, depth and order.

use std::fmt;

use crate::named_enum::named_enum;

named_enum! {
    /// How a surface's alpha is used.
    #[derive(Default)]
    pub enum BlendMode {
        /// Alpha is ignored.
        #[default]
        Opaque = "opaque",
        /// Pixels with alpha below the cutoff are discarded.
        Masked = "masked",
        /// Blended over what is behind.
        Blend = "blend",
        /// Added to what is behind.
        Additive = "additive",
        /// The colour is added as it is, and alpha dims what is behind.
        Premultiplied = "premultiplied",
        /// The colour multiplies what is behind. Alpha is ignored.
        Multiply = "multiply",
        /// Alpha is the share of pixels that are kept, in an ordered pattern on the screen.
        Dithered = "dithered",
        /// Alpha is the share of a pixel's samples that are covered. Without multisampling the
        /// surface is masked.
        AlphaToCoverage = "alpha_to_coverage",
    }
}

impl BlendMode {
    /// Whether the colour is combined with what is behind, which has to be drawn first.
    pub const fn blends(self) -> bool {
        use BlendMode::{Additive, Blend, Multiply, Premultiplied};
        matches!(self, Blend | Additive | Premultiplied | Multiply)
    }

    /// Whether the material's alpha cutoff means anything.
    pub const fn has_cutoff(self) -> bool {
        matches!(self, BlendMode::Masked | BlendMode::AlphaToCoverage)
    }

    /// Whether the pipeline needs the surface's alpha from the fragment stage.
    pub(crate) const fn writes_alpha(self) -> bool {
        use BlendMode::{Additive, AlphaToCoverage, Blend, Premultiplied};
        matches!(self, Blend | Additive | Premultiplied | AlphaToCoverage)
    }
}

named_enum! {
    /// The faces that are not drawn.
    #[derive(Default)]
    pub enum Cull {
        /// Those that face away.
        #[default]
        Back = "back",
        /// Those that face the camera, as for the hull of an outline.
        Front = "front",
        /// Both sides are drawn.
        None = "none",
    }
}

named_enum! {
    /// Where a pixel must lie to be drawn. The names hold whichever way the host's depth runs.
    #[derive(Default)]
    pub enum DepthTest {
        /// In front of what has been drawn: the pass's own test.
        #[default]
        Nearer = "nearer",
        /// Behind it, as for a silhouette that shows through walls.
        Farther = "farther",
        /// At its very depth, as for a second coat on one mesh.
        Equal = "equal",
        /// Anywhere.
        Always = "always",
    }
}

/// The state of a pipeline that changes no shader. The default leaves a pass as it is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct RenderState {
    /// The faces that are not drawn, unless the material is double-sided.
    pub cull: Cull,
    /// Whether depth is written; by default unless the material [blends](BlendMode::blends).
    pub depth_write: Option<bool>,
    /// Where a pixel must lie to be drawn.
    pub depth_test: DepthTest,
    /// Moves the surface towards the camera, in the smallest steps of the depth buffer.
    pub depth_bias: i32,
    /// Moves it further, by this many times its change of depth across a pixel.
    pub depth_slope_bias: f32,
    /// Among the materials that blend, and among those that do not, the lower is drawn first.
    pub sort_order: i32,
    /// The greatest length of the position offset, as its author states it. A host grows an
    /// object's bounds by this before it culls.
    pub max_position_offset: Option<f32>,
}

impl RenderState {
    /// Each setting that is not the default, as a graph asset spells it.
    pub(crate) fn settings(&self) -> impl Iterator<Item = (&'static str, serde_json::Value)> {
        let spell = |state: &RenderState| {
            // By way of text, since 0.1 as an `f64` would be written with 17 digits.
            let short = |number: f32| number.to_string().parse::<f64>().ok();
            [
                ("cull", state.cull.name().into()),
                ("depth_write", state.depth_write.into()),
                ("depth_test", state.depth_test.name().into()),
                ("depth_bias", state.depth_bias.into()),
                ("depth_slope_bias", short(state.depth_slope_bias).into()),
                ("sort_order", state.sort_order.into()),
                (
                    "max_position_offset",
                    state.max_position_offset.and_then(short).into(),
                ),
            ]
        };
        let pairs = spell(self).into_iter().zip(spell(&RenderState::default()));
        pairs.filter_map(|(own, default)| (own != default).then_some(own))
    }
}

/// The settings that are not the default, each as ` key=value`.
impl fmt::Display for RenderState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.settings()
            .try_for_each(|(key, value)| match value.as_str() {
                Some(name) => write!(f, " {key}={name}"),
                None => write!(f, " {key}={value}"),
            })
    }
}
