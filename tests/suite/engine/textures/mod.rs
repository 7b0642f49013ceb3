//! Textures of every shape and every way to read them, with values worked out by hand. The CPU
//! and the GPU get the same cases.

mod containers;
mod sampling;
mod settings;
mod tiles;

use std::path::Path;

use matdag::backend::cpu::{Evaluator, Point};
use matdag::{FileSystem, Image, Instance, Source, Texels};
use serde_json::{Value as Json, json};

use crate::common::compile_source;

/// A node on the texture `t` and the sampler `s`, which reads its numbers from `at`.
struct Case {
    texture: Json,
    sampler: Json,
    node: Json,
    /// `at`, and the lanes that the node starts with there.
    values: Vec<([f32; 4], Vec<f32>)>,
}

impl Case {
    /// `arguments` are pairs of a name and a swizzle of `at`, such as `uv=xy layer=z`.
    fn new(texture: Json, op: &str, arguments: &str) -> Case {
        let mut node = json!({ "op": op, "texture": "t" });
        if op.starts_with("sample") {
            node["sampler"] = json!("s");
        }
        for (name, lanes) in arguments.split(' ').filter_map(|x| x.split_once('=')) {
            node[name] = json!(format!("at.{lanes}"));
        }
        Case {
            texture,
            sampler: json!({ "type": "sampler" }),
            node,
            values: Vec::new(),
        }
    }

    fn with(mut self, key: &str, value: impl Into<Json>) -> Case {
        self.sampler[key] = value.into();
        self
    }

    /// The values are in 255ths.
    fn at(self, at: &[f32], bytes: &[f32]) -> Case {
        self.exactly(at, &Vec::from_iter(bytes.iter().map(|x| x / 255.0)))
    }

    fn exactly(mut self, at: &[f32], lanes: &[f32]) -> Case {
        let at = std::array::from_fn(|lane| at.get(lane).copied().unwrap_or(0.0));
        self.values.push((at, lanes.to_vec()));
        self
    }

    fn instance(&self, folder: &Path) -> Instance {
        let color = match self.node["op"].as_str().unwrap() {
            "texture2d_size" | "texture_cube_size" => "node.xyyy",
            "texture2d_array_size" | "texture3d_size" => "node.xyzz",
            _ => "node",
        };
        let asset = json!({
            "version": 1,
            "parameters": { "t": self.texture, "s": self.sampler },
            "nodes": { "at": { "op": "vertex_color" }, "node": self.node },
            "outputs": { "surface_color": color },
        });
        let source = Source::from_text("case.json", asset.to_string());
        // By way of a cooked file, so that it is tested too.
        let cooked = compile_source(&source).to_cooked();
        Instance::new(matdag::CompiledMaterial::from_cooked(&cooked).unwrap())
            .with_image_folder(folder)
    }

    fn points(&self) -> Vec<Point> {
        let point = |&(color, _): &([f32; 4], _)| {
            let mut point = Point::default();
            point.color = color;
            point
        };
        self.values.iter().map(point).collect()
    }

    #[track_caller]
    fn compare(&self, got: impl Iterator<Item = matdag::Value>, tolerance: f32) {
        for (got, (at, wanted)) in got.zip(&self.values) {
            let near = (got.components().zip(wanted)).all(|(a, b)| (a - b).abs() <= tolerance);
            let Case { node, texture, .. } = self;
            assert!(
                near,
                "{node} of {texture} at {at:?} is {got}, not {wanted:?}"
            );
        }
    }

    /// Gives the warnings.
    #[track_caller]
    fn check_cpu(&self, folder: &Path) -> String {
        let mut evaluator = Evaluator::new(self.instance(folder).variant().ir());
        let warnings = evaluator.load_images(folder, &FileSystem);
        let values = evaluator.evaluate(&self.points());
        self.compare((0..self.values.len()).map(|at| values.get(at, 0)), 1e-5);
        Vec::from_iter(warnings.iter().map(|x| x.message())).join("\n")
    }

    /// A GPU filters with weights of 8 bits, and may round the result to as many.
    #[cfg(feature = "gpu")]
    #[track_caller]
    fn check_gpu(&self, runtime: &mut matdag::runtime::Runtime, folder: &Path) {
        let rows = runtime.evaluate(&self.instance(folder), &self.points());
        self.compare(rows.unwrap().into_iter().map(|row| row[0]), 1.5 / 255.0);
    }
}

/// Writes a grey PNG.
fn grey(folder: &Path, name: &str, width: u32, texels: &[u8]) {
    let height = texels.len() as u32 / width;
    let texels = Texels::U8(texels.iter().map(|&x| [x, x, x, 255]).collect());
    let bytes = Image::new(width, height, texels).unwrap().encode().unwrap();
    std::fs::write(folder.join(name), bytes).unwrap();
}
