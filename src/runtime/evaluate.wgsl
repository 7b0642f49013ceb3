// Evaluates a material at points. Each point is the top left pixel of a quad of two by two, whose
// other pixels are its neighbours, so derivatives mean what they mean on the CPU.

// For each corner of each quad, the inputs that the material reads.
@group($FREE_GROUP) @binding(0) var<storage> corners: array<array<vec4f, $INPUT_COUNT>>;
@group($FREE_GROUP) @binding(1) var<storage, read_write> results: array<array<vec4f, $RESULT_COUNT>>;

// An override has wgpu evaluate the module's constants once more, as it does for any host with one.
override quads_per_row: u32 = $QUADS_PER_ROW;

@vertex
fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(f32(index & 2u) - 1.0, 1.0 - f32(index & 1u) * 2.0, 0.0, 1.0);
}

@fragment
fn visit(@builtin(position) clip: vec4f) -> @location(0) vec4f {
    let pixel = vec2u(clip.xy);
    let point = pixel.y / 2u * quads_per_row + pixel.x / 2u;
    let corner = pixel.y % 2u * 2u + pixel.x % 2u;
    let at = corners[min(point, arrayLength(&results) - 1u) * 4u + corner];

    var in: $MaterialInput;
    $INPUTS
    $EVALUATE
    if corner == 0u && point < arrayLength(&results) {
        results[point] = values;
    }
    return vec4f();
}
