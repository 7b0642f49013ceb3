
@group(0) @binding(0) var panorama: texture_2d<f32>;

fn radiance(direction: vec3f) -> vec3f {
    let uv = vec2f(atan2(direction.x, -direction.z) / (2.0 * PI) + 0.5, acos(clamp(direction.y, -1.0, 1.0)) / PI);
    let level = log2(f32(textureDimensions(panorama).x) / (4.0 * SIDE));
    return textureSampleLevel(panorama, linear, uv, max(level, 0.0)).rgb;
}
