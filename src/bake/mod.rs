//! Baking a material's outputs over UV space into images, with a graph asset that uses them.
//!
//! ```
//! use matdag::backend::cpu::Evaluator;
//! use matdag::bake::{BakeOptions, bake};
//! use matdag::{Dag, Op, Output, Properties, ir};
//!
//! let dag = Dag::build(Properties::new("ramp"), |b| {
//!     b.surface([(Output::Roughness, b.input(Op::TexCoord0).swizzle("x"))])
//! })?;
//! let mut options = BakeOptions::default();
//! options.size = 16;
//! let baked = bake(&Evaluator::new(&ir::linearize(&dag)), &options, |_, _| {})?;
//! let names: Vec<_> = baked.files().map(|(name, _)| name).collect();
//! assert_eq!(names, ["ramp.roughness.png", "ramp.baked.json"]);
//! # Ok::<(), matdag::Error>(())
//! ```

mod asset;
mod map;
mod write;

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::backend::cpu::{Evaluator, Point, Values};
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::files::safe_stem;
use crate::ir::Program;
use crate::material::Output;
use crate::named_enum::named_enum;
use crate::op::Op;
use crate::value::Rate;
use crate::{images, limits, parallel};
use asset::{Asset, Origin};
use map::Survey;

named_enum! {
    /// The kind of image that a bake writes.
    #[derive(Default)]
    pub enum BakeFormat {
        /// PNG with 8 bits a channel; colours are sRGB.
        #[default]
        Png8 = "png8",
        /// PNG with 16 bits a channel; colours are sRGB.
        Png16 = "png16",
        /// OpenEXR with 32-bit floats; colours are linear.
        Exr = "exr",
    }
}

/// Settings of [`bake`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BakeOptions {
    /// The width and height of each image.
    pub size: u32,
    /// The kind of image.
    pub format: BakeFormat,
}

impl Default for BakeOptions {
    fn default() -> BakeOptions {
        BakeOptions {
            size: 1024,
            format: BakeFormat::default(),
        }
    }
}

/// The files of a bake, still in memory.
#[derive(Clone, Debug)]
pub struct Baked {
    /// What each file's name starts with.
    stem: String,
    asset: Asset,
    files: Vec<(String, Vec<u8>)>,
    warnings: Vec<Diagnostic>,
}

impl Baked {
    /// The name and contents of each image, and last of the graph asset.
    pub fn files(&self) -> impl ExactSizeIterator<Item = (&str, &[u8])> {
        self.files
            .iter()
            .map(|(name, bytes)| (name.as_str(), bytes.as_slice()))
    }

    /// What the images could not hold.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }
}

/// Points in a tile, which is the work that a thread takes at a time: some whole rows.
const TILE: u32 = 4096;

