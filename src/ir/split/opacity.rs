//! Proving that a masked or blended material hides all that is behind it.

use super::{Hoisting, Split, lane_program, ranges};
use crate::ir::Program;
use crate::material::{BlendMode, Port};

/// The blend mode that the shader has to serve: the authored one, or opaque if no pixel's alpha can
/// be low enough to show, whatever the parameters and images.
pub(super) fn needed_blend_mode(program: &Program) -> BlendMode {
    let authored = program.properties.blend_mode;
    let enough = match authored {
        BlendMode::Masked => program.properties.alpha_cutoff,
        BlendMode::Blend | BlendMode::Premultiplied | BlendMode::Dithered => 1.0,
        BlendMode::AlphaToCoverage => program.properties.alpha_cutoff.max(1.0),
        BlendMode::Opaque | BlendMode::Additive | BlendMode::Multiply => return authored,
    };
    if authored.has_cutoff() && program.port(Port::AlphaCutoff).is_some() {
        return authored;
    }
    let alpha = |(output, color)| {
        let steps = Split::of_output(program, Hoisting::Off, output, color).steps;
        ranges(&lane_program(&steps, steps.last()?.operands[0], 3).0).pop()
    };
    match program.outputs().next().and_then(alpha) {
        Some(alpha) if alpha.low >= enough => BlendMode::Opaque,
        _ => authored,
    }
}
