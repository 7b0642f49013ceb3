//! How far a material's fixed surface is from its closures.

use std::f32::consts::TAU;
use std::fmt;

use crate::backend::cpu::{Evaluator, Point};
use crate::closure::distil::{SIDES, side_by_side};
use crate::dag::Dag;
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::ir::linearize;
use crate::op::math::{cos, sin};

/// The number of points that are measured, unless the caller has its own.
const POINTS: usize = 128;

/// The error of the fixed surface: how differently it answers light than the material's closures
/// do. `docs/shading-models.md` has the definition.
///
/// ```
/// use matdag::inspect::SurfaceError;
/// use matdag::Source;
///
/// let source = Source::from_text("chalk.json", r#"{ "version": 1,
///     "outputs": { "bsdf": { "op": "oren_nayar_diffuse_bsdf", "color": 0.9 } } }"#);
/// let dag = matdag::import(&source, &Default::default())?.dag;
/// let error = SurfaceError::measure(&dag, |_| ())?.expect("it has closures");
/// assert!(error.relative() < 0.001 && error.warning().is_none());
/// # Ok::<(), matdag::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct SurfaceError {
    material: String,
    relative: f32,
    /// With the volume and the diffuse transmission, which the definition leaves unlit.
    with_all_layers: f32,
}

impl SurfaceError {
    /// Above this a surface is plainly not the material.
    pub const LARGE: f32 = 0.1;

    /// Measures the default variant with its default parameters. `prepare` may bind images;
    /// without them textures give their fallbacks. `None` if the material has no closures, so that
    /// its surface is exact.
    pub fn measure(
        dag: &Dag,
        prepare: impl FnOnce(&mut Evaluator),
    ) -> Result<Option<SurfaceError>, Error> {
        SurfaceError::measure_at(dag, &Vec::from_iter((0..POINTS).map(point)), prepare)
    }

    /// The same at points of the caller's, each with its camera and its light.
    pub fn measure_at(
        dag: &Dag,
        points: &[Point],
        prepare: impl FnOnce(&mut Evaluator),
    ) -> Result<Option<SurfaceError>, Error> {
        let Some(sides) = side_by_side(&dag.default_variant()?)? else {
            return Ok(None);
        };
        let mut evaluator = Evaluator::new(&linearize(&sides));
        prepare(&mut evaluator);
        let values = evaluator.evaluate(points);
        // The sum of the material's own numbers, and of each other side's distances from them.
        let mut sums = [0.0_f32; SIDES];
        for point in 0..points.len() {
            let colors = values.at(point).flat_map(|color| color.components());
            let numbers = Vec::from_iter(colors.map(compressed));
            let (own, others) = numbers.split_at(numbers.len() / SIDES);
            sums[0] += own.iter().sum::<f32>();
            for (sum, side) in sums[1..].iter_mut().zip(others.chunks(own.len())) {
                *sum += own
                    .iter()
                    .zip(side)
                    .map(|(a, b)| (a - b).abs())
                    .sum::<f32>();
            }
        }
        let share = |side: usize| sums[side] / sums[0].max(1e-6);
        Ok(Some(SurfaceError {
            material: dag.properties().name.clone(),
            relative: share(1),
            with_all_layers: share(2),
        }))
    }

    /// The error as a share of the material's own light: 0.05 is 5%.
    pub fn relative(&self) -> f32 {
        self.relative
    }

    /// A warning, if the error is [large](SurfaceError::LARGE) even where all layers are lit.
    pub fn warning(&self) -> Option<Diagnostic> {
        (self.relative.min(self.with_all_layers) > SurfaceError::LARGE).then(|| {
            let name = self.material.escape_debug();
            let message = format!("the fixed surface of `{name}` is {self} off its closures");
            Diagnostic::warning(Code::Dropped, message)
                .with_help("compile with lighting to keep the material's own look")
        })
    }
}

/// As a percentage.
impl fmt::Display for SurfaceError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1}%", self.relative * 100.0)
    }
}

/// `x / (1 + x)`, which keeps a highlight from outweighing all else. What is no number is black.
fn compressed(x: f32) -> f32 {
    let x = if x > 0.0 { x.min(f32::MAX) } else { 0.0 };
    x / (1.0 + x)
}

/// One of a set that is spread evenly over texture, space and directions. Half of the lamps stand
/// near the mirror direction, and one in eight is below the surface.
fn point(index: usize) -> Point {
    // Multiples of the roots of primes fill a cube without forming rows.
    let mut primes = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43].into_iter();
    let mut next = || {
        let step = f64::from(primes.next().expect("there is one for each number")).sqrt();
        ((index + 1) as f64 * step).fract() as f32
    };
    let direction = |height: f32, turns: f32| {
        let radius = (1.0 - height * height).sqrt();
        [radius * cos(turns * TAU), radius * sin(turns * TAU), height]
    };
    let mut point = Point::at_uv([next(), next()]);
    point.position = [next(), next(), next()].map(|x| 4.0 * x - 2.0);
    point.color = [next(), next(), next(), 1.0];
    let (height, turns) = (0.15 + 0.8 * next(), next());
    let view = direction(height, turns);
    let (up, around) = (next(), next());
    let light = match index % 8 {
        0..4 => direction(
            height + (up - 0.5) * 0.1,
            turns + 0.5 + (around - 0.5) * 0.04,
        ),
        4..7 => direction(0.15 + 0.85 * up, around),
        _ => direction(-up, around),
    };

    let (tilt, heading) = (2.0 * next() - 1.0, next());
    let (normal, [x, y, _]) = (direction(tilt, heading), direction(0.0, heading));
    let bitangent = [-tilt * x, -tilt * y, (1.0 - tilt * tilt).sqrt()];
    let tangent = [-y, x, 0.0];
    let to_world = |[u, v, w]: [f32; 3]| {
        [0, 1, 2].map(|lane| u * tangent[lane] + v * bitangent[lane] + w * normal[lane])
    };
    (point.normal, point.tangent) = (normal, [-y, x, 0.0, 1.0]);
    point.view = [0, 1, 2].map(|lane| point.position[lane] + 4.0 * to_world(view)[lane]);
    point.light = to_world(light);
    point
}
