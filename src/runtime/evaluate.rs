//! Running the generated WGSL at points, to compare it with the CPU.

use super::point_host::Inputs;
use super::upload::Levels;
use super::{Pass, Runtime, bindings, bytes_of, canvas, device};
use crate::backend::cpu::{Attributes, Point};
use crate::diagnostic::{Diagnostic, Error};
use crate::instance::Instance;
use crate::value::{Type, Value};

pub(super) const QUADS_PER_ROW: u32 = 128;
const BATCH: usize = 128 * QUADS_PER_ROW as usize;
const RESULT_BYTES: usize = 16;
const TARGET: wgpu::TextureFormat = wgpu::TextureFormat::R8Unorm;

impl Runtime {
    /// The results of an instance's shader at each point, in the order of [`results`](crate::ir::Program::results).
    /// Like the CPU back end it samples the first mip level, unless an op names another.
    pub fn evaluate(
        &mut self,
        instance: &Instance,
        points: &[Point],
    ) -> Result<Vec<Vec<Value>>, Error> {
        self.evaluate_with(instance, points, &Attributes::default())
    }

    /// The same, at points that have named vertex attributes.
    pub fn evaluate_with(
        &mut self,
        instance: &Instance,
        points: &[Point],
        attributes: &Attributes,
    ) -> Result<Vec<Vec<Value>>, Error> {
        let program = instance.variant().ir();
        let types: Vec<Type> = program.results().map(|value| program[value].ty()).collect();
        let material_group = instance.shader().layout().material_group;
        let free_group = u32::from(material_group == 0);
        let storage = |binding, read_only| {
            device::buffer_entry(
                binding,
                wgpu::ShaderStages::FRAGMENT,
                wgpu::BufferBindingType::Storage { read_only },
                false,
                0,
            )
        };
        let layout = device::checked(&self.device, || {
            device::group_layout(&self.device, &[storage(0, true), storage(1, false)])
        })?;
        let inputs = Inputs::new(instance, attributes);
        let host = inputs.host(free_group);
        let pass = self.add_pass(
            Pass::new(&[TARGET])
                .with_host(host)
                .with_group(free_group, &layout),
        );
        let pipeline = self.pipeline(instance.variant(), pass)?;

        let mut material = bindings::Group::new(self, instance, Levels::First)?;
        let offset = material.synchronize(self, &mut instance.clone(), None)?;

        let mut rows = Vec::with_capacity(points.len());
        for (batch, points) in points.chunks(BATCH).enumerate() {
            let quads = (batch * BATCH..)
                .zip(points)
                .flat_map(|(at, point)| inputs.quad(at, point));
            let corners = bytes_of(quads.flatten());
            let bytes =
                self.run_batch(points, &corners, types.len(), &layout, |pass, points| {
                    pass.set_pipeline(&pipeline);
                    pass.set_bind_group(material_group, &material.bind_group, offset.as_slice());
                    pass.set_bind_group(free_group, points, &[]);
                    if let Some(defaults) = &material.attribute_defaults {
                        pass.set_vertex_buffer(0, defaults.slice(..));
                    }
                })?;
            let results = bytes.as_chunks::<RESULT_BYTES>().0.chunks(types.len());
            rows.extend(results.map(|row| types.iter().zip(row).map(decode).collect()));
        }
        Ok(rows)
    }

    fn run_batch(
        &self,
        points: &[Point],
        bytes: &[u8],
        result_count: usize,
        layout: &wgpu::BindGroupLayout,
        bind: impl FnOnce(&mut wgpu::RenderPass<'_>, &wgpu::BindGroup),
    ) -> Result<Vec<u8>, Diagnostic> {
        use wgpu::BufferUsages as Usage;
        let device = &self.device;
        let size = (points.len() * result_count * RESULT_BYTES) as u64;
        device::read_back(device, &self.queue, size, |encoder, staging| {
            let corners = device::buffer(device, bytes.len() as u64, Usage::STORAGE);
            self.queue.write_buffer(&corners, 0, bytes);
            let results = device::buffer(device, size, Usage::STORAGE | Usage::COPY_SRC);
            let group = device::bind_group(
                device,
                layout,
                [
                    (0, corners.as_entire_binding()),
                    (1, results.as_entire_binding()),
                ],
            );

            let count = points.len() as u32;
            let [width, height] = [
                count.min(QUADS_PER_ROW) * 2,
                count.div_ceil(QUADS_PER_ROW) * 2,
            ];
            // The triangle fits in a target of twice the size. Clipping would cut it through some
            // quads, and lavapipe's helper invocations read zeros from a storage buffer.
            let target = device::texture(
                device,
                [2 * width, 2 * height],
                1,
                TARGET,
                wgpu::TextureUsages::RENDER_ATTACHMENT,
            );
            let mut pass = canvas::begin(
                encoder,
                &target.create_view(&Default::default()),
                wgpu::Color::BLACK,
                None,
                None,
            );
            bind(&mut pass, &group);
            pass.set_scissor_rect(0, 0, width, height);
            pass.draw(0..3, 0..1);
            drop(pass);
            encoder.copy_buffer_to_buffer(&results, 0, staging, 0, size);
        })
    }
}

fn decode((&ty, bytes): (&Type, &[u8; RESULT_BYTES])) -> Value {
    let words = bytes.as_chunks().0;
    Value::from_lanes(
        ty,
        std::array::from_fn(|lane| f32::from_le_bytes(words[lane])),
    )
}
