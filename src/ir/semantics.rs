//! Which vertex attributes a program asks for.

use super::Instruction;
use crate::material::{ShadingModel, VertexSemantic};
use crate::op::Op;

/// A set of vertex attributes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct VertexSemantics(u16);

impl VertexSemantics {
    /// Whether `semantic` is in the set.
    pub const fn contains(self, semantic: VertexSemantic) -> bool {
        self.0 >> semantic as u16 & 1 == 1
    }

    /// The attributes in the set, in order.
    pub fn iter(self) -> impl Iterator<Item = VertexSemantic> {
        VertexSemantic::ALL
            .iter()
            .copied()
            .filter(move |&semantic| self.contains(semantic))
    }

    pub(crate) fn required(
        model: Option<ShadingModel>,
        instructions: &[Instruction],
    ) -> VertexSemantics {
        use VertexSemantic::*;
        let always: &[_] = match model {
            Some(ShadingModel::Standard) => &[Position, Normal, Tangent],
            _ => &[Position],
        };
        let read = instructions
            .iter()
            .filter_map(Instruction::op)
            .flat_map(|op| -> &[_] {
                match op {
                    Op::VertexColor => &[Color0],
                    // The specification asks for TexCoord0 with any sample, whatever its coordinates.
                    Op::TexCoord0 | Op::SampleTexture2D | Op::SampleTexture2DGrad => &[TexCoord0],
                    Op::TexCoord1 => &[TexCoord1],
                    Op::TexCoord2 => &[TexCoord2],
                    Op::TexCoord3 => &[TexCoord3],
                    Op::VertexColor1 => &[Color1],
                    Op::Normal | Op::ObjectNormal => &[Normal],
                    // The tangent is set at a right angle to the normal.
                    Op::Tangent | Op::ObjectTangent => &[Normal, Tangent],
                    _ => &[],
                }
            });
        always.iter().chain(read).copied().collect()
    }
}

impl FromIterator<VertexSemantic> for VertexSemantics {
    fn from_iter<I: IntoIterator<Item = VertexSemantic>>(semantics: I) -> VertexSemantics {
        VertexSemantics(
            semantics
                .into_iter()
                .fold(0, |bits, semantic| bits | 1 << semantic as u16),
        )
    }
}
