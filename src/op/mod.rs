//! The ops that a call can name. `table.rs` declares them; the rest derives from it.

pub(crate) mod calls;
pub(crate) mod closure;
pub(crate) mod color;
mod declare;
mod detail;
mod elementary;
pub(crate) mod kernel;
pub(crate) mod math;
mod noise;
pub(crate) mod range;
pub(crate) mod signature;
mod swizzle;
mod table;
pub(crate) mod texture;
pub(crate) mod vector;

use std::fmt;

pub use closure::Closure;
pub use detail::{Loop, LoopDepth, StateValue};
pub use signature::TypeError;
pub use swizzle::Swizzle;
pub use table::Op;
pub(crate) use table::OpKind;

use crate::depends::Depends;
use crate::material::{Output, Port};
use crate::value::{Type, Value};

/// The most values in one [`Op::Pack`].
pub(crate) const PACKED: usize = 4;
/// The place of their number among the arguments of an op that sums octaves.
pub(crate) const OCTAVES: usize = 1;

impl Op {
    /// The spelling in graph assets and dumps.
    pub fn name(self) -> &'static str {
        self.declaration().name
    }

    /// The name of the argument at `index`.
    pub fn argument_name(self, index: usize) -> Option<&'static str> {
        match self {
            Op::Swizzle(_) | Op::PerVertex => (index == 0).then_some("x"),
            Op::Material(_) if index == 0 => Some("surface"),
            Op::Material(ports) => Some(
                ports
                    .iter()
                    .nth(index - 1)
                    .map_or("custom_output", Port::name),
            ),
            Op::Extern(_) => ["fallback", "arguments"].get(index).copied(),
            Op::Pack => ["a", "b", "c", "d", "rest"].get(index).copied(),
            Op::Repeat(_) => ["start", "until", "next"].get(index).copied(),
            Op::LoopResult(_) => (index == 0).then_some("loop"),
            Op::Construct => ["x", "y", "z", "w"].get(index).copied(),
            Op::Tuple => Some("part"),
            Op::Surface(_) | Op::UnlitSurface => self.outputs().nth(index).map(Output::name),
            _ => self
                .declaration()
                .arguments
                .get(index)
                .map(|&(name, _)| name),
        }
    }

    /// A rough price of a call with result `ty`, in scalar additions on a GPU. Loads and moves
    /// of lanes are free.
    pub fn cost(self, ty: Type) -> u32 {
        let declaration = self.declaration();
        let lanes = if declaration.lanewise {
            ty.width() as u32
        } else {
            1
        };
        u32::from(declaration.cost) * lanes
    }

    /// [`Op::cost`] of a call, of which `literal` gives the constant arguments.
    pub(crate) fn cost_of_call(
        self,
        ty: Type,
        literal: impl FnOnce(usize) -> Option<Value>,
    ) -> u32 {
        /// What the table's cost of a fractal noise is for.
        const USUAL_OCTAVES: u32 = 3;
        match self.is_fractal().then(|| literal(OCTAVES)).flatten() {
            Some(count) => {
                self.cost(ty) / USUAL_OCTAVES
                    * (count.lanes()[0] as u32).min(crate::limits::OCTAVES)
            }
            None => self.cost(ty),
        }
    }

    /// Whether each lane of the result depends on that lane of the arguments alone.
    pub fn is_lanewise(self) -> bool {
        self.declaration().lanewise
    }

    /// Whether the first two arguments can be exchanged.
    pub fn is_commutative(self) -> bool {
        self.declaration().commutative
    }

    /// Whether the op scales and offsets any one argument while the others are held fixed.
    #[inline]
    pub(crate) fn is_linear(self) -> bool {
        matches!(
            self,
            Op::Add | Op::Subtract | Op::Multiply | Op::Negate | Op::Lerp | Op::FlipV
        )
    }

    /// Whether the op reads geometry, time or view, and takes no arguments.
    pub fn is_input(self) -> bool {
        self.declaration().varying && self.declaration().arguments.is_empty()
    }

    /// What a call depends on, given what its arguments do.
    #[inline]
    pub(crate) fn depends(self, of_arguments: Depends) -> Depends {
        let depends = self.declaration().depends | of_arguments;
        match self {
            Op::PerVertex => depends | Depends::VERTEX,
            Op::Extern(_) => depends | Depends::GLOBAL,
            Op::LoopState(StateValue { depth, .. }) | Op::LoopIndex(depth) => {
                Depends::on_loop(depth)
            }
            Op::Repeat(own) => depends.without(Depends::on_loop(own.depth())),
            _ => depends,
        }
    }

    /// Whether the op reads the object's transform.
    pub(crate) fn is_transform(self) -> bool {
        matches!(
            self,
            Op::ObjectToWorld | Op::WorldToObject | Op::NormalToWorld | Op::NormalToObject
        )
    }

    /// Whether the op sums octaves of noise.
    pub(crate) fn is_fractal(self) -> bool {
        matches!(
            self,
            Op::Fractal2d | Op::Fractal2dVector | Op::Fractal3d | Op::Fractal3dVector
        )
    }

    /// Whether the op reads texels of a texture.
    pub fn is_sample(self) -> bool {
        self.access()
            .is_some_and(|access| access != texture::Access::Size)
    }

    /// The outputs that a surface constructor takes, in signature order; none for other ops.
    pub(crate) fn outputs(self) -> impl Iterator<Item = Output> {
        let outputs = match self {
            Op::Surface(layers) => layers.output_mask(),
            Op::UnlitSurface => Output::SurfaceColor.bit(),
            _ => 0,
        };
        Output::in_mask(outputs)
    }

    /// A hash that is the same in every build, and differs with a detail such as lanes.
    #[inline]
    pub(crate) fn seed(self) -> u64 {
        self.declaration().seed ^ u64::from(self.detail_bits())
    }
}

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Op::Swizzle(swizzle) => write!(f, "swizzle.{swizzle}"),
            Op::Material(_) => f.write_str(self.name()),
            _ if let Some(detail) = self.detail() => write!(f, "{}.{detail}", self.name()),
            _ => f.write_str(self.name()),
        }
    }
}
