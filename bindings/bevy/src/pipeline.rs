//! Fitting Bevy's pipelines to a material. One type serves all materials, so the shaders, the bind
//! group layout and the vertex layout are all put in when a pipeline is specialised.

use std::sync::Arc;

use bevy::mesh::{MeshVertexBufferLayout, MeshVertexBufferLayoutRef, VertexAttributeDescriptor};
use bevy::pbr::{
    MATERIAL_BIND_GROUP_INDEX, MaterialPipeline, MaterialPipelineKey, MeshPipelineKey,
};
use bevy::prelude::*;
use bevy::render::render_resource::{
    CompareFunction, Face, FragmentState, FrontFace, RenderPipelineDescriptor,
    SpecializedMeshPipelineError, VertexFormat,
};
use bevy::shader::{ShaderDefVal, ShaderRef};
use matdag::{BlendMode, Cull, DepthTest, Layer, Layers};

use crate::material::MatdagMaterial;
use crate::program::Program;
use crate::vertex::Input;

/// What tells the pipelines of two materials apart.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PipelineKey {
    pub(crate) program: Arc<Program>,
    layers: Layers,
}

/// The layers that Bevy lights only if it has these shader defs.
const LAYER_FLAGS: [(Layer, &str); 6] = [
    (Layer::Clearcoat, "STANDARD_MATERIAL_CLEARCOAT"),
    (Layer::Anisotropy, "STANDARD_MATERIAL_ANISOTROPY"),
    (
        Layer::Transmission,
        "STANDARD_MATERIAL_SPECULAR_TRANSMISSION",
    ),
    (Layer::Transmission, EITHER_TRANSMISSION),
    (
        Layer::DiffuseTransmission,
        "STANDARD_MATERIAL_DIFFUSE_TRANSMISSION",
    ),
    (Layer::DiffuseTransmission, EITHER_TRANSMISSION),
];
const EITHER_TRANSMISSION: &str = "STANDARD_MATERIAL_DIFFUSE_OR_SPECULAR_TRANSMISSION";

/// The distance that one step of `sort_order` outweighs.
const SORT_STEP: f32 = 10_000.0;

impl Material for MatdagMaterial {
    fn alpha_mode(&self) -> AlphaMode {
        let Some(properties) = self.properties() else {
            return AlphaMode::Opaque;
        };
        let tests_as_usual = properties.render_state.depth_test == DepthTest::Nearer;
        match properties.blend_mode {
            BlendMode::Blend => AlphaMode::Blend,
            BlendMode::Premultiplied => AlphaMode::Premultiplied,
            BlendMode::Additive => AlphaMode::Add,
            BlendMode::Multiply => AlphaMode::Multiply,
            // This keeps it out of the prepass, and draws it after what it is tested against.
            _ if !tests_as_usual || !properties.writes_depth() => AlphaMode::Premultiplied,
            BlendMode::Masked | BlendMode::Dithered => AlphaMode::Mask(properties.alpha_cutoff),
            BlendMode::AlphaToCoverage => AlphaMode::AlphaToCoverage,
            _ => AlphaMode::Opaque,
        }
    }

    fn depth_bias(&self) -> f32 {
        let order = self
            .properties()
            .map_or(0, |own| own.render_state.sort_order);
        order as f32 * SORT_STEP
    }

    fn reads_view_transmission_texture(&self) -> bool {
        let packed = self.packed.as_ref();
        packed.is_some_and(|packed| packed.key.layers.contains(Layer::Transmission))
    }

    /// Any shader here has Bevy bind the material in the prepass and for shadows.
    fn prepass_vertex_shader() -> ShaderRef {
        Handle::default().into()
    }

    fn specialize(
        _: &MaterialPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        mesh: &MeshVertexBufferLayoutRef,
        key: MaterialPipelineKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        let own = key
            .bind_group_data
            .expect("only a packed material is prepared");
        own.specialize(descriptor, &mesh.0, key.mesh_key)
    }
}

impl PipelineKey {
    pub(crate) fn new(program: Arc<Program>, layers: Layers) -> PipelineKey {
        let has_flag = |layer: &Layer| LAYER_FLAGS.iter().any(|own| own.0 == *layer);
        let layers = layers.iter().filter(has_flag).collect();
        PipelineKey { program, layers }
    }

