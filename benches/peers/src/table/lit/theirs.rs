//! MaterialX's lit shader, as `generate.py` prepares it.

use std::process::Command;

use matdag::runtime::wgpu;

use super::stage::{Shading, module};
use super::{Mode, lamp};
use crate::Result;
use crate::documents::Document;

#[derive(serde::Deserialize)]
pub struct Generated {
    /// From the text to SPIR-V.
    pub seconds: f64,
    spirv: Vec<u32>,
    /// The name and the number of lanes of each, in order of location.
    varyings: Vec<(String, usize)>,
    buffers: Vec<(u32, Vec<u8>)>,
    textures: Vec<u32>,
    samplers: Vec<u32>,
    lamp_count: (u32, u64),
}

pub fn generate(examples: &[Document], mode: Mode) -> Result<Vec<Option<Generated>>> {
    let output = Command::new("python3")
        .args(["-c", include_str!("generate.py"), &format!("{mode:?}")])
        .arg(serde_json::to_string(&Vec::from_iter((0..8).map(lamp)))?)
        .args(examples.iter().map(|example| &example.path))
        .output()?;
    if !output.status.success() {
        let cause = String::from_utf8_lossy(&output.stderr);
        return Err(format!(
            "MaterialX's shaders need `pip install MaterialX` and glslang: {cause}"
        )
        .into());
    }
    // The generator prints its warnings among the results.
    let lines = str::from_utf8(&output.stdout)?
        .lines()
        .filter_map(|line| line.strip_prefix("shader "));
    lines.map(|line| Ok(serde_json::from_str(line)?)).collect()
}

impl Generated {
    pub fn shading(&self, device: &wgpu::Device) -> Shading {
        let (mut fields, mut values) = (String::new(), String::new());
        for (location, (name, lanes)) in self.varyings.iter().enumerate() {
            fields += &format!("@location({location}) {name}: vec{lanes}f,\n");
            values += match name {
                _ if name.starts_with("position") => ", at.position",
                _ if name.starts_with("normal") => ", at.normal",
                _ if name.starts_with("tangent") => ", at.tangent",
                _ if name.starts_with("bitangent") => ", cross(at.normal, at.tangent)",
                _ if *lanes == 2 => ", at.uv",
                _ if *lanes == 3 => ", vec3f(1.0)",
                _ => ", vec4f(1.0)",
            };
        }
        let vertex = format!(
            "{}struct Varyings {{ @builtin(position) clip: vec4f, {fields} }}
            @vertex fn vertex(@builtin(vertex_index) index: u32) -> Varyings {{
                let at = corner(index);
                return Varyings(vec4f(at.position.xy, 0.5, 1.0){values});
            }}",
            include_str!("corner.wgsl")
        );
        let entry_points = [wgpu::PassthroughShaderEntryPoint {
            name: "main".into(),
            workgroup_size: (0, 0, 0),
        }];
        let descriptor = wgpu::ShaderModuleDescriptorPassthrough {
            entry_points: entry_points[..].into(),
            spirv: Some(self.spirv[..].into()),
            ..Default::default()
        };
        Shading {
            vertex: module(device, &vertex),
            // SAFETY: glslang has just written the module. It goes straight to the driver, so that
            // it pays for neither naga's time nor its checks.
            fragment: unsafe { device.create_shader_module_passthrough(descriptor) },
            buffers: self.buffers.clone(),
            textures: self.textures.clone(),
            samplers: self.samplers.clone(),
            lamp_count: self.lamp_count,
        }
    }
}
