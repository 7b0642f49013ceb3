
// The stages of every pass. Bevy's items go by their full paths, since its preprocessor would
// replace an imported name in the material's library too.

// Bevy gives up on a pipeline whose shader fails, but quits if wgpu refuses one.
#ifdef HOST_REFUSED
const_assert false;
#endif

#ifdef ALPHA_TO_COVERAGE
const HOST_COVERS = true;
#else
const HOST_COVERS = false;
#endif
const HOST_ADDS = $ADDS;

struct HostVertex {
    @builtin(instance_index) instance_index: u32,
#ifdef MORPH_TARGETS
    @builtin(vertex_index) index: u32,
#endif
    @location(0) position: vec3f,
#ifdef SKINNED
    @location(1) joints: vec4u,
    @location(2) weights: vec4f,
#endif
$ATTRIBUTES
}

struct HostVaryings {
    @builtin(position) @invariant clip_position: vec4f,
    @location(0) from_camera: vec3f,
    @location(1) uv0: vec2f,
    @location(2) @interpolate(flat) instance_index: u32,
#ifdef VISIBILITY_RANGE_DITHER
    @location(3) @interpolate(flat) fade: i32,
#endif
#ifdef HOST_MOTION
    @location(4) previous_clip_position: vec4f,
#endif
$VARYINGS
}

#ifdef PREPASS_PIPELINE
@group(0) @binding(1) var<uniform> host_prepass_globals: bevy_render::globals::Globals;
#endif

fn host_globals() -> bevy_render::globals::Globals {
#ifdef PREPASS_PIPELINE
    return host_prepass_globals;
#else
    return bevy_pbr::mesh_view_bindings::globals;
#endif
}

fn host_view() -> MaterialView {
    let view = &bevy_pbr::mesh_view_bindings::view;
    let turn = (*view).view_from_world;
    let projection = (*view).clip_from_view * mat4x4f(turn[0], turn[1], turn[2], vec4f(0.0, 0.0, 0.0, 1.0));
    return MaterialView(projection, (*view).world_position, host_globals().time, f32(host_globals().frame_count));
}

fn host_object(model: mat4x4f, view: MaterialView) -> MaterialObject {
    return MaterialObject(mat4x4f(model[0], model[1], model[2], model[3] - vec4f(view.camera_position, 0.0)));
}

fn host_any_tangent(normal: vec3f) -> vec4f {
    let up = select(vec3f(0.0, 1.0, 0.0), vec3f(0.0, 0.0, -1.0), abs(normal.y) > 0.999 * length(normal));
    return vec4f(cross(up, normal), 1.0);
}

#ifndef HOST_FRAGMENT

fn host_vertex(own: HostVertex, is_previous: bool) -> MaterialMeshVertex {
    var vertex: MaterialMeshVertex;
    vertex.position = own.position;
    vertex.normal = vec3f(0.0, 0.0, 1.0);
    vertex.color = vec4f(1.0);
    vertex.color1 = vec4f(1.0);
    vertex.instance_index = bevy_pbr::mesh_functions::get_tag(own.instance_index);
$READS
#ifndef HOST_HAS_TANGENT
    vertex.tangent = host_any_tangent(vertex.normal);
#endif
#ifdef MORPH_TARGETS
    let index = own.index - bevy_pbr::mesh_bindings::mesh[own.instance_index].first_vertex_index;
    for (var at = 0u; at < bevy_pbr::morph::layer_count(own.instance_index); at++) {
        var weight = bevy_pbr::morph::weight_at(at, own.instance_index);
#ifdef HOST_MOTION
#ifdef HAS_PREVIOUS_MORPH
        weight = select(weight, bevy_pbr::morph::prev_weight_at(at, own.instance_index), is_previous);
#endif
#endif
        vertex.position += weight * bevy_pbr::morph::morph_position(index, at, own.instance_index);
        vertex.normal += weight * bevy_pbr::morph::morph_normal(index, at, own.instance_index);
        vertex.tangent += vec4f(weight * bevy_pbr::morph::morph_tangent(index, at, own.instance_index), 0.0);
    }
#endif
    return vertex;
}

