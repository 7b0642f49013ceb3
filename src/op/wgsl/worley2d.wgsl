fn @worley2d(p: vec2f, jitter: f32) -> vec3f {
    let home = floor(p);
    let to_centre = 0.5 - (p - home);
    var nearest = vec3f(1e6);
    for (var x = -1.0; x < 2.0; x += 1.0) {
        for (var y = -1.0; y < 2.0; y += 1.0) {
            let shift = vec2f(x, y);
            let way = to_centre + shift + (@cell2d_vector(home + shift).xy - 0.5) * jitter;
            let square = dot(way, way);
            nearest = min(nearest, vec3f(square, max(nearest.xy, vec2f(square))));
        }
    }
    return sqrt(nearest);
}
