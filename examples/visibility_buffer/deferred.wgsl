// Follows the library of a set. One draw notes which triangle each pixel sees, and one dispatch
// shades all materials.

@group(2) @binding(0) var visibility: texture_2d<u32>;
@group(2) @binding(1) var<storage, read_write> colors: array<vec4f>;

fn place(index: u32, record: Record) -> MaterialPoint {
    return material_place(record.material, vertex_of(index, record), view, record.object, 0u);
}

struct Seen {
    @builtin(position) clip_position: vec4f,
    // The object, counted from 1, and its triangle.
    @location(0) @interpolate(flat) triangle: vec2u,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) object: u32) -> Seen {
    return Seen(place(index, records[object]).clip_position, vec2u(object + 1u, index / 3u));
}

@fragment
fn fragment(seen: Seen) -> @location(0) vec2u {
    return seen.triangle;
}

// The input where the ray through a pixel meets the plane of a triangle.
fn input_at(pixel: vec2f, a: MaterialPoint, b: MaterialPoint, c: MaterialPoint, record: Record) -> MaterialInput {
    let ray = vec3f((pixel / vec2f(textureDimensions(visibility)) - 0.5) * vec2f(2.0, -2.0), 1.0);
    let corners = mat3x3f(a.clip_position.xyw, b.clip_position.xyw, c.clip_position.xyw);
    let areas = ray * mat3x3f(cross(corners[1], corners[2]), cross(corners[2], corners[0]), cross(corners[0], corners[1]));
    var at = material_blend(record.material, a, b, c, areas / (areas.x + areas.y + areas.z));
    at.clip_position = vec4f(pixel, at.clip_position.z / at.clip_position.w, 1.0);
    return material_input_at(record.material, at, true, view, record.object);
}

@compute @workgroup_size(8, 8)
fn shade_all(@builtin(global_invocation_id) id: vec3u) {
    let seen = textureLoad(visibility, id.xy, 0);
    var color = vec4f(0.0, 0.0, 0.0, 1.0);
    if seen.x > 0u {
        let record = records[seen.x - 1u];
        let a = place(3u * seen.y, record);
        let b = place(3u * seen.y + 1u, record);
        let c = place(3u * seen.y + 2u, record);
        let pixel = vec2f(id.xy) + 0.5;
        let right = input_at(pixel + vec2f(1.0, 0.0), a, b, c, record);
        let below = input_at(pixel + vec2f(0.0, 1.0), a, b, c, record);
        let in = material_with_neighbours(record.material, input_at(pixel, a, b, c, record), right, below);
        color = shade(in, evaluate_material(record.material, in));
    }
    colors[id.y * textureDimensions(visibility).x + id.x] = color;
}