fn host_model(own: HostVertex) -> mat4x4f {
#ifdef SKINNED
    return bevy_pbr::skinning::skin_model(own.joints, own.weights, own.instance_index);
#else
    return bevy_pbr::mesh_functions::get_world_from_local(own.instance_index);
#endif
}

#ifdef HOST_MOTION
fn host_previous_clip_position(own: HostVertex) -> vec4f {
#ifndef SKINNED
    let model = bevy_pbr::mesh_functions::get_previous_world_from_local(own.instance_index);
#else ifdef HAS_PREVIOUS_SKIN
    let model = bevy_pbr::skinning::skin_prev_model(own.joints, own.weights, own.instance_index);
#else
    let model = host_model(own);
#endif
    var view = host_view();
    let clip = bevy_pbr::prepass_bindings::previous_view_uniforms.clip_from_world;
    view.view_projection = mat4x4f(clip[0], clip[1], clip[2], clip * vec4f(view.camera_position, 1.0));
    view.time -= host_globals().delta_time;
    view.frame -= 1.0;
    return material_place(host_vertex(own, true), view, host_object(model, view), 1u).clip_position;
}
#endif

@vertex
fn host_place(own: HostVertex) -> HostVaryings {
    let view = host_view();
    let vertex = host_vertex(own, false);
    let at = material_place(vertex, view, host_object(host_model(own), view), 0u);
    var out: HostVaryings;
    out.clip_position = at.clip_position;
    // Fog and motion need the position, which an unlit material does not pass on.
    let in_view = (bevy_pbr::mesh_view_bindings::view.view_from_clip * at.clip_position).xyz;
    out.from_camera = (bevy_pbr::mesh_view_bindings::view.world_from_view * vec4f(in_view, 0.0)).xyz;
    out.uv0 = vertex.uv0;
    out.instance_index = own.instance_index;
$SENDS
#ifdef UNCLIPPED_DEPTH_ORTHO_EMULATION
    out.clip_position.z = min(out.clip_position.z, 1.0);
#endif
#ifdef VISIBILITY_RANGE_DITHER
    let origin = bevy_pbr::mesh_functions::get_world_from_local(own.instance_index)[3];
    out.fade = bevy_pbr::mesh_functions::get_visibility_range_dither_level(own.instance_index, origin);
#endif
#ifdef HOST_MOTION
    out.previous_clip_position = host_previous_clip_position(own);
#endif
    return out;
}

#else

fn host_face_normal(own: HostVaryings) -> vec3f {
    return normalize(cross(dpdy(own.from_camera), dpdx(own.from_camera)));
}

// The way in which u grows. The bitangent points to where v falls, as in glTF.
fn host_face_tangent(own: HostVaryings, normal: vec3f) -> vec4f {
    let steps = mat2x3f(dpdx(own.from_camera), dpdy(own.from_camera));
    let x = dpdx(own.uv0);
    let y = dpdy(own.uv0);
    let turn = sign(x.x * y.y - x.y * y.x);
    let along_u = steps * vec2f(y.y, -x.y) * turn;
    let against_v = steps * vec2f(y.x, -x.x) * turn;
    let side = select(-1.0, 1.0, dot(cross(normal, along_u), against_v) >= 0.0);
    return select(host_any_tangent(normal), vec4f(normalize(along_u), side), dot(along_u, along_u) > 1e-30);
}

fn host_point(own: HostVaryings, front_facing: bool) -> MaterialPoint {
    var at: MaterialPoint;
    at.clip_position = own.clip_position;
    at.from_camera = own.from_camera;
    at.uv0 = own.uv0;
    at.instance_index = bevy_pbr::mesh_functions::get_tag(own.instance_index);
$RECEIVES
#ifndef HOST_HAS_NORMAL
    at.normal = host_face_normal(own) * select(-1.0, 1.0, front_facing);
#endif
#ifndef HOST_HAS_TANGENT
    at.tangent = host_face_tangent(own, at.normal);
#endif
    return at;
}

