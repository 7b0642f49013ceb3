//! The runtime's tables, fixed layouts and gradients, on a device.

use matdag::backend::cpu::{Evaluator, Point};
use matdag::backend::wgsl::{Binding, FixedLayout, Sampling};
use matdag::runtime::{Canvas, Gpu, GpuInstance, Pass, Place, Runtime, Tables, wgpu};
use matdag::{CompileOptions, Instance, Texels};

use super::{asset, options};
use crate::common::{assert_near, fixture};

/// The number of the instance in the draw holds both rows.
const HOST: &str = "
struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(flat) rows: u32,
}

@vertex
fn cover(@builtin(vertex_index) index: u32, @builtin(instance_index) rows: u32) -> Varyings {
    return Varyings(vec4f(f32(index & 2u) * 2.0 - 1.0, 1.0 - f32(index & 1u) * 4.0, 0.0, 1.0), rows);
}

@fragment
fn paint(own: Varyings) -> @location(0) vec4f {
    var in: MaterialInput;
    in.instance_row = own.rows / 256u;
    in.object_row = own.rows % 256u;
    let color = evaluate_material(in).base_color;
    return select(color, vec4f(), color.a < material_alpha_cutoff());
}";

const PAINT: &str = r#""blend_mode": "masked", "alpha_cutoff": "cut", "permutation_budget": 2,
    "parameters": {
        "red": { "type": "float", "default": 1 }, "cut": { "type": "float" }, "doubled": { "type": "static_switch" },
        "fade": { "type": "float", "scope": "object", "default": 2 }, "sun": { "type": "float", "scope": "global", "default": 1 },
        "map": { "type": "texture2d" } },
    "outputs": { "surface_color": { "expr": "[select(doubled, red * 2, red), fade, load_texture2d(map, texcoord0()).b * sun, red]" } }"#;

fn instance(members: &str, options: &CompileOptions) -> Instance {
    Instance::new(matdag::compile(&asset(members), options).unwrap())
}

fn table_options() -> CompileOptions {
    options(Binding::Table, Sampling::Implicit)
}

struct Rig {
    gpu: Gpu,
    runtime: Runtime,
    tables: Tables,
}

impl Rig {
    fn new() -> Rig {
        let gpu = Gpu::headless().unwrap();
        let runtime = Runtime::new(gpu.device(), gpu.queue());
        Rig {
            gpu,
            runtime,
            tables: Tables::default(),
        }
    }

    fn update(&mut self) -> matdag::runtime::Upload {
        self.runtime.update_tables(&mut self.tables).unwrap()
    }

    fn color(&mut self, place: Place) -> [f32; 4] {
        let canvas = Canvas::new(&self.gpu, 1, 1, Canvas::FLOAT).unwrap();
        let mut pass = Pass::new(&[Canvas::FLOAT]).with_host(HOST);
        pass.depth = canvas
            .pass(&matdag::runtime::Scene::new(
                self.gpu.device(),
                self.gpu.queue(),
            ))
            .depth;
        let pass = self.runtime.add_pass(pass);
        let draw = self
            .runtime
            .prepare_batch(&self.tables, place.batch, pass)
            .unwrap();
        let rows = place.instance_row * 256 + place.object_row;
        canvas
            .draw(|pass| {
                draw.bind(pass);
                pass.draw(0..3, rows..rows + 1);
            })
            .unwrap();
        match canvas.read().unwrap().texels() {
            Texels::F32(texels) => texels[0],
            _ => panic!("the canvas has floats"),
        }
    }

    fn color_of(&mut self, key: matdag::runtime::InstanceKey) -> [f32; 4] {
        self.color(self.tables.place(key).unwrap())
    }

    /// Makes `name` stand for a texture whose blue is this.
    fn add_texture(&mut self, name: &str, blue: f32) {
        let image = matdag::Image::new(1, 1, Texels::F32(vec![[0.0, 0.0, blue, 1.0]])).unwrap();
        let view = self
            .runtime
            .upload(&image, matdag::TextureEncoding::Linear)
            .unwrap();
        self.runtime.insert_texture(name, view);
    }
}

