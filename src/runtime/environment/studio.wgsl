
// Where a direction meets the plane that faces the origin from `centre`.
fn on_panel(direction: vec3f, centre: vec3f) -> vec2f {
    let ahead = normalize(centre);
    let right = normalize(cross(ahead, vec3f(0.0, 1.0, 0.0)));
    return vec2f(dot(direction, right), dot(direction, cross(right, ahead))) / max(dot(direction, ahead), 1e-3);
}

// A rectangle with round corners, which is brightest in its middle.
fn soft_box(at: vec2f, half: vec2f, softness: f32) -> f32 {
    let outside = length(max(abs(at) - half + 0.06, vec2f())) - 0.06;
    let middle = at / half;
    return (1.0 - smoothstep(-softness, softness, outside)) / (1.0 + 0.5 * dot(middle, middle));
}

fn radiance(direction: vec3f) -> vec3f {
    let floor = mix(vec3f(0.1, 0.104, 0.114), vec3f(0.26, 0.255, 0.25), smoothstep(0.0, 0.7, -direction.y));
    let wall = mix(vec3f(0.1, 0.104, 0.114), vec3f(0.42, 0.44, 0.48), smoothstep(0.0, 0.9, direction.y));
    var light = select(wall, floor, direction.y < 0.0);

    let key = on_panel(direction, vec3f(-0.62, 0.58, 0.53));
    let panes = smoothstep(0.008, 0.022, min(abs(key.x), abs(key.y)));
    light += vec3f(9.0, 8.6, 8.0) * soft_box(key, vec2f(0.4, 0.34), 0.012) * panes;
    light += vec3f(5.0, 5.5, 6.4) * soft_box(on_panel(direction, vec3f(0.9, 0.36, -0.25)), vec2f(0.17, 0.5), 0.015);
    light += vec3f(2.6) * soft_box(on_panel(direction, vec3f(-0.1, 0.85, -0.5)), vec2f(0.75, 0.25), 0.04);
    light += vec3f(1.25, 1.22, 1.2) * soft_box(on_panel(direction, vec3f(0.5, 0.36, 0.8)), vec2f(0.6, 0.33), 0.1);
    light += vec3f(1.6, 1.5, 1.4) * soft_box(on_panel(direction, vec3f(-0.85, 0.25, -0.45)), vec2f(0.22, 0.26), 0.05);
    return light;
}
