//! The game materials of `fixtures/gallery`. Every expected value is worked out by hand, with plain
//! images in place of the real ones. Gradient noise is 0 at whole coordinates.

use std::f32::consts::PI;
use std::io;
use std::path::Path;

use matdag::backend::cpu::{Evaluator, Point};
use matdag::{FileSystem, Image, Imported, Instance, Resolver, Source, Texels, Value};

use crate::common::{assert_near, files_under, fixture};

/// Serves one colour for each image, or `quad.png`: red and green above, blue and grey below.
struct PlainImages;

impl Resolver for PlainImages {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let texel = match path.file_stem().unwrap().to_str().unwrap() {
            "blades" | "stones" | "flames" | "arrow" => {
                return FileSystem.read(&fixture("quad.png"));
            }
            "sand" => [255, 255, 0, 102],
            "grass" => [0, 255, 0, 102],
            "rock" => [0, 0, 255, 102],
            "stones_height" => [102, 102, 102, 255],
            "room_right" => [255, 0, 255, 255],
            _ => [255; 4],
        };
        let image = Image::new(1, 1, Texels::U8(vec![texel])).unwrap();
        Ok(image.encode().unwrap())
    }
}

struct Case {
    material: &'static str,
    settings: &'static [(&'static str, &'static str)],
    /// Changes the default point, which faces a camera one unit away along +z.
    place: fn(&mut Point),
    expected: &'static [(&'static str, &'static [f32])],
}

const CASES: &[Case] = &[
    // The gust is 0.5 + 0.5 sin 30°, and the height 0.75: together 0.421875 of the wind.
    Case {
        material: "wind_foliage",
        settings: &[],
        place: |at| (at.uv, at.time) = ([0.25, 0.25], PI / 12.0),
        expected: &[
            ("position_offset", &[0.084375, 0.0, 0.0421875]),
            ("base_color", &[1.0, 0.0, 0.0, 1.0]),
            ("alpha_cutoff", &[0.4]),
        ],
    },
    // The ground is a quarter of the clarity down, and sin 3.5 is -0.35078.
    Case {
        material: "water",
        settings: &[],
        place: |at| (at.position, at.time) = ([0.5, 0.0, 0.0], 1.0),
        expected: &[
            ("base_color", &[0.075, 0.4325, 0.425, 0.4625]),
            ("position_offset", &[0.0, -0.0070157, 0.0]),
        ],
    },
    // Halfway through both blends, of layers that are equally high.
    Case {
        material: "terrain",
        settings: &[],
        place: |at| (at.position, at.normal) = ([0.0, 0.25, 0.0], [0.0, 0.7, 0.714143]),
        expected: &[
            ("base_color", &[0.25, 0.5, 0.5, 1.0]),
            ("roughness", &[0.825]),
        ],
    },
    // The ray sinks 0.6 of 0.06 and goes 0.75 times as far across, to between red and green.
    Case {
        material: "parallax_occlusion",
        settings: &[],
        place: |at| (at.uv, at.view) = ([0.473, 0.25], [-3.0, 0.0, 4.0]),
        expected: &[
            ("base_color", &[0.5, 0.5, 0.0, 1.0]),
            ("ambient_occlusion", &[0.4]),
        ],
    },
    // The noise of 0.5 is 0.0495 above the threshold, so the edge is 0.505.
    Case {
        material: "dissolve",
        settings: &[("dissolved", "0.5")],
        place: |_| {},
        expected: &[
            ("base_color", &[0.0495, 0.099, 0.2475, 1.0]),
            ("emissive", &[0.260151, 0.05203, 0.006504]),
        ],
    },
    // A quarter of the way from frame 1 to frame 2.
    Case {
        material: "flipbook",
        settings: &[("columns", "2"), ("rows", "2")],
        place: |at| (at.uv, at.time) = ([0.5, 0.5], 1.25 / 16.0),
        expected: &[("surface_color", &[0.0, 0.75, 0.25, 1.0])],
    },
    // Along x lies green, along y blue and along z red, weighted by the normal's squares.
    Case {
        material: "triplanar",
        settings: &[("sharpness", "2")],
        place: |at| (at.position, at.normal) = ([0.25, 0.75, 0.75], [0.48, 0.6, 0.64]),
        expected: &[("base_color", &[0.4096, 0.2304, 0.36, 1.0])],
    },
    // A cosine of 0.64 is in the second band of three.
    Case {
        material: "toon",
        settings: &[],
        place: |_| {},
        expected: &[
            ("surface_color", &[0.75, 0.313333, 0.1, 1.0]),
            ("outline", &[0.0]),
        ],
    },
    // The view's cosine of 0.28 is within the line's 0.3.
    Case {
        material: "toon",
        settings: &[],
        place: |at| at.view = [24.0, 0.0, 7.0],
        expected: &[
            ("surface_color", &[0.0, 0.0, 0.0, 1.0]),
            ("outline", &[1.0]),
        ],
    },
    // The ray goes on by a half, to (0.5, 0.5, -0.5): the green texel.
    Case {
        material: "decal",
        settings: &[],
        place: |at| at.position = [1.0 / 3.0, 1.0 / 3.0, 0.0],
        expected: &[("base_color", &[0.0, 1.0, 0.0, 0.8])],
    },
    // Halfway into the soft rim, and 0.5 of 0.6 in front of the scene.
    Case {
        material: "soft_particle",
        settings: &[],
        place: |at| at.uv = [0.5, 0.25],
        expected: &[("surface_color", &[0.64, 0.64, 0.72, 0.5 / 1.2])],
    },
    // Half a scan line gives 0.1, and the sweep is (15/16)^8 = 0.59672.
    Case {
        material: "hologram",
        settings: &[],
        place: |at| (at.position, at.view, at.time) = ([0.0, 2.0, 0.0], [0.0, 2.0, 1.0], 0.25),
        expected: &[
            ("surface_color", &[0.039836, 0.278852, 0.39836, 1.0]),
            ("position_offset", &[0.029836, 0.0, 0.0]),
        ],
    },
    // Both maps tilt towards (1, 1, 1). Twice that angle has the cosine -1/3.
    Case {
        material: "detail_normals",
        settings: &[],
        place: |_| {},
        expected: &[("normal", &[2.0 / 3.0, 2.0 / 3.0, -1.0 / 3.0])],
    },
    // Through the middle of a dim room's window, onto the middle of its right wall.
    Case {
        material: "interior",
        settings: &[],
        place: |at| (at.uv, at.view) = ([0.25, 0.25], [-1.0, 0.0, 1.0]),
        expected: &[("emissive", &[0.5, 0.0, 0.5]), ("roughness", &[0.05])],
    },
    // 0.48 of the snow lies here, and 0.1 - 0.04 * 1.1 is 0.78 of the way from -0.1 to 0.1.
    Case {
        material: "snow_cover",
        settings: &[],
        place: |at| at.normal = [0.0, 0.28, 0.96],
        expected: &[
            ("base_color", &[0.702, 0.7254, 1.0, 1.0]),
            ("position_offset", &[0.0, 0.0192, 0.0]),
        ],
    },
];

