// Fills the faces of cube maps. A definition of `radiance(direction)` follows.

const PI = 3.14159265;
const SIDE = 256.0;

@group(0) @binding(0) var cube: texture_cube<f32>;
@group(0) @binding(1) var linear: sampler;

struct Texel {
    @builtin(position) place: vec4f,
    @location(0) direction: vec3f,
    @location(1) @interpolate(flat) level: u32,
}

@vertex
fn cover(@builtin(vertex_index) corner: u32, @builtin(instance_index) instance: u32) -> Texel {
    let at = vec2f(f32(corner & 1u), f32(corner >> 1u)) * 4.0 - 1.0;
    var faces = array(
        vec3f(1.0, at.y, -at.x), vec3f(-1.0, at.y, at.x),
        vec3f(at.x, 1.0, -at.y), vec3f(at.x, -1.0, at.y),
        vec3f(at.x, at.y, 1.0), vec3f(-at.x, at.y, -1.0),
    );
    return Texel(vec4f(at, 0.0, 1.0), faces[instance % 6u], instance / 6u);
}

@fragment
fn paint(texel: Texel) -> @location(0) vec4f {
    // The bound is that of a 16-bit float.
    return vec4f(clamp(radiance(normalize(texel.direction)), vec3f(0.0), vec3f(65000.0)), 1.0);
}

@fragment
fn halve(texel: Texel) -> @location(0) vec4f {
    return textureSampleLevel(cube, linear, texel.direction, 0.0);
}

// GGX's lobe for a view along the normal. Each sample reads the level whose texels are as large as
// its share of the lobe (Colbert and Křivánek, 2007), so that few are needed.
@fragment
fn blur(texel: Texel) -> @location(0) vec4f {
    let normal = normalize(texel.direction);
    if texel.level == 0u {
        return textureSampleLevel(cube, linear, normal, 0.0);
    }
    // The inverse of the curve in `environment_blurred`.
    let roughness = (1.7 - sqrt(2.89 - 0.56 * f32(texel.level))) / 1.4;
    let alpha2 = pow(roughness, 4.0);
    let count = 16u << texel.level;
    let along = normalize(cross(normal, vec3f(0.0, 1.0, 0.0)));
    let across = cross(normal, along);
    var sum = vec4f();
    for (var at = 0u; at < count; at++) {
        let share = (f32(at) + 0.5) / f32(count);
        let half_cos2 = (1.0 - share) / (1.0 + (alpha2 - 1.0) * share);
        let cosine = 2.0 * half_cos2 - 1.0;
        if cosine <= 0.0 {
            break;
        }
        let turn = 2.0 * PI * fract(f32(at) * 0.618034);
        let aside = (along * cos(turn) + across * sin(turn)) * sqrt(max(1.0 - cosine * cosine, 0.0));
        let spread = half_cos2 * (alpha2 - 1.0) + 1.0;
        let solid_angle = 4.0 * PI * spread * spread / (alpha2 * f32(count));
        let level = 0.5 * log2(solid_angle * 6.0 * SIDE * SIDE / (4.0 * PI));
        sum += vec4f(textureSampleLevel(cube, linear, normal * cosine + aside, level).rgb, 1.0) * cosine;
    }
    return sum / sum.a;
}
