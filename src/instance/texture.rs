//! The texels of an instance's textures, for a host without the runtime.

use super::{Instance, ParameterKey};
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::images::{Decoder, Image, Loaded, Stack, TextureData};
use crate::material::ParameterKind;
use crate::source::Resolver;

impl Instance {
    /// Decodes the present images of a texture, and makes their mip levels. What cannot be read
    /// gets a warning, and the fallback texel stands in.
    pub fn texture_data<'k>(
        &self,
        key: impl Into<ParameterKey<'k>>,
        resolver: &dyn Resolver,
    ) -> Result<(TextureData, Vec<Diagnostic>), Error> {
        let parameter = &self.parameters()[self.find(key.into())?.index()];
        let ParameterKind::Texture(texture) = &parameter.kind else {
            let message = format!("`{}` is {}, not a texture", parameter.name, parameter.ty());
            return Err(Diagnostic::error(Code::TypeMismatch, message).into());
        };
        let (paths, mut warnings) = (self.images(&parameter.name), Vec::new());
        let decoder = Decoder::of(texture);
        let stack = match Loaded::read(texture, &paths, resolver, &mut warnings) {
            Some(loaded) => loaded.decoded().mipmapped(decoder),
            None => Stack::uniform(texture.shape, Image::fallback(texture).into()),
        };
        Ok((TextureData::new(&stack, decoder), warnings))
    }
}
