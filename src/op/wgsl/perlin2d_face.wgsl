fn @perlin2d_face(h: vec4u, x: vec4f, y: vec4f, fade: vec2f) -> f32 {
    let swap = (h & vec4u(4u)) != vec4u();
    return @perlin_face(h, select(x, y, swap), 2.0 * select(y, x, swap), fade);
}
