// One triangle that covers the canvas.
@vertex
fn place(@builtin(vertex_index) index: u32) -> Host {
    let uv = vec2f(vec2u(index & 1u, index >> 1u)) * 2.0;
    return Host(
        vec4f(uv * 2.0 - 1.0, 0.5, 1.0),
        vec3f(uv * 1.7 - 0.6, uv.x * 0.3 - uv.y * 0.4),
        vec3f(2.0, 3.0, 6.0) / 7.0,
        vec4f(3.0, -6.0, 2.0, 7.0) / 7.0,
        uv,
        vec2f(uv.x, 1.0 - uv.y),
        vec4f(uv.yx * 0.8 + 0.1, 0.6, 0.9),
        vec3f(0.0, -0.6, -0.8),
        1.25,
    );
}
