//! Baking: the files, their texels, and the asset against the material that it came from.

use std::path::Path;
use std::sync::Mutex;

use matdag::backend::cpu::{Evaluator, Point};
use matdag::bake::{BakeFormat, BakeOptions, Baked, bake};
use matdag::{
    BlendMode, Builder, Code, Dag, Expr, FileSystem, Image, ImportOptions, Op, Output, Properties,
    Source, Texels, ir,
};

use crate::common::assert_near;

fn material(name: &str, root: impl FnOnce(&Builder) -> Expr<'_>) -> Evaluator {
    let mut properties = Properties::new(name);
    (
        properties.blend_mode,
        properties.alpha_cutoff,
        properties.double_sided,
    ) = (BlendMode::Masked, 0.3, true);
    Evaluator::new(&ir::linearize(&Dag::build(properties, root).unwrap()))
}

fn options(size: u32, format: BakeFormat) -> BakeOptions {
    let mut options = BakeOptions::default();
    (options.size, options.format) = (size, format);
    options
}

fn bake_small(name: &str, root: impl FnOnce(&Builder) -> Expr<'_>) -> Baked {
    bake(
        &material(name, root),
        &options(2, BakeFormat::Png8),
        |_, _| {},
    )
    .unwrap()
}

fn names(baked: &Baked) -> Vec<&str> {
    baked.files().map(|(name, _)| name).collect()
}

fn open(asset: &Path) -> Evaluator {
    let imported =
        matdag::import(&Source::open(asset).unwrap(), &ImportOptions::default()).unwrap();
    let mut evaluator = Evaluator::new(&ir::linearize(&imported.dag));
    let warnings = evaluator.load_images(asset.parent().unwrap(), &FileSystem);
    assert!(warnings.is_empty() && imported.warnings.is_empty());
    evaluator
}

#[test]
fn the_baked_asset_evaluates_like_the_original() {
    let original = material("rich", |b| {
        let uv = b.input(Op::TexCoord0);
        let (u, v) = (uv.lane(0), uv.lane(1));
        b.surface([
            (
                Output::BaseColor,
                b.apply(Op::Cell2dVector, &[uv * 5.0]).extend(v),
            ),
            (Output::Metallic, b.parameter("metal", 0.1)),
            (Output::Roughness, u * v),
            (
                Output::Normal,
                b.apply(Op::Normalize, &[(uv - 0.5).extend(0.7)]),
            ),
            (Output::Emissive, (uv * 3.0).extend(u - 0.5)),
            (Output::Ior, 1.0 + v),
        ])
    });
    // More than one tile, and a last one that is short.
    let size = 70;
    let centre = |index: u32| {
        Point::at_uv([index % size, index / size].map(|x| (x as f32 + 0.5) / size as f32))
    };
    let points: Vec<_> = (0..size * size).step_by(23).map(centre).collect();
    let want = original.evaluate(&points);
    // Half a step of 8 bits, where sRGB is steepest, on a range of 3: 0.5 / 255 * 2.28 * 3.
    for (format, tolerance) in [
        (BakeFormat::Png8, 0.0135),
        (BakeFormat::Png16, 6e-5),
        (BakeFormat::Exr, 2e-5),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let baked = bake(&original, &options(size, format), |_, _| {}).unwrap();
        assert_eq!((baked.files().len(), baked.warnings().len()), (6, 0));
        let copy = open(&baked.write(folder.path()).unwrap());
        assert_eq!(copy.program().properties(), original.program().properties());
        let got = copy.evaluate(&points);
        for point in 0..points.len() {
            let [got, want] = [&got, &want].map(|values| {
                values
                    .at(point)
                    .flat_map(|x| x.components())
                    .collect::<Vec<_>>()
            });
            assert_near(&got, &want, tolerance);
        }
    }
}

#[test]
fn colours_are_srgb_data_is_linear_and_the_top_row_is_v_0() {
    let baked = bake_small("m", |b| {
        let uv = b.input(Op::TexCoord0);
        b.surface([
            (Output::BaseColor, uv.extend(0.0).extend(uv.lane(0))),
            (Output::Roughness, uv.lane(1)),
        ])
    });
    assert_eq!(
        names(&baked),
        ["m.base_color.png", "m.roughness.png", "m.baked.json"]
    );
    let images: Vec<_> = baked
        .files()
        .take(2)
        .map(|(name, bytes)| Image::decode(name, bytes).unwrap())
        .collect();
    // 0.25 and 0.75 are 64 and 191, or 137 and 225 in sRGB.
    let color = vec![
        [137, 137, 0, 64],
        [225, 137, 0, 191],
        [137, 225, 0, 64],
        [225, 225, 0, 191],
    ];
    let rough = [64, 64, 191, 191].map(|x| [x, x, x, 255]).to_vec();
    assert!(*images[0].texels() == Texels::U8(color) && *images[1].texels() == Texels::U8(rough));
}

