//! Pictures, against those of Bevy's `StandardMaterial` and against colours worked out by hand.

use std::time::Duration;

use bevy::app::Plugins;
use bevy::asset::uuid_handle;
use bevy::camera::ScalingMode;
use bevy::camera::visibility::VisibilityRange;
use bevy::core_pipeline::oit::OrderIndependentTransparencySettings;
use bevy::core_pipeline::prepass::{DepthPrepass, MotionVectorPrepass, NormalPrepass};
use bevy::light::CascadeShadowConfigBuilder;
use bevy::mesh::morph::{MeshMorphWeights, MorphAttributes};
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::mesh::{VertexAttributeValues, VertexFormat};
use bevy::pbr::ScreenSpaceAmbientOcclusion;
use bevy::prelude::*;
use bevy::render::render_resource::AsBindGroup;
use bevy::render::settings::{WgpuSettings, WgpuSettingsPriority};
use bevy::shader::ShaderRef;
use bevy::time::TimeUpdateStrategy;
use bevy_matdag::{MatdagGlobals, MatdagMaterial};
use matdag::Texels;

use crate::common::*;
use crate::offscreen::Offscreen;

const SIDE: u32 = 128;

/// A camera that looks down -z at the square from -4 to 4.
struct Stage {
    offscreen: Offscreen,
    folder: Folder,
    count: usize,
}

impl Stage {
    fn new() -> Stage {
        Stage::with(default(), ())
    }

    fn with<M>(device: WgpuSettings, plugins: impl Plugins<M>) -> Stage {
        start_log();
        let folder = Folder::new();
        let offscreen = Offscreen::new(folder.path(), [SIDE; 2], device, plugins);
        let projection = Projection::from(OrthographicProjection {
            scaling_mode: ScalingMode::Fixed {
                width: 8.0,
                height: 8.0,
            },
            far: 20.0,
            ..OrthographicProjection::default_3d()
        });
        let mut stage = Stage {
            offscreen,
            folder,
            count: 0,
        };
        stage.world().insert_resource(ClearColor(Color::BLACK));
        stage.add_to_camera((projection, at(0.0, 0.0, 10.0), Msaa::Off));
        stage
    }

    fn world(&mut self) -> &mut World {
        self.offscreen.app.world_mut()
    }

    fn add_to_camera(&mut self, components: impl Bundle) {
        let mut cameras = self.world().query_filtered::<Entity, With<Camera3d>>();
        let camera = cameras.single(self.world()).unwrap();
        self.world().entity_mut(camera).insert(components);
    }

    /// Loads a new graph asset, whose file is named by its number.
    fn material(&mut self, members: &str) -> Handle<MatdagMaterial> {
        self.count += 1;
        let name = format!("drawn{}.json", self.count);
        self.folder.write(&name, asset(members));
        load(&mut self.offscreen.app, &name).unwrap()
    }

    fn unlit(&mut self, members: &str, color: &str) -> Handle<MatdagMaterial> {
        self.material(&unlit(members, color))
    }

    fn put<M: Material>(
        &mut self,
        material: Handle<M>,
        mesh: impl Into<Mesh>,
        place: Transform,
    ) -> Entity {
        let mesh = Mesh3d(self.world().add_asset(mesh));
        self.world()
            .spawn((MeshMaterial3d(material), mesh, place))
            .id()
    }

    fn put_standard(
        &mut self,
        material: impl Into<StandardMaterial>,
        mesh: impl Into<Mesh>,
        place: Transform,
    ) -> Entity {
        let material = self.world().add_asset::<StandardMaterial>(material);
        self.put(material, mesh, place)
    }

