//! Textures and samplers, each made once.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use twox_hash::XxHash3_128;
use wgpu::TextureFormat;

use super::device;
use super::mipmaps::{Level, Levels};
use crate::diagnostic::{Code, Diagnostic};
use crate::images::{Image, Texels};
use crate::instance::{Instance, Revision};
use crate::material::{
    AddressMode, Filter, ParameterIndex, ParameterKind, Sampler, Texture, TextureEncoding,
};
use crate::source::{FileSystem, Resolver};

#[derive(Debug, PartialEq, Eq, Hash)]
enum Origin {
    File(PathBuf),
    Embedded(u128),
}

pub(super) struct Textures {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pub resolver: Arc<dyn Resolver>,
    pub warnings: Vec<Diagnostic>,
    /// `None` for an image that could not be read, so that it is warned about once.
    loaded: HashMap<(Origin, TextureEncoding, Levels), Option<wgpu::TextureView>>,
    inserted: HashMap<PathBuf, wgpu::TextureView>,
    /// Changes whenever a path comes to stand for another texture.
    revision: Revision,
    fallbacks: HashMap<[u32; 4], wgpu::TextureView>,
    samplers: HashMap<(Sampler, Levels), wgpu::Sampler>,
}

impl std::fmt::Debug for Textures {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_set()
            .entries(self.loaded.keys())
            .entries(self.inserted.keys())
            .finish()
    }
}

impl Textures {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Textures {
        Textures {
            device: device.clone(),
            queue: queue.clone(),
            resolver: Arc::new(FileSystem),
            warnings: Vec::new(),
            loaded: HashMap::new(),
            inserted: HashMap::new(),
            revision: Revision::next(),
            fallbacks: HashMap::new(),
            samplers: HashMap::new(),
        }
    }

    pub fn insert(&mut self, path: PathBuf, view: wgpu::TextureView) {
        self.inserted.insert(path, view);
        self.revision = Revision::next();
    }

    pub fn forget(&mut self, path: &Path) {
        let forgotten = Origin::File(path.to_owned());
        self.loaded.retain(|(origin, ..), _| *origin != forgotten);
        self.inserted.remove(path);
        self.revision = Revision::next();
    }

    pub fn revision(&self) -> Revision {
        self.revision
    }

    /// The texture for a parameter: the host's, the image, or else the fallback texel.
    pub fn view(
        &mut self,
        instance: &Instance,
        index: ParameterIndex,
        levels: Levels,
    ) -> wgpu::TextureView {
        let parameter = &instance.material().parameters()[index.index()];
        let ParameterKind::Texture(texture) = &parameter.kind else {
            unreachable!("a layout binds only texture parameters as textures");
        };
        let path = instance.image(&parameter.name);
        match path.as_ref().and_then(|path| self.inserted.get(path)) {
            Some(view) => view.clone(),
            None => self
                .load(texture, path, levels)
                .unwrap_or_else(|| self.fallback(texture.fallback)),
        }
    }

    fn load(
        &mut self,
        texture: &Texture,
        path: Option<PathBuf>,
        levels: Levels,
    ) -> Option<wgpu::TextureView> {
        let origin = match path {
            Some(path) => Origin::File(path),
            None => Origin::Embedded(XxHash3_128::oneshot(texture.embedded.as_ref()?)),
        };
        let key = (origin, texture.encoding, levels);
        if let Some(known) = self.loaded.get(&key) {
            return known.clone();
        }
        let image = match &key.0 {
            Origin::File(path) => {
                let replaced = Texture {
                    embedded: None,
                    ..texture.clone().with_file(path.to_string_lossy())
                };
                Image::load(&replaced, Path::new(""), &*self.resolver)
            }
            Origin::Embedded(_) => Image::load(texture, Path::new(""), &*self.resolver),
        };
        let image = image
            .map_err(|warning| self.warnings.push(warning))
            .ok()
            .flatten();
        let view = image.map(|image| self.upload(&image, texture.encoding, levels));
        self.loaded.insert(key, view.clone());
        view
    }

    fn fallback(&mut self, texel: [f32; 4]) -> wgpu::TextureView {
        let key = texel.map(f32::to_bits);
        if !self.fallbacks.contains_key(&key) {
            let format = self.float_format();
            let bytes = Level {
                size: [1, 1],
                texels: vec![texel],
            }
            .bytes(format);
            let view = self.create(format, &[([1, 1], bytes.into())]);
            self.fallbacks.insert(key, view);
        }
        self.fallbacks[&key].clone()
    }

