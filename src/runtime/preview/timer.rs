//! The time that materials take to draw.

use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;
use serde::Serialize;

use super::part::{Part, Shading};
use super::subject::Subject;
use super::{PreviewOptions, Previewer, Shape};
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::images::Image;
use crate::instance::Instance;
use crate::material::Port;
use crate::mesh::Mesh;
use crate::runtime::clock::Clock;
use crate::runtime::{Canvas, Gpu};

const LAMPS_AND_SKY: &str = concat!(
    include_str!("../environment/externs.wgsl"),
    include_str!("lamps_and_sky.wgsl")
);

/// A sample repeats its pass for about this long, so that the clock's steps do not show.
const SAMPLE: Duration = Duration::from_millis(2);
const MOST_PASSES: u32 = 256;
/// A GPU that has been idle takes about this long to raise its clock.
const WARM_UP: Duration = Duration::from_millis(50);
const STAND_IN_SIDE: u32 = 512;

/// How a [`DrawTimer`] draws.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct DrawOptions {
    /// The width and height in pixels of the square that is filled.
    pub size: u32,
    /// The quads along a side of that square. With more, work for vertices counts, and so do the
    /// pixels that are shaded twice along the edges of triangles.
    pub segments: u32,
    /// The number of samples of each instance.
    pub rounds: u32,
    /// Decides the order within each round.
    pub seed: u64,
}

impl Default for DrawOptions {
    fn default() -> DrawOptions {
        DrawOptions {
            size: 512,
            segments: 1,
            rounds: 15,
            seed: 0,
        }
    }
}

impl DrawOptions {
    /// With fewer rounds, not even the fastest and the slowest bound a median 19 times in 20.
    pub const FEWEST_ROUNDS: u32 = 6;

    fn check(&self) -> Result<(), Diagnostic> {
        let bounds = [
            ("size", self.size, 1..=8192),
            ("segments", self.segments, 1..=1024),
            ("rounds", self.rounds, DrawOptions::FEWEST_ROUNDS..=1000),
        ];
        let mut wrong = bounds.iter().filter(|(_, x, range)| !range.contains(x));
        wrong.next().map_or(Ok(()), |(name, x, range)| {
            let (low, high) = (range.start(), range.end());
            let message = format!("the {name} of a timing must be from {low} to {high}, not {x}");
            Err(Diagnostic::error(Code::InvalidValue, message))
        })
    }
}

/// Compares the draw times of instances, by timestamp queries.
///
/// An instance that was compiled with [`lighting`](crate::CompileOptions::lighting) is lit by three
/// lamps and a sky. Of any other, every output is used, so that the driver cannot remove one. A
/// texture without an image gets a random one, since one texel would never leave the cache.
///
/// ```no_run
/// use matdag::Instance;
/// use matdag::experiment::Interval;
/// use matdag::runtime::{DrawOptions, DrawTimer, Gpu};
///
/// let mut timer = DrawTimer::new(&Gpu::headless()?, DrawOptions::default())?;
/// let rivals = [Instance::open("near.json")?.0, Instance::open("far.json")?.0];
/// let times = timer.time(&rivals)?;
/// println!("{}", Interval::of_ratio(&times[1], &times[0]).unwrap().change());
/// # Ok::<(), matdag::Error>(())
/// ```
#[derive(Debug)]
pub struct DrawTimer {
    options: DrawOptions,
    previewer: Previewer,
    canvas: Canvas,
    clock: Clock,
    order: Rng,
}

impl DrawTimer {
    /// A timer on this device, which needs the feature `TIMESTAMP_QUERY`.
    pub fn new(gpu: &Gpu, options: DrawOptions) -> Result<DrawTimer, Error> {
        options.check()?;
        let mut previewer = Previewer::new(gpu);
        let stand_in = Image::random(STAND_IN_SIDE, &mut Rng::with_seed(0));
        previewer.runtime.textures.stand_in = Some(Arc::new(stand_in));
        Ok(DrawTimer {
            previewer,
            canvas: Canvas::new(gpu, options.size, options.size, Canvas::SRGB)?,
            clock: Clock::new(gpu)?,
            order: Rng::with_seed(options.seed),
            options,
        })
    }

    /// How it draws.
    pub fn options(&self) -> &DrawOptions {
        &self.options
    }

    /// What it draws on.
    pub fn gpu(&self) -> &Gpu {
        &self.previewer.gpu
    }

    /// The warnings about images since the last call.
    pub fn take_warnings(&mut self) -> Vec<Diagnostic> {
        self.previewer.runtime.take_warnings()
    }

