//! Arithmetic.

use crate::frontend::materialx::{Geometry, definitions};

definitions! {
    "mix" (node, fg: same(0.0), bg: same(0.0), t "mix": wide(0.0)) { bg.lerp(fg, t) }
    "atan2" (node, y "iny" | "in1": same(0.0), x "inx" | "in2": same(1.0)) { y.atan2(x) }
    "separate2" (node, v "in": float2(0.0)) { [("outx", v.lane(0)), ("outy", v.lane(1))] }
    "ramplr" (node, valuel: same(0.0), valuer: same(0.0), texcoord: float2(Geometry::Uv0)) {
        valuel.lerp(valuer, texcoord.lane(0).saturate())
    }
    "dot" (node, x "in"; note) { x.data() }
}
