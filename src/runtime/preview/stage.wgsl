// What surrounds the subject of a preview. Lengths are in its radii, from its centre.

struct PreviewLamp {
    direction: vec3f,
    irradiance: vec3f,
}

struct PreviewStage {
    eye: vec3f,
    // The tangent of half the field of view.
    spread: f32,
    // Half the subject's sides.
    extent: vec3f,
    // The radius in the world.
    radius: f32,
    gain: f32,
    // How dark the subject's shadow is.
    shadow: f32,
    has_floor: f32,
    is_ball: f32,
    lamp_count: f32,
    lamps: array<PreviewLamp, 32>,
}

@group($STAGE_GROUP) @binding(0) var<uniform> preview_stage: PreviewStage;

// What the floor's squares and the subject's shadow multiply the environment by, along a ray that
// widens by `blur` for each unit of its length.
fn preview_floor(origin: vec3f, direction: vec3f, blur: f32) -> f32 {
    let extent = preview_stage.extent;
    let slope = max(-direction.y, 1e-4);
    let reach = max(origin.y + extent.y, 0.0) / slope;
    let at = origin.xz + direction.xz * reach;
    let width = blur * reach / sqrt(slope) + 1e-4;

    let waves = sin(vec2f(at.x + at.y, at.x - at.y) * 3.6);
    let edges = clamp(waves / (3.6 * width), vec2f(-1.0), vec2f(1.0));
    let squares = 0.3 * edges.x * edges.y * exp(-6.0 * width * width - 0.008 * dot(at, at));

    let footprint = extent.xz + 0.1 + 0.5 * width;
    let under = at / footprint;
    let behind = (at - vec2f(0.55, -0.45) * extent.y) / footprint;
    let contact = 0.9 * pow(1.0 + 1.3 * dot(under, under), -1.5);
    let thrown = 0.55 * (1.0 - smoothstep(0.4, 1.6, length(behind)));
    let lit = (1.0 - preview_stage.shadow * contact) * (1.0 - preview_stage.shadow * thrown);
    return mix(1.0, (1.0 + squares) * lit, preview_stage.has_floor * smoothstep(0.0, 0.05 + blur, -direction.y));
}

// Khronos's PBR Neutral curve, which leaves colours as they were authored up to the highlights.
fn preview_tone(radiance: vec3f) -> vec3f {
    let exposed = clamp(radiance * preview_stage.gain, vec3f(0.0), vec3f(1e6));
    let least = min(min(exposed.r, exposed.g), min(exposed.b, 0.08));
    let color = exposed - (least - 6.25 * least * least);
    let peak = max(max(color.r, color.g), max(color.b, 0.76));
    let top = 1.0 - 0.24 * 0.24 / (peak - 0.52);
    return mix(vec3f(top), color * (top / peak), 1.0 / (0.15 * (peak - top) + 1.0));
}
