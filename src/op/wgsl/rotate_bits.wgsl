fn @rotate_bits(x: vec4u, count: u32) -> vec4u {
    return (x << vec4u(count)) | (x >> vec4u(32u - count));
}
