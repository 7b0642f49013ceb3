//! Where glTF keeps each output: factors, and the channels of the textures that they scale.

use serde_json::{Value as Json, json};

use super::file::{number, numbers};
use crate::dag::{Builder, Dag, Expr};
use crate::diagnostic::Error;
use crate::frontend::gltf::terms::{self, Term};
use crate::material::{Layer, Output, TextureEncoding};
use crate::op::color;
use crate::value::Lanes;

const EMISSIVE_STRENGTH: &str = "KHR_materials_emissive_strength";

/// How a texel becomes the slot's values.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rule {
    /// Each channel is scaled by a factor.
    Scaled,
    /// It goes from a thinnest to a thickest film.
    Film,
    /// It goes from 1 less the strength to 1.
    Occlusion,
    /// It is a normal, whose x and y are scaled.
    Normal,
    /// Red and green are a direction, and blue is scaled.
    Direction,
}

/// One texture of a glTF material, or one factor that cannot have any.
pub(super) struct Slot {
    /// The object that holds it: an extension, a key of the material, or none for the material.
    pub holder: Option<&'static str>,
    pub texture: Option<&'static str>,
    pub rule: Rule,
    pub is_srgb: bool,
    /// Each output, with the name of its factor and the channels of its lanes.
    pub parts: Vec<(Output, &'static str, &'static str)>,
}

/// The values that a texel of 0 and one of 1 stand for. For a normal, `high[0]` is the scale.
#[derive(Clone, Copy)]
pub(super) struct Factors {
    pub low: Lanes,
    pub high: Lanes,
    /// The angle that is added to a direction.
    pub turn: f32,
}

/// The slots that a surface needs.
pub(super) fn slots(dag: &Dag) -> Vec<Slot> {
    let mut slots = Vec::<Slot>::new();
    let pbr = "pbrMetallicRoughness";
    let core = [
        (Some(pbr), terms::BASE_COLOR),
        (Some(pbr), terms::METALLIC_ROUGHNESS),
        (None, terms::EMISSION),
    ];
    let layers = terms::LAYERS.iter().map(|&(name, own)| (Some(name), own));
    for (holder, terms) in core.into_iter().chain(layers) {
        for &Term {
            output,
            factor,
            texture,
            ..
        } in terms
        {
            let (texture, channels, rule) = match (output, texture) {
                (Output::AnisotropyRotation, _) => continue,
                (Output::AnisotropyStrength, Some((key, channels, _))) => {
                    (Some((key, false)), channels, Rule::Direction)
                }
                (Output::IridescenceThickness, _) => (
                    Some(("iridescenceThicknessTexture", false)),
                    "g",
                    Rule::Film,
                ),
                (_, Some((key, channels, content))) => {
                    let is_srgb = content.texture().encoding == TextureEncoding::Srgb;
                    (Some((key, is_srgb)), channels, Rule::Scaled)
                }
                (_, None) => (None, &"rgb"[..output.ty().width()], Rule::Scaled),
            };
            let (texture, is_srgb) = (texture.map(|own| own.0), texture.is_some_and(|own| own.1));
            let parts = vec![(output, factor, channels)];
            match slots
                .last_mut()
                .filter(|last| texture.is_some() && last.texture == texture)
            {
                Some(shared) => shared.parts.extend(parts),
                None => slots.push(Slot {
                    holder,
                    texture,
                    rule,
                    is_srgb,
                    parts,
                }),
            }
        }
    }
    let coat = terms::LAYERS
        .iter()
        .find(|(_, own)| own[0].output.layer() == Some(Layer::Clearcoat));
    let without_factor = [
        (None, "normalTexture", Rule::Normal, Output::Normal, "rgb"),
        (
            None,
            "occlusionTexture",
            Rule::Occlusion,
            Output::AmbientOcclusion,
            "r",
        ),
        (
            coat.map(|own| own.0),
            "clearcoatNormalTexture",
            Rule::Normal,
            Output::ClearcoatNormal,
            "rgb",
        ),
    ];
    slots.extend(
        without_factor.map(|(holder, key, rule, output, channels)| Slot {
            holder,
            texture: Some(key),
            rule,
            is_srgb: false,
            parts: vec![(output, "", channels)],
        }),
    );
    match dag.output(Output::SurfaceColor) {
        Some(_) => slots.truncate(1),
        None => slots.retain(|slot| dag.output(slot.parts[0].0).is_some()),
    }
    slots
}

