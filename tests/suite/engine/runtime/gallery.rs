//! The example that draws the gallery, at a small size.

#[path = "../../../../examples/gallery/renderer.rs"]
mod renderer;
#[path = "../../../../examples/gallery/world.rs"]
mod world;

use matdag::Texels;

use renderer::Renderer;
use world::World;

#[test]
#[ignore = "needs a GPU adapter"]
fn every_material_shows_with_shadows_wind_and_the_scenes_depth() {
    let mut renderer = Renderer::new([160, 80]).unwrap();
    let mut world = World::new(renderer.device()).unwrap();
    let mut draw = |world: &mut World| match renderer.draw(world).unwrap().texels() {
        Texels::U8(pixels) => pixels.clone(),
        _ => panic!("not an 8-bit image"),
    };
    let changed = |a: &[[u8; 4]], b: &[[u8; 4]]| a.iter().zip(b).filter(|(a, b)| a != b).count();
    let whole = draw(&mut world);
    assert_eq!(changed(&draw(&mut world), &whole), 0);

    // With the sun's camera far off, nothing is in shadow, and nothing gets darker.
    let sun = world.sun;
    world.sun.position[0] += 1000.0;
    let unshadowed = draw(&mut world);
    assert!(unshadowed.iter().zip(&whole).all(|(a, b)| a[1] >= b[1]));
    assert!(changed(&unshadowed, &whole) > 200);
    world.sun = sun;

    world.globals = vec![("wind", [0.0; 3].into())];
    let calm = draw(&mut world);
    assert!(changed(&calm, &whole) > 20);

    // The decal lies on what the depth pass saw, so it goes with its wall. The fallback would stay.
    let mut without = |world: &mut World, material| {
        world.things.retain(|thing| thing.material != material);
        draw(world)
    };
    let is_paint = |&&[r, g, b, _]: &&[u8; 4]| r > 200 && g > 170 && b < 90;
    let paint = |pixels: &[[u8; 4]]| pixels.iter().filter(is_paint).count();
    let decal = world.things.iter().position(|x| x.material == "decal");
    let decal = world.things.remove(decal.unwrap());
    let elsewhere = paint(&without(&mut world, "decal"));
    assert!(paint(&calm) > elsewhere + 10);
    world.things.push(decal);
    assert_eq!(paint(&without(&mut world, "parallax_occlusion")), elsewhere);
    let mut before = without(&mut world, "decal");

    let mut others = Vec::from_iter(world.materials.keys().copied());
    assert_eq!(others.len(), 14);
    others.retain(|name| !["decal", "parallax_occlusion"].contains(name));
    for material in others {
        let after = without(&mut world, material);
        assert!(changed(&after, &before) > 10, "{material} cannot be seen");
        before = after;
    }
}
