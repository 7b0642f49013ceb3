//! Instances: parameter values over a compiled material, changed without compiling anything.

mod asset;
mod layers;
mod scoped;
mod setting;
#[cfg(feature = "gpu")]
mod stand_ins;
#[cfg(feature = "images")]
mod texture;
mod uniforms;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

pub use scoped::ScopedValues;
use setting::{Entry, Setting};
pub use setting::{ParameterHandle, ParameterKey};
use uniforms::Uniforms;

use crate::backend::wgsl::Shader;
use crate::compile::{CompiledMaterial, Variant};
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::files::relative_to;
use crate::material::{Parameter, ParameterIndex, ParameterKind, Scope};
use crate::value::Value;

/// The values that a material is drawn with, and the bytes of its uniform buffer.
///
/// Each parameter has the instance's own value if it was set, else the parent's, else the default.
///
/// ```
/// use matdag::{Dag, Instance, Output, Properties};
///
/// let dag = Dag::build(Properties::new("glow"), |b| {
///     let light = b.parameter("color", [1.0, 0.5, 0.0]) * b.parameter("power", 1.0);
///     b.surface([(Output::Emissive, light)])
/// })?;
/// let mut lamp = Instance::new(matdag::compile(&dag, &Default::default())?);
/// lamp.flush();
///
/// let power = lamp.handle("power")?;
/// lamp.set(power, 4.0)?;
/// let dirty = lamp.flush().unwrap();
/// // The product was computed here, and not in the shader.
/// assert_eq!(lamp.uniforms()[dirty], *[4.0, 2.0, 0.0].map(f32::to_le_bytes).as_flattened());
/// # Ok::<(), matdag::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Instance {
    material: Arc<CompiledMaterial>,
    image_folder: PathBuf,
    /// One for each of the material's parameters.
    entries: Vec<Entry>,
    variant: usize,
    uniforms: Uniforms,
    /// Instances with one revision have the same variant, images, and defaults of globals and attributes.
    revision: Revision,
}

/// A stamp that is given out once in a process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Revision(u64);

impl Revision {
    pub fn next() -> Revision {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Revision(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// The uniform buffer of an instance that sets nothing.
pub(crate) fn default_uniforms(shader: &Shader, parameters: &[Parameter]) -> Vec<u8> {
    let mut uniforms = Uniforms::new(shader);
    uniforms.flush(shader, |index| {
        let parameter = &parameters[index.index()];
        Entry::new(parameter).value(parameter)
    });
    uniforms.bytes().into()
}

impl Instance {
    /// An instance with the material's defaults.
    pub fn new(material: impl Into<Arc<CompiledMaterial>>) -> Instance {
        let material = material.into();
        Instance {
            image_folder: PathBuf::new(),
            entries: material.parameters().iter().map(Entry::new).collect(),
            variant: 0,
            revision: Revision::next(),
            uniforms: Uniforms::new(material.shader()),
            material,
        }
    }

    /// Names the folder that the material's own images are relative to.
    pub fn with_image_folder(mut self, folder: impl Into<PathBuf>) -> Instance {
        (self.image_folder, self.revision) = (folder.into(), Revision::next());
        self
    }

    /// An instance of this instance, with no values of its own yet.
    pub fn child(&self) -> Instance {
        let mut child = self.clone();
        child.entries.iter_mut().for_each(Entry::pass_down);
        child.uniforms.invalidate();
        child
    }

    /// Takes `parent`'s present values, wherever name and type fit, for the parameters that this
    /// instance has not set itself. Call it after editing the parent.
    pub fn inherit(&mut self, parent: &Instance) {
        for (from, entry) in parent.parameters().iter().zip(&parent.entries) {
            if let Some((index, setting)) = self.carry_over(from, entry.current()) {
                self.edit(index, |entry| entry.inherited = setting);
            }
        }
    }

    /// Moves to a recompiled material, keeping the values whose name and type still fit. Gives
    /// the names of those that do not.
    pub fn replace_material(&mut self, material: impl Into<Arc<CompiledMaterial>>) -> Vec<String> {
        let fresh = Instance::new(material).with_image_folder(&self.image_folder);
        let old = std::mem::replace(self, fresh);
        let mut dropped = Vec::new();
        for (from, entry) in old.parameters().iter().zip(&old.entries) {
            if let Some((index, setting)) = self.carry_over(from, &entry.inherited) {
                self.edit(index, |entry| entry.inherited = setting);
            }
            match self.carry_over(from, &entry.own) {
                Some((index, setting)) => self.edit(index, |entry| entry.own = setting),
                None if entry.own == Setting::Unset => {}
                None => dropped.push(from.name.clone()),
            }
        }
        dropped
    }

    fn carry_over(&self, from: &Parameter, setting: &Setting) -> Option<(ParameterIndex, Setting)> {
        let index = Parameter::find(self.parameters(), &from.name)?;
        let setting = setting.convert(from, &self.parameters()[index.index()])?;
        Some((index, setting))
    }

    /// Looks a parameter up once, for many edits.
    pub fn handle(&self, name: &str) -> Result<ParameterHandle, Error> {
        Ok(ParameterHandle::new(self.find(name.into())?, name))
    }

    /// Sets a scalar, vector, boolean or static switch, or an enum by its index. The type must be
    /// the parameter's. A parameter that the shader does not use can be set like any other.
    pub fn set<'k>(
        &mut self,
        key: impl Into<ParameterKey<'k>>,
        value: impl Into<Value>,
    ) -> Result<(), Error> {
        self.assign(key.into(), |parameter| {
            Setting::value(parameter, value.into())
        })
    }

    /// Sets a matrix, which is one parameter for each column: `name[0]`, `name[1]` and so on.
    pub fn set_matrix<const ROWS: usize>(
        &mut self,
        name: &str,
        columns: &[[f32; ROWS]],
    ) -> Result<(), Error> {
        let (parameters, numbers) = (self.material.parameters(), columns.as_flattened());
        let shared = Parameter::share_out(parameters, name, numbers)?;
        if shared.len() != columns.len() {
            let message = format!("`{name}` has {} columns", shared.len());
            return Err(Diagnostic::error(Code::TypeMismatch, message).into());
        }
        self.set_columns(shared)
    }

    fn set_columns(&mut self, columns: Vec<(ParameterIndex, Value)>) -> Result<(), Error> {
        columns.into_iter().try_for_each(|(at, value)| {
            let name = &self.material.parameters()[at.index()].name;
            self.set(ParameterHandle::new(at, name), value)
        })
    }

    /// Sets an enum by the name of a value.
    pub fn set_enum<'k>(
        &mut self,
        key: impl Into<ParameterKey<'k>>,
        value: &str,
    ) -> Result<(), Error> {
        self.assign(key.into(), |parameter| Setting::choice(parameter, value))
    }

    /// Sets a texture to the image at `path`.
    pub fn set_texture<'k>(
        &mut self,
        key: impl Into<ParameterKey<'k>>,
        path: impl AsRef<Path>,
    ) -> Result<(), Error> {
        self.set_textures(key, [path])
    }