#[test]
fn an_output_that_never_changes_becomes_a_value() {
    let baked = bake_small("m", |b| {
        let flat = b.input(Op::TexCoord0).lane(0).floor() + 0.3;
        b.surface([
            (Output::Metallic, flat),
            (Output::Roughness, b.parameter("rough", 0.1)),
        ])
    });
    assert_eq!(names(&baked), ["m.baked.json"]);
    let asset: serde_json::Value = serde_json::from_slice(baked.files().last().unwrap().1).unwrap();
    assert_eq!(
        [
            &asset["outputs"]["metallic"],
            &asset["outputs"]["roughness"]
        ],
        [0.3, 0.1]
    );
}

#[test]
fn what_an_image_cannot_hold_is_a_warning() {
    let baked = bake_small("m", |b| {
        let u = b.input(Op::TexCoord0).lane(0);
        b.surface([(
            Output::Emissive,
            1.0 / (u - 0.25) + b.input(Op::Time) + b.input(Op::Normal),
        )])
    });
    let messages: Vec<_> = baked
        .warnings()
        .iter()
        .map(|warning| warning.message())
        .collect();
    assert_eq!(
        messages,
        [
            "an image cannot follow `normal`, `time`",
            "`emissive` is infinite or not a number at some texels"
        ]
    );
}

#[test]
fn no_name_leaves_the_folder_or_takes_another_s_files() {
    let folder = tempfile::tempdir().unwrap();
    let materials = [
        "../up",
        "__/up",
        "/up",
        "木",
        "石",
        "",
        "NUL",
        &"x".repeat(999),
    ];
    for name in materials {
        let baked = bake_small(name, |b| {
            b.surface([(Output::SurfaceColor, b.input(Op::TexCoord0).lane(0))])
        });
        let asset = baked.write(folder.path()).unwrap();
        assert_eq!(asset.parent(), Some(folder.path()));
        assert_eq!(open(&asset).program().properties().name, name);
    }
    assert_eq!(
        std::fs::read_dir(&folder).unwrap().count(),
        2 * materials.len()
    );
}

#[test]
fn progress_reaches_its_total() {
    let evaluator = material("m", |b| {
        b.surface([(Output::Roughness, b.input(Op::TexCoord0).lane(0))])
    });
    let reports = Mutex::new(Vec::new());
    bake(&evaluator, &options(70, BakeFormat::Png8), |done, total| {
        reports.lock().unwrap().push((done, total))
    })
    .unwrap();
    let reports = reports.into_inner().unwrap();
    let (done, total) = reports.iter().max().unwrap();
    assert!(reports.len() > 2 && done == total);
}

#[test]
fn lambdas_and_impossible_sizes_are_refused() {
    let code = |evaluator: &Evaluator, size, format| {
        bake(evaluator, &options(size, format), |_, _| {})
            .unwrap_err()
            .diagnostics()[0]
            .code()
    };
    let surface = material("m", |b| b.surface([(Output::Roughness, b.input(Op::Time))]));
    assert_eq!(
        code(&material("m", |b| b.input(Op::Time)), 2, BakeFormat::Png8),
        Code::Unsupported
    );
    assert_eq!(code(&surface, 0, BakeFormat::Png8), Code::Limit);
    assert_eq!(code(&surface, u32::MAX, BakeFormat::Png8), Code::Limit);
    assert_eq!(code(&surface, 16_384, BakeFormat::Exr), Code::Limit);
}

#[cfg(feature = "cli")]
#[test]
fn the_command_prints_the_asset_and_leaves_no_asset_after_a_failure() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().to_str().unwrap();
    let run =
        || crate::common::matdag(["bake", "fixtures/textured.json", "-o", out, "--size", "8"]);
    let (image, asset) = (
        folder.path().join("textured.base_color.png"),
        folder.path().join("textured.baked.json"),
    );
    std::fs::create_dir(&image).unwrap();
    assert_eq!((run().code, asset.exists()), (Some(1), false));
    std::fs::remove_dir(&image).unwrap();
    assert_eq!(run().stdout.trim(), asset.to_str().unwrap());
    assert_eq!(
        Image::decode(&image, &std::fs::read(&image).unwrap())
            .unwrap()
            .width(),
        8
    );
}
