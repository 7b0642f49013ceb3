//! Cooked materials.

use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::sync::{Arc, OnceLock};

use matdag::{CompiledMaterial, ParameterKind, Source};

use crate::boundary::{Bytes, answer, array, given, guarded, string};

/// A cooked material, with all its variants.
pub struct Material {
    pub(crate) compiled: Arc<CompiledMaterial>,
    reflection: OnceLock<String>,
}

impl Material {
    fn new(compiled: Arc<CompiledMaterial>) -> Box<Material> {
        Box::new(Material {
            compiled,
            reflection: OnceLock::new(),
        })
    }
}

/// Loads the contents of a `.mdag` file that needs no other file. The bytes are not kept.
///
/// # Safety
/// `bytes` points to `size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn matdag_material_load(
    bytes: *const u8,
    size: usize,
) -> Option<Box<Material>> {
    guarded(|| {
        // SAFETY: as the caller promises.
        let bytes = unsafe { array(bytes, size, "bytes") }?;
        Ok(Material::new(CompiledMaterial::from_cooked(bytes)?.into()))
    })
}

/// Reads a `.mdag` file, with the parent and the shared images that lie beside it.
///
/// # Safety
/// `path` ends in a zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn matdag_material_open(path: *const c_char) -> Option<Box<Material>> {
    guarded(|| {
        // SAFETY: as the caller promises.
        let path = unsafe { string(path, "path") }?;
        let cooked = matdag::Instance::from_cooked(&Source::open(path)?)?;
        let cooked = cooked.ok_or_else(|| format!("`{path}` is not a cooked material"))?;
        Ok(Material::new(cooked.to_material().into()))
    })
}

/// Frees a material, or nothing for NULL. Its instances stay valid.
#[unsafe(no_mangle)]
pub extern "C" fn matdag_material_free(material: Option<Box<Material>>) {
    drop(material);
}

/// Gives the reflection as JSON, valid until the material is freed.
#[unsafe(no_mangle)]
pub extern "C" fn matdag_material_reflection(
    material: Option<&Material>,
    out: Option<&mut MaybeUninit<Bytes>>,
) -> bool {
    answer(out, || {
        let Material {
            compiled,
            reflection,
        } = given(material, "material")?;
        let json = || serde_json::to_string(&compiled.reflection()).expect("every key is a string");
        Ok(Bytes::of(reflection.get_or_init(json)))
    })
}

/// Gives the image file of a texture that the reflection calls `embedded`, valid until the material
/// is freed.
///
/// # Safety
/// `name` ends in a zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn matdag_material_embedded_image(
    material: Option<&Material>,
    name: *const c_char,
    out: Option<&mut MaybeUninit<Bytes>>,
) -> bool {
    answer(out, || {
        // SAFETY: as the caller promises.
        let name = unsafe { string(name, "name") }?;
        let mut parameters = given(material, "material")?.compiled.parameters().iter();
        let image = parameters.find_map(|own| match &own.kind {
            ParameterKind::Texture(texture) if own.name == name => texture.embedded.as_deref(),
            _ => None,
        });
        let image = image.ok_or_else(|| format!("no texture `{name}` has an embedded image"))?;
        Ok(Bytes::of(image))
    })
}
