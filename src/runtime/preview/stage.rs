//! The backdrop of a preview, and the uniforms that describe it to the materials.

use super::lights::{Lights, MOST_LAMPS};
use super::subject::Subject;
use super::{PreviewOptions, Shape};
use crate::diagnostic::Diagnostic;
use crate::runtime::{Canvas, Environment, bytes_of, canvas, device};

/// The size of `PreviewStage`.
const BYTES: usize = 64 + 32 * MOST_LAMPS;

#[derive(Debug)]
pub(super) struct Stage {
    pub lights: Lights,
    pub layout: wgpu::BindGroupLayout,
    bind_group: wgpu::BindGroup,
    buffer: wgpu::Buffer,
    backdrop: wgpu::RenderPipeline,
}

impl Stage {
    pub fn new(device: &wgpu::Device, lights: Lights) -> Result<Stage, Diagnostic> {
        device::checked(device, || {
            let (stages, ty) = (
                wgpu::ShaderStages::VERTEX_FRAGMENT,
                wgpu::BufferBindingType::Uniform,
            );
            let layout = device::group_layout(
                device,
                &[device::buffer_entry(0, stages, ty, false, BYTES as u64)],
            );
            let buffer = device::buffer(device, BYTES as u64, wgpu::BufferUsages::UNIFORM);
            let wgsl = Stage::wgsl(0) + &Environment::lookup(1) + include_str!("backdrop.wgsl");
            let backdrop = device::covering_pipeline(
                device,
                &device::module(device, &wgsl),
                "paint",
                &[&layout, lights.environment.layout()],
                Canvas::SRGB,
                Some(canvas::DEPTH),
            );
            Stage {
                bind_group: device::bind_group(device, &layout, [(0, buffer.as_entire_binding())]),
                lights,
                layout,
                buffer,
                backdrop,
            }
        })
    }

    pub fn wgsl(group: u32) -> String {
        include_str!("stage.wgsl").replace("$STAGE_GROUP", &group.to_string())
    }

    pub fn update(
        &self,
        queue: &wgpu::Queue,
        subject: &Subject<'_>,
        is_clear: bool,
        options: &PreviewOptions,
    ) {
        let shadow = match subject.shape {
            Some(Shape::Plane) => 0.0,
            _ if is_clear => 0.3,
            Some(Shape::Sphere) => 1.0,
            None => 0.7,
        };
        let has_floor = self.lights.panorama.is_none();
        let is_ball = subject.shape == Some(Shape::Sphere);
        let floats = [
            &subject.eye[..],
            &[subject.spread],
            &subject.extent,
            &[subject.radius],
            &[
                options.exposure.exp2(),
                shadow,
                has_floor.into(),
                is_ball.into(),
            ],
            &[self.lights.lamps.len() as f32, 0.0, 0.0, 0.0],
            self.lights.lamps.as_flattened().as_flattened(),
        ];
        queue.write_buffer(&self.buffer, 0, &bytes_of(floats.concat()));
    }

    pub fn draw_backdrop(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_pipeline(&self.backdrop);
        pass.set_bind_group(0, &self.bind_group, &[]);
        pass.set_bind_group(1, self.lights.environment.bind_group(), &[]);
        pass.draw(0..3, 0..1);
    }

    pub fn bind_group(&self) -> &wgpu::BindGroup {
        &self.bind_group
    }
}
