//! Instances: values in, the bytes of a uniform buffer out.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use matdag::Value;

use crate::boundary::{Bytes, Outcome, answer, array, given, guarded, string};
use crate::material::Material;

/// The values that a material is drawn with.
pub struct Instance(matdag::Instance);

/// The uniform buffer, or the row of a table, after a flush.
#[repr(C)]
pub struct Uniforms {
    /// All of it, valid until the instance is next edited, flushed or freed.
    pub bytes: Bytes,
    /// The first byte that has changed since the flush before.
    pub changed_offset: usize,
    /// How many bytes to upload from there; 0 if nothing has changed.
    pub changed_size: usize,
}

/// The shader for an instance's static switches. The texts are valid until the instance is freed.
#[repr(C)]
pub struct Shader {
    /// Its position among the `variants` of the reflection.
    pub variant: usize,
    /// Its hash, as the reflection and the manifest spell it, with a terminating zero.
    pub hash: [c_char; 33],
    /// The complete WGSL module.
    pub wgsl: Bytes,
    /// The WGSL without entry points, for a host to add its own.
    pub library: Bytes,
}

/// Makes an instance with the material's defaults.
#[unsafe(no_mangle)]
pub extern "C" fn matdag_instance_new(material: Option<&Material>) -> Option<Box<Instance>> {
    guarded(|| {
        let compiled = given(material, "material")?.compiled.clone();
        Ok(Box::new(Instance(matdag::Instance::new(compiled))))
    })
}

/// Makes an instance whose defaults are the present values of `parent`.
#[unsafe(no_mangle)]
pub extern "C" fn matdag_instance_child(parent: Option<&Instance>) -> Option<Box<Instance>> {
    guarded(|| Ok(Box::new(Instance(given(parent, "parent")?.0.child()))))
}

/// Frees an instance, or nothing for NULL. Its children stay valid.
#[unsafe(no_mangle)]
pub extern "C" fn matdag_instance_free(instance: Option<Box<Instance>>) {
    drop(instance);
}

/// # Safety
/// `name` is null, or ends in a zero.
unsafe fn edit(
    instance: Option<&mut Instance>,
    name: *const c_char,
    change: impl FnOnce(&mut matdag::Instance, &str) -> Outcome<()>,
) -> bool {
    guarded(|| {
        // SAFETY: as the caller promises.
        let name = unsafe { string(name, "name") }?;
        change(&mut given(instance, "instance")?.0, name)
    })
    .is_some()
}

/// Sets a float, a vector, or a column of a matrix such as "transform[0]".
///
/// # Safety
/// `name` ends in a zero, and `values` points to `count` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn matdag_instance_set_floats(
    instance: Option<&mut Instance>,
    name: *const c_char,
    values: *const f32,
    count: usize,
) -> bool {
    // SAFETY: as the caller promises.
    unsafe {
        edit(instance, name, |instance, name| {
            let value = Value::from_floats(array(values, count, "values")?);
            let value = value.ok_or_else(|| format!("a value has 1 to 4 floats, not {count}"))?;
            Ok(instance.set(name, value)?)
        })
    }
}

/// Sets an integer, or an enum by its index.
///
/// # Safety
/// `name` ends in a zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn matdag_instance_set_int(
    instance: Option<&mut Instance>,
    name: *const c_char,
    value: i32,
) -> bool {
    // SAFETY: as the caller promises.
    unsafe {
        edit(instance, name, |instance, name| {
            Ok(instance.set(name, Value::Int(value))?)
        })
    }
}

/// Sets a boolean, or a static switch, which may change the shader.
///
/// # Safety
/// `name` ends in a zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn matdag_instance_set_bool(
    instance: Option<&mut Instance>,
    name: *const c_char,
    value: bool,
) -> bool {
    // SAFETY: as the caller promises.
    unsafe {
        edit(instance, name, |instance, name| {
            Ok(instance.set(name, Value::Bool(value))?)
        })
    }
}

/// Sets a parameter from text as `--set` takes it, such as "0.5,1,0" or the name of an enum's value.
///
/// # Safety
/// `name` and `text` end in a zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn matdag_instance_set_text(
    instance: Option<&mut Instance>,
    name: *const c_char,
    text: *const c_char,
) -> bool {
    // SAFETY: as the caller promises.
    unsafe {
        edit(instance, name, |instance, name| {
            Ok(instance.set_from_text(name, string(text, "text")?)?)
        })
    }
}

/// Forgets the instance's own value of a parameter.
///
/// # Safety
/// `name` ends in a zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn matdag_instance_reset(
    instance: Option<&mut Instance>,
    name: *const c_char,
) -> bool {
    // SAFETY: as the caller promises.
    unsafe { edit(instance, name, |instance, name| Ok(instance.reset(name)?)) }
}

/// Runs the hoisted expressions that the edits reach. All has changed at the first flush, and at
/// the first with another shader.
#[unsafe(no_mangle)]
pub extern "C" fn matdag_instance_flush(
    instance: Option<&mut Instance>,
    out: Option<&mut MaybeUninit<Uniforms>>,
) -> bool {
    answer(out, || {
        let Instance(instance) = given(instance, "instance")?;
        let changed = instance.flush().unwrap_or_default();
        Ok(Uniforms {
            bytes: Bytes::of(instance.uniforms()),
            changed_offset: changed.start,
            changed_size: changed.len(),
        })
    })
}

/// Gives the instance's present shader.
#[unsafe(no_mangle)]
pub extern "C" fn matdag_instance_shader(
    instance: Option<&Instance>,
    out: Option<&mut MaybeUninit<Shader>>,
) -> bool {
    answer(out, || {
        let Instance(instance) = given(instance, "instance")?;
        let (shader, mut hash) = (instance.shader(), [0; 33]);
        for (place, digit) in hash[..32].iter_mut().zip(shader.hash().to_string().bytes()) {
            *place = digit as c_char;
        }
        let variants = instance.material().variants().iter();
        Ok(Shader {
            variant: variants
                .take_while(|&own| !std::ptr::eq(own, instance.variant()))
                .count(),
            hash,
            wgsl: Bytes::of(shader.wgsl()),
            library: Bytes::of(shader.library()),
        })
    })
}