#[test]
fn stale_keys_and_other_bindings_are_refused() {
    let mut tables = Tables::default();
    let first = tables.insert(instance(PAINT, &table_options())).unwrap();
    let object = tables.insert_object(first).unwrap();
    assert!(
        tables
            .place(first)
            .unwrap_err()
            .to_string()
            .contains("update_tables")
    );
    let again = tables.remove(first).unwrap();
    tables.insert(again).unwrap();
    assert!(
        tables.get(first).is_err() && tables.edit(first).is_err() && tables.remove(first).is_err()
    );
    assert!(tables.insert_child(first).is_err() && tables.edit_object(object).is_err());
    assert!(tables.insert(instance(PAINT, &Default::default())).is_err());
}

#[test]
#[ignore = "needs a GPU adapter"]
fn an_edit_uploads_its_row_and_allocates_nothing() {
    let (mut rig, paint) = (Rig::new(), instance(PAINT, &table_options()));
    let keys = Vec::from_iter((0..100).map(|_| rig.tables.insert(paint.child()).unwrap()));
    assert!(rig.update().moved);
    assert_eq!(rig.update(), Default::default());
    assert_eq!(rig.tables.batches().len(), 1);

    let (red, row_size) = (
        paint.handle("red").unwrap(),
        paint.shader().layout().row_size(),
    );
    let spare = rig.gpu.device().create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 4096,
        usage: wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    });
    let bytes = vec![0; row_size as usize];
    // wgpu's lists grow now and then, so the least of a few tries counts.
    let least = |work: &mut dyn FnMut(u8)| {
        (2..9)
            .map(|at| allocation_counter::measure(|| work(at)).count_total)
            .min()
    };
    let of_wgpu = least(&mut |_| rig.gpu.queue().write_buffer(&spare, 0, &bytes));
    let of_an_edit = least(&mut |at| {
        rig.tables
            .edit(keys[40])
            .unwrap()
            .set(red, f32::from(at))
            .unwrap();
        let upload = rig.update();
        assert!(upload.bytes == row_size as usize && !upload.moved && !upload.rebound);
    });
    assert_eq!(of_an_edit, of_wgpu);
    assert_eq!(
        [39, 40, 41].map(|at| rig.color_of(keys[at])[0]),
        [1.0, 8.0, 1.0]
    );

    rig.tables.edit(keys[41]).unwrap().set("cut", 1.5).unwrap();
    let freed = rig.tables.place(keys[40]).unwrap();
    rig.tables.remove(keys[40]).unwrap();
    let newcomer = rig.tables.insert(paint).unwrap();
    rig.update();
    assert_eq!(rig.tables.place(newcomer).unwrap(), freed);
    assert_eq!(
        [newcomer, keys[41]].map(|key| rig.color_of(key)),
        [[1.0, 2.0, 1.0, 1.0], [0.0; 4]]
    );
}

#[test]
#[ignore = "needs a GPU adapter"]
fn objects_follow_their_instance_and_children_their_parent() {
    let mut rig = Rig::new();
    let parent = rig
        .tables
        .insert(instance(PAINT, &table_options()))
        .unwrap();
    let child = rig.tables.insert_child(parent).unwrap();
    let grandchild = rig.tables.insert_child(child).unwrap();
    let objects = [0, 1].map(|_| rig.tables.insert_object(grandchild).unwrap());
    rig.tables.edit(child).unwrap().set("red", 3.0).unwrap();
    rig.tables
        .edit_object(objects[0])
        .unwrap()
        .set("fade", 7.0)
        .unwrap();
    let colors = |rig: &mut Rig| {
        rig.update();
        objects.map(|key| rig.color(rig.tables.object_place(key).unwrap()))
    };
    assert_eq!(
        colors(&mut rig),
        [[3.0, 7.0, 1.0, 3.0], [3.0, 2.0, 1.0, 3.0]]
    );

    rig.tables
        .edit(parent)
        .unwrap()
        .set("doubled", true)
        .unwrap();
    rig.runtime.set_global("sun", 0.5).unwrap();
    assert_eq!(
        colors(&mut rig),
        [[6.0, 7.0, 0.5, 3.0], [6.0, 2.0, 0.5, 3.0]]
    );

    let reloaded = instance(
        &PAINT.replace("red), fade", "red), -fade"),
        &table_options(),
    );
    rig.tables
        .edit(parent)
        .unwrap()
        .replace_material(reloaded.material().clone());
    assert_eq!(
        colors(&mut rig),
        [[6.0, -7.0, 0.5, 3.0], [6.0, -2.0, 0.5, 3.0]]
    );
    assert_eq!(rig.tables.batches().len(), 1);

    let renamed = instance(&PAINT.replace("red", "rose"), &table_options());
    rig.tables
        .edit(parent)
        .unwrap()
        .replace_material(renamed.material().clone());
    assert_eq!(colors(&mut rig)[1], [2.0, 2.0, 0.5, 1.0]);
    assert!(rig.runtime.take_warnings()[0].message().contains("`red`"));

    rig.tables
        .edit_object(objects[0])
        .unwrap()
        .set("fade", true)
        .unwrap();
    assert!(rig.runtime.update_tables(&mut rig.tables).is_err());
    assert_eq!(colors(&mut rig)[0][1], 7.0);
}

