//! What the ops on textures have in common.

use super::Op;

/// How an op reads its texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    /// Filtered, at the level that the neighbouring pixels imply.
    Implicit,
    /// The same, with a last argument that is added to the level.
    Bias,
    /// Filtered, at the level in the last argument.
    Level,
    /// Filtered, at the level that the last two arguments imply.
    Gradient,
    /// One texel of the first level, with no sampler.
    Load,
    Size,
}

impl Op {
    /// `None` unless the first argument is a texture.
    #[inline]
    pub(crate) const fn access(self) -> Option<Access> {
        use Op::*;
        Some(match self {
            SampleTexture2D | SampleTexture2DArray | SampleTexture3D | SampleTextureCube => {
                Access::Implicit
            }
            SampleTexture2DBias
            | SampleTexture2DArrayBias
            | SampleTexture3DBias
            | SampleTextureCubeBias => Access::Bias,
            SampleTexture2DLevel
            | SampleTexture2DArrayLevel
            | SampleTexture3DLevel
            | SampleTextureCubeLevel => Access::Level,
            SampleTexture2DGrad
            | SampleTexture2DArrayGrad
            | SampleTexture3DGrad
            | SampleTextureCubeGrad => Access::Gradient,
            LoadTexture2D | LoadTexture2DArray | LoadTexture3D => Access::Load,
            Texture2DSize | Texture2DArraySize | Texture3DSize | TextureCubeSize => Access::Size,
            _ => return None,
        })
    }

    /// For a sample that needs its pixel's neighbours, the ops that take its arguments without a
    /// bias, and then a level, or two derivatives of the third argument.
    pub const fn explicit_samples(self) -> Option<[Op; 2]> {
        use Op::*;
        Some(match self {
            SampleTexture2D | SampleTexture2DBias => [SampleTexture2DLevel, SampleTexture2DGrad],
            SampleTexture2DArray | SampleTexture2DArrayBias => {
                [SampleTexture2DArrayLevel, SampleTexture2DArrayGrad]
            }
            SampleTexture3D | SampleTexture3DBias => [SampleTexture3DLevel, SampleTexture3DGrad],
            SampleTextureCube | SampleTextureCubeBias => {
                [SampleTextureCubeLevel, SampleTextureCubeGrad]
            }
            _ => return None,
        })
    }
}
