fn @cell3d_vector(p: vec3f) -> vec4f {
    return @cell_random(p, 0xdeadbf0cu, vec4u(0u, 1u, 2u, 3u), vec4u());
}
