// An engine's side of a shader. It follows the material's library, and serves every material.

@group(0) @binding(0) var<uniform> view: MaterialView;
@group(0) @binding(1) var<uniform> object: MaterialObject;

@vertex
fn vertex(vertex: MaterialVertex) -> MaterialVaryings {
    return material_varyings(vertex, view, object);
}

@fragment
fn fragment(varyings: MaterialVaryings, @builtin(front_facing) front_facing: bool) -> @location(0) vec4f {
    let in = material_input(varyings, front_facing, view, object);
    let surface = evaluate_material(in);
    if surface.base_color.a < material_alpha_cutoff() {
        discard;
    }
    let alpha = select(1.0, surface.base_color.a, MATERIAL_BLENDED);
    if MATERIAL_UNLIT {
        return vec4f(surface.base_color.rgb, alpha);
    }
    let sun = vec3f(0.0, 0.6, 0.8);
    let diffuse = saturate(dot(surface.world_normal, sun)) + 0.1 * surface.ambient_occlusion;
    let mirrored = saturate(dot(reflect(in.view_direction, surface.world_normal), sun));
    let gloss = 1.0 - surface.roughness;
    let highlight = pow(mirrored, exp2(1.0 + 8.0 * gloss)) * gloss;
    return vec4f(surface.base_color.rgb * diffuse + highlight + surface.emissive, alpha);
}