/// The least and the most that glTF allows of an output that has these values.
pub(super) fn bounds(output: Output, values: &[f32]) -> [f32; 2] {
    use Output::*;
    match output {
        Normal | ClearcoatNormal => [-1.0, 1.0],
        // This stands for an infinite index.
        Ior if values.iter().all(|&x| x == 0.0) => [0.0; 2],
        Ior | IridescenceIor => [1.0, f32::MAX],
        AttenuationDistance => [1e-12, f32::MAX],
        Emissive | SpecularColor | Thickness | IridescenceThickness | Dispersion => [0.0, f32::MAX],
        _ => [0.0, 1.0],
    }
}

/// The angle of the direction in red and green.
pub(super) fn angle([red, green, ..]: Lanes) -> f32 {
    (green - 0.5).atan2(red - 0.5)
}

fn channels(letters: &str) -> impl Iterator<Item = usize> {
    letters.chars().filter_map(|letter| "rgba".find(letter))
}

impl Slot {
    /// The channels that are read, each with its output.
    pub fn channels(&self) -> impl Iterator<Item = (usize, Output)> {
        let direction =
            (self.rule == Rule::Direction).then_some((Output::AnisotropyRotation, "", "rg"));
        let parts = self.parts.iter().copied().chain(direction);
        parts.flat_map(|(output, _, letters)| channels(letters).map(move |at| (at, output)))
    }