#ifdef HOST_SCENE_DEPTH
fn scene_depth(at: vec2f) -> f32 {
    let viewport = bevy_pbr::mesh_view_bindings::view.viewport;
    let pixel = viewport.xy + clamp(at * viewport.zw, vec2f(), viewport.zw - 1.0);
    let stored = bevy_pbr::prepass_utils::prepass_depth(vec4f(pixel, 0.0, 0.0), 0u);
    // The sky has 0, which lies at infinity.
    return -bevy_pbr::view_transformations::depth_ndc_to_view_z(max(stored, 1e-7));
}
#endif

#ifdef HOST_OUTPUT
struct HostOutput {
#ifndef PREPASS_PIPELINE
    @location(0) color: vec4f,
#else ifdef NORMAL_PREPASS
    @location(0) normal: vec4f,
#endif
#ifdef HOST_MOTION
    @location(1) motion: vec2f,
#endif
#ifdef HOST_DEPTH
    @builtin(frag_depth) depth: f32,
#endif
}
#endif

@fragment
fn host_paint(own: HostVaryings, @builtin(front_facing) front_facing: bool)
#ifdef HOST_OUTPUT
    -> HostOutput
#endif
{
    let view = host_view();
    let object = host_object(bevy_pbr::mesh_functions::get_world_from_local(own.instance_index), view);
    let at = host_point(own, front_facing);
    let in = material_input_at(at, front_facing, view, object);
    let position = vec4f(own.from_camera + view.camera_position, 1.0);
#ifdef HOST_OUTPUT
    var out: HostOutput;
#endif

#ifdef PREPASS_PIPELINE
    let alpha = evaluate_opacity(in);
    let depth_offset = evaluate_depth_offset(in);
    // Only a pixel that is covered whole may hide what lies behind it. What blends casts a shadow
    // unless it is nearly clear, as Bevy's own materials do.
#ifdef HOST_PREPASS_COVERS
    let cutoff = 1.0;
#else
    let cutoff = max(material_alpha_cutoff(), select(0.0, 0.05, MATERIAL_BLENDED));
#endif
#ifdef NORMAL_PREPASS
    let normal = select(evaluate_material(in).world_normal, host_face_normal(own), MATERIAL_UNLIT);
    out.normal = vec4f(normal * 0.5 + 0.5, 1.0);
#endif
#ifdef HOST_MOTION
    let now = bevy_pbr::mesh_view_bindings::view.unjittered_clip_from_world * position;
    let before = own.previous_clip_position;
    out.motion = (now.xy / now.w - before.xy / before.w) * vec2f(0.5, -0.5);
#endif
#else
    let outputs = evaluate_outputs(in);
    let alpha = outputs.surface.base_color.a;
    let depth_offset = outputs.depth_offset;
    let cutoff = material_alpha_cutoff();
#endif

#ifdef HOST_DEPTH
    out.depth = material_depth_at(at, depth_offset, view);
    if !MATERIAL_OFFSETS_DEPTH {
        out.depth = (view.view_projection * vec4f(own.from_camera, 1.0)).z;
    }
#ifdef PREPASS_PIPELINE
    // The main pass may round otherwise, and must still lie in front.
    out.depth *= 0.999999;
#endif
#endif

    if !MATERIAL_OPAQUE && alpha < cutoff {
        discard;
    }
#ifdef VISIBILITY_RANGE_DITHER
    bevy_pbr::pbr_functions::visibility_range_dither(own.clip_position, own.fade);
#endif
#ifndef PREPASS_PIPELINE
    out.color = host_color(own, position, in, outputs.surface, object);
#ifdef OIT_ENABLED
    bevy_core_pipeline::oit::oit_draw(own.clip_position, out.color);
    discard;
#endif
#endif
#ifdef HOST_OUTPUT
    return out;
#endif
}

#endif
