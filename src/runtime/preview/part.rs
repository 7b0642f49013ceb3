//! One mesh in one material, ready to draw.

use wgpu::util::{BufferInitDescriptor, DeviceExt};

use super::stage::Stage;
use super::subject::Subject;
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::instance::Instance;
use crate::limits;
use crate::material::{Domain, Port};
use crate::runtime::{
    Canvas, Draw, Environment, GpuInstance, Mesh, Pass, Runtime, Scene, bytes_of,
};

/// A vertex of a part's second buffer has a vector for each named attribute.
static NAMED: [wgpu::VertexAttribute; limits::NAMED_ATTRIBUTES] = wgpu::vertex_attr_array![
    9 => Float32x4, 10 => Float32x4, 11 => Float32x4, 12 => Float32x4, 13 => Float32x4, 14 => Float32x4, 15 => Float32x4
];

/// For a material that leaves no room for another texture.
const EVEN_SKY: &str =
    "fn environment_blurred(direction: vec3f, roughness: f32) -> vec3f { return vec3f(0.4); }\n";

/// What gives a pixel its colour.
#[derive(Clone, Copy)]
pub(super) enum Shading<'a> {
    /// The material's own lighting, which it must have, and the WGSL that calls it.
    Lit(&'a Stage, &'a str),
    /// The body of a function of `in` and `surface`.
    Plain(&'a str),
}

pub(super) struct Part {
    draw: Draw,
    view_group: u32,
    object: usize,
    groups: Vec<(u32, wgpu::BindGroup)>,
    mesh: Mesh,
    named: Option<wgpu::Buffer>,
    /// Parts are drawn in this order.
    pub order: (bool, i32, std::cmp::Reverse<u64>),
}

