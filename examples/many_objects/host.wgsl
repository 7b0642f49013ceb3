// One host for every material, with vertices and varyings of its own. `record_of` comes first.

@group(0) @binding(0) var<uniform> view: MaterialView;

struct Vertex {
    @location(0) position: vec3f,
    @location(1) color: vec4f,
    @location(2) uv: vec2f,
    @location(3) normal: vec3f,
    @location(4) tangent: vec4f,
}

struct Varyings {
    @builtin(position) clip_position: vec4f,
    @location(0) from_camera: vec3f,
    @location(1) normal: vec3f,
    @location(2) tangent: vec4f,
    @location(3) uv: vec2f,
    @location(4) color: vec4f,
    @location(5) object_position: vec3f,
    @location(6) @interpolate(flat) index: u32,
}

@vertex
fn vertex(own: Vertex, @builtin(instance_index) index: u32) -> Varyings {
    let record = record_of(index);
    var vertex: MaterialMeshVertex;
    vertex.position = own.position;
    vertex.color = own.color;
    vertex.uv0 = own.uv;
    vertex.normal = own.normal;
    vertex.tangent = own.tangent;
    vertex.instance_row = record.instance_row;
    vertex.object_row = record.object_row;
    let at = material_place(vertex, view, record.object, 0u);
    return Varyings(at.clip_position, at.from_camera, at.normal, at.tangent, at.uv0, at.color, at.object_position, index);
}

@fragment
fn fragment(own: Varyings, @builtin(front_facing) front_facing: bool) -> @location(0) vec4f {
    let record = record_of(own.index);
    var at: MaterialPoint;
    at.clip_position = own.clip_position;
    at.from_camera = own.from_camera;
    at.normal = own.normal;
    at.tangent = own.tangent;
    at.uv0 = own.uv;
    at.color = own.color;
    at.object_position = own.object_position;
    at.instance_row = record.instance_row;
    at.object_row = record.object_row;
    let in = material_input_at(at, front_facing, view, record.object);
    let surface = evaluate_material(in);
    if surface.base_color.a < material_alpha_cutoff() {
        discard;
    }
    return shade(in, surface);
}
