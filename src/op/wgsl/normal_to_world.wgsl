fn @normal_to_world(m: mat4x3f, x: vec3f) -> vec3f {
    let cofactors = @cofactors(m);
    return cofactors * x / dot(m[0], cofactors[0]);
}
