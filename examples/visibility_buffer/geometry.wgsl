// The scene: balls, whose vertices any stage can fetch by number.

@group(0) @binding(0) var<uniform> view: MaterialView;
@group(0) @binding(1) var<storage> records: array<Record>;

// A ball has 32 by 16 quads of six vertices.
fn vertex_of(index: u32, record: Record) -> MaterialMeshVertex {
    let corner = (vec2u(0x2cu, 0x32u) >> vec2u(index % 6u)) & vec2u(1u);
    let uv = vec2f(vec2u(index / 6u % 32u, index / 6u / 32u) + corner) / vec2f(32.0, 16.0);
    let angles = vec2f(2.0 * uv.x - 1.0, uv.y) * 3.14159265;
    var vertex: MaterialMeshVertex;
    vertex.position = vec3f(sin(angles.y) * sin(angles.x), cos(angles.y), sin(angles.y) * cos(angles.x));
    vertex.normal = vertex.position;
    vertex.tangent = vec4f(cos(angles.x), 0.0, -sin(angles.x), 1.0);
    vertex.color = vec4f(1.0);
    vertex.uv0 = uv;
    vertex.instance_row = record.instance_row;
    vertex.object_row = record.object_row;
    return vertex;
}
