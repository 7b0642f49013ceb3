fn @worley2d_site(p: vec2f, jitter: f32) -> vec2f {
    let home = floor(p);
    let to_centre = 0.5 - (p - home);
    var nearest = vec2f();
    var least = 1e6;
    for (var x = -1.0; x < 2.0; x += 1.0) {
        for (var y = -1.0; y < 2.0; y += 1.0) {
            let shift = vec2f(x, y);
            let way = to_centre + shift + (@cell2d_vector(home + shift).xy - 0.5) * jitter;
            let square = dot(way, way);
            nearest = select(nearest, way, square < least);
            least = min(least, square);
        }
    }
    return p + nearest;
}
