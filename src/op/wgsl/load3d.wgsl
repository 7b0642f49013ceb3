fn @load3d(image: texture_3d<f32>, texel: vec3f) -> vec4f {
    return textureLoad(image, @texel_index(texel, textureDimensions(image)), 0);
}
