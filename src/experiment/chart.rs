//! An experiment's totals as SVG: a row for each configuration, a panel for each figure.

use std::fmt::{self, Display, Formatter};

use quick_xml::escape::escape;

use super::column::{CHANGE_TITLE, Column, ERROR_TITLE, Kind};
use super::report::{AVERAGES, Summary};
use super::{Comparison, Interval, Measurement};

const MARGIN: usize = 16;
const HEADER: usize = 64;
const ROW: usize = 22;
const PANEL: usize = 136;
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
    let left = 2 * MARGIN + LETTER * longest(names.clone());
    let panels = panels(summary);
    let width = left + panels.iter().map(Panel::width).sum::<usize>();
    let height = HEADER + ROW * summary.totals.len() + MARGIN;
    fmt::from_fn(move |f| {
        writeln!(
            f,
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12" fill="#222">
<rect width="100%" height="100%" fill="#fff"/>
<text x="{MARGIN}" y="26" font-size="15" font-weight="bold">{}</text>"##,
            text(&summary.subject)
        )?;
        for (name, y) in names.clone().zip((HEADER..).step_by(ROW)) {
            label(f, MARGIN as f64, y, name)?;
        }
        let mut x = left;
        for panel in &panels {
            panel.draw(f, x as f64)?;
            x += panel.width();
        }
        writeln!(f, "</svg>")
    })
}

fn panels(summary: &Summary) -> Vec<Panel> {
    let (totals, comparisons) = (&summary.totals, &summary.comparisons);
    let mut panels = Vec::new();
    for column in &summary.columns {
        panels.push(Panel::of_totals(column, totals));
        if column.key == "cost" && summary.has_several && totals.len() > 1 {
            panels.extend(AVERAGES.iter().map(|average| {
                let ratio = |x: &Option<Comparison>| Some(average.text(x.as_ref()?, column));
                let labels = comparisons.iter().map(|x| ratio(x).unwrap_or_default());
                Panel::of_labels(format!("cost, {}", average.title), labels)
            }));
        }
        if column.kind == Kind::DrawTime && comparisons.iter().flatten().any(|x| x.draw().is_some())
        {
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
        let changes = self
            .marks
            .iter()
            .filter(|x| matches!(x.shape, Shape::Change(_)));
        let with_labels = BAR as usize + LETTER * longest(changes.map(|x| &x.label));
        PANEL.max(with_labels.max(LETTER * self.title.chars().count()) + MARGIN)
    }

    fn draw(&self, f: &mut Formatter<'_>, x: f64) -> fmt::Result {
        let (title, y) = (&self.title, HEADER - 10);
        writeln!(
            f,
            r#"<text x="{x}" y="{y}" font-weight="bold">{title}</text>"#
        )?;
        for (mark, y) in self.marks.iter().zip((HEADER..).step_by(ROW)) {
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
        text(label)
    )
}

fn longest<'t>(texts: impl Iterator<Item = &'t String>) -> usize {
    texts.map(|text| text.chars().count()).max().unwrap_or(0)
}

/// XML has no spelling for control characters.
fn text(raw: &str) -> String {
    escape(raw.replace(char::is_control, " ")).into_owned()
}