    fn light(&mut self) {
        let sun = DirectionalLight {
            illuminance: 2000.0,
            shadow_maps_enabled: true,
            ..default()
        };
        let cascades = CascadeShadowConfigBuilder {
            num_cascades: 1,
            maximum_distance: 20.0,
            ..default()
        };
        let slant = Transform::default().looking_to(Vec3::new(0.5, -0.5, -1.0), Vec3::Y);
        self.world().spawn((sun, cascades.build(), slant));
        let lamp = PointLight {
            intensity: 2e5,
            color: Color::srgb(1.0, 0.5, 0.2),
            ..default()
        };
        self.world().spawn((lamp, at(2.0, -2.0, 5.0)));
    }

    fn picture(&mut self) -> Image {
        self.offscreen.picture().unwrap()
    }

    /// The picture with these entities, which then go.
    fn picture_of(&mut self, entities: &[Entity]) -> Vec<u8> {
        let picture = self.picture();
        entities
            .iter()
            .for_each(|&own| _ = self.world().despawn(own));
        picture.data.unwrap()
    }

    /// Compares the linear colours at these places.
    #[track_caller]
    fn assert_colors(&mut self, expected: &[([f32; 2], [f32; 3])]) {
        let picture = self.picture();
        for &([x, y], color) in expected {
            let [column, row] = [4.0 + x, 4.0 - y].map(|along| (along / 8.0 * SIDE as f32) as u32);
            let found = picture
                .get_color_at(column, row)
                .unwrap()
                .to_linear()
                .to_vec3();
            assert!(
                found.abs_diff_eq(color.into(), 0.01),
                "at {x}, {y}: {found} is not {color:?}"
            );
        }
    }
}

fn unlit(members: &str, color: &str) -> String {
    format!(r#"{members} "outputs": {{ "surface_color": {{ "expr": "{color}" }} }}"#)
}

/// WebGPU's default limits and no features, so Bevy clamps the depth of shadows in the shader.
fn least_device() -> WgpuSettings {
    WgpuSettings {
        priority: WgpuSettingsPriority::WebGPU,
        ..default()
    }
}

fn at(x: f32, y: f32, z: f32) -> Transform {
    Transform::from_xyz(x, y, z)
}

fn square(side: f32) -> Mesh {
    Rectangle::new(side, side).into()
}

/// The share of pixels that differ by more than rounding.
fn difference(a: &[u8], b: &[u8]) -> f32 {
    let pixels = a.chunks(4).zip(b.chunks(4));
    let differ = pixels.filter(|(a, b)| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 3));
    differ.count() as f32 / (SIDE * SIDE) as f32
}

#[track_caller]
fn assert_same(ours: &[u8], bevys: &[u8], empty: &[u8]) {
    assert!(difference(bevys, empty) > 0.05, "there is little to see");
    let share = difference(ours, bevys);
    assert!(share < 0.002, "a share of {share} differs");
}

#[test]
#[ignore = "needs a GPU adapter"]
fn a_surface_is_lit_as_the_standard_material_is() {
    let mut stage = Stage::new();
    stage.light();
    stage.put_standard(Color::srgb(0.2, 0.6, 0.3), square(5.0), at(0.0, 0.0, -2.0));
    let empty = stage.picture_of(&[]);
    let coated = StandardMaterial {
        base_color: Color::linear_rgb(0.6, 0.1, 0.05),
        emissive: LinearRgba::rgb(0.0, 0.0, 0.2),
        metallic: 0.25,
        perceptual_roughness: 0.4,
        clearcoat: 0.8,
        clearcoat_perceptual_roughness: 0.2,
        ..default()
    };
    let glass = StandardMaterial {
        perceptual_roughness: 0.1,
        specular_transmission: 1.0,
        thickness: 0.5,
        ..default()
    };
    let (ball, places) = (Sphere::new(1.7), [at(-2.0, 0.0, 0.0), at(2.0, 0.0, 0.0)]);
    let bevys = [
        stage.put_standard(coated, ball, places[0]),
        stage.put_standard(glass, ball, places[1]),
    ];
    let bevys = stage.picture_of(&bevys);

    let coated = stage.material(
        r#""outputs": { "base_color": [0.6, 0.1, 0.05, 1], "emissive": [0, 0, 0.2], "metallic": 0.25,
            "roughness": 0.4, "clearcoat": 0.8, "clearcoat_roughness": 0.2 }"#,
    );
    let glass =
        stage.material(r#""outputs": { "roughness": 0.1, "transmission": 1, "thickness": 0.5 }"#);
    let ours = [
        stage.put(coated, ball, places[0]),
        stage.put(glass, ball, places[1]),
    ];
    assert_same(&stage.picture_of(&ours), &bevys, &empty);
}

