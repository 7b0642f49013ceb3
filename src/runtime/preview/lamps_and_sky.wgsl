// The material's own lighting, without the floor and the tone curve, which would be timed with it.

fn preview_shade(in: $MaterialInput, surface: $MaterialSurface) -> vec4f {
    let lighting = $material_prepare(in);
    let around = $material_environment(lighting);
    var radiance = around.reflected + around.transmitted + $material_emit(lighting);
    for (var at = 0; at < i32(preview_stage.lamp_count); at++) {
        let lamp = preview_stage.lamps[at];
        radiance += $material_light(lighting, lamp.direction) * lamp.irradiance;
    }
    return vec4f(radiance, select(1.0, saturate(lighting.opacity), $MATERIAL_BLENDED));
}
