// The inverse transpose of the linear part, times its determinant.
fn @cofactors(m: mat4x3f) -> mat3x3f {
    return mat3x3f(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
}