#[test]
#[ignore = "needs a GPU adapter"]
fn the_mask_and_the_offset_shape_the_shadow_and_the_prepass() {
    for device in [default(), least_device()] {
        compare_a_moved_mask(Stage::with(device, ()));
    }
}

fn compare_a_moved_mask(mut stage: Stage) {
    stage.light();
    stage.add_to_camera((DepthPrepass, NormalPrepass, MotionVectorPrepass));
    stage.put_standard(Color::WHITE, square(8.0), at(0.0, 0.0, -2.0));
    let empty = stage.picture_of(&[]);
    let left_half = stage.put_standard(
        Color::linear_rgb(1.0, 0.0, 0.0),
        Rectangle::new(2.0, 4.0),
        at(-1.0, 1.0, 0.0),
    );
    let bevys = stage.picture_of(&[left_half]);

    // The mesh itself lies outside the view.
    let halved = stage.material(
        r#""blend_mode": "masked", "max_position_offset": 9,
        "outputs": { "base_color": { "expr": "[1, 0, 0, 1 - texcoord0().x]" }, "position_offset": [0, 9, 0] }"#,
    );
    let moved = stage.put(halved, square(4.0), at(0.0, -8.0, 0.0));
    assert_same(&stage.picture_of(&[moved]), &bevys, &empty);
}

