//! The view and object data that the generated vertex stage reads.

use wgpu::BindingResource;

use super::{bytes_of, device};
use crate::op::vector::{cross, normalize};

const VIEW_BYTES: u64 = 96;
const OBJECT_BYTES: u64 = 64;

/// What fills a `MaterialView`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// The position in the world.
    pub position: [f64; 3],
    /// The columns of the projection times the camera's rotation, with no translation.
    pub view_projection: [[f32; 4]; 4],
    /// The time in seconds.
    pub time: f32,
    /// The frame number.
    pub frame: f32,
}

impl Camera {
    /// A camera with any projection, at time 0.
    pub fn new(position: [f64; 3], view_projection: [[f32; 4]; 4]) -> Camera {
        Camera {
            position,
            view_projection,
            time: 0.0,
            frame: 0.0,
        }
    }

    /// A perspective camera with +y up, and a vertical field of view in radians. It sees from a
    /// hundredth of the way to `target`, to infinity.
    pub fn looking_at(
        position: [f64; 3],
        target: [f64; 3],
        field_of_view: f32,
        aspect: f32,
    ) -> Camera {
        let [x, y, z] = offset(target, position);
        let forward = normalize([x, y, z, 0.0]);
        let right = if x == 0.0 && z == 0.0 {
            [1.0, 0.0, 0.0, 0.0]
        } else {
            normalize([-z, 0.0, x, 0.0])
        };
        let up = cross(right, forward);
        let focal = (field_of_view / 2.0).tan().recip();
        let [a, b, c] = [0, 1, 2].map(|axis| {
            [
                right[axis] * focal / aspect,
                up[axis] * focal,
                forward[axis],
                forward[axis],
            ]
        });
        let near = x.hypot(y).hypot(z) / 100.0;
        Camera::new(position, [a, b, c, [0.0, 0.0, -near, 0.0]])
    }

    /// The bytes of a `MaterialView`.
    pub fn uniforms(&self) -> Vec<u8> {
        let position = self.position.map(|x| x as f32);
        bytes_of(
            [
                self.view_projection.as_flattened(),
                &position,
                &[self.time, self.frame, 0.0, 0.0, 0.0],
            ]
            .concat(),
        )
    }
}

/// What fills a `MaterialObject`. The default is the identity.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Object {
    /// The position in the world.
    pub position: [f64; 3],
    /// Its x, y and z axes in the world: rotation, scale and shear.
    pub axes: [[f32; 3]; 3],
}

impl Default for Object {
    fn default() -> Object {
        Object::at([0.0; 3], 1.0)
    }
}

impl Object {
    /// An object that is moved and scaled evenly.
    pub fn at(position: [f64; 3], scale: f32) -> Object {
        Object {
            position,
            axes: [[scale, 0.0, 0.0], [0.0, scale, 0.0], [0.0, 0.0, scale]],
        }
    }

    /// The bytes of a `MaterialObject`, which is relative to the camera.
    pub fn uniforms(&self, camera: &Camera) -> Vec<u8> {
        let [x, y, z] = self.axes;
        bytes_of(
            [
                &x[..],
                &[0.0],
                &y,
                &[0.0],
                &z,
                &[0.0],
                &offset(self.position, camera.position),
                &[1.0],
            ]
            .concat(),
        )
    }
}

/// Subtracts before rounding, which keeps what is near the camera exact far from the origin.
fn offset(to: [f64; 3], from: [f64; 3]) -> [f32; 3] {
    [0, 1, 2].map(|axis| (to[axis] - from[axis]) as f32)
}

/// A bind group with a `MaterialView` at binding 0, and one of many `MaterialObject`s at binding 1.
#[derive(Debug)]
pub struct Scene {
    device: wgpu::Device,
    queue: wgpu::Queue,
    layout: wgpu::BindGroupLayout,
    /// The view and then the objects, each at a multiple of `stride`.
    buffer: wgpu::Buffer,
    bind_group: wgpu::BindGroup,
    stride: u32,
}

impl Scene {
    /// A scene with nothing in it.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Scene {
        Scene::with_room(device, queue, 1)
    }

    fn with_room(device: &wgpu::Device, queue: &wgpu::Queue, objects: usize) -> Scene {
        let entry = |binding, dynamic, size| {
            device::buffer_entry(
                binding,
                wgpu::ShaderStages::VERTEX_FRAGMENT,
                wgpu::BufferBindingType::Uniform,
                dynamic,
                size,
            )
        };
        let layout = device::group_layout(
            device,
            &[entry(0, false, VIEW_BYTES), entry(1, true, OBJECT_BYTES)],
        );
        let stride = (VIEW_BYTES as u32)
            .next_multiple_of(device.limits().min_uniform_buffer_offset_alignment);
        let buffer = device::buffer(
            device,
            u64::from(stride) * (1 + objects as u64),
            wgpu::BufferUsages::UNIFORM,
        );
        let part = |size| {
            BindingResource::Buffer(wgpu::BufferBinding {
                buffer: &buffer,
                offset: 0,
                size: wgpu::BufferSize::new(size),
            })
        };
        let bind_group = device::bind_group(
            device,
            &layout,
            [(0, part(VIEW_BYTES)), (1, part(OBJECT_BYTES))],
        );
        Scene {
            device: device.clone(),
            queue: queue.clone(),
            layout,
            buffer,
            bind_group,
            stride,
        }
    }

    /// The layout of the bind group.
    pub fn layout(&self) -> &wgpu::BindGroupLayout {
        &self.layout
    }

    /// Uploads the camera and the objects.
    pub fn update(&mut self, camera: &Camera, objects: &[Object]) {
        let mut bytes = camera.uniforms();
        for object in objects {
            bytes.resize(bytes.len().next_multiple_of(self.stride as usize), 0);
            bytes.extend(object.uniforms(camera));
        }
        if bytes.len() as u64 > self.buffer.size() {
            *self = Scene::with_room(&self.device, &self.queue, objects.len().next_power_of_two());
        }
        self.queue.write_buffer(&self.buffer, 0, &bytes);
    }

    /// Sets bind group `group` to the view and the object at this index.
    pub fn bind(&self, pass: &mut wgpu::RenderPass<'_>, group: u32, object: usize) {
        pass.set_bind_group(
            group,
            &self.bind_group,
            &[(1 + object as u32) * self.stride],
        );
    }
}
