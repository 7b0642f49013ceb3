//! A material's textures as Bevy's images, with the formats and mip levels that its shader expects.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use bevy::asset::{LoadContext, RenderAssetUsages};
use bevy::prelude::*;
use bevy::render::render_resource::{
    Extent3d, TextureDataOrder, TextureFormat, TextureUsages, TextureViewDescriptor,
    TextureViewDimension, WgpuLimits,
};
use matdag::{
    Code, Diagnostic, Error, Instance, ParameterKind, TexelFormat, Texture, TextureData,
    TextureShape,
};

use crate::files::Files;

/// All that decides an image: the description, and the files.
type Key = (Texture, Vec<PathBuf>);

/// The images of one file, which its materials share.
pub(crate) struct Textures<'a> {
    files: Arc<Files>,
    limits: &'a WgpuLimits,
    loaded: Vec<(Key, Handle<Image>)>,
}

impl Textures<'_> {
    pub fn new(files: Arc<Files>, limits: &WgpuLimits) -> Textures<'_> {
        Textures {
            files,
            limits,
            loaded: Vec::new(),
        }
    }

    /// The image of each texture parameter, by name.
    pub async fn load(
        &mut self,
        instance: &Instance,
        context: &mut LoadContext<'_>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<BTreeMap<String, Handle<Image>>, Error> {
        let mut images = BTreeMap::new();
        for parameter in instance.material().parameters() {
            let (name, ParameterKind::Texture(texture)) = (&parameter.name, &parameter.kind) else {
                continue;
            };
            let key = (texture.clone(), instance.images(name));
            if let Some((_, known)) = self.loaded.iter().find(|known| known.0 == key) {
                images.insert(name.clone(), known.clone());
                continue;
            }
            let decode = || instance.texture_data(name, &*self.files);
            let (data, problems) = self.files.serve(context, decode).await?;
            warnings.extend(problems);
            self.check(name, &data)?;

            let label = format!("Image of {}: {name}", instance.material().properties().name);
            let handle = context.add_labeled_asset(label, image(&data));
            images.insert(name.clone(), handle.clone());
            self.loaded.push((key, handle));
        }
        Ok(images)
    }

    fn check(&self, name: &str, data: &TextureData) -> Result<(), Diagnostic> {
        let (limits, [width, height, depth]) = (self.limits, data.size());
        let [side, slices] = match data.shape() {
            TextureShape::Volume => [limits.max_texture_dimension_3d; 2],
            _ => [
                limits.max_texture_dimension_2d,
                limits.max_texture_array_layers,
            ],
        };
        if width.max(height) <= side && depth <= slices {
            return Ok(());
        }
        let message = format!(
            "`{name}` is {width} by {height} by {depth}, and the device takes {side} by {side} by {slices}"
        );
        Err(Diagnostic::error(Code::Limit, message))
    }
}

pub(crate) fn view_dimension(shape: TextureShape) -> TextureViewDimension {
    match shape {
        TextureShape::Array => TextureViewDimension::D2Array,
        TextureShape::Volume => TextureViewDimension::D3,
        TextureShape::Cube => TextureViewDimension::Cube,
        _ => TextureViewDimension::D2,
    }
}

fn image(data: &TextureData) -> Image {
    let ([width, height, depth_or_array_layers], view) =
        (data.size(), view_dimension(data.shape()));
    let size = Extent3d {
        width,
        height,
        depth_or_array_layers,
    };
    let format = match data.format() {
        TexelFormat::Rgba8 => TextureFormat::Rgba8Unorm,
        TexelFormat::Rgba8Srgb => TextureFormat::Rgba8UnormSrgb,
        _ => TextureFormat::Rgba16Float,
    };
    let dimension = view.compatible_texture_dimension();
    let mut image = Image::new_uninit(size, dimension, format, RenderAssetUsages::RENDER_WORLD);
    (image.data, image.data_order) = (Some(data.levels().concat()), TextureDataOrder::MipMajor);
    image.texture_descriptor.mip_level_count = data.levels().len() as u32;
    // Into a texture that it can write to, Bevy would reload only the first level.
    image.texture_descriptor.usage = TextureUsages::TEXTURE_BINDING;
    image.texture_view_descriptor = Some(TextureViewDescriptor {
        dimension: Some(view),
        ..default()
    });
    image
}
