fn @hsv_to_rgb(c: vec3f) -> vec3f {
    let pure = saturate(abs(fract(c.x + vec3f(0.0, 2.0 / 3.0, 1.0 / 3.0)) * 6.0 - 3.0) - 1.0);
    return c.z * (1.0 - max(c.y, 0.0) * (1.0 - pure));
}
