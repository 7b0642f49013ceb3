fn @load2d_array(image: texture_2d_array<f32>, texel: vec2f, layer: f32) -> vec4f {
    let at = @texel_index(vec3f(texel, round(layer)), vec3u(textureDimensions(image), textureNumLayers(image)));
    return textureLoad(image, at.xy, at.z, 0);
}
