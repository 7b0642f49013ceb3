//! The WGSL back end. `docs/shaders.md` describes the module that it writes.

mod body;
pub(crate) mod coverage;
mod functions;
mod guards;
mod hash;
mod helpers;
mod layout;
mod prefix;
mod resources;
mod shader;
mod shortcuts;
mod stages;
#[cfg(feature = "naga")]
mod targets;
mod text;

pub(crate) use guards::BRANCH_COST;
pub use hash::ShaderHash;
pub use layout::{Layout, SamplerBinding, Slot, TextureBinding};
pub(crate) use layout::{Resource, ResourceKind};
pub use shader::{Estimates, Shader};
#[cfg(feature = "naga")]
pub use targets::{EntryPoint, Target};

use super::Backend;
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::ir::Program;
use crate::ir::split::{Hoisting, Split};
use prefix::prefixed;
use shader::SourceMap;
use text::Text;

/// How WGSL is written. As a [`Backend`], it turns one instruction list into a [`Shader`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct CompileOptions {
    /// What is computed on the CPU.
    pub hoisting: Hoisting,
    /// The bind group of the view and the object, which only the entry points use.
    pub view_group: u32,
    /// The bind group of the material's uniforms, textures and samplers.
    pub material_group: u32,
    /// Goes in front of every module-scope name.
    pub prefix: String,
    /// Whether [`Shader::line_of`] and [`Shader::slot_of`] have answers.
    pub line_map: bool,
}

impl Default for CompileOptions {
    fn default() -> CompileOptions {
        CompileOptions {
            hoisting: Hoisting::default(),
            view_group: 0,
            material_group: 1,
            prefix: String::new(),
            line_map: false,
        }
    }
}

impl CompileOptions {
    fn check(&self) -> Result<(), Diagnostic> {
        let prefix = &self.prefix;
        let is_identifier = prefix
            .bytes()
            .all(|x| x.is_ascii_alphanumeric() || x == b'_')
            && !prefix.starts_with(|first: char| first.is_ascii_digit())
            && !prefix.starts_with("__");
        let message = if !is_identifier {
            format!(
                "the prefix `{prefix}` must be ASCII letters, digits and `_`, and not start with a digit or `__`"
            )
        } else if self.view_group == self.material_group {
            format!(
                "the view and the material cannot both be in bind group {}",
                self.view_group
            )
        } else {
            return Ok(());
        };
        Err(Diagnostic::error(Code::InvalidValue, message))
    }
}

impl Backend for CompileOptions {
    type Output = Shader;

    fn generate(&self, program: &Program) -> Result<Shader, Error> {
        self.check()?;
        let split = Split::new(program, self.hoisting);
        let layout = Layout::new(&split, self);
        let mut text = Text::with_capacity(6000 + 48 * split.pixel.len());

        functions::declare_types(&mut text, program, &split);
        let fields = resources::declare(&mut text, &split, &layout, self.line_map);
        let offsets = functions::evaluate(&mut text, program, &split, self.line_map);
        let opacity = functions::opacity(&mut text, &split, &layout);
        stages::library(&mut text, program, &split.pixel, split.blend_mode);
        text.define_helpers();
        let mut library_len = text.source.len();
        stages::entry_points(&mut text, program, split.blend_mode, self.view_group);

        let map = self
            .line_map
            .then(|| SourceMap::new(&text.source, &split, &offsets, &fields));
        let mut wgsl = text.source;
        if !self.prefix.is_empty() {
            let (library, entry_points) = wgsl.split_at(library_len);
            let library = prefixed(library, &self.prefix);
            library_len = library.len();
            wgsl = library + &prefixed(entry_points, &self.prefix);
        }
        Ok(Shader {
            wgsl,
            library_len,
            prefix: self.prefix.clone(),
            hash: ShaderHash::of_shader(program, &split, self),
            estimates: Estimates::new(&split.pixel),
            layout,
            uniforms: split.uniforms,
            opacity,
            map,
        })
    }
}
