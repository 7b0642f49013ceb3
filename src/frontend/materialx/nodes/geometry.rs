//! Geometry, geometric properties and time.

use super::channel::{convert, pass};
use super::compose::Compose;
use crate::dag::Expr;
use crate::diagnostic::Code;
use crate::frontend::materialx::document::{Class, Key};
use crate::frontend::materialx::{Data, Exposure, Geometry, Input, Node, definitions};
use crate::op::Op;
use crate::value::{Type, Value};

definitions! {
    "texcoord" (node, index) {
        let set = Geometry::UV_SETS[set_index(index, Geometry::UV_SETS.len(), "UV")];
        convert(node.expr(set), node.kind())
    }
    "position" (node, space) {
        in_space(space, Geometry::ObjectPosition, Geometry::WorldPosition)
    }
    "normal" (node, space) { in_space(space, Geometry::ObjectNormal, Geometry::WorldNormal) }
    "tangent" (node, space, index) {
        set_index(index, 1, "tangent");
        in_space(space, Geometry::ObjectTangent, Geometry::WorldTangent)
    }
    "bitangent" (node, space, index) {
        set_index(index, 1, "tangent");
        in_space(space, Geometry::ObjectBitangent, Geometry::WorldBitangent)
    }
    "geomcolor" (node, index) {
        let set = [Op::VertexColor, Op::VertexColor1][set_index(index, 2, "colour")];
        from_mesh(node, node.builder().input(set))
    }
    "displacement" (node, amount "displacement": any(0.0), scale: float(1.0)) {
        let frame = [Op::ObjectNormal, Op::ObjectTangent].map(|op| node.builder().input(op));
        match amount.ty() {
            Type::Float3 => node.builder().apply(Op::TangentToWorld, &[amount * scale, frame[0], frame[1]]),
            _ => frame[0] * (amount * scale),
        }
    }
    "viewdirection" (node, space) {
        let direction = node.expr(Geometry::ViewDirection);
        match Space::read(space, Space::World) {
            Space::World => direction,
            Space::Object => direction.extend(0.0).through(Op::WorldToObject).normalize(),
        }
    }
    // `geomattrvalue` is the name in 1.36.
    "geompropvalue" | "geompropvalueuniform" | "geomattrvalue" (
        node, name "geomprop" | "attrname", default,
    ) {
        property(node, name, default)
    }
    "time" (node; fps) { node.builder().input(Op::Time) }
    "frame" (node) { node.builder().input(Op::Frame) }
}

/// Readers of the inputs that default to the geometry. Editors write those out as zeros, and get
/// away with it because MaterialX's generators ignore any literal there.
impl<'b> Input<'_, 'b> {
    pub fn uv(self) -> Expr<'b> {
        (self.coordinates(Type::Float2)).unwrap_or_else(|| self.node.expr(Geometry::Uv0))
    }

    pub fn position(self) -> Expr<'b> {
        (self.coordinates(Type::Float3)).unwrap_or_else(|| self.node.expr(Geometry::ObjectPosition))
    }

    pub fn direction(self, default: Geometry) -> Expr<'b> {
        (self.optional_direction()).unwrap_or_else(|| self.node.expr(default))
    }

    /// A literal holds, as the specification says, though zero is seldom what was meant.
    pub fn coordinates(self, ty: Type) -> Option<Expr<'b>> {
        if self.is_literal_zero() {
            let message = format!(
                "`{}` is fixed at zero; remove its value to read the mesh's, as MaterialX does",
                self.name()
            );
            self.warn(Code::Ambiguous, message);
        }
        self.optional(ty)
    }

    /// Zero is no direction, so it counts as absent.
    pub fn optional_direction(self) -> Option<Expr<'b>> {
        (!self.is_literal_zero()).then(|| self.optional(Type::Float3))?
    }

    fn is_literal_zero(self) -> bool {
        let is_literal = matches!(
            self.authored,
            Some((_, Data::Literal(_, Exposure::Constant)))
        );
        is_literal && !self.differs(0.0)
    }
}

/// Model space is object space here, since deformation comes before the vertex stage.
#[derive(Clone, Copy)]
pub(super) enum Space {
    Object,
    World,
}

impl Space {
    pub fn read(input: Input<'_, '_>, default: Space) -> Space {
        let spaces = [
            ("object", Space::Object),
            ("world", Space::World),
            ("model", Space::Object),
        ];
        match default {
            Space::Object => input.choice(&spaces),
            Space::World => input.choice(&[spaces[1], spaces[0], spaces[2]]),
        }
    }
}

fn in_space<'b>(space: Input<'_, 'b>, object: Geometry, world: Geometry) -> Expr<'b> {
    space.node.expr(match Space::read(space, Space::Object) {
        Space::Object => object,
        Space::World => world,
    })
}