    /// A lambda of the slot's values, each in the lane of its channel.
    pub fn lambda(&self, surface: &Dag, is_opaque: bool) -> Result<Dag, Error> {
        let builder = Builder::new(surface.options());
        let root = builder.copy(surface, surface.root().id(), |_, _| None);
        let get = |output: Output| -> Expr<'_> {
            let at = surface.outputs().position(|(own, _)| own == output);
            // An unlit material's one output takes the place of the base colour.
            root.argument(at.unwrap_or(0)).unwrap_or(root)
        };
        let mut lanes = [builder.constant(1.0); 4];
        for &(output, _, letters) in &self.parts {
            let value = get(output);
            let value = if self.rule == Rule::Normal {
                value.normalize()
            } else {
                value
            };
            let has_alpha = !(output == Output::BaseColor && is_opaque);
            for (lane, at) in channels(letters)
                .enumerate()
                .filter(|&(_, at)| at < 3 || has_alpha)
            {
                lanes[at] = if letters.len() == 1 {
                    value
                } else {
                    value.lane(lane)
                };
            }
        }
        if self.rule == Rule::Direction {
            let angle = get(Output::AnisotropyRotation);
            (lanes[0], lanes[1]) = (angle.cos() * 0.5 + 0.5, angle.sin() * 0.5 + 0.5);
        }
        let root = lanes[0]
            .extend(lanes[1])
            .extend(lanes[2])
            .extend(lanes[3])
            .id();
        builder.finish(root, surface.properties().clone())
    }

    /// The factors for values that a texture spreads from `low` to `high`.
    pub fn factors(&self, low: Lanes, high: Lanes) -> Factors {
        let (low, high) = match self.rule {
            Rule::Scaled => ([0.0; 4], high),
            Rule::Film => (low, high),
            Rule::Occlusion => (low, [1.0; 4]),
            Rule::Normal => ([0.0; 4], [1.0; 4]),
            Rule::Direction => ([0.0; 4], [1.0, 1.0, high[2], high[3]]),
        };
        Factors {
            low,
            high,
            turn: 0.0,
        }
    }

    /// The values that a viewer gets from a texel, once its sRGB curve is undone.
    pub fn values(&self, mut texel: Lanes, Factors { low, high, turn }: Factors) -> Lanes {
        if self.rule == Rule::Normal {
            let [x, y, z, _] = texel.map(|x| 2.0 * x - 1.0);
            return crate::op::vector::normalize([x * high[0], y * high[0], z, 0.0]);
        } else if self.rule == Rule::Direction {
            let (sin, cos) = (angle(texel) + turn).sin_cos();
            (texel[0], texel[1]) = (cos * 0.5 + 0.5, sin * 0.5 + 0.5);
        }
        std::array::from_fn(|at| low[at] + (high[at] - low[at]) * texel[at])
    }

    /// The stored texel for values.
    pub fn texel(&self, values: Lanes, Factors { low, high, .. }: Factors) -> [u8; 4] {
        let mut texel = [u8::MAX; 4];
        for (at, _) in self.channels() {
            let share = match self.rule {
                Rule::Normal => values[at] * 0.5 + 0.5,
                _ if high[at] == low[at] => 1.0,
                _ => (values[at] - low[at]) / (high[at] - low[at]),
            };
            let stored = if self.is_srgb && at < 3 {
                color::linear_to_srgb(share)
            } else {
                share
            };
            texel[at] = (stored * 255.0).round() as u8;
        }
        texel
    }

    /// Writes the factors and the reference to the texture, and gives the extension that this took
    /// besides the holder.
    pub fn write(
        &self,
        Factors { low, high, turn }: Factors,
        mut info: Option<Json>,
        material: &mut Json,
    ) -> Option<&'static str> {
        let mut members = Vec::new();
        let mut strength = 1.0_f32;
        for &(output, factor, letters) in self.parts.iter().filter(|part| !part.1.is_empty()) {
            let lanes = Vec::from_iter(channels(letters).map(|at| high[at]));
            if output == Output::Emissive {
                strength = lanes.iter().copied().fold(1.0, f32::max);
            }
            // No distance is an infinite one.
            if output != Output::AttenuationDistance || lanes[0] < 1e29 {
                members.push((
                    factor,
                    numbers(&Vec::from_iter(lanes.iter().map(|x| x / strength))),
                ));
            }
        }
        match (self.rule, &mut info) {
            (Rule::Film, Some(_)) => members.push(("iridescenceThicknessMinimum", number(low[1]))),
            (Rule::Film, None) => members.push(("iridescenceThicknessMinimum", number(high[1]))),
            (Rule::Occlusion, Some(info)) => info["strength"] = number(1.0 - low[0]),
            (Rule::Normal, Some(info)) => info["scale"] = number(high[0]),
            (Rule::Direction, None) => members.push(("anisotropyRotation", number(angle(high)))),
            (Rule::Direction, Some(_)) => members.push(("anisotropyRotation", number(turn))),
            _ => {}
        }
        members.extend(self.texture.zip(info));
        for (key, value) in members {
            match self.holder {
                Some(name) if self.extension().is_some() => {
                    material["extensions"][name][key] = value
                }
                Some(name) => material[name][key] = value,
                None => material[key] = value,
            }
        }
        (strength > 1.0).then(|| {
            material["extensions"][EMISSIVE_STRENGTH] =
                json!({ "emissiveStrength": number(strength) });
            EMISSIVE_STRENGTH
        })
    }

    pub fn extension(&self) -> Option<&'static str> {
        self.holder.filter(|name| name.starts_with("KHR_"))
    }

    /// The outputs, for a message.
    pub fn name(&self) -> String {
        Vec::from_iter(self.parts.iter().map(|part| format!("`{}`", part.0))).join(" and ")
    }
}

/// A stored texel as a sampler gives it.
pub(super) fn decoded(texel: Lanes, is_srgb: bool) -> Lanes {
    std::array::from_fn(|at| match is_srgb && at < 3 {
        true => color::srgb_to_linear(texel[at]),
        false => texel[at],
    })
}
