@group($GROUP) @binding(0) var environment_cube: texture_cube<f32>;
@group($GROUP) @binding(1) var environment_sampler: sampler;

// The levels lie closer together at low roughness, where blending two would show a double image.
fn environment_blurred(direction: vec3f, roughness: f32) -> vec3f {
    let r = saturate(roughness);
    return textureSampleLevel(environment_cube, environment_sampler, direction, 5.0 * r * (1.7 - 0.7 * r)).rgb;
}
