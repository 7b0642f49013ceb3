//! The nodes whose type is BSDF, EDF or VDF.

mod former;
mod lama;
mod lobes;

use super::{Data, Definition, Geometry, Input, definitions};
use crate::dag::Expr;
use crate::diagnostic::Code;
use crate::op::closure::{AbsorptionVdf, SchlickEdf, UniformEdf};
use crate::value::Type::{self, Bsdf, Edf, Vdf};

/// The definition of a node whose type is a closure.
pub(super) fn find_any(category: &str) -> Option<&'static Definition> {
    lobes::find(category)
        .or_else(|| find(category))
        .or_else(|| lama::find(category))
        .or_else(|| former::find(category))
}

/// Every category that [`find_any`] knows.
pub(super) fn categories() -> impl Iterator<Item = &'static str> {
    [
        lobes::CATEGORIES,
        CATEGORIES,
        lama::CATEGORIES,
        former::CATEGORIES,
    ]
    .into_iter()
    .flatten()
    .copied()
}

definitions! {
    "layer" (node, top: closure(Bsdf), base) {
        match base.data() {
            Data::Closure(interior) if interior.ty() == Vdf => top.over(interior),
            _ => former::layer(top, base),
        }
    }
    "mix" (node, fg: same_closure(), bg: same_closure(), t "mix": float(0.0)) { bg.lerp(fg, t) }
    "add" (node, in1: same_closure(), in2: same_closure()) { in1 + in2 }
    "multiply" (node, in1: same_closure(), in2: float3(1.0)) { in1 * in2 }

    "uniform_edf" (node, color "color" | "intensity": float3(1.0)) { UniformEdf { color }.call() }
    "generalized_schlick_edf" (
        node, color0: float3(1.0), color90: float3(1.0), exponent: float(5.0), base: closure(Edf),
    ) {
        SchlickEdf { base, color0, color90, exponent }.call()
    }
    "conical_edf" (node, color: float3(1.0), normal: normal(), inner_angle: float(60.0), outer_angle: float(0.0)) {
        let edge = |degrees: Expr<'b>| (degrees * 0.5_f32.to_radians()).cos();
        let cos = -normal.normalize().dot(Geometry::ViewDirection);
        let color = color * cos.smoothstep(edge(outer_angle.max(inner_angle)), edge(inner_angle));
        UniformEdf { color }.call()
    }
    "measured_edf" (node, color: float3(1.0), file; normal) {
        if file.file().is_some() {
            file.warn(Code::Dropped, "the light profile is not read, so the emission is the same in all directions");
        }
        UniformEdf { color }.call()
    }

    "absorption_vdf" | "anisotropic_vdf" (node, absorption: float3(0.0); scattering: lost(0.0), anisotropy) {
        AbsorptionVdf { absorption }.call()
    }
}

impl<'b> Input<'_, 'b> {
    /// A closure of the type `ty`, which does nothing unless it is connected.
    pub fn closure(self, ty: Type) -> Expr<'b> {
        let found = self.authored.and_then(|(port, data)| match data {
            Data::Closure(closure) if closure.ty() == ty => Some(*closure),
            Data::Literal(literal, _) if literal.kind().closure().is_some() => None,
            other => self.node.context.mismatch(*port, other, ty.name()),
        });
        found.unwrap_or_else(|| self.node.builder().empty(ty))
    }

    /// A closure of the node's own type.
    fn same_closure(self) -> Expr<'b> {
        self.closure(self.node.kind().closure().unwrap_or(Bsdf))
    }

    /// A direction in world space, if one is connected. As in MaterialX's own shaders, a value does
    /// not replace the geometry's.
    pub fn connected_direction(self) -> Option<Expr<'b>> {
        let Data::Literal(..) = self.data() else {
            return self.optional(Type::Float3);
        };
        // Tools write these to say that there is none.
        let plain = [[0.0; 3], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0]];
        if plain.iter().all(|&plain| self.differs(plain)) {
            let message = format!(
                "`{}` is not connected, so its value is ignored",
                self.name()
            );
            self.warn(Code::Dropped, message);
        }
        None
    }

    pub fn normal(self) -> Expr<'b> {
        self.connected_direction()
            .unwrap_or_else(|| self.node.expr(Geometry::WorldNormal))
    }

    pub fn tangent(self) -> Expr<'b> {
        self.connected_direction()
            .unwrap_or_else(|| self.node.expr(Geometry::WorldTangent))
    }

    /// A float that never becomes a parameter, because it has shaped the material for good.
    pub fn unexposed(self, default: f32) -> Expr<'b> {
        match self.peek() {
            Some(value) => self.node.expr(value.lanes()[0]),
            None => self.float(default),
        }
    }

    /// A weight whose default is 0, unless it is always 0.
    pub fn weight(self) -> Option<Expr<'b>> {
        self.optional(Type::Float)
            .filter(|weight| !weight.is_all(0.0))
    }
}
