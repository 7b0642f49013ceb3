//! Draws the materials of `fixtures/gallery` and some of MaterialX off screen, and saves the picture.

mod offscreen;

use std::f32::consts::PI;
use std::path::Path;

use bevy::core_pipeline::prepass::DepthPrepass;
use bevy::light::{CascadeShadowConfigBuilder, NotShadowCaster};
use bevy::mesh::VertexAttributeValues;
use bevy::prelude::*;
use bevy_matdag::{MatdagGlobals, MatdagMaterial};

use offscreen::Offscreen;

/// The height at which the terrain is a lawn. Lower down it is sand.
const LAWN: f32 = 0.6;
const TO_SUN: Vec3 = Vec3::new(-0.48, 0.64, 0.6);
const SKY: Color = Color::srgb(0.6, 0.74, 0.92);

fn main() -> Result {
    let file = std::env::args().nth(1).ok_or("name the picture to write")?;
    bevy::log::tracing_subscriber::fmt()
        .with_max_level(bevy::log::Level::WARN)
        .init();
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures");
    let scene = |app: &mut App| _ = app.add_systems(Startup, (light, furnish));
    let mut offscreen = Offscreen::new(&fixtures, [1280, 720], default(), scene);
    Ok(offscreen
        .picture()?
        .try_into_dynamic()?
        .to_rgb8()
        .save(file)?)
}

fn light(
    mut commands: Commands,
    camera: Single<Entity, With<Camera3d>>,
    mut images: ResMut<Assets<Image>>,
    mut globals: ResMut<MatdagGlobals>,
) -> Result {
    let ground = Color::srgb(0.3, 0.34, 0.2);
    let sky = EnvironmentMapLight::hemispherical_gradient(&mut images, SKY, Color::WHITE, ground);
    commands.insert_resource(ClearColor(SKY));
    commands.entity(*camera).insert((
        Transform::from_xyz(0.0, 6.4, 11.0).looking_at(Vec3::new(0.0, 0.4, 0.6), Vec3::Y),
        Projection::Perspective(PerspectiveProjection {
            fov: 0.6,
            ..default()
        }),
        EnvironmentMapLight {
            intensity: 450.0,
            ..sky
        },
        // The water, the decal and the smoke read it.
        DepthPrepass,
    ));
    let cascades = CascadeShadowConfigBuilder {
        num_cascades: 1,
        maximum_distance: 22.0,
        ..default()
    };
    commands.spawn((
        DirectionalLight {
            illuminance: 3000.0,
            shadow_maps_enabled: true,
            ..default()
        },
        cascades.build(),
        Transform::default().looking_to(-TO_SUN, Vec3::Y),
    ));
    globals.set("sun", TO_SUN.to_array())?;
    Ok(globals.set("snowfall", 0.5)?)
}

fn furnish(
    mut commands: Commands,
    assets: Res<AssetServer>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<MatdagMaterial>>,
) {
    let gallery = |name: &str| assets.load::<MatdagMaterial>(format!("gallery/{name}.json"));
    let standing =
        |x, z, size: f32| Transform::from_xyz(x, LAWN + size, z).with_scale(Vec3::splat(size));
    let upright = Quat::from_rotation_x(-PI / 2.0);
    let ball = meshes.add(Sphere::new(1.0).mesh().uv(64, 32).rotated_by(upright));
    let card = meshes.add(Rectangle::new(2.0, 2.0));
    let mut add = |material, mesh: &Handle<Mesh>, place| {
        commands
            .spawn((
                MeshMaterial3d::<MatdagMaterial>(material),
                Mesh3d(mesh.clone()),
                place,
            ))
            .id()
    };

    add(
        gallery("terrain"),
        &meshes.add(shore()),
        Transform::IDENTITY,
    );
    add(gallery("interior"), &card, standing(-4.8, -3.0, 1.2));
    add(
        gallery("parallax_occlusion"),
        &card,
        standing(-1.9, -3.0, 1.2),
    );
    add(gallery("snow_cover"), &ball, standing(5.2, -2.8, 1.1));
    for turn in [0.0, PI / 3.0, -PI / 3.0] {
        let place = standing(2.9, -2.6, 0.9).with_rotation(Quat::from_rotation_y(turn));
        add(gallery("wind_foliage"), &card, place);
    }
    let columns =
        |count: usize| (0..count).map(move |at| 1.5 * (at as f32 - (count - 1) as f32 / 2.0));
    let dissolving = [0.42, 0.6].map(|amount| {
        materials.add(MatdagMaterial::child_of(gallery("dissolve")).with("dissolved", amount))
    });
    let middle = ["triplanar", "detail_normals", "toon"].map(gallery);
    for (material, x) in middle.into_iter().chain(dissolving).zip(columns(6)) {
        add(material, &ball, standing(x, -0.2, 0.6));
    }
    let front = ["marble", "brass", "car_paint", "glass"];
    for (name, x) in front.into_iter().zip(columns(4)) {
        add(
            assets.load(format!("looks/{name}.mtlx")),
            &ball,
            standing(x, 2.0, 0.55),
        );
    }

    let lake = meshes.add(
        Plane3d::new(Vec3::Y, Vec2::new(9.0, 3.0))
            .mesh()
            .subdivisions(48),
    );
    let flame = standing(0.7, -2.6, 0.8);
    let blended = [
        add(gallery("water"), &lake, Transform::from_xyz(0.0, 0.0, 5.0)),
        add(
            gallery("decal"),
            &card,
            Transform::from_xyz(-1.9, LAWN + 1.2, -2.9).with_scale(Vec3::splat(0.8)),
        ),
        add(gallery("hologram"), &ball, standing(3.75, -0.2, 0.6)),
        add(gallery("flipbook"), &card, flame),
        add(
            gallery("soft_particle"),
            &card,
            Transform::from_xyz(-4.2, LAWN + 0.2, 2.2),
        ),
    ];
    for entity in blended {
        commands.entity(entity).insert(NotShadowCaster);
    }
}

/// A lawn that falls to a lake in front.
fn shore() -> Mesh {
    let mut mesh = Mesh::from(
        Plane3d::new(Vec3::Y, Vec2::splat(20.0))
            .mesh()
            .subdivisions(159),
    );
    if let Some(VertexAttributeValues::Float32x3(points)) =
        mesh.attribute_mut(Mesh::ATTRIBUTE_POSITION)
    {
        for [x, y, z] in points {
            *y = LAWN - 0.9 * (*z - 2.5 + 0.2 * (0.8 * *x).sin()).max(0.0);
        }
    }
    mesh.with_computed_smooth_normals()
}
