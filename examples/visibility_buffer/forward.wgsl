// The picture to compare with: one material at a time, with the derivatives of a fragment shader.

struct Varyings {
    @builtin(position) clip_position: vec4f,
    @location(0) from_camera: vec3f,
    @location(1) normal: vec3f,
    @location(2) tangent: vec4f,
    @location(3) uv: vec2f,
    @location(4) color: vec4f,
    @location(5) object_position: vec3f,
    @location(6) @interpolate(flat) object: u32,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) object: u32) -> Varyings {
    let at = material_place(vertex_of(index, records[object]), view, records[object].object, 0u);
    return Varyings(at.clip_position, at.from_camera, at.normal, at.tangent, at.uv0, at.color, at.object_position, object);
}

@fragment
fn fragment(own: Varyings) -> @location(0) vec4f {
    let record = records[own.object];
    var at: MaterialPoint;
    at.from_camera = own.from_camera;
    at.normal = own.normal;
    at.tangent = own.tangent;
    at.uv0 = own.uv;
    at.color = own.color;
    at.object_position = own.object_position;
    let in = material_input_at(at, true, view, record.object);
    return shade(in, evaluate_material(in));
}
