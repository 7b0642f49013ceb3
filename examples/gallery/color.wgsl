// The fragment of the picture: a sun with shadows, a sky and haze.

@group(2) @binding(0) var<uniform> sun: MaterialView;
@group(2) @binding(1) var sun_depth: texture_depth_2d;
@group(2) @binding(2) var nearer: sampler_comparison;
@group(2) @binding(3) var camera_depth: texture_depth_2d;

// The extern. With no far plane, the buffer holds 1 - near / depth.
fn scene_depth(at: vec2f) -> f32 {
    let size = vec2f(textureDimensions(camera_depth));
    let stored = textureLoad(camera_depth, vec2i(clamp(at * size, vec2f(), size - 1.0)), 0);
    return -view.view_projection[3].z / max(1.0 - stored, 1e-6);
}

fn sunlit(position: vec3f) -> f32 {
    let clip = sun.view_projection * vec4f(position - sun.camera_position, 1.0);
    let texel = 1.0 / vec2f(textureDimensions(sun_depth));
    var lit = 0.0;
    for (var tap = 0; tap < 9; tap++) {
        let uv = clip.xy * vec2f(0.5, -0.5) + 0.5 + vec2f(vec2i(tap % 3, tap / 3) - 1) * texel;
        lit += textureSampleCompareLevel(sun_depth, nearer, uv, clip.z) / 9.0;
    }
    return select(lit, 1.0, any(abs(clip.xy) > vec2f(1.0)));
}

const HAZE = vec3f(0.56, 0.68, 0.84);

fn sky(direction: vec3f) -> vec3f {
    let above = mix(HAZE, vec3f(0.2, 0.36, 0.7), sqrt(saturate(direction.y)));
    return mix(vec3f(0.14, 0.14, 0.09), above, smoothstep(-0.5, 0.1, direction.y));
}

fn shade(in: MaterialInput, surface: MaterialSurface) -> vec3f {
    let normal = surface.world_normal;
    let to_sun = -normalize(transpose(sun.view_projection)[2].xyz);
    let light = vec3f(1.15, 1.02, 0.85) * sunlit(in.position + 0.03 * in.normal) * saturate(dot(normal, to_sun));
    let diffuse = surface.base_color.rgb * (light + 0.5 * sky(normal) * surface.ambient_occlusion);

    let gloss = 1.0 - surface.roughness;
    let power = exp2(1.0 + 10.0 * gloss * gloss);
    let highlight = pow(saturate(dot(normal, normalize(to_sun - in.view_direction))), power) * (power + 8.0) * 0.005;
    let fresnel = 0.04 + 0.96 * pow(gloss, 4.0) * pow(1.0 - saturate(dot(normal, -in.view_direction)), 5.0);
    let color = mix(diffuse, sky(reflect(in.view_direction, normal)), fresnel * gloss) + light * highlight;
    let far = smoothstep(14.0, 45.0, distance(in.position, view.camera_position));
    return mix(color + surface.emissive, HAZE, far);
}

@fragment
fn paint(varyings: MaterialVaryings, @builtin(front_facing) front_facing: bool) -> @location(0) vec4f {
    let in = material_input(varyings, front_facing, view, object);
    let surface = evaluate_material(in);
    if surface.base_color.a < material_alpha_cutoff() {
        discard;
    }
    let alpha = select(1.0, surface.base_color.a, MATERIAL_BLENDED);
    if MATERIAL_UNLIT {
        return vec4f(surface.base_color.rgb, alpha);
    }
    return vec4f(shade(in, surface), alpha);
}
