//! Sampling through a texture info: UV set, transform and sampler.

use super::reader::{Reader, absence};
use crate::dag::Expr;
use crate::diagnostic::{Code, Diagnostic};
use crate::frontend::json::Json;
use crate::material::{AddressMode, Filter, Sampler, Texture};
use crate::op::Op;
use crate::value::Type;

impl<'d, 'b> Reader<'_, '_, 'd, 'b> {
    /// The texel of the texture info `info`, whose image is read as `read_as` says.
    pub fn sample(&mut self, info: Json<'d>, read_as: Texture) -> Option<Expr<'b>> {
        let uv = self.uv(info);
        self.accept(info, &["index"]);
        let index = self.check(info.require("index"))?;
        let texture = self.item("textures", index)?;
        let sampler = self.sampler(texture);
        Some(
            self.texture(texture, info.key(), read_as)
                .sample(sampler, uv),
        )
    }

    fn uv(&mut self, info: Json<'d>) -> Expr<'b> {
        let (name, transform) = (info.key(), self.extension(info, "KHR_texture_transform"));
        let own_set = self.read(info, "texCoord", Json::whole::<u32>);
        let set = match self.read(transform, "texCoord", Json::whole).or(own_set) {
            None | Some(0) => Op::TexCoord0,
            Some(1) => Op::TexCoord1,
            Some(2) => Op::TexCoord2,
            Some(3) => Op::TexCoord3,
            Some(set) => {
                let message =
                    format!("`{name}` uses UV set {set}; there are only 0 to 3, so 0 is taken");
                self.warn(info, Code::Dropped, message);
                Op::TexCoord0
            }
        };
        let mut uv = self.builder.input(set);
        if transform.is_none() {
            return uv;
        }
        let name = &[name, "transform"].join("/");
        if let Some(scale) = self.parameter(transform, name, "scale", Type::Float2) {
            uv = uv * scale;
        }
        if let Some(angle) = self.parameter(transform, name, "rotation", Type::Float) {
            // Counter-clockwise as seen in the image, where v points down.
            let sine = angle.sin();
            uv = uv * angle.cos() + uv.swizzle("yx") * sine.extend(-sine);
        }
        let offset = self.parameter(transform, name, "offset", Type::Float2);
        offset.map_or(uv, |offset| uv + offset)
    }

    /// Samplers with equal settings are one parameter.
    fn sampler(&mut self, texture: Json<'d>) -> Expr<'b> {
        let json = texture
            .get("sampler")
            .filter(|&index| absence(index).is_none())
            .and_then(|index| self.item("samplers", index));
        self.get(json, "name");
        let (min_filter, mipmap_filter) = self.read(json, "minFilter", filters).unwrap_or_default();
        let sampler = Sampler {
            address_u: self.read(json, "wrapS", address_mode).unwrap_or_default(),
            address_v: self.read(json, "wrapT", address_mode).unwrap_or_default(),
            mag_filter: self.read(json, "magFilter", filters).unwrap_or_default().0,
            min_filter,
            mipmap_filter,
            ..Sampler::default()
        };
        if let Some(&(_, parameter)) = self.samplers.iter().find(|(known, _)| *known == sampler) {
            return parameter;
        }
        let parameter = self
            .builder
            .sampler(format!("sampler{}", self.samplers.len()), sampler);
        self.samplers.push((sampler, parameter));
        parameter
    }
}

// glTF spells these settings as OpenGL's constants.

fn address_mode(json: Json<'_>) -> Result<AddressMode, Diagnostic> {
    match json.whole::<u32>()? {
        10497 => Ok(AddressMode::Repeat),
        33071 => Ok(AddressMode::Clamp),
        33648 => Ok(AddressMode::Mirror),
        _ => Err(json.mismatch("10497, 33071 or 33648")),
    }
}

/// The filters within and between mip levels.
fn filters(json: Json<'_>) -> Result<(Filter, Filter), Diagnostic> {
    match json.whole::<u32>()? {
        9728 | 9984 => Ok((Filter::Nearest, Filter::Nearest)),
        9729 | 9985 => Ok((Filter::Linear, Filter::Nearest)),
        9986 => Ok((Filter::Nearest, Filter::Linear)),
        9987 => Ok((Filter::Linear, Filter::Linear)),
        _ => Err(json.mismatch("9728, 9729, or 9984 to 9987")),
    }
}
