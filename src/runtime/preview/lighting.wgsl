// The material's own lighting, on the stage.

// Where the pixel is on the stage, and the direction in which it is seen.
var<private> preview_place: vec3f;
var<private> preview_ray: vec3f;

fn preview_seen(origin: vec3f, direction: vec3f, roughness: f32) -> vec3f {
    let floor = preview_floor(origin, normalize(direction), 0.006 + 1.5 * roughness * roughness);
    return environment_blurred(direction, roughness) * floor;
}

fn environment_radiance(direction: vec3f, roughness: f32) -> vec3f {
    return preview_seen(preview_place, direction, roughness);
}

// `direction` is that after a ball. Inside, the ray runs halfway between it and the one before,
// which is all that is known of any other shape.
fn environment_transmission(direction: vec3f, roughness: f32) -> vec3f {
    let inside = normalize(preview_ray + direction);
    let is_ball = preview_stage.is_ball > 0.0;
    let exit = select(preview_place, reflect(preview_place, inside), is_ball);
    return preview_seen(exit, select(inside, direction, is_ball), roughness);
}

fn environment_irradiance(normal: vec3f) -> vec3f {
    let downward = saturate(0.3 - 0.7 * normal.y) * preview_stage.shadow * preview_stage.has_floor;
    return environment_blurred(normal, 1.0) * (1.0 - 0.85 * downward * downward);
}

fn preview_shade(in: $MaterialInput, surface: $MaterialSurface) -> vec4f {
    preview_place = preview_stage.eye + (in.position - preview_view.camera_position) / preview_stage.radius;
    preview_ray = in.view_direction;
    // At the outline an interpolated normal may point away, and a lobe would turn it round.
    var facing = in;
    facing.normal = normalize(in.normal - in.view_direction * max(dot(in.normal, in.view_direction) + 0.01, 0.0));
    let lighting = $material_prepare(facing);
    let around = $material_environment(lighting);
    var radiance = around.reflected + around.transmitted + $material_emit(lighting);
    for (var at = 0; at < i32(preview_stage.lamp_count); at++) {
        let lamp = preview_stage.lamps[at];
        radiance += $material_light(lighting, lamp.direction) * lamp.irradiance;
    }
    return vec4f(preview_tone(radiance), select(1.0, saturate(lighting.opacity), $MATERIAL_BLENDED));
}
