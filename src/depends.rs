//! What a value depends on, which decides where it is computed.

use std::fmt;
use std::ops::BitOr;

use crate::limits;
use crate::op::LoopDepth;
use crate::value::Rate;

/// A set of things that a value changes with. A call has those of its op and of its arguments.
///
/// ```
/// use matdag::{Dag, Depends, Op, Properties};
///
/// let dag = Dag::build(Properties::default(), |b| b.input(Op::Time) * b.parameter("speed", 2.0))?;
/// assert_eq!(dag.root().depends(), Depends::MATERIAL | Depends::GLOBAL);
/// # Ok::<(), matdag::Error>(())
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Depends(u16);

const NAMED: [(Depends, &str); 7] = [
    (Depends::MATERIAL, "material"),
    (Depends::OBJECT, "object"),
    (Depends::GLOBAL, "global"),
    (Depends::VERTEX, "vertex"),
    (Depends::PIXEL, "pixel"),
    (Depends::LIGHT, "light"),
    (Depends::LOOPS, "loop"),
];

const FIRST_LOOP: u32 = 8;

impl Depends {
    /// Nothing: the value is constant.
    pub const NOTHING: Depends = Depends(0);
    /// The parameters of the material's instance.
    pub const MATERIAL: Depends = Depends(1);
    /// The object that is drawn: its transform, index and parameters.
    pub const OBJECT: Depends = Depends(1 << 1);
    /// What a whole frame shares: time, the camera, global parameters and externs.
    pub const GLOBAL: Depends = Depends(1 << 2);
    /// The place on the mesh, which the vertex stage knows too.
    pub const VERTEX: Depends = Depends(1 << 3);
    /// What only a pixel has: its coordinates, its side and its neighbours.
    pub const PIXEL: Depends = Depends(1 << 4);
    /// The direction to a light.
    pub const LIGHT: Depends = Depends(1 << 5);

    /// What the vertex stage does not know.
    pub(crate) const BEYOND_VERTICES: Depends = Depends::PIXEL.and(Depends::LIGHT);
    /// Holds a loop, an extern or a value of the vertex stage. Those stay in the shader.
    pub(crate) const STRUCTURE: Depends = Depends(1 << 6);
    /// The state of any enclosing loop.
    pub(crate) const LOOPS: Depends = Depends(((1 << limits::LOOP_DEPTH) - 1) << FIRST_LOOP);

    /// The state of the enclosing loop at this depth.
    pub(crate) const fn on_loop(depth: LoopDepth) -> Depends {
        Depends(1 << (FIRST_LOOP + depth.0 as u32))
    }

    pub(crate) const fn of(members: &[Depends]) -> Depends {
        match members {
            [] => Depends::NOTHING,
            [first, rest @ ..] => first.and(Depends::of(rest)),
        }
    }

    /// Whether the two sets have a member in common.
    #[inline]
    pub const fn intersects(self, other: Depends) -> bool {
        self.0 & other.0 != 0
    }

    /// Whether the value is part of a loop's body, and has no meaning outside it.
    #[inline]
    pub const fn is_in_loop(self) -> bool {
        self.intersects(Depends::LOOPS)
    }

    /// The depth of the innermost loop whose state the value reads.
    pub(crate) fn innermost_loop(self) -> Option<LoopDepth> {
        (self.0 >> FIRST_LOOP)
            .checked_ilog2()
            .map(|x| LoopDepth(x as u8))
    }

    #[inline]
    pub(crate) const fn and(self, other: Depends) -> Depends {
        Depends(self.0 | other.0)
    }

    #[inline]
    pub(crate) const fn without(self, other: Depends) -> Depends {
        Depends(self.0 & !other.0)
    }

    /// The coarser view of the same fact.
    #[inline]
    pub const fn rate(self) -> Rate {
        match self {
            Depends::NOTHING => Rate::Constant,
            Depends::MATERIAL => Rate::Uniform,
            _ => Rate::Varying,
        }
    }

    /// The names of the members, from `material` to `light`, and `loop` inside a loop's body.
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        let members = NAMED.into_iter().filter(move |&(x, _)| self.intersects(x));
        members.map(|(_, name)| name)
    }
}

impl BitOr for Depends {
    type Output = Depends;

    #[inline]
    fn bitor(self, other: Depends) -> Depends {
        self.and(other)
    }
}

impl fmt::Debug for Depends {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.names()).finish()
    }
}
