fn @load2d(image: texture_2d<f32>, texel: vec2f) -> vec4f {
    return textureLoad(image, @texel_index(vec3f(texel, 0.0), vec3u(textureDimensions(image), 1u)).xy, 0);
}
