//! A material's render state, laid over a pass's.

use wgpu::{BlendComponent, BlendFactor, BlendState, CompareFunction, Face};

use super::Pass;
use crate::material::{BlendMode, Cull, DepthTest, Properties};

/// All that a pipeline takes from a material besides its shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct State {
    pub blend_mode: BlendMode,
    cull: Cull,
    depth_write: bool,
    depth_test: DepthTest,
    depth_bias: i32,
    depth_slope_bias_bits: u32,
}

impl State {
    pub fn new(properties: &Properties) -> State {
        let own = &properties.render_state;
        State {
            blend_mode: properties.blend_mode,
            cull: properties.cull(),
            depth_write: properties.writes_depth(),
            depth_test: own.depth_test,
            depth_bias: own.depth_bias,
            depth_slope_bias_bits: own.depth_slope_bias.to_bits(),
        }
    }

    pub fn targets(self, pass: &Pass) -> Vec<Option<wgpu::ColorTargetState>> {
        let target = |(at, &format)| {
            Some(wgpu::ColorTargetState {
                blend: self.blend().filter(|_| at == 0),
                ..wgpu::ColorTargetState::from(format)
            })
        };
        pass.colors.iter().enumerate().map(target).collect()
    }

    fn blend(self) -> Option<BlendState> {
        let keeping_alpha = |src_factor, dst_factor| {
            let sum = |src_factor, dst_factor| BlendComponent {
                src_factor,
                dst_factor,
                operation: wgpu::BlendOperation::Add,
            };
            BlendState {
                color: sum(src_factor, dst_factor),
                alpha: sum(BlendFactor::Zero, BlendFactor::One),
            }
        };
        match self.blend_mode {
            BlendMode::Opaque
            | BlendMode::Masked
            | BlendMode::Dithered
            | BlendMode::AlphaToCoverage => None,
            BlendMode::Blend => Some(BlendState::ALPHA_BLENDING),
            BlendMode::Premultiplied => Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING),
            BlendMode::Additive => Some(keeping_alpha(BlendFactor::SrcAlpha, BlendFactor::One)),
            BlendMode::Multiply => Some(keeping_alpha(BlendFactor::Dst, BlendFactor::Zero)),
        }
    }

    /// The pass says what culling back faces means, since a shadow pass may cull the others.
    pub fn primitive(self, pass: &Pass) -> wgpu::PrimitiveState {
        let cull_mode = match (self.cull, pass.primitive.cull_mode) {
            (Cull::None, _) | (_, None) => None,
            (Cull::Back, usual) => usual,
            (Cull::Front, Some(Face::Back)) => Some(Face::Front),
            (Cull::Front, Some(Face::Front)) => Some(Face::Back),
        };
        wgpu::PrimitiveState {
            cull_mode,
            ..pass.primitive
        }
    }

    pub fn depth(self, pass: &Pass) -> Option<wgpu::DepthStencilState> {
        use CompareFunction::{Always, Equal, Greater, GreaterEqual, Less};
        let mut depth = pass.depth.clone()?;
        if !depth.format.has_depth_aspect() {
            return Some(depth);
        }
        let is_reversed = matches!(depth.depth_compare, Some(Greater | GreaterEqual));
        let towards_camera: i8 = if is_reversed { 1 } else { -1 };
        let bias = &mut depth.bias;
        bias.constant =
            (bias.constant).saturating_add(self.depth_bias.saturating_mul(towards_camera.into()));
        bias.slope_scale += f32::from_bits(self.depth_slope_bias_bits) * f32::from(towards_camera);
        // Depth is all that a pass without colour is for. What casts no shadow is left out of it.
        if !pass.colors.is_empty() {
            if !self.depth_write {
                depth.depth_write_enabled = Some(false);
            }
            depth.depth_compare = match self.depth_test {
                DepthTest::Nearer => depth.depth_compare,
                DepthTest::Farther if is_reversed => Some(Less),
                DepthTest::Farther => Some(Greater),
                DepthTest::Equal => Some(Equal),
                DepthTest::Always => Some(Always),
            };
        }
        Some(depth)
    }

    pub fn multisample(self, pass: &Pass) -> wgpu::MultisampleState {
        let covers = self.blend_mode == BlendMode::AlphaToCoverage
            && pass.multisample.count > 1
            && !pass.colors.is_empty();
        wgpu::MultisampleState {
            alpha_to_coverage_enabled: covers || pass.multisample.alpha_to_coverage_enabled,
            ..pass.multisample
        }
    }
}
