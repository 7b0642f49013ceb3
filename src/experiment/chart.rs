//! An experiment's totals as SVG: a row for each configuration, a panel for each figure.

use std::fmt::{self, Display, Formatter};

use super::column::{CHANGE_TITLE, Column, ERROR_TITLE, Kind};
use super::report::{AVERAGES, Summary};
use super::{Comparison, Interval, Measurement};
use crate::xml::escaped;

const MARGIN: usize = 16;
const HEADER: usize = 64;
const ROW: usize = 22;
const PANEL: usize = 136;
/// Panels beyond this width go into another band below, so that a chart fits a page.
const BAND: usize = 7 * PANEL;
/// The longest bar leaves room for its figure.
const BAR: f64 = 76.0;
const LETTER: usize = 7;
const BLUE: &str = "#4878b0";
const GREY: &str = "#999";

struct Panel {
    title: String,
    /// One for each configuration.
    marks: Vec<Mark>,
    /// The value at which a mark is as long as it can be.
    largest: f64,
}

struct Mark {
    shape: Shape,
    label: String,
}

enum Shape {
    None,
    Bar(f64),
    /// A ratio with its bounds, beside a line at 1.
    Change(Interval),
}

pub(super) fn write(summary: &Summary) -> impl Display {
    let names = summary.totals.iter().map(|total| &total.configuration);
    let longest = names.clone().map(|name| name.chars().count()).max();
    let left = 2 * MARGIN + LETTER * longest.unwrap_or(0);
    let bands = bands(panels(summary));
    let width = left
        + bands
            .iter()
            .map(|band| total_width(band))
            .max()
            .unwrap_or(0);
    let pitch = ROW * (summary.totals.len() + 2);
    let height = HEADER + pitch * bands.len() - ROW;
    fmt::from_fn(move |f| {
        writeln!(
            f,
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12" fill="#222">
<rect width="100%" height="100%" fill="#fff"/>
<text x="{MARGIN}" y="26" font-size="15" font-weight="bold">{}</text>"##,
            escaped(&summary.subject)
        )?;
        for (band, top) in bands.iter().zip((HEADER..).step_by(pitch)) {
            for (name, y) in names.clone().zip((top..).step_by(ROW)) {
                label(f, MARGIN as f64, y, name)?;
            }
            for (at, panel) in band.iter().enumerate() {
                panel.draw(f, (left + total_width(&band[..at])) as f64, top)?;
            }
        }
        writeln!(f, "</svg>")
    })
}

fn bands(panels: Vec<Panel>) -> Vec<Vec<Panel>> {
    let mut bands: Vec<Vec<Panel>> = Vec::new();
    for panel in panels {
        match bands.last_mut() {
            Some(band) if total_width(band) + panel.width() <= BAND => band.push(panel),
            _ => bands.push(vec![panel]),
        }
    }
    bands
}

fn total_width(panels: &[Panel]) -> usize {
    panels.iter().map(Panel::width).sum()
}

fn panels(summary: &Summary) -> Vec<Panel> {
    let (totals, comparisons) = (&summary.totals, &summary.comparisons);
    let has_means = summary.materials > 1 && totals.len() > 1;
    let has_changes = comparisons.iter().flatten().any(|x| x.draw().is_some());
    let mut panels = Vec::new();
    if has_means || has_changes {
        let baseline = |x: &Option<Comparison>| Some(x.as_ref()?.baseline.clone());
        let names = comparisons.iter().map(|x| baseline(x).unwrap_or_default());
        panels.push(Panel::of_labels("baseline".into(), names));
    }
    for column in &summary.columns {
        panels.push(Panel::of_totals(column, totals));
        if column.key == "cost" && has_means {
            panels.extend(AVERAGES.iter().map(|average| {
                let ratio = |x: &Option<Comparison>| {
                    Some(average.text(x.as_ref()?, column, summary.materials))
                };
                let labels = comparisons.iter().map(|x| ratio(x).unwrap_or_default());
                Panel::of_labels(format!("cost, {}", average.title), labels)
            }));
        }
        if column.kind == Kind::DrawTime && has_changes {
            panels.push(Panel::of_changes(comparisons));
        }
    }
    // Errors span many orders of magnitude, so they get no bars.
    let errors = totals.iter().map(Measurement::error_text);
    panels.push(Panel::of_labels(ERROR_TITLE.into(), errors));
    panels
}