    fn float_format(&self) -> TextureFormat {
        if self
            .device
            .features()
            .contains(wgpu::Features::FLOAT32_FILTERABLE)
        {
            TextureFormat::Rgba32Float
        } else {
            TextureFormat::Rgba16Float
        }
    }

    pub fn upload(
        &mut self,
        image: &Image,
        encoding: TextureEncoding,
        levels: Levels,
    ) -> wgpu::TextureView {
        let srgb = encoding == TextureEncoding::Srgb;
        let (format, first) = match image.texels() {
            Texels::U8(texels) if srgb => {
                (TextureFormat::Rgba8UnormSrgb, texels.as_flattened().into())
            }
            Texels::U8(texels) => (TextureFormat::Rgba8Unorm, texels.as_flattened().into()),
            _ => (
                self.float_format(),
                Level::of(image, srgb).bytes(self.float_format()).into(),
            ),
        };
        let size @ [width, height] = [image.width(), image.height()];
        let smaller = std::iter::once_with(|| Level::half_of(image, srgb))
            .flat_map(|half| std::iter::successors(half, Level::halved));
        let chain = std::iter::once((size, first))
            .chain(smaller.map(|level| (level.size, level.bytes(format).into())));

        let limit = self.device.limits().max_texture_dimension_2d;
        if width.max(height) > limit {
            let message = format!(
                "an image of {width} by {height} is scaled down, since the device takes at most {limit} texels a side"
            );
            self.warnings
                .push(Diagnostic::warning(Code::Image, message));
        }
        let fitting = chain.skip_while(|(size, _)| size[0].max(size[1]) > limit);
        let count = if levels == Levels::First {
            1
        } else {
            usize::MAX
        };
        self.create(format, &Vec::from_iter(fitting.take(count)))
    }

    fn create(
        &self,
        format: TextureFormat,
        levels: &[([u32; 2], Cow<'_, [u8]>)],
    ) -> wgpu::TextureView {
        let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
        let texture = device::texture(
            &self.device,
            levels[0].0,
            levels.len() as u32,
            format,
            usage,
        );
        for (mip_level, ([_, height], bytes)) in (0..).zip(levels) {
            // Unlike a copy between resources, `write_texture` takes rows of any length.
            let rows = wgpu::TexelCopyBufferLayout {
                bytes_per_row: Some(bytes.len() as u32 / height),
                ..Default::default()
            };
            let target = wgpu::TexelCopyTextureInfo {
                mip_level,
                ..texture.as_image_copy()
            };
            self.queue.write_texture(
                target,
                bytes,
                rows,
                texture
                    .size()
                    .mip_level_size(mip_level, wgpu::TextureDimension::D2),
            );
        }
        texture.create_view(&Default::default())
    }

    pub fn sampler(&mut self, mut sampler: Sampler, levels: Levels) -> wgpu::Sampler {
        if levels == Levels::First {
            sampler.min_filter = sampler.mag_filter;
        }
        let address = |mode| match mode {
            AddressMode::Repeat => wgpu::AddressMode::Repeat,
            AddressMode::Mirror => wgpu::AddressMode::MirrorRepeat,
            AddressMode::Clamp => wgpu::AddressMode::ClampToEdge,
        };
        let filter = |filter| match filter {
            Filter::Linear => wgpu::FilterMode::Linear,
            Filter::Nearest => wgpu::FilterMode::Nearest,
        };
        let descriptor = wgpu::SamplerDescriptor {
            address_mode_u: address(sampler.address_u),
            address_mode_v: address(sampler.address_v),
            mag_filter: filter(sampler.mag_filter),
            min_filter: filter(sampler.min_filter),
            mipmap_filter: match sampler.mipmap_filter {
                Filter::Linear => wgpu::MipmapFilterMode::Linear,
                Filter::Nearest => wgpu::MipmapFilterMode::Nearest,
            },
            lod_max_clamp: if levels == Levels::First { 0.0 } else { 32.0 },
            ..Default::default()
        };
        self.samplers
            .entry((sampler, levels))
            .or_insert_with(|| self.device.create_sampler(&descriptor))
            .clone()
    }
}
