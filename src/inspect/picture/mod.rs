//! A lit picture of a material, with no GPU.
//!
//! The lamps, the surroundings and the tone curve are builder calls around the lowered material.
//! So the whole picture is one lambda, and the batch evaluator draws it.

mod camera;
mod studio;

use crate::backend::cpu::{Attributes, Evaluator, Point};
use crate::dag::{BuildOptions, Builder, Dag, Expr, Parts};
use crate::depends::Depends;
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::images::{Image, Texels};
use crate::ir::linearize;
use crate::material::{BlendMode, Domain, Output, Port, Properties};
use crate::op::{Op, color};
use crate::value::Type;
use camera::Camera;
use studio::Shadow;

/// The rows that a thread draws at once.
const BAND: usize = 8;

/// A picture of a material on a ball, in a studio like that of a preview, or of a lambda's value
/// over the unit square of UV space. The CPU draws it, and every machine gives the same bytes.
///
/// It shows the front of the ball at time 0, without the position offset.
///
/// ```
/// use matdag::inspect::Picture;
/// use matdag::{Dag, Output, Properties};
///
/// let dag = Dag::build(Properties::new("paint"), |b| {
///     b.surface([(Output::BaseColor, b.parameter("tint", [0.8, 0.1, 0.1, 1.0]))])
/// })?;
/// let mut picture = Picture::new(&dag)?;
/// let red = picture.render(32)?;
/// picture.evaluator_mut().set("tint", [0.1, 0.1, 0.8, 1.0])?;
/// assert_ne!(picture.render(32)?, red);
/// # Ok::<(), matdag::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Picture {
    evaluator: Evaluator,
    /// What lies around the ball. A lambda has none.
    backdrop: Option<Evaluator>,
}

impl Picture {
    /// A size that shows a material well, and is quick enough to follow a slider.
    pub const SIZE: u32 = 192;
    /// The largest size.
    pub const MAX_SIZE: u32 = 4096;

    /// Prepares the variant that the defaults of `dag` pick, with its default parameters and no
    /// images. Of a lambda with several results, the first is shown.
    pub fn new(dag: &Dag) -> Result<Picture, Error> {
        let options = BuildOptions {
            math: dag.options().math,
            ..BuildOptions::default()
        };
        let dag = dag.rebuild(&options)?.default_variant()?;
        let builder = Builder::new(&options);
        let (root, backdrop) = match dag.domain() {
            Domain::Surface => {
                let shadow = shadow_of(&dag)?;
                let backdrop = Dag::build(Properties::default(), |b| studio::backdrop(b, shadow))?;
                (on_ball(&builder, &dag.lower()?, shadow), Some(backdrop))
            }
            _ => (on_square(&builder, &dag)?, None),
        };
        let root = root.id();
        let lambda = builder.finish(root, Properties::new(&dag.properties().name))?;
        Ok(Picture {
            evaluator: evaluator_of(&lambda),
            backdrop: backdrop.as_ref().map(evaluator_of),
        })
    }

    /// What draws the picture. It has the material's parameters: set values and bind images here.
    pub fn evaluator_mut(&mut self) -> &mut Evaluator {
        &mut self.evaluator
    }

    /// An opaque sRGB image of `size` by `size` pixels.
    pub fn render(&self, size: u32) -> Result<Image, Error> {
        let most = Picture::MAX_SIZE;
        if !(1..=most).contains(&size) {
            let message = format!("the size of a picture must be from 1 to {most}, not {size}");
            return Err(Diagnostic::error(Code::InvalidValue, message).into());
        }
        let rows = Vec::from_iter(0..size);
        let bands = crate::parallel::map(&Vec::from_iter(rows.chunks(BAND)), |rows| {
            let row = |&y: &u32| (0..size).map(move |x| [x, y].map(|at| at as f32 + 0.5));
            let pixels = Vec::from_iter(rows.iter().flat_map(row));
            let colors = match &self.backdrop {
                Some(backdrop) => self.ball(&pixels, Camera::new(size), backdrop),
                None => self.square(&pixels, size as f32),
            };
            Vec::from_iter(colors.into_iter().map(encoded))
        });
        Ok(Image::new(size, size, Texels::U8(bands.concat()))?)
    }

    fn ball(&self, pixels: &[[f32; 2]], camera: Camera, backdrop: &Evaluator) -> Vec<[f32; 3]> {
        let rays = Vec::from_iter(pixels.iter().map(|&pixel| camera.ray(pixel)));
        let mut shown = colors(backdrop, &rays, &|at, _| rays[at]);

        let covered = |(at, &pixel)| Some((at, camera.cover(pixel)?));
        let covers = Vec::from_iter(pixels.iter().enumerate().filter_map(covered));
        let points = Vec::from_iter(covers.iter().map(|(_, cover)| camera.hit(cover.centre)));
        let neighbour = |at: usize, [right, down]: [f32; 2]| {
            let [x, y] = covers[at].1.centre;
            camera.hit([x + right, y + down])
        };
        for ((at, cover), own) in covers
            .iter()
            .zip(colors(&self.evaluator, &points, &neighbour))
        {
            for (behind, own) in shown[*at].iter_mut().zip(own) {
                *behind += (own - *behind) * cover.share;
            }
        }
        shown
    }

