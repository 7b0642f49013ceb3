fn @perlin3d_face(h: vec4u, x: vec4f, y: vec4f, z: f32, fade: vec2f) -> f32 {
    let a = select(y, x, (h & vec4u(8u)) == vec4u());
    let x_or_z = select(vec4f(z), x, (h & vec4u(13u)) == vec4u(12u));
    return @perlin_face(h, a, select(x_or_z, y, (h & vec4u(12u)) == vec4u()), fade);
}
