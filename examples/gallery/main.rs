//! The fourteen materials of `fixtures/gallery` in one scene. The sun's depth is drawn for
//! shadows, then the camera's for the extern `scene_depth`, and then the picture.
//!
//!     cargo run --example gallery -- target/gallery.png

mod renderer;
mod world;

use matdag::{Error, Image, Texels};

const SIZE: [u32; 2] = [1280, 640];

fn main() -> Result<(), Error> {
    let path = std::env::args_os().nth(1);
    let path = path.unwrap_or("target/gallery.png".into());
    let mut renderer = renderer::Renderer::new(SIZE.map(|side| 2 * side))?;
    let picture = renderer.draw(&mut world::World::new(renderer.device())?)?;
    matdag::write_atomically(path, halved(&picture)?.encode()?)
}

/// The mean of each four pixels, which smooths the edges.
fn halved(picture: &Image) -> Result<Image, Error> {
    let Texels::U8(pixels) = picture.texels() else {
        unreachable!("the canvas has eight bits");
    };
    let row = picture.width() as usize;
    let mean = |at: usize| {
        let four = [at, at + 1, at + row, at + row + 1].map(|at| pixels[at].map(u32::from));
        [0, 1, 2, 3].map(|lane| (four.iter().map(|x| x[lane]).sum::<u32>() / 4) as u8)
    };
    let rows = (0..pixels.len()).step_by(2 * row);
    let corners = rows.flat_map(|start| (start..start + row).step_by(2));
    Ok(Image::new(
        SIZE[0],
        SIZE[1],
        Texels::U8(corners.map(mean).collect()),
    )?)
}