    /// For each instance, its time in each round. After a warm-up, a round draws every instance in
    /// a random order, so that a slow spell of the machine meets them all alike.
    pub fn time(&mut self, instances: &[Instance]) -> Result<Vec<Vec<Duration>>, Error> {
        let (previewer, canvas) = (&mut self.previewer, &self.canvas);
        let subject = previewer.set_square(self.options.segments)?;
        let is_lit = |instance: &Instance| instance.variant().ir().port(Port::Direct).is_some();
        if instances.iter().any(is_lit) {
            previewer.set_stage(None)?;
        }
        if let Some(stage) = &previewer.stage {
            stage.update(previewer.gpu.queue(), &subject, false, &Default::default());
        }
        let part = |instance| {
            let plain = sum_of_outputs(instance);
            let shading = match previewer.stage.as_ref().filter(|_| is_lit(instance)) {
                Some(stage) => Shading::Lit(stage, LAMPS_AND_SKY),
                None => Shading::Plain(&plain),
            };
            let target = (canvas, &previewer.scene);
            Part::new(
                &mut previewer.runtime,
                target,
                (&subject, 0),
                instance,
                shading,
            )
        };
        let parts: Vec<Part> = instances.iter().map(part).collect::<Result<_, _>>()?;

        let round = |passes| -> Result<Vec<Duration>, Diagnostic> {
            let mut order = Vec::from_iter(0..parts.len());
            self.order.shuffle(&mut order);
            let mut times = vec![Duration::ZERO; parts.len()];
            for at in order {
                let draw = |pass: &mut wgpu::RenderPass<'_>| parts[at].draw(pass, &previewer.scene);
                times[at] = self.clock.time(canvas, passes, draw)?;
            }
            Ok(times)
        };
        let rounds = after_warm_up(self.options.rounds, round)?;
        previewer.runtime.free_unused();
        let samples = |at: usize| rounds.iter().map(|times| times[at]).collect();
        Ok((0..parts.len()).map(samples).collect())
    }
}

/// `round` times each instance once, with so many passes.
fn after_warm_up(
    rounds: u32,
    mut round: impl FnMut(u32) -> Result<Vec<Duration>, Diagnostic>,
) -> Result<Vec<Vec<Duration>>, Diagnostic> {
    // Some drivers compile at the first draw.
    round(1)?;
    let trial = round(1)?;
    let fastest = trial.iter().min().copied().unwrap_or(SAMPLE);
    let passes = (SAMPLE.div_duration_f64(fastest).ceil() as u32).clamp(1, MOST_PASSES);
    let length = (trial.iter().sum::<Duration>() * passes).max(SAMPLE);
    for _ in 0..WARM_UP.div_duration_f64(length) as u32 {
        round(passes)?;
    }
    (0..rounds).map(|_| round(passes)).collect()
}

impl Previewer {
    /// The shortest of `runs` wall-clock times to fill `size` by `size` pixels with the instance.
    /// There is no lighting, but every output is used, so that the driver cannot remove any.
    /// To compare materials, use a [`DrawTimer`].
    pub fn draw_time(
        &mut self,
        instance: &Instance,
        size: u32,
        runs: u32,
    ) -> Result<Duration, Error> {
        let canvas = Canvas::new(&self.gpu, size, size, Canvas::SRGB)?;
        let subject = self.set_square(1)?;
        let part = Part::new(
            &mut self.runtime,
            (&canvas, &self.scene),
            (&subject, 0),
            instance,
            Shading::Plain(&sum_of_outputs(instance)),
        )?;
        canvas.time(runs, |pass| part.draw(pass, &self.scene))
    }

    /// Points the camera at a square that fills the picture.
    fn set_square(&mut self, segments: u32) -> Result<Subject<'static>, Error> {
        let options = PreviewOptions {
            shape: Shape::Plane,
            ..PreviewOptions::default()
        };
        let mut subject = Subject::new(None, &options)?;
        let mut square = Mesh::plane(segments);
        // A material that culls its front would draw nothing.
        square.double_sided = true;
        subject.meshes = vec![square].into();
        self.scene.update(&subject.camera, &subject.objects);
        Ok(subject)
    }
}

/// The body for [`Shading::Plain`].
fn sum_of_outputs(instance: &Instance) -> String {
    let outputs = instance.variant().ir().outputs().map(|(output, _)| output);
    let scalars_and_colors = outputs.filter(|output| output.ty().width() < 4);
    let terms: String = scalars_and_colors
        .map(|output| format!(" + surface.{output}"))
        .collect();
    format!("return vec4f(surface.base_color.rgb{terms}, surface.base_color.a);")
}
