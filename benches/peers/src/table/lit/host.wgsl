// A host that does for each light and each look-up what MaterialX's shaders do.

struct Lamp {
    direction: vec3f,
    color: vec4f,
}

struct World {
    view: MaterialView,
    model: MaterialObject,
    sky_rotation: mat4x4f,
    sky_intensity: f32,
    last_level: f32,
    lamp_count: u32,
    lamps: array<Lamp, 8>,
}

@group(0) @binding(100) var<uniform> world: World;
@group(0) @binding(101) var sky: texture_2d<f32>;
@group(0) @binding(102) var diffuse_sky: texture_2d<f32>;
@group(0) @binding(103) var sky_sampler: sampler;

fn on_the_map(direction: vec3f) -> vec2f {
    let turned = normalize((world.sky_rotation * vec4f(direction, 0.0)).xyz);
    return vec2f(atan2(turned.x, -turned.z) * 0.15915494, asin(turned.y) * -0.31830988) + 0.5;
}

fn environment_radiance(direction: vec3f, roughness: f32) -> vec3f {
    return textureSampleLevel(sky, sky_sampler, on_the_map(direction), roughness * world.last_level).rgb * world.sky_intensity;
}

fn environment_transmission(direction: vec3f, roughness: f32) -> vec3f {
    return environment_radiance(direction, roughness);
}

fn environment_irradiance(normal: vec3f) -> vec3f {
    return textureSampleLevel(diffuse_sky, sky_sampler, on_the_map(normal), 0.0).rgb * world.sky_intensity;
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> MaterialVaryings {
    let at = corner(index);
    var vertex: MaterialVertex;
    $ATTRIBUTES
    return material_varyings(vertex, world.view, world.model);
}

@fragment
fn main(varyings: MaterialVaryings) -> @location(0) vec4f {
    let lighting = material_prepare(material_input(varyings, true, world.view, world.model));
    let environment = material_environment(lighting);
    var color = environment.reflected + environment.transmitted + material_emit(lighting);
    for (var index = 0u; index < world.lamp_count; index++) {
        let lamp = world.lamps[index];
        color += lamp.color.rgb * lamp.color.a * material_light(lighting, lamp.direction);
    }
    return vec4f(color, 1.0);
}
