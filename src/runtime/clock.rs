//! The device's own clock, which leaves out submitting and waiting.

use std::time::Duration;

use wgpu::BufferUsages;

use super::{Canvas, Gpu, device};
use crate::diagnostic::{Code, Diagnostic};

/// A timestamp at the start, and one at the end.
const QUERIES: u32 = 2;
const BYTES: u64 = (QUERIES * wgpu::QUERY_SIZE) as u64;

#[derive(Debug)]
pub(super) struct Clock {
    gpu: Gpu,
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
}

impl Clock {
    pub fn new(gpu: &Gpu) -> Result<Clock, Diagnostic> {
        let device = gpu.device();
        if !device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            let message = format!("{} has no timestamp queries", gpu.name());
            return Err(Diagnostic::error(Code::Device, message));
        }
        let usage = BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC;
        device::checked(device, || Clock {
            gpu: gpu.clone(),
            queries: device.create_query_set(&wgpu::QuerySetDescriptor {
                label: Some("matdag"),
                ty: wgpu::QueryType::Timestamp,
                count: QUERIES,
            }),
            resolved: device::buffer(device, BYTES, usage),
        })
    }

    /// The mean time of `passes` passes in one submission, each of which clears and draws.
    ///
    /// They are passes, and not layers of one, since a GPU with tiles shades only the top layer.
    pub fn time(
        &self,
        canvas: &Canvas,
        passes: u32,
        record: impl Fn(&mut wgpu::RenderPass<'_>),
    ) -> Result<Duration, Diagnostic> {
        let (device, queue) = (self.gpu.device(), self.gpu.queue());
        let bytes = device::read_back(device, queue, BYTES, |encoder, staging| {
            for pass in 1..=passes {
                let (is_first, is_last) = (pass == 1, pass == passes);
                let timestamps = (is_first || is_last).then(|| wgpu::RenderPassTimestampWrites {
                    query_set: &self.queries,
                    beginning_of_pass_write_index: is_first.then_some(0),
                    end_of_pass_write_index: is_last.then_some(1),
                });
                record(&mut canvas.begin(encoder, timestamps));
            }
            encoder.resolve_query_set(&self.queries, 0..QUERIES, &self.resolved, 0);
            encoder.copy_buffer_to_buffer(&self.resolved, 0, staging, 0, BYTES);
        })?;
        let [start, end] = [0, 1].map(|at| u64::from_le_bytes(bytes.as_chunks().0[at]));
        let nanoseconds =
            end.saturating_sub(start) as f64 * f64::from(queue.get_timestamp_period());
        Ok(Duration::from_nanos(
            (nanoseconds / f64::from(passes)) as u64,
        ))
    }
}
