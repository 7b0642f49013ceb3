//! Pictures of materials, and the time that one takes to draw.

mod lights;
mod options;
mod part;
mod stage;
mod subject;
mod timer;

use std::sync::Arc;

pub use options::{PreviewOptions, Shape};
pub use timer::{DrawOptions, DrawTimer};

use super::{Canvas, Gpu, Runtime, Scene};
use crate::backend::cpu::Evaluator;
use crate::diagnostic::Error;
use crate::images::{Image, Level, Texels, check_size};
use crate::instance::Instance;
use crate::material::{Layer, Output, Port, ShadingModel};
use crate::mesh::{self, Mesh};
use lights::Lights;
use part::{Part, Shading};
use stage::Stage;
use subject::Subject;

const FLAT_BACKGROUND: wgpu::Color = wgpu::Color {
    r: 0.05,
    g: 0.055,
    b: 0.065,
    a: 1.0,
};
const FLAT: &str = "return vec4f(surface.base_color.rgb + surface.emissive, select(1.0, surface.base_color.a, $MATERIAL_BLENDED));";
const COLUMNS: usize = 5;
/// A lit picture up to this size has 16 samples in a pixel, and any other 4.
const SMALL: u32 = 256;

/// Draws materials, through the public runtime and as an engine would.
///
/// An instance that was compiled with [`lighting`](crate::CompileOptions::lighting) shows that.
/// Of any other, the fixed surface is lit.
#[derive(Debug)]
pub struct Previewer {
    gpu: Gpu,
    runtime: Runtime,
    scene: Scene,
    /// That of the last lit picture, since prefiltering takes longer than drawing.
    stage: Option<Stage>,
}

impl Previewer {
    /// A previewer on this device.
    pub fn new(gpu: &Gpu) -> Previewer {
        Previewer {
            gpu: gpu.clone(),
            runtime: Runtime::new(gpu.device(), gpu.queue()),
            scene: Scene::new(gpu.device(), gpu.queue()),
            stage: None,
        }
    }

    /// Its runtime, which has the warnings about images.
    pub fn runtime(&mut self) -> &mut Runtime {
        &mut self.runtime
    }

    /// An opaque sRGB picture of the instances, in rows of up to five, or of two pairs.
    pub fn render(
        &mut self,
        instances: &[Instance],
        options: &PreviewOptions,
    ) -> Result<Image, Error> {
        let subject = Subject::new(options.mesh.as_deref(), options)?;
        let worn_by_all = |instance| vec![instance; subject.meshes.len()];
        self.sheet(
            &subject,
            &Vec::from_iter(instances.iter().map(worn_by_all)),
            options,
        )
    }

    /// A picture of `scene`, in which each mesh wears the instance that has its material's name, or
    /// else plain grey. The shape and the mesh of `options` do not count.
    pub fn render_scene(
        &mut self,
        scene: &mesh::Scene,
        materials: &[(String, Instance)],
        options: &PreviewOptions,
    ) -> Result<Image, Error> {
        let grey = Instance::grey()?;
        let worn = |mesh: &Mesh| {
            let own = materials
                .iter()
                .find(|(name, _)| Some(name) == mesh.material.as_ref());
            own.map_or(&grey, |(_, instance)| instance)
        };
        let outfit = scene.meshes.iter().map(worn).collect();
        self.sheet(&Subject::new(Some(scene), options)?, &[outfit], options)
    }

