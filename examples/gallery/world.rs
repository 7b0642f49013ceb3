//! What stands where: a lawn between a lake and hills.

use std::collections::BTreeMap;
use std::f32::consts::{FRAC_PI_2, PI};
use std::path::Path;

use matdag::backend::cpu::Point;
use matdag::runtime::{Camera, GpuInstance, GpuObject, Mesh, Object, wgpu};
use matdag::{Error, Instance, Value};

/// The height of the lawn above the lake.
const LAWN: f32 = 0.6;
const TO_SUN: [f32; 3] = [-0.64, 0.6, 0.48];

pub struct Thing {
    pub material: &'static str,
    pub mesh: Mesh,
    pub place: Object,
    /// Its own values for parameters of object scope.
    pub values: GpuObject,
}

pub struct World {
    pub camera: Camera,
    pub sun: Camera,
    pub globals: Vec<(&'static str, Value)>,
    /// One instance of each, however many things wear it.
    pub materials: BTreeMap<&'static str, GpuInstance>,
    pub things: Vec<Thing>,
}

impl World {
    pub fn new(device: &wgpu::Device) -> Result<World, Error> {
        let things = things(device)?;
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/gallery");
        let mut materials = BTreeMap::new();
        for &Thing { material, .. } in &things {
            if !materials.contains_key(material) {
                let (instance, _) = Instance::open(folder.join(material).with_extension("json"))?;
                materials.insert(material, GpuInstance::new(instance));
            }
        }
        let mut camera = Camera::looking_at([0.0, 5.2, 11.6], [0.0, 0.75, 0.0], 0.56, 2.0);
        let mut sun = sun();
        (camera.time, sun.time) = (1.3, 1.3);
        Ok(World {
            camera,
            sun,
            globals: vec![
                ("sun", TO_SUN.into()),
                ("wind", [0.3, 0.0, 0.1].into()),
                ("snowfall", 0.5.into()),
            ],
            materials,
            things,
        })
    }

    pub fn blends(&self, thing: &Thing) -> bool {
        let material = self.materials[thing.material].material();
        material.properties().blend_mode.blends()
    }

