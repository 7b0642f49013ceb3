//! The environment of a preview, and its lamps.
//!
//! A prefiltered map is round in every direction. Only lamps show the shape of a lobe: the streak
//! of brushed metal, or the bands of a toon shader.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use crate::diagnostic::Error;
use crate::images::{Decoder, Image, Level, Texels};
use crate::op::vector::{dot, normalize};
use crate::runtime::{Environment, Runtime};
use crate::value::Lanes;

/// The columns and rows of the cells of a panorama, each of which may give a lamp.
const CELLS: [usize; 2] = [8, 4];
pub(super) const MOST_LAMPS: usize = CELLS[0] * CELLS[1];
/// A cube map holds no more than this of a panorama.
const PANORAMA_SIDE: u32 = 1536;
/// Radiance above this many times the mean goes to lamps. It would speckle a prefiltered map.
const GLARE: f32 = 32.0;
const LUMINANCE: Lanes = [0.2126, 0.7152, 0.0722, 0.0];

/// They stand in the studio's two brightest soft boxes, and behind the subject.
const STUDIO_LAMPS: [[Lanes; 2]; 3] = [
    [[-0.55, 0.66, 0.58, 0.0], [1.0, 0.96, 0.9, 0.0]],
    [[0.9, 0.36, -0.25, 0.0], [0.6, 0.66, 0.78, 0.0]],
    [[-0.85, 0.25, -0.45, 0.0], [0.4, 0.38, 0.35, 0.0]],
];

#[derive(Debug)]
pub(super) struct Lights {
    /// `None` for the studio.
    pub panorama: Option<Arc<Image>>,
    pub environment: Environment,
    /// The direction to each, and its irradiance.
    pub lamps: Vec<[Lanes; 2]>,
}

impl Lights {
    pub fn new(runtime: &mut Runtime, panorama: Option<&Arc<Image>>) -> Result<Lights, Error> {
        let (environment, lamps) = match panorama {
            None => (Environment::studio(runtime)?, STUDIO_LAMPS.into()),
            Some(image) => {
                let mut level = reduced(image);
                let [width, height] = level.size;
                let lamps = take_lamps(&mut level);
                let rest = Image::new(width, height, Texels::F32(level.texels))?;
                (Environment::from_image(runtime, &rest)?, lamps)
            }
        };
        let unit = |[direction, irradiance]: [Lanes; 2]| [normalize(direction), irradiance];
        Ok(Lights {
            panorama: panorama.cloned(),
            environment,
            lamps: lamps.into_iter().map(unit).collect(),
        })
    }
}

/// Halving keeps all the energy of a small sun.
fn reduced(image: &Image) -> Level {
    let (curved, size) = (
        Decoder::Format.is_curved(image.precision()),
        [image.width(), image.height()],
    );
    let is_large = |size: [u32; 2]| size[0].max(size[1]) > PANORAMA_SIDE;
    let mut level = match is_large(size) {
        true => Level::half_of(image, curved),
        false => Level::resized(image, curved, size),
    };
    while is_large(level.size) {
        level = level.halved();
    }
    level
}

/// Takes the glare out of a panorama, and gives the lamps that make up for it.
fn take_lamps(panorama: &mut Level) -> Vec<[Lanes; 2]> {
    let [width, height] = panorama.size.map(|side| side as usize);
    let polar = |at: usize| ((at / width) as f32 + 0.5) / height as f32 * PI;
    let solid_angle = |at| polar(at).sin() * TAU * PI / (width * height) as f32;
    let mut total = 0.0;
    for (at, texel) in panorama.texels.iter_mut().enumerate() {
        *texel = texel.map(|x| if x.is_finite() { x.max(0.0) } else { 0.0 });
        total += f64::from(dot(*texel, LUMINANCE) * solid_angle(at));
    }
    let most = GLARE * total as f32 / (2.0 * TAU);

    let mut lamps = [[[0.0; 4]; 2]; MOST_LAMPS];
    for (at, texel) in panorama.texels.iter_mut().enumerate() {
        let luminance = dot(*texel, LUMINANCE);
        if luminance <= most {
            continue;
        }
        let (radius, up) = polar(at).sin_cos();
        let (east, north) = ((((at % width) as f32 + 0.5) / width as f32 - 0.5) * TAU).sin_cos();
        let cell = at / width * CELLS[1] / height * CELLS[0] + at % width * CELLS[0] / width;
        let [direction, irradiance] = &mut lamps[cell];
        let (taken, toward) = (1.0 - most / luminance, [radius * east, up, -radius * north]);
        for lane in 0..3 {
            direction[lane] += toward[lane] * luminance * taken * solid_angle(at);
            irradiance[lane] += texel[lane] * taken * solid_angle(at);
            texel[lane] *= most / luminance;
        }
    }
    let is_lit = |&[direction, _]: &[Lanes; 2]| dot(direction, direction).is_normal();
    lamps.into_iter().filter(is_lit).collect()
}
