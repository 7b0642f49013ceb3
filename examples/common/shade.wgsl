// The light of the examples with tables: one sun.

fn shade(in: MaterialInput, surface: MaterialSurface) -> vec4f {
    let sun = vec3f(0.0, 0.6, 0.8);
    let diffuse = saturate(dot(surface.world_normal, sun)) + 0.1;
    let mirrored = saturate(dot(reflect(in.view_direction, surface.world_normal), sun));
    let gloss = 1.0 - surface.roughness;
    let highlight = pow(mirrored, exp2(1.0 + 5.0 * gloss)) * gloss;
    return vec4f(surface.base_color.rgb * diffuse + highlight + surface.emissive, 1.0);
}

// What the engine keeps for each object.
struct Record {
    object: MaterialObject,
    instance_row: u32,
    object_row: u32,
    material: u32,
}