#[test]
#[ignore = "needs a GPU adapter"]
fn textures_part_batches_unless_they_are_indexed() {
    for (texture_sets, batches) in [(0, 3), (2, 2), (8, 1)] {
        let (mut rig, mut options) = (Rig::new(), table_options());
        options.texture_sets = texture_sets;
        let paint = instance(PAINT, &options);
        let blues = [0.25, 0.5, 0.25, 0.75];
        let keys = blues.map(|blue: f32| {
            let mut own = paint.child();
            own.set_texture("map", blue.to_string()).unwrap();
            rig.add_texture(&blue.to_string(), blue);
            rig.tables.insert(own).unwrap()
        });
        if texture_sets > 0 && !rig.runtime.has_texture_sets() {
            let refusal = rig.runtime.update_tables(&mut rig.tables).unwrap_err();
            assert!(refusal.to_string().contains("no binding arrays"));
            continue;
        }
        rig.update();
        assert_eq!(rig.tables.batches().len(), batches);
        assert_eq!(keys.map(|key| rig.color_of(key)[2]), blues);
        rig.add_texture("0.5", 0.125);
        assert!(rig.update().rebound);
        assert_eq!(
            keys.map(|key| rig.color_of(key)[2]),
            [0.25, 0.125, 0.25, 0.75]
        );
    }
}

#[test]
#[ignore = "needs a GPU adapter"]
fn every_choice_of_options_gives_the_values_of_the_cpu() {
    let mut runtime = Rig::new().runtime;
    let points = [[0.3, 0.6], [0.8, 0.1]].map(Point::at_uv);
    for binding in [Binding::Uniform, Binding::Table] {
        let mut options = options(binding, Sampling::Gradient);
        options.fixed_layout = Some(FixedLayout::default());
        let mut layouts = Vec::new();
        for name in [
            "bumpy.json",
            "unlit.json",
            "gallery/dissolve.json",
            "gallery/wind_foliage.json",
            "gallery/parallax_occlusion.json",
        ] {
            let dag = matdag::import(
                &matdag::Source::open(fixture(name)).unwrap(),
                &Default::default(),
            )
            .unwrap()
            .dag;
            let folder = fixture(name).with_file_name("");
            let own =
                Instance::new(matdag::compile(&dag, &options).unwrap()).with_image_folder(&folder);
            let mut evaluator = Evaluator::new(own.variant().ir());
            assert!(
                evaluator
                    .load_images(&folder, &matdag::FileSystem)
                    .is_empty()
            );
            let (wanted, rows) = (
                evaluator.evaluate(&points),
                runtime.evaluate(&own, &points).unwrap(),
            );
            let wanted = Vec::from_iter(
                (0..points.len())
                    .flat_map(|at| wanted.at(at))
                    .flat_map(|x| x.components()),
            );
            assert_near(
                &Vec::from_iter(rows.iter().flatten().flat_map(|x| x.components())),
                &wanted,
                0.02,
            );
            layouts.push(runtime.bind_group_layout(own.shader().layout()));
            runtime.bind_group(&mut GpuInstance::new(own)).unwrap();
        }
        layouts.dedup();
        assert_eq!(layouts.len(), 1);
    }
}
