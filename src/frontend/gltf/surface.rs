//! A material's outputs.

use super::reader::Reader;
use super::terms::{self, Content, Term};
use crate::dag::Expr;
use crate::dag::provenance::Origin;
use crate::diagnostic::Code;
use crate::frontend::json::Json;
use crate::material::{DEFAULT_REFLECTANCE, Layer, Output, TextureSemantic};
use crate::op::Op;
use crate::value::Type;

const SPECULAR_GLOSSINESS: &str = "KHR_materials_pbrSpecularGlossiness";
const EMISSIVE_STRENGTH: &str = "KHR_materials_emissive_strength";

struct Surface<'s, 'r, 'i, 'd, 'b> {
    reader: &'s mut Reader<'r, 'i, 'd, 'b>,
    outputs: [Option<Expr<'b>>; Output::ALL.len()],
    /// The texel of each texture info, which several outputs may read.
    texels: Vec<(Json<'d>, Option<Expr<'b>>)>,
}

/// The outputs that `material` writes.
pub(super) fn outputs<'d, 'b>(
    reader: &mut Reader<'_, '_, 'd, 'b>,
    material: Json<'d>,
    has_vertex_colors: bool,
) -> Vec<(Output, Expr<'b>)> {
    let is_unlit = reader.extension(material, "KHR_materials_unlit").is_some();
    let mut surface = Surface {
        reader,
        outputs: [None; _],
        texels: Vec::new(),
    };
    if is_unlit {
        surface.unlit(material);
    } else {
        surface.lit(material);
    }
    if has_vertex_colors {
        let color = surface.reader.builder.input(Op::VertexColor);
        let base = &mut surface.outputs[Output::BaseColor as usize];
        *base = Some(base.map_or(color, |base| base * color));
    }
    if is_unlit {
        return vec![(Output::SurfaceColor, surface.output(Output::BaseColor))];
    }
    let written = Output::ALL.iter().zip(surface.outputs);
    written
        .filter_map(|(&output, value)| Some((output, value?)))
        .collect()
}