/// Which of the `count` sets of a vertex attribute is meant.
fn set_index(input: Input<'_, '_>, count: usize, attribute: &str) -> usize {
    let index = input.fixed(0);
    let known = usize::try_from(index).ok().filter(|&index| index < count);
    known.unwrap_or_else(|| {
        let message = format!("there is no {attribute} set {index}, so set 0 is read");
        input.warn(Code::Dropped, message);
        0
    })
}

/// A named property of the geometry: a vertex semantic if the name is a usual one, else a named
/// attribute, or a parameter where that cannot be. Both start at the default.
pub(super) fn property<'b>(
    node: &Node<'b>,
    name_input: Input<'_, 'b>,
    default: Input<'_, 'b>,
) -> Data<'b> {
    let (name, kind) = (name_input.text(""), node.kind());
    if name.is_empty() {
        return pass(node, default);
    }
    let ty = kind.ty().filter(|_| !kind.is_matrix());
    let context = node.context;
    let definition = context.geometric_property(name, node.element);
    let in_metres = |value: Expr<'b>| {
        let scale = definition.and_then(|definition| context.unit_scale(definition));
        scale.map_or(value, |scale| value * scale)
    };
    let attribute = || match definition.filter(|x| x.has(Key::GeomProp)) {
        Some(definition) => context.defined_geometry(definition),
        None => attribute(node, name),
    };
    if let Some(value) = ty.filter(|ty| ty.is_float()).and_then(|_| attribute()) {
        return in_metres(from_mesh(node, value)).into();
    }
    let start = match default.peek_converted() {
        None if !default.is_authored() => Some(Value::Float(0.0)),
        start => start,
    };
    let warn = |outcome: &str| {
        let message = format!("no vertex attribute supplies the property `{name}`, so {outcome}");
        name_input.warn(Code::Dropped, message);
    };
    let Some((ty, start)) = ty.zip(start) else {
        warn("its default is taken");
        return pass(node, default);
    };
    let start = Value::from_lanes(ty, start.broadcast());
    let may_vary = ty.is_float() && node.element.category() != "geompropvalueuniform";
    let value = context.property(name, start, may_vary);
    if value.varies() {
        return in_metres(value).into();
    }
    warn("it becomes a parameter");
    value.into()
}

/// A vertex attribute in the node's type. A colour is in the working space, unless the node or its
/// graph names another.
fn from_mesh<'b>(node: &Node<'b>, attribute: Expr<'b>) -> Expr<'b> {
    let value = convert(attribute, node.kind());
    let holder = node.element.holder_of(Key::ColorSpace);
    match node.kind().is_color() && holder.is_some_and(|holder| holder.class() != Class::Root) {
        true => node.context.as_described(
            node.element,
            value.widen(node.kind().ty().unwrap_or(Type::Float3)),
        ),
        false => value,
    }
}

/// The attribute that USD, glTF or a modelling tool means by `name`.
fn attribute<'b>(node: &Node<'b>, name: &str) -> Option<Expr<'b>> {
    let color = || node.builder().input(Op::VertexColor);
    let geometry = match name.to_ascii_lowercase().as_str() {
        _ if let Some(set) = uv_set(name) => Geometry::UV_SETS[set],
        "p" | "position" | "points" => Geometry::ObjectPosition,
        "n" | "normal" | "normals" => Geometry::ObjectNormal,
        "tangent" | "tangents" => Geometry::ObjectTangent,
        "bitangent" | "bitangents" => Geometry::ObjectBitangent,
        "color" | "color0" | "color_0" | "col" | "cd" | "displaycolor" | "vertexcolor"
        | "colorset1" => return Some(color()),
        "color1" | "color_1" | "colorset2" => return Some(node.builder().input(Op::VertexColor1)),
        "displayopacity" | "alpha" => return Some(color().lane(3)),
        _ => Geometry::from_name(name)?,
    };
    Some(node.expr(geometry))
}

/// The UV set that goes by `name`.
pub(in crate::frontend) fn uv_set(name: &str) -> Option<usize> {
    match name.to_ascii_lowercase().as_str() {
        "st" | "st0" | "st_0" | "uv" | "uv0" | "uv_0" | "uvmap" | "map1" | "texcoord"
        | "texcoord0" | "texcoord_0" => Some(0),
        "st1" | "st_1" | "uv1" | "uv_1" | "map2" | "texcoord1" | "texcoord_1" => Some(1),
        "st2" | "st_2" | "uv2" | "uv_2" | "map3" | "texcoord2" | "texcoord_2" => Some(2),
        "st3" | "st_3" | "uv3" | "uv_3" | "map4" | "texcoord3" | "texcoord_3" => Some(3),
        _ => None,
    }
}
