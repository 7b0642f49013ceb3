
// The fixed surface, lit as Bevy lights its standard material.

#ifdef HOST_FRAGMENT
#ifndef PREPASS_PIPELINE

fn host_material(surface: MaterialSurface, object: MaterialObject) -> bevy_pbr::pbr_types::StandardMaterial {
    var material = bevy_pbr::pbr_types::standard_material_new();
    material.flags = bevy_pbr::pbr_types::STANDARD_MATERIAL_FLAGS_FOG_ENABLED_BIT;
    if HOST_ADDS {
        material.flags |= bevy_pbr::pbr_types::STANDARD_MATERIAL_FLAGS_ALPHA_MODE_ADD;
    }
    // Alpha is put in after the lighting, which would dim the emission by it a second time.
    material.base_color = vec4f(surface.base_color.rgb, 1.0);
    material.emissive = vec4f(surface.emissive, 0.0);
    material.metallic = surface.metallic;
    material.perceptual_roughness = surface.roughness;

    // Bevy reflects 0.16 times the square of this at normal incidence.
    let contrast = (surface.ior - 1.0) / (surface.ior + 1.0);
    material.reflectance = sqrt(saturate(contrast * contrast * surface.specular_color) * surface.specular / 0.16);
    material.ior = surface.ior;
    material.clearcoat = surface.clearcoat;
    material.clearcoat_perceptual_roughness = surface.clearcoat_roughness;
    material.specular_transmission = surface.transmission;
    material.diffuse_transmission = surface.diffuse_transmission;

    let scale = length(object.model[0].xyz) + length(object.model[1].xyz) + length(object.model[2].xyz);
    material.thickness = surface.thickness * scale / 3.0;
    if MATERIAL_HAS_VOLUME && surface.attenuation_distance > 0.0 {
        material.flags |= bevy_pbr::pbr_types::STANDARD_MATERIAL_FLAGS_ATTENUATION_ENABLED_BIT;
        material.attenuation_distance = surface.attenuation_distance;
        material.attenuation_color = vec4f(saturate(surface.attenuation_color), 1.0);
    }
    return material;
}

fn host_color(own: HostVaryings, position: vec4f, in: MaterialInput, surface: MaterialSurface, object: MaterialObject) -> vec4f {
    var pbr = bevy_pbr::pbr_types::pbr_input_new();
    pbr.material = host_material(surface, object);
    pbr.frag_coord = own.clip_position;
    pbr.world_position = position;
    var color = surface.base_color.rgb;
#ifdef HOST_LIT
    pbr.flags = bevy_pbr::mesh_bindings::mesh[own.instance_index].flags;
    pbr.is_orthographic = bevy_pbr::mesh_view_bindings::view.clip_from_view[3].w == 1.0;
    pbr.V = bevy_pbr::pbr_functions::calculate_view(position, pbr.is_orthographic);
    pbr.world_normal = in.normal;
    pbr.N = surface.world_normal;
    pbr.clearcoat_N = surface.world_clearcoat_normal;

    let bitangent = cross(in.normal, in.tangent.xyz) * in.tangent.w;
    pbr.anisotropy_strength = surface.anisotropy_strength;
    pbr.anisotropy_T = in.tangent.xyz * cos(surface.anisotropy_rotation) + bitangent * sin(surface.anisotropy_rotation);
    pbr.anisotropy_B = cross(in.normal, pbr.anisotropy_T);

    pbr.diffuse_occlusion = vec3f(surface.ambient_occlusion);
#ifdef SCREEN_SPACE_AMBIENT_OCCLUSION
    let open = textureLoad(bevy_pbr::mesh_view_bindings::screen_space_ambient_occlusion_texture, vec2i(own.clip_position.xy), 0).r;
    pbr.diffuse_occlusion = min(pbr.diffuse_occlusion, bevy_pbr::ssao_utils::ssao_multibounce(open, color));
    pbr.specular_occlusion = open;
#endif
    bevy_pbr::decal::clustered::apply_decals(&pbr);
    color = bevy_pbr::pbr_functions::apply_pbr_lighting(pbr).rgb;
#endif
    let alpha = select(1.0, saturate(surface.base_color.a), MATERIAL_BLENDED);
    return bevy_pbr::pbr_functions::main_pass_post_lighting_processing(pbr, vec4f(color, alpha));
}

#endif
#endif
