//! The parameters of an imported material: values, images, samplers and geometric properties.
//!
//! Each is declared when it is first read, so what the material does not use leaves no trace.

use hashbrown::HashMap;

use super::context::Context;
use super::document::{Class, Document, Element, Key};
use super::table::ElementTable;
use super::tokens::CallerId;
use super::{Exposure, File, Matrix};
use crate::dag::{Expr, NodeId};
use crate::material::{
    Parameter, ParameterKind, Sampler, TILE_PLACEHOLDERS, Texture, TextureEncoding, TextureShape,
};
use crate::value::{Type, Value};

/// What tells apart the textures of one `filename` element: the instance whose tokens fill the
/// name, the format and the bits of the fallback.
type TextureKey = (u32, Option<CallerId>, TextureEncoding, [u32; 4]);

pub(super) struct Declared {
    /// By element id, the first parameter that the element gave.
    by_element: ElementTable<Option<NodeId>>,
    matrices: HashMap<u32, Vec<NodeId>>,
    textures: HashMap<TextureKey, NodeId>,
    samplers: Vec<(Sampler, NodeId)>,
    properties: HashMap<String, NodeId>,
}

impl Declared {
    pub fn new(document: &Document<'_>) -> Declared {
        Declared {
            by_element: ElementTable::new(document, None),
            matrices: HashMap::new(),
            textures: HashMap::new(),
            samplers: Vec::new(),
            properties: HashMap::new(),
        }
    }
}

impl<'b> Context<'b> {
    pub fn parameter(&self, literal: Element<'b>, exposure: Exposure) -> Option<Expr<'b>> {
        let known = &mut self.declared.borrow_mut().by_element[literal.id];
        if let Some(id) = *known {
            return Some(self.builder.expr(id));
        }
        let kind = ParameterKind::Value(self.parse(literal)?);
        let parameter = self
            .builder
            .declare(described(literal, name_of(literal, exposure), kind));
        *known = Some(parameter.id());
        Some(parameter)
    }

    /// The rows of a literal matrix; as parameters they are `name/row0` and so on.
    pub fn matrix_rows(
        &self,
        literal: Element<'b>,
        exposure: Exposure,
        rows: impl Iterator<Item = Value>,
    ) -> Matrix<'b> {
        if exposure == Exposure::Constant {
            return rows.map(|row| self.builder.constant(row)).collect();
        }
        let name = name_of(literal, exposure);
        let declare = |(at, row)| self.builder.parameter(format!("{name}/row{at}"), row).id();
        let matrices = &mut self.declared.borrow_mut().matrices;
        let ids = matrices
            .entry(literal.id)
            .or_insert_with(|| rows.enumerate().map(declare).collect());
        ids.iter().map(|&id| self.builder.expr(id)).collect()
    }

    pub fn texture(&self, file: File<'b>, mut texture: Texture) -> Expr<'b> {
        let declared = &mut *self.declared.borrow_mut();
        let key = (
            file.literal.id,
            file.caller,
            texture.encoding,
            texture.fallback.map(f32::to_bits),
        );
        if let Some(&id) = declared.textures.get(&key) {
            return self.builder.expr(id);
        }
        let first = &mut declared.by_element[file.literal.id];
        let mut name = name_of(file.literal, Exposure::Parameter);
        if first.is_some() {
            name = format!("{name}/{}", declared.textures.len());
        }
        let image = texture.file.insert(self.file_name(file));
        if image.contains('<') && TILE_PLACEHOLDERS.iter().any(|tile| image.contains(tile)) {
            texture.shape = TextureShape::Array;
        }
        let texture = self.builder.declare(described(
            file.literal,
            name,
            ParameterKind::Texture(texture),
        ));
        first.get_or_insert(texture.id());
        declared.textures.insert(key, texture.id());
        texture
    }

    /// One sampler serves all images with the same settings, and is named after them.
    pub fn sampler(&self, sampler: Sampler) -> Expr<'b> {
        let samplers = &mut self.declared.borrow_mut().samplers;
        if let Some(&(_, id)) = samplers.iter().find(|(known, _)| *known == sampler) {
            return self.builder.expr(id);
        }
        let (u, v) = (sampler.address_u.name(), sampler.address_v.name());
        let name = ["/sampler/", sampler.mag_filter.name(), "_", u, "_", v].concat();
        let parameter = self.builder.sampler(name, sampler);
        samplers.push((sampler, parameter.id()));
        parameter
    }

    /// The parameter for a geometric property: a named attribute, if it `may_vary` and there is room.
    pub fn property(&self, property: &str, default: Value, may_vary: bool) -> Expr<'b> {
        let properties = &mut self.declared.borrow_mut().properties;
        let mut name = format!("{}{property}", Parameter::PROPERTY);
        let ty_of = |id: &NodeId| -> Type { self.builder.expr(*id).ty() };
        if properties
            .get(&name)
            .is_some_and(|id| ty_of(id) != default.ty())
        {
            name = format!("{name}/{}", default.ty());
        }
        let default_of = |id: &NodeId| self.builder.declared_default(*id);
        if properties
            .get(&name)
            .is_some_and(|id| default_of(id) != Some(default))
        {
            name = format!("{name}/{default}");
        }
        let has_room = properties.len() < crate::limits::NAMED_ATTRIBUTES;
        let scope = if may_vary && has_room {
            crate::Scope::Vertex
        } else {
            crate::Scope::Material
        };
        let declare = |name: &String| {
            let parameter = Parameter::new(name, ParameterKind::Value(default));
            self.builder.declare(parameter.with_scope(scope)).id()
        };
        self.builder
            .expr(*properties.entry(name).or_insert_with_key(declare))
    }
}

fn name_of(literal: Element<'_>, exposure: Exposure) -> String {
    match literal.parent() {
        _ if exposure == Exposure::ShaderParameter => literal.name().to_owned(),
        // The slash keeps a document's input apart from the shader's input of that name.
        Some(owner) if owner.class() == Class::Root && owner.part().prim.is_none() => {
            format!("/{}", literal.path())
        }
        _ => literal.path(),
    }
}

/// A parameter with the label and range that `literal` gives.
#[inline]
fn described(literal: Element<'_>, name: String, kind: ParameterKind) -> Parameter {
    let bound = |soft, hard| {
        let text = literal.get(soft).or_else(|| literal.get(hard))?;
        text.split(',')
            .next()?
            .trim()
            .parse()
            .ok()
            .filter(|x: &f32| x.is_finite())
    };
    let mut parameter = Parameter::new(name, kind);
    parameter.label = literal.get(Key::UiName).map(str::to_owned);
    // One number fills all four lanes of a MaterialX `color4`, which an asset's does not.
    parameter.is_color = literal.kind().is_color() && parameter.ty() == crate::Type::Float3;
    parameter.min = bound(Key::UiSoftMin, Key::UiMin);
    parameter.max = bound(Key::UiSoftMax, Key::UiMax);
    parameter
}
