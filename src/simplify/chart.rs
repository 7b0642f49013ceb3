//! Cost against error as SVG, with a picture of the original and of each level.

use std::fmt;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::{Level, Simplified};
use crate::dag::Dag;
use crate::diagnostic::Error;
use crate::inspect::Picture;
use crate::limits;
use crate::xml::escaped;

const MARGIN: f32 = 16.0;
const PICTURE: f32 = Picture::SIZE as f32;
const PICTURE_TOP: f32 = 44.0;
const PLOT_LEFT: f32 = 72.0;
const PLOT_TOP: f32 = PICTURE_TOP + PICTURE + 112.0;
const PLOT_HEIGHT: f32 = 200.0;
const HEIGHT: f32 = PLOT_TOP + PLOT_HEIGHT + 48.0;
const TICKS: u8 = 4;
const COLORS: [&str; limits::LEVELS] = [
    "#4878b0", "#d9730d", "#2e8b57", "#b03a48", "#7d5ba6", "#8c6d31", "#c2549d", "#17969c",
];

struct Chart<'s> {
    of: &'s Simplified,
    /// PNG files in Base64, the original's first.
    pictures: Vec<String>,
    width: f32,
}

impl Simplified {
    /// An SVG with a picture of the original and of each level, and the cost and the error after
    /// each step.
    pub fn chart(&self) -> Result<String, Error> {
        let picture = |dag: &Dag| -> Result<String, Error> {
            let (mut picture, options) = (Picture::new(dag)?, &self.options);
            let evaluator = picture.evaluator_mut();
            // The search has warned of the same images.
            drop(evaluator.load_images(&options.image_folder, &*options.resolver));
            Ok(BASE64_STANDARD.encode(picture.render(Picture::SIZE)?.encode()?))
        };
        let dags = [&self.original]
            .into_iter()
            .chain(self.levels.iter().map(Level::dag));
        let chart = Chart {
            of: self,
            pictures: dags.map(picture).collect::<Result<_, _>>()?,
            width: left_of((self.levels.len() + 1).max(3)),
        };
        Ok(chart.to_string())
    }
}

fn left_of(picture: usize) -> f32 {
    MARGIN + picture as f32 * (PICTURE + MARGIN)
}

impl fmt::Display for Chart<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (width, name) = (self.width, &self.of.original.properties().name);
        writeln!(
            f,
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{HEIGHT}" viewBox="0 0 {width} {HEIGHT}" font-family="sans-serif" font-size="12" fill="#222">
<rect width="100%" height="100%" fill="#fff"/>
<text x="{MARGIN}" y="28" font-size="15" font-weight="bold">{}</text>"##,
            escaped(name)
        )?;
        let cost = format!("{} {}", self.of.cost_title(), self.of.original_cost);
        self.picture(f, 0, ("original", "#222"), &[cost])?;
        for (number, level) in self.of.levels.iter().enumerate() {
            let (mean, worst) = (level.mean_error(), level.worst_error());
            let lines = [
                format!("cost {} ({:.2})", level.cost(), self.of.ratio(level)),
                format!("mean error {mean:.3}, worst {worst:.2}"),
                format!("at a footprint of {}", level.footprint()),
            ];
            self.picture(
                f,
                number + 1,
                (&format!("level {number}"), COLORS[number]),
                &lines,
            )?;
        }
        self.axes(f)?;
        // The finest lies on top, since the others begin with its steps.
        for (level, color) in self.of.levels.iter().zip(COLORS).rev() {
            self.path(f, level, color)?;
        }
        writeln!(f, "</svg>")
    }
}

impl Chart<'_> {
    fn picture(
        &self,
        f: &mut fmt::Formatter<'_>,
        at: usize,
        (title, color): (&str, &str),
        lines: &[String],
    ) -> fmt::Result {
        let (x, y) = (left_of(at), PICTURE_TOP + PICTURE + 18.0);
        writeln!(
            f,
            r#"<image x="{x}" y="{PICTURE_TOP}" width="{PICTURE}" height="{PICTURE}" href="data:image/png;base64,{}"/>
<text x="{x}" y="{y}" font-weight="bold" fill="{color}">{title}</text>"#,
            self.pictures[at]
        )?;
        for (row, line) in (1_u8..).zip(lines) {
            let y = y + 16.0 * f32::from(row);
            writeln!(f, r#"<text x="{x}" y="{y}">{line}</text>"#)?;
        }
        Ok(())
    }

    /// The error at the right end of the plot.
    fn widest_error(&self) -> f32 {
        let steps = self.of.levels.iter().flat_map(Level::steps);
        let bounds = self.of.levels.iter().map(Level::max_error);
        let errors = steps.map(|step| step.mean_error).chain(bounds);
        errors
            .filter(|error| error.is_finite())
            .fold(1e-4, f32::max)
    }

    fn place(&self, error: f32, cost: f32) -> (f32, f32) {
        let across = (error / self.widest_error()).min(1.0);
        let up = cost / self.of.original_cost.max(1) as f32;
        let x = PLOT_LEFT + across * (self.width - PLOT_LEFT - 2.0 * MARGIN);
        (x, PLOT_TOP + (1.0 - up) * PLOT_HEIGHT)
    }

    fn axes(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (right, bottom) = self.place(self.widest_error(), 0.0);
        for share in (0..=TICKS).map(|tick| f32::from(tick) / f32::from(TICKS)) {
            let (error, cost) = (
                share * self.widest_error(),
                share * self.of.original_cost as f32,
            );
            let (x, y) = self.place(error, cost);
            writeln!(
                f,
                r##"<path d="M{PLOT_LEFT} {y:.1}H{right:.1}M{x:.1} {PLOT_TOP}V{bottom:.1}" stroke="#ddd"/>
<text x="{}" y="{:.1}" text-anchor="end">{cost:.0}</text>
<text x="{x:.1}" y="{}" text-anchor="middle">{error:.4}</text>"##,
                PLOT_LEFT - 10.0,
                y + 4.0,
                bottom + 20.0
            )?;
        }
        writeln!(
            f,
            r#"<text x="{MARGIN}" y="{}" font-weight="bold">{} after each step</text>
<text x="{right:.1}" y="{}" font-weight="bold" text-anchor="end">mean error at the level's footprint</text>"#,
            PLOT_TOP - 16.0,
            self.of.cost_title(),
            bottom + 38.0
        )
    }

    fn path(&self, f: &mut fmt::Formatter<'_>, level: &Level, color: &str) -> fmt::Result {
        let mut last = self.place(0.0, self.of.original_cost as f32);
        for (at, step) in level.steps().iter().enumerate() {
            let ((from_x, from_y), (x, y)) = (last, self.place(step.mean_error, step.cost as f32));
            let radius = if at + 1 == level.steps().len() { 6 } else { 3 };
            writeln!(
                f,
                r#"<path d="M{from_x:.1} {from_y:.1}L{x:.1} {y:.1}" stroke="{color}" stroke-width="2"/>
<circle cx="{x:.1}" cy="{y:.1}" r="{radius}" fill="{color}"><title>{}</title></circle>"#,
                escaped(&step.change)
            )?;
            last = (x, y);
        }
        Ok(())
    }
}
