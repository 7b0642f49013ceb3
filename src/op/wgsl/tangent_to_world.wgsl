fn @tangent_to_world(x: vec3f, normal: vec3f, tangent: vec4f) -> vec3f {
    return tangent.xyz * x.x + cross(normal, tangent.xyz) * (tangent.w * x.y) + normal * x.z;
}