impl Panel {
    fn of_totals(column: &Column, totals: &[Measurement]) -> Panel {
        let values = totals
            .iter()
            .map(|total| (column.value)(total).unwrap_or(0.0));
        let mark = |value| Mark {
            shape: Shape::Bar(value),
            label: format!("{value:.0}"),
        };
        Panel {
            title: column.title.into(),
            largest: values.clone().fold(1.0, f64::max),
            marks: values.map(mark).collect(),
        }
    }

    fn of_changes(comparisons: &[Option<Comparison>]) -> Panel {
        let ratios = comparisons.iter().map(|x| Some(x.as_ref()?.draw()?.total));
        let mark = |ratio: Option<Interval>| Mark {
            shape: ratio.map_or(Shape::None, Shape::Change),
            label: ratio.map(|x| x.change().to_string()).unwrap_or_default(),
        };
        let distances = ratios
            .clone()
            .flatten()
            .flat_map(|x| [1.0 - x.low, x.high - 1.0]);
        Panel {
            title: CHANGE_TITLE.into(),
            largest: distances.fold(0.01, f64::max),
            marks: ratios.map(mark).collect(),
        }
    }

    fn of_labels(title: String, labels: impl Iterator<Item = String>) -> Panel {
        Panel {
            title,
            largest: 1.0,
            marks: labels
                .map(|label| Mark {
                    shape: Shape::None,
                    label,
                })
                .collect(),
        }
    }

    fn width(&self) -> usize {
        let needed = |mark: &Mark| match mark.shape {
            Shape::None => LETTER * mark.label.chars().count(),
            Shape::Bar(_) => 0,
            Shape::Change(_) => LETTER * mark.label.chars().count() + BAR as usize,
        };
        let title = LETTER * self.title.chars().count();
        PANEL.max(self.marks.iter().map(needed).fold(title, usize::max) + MARGIN)
    }

    fn draw(&self, f: &mut Formatter<'_>, x: f64, top: usize) -> fmt::Result {
        let (title, y) = (&self.title, top - 10);
        writeln!(
            f,
            r#"<text x="{x}" y="{y}" font-weight="bold">{title}</text>"#
        )?;
        for (mark, y) in self.marks.iter().zip((top..).step_by(ROW)) {
            let indent = match mark.shape {
                Shape::None => 0.0,
                Shape::Bar(value) => {
                    let length = BAR * value / self.largest;
                    rectangle(f, [x, x + length], y, 16, BLUE)?;
                    length + 4.0
                }
                Shape::Change(ratio) => {
                    let at = |ratio: f64| x + BAR / 2.0 * (1.0 + (ratio - 1.0) / self.largest);
                    let around = |ratio, half: f64| [at(ratio) - half, at(ratio) + half];
                    let color = if ratio.shows_change() { BLUE } else { GREY };
                    rectangle(f, around(1.0, 0.5), y - 3, ROW, "#222")?;
                    rectangle(f, [at(ratio.low), at(ratio.high)], y + 7, 2, color)?;
                    rectangle(f, around(ratio.value, 1.5), y + 3, 10, color)?;
                    BAR + 6.0
                }
            };
            label(f, x + indent, y, &mark.label)?;
        }
        Ok(())
    }
}

fn rectangle(
    f: &mut Formatter<'_>,
    [left, right]: [f64; 2],
    y: usize,
    height: usize,
    color: &str,
) -> fmt::Result {
    let width = right - left;
    writeln!(
        f,
        r#"<rect x="{left:.1}" y="{y}" width="{width:.1}" height="{height}" fill="{color}"/>"#
    )
}

fn label(f: &mut Formatter<'_>, x: f64, row: usize, label: &str) -> fmt::Result {
    writeln!(
        f,
        r#"<text x="{x:.1}" y="{}">{}</text>"#,
        row + 12,
        escaped(label)
    )
}