    /// Sets an array, a volume or a cube to an image for each layer, slice or face.
    pub fn set_textures<'k>(
        &mut self,
        key: impl Into<ParameterKey<'k>>,
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Result<(), Error> {
        let paths = paths.into_iter().map(|path| path.as_ref().to_owned());
        self.assign(key.into(), |parameter| {
            Setting::images(parameter, paths.collect())
        })
    }

    /// Sets any parameter from text as a person types it, like [`Dag::set_default_from_text`](crate::Dag::set_default_from_text).
    pub fn set_from_text<'k>(
        &mut self,
        key: impl Into<ParameterKey<'k>>,
        text: &str,
    ) -> Result<(), Error> {
        let (key, folder) = (key.into(), self.image_folder.clone());
        let parameters = self.material.parameters();
        if let ParameterKey::Name(name) = key
            && !Parameter::columns(parameters, name).is_empty()
        {
            return self.set_columns(Parameter::parse_matrix(parameters, name, text)?);
        }
        self.assign(key, |parameter| match &parameter.kind {
            ParameterKind::Texture(texture) => {
                let paths = texture.shape.split(text).map(|file| folder.join(file));
                Setting::images(parameter, paths.collect())
            }
            _ => parameter.parse_value(text).map(Setting::Value),
        })
    }

    /// Picks the level of detail for pixels of this size on the surface: it turns on each static
    /// switch whose [`footprint`](Parameter::footprint) is no greater, and the others off.
    pub fn set_footprint(&mut self, size: f32) {
        let material = self.material.clone();
        for (at, parameter) in (0..).map(ParameterIndex).zip(material.parameters()) {
            if let Some(from) = parameter.footprint.filter(|_| parameter.is_static_switch()) {
                let setting = Setting::Value(Value::Bool(size >= from));
                self.edit(at, |entry| entry.own = setting);
            }
        }
    }

    /// Forgets the instance's own value, so that the parent's or the default applies again.
    pub fn reset<'k>(&mut self, key: impl Into<ParameterKey<'k>>) -> Result<(), Error> {
        self.assign(key.into(), |_| Ok(Setting::Unset))
    }

    /// The present value; `None` for a texture, a sampler or an unknown key.
    pub fn value<'k>(&self, key: impl Into<ParameterKey<'k>>) -> Option<Value> {
        let index = self.find(key.into()).ok()?.index();
        self.entries[index].value(&self.parameters()[index])
    }

    /// The path of a texture's present image, or of its first; `None` if it is embedded or there
    /// is none.
    pub fn image<'k>(&self, key: impl Into<ParameterKey<'k>>) -> Option<PathBuf> {
        self.images(key).into_iter().next()
    }

    /// The paths of a texture's present images: one, or one for each layer, slice or face.
    pub fn images<'k>(&self, key: impl Into<ParameterKey<'k>>) -> Vec<PathBuf> {
        let Ok(index) = self.find(key.into()).map(ParameterIndex::index) else {
            return Vec::new();
        };
        match (
            self.entries[index].current(),
            &self.parameters()[index].kind,
        ) {
            (Setting::Images(paths), _) => paths.to_vec(),
            (_, ParameterKind::Texture(texture)) => texture.paths(&self.image_folder),
            _ => Vec::new(),
        }
    }

    /// Runs the hoisted expressions that the edits since the last flush reach, and gives the range
    /// of [`Instance::uniforms`] that has to be uploaded. It allocates nothing.
    ///
    /// The first flush gives the whole buffer, and so does the first after a change of variant.
    pub fn flush(&mut self) -> Option<Range<usize>> {
        let (parameters, entries) = (self.material.parameters(), &self.entries);
        let shader = self.material.variants()[self.variant].shader();
        self.uniforms.flush(shader, |index| {
            entries[index.index()].value(&parameters[index.index()])
        })
    }

    /// The contents of the uniform buffer as of the last flush.
    pub fn uniforms(&self) -> &[u8] {
        self.uniforms.bytes()
    }

    /// The compiled material.
    pub fn material(&self) -> &Arc<CompiledMaterial> {
        &self.material
    }

    /// The variant for the present setting of the static switches.
    pub fn variant(&self) -> &Variant {
        &self.material.variants()[self.variant]
    }

    /// That variant's shader.
    pub fn shader(&self) -> &Shader {
        self.variant().shader()
    }

    /// The folder that the material's own images are relative to.
    pub fn image_folder(&self) -> &Path {
        &self.image_folder
    }

    /// The material with the present values as its defaults. Nothing is compiled.
    pub fn to_material(&self) -> CompiledMaterial {
        let with_setting = |(parameter, entry): (&Parameter, &Entry)| {
            let mut parameter = parameter.clone();
            let result = match entry.current() {
                Setting::Unset => Ok(()),
                Setting::Value(value) => parameter.set_default(*value),
                Setting::Images(paths) => parameter.set_files(
                    paths
                        .iter()
                        .map(|path| relative_to(path, &self.image_folder)),
                ),
            };
            result.expect("a setting fits its parameter");
            parameter
        };
        let parameters: Arc<[_]> = self
            .parameters()
            .iter()
            .zip(&self.entries)
            .map(with_setting)
            .collect();
        self.material.with_defaults(parameters)
    }

    #[cfg(feature = "gpu")]
    pub(crate) fn revision(&self) -> Revision {
        self.revision
    }

    fn parameters(&self) -> &[Parameter] {
        self.material.parameters()
    }

    fn find(&self, key: ParameterKey<'_>) -> Result<ParameterIndex, Diagnostic> {
        key.find(self.parameters(), &self.entries)
    }

    fn assign(
        &mut self,
        key: ParameterKey<'_>,
        setting: impl FnOnce(&Parameter) -> Result<Setting, Diagnostic>,
    ) -> Result<(), Error> {
        let index = self.find(key)?;
        let setting = setting(&self.parameters()[index.index()])?;
        self.edit(index, |entry| entry.own = setting);
        Ok(())
    }

    fn edit(&mut self, index: ParameterIndex, change: impl FnOnce(&mut Entry)) {
        let entry = &mut self.entries[index.index()];
        let before = entry.current().clone();
        change(entry);
        match &self.material.parameters()[index.index()] {
            Parameter {
                kind: ParameterKind::Texture(_),
                ..
            }
            | Parameter {
                scope: Scope::Global | Scope::Vertex,
                ..
            } if before != *entry.current() => self.revision = Revision::next(),
            parameter if parameter.is_static_switch() => self.choose_variant(),
            _ => {}
        }
        self.uniforms.touch(index);
    }

    fn choose_variant(&mut self) {
        let chosen = self.material.variant_for(|switch| {
            self.entries[switch.index()].value(&self.parameters()[switch.index()])
                == Some(Value::Bool(true))
        });
        if std::mem::replace(&mut self.variant, chosen) != chosen {
            (self.uniforms, self.revision) = (Uniforms::new(self.shader()), Revision::next());
        }
    }
}
