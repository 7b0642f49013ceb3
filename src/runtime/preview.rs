//! Pictures of one material, and the time that it takes to draw.

use std::time::Duration;

use super::{Camera, Canvas, Gpu, GpuInstance, Mesh, Object, Runtime, Scene};
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::images::{Image, Level, Texels, check_size};
use crate::instance::Instance;
use crate::material::Domain;
use crate::named_enum::named_enum;

named_enum! {
    /// What a preview shows the material on.
    #[derive(Default)]
    pub enum Shape {
        /// A sphere.
        #[default]
        Sphere = "sphere",
        /// A square that fills the picture, with UVs from 0 to 1.
        Plane = "plane",
    }
}

/// Settings of a preview.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PreviewOptions {
    /// The width and height in pixels.
    pub size: u32,
    /// The shape.
    pub shape: Shape,
    /// Whether the material's own fragment, base colour plus emissive, replaces the lighting.
    pub flat: bool,
    /// The time in seconds.
    pub time: f32,
}

impl Default for PreviewOptions {
    fn default() -> PreviewOptions {
        PreviewOptions {
            size: 512,
            shape: Shape::Sphere,
            flat: false,
            time: 0.0,
        }
    }
}

const BACKGROUND: wgpu::Color = wgpu::Color {
    r: 0.05,
    g: 0.055,
    b: 0.065,
    a: 1.0,
};
const COLUMNS: usize = 5;
const DISTANCE: f32 = 4.0;

/// Draws single materials, through the public runtime and as an engine would.
#[derive(Debug)]
pub struct Previewer {
    gpu: Gpu,
    runtime: Runtime,
    scene: Scene,
}

impl Previewer {
    /// A previewer on this device.
    pub fn new(gpu: &Gpu) -> Previewer {
        Previewer {
            gpu: gpu.clone(),
            runtime: Runtime::new(gpu.device(), gpu.queue()),
            scene: Scene::new(gpu.device(), gpu.queue()),
        }
    }

    /// Its runtime, which has the warnings about images.
    pub fn runtime(&mut self) -> &mut Runtime {
        &mut self.runtime
    }

    /// An opaque sRGB picture of the instances, in rows of up to five.
    pub fn render(
        &mut self,
        instances: &[Instance],
        options: &PreviewOptions,
    ) -> Result<Image, Error> {
        // Twice the size, and then halved, smooths the edges.
        let doubled = options.size.saturating_mul(2);
        let canvas =
            Canvas::new(&self.gpu, doubled, doubled, Canvas::SRGB)?.with_background(BACKGROUND);
        let columns = instances.len().clamp(1, COLUMNS);
        let [width, height] = [columns, instances.len().div_ceil(COLUMNS)]
            .map(|tiles| options.size.saturating_mul(tiles as u32));
        check_size(width, height, 1)?;

        let size = options.size as usize;
        let mut sheet = vec![[0, 0, 0, u8::MAX]; width as usize * height as usize];
        for (at, instance) in instances.iter().enumerate() {
            let lighting = (!options.flat).then_some(include_str!("lighting.wgsl"));
            canvas.draw(self.stage(instance, &canvas, options, lighting)?)?;
            let tile = Level::half_of(&canvas.read()?, true).to_u8(true);
            let rows = sheet.chunks_mut(width as usize).skip(at / columns * size);
            let places = rows.flat_map(|row| &mut row[at % columns * size..][..size]);
            places
                .zip(tile)
                .for_each(|(place, texel)| place[..3].copy_from_slice(&texel[..3]));
        }
        Ok(Image::new(width, height, Texels::U8(sheet))?)
    }

    /// The shortest of `runs` times to fill `size` by `size` pixels with the instance. There is no
    /// lighting, but every output is used, so that the driver cannot remove any.
    pub fn draw_time(
        &mut self,
        instance: &Instance,
        size: u32,
        runs: u32,
    ) -> Result<Duration, Error> {
        let canvas = Canvas::new(&self.gpu, size, size, Canvas::SRGB)?;
        let outputs = instance.variant().ir().outputs().map(|(output, _)| output);
        let scalars_and_colors = outputs.filter(|output| output.ty().width() < 4);
        let terms: String = scalars_and_colors
            .map(|output| format!(" + surface.{output}"))
            .collect();
        let shade = format!(
            "fn shade(in: $MaterialInput, surface: $MaterialSurface) -> vec4f {{ return vec4f(surface.base_color.rgb{terms}, surface.base_color.a); }}"
        );
        let options = PreviewOptions {
            shape: Shape::Plane,
            ..PreviewOptions::default()
        };
        canvas.time(runs, self.stage(instance, &canvas, &options, Some(&shade))?)
    }

    /// Prepares the draw. `shade` is WGSL with a function of that name, for `preview.wgsl` to call.
    fn stage(
        &mut self,
        instance: &Instance,
        canvas: &Canvas,
        options: &PreviewOptions,
        shade: Option<&str>,
    ) -> Result<impl Fn(&mut wgpu::RenderPass<'_>) + use<'_>, Error> {
        if instance.variant().ir().domain() != Domain::Surface {
            return Err(
                Diagnostic::error(Code::Unsupported, "a lambda has no surface to draw").into(),
            );
        }
        let group = instance.shader().layout().view_group;
        let mut pass = canvas.pass(&self.scene);
        pass.groups.clear();
        pass = pass.with_group(group, self.scene.layout());
        pass.host = shade.map(|shade| {
            let entry_points =
                include_str!("preview.wgsl").replace("$VIEW_GROUP", &group.to_string());
            (entry_points + shade).replace('$', instance.shader().prefix())
        });
        let pass = self.runtime.add_pass(pass);
        let draw = self
            .runtime
            .prepare(&mut GpuInstance::new(instance.clone()), pass)?;

        let (mesh, half_height) = match options.shape {
            Shape::Sphere => (Mesh::sphere(self.gpu.device()), 1.12),
            Shape::Plane => (Mesh::plane(self.gpu.device()), 1.0),
        };
        let mut camera = Camera::looking_at(
            [0.0, 0.0, DISTANCE.into()],
            [0.0; 3],
            2.0 * f32::atan(half_height / DISTANCE),
            1.0,
        );
        camera.time = options.time;
        self.scene.update(&camera, &[Object::default()]);
        let scene = &self.scene;
        Ok(move |pass: &mut wgpu::RenderPass<'_>| {
            draw.bind(pass);
            scene.bind(pass, group, 0);
            mesh.draw(pass);
        })
    }
}
