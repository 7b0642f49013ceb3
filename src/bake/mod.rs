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

mod arrays;
mod asset;
mod atlas;
mod band;
mod encode;
mod map;
mod passes;
mod planes;
mod write;

use std::sync::Arc;

use crate::backend::cpu::{Evaluator, Point};
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::files::safe_stem;
use crate::ir::{InstructionKind, Program};
use crate::material::{Output, Parameter, Port, Scope};
use crate::mesh::Mesh;
use crate::named_enum::named_enum;
use crate::op::Op;
use crate::value::Rate;
use crate::{images, limits};
pub use arrays::bake_arrays;
use asset::{Asset, Origin};
use atlas::Atlas;
use band::Sampler;
use encode::Layout;
pub(crate) use planes::planes;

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

impl BakeFormat {
    fn channel_bytes(self) -> u8 {
        match self {
            BakeFormat::Png8 => 1,
            BakeFormat::Png16 => 2,
            BakeFormat::Exr => 4,
        }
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
    /// The meshes whose first UV set is baked over, in place of the unit square.
    pub meshes: Option<Arc<[Mesh]>>,
    /// A texel is the mean of a grid with this many samples a side, from 1 to 8.
    pub samples: u32,
    /// How many texels past the seams of the meshes repeat the nearest value, up to 256.
    pub padding: u32,
}

impl Default for BakeOptions {
    fn default() -> BakeOptions {
        BakeOptions {
            size: 1024,
            format: BakeFormat::default(),
            meshes: None,
            samples: 1,
            padding: 16,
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

/// Evaluates a material over the texels of the unit square, or of meshes. An output that is the
/// same everywhere becomes a value in the asset, and any other an image.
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
    let outputs = program.outputs().enumerate();
    let (varying, uniform): (Vec<_>, Vec<_>) =
        outputs.partition(|&(_, (_, value))| program[value].rate() == Rate::Varying);
    let outputs = Vec::from_iter(varying.iter().map(|&(_, (output, _))| output));
    check(&outputs, options)?;
    let mut sampler = Sampler {
        evaluator: evaluator.clone(),
        atlas: (options
            .meshes
            .as_deref()
            .map(|meshes| Atlas::new(meshes, options)))
        .transpose()?,
        options,
        results: varying
            .iter()
            .map(|&(result, (output, _))| (result, output.ty().width()))
            .collect(),
    };
    sampler.evaluator.set_step(1.0 / size as f32);
    let (results, coverage) = passes::run(&sampler, &outputs, &progress)?;

    let stem = safe_stem(&program.properties().name);
    let extension = if options.format == BakeFormat::Exr {
        "exr"
    } else {
        "png"
    };
    let mut asset = Asset::new(program.properties(), shading_model);
    let mut warnings = Vec::from_iter(
        frozen_inputs(program, options)
            .into_iter()
            .chain(dropped_ports(program)),
    );
    warnings.extend(
        sampler
            .atlas
            .and_then(|atlas| atlas.overlap_warning(coverage)),
    );
    let values = evaluator.evaluate(&[Point::default()]);
    let uniform = uniform
        .into_iter()
        .map(|(result, (output, _))| passes::uniform(output, values.get(0, result)));
    let mut files = Vec::new();
    for passes::Outcome {
        output,
        survey,
        image,
    } in uniform.chain(results)
    {
        warnings.extend(survey.warning());
        if let Some(value) = survey.constant() {
            asset.add_value(output, value);
        } else if let Some((map, bytes)) = image {
            let ending = format!(".{output}.{extension}");
            asset.add_map(&map, &ending);
            files.push((format!("{stem}{ending}"), bytes));
        }
    }
    if !files.is_empty() && images::check_size(size, size, options.format.channel_bytes()).is_err()
    {
        let limit = limits::IMAGE_BYTES >> 20;
        let message = format!(
            "matdag itself cannot read these images back: each decodes to more than {limit} MiB"
        );
        warnings.push(Diagnostic::warning(Code::Limit, message));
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

fn check_bounds(options: &BakeOptions) -> Result<(), Diagnostic> {
    let bounds = [
        ("size", options.size, 1, limits::IMAGE_SIDE),
        ("samples", options.samples, 1, 8),
        ("padding", options.padding, 0, 256),
    ];
    for (name, x, low, high) in bounds {
        if !(low..=high).contains(&x) {
            return Err(Diagnostic::error(
                Code::Limit,
                format!("the {name} must be from {low} to {high}, not {x}"),
            ));
        }
    }
    Ok(())
}

fn check(varying: &[Output], options: &BakeOptions) -> Result<(), Diagnostic> {
    check_bounds(options)?;
    let widths = varying.iter().map(|output| output.ty().width());
    let sizes = widths.map(|width| Layout::new(options, width == 1, width == 4).bytes());
    let (largest, all) = sizes.fold((0, 0), |(largest, all), bytes| {
        (bytes.max(largest), all + bytes)
    });
    if all <= limits::BAKE_BYTES && largest <= limits::BAKE_BYTES / 2 {
        return Ok(());
    }
    let (size, limit) = (options.size, limits::BAKE_BYTES >> 20);
    let message = format!(
        "images of size {size} would pass the limit of {limit} MiB in all, or half of that for one"
    );
    Err(Diagnostic::error(Code::Limit, message).with_help("take a smaller size, or fewer bits"))
}

/// A warning that names the ports which the asset lacks.
fn dropped_ports(program: &Program) -> Option<Diagnostic> {
    let ports = Port::ALL
        .iter()
        .filter(|&&port| !port.is_lighting() && program.port(port).is_some());
    let names = ports
        .map(|port| port.name())
        .chain(program.custom_outputs().iter().map(String::as_str));
    let names = Vec::from_iter(names.map(|name| format!("`{name}`")));
    let message = format!("only the surface is baked, and not {}", names.join(", "));
    (!names.is_empty()).then(|| Diagnostic::warning(Code::Dropped, message))
}

/// A warning that names the inputs which an image over UV space cannot follow.
fn frozen_inputs(program: &Program, options: &BakeOptions) -> Option<Diagnostic> {
    use Op::{
        Normal, ObjectNormal, ObjectOrigin, ObjectPosition, ObjectScale, ObjectTangent, Position,
        Tangent,
    };
    use Op::{TexCoord0, TexCoord1, TexCoord2, TexCoord3, VertexColor, VertexColor1};
    let on_mesh = options.meshes.is_some();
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
        if let InstructionKind::LoadParameter(index) = instruction.kind() {
            let Parameter { name, scope, .. } = &program.parameters()[index.index()];
            let all_have =
                |meshes: &[Mesh]| meshes.iter().all(|mesh| mesh.attribute(name).is_some());
            if *scope == Scope::Vertex && !options.meshes.as_deref().is_some_and(all_have) {
                inputs.push(format!("the absent attribute `{name}`"));
            }
        }
        match instruction.op().filter(|op| op.is_input()) {
            None | Some(TexCoord0) => {}
            Some(Normal | Tangent) if on_mesh || !beyond_normals[at] => {}
            Some(Position | TexCoord1 | TexCoord2 | TexCoord3 | VertexColor | VertexColor1)
                if on_mesh => {}
            Some(ObjectPosition | ObjectNormal | ObjectTangent | ObjectOrigin | ObjectScale)
                if on_mesh => {}
            Some(input) => inputs.push(format!("`{input}`")),
        }
    }
    inputs.sort();
    inputs.dedup();
    let message = format!("an image cannot follow {}", inputs.join(", "));
    let help = match on_mesh {
        true => "each point of the mesh is baked as seen head-on, at time 0",
        false => {
            "the bake is of a white unit square in the plane z = 0, seen head-on at time 0; `--mesh` bakes on a mesh"
        }
    };
    (!inputs.is_empty()).then(|| Diagnostic::warning(Code::Dropped, message).with_help(help))
}

fn is_normal(output: Output) -> bool {
    matches!(output, Output::Normal | Output::ClearcoatNormal)
}
