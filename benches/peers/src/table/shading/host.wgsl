// What both compilers' code runs in. Each gets its inputs as varyings, in its own convention.

struct Host {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) tangent: vec4f,
    @location(3) uv: vec2f,
    @location(4) texcoord: vec2f,
    @location(5) color: vec4f,
    @location(6) view_direction: vec3f,
    @location(7) time: f32,
}

var<private> host: Host;