/// Evaluates a material at the centre of each texel of the unit square. An output that is the same
/// everywhere becomes a value in the asset, and any other an image.
///
/// `progress` is told the steps done and the steps in all, from any thread.
pub fn bake(
    evaluator: &Evaluator,
    options: &BakeOptions,
    progress: impl Fn(usize, usize) + Sync,
) -> Result<Baked, Error> {
    let (program, size) = (evaluator.program(), options.size);
    let Some(shading_model) = program.shading_model() else {
        return Err(Diagnostic::error(
            Code::Unsupported,
            "only a material can be baked, not a lambda",
        )
        .into());
    };
    check_size(program, options)?;
    let mut evaluator = evaluator.clone();
    evaluator.set_step(1.0 / size as f32);

    let rows = TILE.div_ceil(size);
    let tops: Vec<u32> = (0..size).step_by(rows as usize).collect();
    let outputs: Vec<_> = program
        .outputs()
        .map(|(output, _)| output)
        .enumerate()
        .collect();
    // Writing the images takes about as long as evaluating the tiles.
    let (done, total) = (AtomicUsize::new(0), 2 * tops.len() * outputs.len());
    let advance = |steps| progress(done.fetch_add(steps, Ordering::Relaxed) + steps, total);

    let tiles: Vec<Values> = parallel::map(&tops, |&top| {
        let rows = top..size.min(top + rows);
        let points: Vec<Point> = rows
            .flat_map(|y| (0..size).map(move |x| texel_centre(x, y, size)))
            .collect();
        let values = evaluator.evaluate(&points);
        advance(outputs.len());
        values
    });
    let surveys = parallel::map(&outputs, |&(result, output)| {
        let survey = Survey::new(&tiles, result, output);
        let map = survey
            .constant()
            .is_none()
            .then(|| survey.map(options.format));
        let image = map
            .as_ref()
            .map(|map| map.image(&tiles, result, size)?.encode());
        advance(tops.len());
        (survey, map.zip(image))
    });

    let stem = safe_stem(&program.properties().name);
    let extension = if options.format == BakeFormat::Exr {
        "exr"
    } else {
        "png"
    };
    let mut asset = Asset::new(program.properties(), shading_model);
    let (mut files, mut warnings) = (Vec::new(), Vec::from_iter(frozen_inputs(program)));
    for ((_, output), (survey, image)) in outputs.into_iter().zip(surveys) {
        warnings.extend(survey.warning());
        if let Some(value) = survey.constant() {
            asset.add_value(output, value);
        } else if let Some((map, bytes)) = image {
            let ending = format!(".{output}.{extension}");
            asset.add_map(&map, &ending);
            files.push((format!("{stem}{ending}"), bytes?));
        }
    }
    let text = asset.to_bytes(&stem, &Origin::default());
    files.push((format!("{stem}.baked.json"), text));
    Ok(Baked {
        stem,
        asset,
        files,
        warnings,
    })
}

/// The square lies in the plane z = 0 with y up, so that v runs against the bitangent.
fn texel_centre(x: u32, y: u32, size: u32) -> Point {
    let [u, v] = [x, y].map(|index| (index as f32 + 0.5) / size as f32);
    Point {
        position: [u, 1.0 - v, 0.0],
        view: [u, 1.0 - v, 1.0],
        ..Point::at_uv([u, v])
    }
}

fn check_size(program: &Program, options: &BakeOptions) -> Result<(), Diagnostic> {
    let channel_bytes = match options.format {
        BakeFormat::Png8 => 1,
        BakeFormat::Png16 => 2,
        BakeFormat::Exr => 4,
    };
    images::check_size(options.size, options.size, channel_bytes)?;
    let varying = program
        .results()
        .filter(|&value| program[value].rate() == Rate::Varying);
    let lanes: usize = varying.map(|value| program[value].ty().width()).sum();
    if u64::from(options.size).pow(2) * 4 * lanes as u64 <= limits::BAKE_BYTES {
        return Ok(());
    }
    let limit = limits::BAKE_BYTES >> 20;
    let message = format!(
        "{lanes} channels of size {} would pass the limit of {limit} MiB",
        options.size
    );
    Err(Diagnostic::error(Code::Limit, message))
}

/// A warning that names the inputs which an image over UV space cannot follow.
fn frozen_inputs(program: &Program) -> Option<Diagnostic> {
    // A tangent-space normal may pass through the mesh's frame and back, and lose nothing.
    let mut beyond_normals = vec![false; program.instructions().len()];
    for (_, value) in program.outputs().filter(|&(output, _)| !is_normal(output)) {
        beyond_normals[value.index()] = true;
    }
    let mut inputs = Vec::new();
    for (at, instruction) in program.instructions().iter().enumerate().rev() {
        for operand in instruction.operands() {
            beyond_normals[operand.index()] |= beyond_normals[at];
        }
        match instruction.op().filter(|op| op.is_input()) {
            None | Some(Op::TexCoord0) => {}
            Some(Op::Normal | Op::Tangent) if !beyond_normals[at] => {}
            Some(input) => inputs.push(format!("`{input}`")),
        }
    }
    inputs.sort();
    inputs.dedup();
    let message = format!("an image cannot follow {}", inputs.join(", "));
    let help = "the bake is of a white unit square in the plane z = 0, seen head-on at time 0";
    (!inputs.is_empty()).then(|| Diagnostic::warning(Code::Dropped, message).with_help(help))
}

fn is_normal(output: Output) -> bool {
    matches!(output, Output::Normal | Output::ClearcoatNormal)
}
