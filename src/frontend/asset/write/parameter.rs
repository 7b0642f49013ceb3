//! The declaration of a parameter.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::text::{Object, list, literal, number, quoted};
use crate::material::{Parameter, ParameterKind, Sampler, Texture};
use crate::value::{Type, Value};

pub(super) fn declaration(parameter: &Parameter) -> String {
    let typed = |name: &str| Object::default().with("type", quoted(name));
    let finite = |x: Option<f32>| x.filter(|x| x.is_finite()).map(number);
    let own = match &parameter.kind {
        ParameterKind::Value(value) => {
            let name = match (parameter.is_color, value.ty()) {
                (true, Type::Float3) => "color3",
                (true, Type::Float4) => "color4",
                (_, ty) => ty.name(),
            };
            // Other formats let a slider's ends come in either order.
            let (min, max) = match (parameter.min, parameter.max) {
                (Some(min), Some(max)) if min > max => (Some(max), Some(min)),
                ends => ends,
            };
            let valued = typed(name).with("default", literal(*value));
            (valued.with_some("min", finite(min))).with_some("max", finite(max))
        }
        ParameterKind::Enum { values, default } => typed("enum")
            .with("values", list(values.iter().map(quoted)))
            .with("default", quoted(&values[*default as usize])),
        ParameterKind::Texture(own) => texture(typed(own.shape.name()), own),
        ParameterKind::Sampler(own) => sampler(typed("sampler"), own),
        ParameterKind::StaticSwitch { default, reason } => typed("static_switch")
            .with("default", default)
            .with_some("reason", reason.as_ref().map(quoted))
            .with_some("footprint", finite(parameter.footprint)),
    };
    let scope = Some(parameter.scope).filter(|scope| !scope.is_material());
    own.with_some("scope", scope.map(quoted))
        .with_some("label", parameter.label.as_ref().map(quoted))
        .with_some("group", parameter.group.as_ref().map(quoted))
        .line()
}

fn texture(keys: Object, texture: &Texture) -> Object {
    let implied = Texture::new(texture.semantic);
    let files = (!texture.files.is_empty()).then(|| list(texture.files.iter().map(quoted)));
    let encoding = Some(texture.encoding).filter(|&own| own != implied.encoding);
    let fallback = Some(texture.fallback).filter(|&own| own != implied.fallback);
    let embedded = texture.embedded.as_ref();
    keys.with_some("file", texture.file.as_ref().map(quoted))
        .with_some("files", files)
        .with_some("semantic", texture.semantic.map(quoted))
        .with_some("encoding", encoding.map(quoted))
        .with_some("color_space", texture.color_space.as_ref().map(quoted))
        .with_some("fallback", fallback.map(Value::Float4).map(literal))
        .with_some(
            "embedded",
            embedded.map(|bytes| quoted(BASE64_STANDARD.encode(bytes))),
        )
}

fn sampler(keys: Object, sampler: &Sampler) -> Object {
    let settings = |own: &Sampler| {
        [
            ("address_u", quoted(own.address_u)),
            ("address_v", quoted(own.address_v)),
            ("address_w", quoted(own.address_w)),
            ("mag_filter", quoted(own.mag_filter)),
            ("min_filter", quoted(own.min_filter)),
            ("mipmap_filter", quoted(own.mipmap_filter)),
            ("anisotropy", own.anisotropy.to_string()),
        ]
    };
    let pairs = settings(sampler)
        .into_iter()
        .zip(settings(&Sampler::default()));
    let changed = pairs.filter(|(own, default)| own != default);
    changed.fold(keys, |keys, ((key, json), _)| keys.with(key, json))
}