impl Part {
    /// The subject's mesh at `index`, which is also that of its object in `scene`.
    pub fn new(
        runtime: &mut Runtime,
        (canvas, scene): (&Canvas, &Scene),
        (subject, index): (&Subject<'_>, usize),
        instance: &Instance,
        shading: Shading<'_>,
    ) -> Result<Part, Error> {
        let (program, mesh) = (instance.variant().ir(), &subject.meshes[index]);
        if program.domain() != Domain::Surface {
            return Err(
                Diagnostic::error(Code::Unsupported, "a lambda has no surface to draw").into(),
            );
        }
        let view_group = instance.shader().layout().view_group;
        let mut pass = canvas.pass(scene);
        pass.vertex_buffers = vec![Mesh::FULL_LAYOUT];
        pass.groups.clear();
        pass = pass.with_group(view_group, scene.layout());
        if mesh.double_sided {
            pass.primitive.cull_mode = None;
        }
        if mesh.is_mirrored() {
            pass.primitive.front_face = wgpu::FrontFace::Cw;
        }
        let groups = add_host(&mut pass, runtime, instance, shading);
        let named = add_attributes(&mut pass, &runtime.device, instance, mesh);
        let pass = runtime.add_pass(pass);
        let draw = runtime.prepare(&mut GpuInstance::new(instance.clone()), pass)?;

        // The bits of a positive float sort as it does.
        let far_first = |triangle: &[u32; 3]| {
            let corners =
                triangle.map(|vertex| subject.distance(index, mesh.positions[vertex as usize]));
            std::cmp::Reverse(corners.iter().sum::<f64>().to_bits())
        };
        let (properties, mut triangles) = (program.properties(), mesh.triangles.clone());
        let blends = properties.blend_mode.blends();
        if blends {
            triangles.sort_by_cached_key(far_first);
        }
        let middle = triangles.get(triangles.len() / 2).map(far_first);
        let vertices = Vec::from_iter((0..mesh.positions.len()).map(|at| mesh.vertex(at)));
        let upload = || Mesh::full(&runtime.device, &vertices, &triangles);
        Ok(Part {
            draw,
            view_group,
            object: index,
            groups,
            mesh: crate::runtime::device::checked(&runtime.device, upload)?,
            named,
            order: (
                blends,
                properties.render_state.sort_order,
                middle.unwrap_or_default(),
            ),
        })
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>, scene: &Scene) {
        self.draw.bind(pass);
        scene.bind(pass, self.view_group, self.object);
        for (index, group) in &self.groups {
            pass.set_bind_group(*index, group, &[]);
        }
        if let Some(named) = &self.named {
            pass.set_vertex_buffer(1, named.slice(..));
        }
        self.mesh.draw(pass);
    }
}

/// Gives the pass its WGSL, and returns the further bind groups that this needs.
fn add_host(
    pass: &mut Pass,
    runtime: &mut Runtime,
    instance: &Instance,
    shading: Shading<'_>,
) -> Vec<(u32, wgpu::BindGroup)> {
    let (layout, program) = (instance.shader().layout(), instance.variant().ir());
    let mut groups = Vec::new();
    let mut add_group = |group_layout: &wgpu::BindGroupLayout, group: &wgpu::BindGroup| {
        let is_free = |&at: &u32| {
            at != layout.material_group && pass.groups.get(at as usize).is_none_or(Option::is_none)
        };
        let index = (0..).find(is_free).expect("few groups are taken");
        *pass = pass.clone().with_group(index, group_layout);
        groups.push((index, group.clone()));
        index
    };
    let shade = match shading {
        Shading::Plain(body) => {
            format!(
                "fn preview_shade(in: $MaterialInput, surface: $MaterialSurface) -> vec4f {{ {body} }}"
            )
        }
        Shading::Lit(stage, shade) => {
            let (environment, limits) = (&stage.lights.environment, runtime.device.limits());
            let has_room = layout.textures.len()
                < limits.max_sampled_textures_per_shader_stage as usize
                && layout.samplers.len() < limits.max_samplers_per_shader_stage as usize;
            let sky = if has_room {
                Environment::lookup(add_group(environment.layout(), environment.bind_group()))
            } else {
                let name = &program.properties().name;
                let message =
                    format!("`{name}` takes all the device's textures, so its sky is an even grey");
                runtime
                    .textures
                    .warnings
                    .push(Diagnostic::warning(Code::ResourceLimit, message));
                EVEN_SKY.into()
            };
            sky + &Stage::wgsl(add_group(&stage.layout, stage.bind_group())) + shade
        }
    };
    let depth_line = if program.port(Port::DepthOffset).is_some() {
        "\n"
    } else {
        "\n//"
    };
    let entry_points = include_str!("entry_points.wgsl")
        .replace("\n?", depth_line)
        .replace("$VIEW_GROUP", &layout.view_group.to_string());
    pass.host = Some((entry_points + &shade).replace('$', instance.shader().prefix()));
    groups
}

/// Gives the pass a vertex buffer with the named attributes that the material reads and the mesh has.
fn add_attributes(
    pass: &mut Pass,
    device: &wgpu::Device,
    instance: &Instance,
    mesh: &crate::mesh::Mesh,
) -> Option<wgpu::Buffer> {
    let wanted = instance.shader().layout().attributes.iter();
    let found = wanted.filter_map(|attribute| {
        let name = &instance.material().parameters()[attribute.parameter.index()].name;
        Some((name, mesh.attribute(name)?, instance.value(name.as_str())?))
    });
    let found = Some(Vec::from_iter(found))
        .filter(|found| !found.is_empty() && !mesh.positions.is_empty())?;
    let locations = found.iter().zip(&NAMED);
    (pass.attributes)
        .extend(locations.map(|((name, ..), at)| (name.to_string(), at.shader_location)));
    pass.vertex_buffers.push(wgpu::VertexBufferLayout {
        array_stride: 16 * found.len() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &NAMED[..found.len()],
    });
    let vertex = |at: usize| {
        found
            .iter()
            .flat_map(move |(_, values, default)| values[at].filling(*default))
    };
    Some(device.create_buffer_init(&BufferInitDescriptor {
        label: Some("matdag"),
        contents: &bytes_of((0..mesh.positions.len()).flat_map(vertex)),
        usage: wgpu::BufferUsages::VERTEX,
    }))
}
