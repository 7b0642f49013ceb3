//! What a simplification may do, and where its bound is to hold.

use std::fmt;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

use crate::diagnostic::{Code, Diagnostic};
use crate::limits;
use crate::resolver::{FileSystem, Resolver};

/// The footprint from which those of the further levels grow, unless the first has its own.
const BASE_FOOTPRINT: f32 = 1.0 / 256.0;
const FOOTPRINT_GROWTH: f32 = 4.0;

/// Settings of [`simplify`](super::simplify).
#[derive(Clone)]
#[non_exhaustive]
pub struct SimplifyOptions {
    /// The most that any number of any output may differ in the mean.
    pub max_error: f32,
    /// Whether error and cost are those of the material's own lighting, in place of its surface's.
    pub lit: bool,
    /// The parameters that become constants, at their defaults.
    pub fixed: Vec<String>,
    /// The range of u and v, in every UV set.
    pub uv: [RangeInclusive<f32>; 2],
    /// The range of the position along each axis.
    pub position: [RangeInclusive<f32>; 3],
    /// The range of the time, in seconds.
    pub time: RangeInclusive<f32>,
    /// The width of a pixel on the surface, in UV and in position. Values are averaged over it.
    pub footprint: f32,
    /// The number of levels of detail. Each has four times the footprint of the one before.
    pub levels: usize,
    /// Each level's bound is this many times that of the one before.
    pub error_growth: f32,
    /// The longest edge of the mesh, in UV and in position. By default one edge spans the ranges.
    pub vertex_spacing: f32,
    /// Lets costly patterns become images of this width, which the material embeds. It needs the
    /// feature `images`.
    pub bake: Option<u32>,
    /// Picks the points and the parameter values.
    pub seed: u64,
    /// The folder that the material's image names are relative to.
    pub image_folder: PathBuf,
    /// Reads the images.
    pub resolver: Arc<dyn Resolver>,
}

impl Default for SimplifyOptions {
    fn default() -> SimplifyOptions {
        SimplifyOptions {
            max_error: 0.03,
            lit: false,
            fixed: Vec::new(),
            uv: [0.0..=1.0, 0.0..=1.0],
            position: [-1.0..=1.0, -1.0..=1.0, -1.0..=1.0],
            time: 0.0..=10.0,
            footprint: 0.0,
            levels: 1,
            error_growth: 1.0,
            vertex_spacing: f32::INFINITY,
            bake: None,
            seed: 0,
            image_folder: PathBuf::new(),
            resolver: Arc::new(FileSystem),
        }
    }
}

impl fmt::Debug for SimplifyOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("SimplifyOptions");
        fields.field("max_error", &self.max_error);
        fields.field("lit", &self.lit).finish_non_exhaustive()
    }
}

/// What one level has to meet.
#[derive(Clone, Copy, Debug)]
pub(super) struct Goal {
    pub max_error: f32,
    pub footprint: f32,
}

impl SimplifyOptions {
    /// The widths that a baked image may have.
    pub const BAKE_SIZES: RangeInclusive<u32> = 8..=4096;

    /// Refuses a setting that is out of its range, as [`simplify`](super::simplify) does.
    pub fn check(&self) -> Result<(), Diagnostic> {
        let is_size = |x: f32| x.is_finite() && x >= 0.0;
        let mut ranges = self.uv.iter().chain(&self.position).chain([&self.time]);
        let sizes = SimplifyOptions::BAKE_SIZES;
        let message = if !(1..=limits::LEVELS).contains(&self.levels) {
            format!("there must be from 1 to {} levels", limits::LEVELS)
        } else if self.error_growth.is_nan() || self.error_growth < 1.0 {
            "the growth of the error must be 1 or more".into()
        } else if !self.goals().all(|goal| is_size(goal.max_error)) {
            "the largest error must be finite, and 0 or more".into()
        } else if !self.goals().all(|goal| is_size(goal.footprint)) {
            "the footprint must be finite, and 0 or more".into()
        } else if self.vertex_spacing.is_nan() || self.vertex_spacing <= 0.0 {
            "the spacing of vertices must be above 0".into()
        } else if let Some(range) = ranges.find(|range| !is_size(width(range))) {
            let (start, end) = (range.start(), range.end());
            format!("the range from {start} to {end} must be finite, and not fall")
        } else if self.bake.is_some_and(|size| !sizes.contains(&size)) {
            let (least, most) = sizes.into_inner();
            format!("a baked image must be from {least} to {most} texels wide")
        } else {
            return Ok(());
        };
        Err(Diagnostic::error(Code::InvalidValue, message))
    }

    pub(super) fn goals(&self) -> impl Iterator<Item = Goal> {
        let first = Goal {
            max_error: self.max_error,
            footprint: self.footprint,
        };
        let next = |last: &Goal| {
            let footprint = Some(last.footprint).filter(|&x| x > 0.0);
            Some(Goal {
                max_error: last.max_error * self.error_growth,
                footprint: footprint.unwrap_or(BASE_FOOTPRINT) * FOOTPRINT_GROWTH,
            })
        };
        std::iter::successors(Some(first), next).take(self.levels)
    }

    /// The longest edge that work at the vertices has to bridge.
    pub(super) fn edge(&self) -> f32 {
        let widths = self.uv.iter().chain(&self.position).map(width);
        self.vertex_spacing.min(widths.fold(1e-6, f32::max))
    }
}

pub(super) fn width(range: &RangeInclusive<f32>) -> f32 {
    range.end() - range.start()
}
