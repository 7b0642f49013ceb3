//! What the WGSL back end gives.

use std::sync::OnceLock;

use super::outline::Outline;
use super::prefix::prefixed;
use super::{Estimates, Layout, Sampling, ShaderHash, common, externs, gradients};
use crate::ir::split::{Bound, Split, StepKind};
use crate::ir::{Program, ValueId, VertexSemantics};
use crate::material::{Extern, ExternIndex, Scope, VertexSemantic};

/// A WGSL module, with what a host needs to feed it.
#[derive(Clone, Debug)]
pub struct Shader {
    pub(crate) wgsl: String,
    pub(crate) library_len: usize,
    pub(crate) prefix: String,
    pub(crate) hash: ShaderHash,
    pub(crate) layout: Layout,
    pub(crate) uniforms: Program,
    pub(crate) estimates: Estimates,
    pub(crate) opacity: Option<Vec<u32>>,
    pub(crate) map: Option<SourceMap>,
    pub(crate) externs: Vec<(ExternIndex, Extern)>,
    /// The library, once it has been asked for.
    pub(crate) hosted: OnceLock<String>,
}

impl Shader {
    /// The complete module, in which each extern is its fallback.
    pub fn wgsl(&self) -> &str {
        &self.wgsl
    }

    /// The module without its entry points and their bindings, for a host to add its own. The host
    /// also defines the [externs](Shader::externs). All materials' libraries have the same functions.
    pub fn library(&self) -> &str {
        self.hosted.get_or_init(|| self.library_with(|_| true))
    }

    /// The library for a host that defines only some externs. The others are their fallbacks.
    pub fn library_with(&self, is_defined: impl Fn(&Extern) -> bool) -> String {
        let own = &self.wgsl[..self.library_len];
        let tail =
            externs::adapters(&self.externs, is_defined) + &common::tail(own, &self.outline());
        [own, &prefixed(&tail, &self.prefix)].concat()
    }

    fn outline(&self) -> Outline<'_> {
        Outline::new(&self.wgsl[..self.library_len], &self.prefix)
    }

    /// The attributes of `MaterialDepthVertex`: all that a depth or shadow pass needs of a mesh.
    pub fn depth_semantics(&self) -> VertexSemantics {
        let needed = Vec::from_iter(common::depth_attributes(&self.outline()).map(|own| own.name));
        let is_needed =
            |&own: &VertexSemantic| needed.contains(&super::stages::attribute_name(own));
        VertexSemantic::ALL
            .iter()
            .copied()
            .filter(is_needed)
            .collect()
    }

    /// What a host with varyings of its own has to interpolate: each place in `MaterialPoint`, such
    /// as `uv0` or `further[1]`, with its type in WGSL.
    pub fn varyings(&self) -> Vec<(String, &str)> {
        common::varyings(&self.outline())
    }

    /// With [`Sampling::Gradient`], the derivatives in `MaterialInput` that it reads, such as
    /// `uv0_ddx`. The host need not fill the others.
    pub fn gradients(&self) -> impl Iterator<Item = &str> {
        let has_any = self.layout.sampling == Sampling::Gradient;
        gradients::used(if has_any {
            &self.wgsl[..self.library_len]
        } else {
            ""
        })
        .into_iter()
    }

    /// The externs that it calls, sorted by name.
    pub fn externs(&self) -> impl ExactSizeIterator<Item = &Extern> {
        self.externs.iter().map(|(_, own)| own)
    }

    /// What stands in front of every module-scope name.
    pub fn prefix(&self) -> &str {
        &self.prefix
    }

    /// Shaders with equal hashes differ only in comments, and can stand in for each other.
    pub fn hash(&self) -> ShaderHash {
        self.hash
    }

    /// The material's bind group.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The hoisted part: a lambda of the material's parameters whose results fill
    /// [`Layout::slots`], in order.
    pub fn uniforms(&self) -> &Program {
        &self.uniforms
    }

    /// What a pixel costs.
    pub fn estimates(&self) -> Estimates {
        self.estimates
    }

    /// The bindings that `evaluate_opacity` uses. That of an opaque material gives 1, so a depth
    /// or shadow pass need not call it.
    pub fn opacity(&self) -> Option<&[u32]> {
        self.opacity.as_deref()
    }

    /// The line, counted from 1, on which an instruction of the whole list is computed, declared
    /// as a uniform or first used. Needs [`line_map`](super::CompileOptions::line_map).
    pub fn line_of(&self, value: ValueId) -> Option<u32> {
        *self.map.as_ref()?.lines.get(value.index())?
    }

    /// The index in [`Layout::slots`] through which a value of the whole list reaches the shader.
    /// Needs [`line_map`](super::CompileOptions::line_map).
    pub fn slot_of(&self, value: ValueId) -> Option<usize> {
        *self.map.as_ref()?.slots.get(value.index())?
    }
}

/// Where the values of the whole list went.
#[derive(Clone, Debug)]
pub(crate) struct SourceMap {
    lines: Vec<Option<u32>>,
    slots: Vec<Option<usize>>,
}

impl SourceMap {
    /// `offsets` are positions in `source` by step, and `fields` by slot.
    pub(super) fn new(
        source: &str,
        split: &Split,
        offsets: &[Option<usize>],
        fields: &[usize],
    ) -> SourceMap {
        let line_ends: Vec<usize> = source.match_indices('\n').map(|(at, _)| at).collect();
        let slot = |place: &Option<ValueId>| match split.steps[(*place)?.index()].kind {
            StepKind::Load(Bound::Value(Scope::Material, slot)) => Some(slot as usize),
            _ => None,
        };
        let line = |place: &Option<ValueId>| {
            let field = slot(place).map(|slot| fields[slot]);
            let offset = field.or(offsets[(*place)?.index()])?;
            Some(line_ends.partition_point(|&end| end < offset) as u32 + 1)
        };
        SourceMap {
            lines: split.places.iter().map(line).collect(),
            slots: split.places.iter().map(slot).collect(),
        }
    }
}
