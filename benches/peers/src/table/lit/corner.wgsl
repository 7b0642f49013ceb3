// One triangle over the whole target, whose normals fan out like those of a dome.

const CAMERA = vec3f(0.0, 0.0, 3.0);

struct Corner {
    position: vec3f,
    normal: vec3f,
    tangent: vec3f,
    uv: vec2f,
}

fn corner(index: u32) -> Corner {
    let angle = 2.0943951 * f32(index);
    let at = 3.0 * vec2f(cos(angle), sin(angle));
    return Corner(vec3f(at, 0.0), normalize(vec3f(at, 1.0)), vec3f(1.0, 0.0, 0.0), at * 0.5 + 0.5);
}
