fn @flake(p: vec3f, probability: f32) -> vec4f {
    let home = floor(p);
    let to_centre = 0.5 - (p - home);
    var top = vec4f();
    for (var x = -1.0; x < 2.0; x += 1.0) {
        for (var y = -1.0; y < 2.0; y += 1.0) {
            for (var z = -1.0; z < 2.0; z += 1.0) {
                let shift = vec3f(x, y, z);
                let cell = home + shift;
                if @cell3d(cell) > probability {
                    continue;
                }
                let random = @cell3d_vector(cell);
                let sines = sin(random.xy * 6.2831855);
                let cosines = cos(random.xy * 6.2831855);
                let axis = vec3f(vec2f(sines.y, cosines.y) * sqrt(2.0 * random.z), sqrt(2.0 - 2.0 * random.z));
                let way = axis * dot(axis, to_centre + shift) - (to_centre + shift);
                let turned = vec3f(cosines.x * way.xy + sines.x * vec2f(-way.y, way.x), way.z);
                let covers = all(abs(turned) <= vec3f(0.8660254));
                top = select(top, vec4f(cell, random.w), covers & (random.w >= top.w));
            }
        }
    }
    let numbers = @cell_random(top.xyz, 0xdeadbf10u, vec4u(2u), vec4u(0u, 1u, 2u, 3u));
    return vec4f(numbers.xyz * f32(top.w > 0.0), top.w);
}
