//! Either compiler's code for a pattern, completed to a fragment shader.

use std::process::Command;

use matdag::backend::wgsl::ShaderHash;
use matdag::{CompileOptions, ImportOptions, Instance, Source};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use shadewire::{Reflection, Value};

use super::patterns::MATERIAL;
use crate::Result;
use crate::documents::Document;

pub const HOST: &str = include_str!("host.wgsl");

const OUR_PAINT: &str = "
    var in: MaterialInput;
    in.position = host.position;
    in.object_position = host.position;
    in.normal = host.normal;
    in.object_normal = host.normal;
    in.tangent = host.tangent;
    in.object_tangent = host.tangent;
    in.uv0 = host.uv;
    in.uv1 = host.uv;
    in.color = host.color;
    in.view_direction = host.view_direction;
    in.time = host.time;
    in.frame = host.time;
    return evaluate_material(in).base_color;";

const THEIR_PAINT: &str = "
    let surface = shadewire_eval_surface();
    return vec4f(surface.emission_color, surface.opacity);";

/// A module with one entry point, and the bindings of its group 0.
pub struct Fragment {
    pub wgsl: String,
    /// The contents of binding 0; empty if there is none.
    pub uniforms: Vec<u8>,
    pub textures: Vec<u32>,
    pub samplers: Vec<u32>,
}

impl Fragment {
    /// Our shader's hash, and both shaders. `None` if a compiler refuses the pattern, if it is the
    /// same at every pixel, or if it needs what the host lacks: matrices and named attributes.
    pub fn pair(pattern: &Document) -> Option<(ShaderHash, [Fragment; 2])> {
        let (hash, ours) = Fragment::ours(pattern)?;
        Some((hash, [ours, Fragment::theirs(pattern)?]))
    }

    fn ours(pattern: &Document) -> Option<(ShaderHash, Fragment)> {
        let (mut reading, mut options) = (ImportOptions::default(), CompileOptions::default());
        reading.material = Some(MATERIAL.into());
        (options.material_group, options.view_group) = (0, 1);
        let source = Source::from_text(&pattern.path, &pattern.text);
        let dag = matdag::import(&source, &reading).ok()?.dag;
        dag.nodes()
            .filter_map(|node| node.op())
            .find(|&op| op.is_input() || op.is_sample())?;
        let mut instance = Instance::new(matdag::compile(&dag, &options).ok()?);
        instance.flush();
        let (shader, layout) = (instance.shader(), instance.shader().layout());
        let fragment = Fragment {
            wgsl: module(shader.library(), OUR_PAINT),
            uniforms: instance.uniforms().to_vec(),
            textures: layout.textures.iter().map(|x| x.binding).collect(),
            samplers: layout.samplers.iter().map(|x| x.binding).collect(),
        };
        Some((shader.hash(), fragment))
    }

    fn theirs(pattern: &Document) -> Option<Fragment> {
        let (path, material) = (pattern.path.to_str(), Some(MATERIAL));
        let ir = shadewire_mtlx::to_ir(
            &pattern.text,
            path,
            material,
            &Default::default(),
            &Default::default(),
        )
        .ok()?;
        let options = shadewire_wgsl::CompileOptions {
            group: 0,
            ..Default::default()
        };
        let compiled = shadewire_wgsl::compile(&ir.dag, &ir.source, &options).ok()?;
        let reflection = &compiled.reflection;
        Some(Fragment {
            wgsl: module(&(host_functions(reflection)? + &compiled.code), THEIR_PAINT),
            uniforms: their_uniforms(reflection)?,
            textures: reflection.textures.iter().map(|x| x.binding).collect(),
            samplers: reflection
                .textures
                .iter()
                .map(|x| x.sampler_binding)
                .collect(),
        })
    }

    /// The instructions inside functions, once `spirv-opt -O` has run on naga's SPIR-V.
    pub fn instructions(&self) -> Result<usize> {
        const HEADER_WORDS: usize = 5;
        const OP_FUNCTION: u16 = 54;
        let module = naga::front::wgsl::parse_str(&self.wgsl)?;
        let info =
            Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module)?;
        let words = naga::back::spv::write_vec(&module, &info, &Default::default(), None)?;
        let file = tempfile::NamedTempFile::new()?;
        std::fs::write(
            &file,
            Vec::from_iter(words.into_iter().flat_map(u32::to_le_bytes)),
        )?;
        let run = Command::new("spirv-opt")
            .arg("-O")
            .arg(file.path())
            .args(["-o", "-"])
            .output();
        let output = run.map_err(|cause| format!("cannot run `spirv-opt`: {cause}"))?;
        if !output.status.success() {
            return Err(String::from_utf8_lossy(&output.stderr).into());
        }
        let mut rest = &output.stdout.as_chunks::<4>().0[HEADER_WORDS..];
        let opcodes = std::iter::from_fn(|| {
            let word = u32::from_le_bytes(*rest.first()?);
            rest = &rest[word as usize >> 16..];
            Some(word as u16)
        });
        Ok(opcodes.skip_while(|&opcode| opcode != OP_FUNCTION).count())
    }
}

fn module(code: &str, paint: &str) -> String {
    format!(
        "{HOST}{code}
@fragment
fn paint(varyings: Host) -> @location(0) vec4f {{
    host = varyings;{paint}
}}"
    )
}

fn host_functions(reflection: &Reflection) -> Option<String> {
    let context = &reflection.context;
    if !context.geomprops.is_empty() || !context.transforms.is_empty() {
        return None;
    }
    let reads = context
        .varyings
        .iter()
        .chain(&context.derived)
        .chain(&context.globals);
    let function = |read: &shadewire::reflection::ContextEntry| {
        let (name, width) = (&read.name, read.ty.component_count());
        let value = match (name.split('_').next()?, width) {
            ("position", _) => "host.position",
            ("normal", _) => "host.normal",
            ("tangent", _) => "host.tangent.xyz",
            ("bitangent", _) => "cross(host.normal, host.tangent.xyz) * host.tangent.w",
            ("texcoord", 2) => "host.texcoord",
            ("texcoord", 3) => "vec3f(host.texcoord, 0.0)",
            ("geomcolor", 1) => "host.color.r",
            ("geomcolor", 3) => "host.color.rgb",
            ("geomcolor", 4) => "host.color",
            ("view", _) => "host.view_direction",
            ("time" | "frame", _) => "host.time",
            _ => return None,
        };
        let ty = ["f32", "vec2f", "vec3f", "vec4f"][width - 1];
        Some(format!(
            "fn shadewire_host_{name}() -> {ty} {{ return {value}; }}\n"
        ))
    };
    reads.map(function).collect()
}

fn their_uniforms(reflection: &Reflection) -> Option<Vec<u8>> {
    let mut block = vec![0; reflection.uniform_block_size as usize];
    for uniform in &reflection.uniforms {
        let bytes: Vec<u8> = match &uniform.default {
            Value::Boolean(x) => u32::from(*x).to_le_bytes().into(),
            Value::Integer(x) => x.to_le_bytes().into(),
            Value::Matrix33(_) | Value::Matrix44(_) => return None,
            value => value
                .floats()
                .into_iter()
                .flat_map(f32::to_le_bytes)
                .collect(),
        };
        block[uniform.offset as usize..][..bytes.len()].copy_from_slice(&bytes);
    }
    Some(block)
}
