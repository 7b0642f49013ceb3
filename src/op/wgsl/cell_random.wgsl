// The lookup3 hash of a cell and two more keys, from 0 to 1.
fn @cell_random(p: vec3f, start: u32, fourth: vec4u, fifth: vec4u) -> vec4f {
    let k = vec3u(vec3i(floor(p))) + start;
    let a1 = (k.x - k.z) ^ ((k.z << 4u) | (k.z >> 28u));
    let c1 = k.z + k.y;
    let b1 = (k.y - a1) ^ ((a1 << 6u) | (a1 >> 26u));
    let a2 = a1 + c1;
    let c2 = (c1 - b1) ^ ((b1 << 8u) | (b1 >> 24u));
    let b2 = b1 + a2;
    let a3 = (a2 - c2) ^ ((c2 << 16u) | (c2 >> 16u));
    let c3 = c2 + b2;
    let b3 = (b2 - a3) ^ ((a3 << 19u) | (a3 >> 13u));
    let a4 = a3 + c3;
    let c4 = (c3 - b3) ^ ((b3 << 4u) | (b3 >> 28u));
    return vec4f(@hash_final(a4 + fourth, b3 + a4 + fifth, vec4u(c4))) / 4294967296.0;
}