    /// A picture of the subject in each outfit, which is an instance for each of its meshes.
    fn sheet(
        &mut self,
        subject: &Subject<'_>,
        outfits: &[Vec<&Instance>],
        options: &PreviewOptions,
    ) -> Result<Image, Error> {
        let views: &[bool] = if options.distilled {
            &[false, true]
        } else {
            &[false]
        };
        let count = outfits.len() * views.len();
        let columns = count.clamp(1, COLUMNS - COLUMNS % views.len());
        let [width, height] = [columns, count.div_ceil(columns)]
            .map(|tiles| options.size.saturating_mul(tiles as u32));
        check_size(width, height, 1)?;
        let is_fine = options.size <= SMALL && !options.flat;
        let side = options.size * if is_fine { 4 } else { 2 };
        let canvas =
            Canvas::new(&self.gpu, side, side, Canvas::SRGB)?.with_background(FLAT_BACKGROUND);
        if !options.flat {
            self.set_stage(options.environment.as_ref())?;
        }
        self.scene.update(&subject.camera, &subject.objects);

        let size = options.size as usize;
        let mut sheet = vec![[0, 0, 0, u8::MAX]; width as usize * height as usize];
        let pictures = outfits
            .iter()
            .flat_map(|outfit| views.iter().map(move |&view| (outfit, view)));
        for (at, (outfit, is_distilled)) in pictures.enumerate() {
            self.draw(&canvas, subject, outfit, is_distilled, options)?;
            let half = Level::half_of(&canvas.read()?, true);
            let tile = if is_fine { half.halved() } else { half }.to_u8(true);
            let rows = sheet.chunks_mut(width as usize).skip(at / columns * size);
            let places = rows.flat_map(|row| &mut row[at % columns * size..][..size]);
            (places.zip(tile)).for_each(|(place, texel)| place[..3].copy_from_slice(&texel[..3]));
        }
        Ok(Image::new(width, height, Texels::U8(sheet))?)
    }

    fn set_stage(&mut self, panorama: Option<&Arc<Image>>) -> Result<(), Error> {
        let present = self
            .stage
            .as_ref()
            .map(|stage| stage.lights.panorama.as_ref().map(Arc::as_ptr));
        if present != Some(panorama.map(Arc::as_ptr)) {
            let lights = Lights::new(&mut self.runtime, panorama)?;
            self.stage = Some(Stage::new(self.gpu.device(), lights)?);
        }
        Ok(())
    }

    fn draw(
        &mut self,
        canvas: &Canvas,
        subject: &Subject<'_>,
        outfit: &[&Instance],
        is_distilled: bool,
        options: &PreviewOptions,
    ) -> Result<(), Error> {
        let stage = self.stage.as_ref().filter(|_| !options.flat);
        let mut parts = Vec::new();
        for (at, &instance) in outfit.iter().enumerate() {
            let program = instance.variant().ir();
            let has_own = program.port(Port::Direct).is_some() && !is_distilled;
            let (instance, shading) = match stage {
                Some(stage) if program.shading_model() == Some(ShadingModel::Standard) => {
                    let lit = if has_own {
                        instance.clone()
                    } else {
                        instance.with_surface_lit()?
                    };
                    (lit, Shading::Lit(stage, include_str!("lighting.wgsl")))
                }
                _ => (instance.clone(), Shading::Plain(FLAT)),
            };
            parts.push(Part::new(
                &mut self.runtime,
                (canvas, &self.scene),
                (subject, at),
                &instance,
                shading,
            )?);
        }
        parts.sort_by_key(|part| part.order);
        if let Some(stage) = stage {
            let is_clear = outfit.iter().all(|&instance| is_clear(instance));
            stage.update(self.gpu.queue(), subject, is_clear, options);
        }
        canvas.draw(|pass| {
            stage.inspect(|stage| stage.draw_backdrop(pass));
            parts.iter().for_each(|part| part.draw(pass, &self.scene));
        })
    }
}

/// Whether light gets through the material, so that its shadow is faint.
fn is_clear(instance: &Instance) -> bool {
    let material = instance.to_material();
    let program = material.ir();
    let transmission = || {
        let at = program
            .outputs()
            .position(|(output, _)| output == Output::Transmission)?;
        let values = Evaluator::new(program).evaluate(&[Default::default()]);
        Some(values.get(0, at).lanes()[0])
    };
    program.properties().blend_mode.blends()
        || program.layers().contains(Layer::Transmission) && transmission() > Some(0.5)
}
