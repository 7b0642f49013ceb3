//! A material's own work in the vertex stage: its offset, and the values that it interpolates.

use super::body::Body;
use super::part::Part;
use super::text::Text;
use crate::ir::ValueId;
use crate::ir::split::{Split, Step};
use crate::material::Port;
use crate::op::Op;

/// The values of `per_vertex`, packed into vectors of four.
#[derive(Default)]
pub(super) struct Interpolated {
    /// Each value with its vector and its lanes there.
    places: Vec<(ValueId, usize, std::ops::Range<usize>)>,
    pub vectors: usize,
}

impl Interpolated {
    pub fn new(split: &Split) -> Interpolated {
        if !split.is_structured {
            return Interpolated::default();
        }
        let steps = (0..).map(ValueId).zip(&split.steps);
        let marked = steps.filter(|(_, step)| step.op() == Some(Op::PerVertex));
        let mut values: Vec<(ValueId, &Step)> = marked.collect();
        values.sort_by_key(|(_, step)| std::cmp::Reverse(step.ty.width()));
        let mut filled: Vec<usize> = Vec::new();
        let mut open = 0;
        let place = |(value, step): (ValueId, &Step)| {
            let width = step.ty.width();
            open += filled[open..]
                .iter()
                .take_while(|&&lanes| lanes == 4)
                .count();
            // Far more than any device interpolates, which bounds the search.
            let room = (open..filled.len())
                .take(64)
                .find(|&at| filled[at] + width <= 4);
            let vector = room.unwrap_or_else(|| {
                filled.push(0);
                filled.len() - 1
            });
            filled[vector] += width;
            (value, vector, filled[vector] - width..filled[vector])
        };
        let mut places: Vec<_> = values.into_iter().map(place).collect();
        places.sort_by_key(|place| place.0);
        Interpolated {
            places,
            vectors: filled.len(),
        }
    }

    /// The same places, for a list whose steps come from these values of ours.
    pub fn renumbered(&self, sources: &[ValueId]) -> Interpolated {
        let place = |(value, source): (ValueId, &ValueId)| {
            let at = self.places.binary_search_by_key(source, |x| x.0).ok()?;
            let (_, vector, lanes) = self.places[at].clone();
            Some((value, vector, lanes))
        };
        Interpolated {
            places: (0..).map(ValueId).zip(sources).filter_map(place).collect(),
            vectors: self.vectors,
        }
    }

    /// Writes where a pixel finds `value`, or with a `suffix` its derivative.
    pub fn read(&self, text: &mut Text, value: ValueId, suffix: &str) {
        let (_, vector, lanes) = &self.places[self.places.partition_point(|x| x.0 < value)];
        text.push("in.interpolated")
            .push(suffix)
            .push("[")
            .number(*vector)
            .push("].")
            .push(&"xyzw"[lanes.clone()]);
    }
}

/// What the vertex stage computes, if anything.
pub(super) fn part(body: &Body<'_>, split: &Split) -> Option<Part> {
    let interpolated = body.interpolated.places.iter().map(|place| place.0);
    let results = Vec::from_iter(
        split
            .port(Port::PositionOffset)
            .into_iter()
            .chain(interpolated),
    );
    (!results.is_empty()).then(|| Part::at_vertex(body.steps, &body.guards, results))
}

/// Defines `evaluate_vertex`.
pub(super) fn define(body: &mut Body<'_>, split: &Split, part: &Part) {
    let interpolated = body.interpolated;
    body.text
        .push("\nstruct MaterialVertexValues {\n    position_offset: vec3f,\n");
    declare_field(body.text, interpolated);
    body.text.push(
        "}\n\nfn evaluate_vertex(in: MaterialInput, frames_ago: u32) -> MaterialVertexValues {\n",
    );
    body.compute(Some(part));
    body.text.push("    var values: MaterialVertexValues;\n");
    if let Some(offset) = split.port(Port::PositionOffset) {
        body.text.push("    values.position_offset = ");
        body.operand(offset).push(";\n");
    }
    for (value, vector, lanes) in &interpolated.places {
        for (own, lane) in lanes.clone().enumerate() {
            body.text
                .push("    values.interpolated[")
                .number(*vector)
                .push("].");
            body.text.push(&"xyzw"[lane..=lane]).push(" = ");
            let text = body.operand(*value);
            if lanes.len() > 1 {
                text.push(".").push(&"xyzw"[own..=own]);
            }
            text.push(";\n");
        }
    }
    body.text.push("    return values;\n}\n");
}

pub(super) fn declare_field(text: &mut Text, interpolated: &Interpolated) {
    if interpolated.vectors > 0 {
        text.push("    interpolated: array<vec4f, ")
            .number(interpolated.vectors)
            .push(">,\n");
    }
}
