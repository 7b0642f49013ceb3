// The picture behind the subject.

struct Ray {
    @builtin(position) place: vec4f,
    @location(0) direction: vec3f,
}

@vertex
fn cover(@builtin(vertex_index) corner: u32) -> Ray {
    let at = vec2f(f32(corner & 1u), f32(corner >> 1u)) * 4.0 - 1.0;
    let ahead = -normalize(preview_stage.eye);
    let right = normalize(cross(ahead, vec3f(0.0, 1.0, 0.0)));
    return Ray(vec4f(at, 1.0, 1.0), ahead + (right * at.x + cross(right, ahead) * at.y) * preview_stage.spread);
}

@fragment
fn paint(ray: Ray) -> @location(0) vec4f {
    let direction = normalize(ray.direction);
    // Out of focus, which hides the texels of a panorama.
    let sky = environment_blurred(direction, 0.1);
    return vec4f(preview_tone(sky * preview_floor(preview_stage.eye, direction, 0.002)), 1.0);
}