    fn square(&self, pixels: &[[f32; 2]], size: f32) -> Vec<[f32; 3]> {
        let middle = Point::at_uv([0.5; 2]);
        let point = |&[x, y]: &[f32; 2]| middle.shifted(x / size - 0.5, y / size - 0.5);
        let points = Vec::from_iter(pixels.iter().map(point));
        let neighbour = |at: usize, [x, y]: [f32; 2]| points[at].shifted(x / size, y / size);
        colors(&self.evaluator, &points, &neighbour)
    }
}

fn evaluator_of(lambda: &Dag) -> Evaluator {
    Evaluator::new(&linearize(lambda))
}

/// Faint if much light gets through the material, as in a preview.
fn shadow_of(material: &Dag) -> Result<Shadow, Error> {
    let mut is_clear = material.properties().blend_mode.blends();
    if let Some(transmission) = material.output(Output::Transmission) {
        let values = evaluator_of(&material.lambda(transmission)?).evaluate(&[Point::default()]);
        is_clear |= values.get(0, 0).lanes()[0] > 0.5;
    }
    Ok(if is_clear {
        Shadow::FAINT
    } else {
        Shadow::DEEP
    })
}

/// The linear colour of the ball, over what lies behind it. `lit` has been lowered.
fn on_ball<'b>(builder: &'b Builder, lit: &Dag, shadow: Shadow) -> Expr<'b> {
    let root = builder.copy(lit, lit.root().id(), |node, operands| match node.op()? {
        Op::Extern(index) => studio::answer(&lit.externs()[index.index()], operands[1], shadow),
        _ => None,
    });
    let parts = Parts::of(root);
    let [direct, ambient, transmitted, emitted, opacity] =
        Port::TERMS.map(|port| parts[port].expect("a lowered material has all terms"));
    let add = |sum, lamp: &studio::Lamp| {
        let answer = builder.substitute(&[direct], Depends::LIGHT, |call, _| {
            (call.op() == Some(Op::LightDirection)).then(|| lamp.direction(builder))
        });
        sum + answer[0] * lamp.irradiance
    };
    let radiance = (studio::LAMPS.iter()).fold(ambient + transmitted + emitted, add);
    let (own, alpha) = (studio::tone(radiance), opacity.saturate());
    let behind = studio::backdrop(builder, shadow);
    match lit.properties().blend_mode {
        BlendMode::Additive => own * alpha + behind,
        BlendMode::Premultiplied => own + behind * (1.0 - alpha),
        BlendMode::Multiply => own * behind,
        _ => own * alpha + behind * (1.0 - alpha),
    }
}

/// A lambda's value as a linear colour. One or two numbers are data, which show as they are.
fn on_square<'b>(builder: &'b Builder, lambda: &Dag) -> Result<Expr<'b>, Diagnostic> {
    let root = builder.copy(lambda, lambda.root().id(), |_, _| None);
    let first = root.argument(0).filter(|_| root.ty() == Type::Tuple);
    let value = first.unwrap_or(root).to_float();
    let data = |x| builder.apply(Op::SrgbToLinear, &[x]);
    match value.ty() {
        Type::Float => Ok(data(value.saturate().widen(Type::Float3))),
        Type::Float2 => Ok(data(value.saturate().extend(0.0))),
        Type::Float3 | Type::Float4 => Ok(value.swizzle("rgb")),
        ty => {
            let message = format!("a {ty} cannot be shown as a picture");
            Err(Diagnostic::error(Code::TypeMismatch, message))
        }
    }
}

/// The one result of `evaluator` at each point. What is no number is black.
fn colors(
    evaluator: &Evaluator,
    points: &[Point],
    neighbour: &dyn Fn(usize, [f32; 2]) -> Point,
) -> Vec<[f32; 3]> {
    let values = evaluator.evaluate_among(points, &Attributes::default(), neighbour);
    let color = |at| {
        let [r, g, b, _] = values.get(at, 0).lanes();
        [r, g, b].map(|x| if x > 0.0 { x.min(1.0) } else { 0.0 })
    };
    (0..points.len()).map(color).collect()
}

fn encoded(linear: [f32; 3]) -> [u8; 4] {
    let [r, g, b] = linear.map(|x| (color::linear_to_srgb(x) * 255.0 + 0.5) as u8);
    [r, g, b, u8::MAX]
}
