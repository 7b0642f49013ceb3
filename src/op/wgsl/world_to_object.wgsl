fn @world_to_object(m: mat4x3f, x: vec4f) -> vec3f {
    let cofactors = @cofactors(m);
    return (x.xyz - m[3] * x.w) * cofactors / dot(m[0], cofactors[0]);
}
