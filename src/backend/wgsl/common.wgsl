
// A vertex in object space, whatever the material. What a mesh lacks stays zero.
struct MaterialMeshVertex {
    position: vec3f,
    color: vec4f,
    uv0: vec2f,
    normal: vec3f,
    tangent: vec4f,
    uv1: vec2f,
    uv2: vec2f,
    uv3: vec2f,
    color1: vec4f,
    named: array<vec4f, 7>,
    instance_index: u32,
    instance_row: u32,
    object_row: u32,
}

// All that can pass from the vertices to a pixel, whatever the material.
struct MaterialPoint {
    clip_position: vec4f,
    from_camera: vec3f,
    normal: vec3f,
    tangent: vec4f,
    uv0: vec2f,
    uv1: vec2f,
    uv2: vec2f,
    uv3: vec2f,
    color: vec4f,
    color1: vec4f,
    object_position: vec3f,
    object_normal: vec3f,
    object_tangent: vec4f,
    further: array<vec4f, $FURTHER>,
    instance_index: u32,
    instance_row: u32,
    object_row: u32,
}

fn evaluate_depth_offset(in: MaterialInput) -> f32 {
    return $DEPTH_OFFSET;
}

fn evaluate_position_offset(in: MaterialInput, frames_ago: u32) -> vec3f {
    return $POSITION_OFFSET;
}

fn material_depth_at(at: MaterialPoint, depth_offset: f32, view: MaterialView) -> f32 {
    return material_depth(material_varyings_of(at), depth_offset, view);
}

fn material_input_at(at: MaterialPoint, front_facing: bool, view: MaterialView, object: MaterialObject) -> MaterialInput {
    return material_input(material_varyings_of(at), front_facing, view, object);
}