    /// By the materials' order, and then from far to near.
    pub fn sort(&mut self) {
        let order = |thing: &Thing| {
            self.materials[thing.material]
                .material()
                .properties()
                .draw_order()
        };
        let z = |thing: &Thing| thing.place.position[2];
        (self.things).sort_by(|a, b| order(a).cmp(&order(b)).then(z(a).total_cmp(&z(b))));
    }
}

fn things(device: &wgpu::Device) -> Result<Vec<Thing>, Error> {
    let (quad, ball) = (Mesh::plane(device), Mesh::sphere(device));
    let land = sheet(device, [-32.0, -34.0, 32.0, 8.0], [256, 168], ground);
    let lake = sheet(device, [-9.0, 0.5, 9.0, 7.0], [72, 26], |_, _| 0.0);
    let mut things = Vec::new();
    let mut add = |material, mesh: &Mesh, place| {
        things.push(Thing {
            material,
            mesh: mesh.clone(),
            place,
            values: GpuObject::default(),
        });
    };
    add("terrain", &land, Object::default());
    add("water", &lake, Object::at([0.0, 0.0, 0.0], 1.0));

    // A house with windows on two sides, under a flat roof, and a wall with an arrow on it.
    let (turn, [x, z]) = (0.5, [-4.3, -3.2]);
    for side in 0..4 {
        let turn = turn + side as f32 * FRAC_PI_2;
        let (east, south) = turn.sin_cos();
        add(
            "interior",
            &quad,
            standing(
                [x + 1.3 * east, LAWN + 1.3, z + 1.3 * south],
                [1.3; 3],
                turn,
            ),
        );
    }
    let mut roof = standing([x, LAWN + 2.6, z], [1.3; 3], turn);
    roof.axes = [roof.axes[0], roof.axes[2].map(|x| -x), roof.axes[1]];
    add("triplanar", &quad, roof);
    for along in [-1.0, 1.0] {
        let (east, south) = (0.9 + along * 0.35_f32.cos(), -3.0 + along * 0.35_f32.sin());
        add(
            "parallax_occlusion",
            &quad,
            standing([east, LAWN + 1.0, south], [1.0; 3], -0.35),
        );
    }
    add(
        "decal",
        &quad,
        standing([0.85, LAWN + 1.2, -2.9], [0.7; 3], -0.35),
    );

    for (material, x) in [
        ("triplanar", -4.2),
        ("detail_normals", -2.85),
        ("toon", -1.5),
        ("hologram", -0.15),
    ] {
        add(
            material,
            &ball,
            standing([x, LAWN + 0.55, 0.6], [0.55; 3], 0.0),
        );
    }
    for (at, size) in [
        ([5.2, 1.0, -3.2], [1.5, 1.5, 1.2]),
        ([6.7, 0.7, -2.0], [0.9, 0.7, 0.8]),
        ([3.4, -0.1, 3.0], [0.75, 0.6, 0.6]),
    ] {
        add("snow_cover", &ball, standing(at, size, 0.4));
    }

    add(
        "triplanar",
        &ball,
        standing([-1.5, LAWN, -2.0], [0.6, 0.35, 0.6], 0.0),
    );
    add(
        "flipbook",
        &quad,
        standing([-1.5, LAWN + 1.05, -1.9], [0.6, 0.8, 1.0], 0.0),
    );
    for (x, y, z, size) in [
        (-4.4, 0.3, 2.6, 1.0),
        (-3.4, 0.2, 2.9, 0.8),
        (-1.4, 2.5, -2.1, 0.55),
        (-1.1, 3.1, -2.3, 0.7),
    ] {
        add("soft_particle", &quad, standing([x, y, z], [size; 3], 0.0));
    }
    for (x, z, size) in [
        (-5.6, 0.9, 0.6),
        (-6.1, -0.4, 0.75),
        (5.4, 1.0, 0.65),
        (6.1, 0.1, 0.8),
        (3.3, -1.6, 0.7),
        (-6.6, -2.2, 0.6),
    ] {
        for turn in [0.2, 0.2 + PI / 3.0, 0.2 - PI / 3.0] {
            add(
                "wind_foliage",
                &quad,
                standing([x, ground(x, z) + size, z], [size; 3], turn),
            );
        }
    }

    for (x, dissolved) in [(1.2, 0.4), (2.55, 0.52), (3.9, 0.64)] {
        let mut values = GpuObject::default();
        values.set("dissolved", dissolved)?;
        things.push(Thing {
            material: "dissolve",
            mesh: ball.clone(),
            place: standing([x, LAWN + 0.55, 0.6], [0.55; 3], 0.0),
            values,
        });
    }
    Ok(things)
}

/// An object that is scaled, and turned about the vertical.
fn standing(position: [f32; 3], [x, y, z]: [f32; 3], turn: f32) -> Object {
    let mut object = Object::at(position.map(f64::from), 1.0);
    let (sine, cosine) = turn.sin_cos();
    object.axes = [
        [x * cosine, 0.0, -x * sine],
        [0.0, y, 0.0],
        [z * sine, 0.0, z * cosine],
    ];
    object
}

fn ground(x: f32, z: f32) -> f32 {
    let ramp = |from: f32, to: f32, at: f32| {
        let t = ((at - from) / (to - from)).clamp(0.0, 1.0);
        t * t * (3.0 - 2.0 * t)
    };
    let waves =
        |scale: f32| (x * scale + 1.7 * (z * scale * 0.8).sin()).sin() * (z * scale + 0.6).cos();
    let lake = 3.0 * ramp(1.0, 5.4, z + 0.3 * (x * 0.8).sin());
    let hills =
        ramp(-4.5, -13.0, z) * (1.0 + 1.3 * waves(0.45) + 0.45 * waves(1.3) + 0.12 * waves(3.1));
    LAWN - lake + hills.max(-0.2)
}

/// A height field over a rectangle: its west, north, east and south.
fn sheet(
    device: &wgpu::Device,
    bounds: [f32; 4],
    quads: [u32; 2],
    height: fn(f32, f32) -> f32,
) -> Mesh {
    let [west, north, east, south] = bounds;
    Mesh::grid(device, quads, |u, v| {
        let (x, z) = (west + u * (east - west), north + v * (south - north));
        let y = height(x, z);
        let mut point = Point::at_uv([u, v]);
        point.position = [x, y, z];
        point.normal = unit([y - height(x + 0.01, z), 0.01, y - height(x, z + 0.01)]);
        point
    })
}

/// An orthographic camera that sees the lawn from the sun.
fn sun() -> Camera {
    let (radius, distance) = (12.0, 30.0);
    let [x, y, z] = TO_SUN;
    let right = unit([z, 0.0, -x]);
    let up = [y * right[2], z * right[0] - x * right[2], -y * right[0]];
    let [a, b, c] = [0, 1, 2].map(|axis| {
        [
            right[axis] / radius,
            up[axis] / radius,
            -TO_SUN[axis] / (2.0 * distance),
            0.0,
        ]
    });
    Camera::new(
        TO_SUN.map(|x| f64::from(x * distance)),
        [a, b, c, [0.0, 0.0, 0.0, 1.0]],
    )
}

fn unit([x, y, z]: [f32; 3]) -> [f32; 3] {
    [x, y, z].map(|lane| lane / x.hypot(y).hypot(z))
}