impl<'d, 'b> Surface<'_, '_, '_, 'd, 'b> {
    /// All but the base colour is there only for viewers that lack the extension.
    fn unlit(&mut self, material: Json<'d>) {
        let pbr = self.reader.get(material, "pbrMetallicRoughness");
        self.terms(pbr, terms::BASE_COLOR);
        self.pass_over(pbr, terms::METALLIC_ROUGHNESS);
        self.pass_over(Some(material), terms::EMISSION);
        self.reader
            .accept(material, &["normalTexture", "occlusionTexture"]);
        let layers = terms::LAYERS.iter().map(|&(name, _)| name);
        for name in layers.chain([SPECULAR_GLOSSINESS, EMISSIVE_STRENGTH]) {
            self.exclude(material, name, "an unlit material");
        }
    }

    fn lit(&mut self, material: Json<'d>) {
        let pbr = self.reader.get(material, "pbrMetallicRoughness");
        let glossy = self.reader.extension(material, SPECULAR_GLOSSINESS);
        if glossy.is_some() {
            self.terms(glossy, terms::SPECULAR_GLOSSINESS);
            self.change(Output::SpecularColor, |reflectance| {
                reflectance * DEFAULT_REFLECTANCE.recip()
            });
            self.change(Output::Roughness, |glossiness| 1.0 - glossiness);
        } else {
            self.terms(pbr, terms::BASE_COLOR);
            self.terms(pbr, terms::METALLIC_ROUGHNESS);
        }
        self.normal(material, "normalTexture", Output::Normal);
        self.occlusion(material);
        self.terms(Some(material), terms::EMISSION);
        let strength = self.reader.extension(material, EMISSIVE_STRENGTH);
        if let Some(strength) = self
            .reader
            .parameter(strength, "", "emissiveStrength", Type::Float)
        {
            self.change(Output::Emissive, |color| color * strength);
        }
        for &(name, terms) in terms::LAYERS {
            let layer = terms[0].output.layer();
            if glossy.is_some() && matches!(layer, Some(Layer::Specular | Layer::Ior)) {
                self.exclude(material, name, "a specular-glossiness material");
            } else if let Some(extension) = self.reader.extension(material, name) {
                self.terms(Some(extension), terms);
                match layer {
                    Some(Layer::Clearcoat) => {
                        self.normal(extension, "clearcoatNormalTexture", Output::ClearcoatNormal)
                    }
                    Some(Layer::Iridescence) => self.film_thickness(extension),
                    Some(Layer::Anisotropy) => self.anisotropy_direction(extension),
                    _ => {}
                }
            }
        }
    }

    fn terms(&mut self, object: Option<Json<'d>>, terms: &[Term]) {
        let builder = self.reader.builder;
        for &Term {
            output,
            factor,
            default,
            texture,
        } in terms
        {
            let ty = output.ty();
            let factor = self.reader.parameter(object, "", factor, ty);
            let factor = factor.or_else(|| Some(builder.constant(default?).widen(ty)));
            self.outputs[output as usize] = factor;
            if let Some((key, lanes, content)) = texture {
                self.apply_texture(object, key, content, output, |_, factor, texel| {
                    factor * texel.swizzle(lanes)
                });
            }
        }
    }

    fn normal(&mut self, object: Json<'d>, key: &'static str, output: Output) {
        let content = Content::Known(TextureSemantic::Normal);
        let info = object.get(key);
        self.apply_texture(Some(object), key, content, output, |reader, _, texel| {
            let scale = reader.parameter(info, key, "scale", Type::Float);
            texel
                .swizzle("rgb")
                .normal_decode(scale.unwrap_or_else(|| reader.builder.constant(1.0)))
        });
    }

    fn occlusion(&mut self, material: Json<'d>) {
        let (key, content) = (
            "occlusionTexture",
            Content::Known(TextureSemantic::AmbientOcclusion),
        );
        self.apply_texture(
            Some(material),
            key,
            content,
            Output::AmbientOcclusion,
            |reader, open, texel| {
                let strength = reader.parameter(material.get(key), key, "strength", Type::Float);
                strength.map_or(texel.lane(0), |strength| open.lerp(texel.lane(0), strength))
            },
        );
    }

    fn film_thickness(&mut self, extension: Json<'d>) {
        let thinnest =
            self.reader
                .parameter(extension, "", "iridescenceThicknessMinimum", Type::Float);
        let (key, output) = ("iridescenceThicknessTexture", Output::IridescenceThickness);
        self.apply_texture(
            Some(extension),
            key,
            terms::DATA,
            output,
            |reader, thickest, texel| {
                thinnest
                    .unwrap_or_else(|| reader.builder.constant(100.0))
                    .lerp(thickest, texel.lane(1))
            },
        );
    }

    fn anisotropy_direction(&mut self, extension: Json<'d>) {
        let (key, output) = ("anisotropyTexture", Output::AnisotropyRotation);
        self.apply_texture(
            Some(extension),
            key,
            Content::Direction,
            output,
            |_, rotation, texel| {
                let direction = texel.swizzle("rg") - 0.5;
                rotation + direction.lane(1).atan2(direction.lane(0))
            },
        );
    }

    /// If `object` has the texture info `key`, `combine` makes the output anew from its present
    /// value and the texel.
    fn apply_texture(
        &mut self,
        object: Option<Json<'d>>,
        key: &'static str,
        content: Content,
        output: Output,
        combine: impl FnOnce(&mut Reader<'_, '_, 'd, 'b>, Expr<'b>, Expr<'b>) -> Expr<'b>,
    ) {
        let Some(info) = self.reader.read(object, key, Json::object) else {
            return;
        };
        let builder = self.reader.builder;
        builder.enter(|| Origin {
            name: key.to_owned(),
            location: Some(info.key_location()),
        });
        let known = self
            .texels
            .iter()
            .find(|(known, _)| *known == info)
            .copied();
        let (_, texel) =
            known.unwrap_or_else(|| (info, self.reader.sample(info, content.texture())));
        self.texels.push((info, texel));
        let present = self.output(output);
        let value = texel.map(|texel| combine(self.reader, present, texel));
        self.outputs[output as usize] = value;
        builder.leave(value);
    }

    fn output(&self, output: Output) -> Expr<'b> {
        self.outputs[output as usize]
            .unwrap_or_else(|| self.reader.builder.constant(output.default_value()))
    }

    fn change(&mut self, output: Output, change: impl FnOnce(Expr<'b>) -> Expr<'b>) {
        self.outputs[output as usize] = Some(change(self.output(output)));
    }

    fn pass_over(&mut self, object: Option<Json<'d>>, terms: &[Term]) {
        for term in terms {
            self.reader.get(object, term.factor);
            term.texture
                .and_then(|(key, ..)| self.reader.get(object, key));
        }
    }

    /// Warns of an extension that its specification forbids on this kind of material.
    fn exclude(&mut self, material: Json<'d>, name: &'static str, kind: &str) {
        if let Some(extension) = self.reader.extension(material, name) {
            self.reader.warn(
                extension,
                Code::Dropped,
                format!("`{name}` has no effect on {kind}"),
            );
        }
    }
}
