fn @rgb_to_hsv(c: vec3f) -> vec3f {
    let value = max(c.r, max(c.g, c.b));
    let chroma = value - min(c.r, min(c.g, c.b));
    let saturation = select(0.0, chroma / value, value > 0.0);
    let green_or_blue = select(vec2f(4.0, c.r - c.g), vec2f(2.0, c.b - c.r), c.g >= value);
    let sector = select(green_or_blue, vec2f(0.0, c.g - c.b), c.r >= value);
    let turn = (sector.x + sector.y / chroma) / 6.0;
    let hue = select(turn, turn + 1.0, turn < 0.0);
    return vec3f(select(0.0, hue, saturation > 0.0), saturation, value);
}
