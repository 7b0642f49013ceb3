//! The systems that take a frame's edits and reloads to the renderer.

use std::collections::HashMap;

use bevy::prelude::*;
use matdag::backend::wgsl::{Layout, SamplerBinding, TextureBinding};
use matdag::{Scope, ScopedValues};

use crate::material::{Edits, Look, MatdagMaterial, Revision};
use crate::pipeline::PipelineKey;
use crate::vertex;

/// The values of parameters of global scope, for all materials that have one of the name.
#[derive(Resource, Clone, Debug, Default, Deref, DerefMut)]
pub struct MatdagGlobals(ScopedValues);

/// A look as the render world takes it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Packed {
    revision: Revision,
    pub key: PipelineKey,
    /// The contents of each uniform buffer, by binding.
    pub buffers: Vec<(u32, Vec<u8>)>,
    pub textures: Vec<(TextureBinding, String, Handle<Image>)>,
    pub samplers: Vec<SamplerBinding>,
    /// Why the globals were left out.
    fault: Option<String>,
}

impl Packed {
    fn new(look: &Look, globals: &ScopedValues) -> Packed {
        let mut instance = look.instance.clone();
        instance.flush();
        let (layout, unset) = (instance.shader().layout(), ScopedValues::default());
        let mut buffers = vec![
            (Layout::UNIFORM_BINDING, instance.uniforms().to_vec()),
            (vertex::DEFAULTS_BINDING, vertex::defaults(&instance)),
        ];
        let mut fault = None;
        for buffer in &layout.buffers {
            let mut bytes = Vec::new();
            let mut pack = |values| instance.scoped_uniforms(buffer.scope, values, &mut bytes);
            let is_global = buffer.scope == Scope::Global;
            if let Err(error) = pack(if is_global { globals } else { &unset }) {
                pack(&unset).expect("an instance's own values fit");
                fault = Some(error.to_string());
            }
            buffers.push((buffer.binding, bytes));
        }
        buffers.retain(|(_, bytes)| !bytes.is_empty());
        let textures = layout.textures.iter().map(|&texture| {
            let name = &instance.material().parameters()[texture.parameter.index()].name;
            (texture, name.clone(), look.images[name].clone())
        });
        Packed {
            revision: look.revision,
            key: PipelineKey::new(look.variant().program.clone(), instance.layers()),
            buffers,
            textures: textures.collect(),
            samplers: layout.samplers.clone(),
            fault,
        }
    }
}

/// A reload replaces the whole asset, so its edits are kept outside it too.
#[derive(Default)]
pub(crate) struct Kept {
    revision: Option<Revision>,
    edits: Edits,
}

pub(crate) fn keep_edits(
    mut materials: ResMut<Assets<MatdagMaterial>>,
    mut kept: Local<HashMap<AssetId<MatdagMaterial>, Kept>>,
) {
    kept.retain(|&id, _| materials.contains(id));
    let is_due = |(id, own): &(_, &MatdagMaterial)| {
        own.parent.is_none() && kept.get(id).and_then(|kept| kept.revision) != own.revision()
    };
    for id in Vec::from_iter(materials.iter().filter(is_due).map(|(id, _)| id)) {
        let mut material = materials.get_mut(id).expect("it was just listed");
        let Kept { revision, edits } = kept.entry(id).or_default();
        if std::mem::take(&mut material.is_fresh) {
            edits.append(&mut material.edits);
            material.edits = std::mem::take(edits);
            material.apply_edits();
        }
        (*revision, *edits) = (material.revision(), material.edits.clone());
    }
}

pub(crate) fn follow_parents(mut materials: ResMut<Assets<MatdagMaterial>>) {
    let behind = materials.iter().filter_map(|(id, child)| {
        let look = materials.get(child.parent.as_ref()?)?.look.as_ref()?;
        let seen = child.base.as_ref().map(|base| base.revision);
        (seen != Some(look.revision)).then(|| (id, look.clone()))
    });
    for (id, base) in Vec::from_iter(behind) {
        let mut child = materials.get_mut(id).expect("it was just listed");
        child.base = Some(base);
        child.apply_edits();
    }
}

pub(crate) fn pack(
    mut materials: ResMut<Assets<MatdagMaterial>>,
    mut shaders: ResMut<Assets<Shader>>,
    mut globals: ResMut<MatdagGlobals>,
    mut packed_globals: Local<ScopedValues>,
) {
    let globals_differ = globals.0 != *packed_globals;
    let changed = materials.iter().filter_map(|(id, material)| {
        let look = material.look.as_ref()?;
        let has_globals = look.instance.shader().layout().buffer(Scope::Global);
        let is_edited = material.packed.as_ref().map(|own| own.revision) != material.revision();
        let is_due = is_edited || globals_differ && has_globals.is_some();
        let packed = is_due.then(|| Packed::new(look, &globals))?;
        (material.packed.as_ref() != Some(&packed)).then(|| {
            look.variant().add_shader(&mut shaders);
            (id, packed)
        })
    });
    for (id, packed) in Vec::from_iter(changed) {
        let mut material = materials.get_mut(id).expect("it was just listed");
        let logged = material.packed.take().and_then(|old| old.fault);
        if let Some(fault) = packed.fault.as_ref().filter(|_| packed.fault != logged) {
            error!("a material keeps the defaults of its globals: {fault}");
        }
        material.packed = Some(packed);
    }
    if globals_differ {
        packed_globals.clone_from(&globals);
        globals.bypass_change_detection().next_frame();
    }
}
