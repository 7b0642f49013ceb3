//! Textures and samplers, each made once.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use twox_hash::XxHash3_128;

use super::upload::{Levels, Uploader};
use crate::diagnostic::Diagnostic;
use crate::images::{Decoder, Image, Loaded, Stack};
use crate::instance::{Instance, Revision};
use crate::material::{
    AddressMode, Filter, ParameterIndex, ParameterKind, Sampler, Texture, TextureShape,
};
use crate::source::{FileSystem, Resolver};

#[derive(Debug, PartialEq, Eq, Hash)]
enum Origin {
    Files(Vec<PathBuf>),
    Embedded(u128),
    /// The stand-in, or the fallback texel alone.
    Nowhere,
}

/// All that decides what is uploaded.
#[derive(Debug, PartialEq, Eq, Hash)]
struct Key {
    origin: Origin,
    shape: TextureShape,
    decoder: Decoder,
    levels: Levels,
    /// The bits of the fallback texel, if it can end up in the texture.
    fallback: Option<[u32; 4]>,
}

/// A texture whose users are counted.
pub(super) type Shared = Arc<wgpu::TextureView>;

pub(super) struct Textures {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pub resolver: Arc<dyn Resolver>,
    pub warnings: Vec<Diagnostic>,
    /// Takes the place of the fallback texel in a texture that has no image. Set it before any is made.
    pub stand_in: Option<Arc<Image>>,
    /// `None` for an image that could not be read, so that it is warned about once.
    loaded: HashMap<Key, Option<Shared>>,
    inserted: HashMap<PathBuf, wgpu::TextureView>,
    /// Changes whenever a path comes to stand for another texture.
    revision: Revision,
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
            stand_in: None,
            loaded: HashMap::new(),
            inserted: HashMap::new(),
            revision: Revision::next(),
            samplers: HashMap::new(),
        }
    }

    pub fn insert(&mut self, path: PathBuf, view: wgpu::TextureView) {
        self.inserted.insert(path, view);
        self.revision = Revision::next();
    }

    pub fn forget(&mut self, path: &Path) {
        let reads = |key: &Key| matches!(&key.origin, Origin::Files(paths) if paths.iter().any(|own| own == path));
        self.loaded.retain(|key, _| !reads(key));
        self.inserted.remove(path);
        self.revision = Revision::next();
    }

    pub fn revision(&self) -> Revision {
        self.revision
    }

    /// Drops the textures that only this cache holds, and counts them.
    pub fn free_unused(&mut self) -> usize {
        let is_unused = |view: &Shared| Arc::strong_count(view) == 1;
        let unused = self
            .loaded
            .extract_if(|_, view| view.as_ref().is_some_and(is_unused));
        unused.count()
    }

    /// The texture for a parameter: the host's, the images, or else the fallback texel.
    pub fn view(&mut self, instance: &Instance, index: ParameterIndex, levels: Levels) -> Shared {
        let parameter = &instance.material().parameters()[index.index()];
        let ParameterKind::Texture(texture) = &parameter.kind else {
            unreachable!("a layout binds only texture parameters as textures");
        };
        let paths = instance.images(&parameter.name);
        if let [path] = &paths[..]
            && let Some(view) = self.inserted.get(path)
        {
            return Arc::new(view.clone());
        }
        let earlier = self.warnings.len();
        if let Some(view) = self.load(texture, paths, levels) {
            return view;
        }
        let Some(image) = self.stand_in.clone() else {
            let key = Key {
                origin: Origin::Nowhere,
                shape: texture.shape,
                decoder: Decoder::Nothing,
                levels: Levels::First,
                fallback: Some(texture.fallback.map(f32::to_bits)),
            };
            return self.uniform(key, Image::fallback(texture).into());
        };
        for warning in &mut self.warnings[earlier..] {
            *warning = warning.clone().with_help("a generated image stands in");
        }
        let key = Key {
            origin: Origin::Nowhere,
            shape: texture.shape,
            decoder: Decoder::of(texture),
            levels,
            fallback: None,
        };
        self.uniform(key, image)
    }

    fn load(&mut self, texture: &Texture, paths: Vec<PathBuf>, levels: Levels) -> Option<Shared> {
        let key = Key {
            origin: match paths[..] {
                [] => Origin::Embedded(XxHash3_128::oneshot(texture.embedded.as_ref()?)),
                _ => Origin::Files(paths.clone()),
            },
            shape: texture.shape,
            decoder: Decoder::of(texture),
            levels,
            fallback: (texture.shape != TextureShape::Flat)
                .then(|| texture.fallback.map(f32::to_bits)),
        };
        if let Some(known) = self.loaded.get(&key) {
            return known.clone();
        }
        let loaded = Loaded::read(texture, &paths, &*self.resolver, &mut self.warnings);
        let view = loaded.map(|loaded| Arc::new(self.upload(loaded, key.decoder, levels)));
        self.loaded.insert(key, view.clone());
        view
    }

    /// A texture with `image` as its only layer, or on each of its faces.
    fn uniform(&mut self, key: Key, image: Arc<Image>) -> Shared {
        if let Some(Some(known)) = self.loaded.get(&key) {
            return known.clone();
        }
        let stack = Stack::uniform(key.shape, image);
        let view = Arc::new(self.upload(Loaded::Images(stack), key.decoder, key.levels));
        self.loaded.insert(key, Some(view.clone()));
        view
    }

    pub fn upload(
        &mut self,
        loaded: Loaded,
        decoder: Decoder,
        levels: Levels,
    ) -> wgpu::TextureView {
        let mut uploader = Uploader {
            device: &self.device,
            queue: &self.queue,
            warnings: &mut self.warnings,
            decoder,
            levels,
        };
        uploader.upload(loaded)
    }

    pub fn sampler(&mut self, mut sampler: Sampler, levels: Levels) -> wgpu::Sampler {
        if levels == Levels::First {
            (sampler.min_filter, sampler.anisotropy) = (sampler.mag_filter, 1);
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
            address_mode_w: address(sampler.address_w),
            anisotropy_clamp: sampler.anisotropy.into(),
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
