fn @fractal2d_vector(p: vec2f, octaves: f32, lacunarity: f32, diminish: f32) -> vec3f {
    var sum = vec3f();
    var frequency = 1.0;
    var amplitude = 1.0;
    for (var left = min(octaves, 64.0); left >= 1.0; left -= 1.0) {
        sum += amplitude * @perlin2d_vector(p * frequency);
        frequency *= lacunarity;
        amplitude *= diminish;
    }
    return sum;
}
