//! The examples with tables.

#![allow(
    dead_code,
    clippy::duplicate_mod,
    reason = "each example is a whole program"
)]

#[path = "../../../examples/many_objects/main.rs"]
mod many_objects;
#[path = "../../../examples/visibility_buffer/main.rs"]
mod visibility_buffer;

use matdag::Texels;
use matdag::runtime::Gpu;

#[test]
#[ignore = "needs a GPU adapter"]
fn ten_thousand_objects_take_a_draw_for_each_pipeline() {
    let [groups, tables] = many_objects::compare(3).unwrap();
    assert_eq!((groups.draws, tables.draws), (10_000, 4));
    assert!(groups.picture == tables.picture);
    let Texels::U8(texels) = tables.picture.texels() else {
        panic!("the picture has bytes");
    };
    assert!(std::collections::HashSet::<_>::from_iter(texels).len() > 10_000);
}

#[test]
#[ignore = "needs a GPU adapter"]
fn a_compute_shader_gives_the_forward_picture() {
    use visibility_buffer::{deferred, differences, forward};
    let gpu = Gpu::headless().unwrap();
    let all = differences(&deferred(&gpu).unwrap(), &forward(&gpu).unwrap());
    let (mean, high) = (
        all.iter().sum::<f32>() / all.len() as f32,
        all[all.len() * 99 / 100],
    );
    println!(
        "{} pixels differ by {mean} in the mean, and 99% by at most {high}",
        all.len()
    );
    // A fragment shader has one slope for a quad, and the chain rule one for each pixel.
    assert!(all.len() > 100_000 && mean < 1.0 / 255.0 && high < 0.05);
}
