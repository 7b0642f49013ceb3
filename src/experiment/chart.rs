//! An experiment's totals as SVG: a row for each configuration, a panel of bars for each figure.

use std::fmt::{self, Display};

use quick_xml::escape::escape;

use super::Measurement;
use super::measurement::{Column, ERROR_TITLE};

const MARGIN: usize = 16;
const HEADER: usize = 64;
const ROW: usize = 22;
const PANEL: usize = 136;
/// The longest bar leaves room for its figure.
const BAR: f64 = 76.0;
const LETTER: usize = 7;

pub(super) fn write(totals: &[Measurement], columns: &[&Column], title: &str) -> impl Display {
    let longest = totals
        .iter()
        .map(|total| total.configuration.chars().count())
        .max();
    let left = 2 * MARGIN + LETTER * longest.unwrap_or(0);
    let (width, height) = (
        left + PANEL * (columns.len() + 1),
        HEADER + ROW * totals.len() + MARGIN,
    );
    fmt::from_fn(move |f| {
        writeln!(
            f,
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12" fill="#222">
<rect width="100%" height="100%" fill="#fff"/>
<text x="{MARGIN}" y="26" font-size="15" font-weight="bold">{}</text>"##,
            text(title)
        )?;
        for (total, y) in totals.iter().zip((HEADER..).step_by(ROW)) {
            writeln!(
                f,
                r#"<text x="{MARGIN}" y="{}">{}</text>"#,
                y + 12,
                text(&total.configuration)
            )?;
        }
        for (column, x) in columns.iter().zip((left..).step_by(PANEL)) {
            heading(f, x, column.title)?;
            let values = totals
                .iter()
                .map(|total| (column.value)(total).unwrap_or(0.0));
            let largest = values.clone().fold(1.0, f64::max);
            for (value, y) in values.zip((HEADER..).step_by(ROW)) {
                let length = BAR * value / largest;
                writeln!(
                    f,
                    r##"<rect x="{x}" y="{y}" width="{length:.1}" height="16" fill="#4878b0"/>"##
                )?;
                writeln!(
                    f,
                    r#"<text x="{:.1}" y="{}">{value:.0}</text>"#,
                    x as f64 + length + 4.0,
                    y + 12
                )?;
            }
        }
        // Errors span many orders of magnitude, so they get no bars.
        let x = left + PANEL * columns.len();
        heading(f, x, ERROR_TITLE)?;
        for (total, y) in totals.iter().zip((HEADER..).step_by(ROW)) {
            writeln!(
                f,
                r#"<text x="{x}" y="{}">{}</text>"#,
                y + 12,
                total.error_text()
            )?;
        }
        writeln!(f, "</svg>")
    })
}

fn heading(f: &mut fmt::Formatter<'_>, x: usize, title: &str) -> fmt::Result {
    let y = HEADER - 10;
    writeln!(
        f,
        r#"<text x="{x}" y="{y}" font-weight="bold">{title}</text>"#
    )
}

/// XML has no spelling for control characters.
fn text(raw: &str) -> String {
    escape(raw.replace(char::is_control, " ")).into_owned()
}
