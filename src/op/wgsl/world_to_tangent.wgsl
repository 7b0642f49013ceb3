fn @world_to_tangent(x: vec3f, normal: vec3f, tangent: vec4f) -> vec3f {
    return vec3f(dot(x, tangent.xyz), dot(x, cross(normal, tangent.xyz)) * tangent.w, dot(x, normal));
}