impl Case {
    fn instance(&self) -> Instance {
        let path = fixture(&format!("gallery/{}.json", self.material));
        let imported = matdag::import(&Source::open(path).unwrap(), &Default::default());
        let Imported {
            mut dag, warnings, ..
        } = imported.unwrap();
        assert!(warnings.is_empty(), "{warnings:?}");
        for (name, value) in self.settings {
            dag.set_default_from_text(name, value).unwrap();
        }
        let material = matdag::compile(&dag, &Default::default()).unwrap();
        Instance::new(material).with_image_folder(fixture("gallery"))
    }

    fn point(&self) -> Point {
        let mut point = Point::default();
        (self.place)(&mut point);
        point
    }

    fn check(&self, instance: &Instance, values: &[Value], tolerance: f32) {
        println!("{}", self.material);
        for (name, expected) in self.expected {
            let at = instance
                .variant()
                .ir()
                .result_names()
                .position(|own| own == *name);
            let found = Vec::from_iter(values[at.unwrap()].components());
            assert_near(&found, expected, tolerance);
        }
    }
}

fn on_the_cpu(instance: &Instance, images: &dyn Resolver, points: &[Point]) -> Vec<Vec<Value>> {
    let material = instance.to_material();
    let mut evaluator = Evaluator::new(material.ir());
    assert!(
        evaluator
            .load_images(&fixture("gallery"), images)
            .is_empty()
    );
    let values = evaluator.evaluate(points);
    (0..points.len())
        .map(|at| values.at(at).collect())
        .collect()
}

#[test]
fn each_material_gives_its_value() {
    for case in CASES {
        let instance = case.instance();
        let values = on_the_cpu(&instance, &PlainImages, &[case.point()]);
        case.check(&instance, &values[0], 1e-5);
    }
    let mut files = files_under(&fixture("gallery"), "json");
    files.retain(|file| file.parent().unwrap().ends_with("gallery"));
    assert_eq!(files.len(), 14);
    for file in files {
        let name = file.file_stem().unwrap();
        assert!(CASES.iter().any(|case| name == case.material), "{file:?}");
    }
}

/// `shader::corpus` puts every fixture before the other targets and Tint.
#[test]
#[cfg(feature = "naga")]
fn each_material_passes_naga_and_has_its_images() {
    for case in CASES {
        let instance = case.instance();
        instance.variant().shader().validate().unwrap();
        on_the_cpu(&instance, &FileSystem, &[]);
    }
}

#[test]
#[cfg(feature = "gpu")]
#[ignore = "needs a GPU adapter"]
fn the_gpu_gives_those_values_and_agrees_on_the_real_images() {
    use matdag::runtime::{Gpu, Runtime};
    // Vulkan lets a device decode and filter 8-bit texels with about that precision.
    const TEXEL: f32 = 1.0 / 255.0;

    let gpu = Gpu::headless().unwrap();
    let mut real = Runtime::new(gpu.device(), gpu.queue());
    let plain = Runtime::new(gpu.device(), gpu.queue());
    let mut plain = plain.with_resolver(std::sync::Arc::new(PlainImages));
    let mut random = fastrand::Rng::with_seed(14);
    let mut random_point = |_| {
        let mut point = Point::at_uv([random.f32(), random.f32()]);
        let (sin, cos) = (random.f32() * 1.5).sin_cos();
        point.position = [random.f32(), random.f32(), random.f32()];
        (point.normal, point.view, point.time) = ([0.0, sin, cos], [1.0, 3.0, 4.0], random.f32());
        point
    };
    let points = Vec::from_iter((0..32).map(&mut random_point));
    for case in CASES {
        let instance = case.instance();
        let values = plain.evaluate(&instance, &[case.point()]).unwrap();
        case.check(&instance, &values[0], TEXEL);

        let on_the_gpu = real.evaluate(&instance, &points).unwrap();
        let lanes = |all: &[Value]| Vec::from_iter(all.iter().flat_map(Value::components));
        for (gpu, cpu) in on_the_gpu
            .iter()
            .zip(on_the_cpu(&instance, &FileSystem, &points))
        {
            // Blending by height multiplies a texel's error by five, twice.
            assert_near(&lanes(gpu), &lanes(&cpu), 5.0 * TEXEL);
        }
    }
    assert!(real.take_warnings().is_empty());
}