#[test]
#[ignore = "needs a GPU adapter"]
fn blend_modes_and_render_state_give_their_colors() {
    let mut stage = Stage::new();
    stage.add_to_camera(DepthPrepass);
    let behind = stage.unlit("", "[0.2, 0.4, 0.4, 1]");
    stage.put(behind, square(8.0), at(0.0, 0.0, 0.0));
    let cases = [
        (r#""blend_mode": "blend","#, 1.0, [0.35, 0.3, 0.4]),
        (r#""blend_mode": "premultiplied","#, 1.0, [0.95, 0.3, 0.7]),
        (r#""blend_mode": "additive","#, 1.0, [0.4, 0.4, 0.5]),
        (r#""blend_mode": "multiply","#, 1.0, [0.16, 0.0, 0.16]),
        (
            r#""blend_mode": "alpha_to_coverage","#,
            1.0,
            [0.2, 0.4, 0.4],
        ),
        (r#""cull": "front","#, 1.0, [0.2, 0.4, 0.4]),
        (r#""depth_test": "farther","#, -1.0, [0.8, 0.0, 0.4]),
        ("", -1.0, [0.2, 0.4, 0.4]),
    ];
    let mut expected = Vec::new();
    for (column, (state, z, color)) in cases.into_iter().enumerate() {
        let (material, x) = (
            stage.unlit(state, "[0.8, 0, 0.4, 0.25]"),
            column as f32 - 3.5,
        );
        stage.put(material, square(1.0), at(x, 2.0, z));
        expected.push(([x, 2.0], color));
    }
    let gap = stage.unlit(
        r#""blend_mode": "blend",
        "externs": { "scene_depth": { "inputs": { "at": { "type": "float2" } }, "type": "float", "fallback": 0 } },"#,
        "[(scene_depth(screen_uv()) - view_depth()) / 4, 0, 0, 1]",
    );
    stage.put(gap, square(1.0), at(-2.0, -2.0, 3.0));
    let sunk = stage.material(r#""outputs": { "surface_color": [1, 1, 1, 1], "depth_offset": { "expr": "4 * texcoord0().x" } }"#);
    stage.put(sunk, square(2.0), at(0.0, -1.0, 2.0));
    expected.extend([
        ([-2.0, -2.0], [0.75, 0.0, 0.0]),
        ([-0.7, -1.0], [1.0; 3]),
        ([0.7, -1.0], [0.2, 0.4, 0.4]),
    ]);
    stage.assert_colors(&expected);

    // One sample in four is covered.
    stage.add_to_camera(Msaa::Sample4);
    stage.assert_colors(&[([0.5, 2.0], [0.35, 0.3, 0.4])]);
}

#[test]
#[ignore = "needs a GPU adapter"]
fn edits_and_reloads_reach_the_picture() {
    let mut stage = Stage::new();
    let texel = |color| {
        matdag::Image::new(1, 1, Texels::U8(vec![color]))
            .unwrap()
            .encode()
            .unwrap()
    };
    stage.folder.write("texel.png", texel([0, 0, 255, 255]));
    let parameters = r#""permutation_budget": 2, "parameters": {
        "red": { "type": "float", "default": 0.25 },
        "green": { "type": "float", "scope": "global", "default": 0 },
        "off": { "type": "static_switch", "default": false },
        "image": { "type": "texture2d", "file": "texel.png" },
        "s": { "type": "sampler" } },"#;
    let blue = "sample_texture2d(image, s, texcoord0()).b";
    let parent = stage.unlit(
        parameters,
        &format!("select(off, [1, 1, 1, 1], [red, green, {blue}, 1])"),
    );
    let child = stage
        .world()
        .add_asset(MatdagMaterial::child_of(parent.clone()).with("red", 1.0));
    stage.put(parent.clone(), square(2.0), at(-2.0, 0.0, 0.0));
    stage.put(child.clone(), square(2.0), at(2.0, 0.0, 0.0));
    let both = |left, right| [([-2.0, 0.0], left), ([2.0, 0.0], right)];
    stage.assert_colors(&both([0.25, 0.0, 1.0], [1.0, 0.0, 1.0]));

    edit(&mut stage.offscreen.app, &parent, |own| own.set("red", 0.5)).unwrap();
    stage
        .world()
        .resource_mut::<MatdagGlobals>()
        .set("green", 0.75)
        .unwrap();
    stage.assert_colors(&both([0.5, 0.75, 1.0], [1.0, 0.75, 1.0]));

    edit(&mut stage.offscreen.app, &child, |own| own.set("off", true)).unwrap();
    stage.assert_colors(&both([0.5, 0.75, 1.0], [1.0; 3]));
    edit(&mut stage.offscreen.app, &child, |own| own.reset("off"));

    let server = stage.world().resource::<AssetServer>().clone();
    stage.folder.write("texel.png", texel([0, 0, 0, 255]));
    stage.folder.write(
        "drawn1.json",
        asset(&unlit(parameters, &format!("[green, red, {blue}, 1]"))),
    );
    server.reload("drawn1.json");
    run_until(&mut stage.offscreen.app, |world| {
        instance(world, &parent)
            .unwrap()
            .material()
            .variants()
            .len()
            == 1
    });
    stage.assert_colors(&both([0.75, 0.5, 0.0], [0.75, 1.0, 0.0]));

    stage
        .folder
        .write("drawn1.json", asset(&unlit(parameters, "[gren, 0, 0, 1]")));
    server.reload("drawn1.json");
    run_until(&mut stage.offscreen.app, |_| is_logged("`gren`"));
    // An image of the game's own, here Bevy's white one, and a global of the wrong type.
    edit(&mut stage.offscreen.app, &child, |own| {
        own.set("image", Handle::<Image>::default())
    })
    .unwrap();
    stage
        .world()
        .resource_mut::<MatdagGlobals>()
        .set("green", true)
        .unwrap();
    stage.assert_colors(&both([0.0, 0.5, 0.0], [0.0, 1.0, 1.0]));
    assert!(is_logged("keeps the defaults of its globals"));
}

#[test]
#[ignore = "needs a GPU adapter"]
fn a_mesh_gives_what_it_has_and_the_rest_is_made_up() {
    let mut stage = Stage::new();
    let worn = stage.unlit(
        r#""parameters": { "wear": { "type": "float", "scope": "vertex", "default": 0.25 } },"#,
        "vertex_color() * [wear, 1, 0, 1]",
    );
    let wear = bevy_matdag::attribute("wear", VertexFormat::Float32);
    stage.put(
        worn.clone(),
        square(1.0).with_inserted_attribute(wear, vec![0.75; 4]),
        at(-3.0, 2.0, 0.0),
    );
    stage.put(worn.clone(), square(1.0), at(-1.0, 2.0, 0.0));

    let joints = VertexAttributeValues::Uint16x4(vec![[0; 4]; 4]);
    let skin = square(1.0)
        .with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_INDEX, joints)
        .with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, vec![[1.0, 0.0, 0.0, 0.0]; 4]);
    let skinned = SkinnedMesh {
        inverse_bindposes: stage
            .world()
            .add_asset::<SkinnedMeshInverseBindposes>(vec![Mat4::IDENTITY]),
        joints: vec![stage.world().spawn(at(3.0, 2.0, 0.0)).id()],
    };
    let down = MorphAttributes::new(Vec3::NEG_Y * 4.0, Vec3::ZERO, Vec3::ZERO);
    let morphed = stage.put(
        worn.clone(),
        square(1.0).with_morph_targets(vec![down; 4]),
        at(-3.0, 0.0, 0.0),
    );
    stage
        .world()
        .entity_mut(morphed)
        .insert(MeshMorphWeights::Value { weights: vec![0.5] });
    let entity = stage.put(worn, skin, at(1.0, 2.0, 0.0));
    stage.world().entity_mut(entity).insert(skinned);

    // Turned so that u runs up, and v to the right. A normal map's green then points left.
    let frame = stage.unlit(
        "",
        "[0.5 + 0.5 * tangent_to_world([0.6, 0.8, 1], normal(), tangent()), 1]",
    );
    let bare = square(1.0).with_removed_attribute(Mesh::ATTRIBUTE_NORMAL);
    stage.put(
        frame,
        bare,
        at(0.0, -2.0, 0.0).with_rotation(Quat::from_rotation_z(90_f32.to_radians())),
    );
    stage.assert_colors(&[
        ([-3.0, 2.0], [0.75, 1.0, 0.0]),
        ([-1.0, 2.0], [0.25, 1.0, 0.0]),
        ([-3.0, -2.0], [0.25, 1.0, 0.0]),
        ([1.0, 2.0], [0.0; 3]),
        ([3.0, 2.0], [0.25, 1.0, 0.0]),
        ([0.0, -2.0], [0.1, 0.8, 1.0]),
    ]);
}

/// Shows the prepass's motion along x, and its normal's x and y.
#[derive(Asset, AsBindGroup, TypePath, Clone)]
struct Reveal {}

const REVEAL: Handle<Shader> = uuid_handle!("5d0c1b0e-7a55-4c0b-9d53-6c1f6f0a2b11");
const REVEAL_WGSL: &str = "
@fragment
fn reveal(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let motion = bevy_pbr::prepass_utils::prepass_motion_vector(at, 0u);
    return vec4f(100.0 * motion.x, bevy_pbr::prepass_utils::prepass_normal(at, 0u).xy, 1.0);
}";

impl Material for Reveal {
    fn fragment_shader() -> ShaderRef {
        REVEAL.into()
    }

    fn alpha_mode(&self) -> AlphaMode {
        AlphaMode::Blend
    }
}

#[test]
#[ignore = "needs a GPU adapter"]
fn the_prepass_has_the_materials_normal_and_motion() {
    let mut stage = Stage::with(default(), MaterialPlugin::<Reveal>::default());
    stage.add_to_camera((DepthPrepass, NormalPrepass, MotionVectorPrepass));
    let mut shaders = stage.world().resource_mut::<Assets<Shader>>();
    shaders
        .insert(&REVEAL, Shader::from_wgsl(REVEAL_WGSL, "reveal.wgsl"))
        .unwrap();
    let reveal = stage.world().add_asset::<Reveal>(Reveal {});
    stage.put(reveal, square(8.0), at(0.0, 0.0, 1.0));
    let drifting = stage.material(
        r#""outputs": { "normal": [0.36, 0.48, 0.8], "position_offset": { "expr": "[0.4 * time(), 0, 0]" } }"#,
    );
    stage.put(drifting, square(100.0), at(0.0, 0.0, 0.0));
    // A frame moves it by 0.04, which is 0.005 of the view.
    stage
        .world()
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(
            100,
        )));
    stage.assert_colors(&[([0.0, 0.0], [0.5, 0.36, 0.48])]);
}

#[test]
#[ignore = "needs a GPU adapter"]
fn the_cameras_effects_apply_as_to_the_standard_material() {
    let mut stage = Stage::new();
    stage.light();
    let fog = DistanceFog {
        color: Color::linear_rgb(0.0, 0.0, 1.0),
        falloff: FogFalloff::Linear {
            start: 5.0,
            end: 20.0,
        },
        ..default()
    };
    let sorted = OrderIndependentTransparencySettings::default();
    stage.add_to_camera((fog, sorted, ScreenSpaceAmbientOcclusion::default()));
    let empty = stage.picture_of(&[]);
    let fading = VisibilityRange {
        start_margin: 0.0..0.0,
        end_margin: 5.0..15.0,
        use_aabb: false,
    };
    let places = [at(-1.0, 0.0, 0.0), at(1.0, 1.0, 1.0)];

    let leaf = StandardMaterial {
        base_color: Color::linear_rgb(0.0, 1.0, 0.0),
        diffuse_transmission: 0.5,
        ..default()
    };
    let film = StandardMaterial {
        unlit: true,
        ..Color::linear_rgba(1.0, 0.0, 0.0, 0.5).into()
    };
    let bevys = [
        stage.put_standard(leaf, square(4.0), places[0]),
        stage.put_standard(film, square(3.0), places[1]),
    ];
    stage.world().entity_mut(bevys[0]).insert(fading.clone());
    let bevys = stage.picture_of(&bevys);

    let leaf =
        stage.material(r#""outputs": { "base_color": [0, 1, 0, 1], "diffuse_transmission": 0.5 }"#);
    let film = stage.unlit(r#""blend_mode": "blend","#, "[1, 0, 0, 0.5]");
    let ours = [
        stage.put(leaf, square(4.0), places[0]),
        stage.put(film, square(3.0), places[1]),
    ];
    stage.world().entity_mut(ours[0]).insert(fading);
    assert_same(&stage.picture_of(&ours), &bevys, &empty);
}

#[test]
#[ignore = "needs a GPU adapter"]
fn what_the_device_would_refuse_is_logged_and_the_rest_is_drawn() {
    let mut stage = Stage::with(least_device(), ());
    let greedy = stage.material(&sum_of_textures(16));
    stage.put(greedy, square(2.0), at(-2.0, 0.0, 0.0));
    let sky = stage.unlit(
        r#""parameters": { "sky": { "type": "texture_cube" }, "s": { "type": "sampler" } },"#,
        "0.5 * sample_texture_cube(sky, s, normal())",
    );
    edit(&mut stage.offscreen.app, &sky, |own| {
        own.set("sky", Handle::<Image>::default())
    })
    .unwrap();
    stage.put(sky, square(2.0), at(2.0, 0.0, 0.0));
    stage.assert_colors(&[([-2.0, 0.0], [0.0; 3]), ([2.0, 0.0], [0.5; 3])]);
    assert!(is_logged(
        "a material is not drawn, since with Bevy's own bindings"
    ));
    assert!(is_logged(
        "`sky` is white, since its image is no filterable texture_cube"
    ));
}