    fn specialize(
        &self,
        descriptor: &mut RenderPipelineDescriptor,
        mesh: &MeshVertexBufferLayout,
        pass: MeshPipelineKey,
    ) -> Result<(), SpecializedMeshPipelineError> {
        let program = &*self.program;
        let mut flags = std::mem::take(&mut descriptor.vertex.shader_defs);
        let has = |flag: &str| flags.contains(&flag.into());
        let is_prepass = has("PREPASS_PIPELINE");
        let has_scene_depth = !is_prepass && has("DEPTH_PREPASS");
        let writes_depth = program.offsets_depth || has("UNCLIPPED_DEPTH_ORTHO_EMULATION");
        let blend = pass & MeshPipelineKey::BLEND_RESERVED_BITS;

        let mut attributes = vec![Mesh::ATTRIBUTE_POSITION.at_shader_location(0)];
        if has("SKINNED") {
            attributes.push(Mesh::ATTRIBUTE_JOINT_INDEX.at_shader_location(1));
            attributes.push(Mesh::ATTRIBUTE_JOINT_WEIGHT.at_shader_location(2));
        }
        for input in program.inputs.iter().filter(|input| supplies(mesh, input)) {
            attributes.push(VertexAttributeDescriptor::new(input.location, input.id, ""));
            flags.push(input.flag().into());
        }
        descriptor.vertex.buffers = vec![mesh.get_layout(&attributes)?];

        // With this def the lights would leave their diffuse part to a lightmap that is not read.
        flags.retain(|flag| *flag != "LIGHTMAP".into());
        if is_prepass && pass.contains(MeshPipelineKey::MOTION_VECTOR_PREPASS) {
            flags.push("HOST_MOTION".into());
        }
        if program.shapes_depth || pass.contains(MeshPipelineKey::VISIBILITY_RANGE_DITHER) {
            descriptor
                .fragment
                .get_or_insert_with(FragmentState::default);
        }
        if let Some(fragment) = &mut descriptor.fragment {
            let own = [
                (true, "HOST_FRAGMENT"),
                (program.is_lit, "HOST_LIT"),
                (has_scene_depth, "HOST_SCENE_DEPTH"),
                (writes_depth, "HOST_DEPTH"),
                (writes_depth || !fragment.targets.is_empty(), "HOST_OUTPUT"),
                (
                    blend == MeshPipelineKey::BLEND_ALPHA_TO_COVERAGE,
                    "HOST_PREPASS_COVERS",
                ),
            ];
            let layers = LAYER_FLAGS.map(|(layer, flag)| (self.layers.contains(layer), flag));
            let set = own.into_iter().chain(layers).filter(|own| own.0);
            let set = set.map(|(_, flag)| ShaderDefVal::from(flag));
            fragment.shader_defs = flags.iter().cloned().chain(set).collect();
            fragment.shader = program.shader.clone();
        }
        descriptor.vertex.shader_defs = flags;
        descriptor.vertex.shader = program.shader.clone();
        descriptor.layout[MATERIAL_BIND_GROUP_INDEX] = program.layout.clone();
        if let Err(error) = program.check_bindings(&descriptor.layout) {
            error!(
                "a material is not drawn, since with Bevy's own bindings {}",
                error.message()
            );
            descriptor.vertex.shader_defs.push("HOST_REFUSED".into());
        }
        program.set_state(descriptor, pass, is_prepass);
        Ok(())
    }
}

/// Whether the mesh has the attribute, in a format that a shader reads as floats.
fn supplies(mesh: &MeshVertexBufferLayout, input: &Input) -> bool {
    use VertexFormat::*;
    let Some(at) = mesh.attribute_ids().iter().position(|id| *id == input.id) else {
        return false;
    };
    let format = mesh.layout().attributes[at].format;
    let is_float = matches!(
        format,
        Float32
            | Float32x2
            | Float32x3
            | Float32x4
            | Float16x2
            | Float16x4
            | Unorm8x4
            | Snorm8x4
            | Unorm16x2
            | Unorm16x4
            | Snorm16x2
            | Snorm16x4
    );
    if !is_float {
        warn!("a material ignores an attribute of a mesh, whose format is {format:?}");
    }
    is_float
}

impl Program {
    fn set_state(
        &self,
        descriptor: &mut RenderPipelineDescriptor,
        pass: MeshPipelineKey,
        is_prepass: bool,
    ) {
        let primitive = &mut descriptor.primitive;
        primitive.cull_mode = match self.cull {
            Cull::None => None,
            Cull::Front => Some(Face::Front),
            _ => Some(Face::Back),
        };
        if pass.contains(MeshPipelineKey::INVERT_CULLING) {
            primitive.front_face = FrontFace::Cw;
        }
        let Some(depth) = &mut descriptor.depth_stencil else {
            return;
        };
        // Bevy's depth is reversed, so more is nearer.
        if primitive.topology.is_triangles() {
            depth.bias.constant = self.depth_bias;
            depth.bias.slope_scale = f32::from_bits(self.depth_slope_bias_bits);
        }
        if !is_prepass {
            depth.depth_write_enabled = Some(self.writes_depth);
            depth.depth_compare = match self.depth_test {
                DepthTest::Farther => Some(CompareFunction::Less),
                DepthTest::Equal => Some(CompareFunction::Equal),
                DepthTest::Always => Some(CompareFunction::Always),
                _ => depth.depth_compare,
            };
        }
    }
}
