fn @normal_to_object(m: mat4x3f, x: vec3f) -> vec3f {
    return (x * m).xyz;
}
