//! `surface_unlit`.

use crate::frontend::materialx::{Surface, definitions};
use crate::material::{BlendMode, Output};

definitions! {
    "surface_unlit" (
        node, emission: float(1.0), emission_color: float3(1.0), opacity;
        transmission: lost(0.0), transmission_color: lost(1.0),
    ) {
        let blend_mode = if opacity.differs(1.0) { BlendMode::Blend } else { BlendMode::Opaque };
        let color = (emission_color * emission).extend(opacity.float(1.0));
        Surface::new(node.builder().surface([(Output::SurfaceColor, color)]), blend_mode)
    }
}
