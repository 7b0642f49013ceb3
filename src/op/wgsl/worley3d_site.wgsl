fn @worley3d_site(p: vec3f, jitter: f32) -> vec3f {
    let home = floor(p);
    let to_centre = 0.5 - (p - home);
    var nearest = vec3f();
    var least = 1e6;
    for (var x = -1.0; x < 2.0; x += 1.0) {
        for (var y = -1.0; y < 2.0; y += 1.0) {
            for (var z = -1.0; z < 2.0; z += 1.0) {
                let shift = vec3f(x, y, z);
                let way = to_centre + shift + (@cell3d_vector(home + shift).xyz - 0.5) * jitter;
                let square = dot(way, way);
                nearest = select(nearest, way, square < least);
                least = min(least, square);
            }
        }
    }
    return p + nearest;
}
