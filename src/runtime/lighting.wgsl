// The lighting of a preview: two lamps and a sky on glTF's metallic-roughness model. Transmission
// shows the sky alone; anisotropy, iridescence and dispersion are not drawn.

const PI = 3.14159265;

// The sky in a direction, blurred by a roughness.
fn sky(direction: vec3f, roughness: f32) -> vec3f {
    let blur = 0.02 + roughness;
    let ground = mix(vec3f(0.16, 0.14, 0.12), vec3f(0.06), saturate(-direction.y));
    let above = mix(vec3f(0.75, 0.75, 0.78), vec3f(0.3, 0.38, 0.52), saturate(direction.y));
    return mix(ground, above, smoothstep(-blur, blur, direction.y));
}

fn fresnel(head_on: vec3f, grazing: f32, cosine: f32) -> vec3f {
    return mix(head_on, max(vec3f(grazing), head_on), pow(1.0 - saturate(cosine), 5.0));
}

// GGX with Smith's masking, times the cosine of the light.
fn highlight(normal: vec3f, eye: vec3f, light: vec3f, roughness: f32) -> f32 {
    let a2 = pow(max(roughness, 0.08), 4.0);
    let lit = saturate(dot(normal, light));
    let seen = max(dot(normal, eye), 1e-3);
    let facing = saturate(dot(normal, normalize(eye + light)));
    let spread = facing * facing * (a2 - 1.0) + 1.0;
    let masking = lit * sqrt(mix(seen * seen, 1.0, a2)) + seen * sqrt(mix(lit * lit, 1.0, a2));
    return a2 / (PI * spread * spread) * 0.5 / masking * lit;
}

struct Arriving {
    diffuse: vec3f,
    reflected: vec3f,
}

fn gather(normal: vec3f, eye: vec3f, roughness: f32, occlusion: f32) -> Arriving {
    var sum = Arriving(sky(normal, 1.0) * occlusion, sky(reflect(-eye, normal), roughness) * occlusion);
    let directions = array(vec3f(-0.5, 0.6, 0.62), vec3f(0.85, 0.1, -0.52));
    let colors = array(vec3f(2.2, 2.1, 1.9), vec3f(0.7, 0.8, 1.0));
    for (var lamp = 0; lamp < 2; lamp++) {
        let light = normalize(directions[lamp]);
        sum.diffuse += colors[lamp] * saturate(dot(normal, light)) / PI;
        sum.reflected += colors[lamp] * highlight(normal, eye, light, roughness);
    }
    return sum;
}

fn shade(in: $MaterialInput, surface: $MaterialSurface) -> vec4f {
    let base = surface.base_color.rgb;
    if $MATERIAL_UNLIT {
        return surface.base_color;
    }
    let eye = -in.view_direction;
    let normal = surface.world_normal;
    // A bump that faces away from the eye would be hidden, and must not glare.
    let cosine = max(dot(normal, eye), 0.7 * dot(in.normal, eye));
    let light = gather(normal, eye, surface.roughness, surface.ambient_occlusion);

    var body = base * light.diffuse;
    if $MATERIAL_HAS_DIFFUSE_TRANSMISSION {
        let behind = gather(-normal, eye, 1.0, 1.0).diffuse;
        body = mix(body, surface.diffuse_transmission_color * behind, surface.diffuse_transmission);
    }
    if $MATERIAL_HAS_TRANSMISSION {
        let through = sky(refract(-eye, normal, 1.0 / max(surface.ior, 1.0)), surface.roughness);
        let depth = surface.thickness / max(surface.attenuation_distance, 1e-6);
        let absorbed = pow(max(surface.attenuation_color, vec3f(1e-6)), vec3f(depth));
        body = mix(body, base * absorbed * through, surface.transmission);
    }
    let ratio = (surface.ior - 1.0) / (surface.ior + 1.0);
    let grazing = 1.0 - surface.roughness;
    let gloss = surface.specular * fresnel(ratio * ratio * surface.specular_color, grazing, cosine);
    let metal = fresnel(base, grazing, cosine) * light.reflected;
    var color = mix(mix(body, light.reflected, gloss), metal, surface.metallic) + surface.emissive;

    if $MATERIAL_HAS_SHEEN {
        let rim = pow(1.0 - saturate(cosine), mix(4.0, 1.5, surface.sheen_roughness));
        color += surface.sheen_color * light.diffuse * rim;
    }
    if $MATERIAL_HAS_CLEARCOAT {
        let coat_normal = surface.world_clearcoat_normal;
        let coat = gather(coat_normal, eye, surface.clearcoat_roughness, surface.ambient_occlusion);
        let share = fresnel(vec3f(0.04), 1.0, dot(coat_normal, eye));
        color = mix(color, coat.reflected, surface.clearcoat * share);
    }
    // What blending lets through still reflects, or clear glass could not be seen.
    let alpha = saturate(surface.base_color.a);
    let glaze = select(0.0, (1.0 - alpha) * saturate(gloss.g), $MATERIAL_BLENDED);
    color = mix(color, light.reflected, glaze / max(alpha + glaze, 1e-6));
    // Rolls highlights off, and leaves the mid-tones nearly as they are.
    return vec4f(color * inverseSqrt(1.0 + 0.6 * color * color), alpha + glaze);
}
