fn @fractal3d(p: vec3f, octaves: f32, lacunarity: f32, diminish: f32) -> f32 {
    var sum = 0.0;
    var frequency = 1.0;
    var amplitude = 1.0;
    for (var left = min(octaves, 64.0); left >= 1.0; left -= 1.0) {
        sum += amplitude * @perlin3d(p * frequency);
        frequency *= lacunarity;
        amplitude *= diminish;
    }
    return sum;
}
