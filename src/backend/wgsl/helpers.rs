//! The functions in `op/wgsl/` that templates call as `@name`. They may call each other. One
//! named `@name_$T` is defined once for each type that it is used with.

macro_rules! helpers {
    ($($name:ident,)*) => {
        /// Each helper's name and source.
        pub(super) const HELPERS: &[(&str, &str)] = &[
            $((stringify!($name), include_str!(concat!("../../op/wgsl/", stringify!($name), ".wgsl"))),)*
        ];
    };
}

helpers! {
    angle,
    cell2d,
    cell2d_vector,
    cell3d,
    cell3d_vector,
    cell_random,
    cofactors,
    flake,
    fractal2d,
    fractal2d_vector,
    fractal3d,
    fractal3d_vector,
    from_bits,
    hash_final,
    hermite,
    hsv_to_rgb,
    load2d,
    load2d_array,
    load3d,
    normal_decode,
    normal_to_object,
    normal_to_world,
    perlin2d,
    perlin2d_face,
    perlin2d_vector,
    perlin3d,
    perlin3d_face,
    perlin3d_vector,
    perlin_face,
    power,
    rgb_to_hsv,
    rotate_bits,
    tangent_to_world,
    texel_index,
    texture_layer,
    world_to_object,
    world_to_tangent,
    worley2d,
    worley2d_site,
    worley3d,
    worley3d_site,
}
