
fn environment_radiance(direction: vec3f, roughness: f32) -> vec3f {
    return environment_blurred(direction, roughness);
}

fn environment_transmission(direction: vec3f, roughness: f32) -> vec3f {
    return environment_blurred(direction, roughness);
}

// At a roughness of 1 the filter is exactly the cosine.
fn environment_irradiance(normal: vec3f) -> vec3f {
    return environment_blurred(normal, 1.0);
}
