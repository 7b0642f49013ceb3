//! Each op on each shape.

use std::path::Path;

use serde_json::json;

use super::{Case, grey};

fn flat(folder: &Path) -> Vec<Case> {
    // The second level is 20, 180, and the third 100.
    grey(folder, "wide.png", 4, &[0, 40, 160, 200, 0, 40, 160, 200]);
    let wide = || json!({ "type": "texture2d", "file": "wide.png" });
    let level = || Case::new(wide(), "sample_texture2d_level", "uv=xy level=z");
    grey(folder, "stripes.png", 2, &[0, 255]);
    let stripes = json!({ "type": "texture2d", "file": "stripes.png", "encoding": "srgb" });
    vec![
        level()
            .at(&[0.125, 0.5, 0.0], &[0.0])
            .at(&[0.125, 0.5, -3.0], &[0.0])
            .at(&[0.25, 0.5, 1.0], &[20.0])
            .at(&[0.25, 0.5, 1.5], &[60.0])
            .at(&[0.25, 0.5, 2.0], &[100.0])
            .at(&[0.25, 0.5, 9.0], &[100.0]),
        level()
            .with("mipmap_filter", "nearest")
            .at(&[0.25, 0.5, 1.4], &[20.0])
            .at(&[0.25, 0.5, 1.6], &[100.0]),
        level()
            .with("min_filter", "nearest")
            .at(&[0.45, 0.5, 0.0], &[76.0])
            .at(&[0.45, 0.5, 1.0], &[20.0]),
        // Half of the light is stored as 188, which is 0.50289 of it.
        Case::new(stripes, "sample_texture2d_level", "uv=xy level=z")
            .exactly(&[0.5, 0.5, 1.0], &[0.502886]),
        Case::new(wide(), "sample_texture2d_bias", "uv=xy bias=z")
            .with("anisotropy", 8)
            .at(&[0.375, 0.5, 2.0], &[40.0]),
        Case::new(wide(), "load_texture2d", "texel=xy")
            .at(&[2.0, 1.0], &[160.0])
            .at(&[1.9, 0.0], &[40.0])
            .at(&[-5.0, -5.0], &[0.0])
            .at(&[1e20, 7.0], &[200.0]),
        Case::new(wide(), "texture2d_size", "").exactly(&[], &[4.0, 2.0]),
    ]
}

fn layered(folder: &Path) -> Vec<Case> {
    grey(folder, "a.png", 2, &[0, 40, 0, 40]);
    grey(folder, "b.png", 2, &[100, 100, 200, 200]);
    let of = |ty| json!({ "type": ty, "files": ["a.png", "b.png"] });
    let (array, volume) = (|| of("texture2d_array"), || of("texture3d"));
    let layers = |op, more| {
        Case::new(array(), op, &format!("uv=xy layer=z {more}"))
            .at(&[0.5, 0.25, 0.0], &[20.0])
            .at(&[0.5, 0.25, 0.6], &[100.0])
            .at(&[0.5, 0.5, 1e20], &[150.0])
            .at(&[0.75, 0.5, -4.0], &[40.0])
    };
    let slices = |op, more| {
        Case::new(volume(), op, &format!("uv=xyz {more}"))
            .at(&[0.75, 0.25, 0.25], &[40.0])
            .at(&[0.75, 0.25, 0.5], &[70.0])
            .at(&[0.75, 0.25, 1.125], &[55.0])
    };
    vec![
        layers("sample_texture2d_array", ""),
        layers("sample_texture2d_array_bias", "bias=w"),
        layers("sample_texture2d_array_grad", "ddx=ww ddy=ww"),
        layers("sample_texture2d_array_level", "level=w").at(&[0.25, 0.25, 1.0, 1.0], &[150.0]),
        Case::new(array(), "load_texture2d_array", "texel=xy layer=z")
            .at(&[1.0, 1.0, 0.4], &[40.0])
            .at(&[0.0, 1.0, 0.6], &[200.0])
            .at(&[0.0, 0.0, 5.0], &[100.0]),
        Case::new(array(), "texture2d_array_size", "").exactly(&[], &[2.0, 2.0, 2.0]),
        slices("sample_texture3d", ""),
        slices("sample_texture3d_bias", "bias=w"),
        slices("sample_texture3d_grad", "ddx=www ddy=www"),
        // The mean of all eight.
        slices("sample_texture3d_level", "level=w").at(&[0.25, 0.25, 0.25, 1.0], &[85.0]),
        Case::new(volume(), "sample_texture3d", "uv=xyz")
            .with("address_w", "clamp")
            .at(&[0.75, 0.25, 1.125], &[100.0]),
        Case::new(volume(), "load_texture3d", "texel=xyz")
            .at(&[1.0, 1.0, 0.9], &[40.0])
            .at(&[0.0, 1.0, 1.0], &[200.0]),
        Case::new(volume(), "texture3d_size", "").exactly(&[], &[2.0, 2.0, 2.0]),
    ]
}

fn cubes(folder: &Path) -> Vec<Case> {
    // Face n has 40 n, plus 0, 8, 16 and 24 in reading order.
    let files = [0, 1, 2, 3, 4, 5].map(|face| {
        let name = format!("face{face}.png");
        grey(folder, &name, 2, &[0, 8, 16, 24].map(|x| x + 40 * face));
        name
    });
    let cube = || json!({ "type": "texture_cube", "files": files });
    // The top right texel of each face, by the table of the Vulkan specification.
    let faces = |op, more| {
        Case::new(cube(), op, &format!("direction=xyz {more}"))
            .at(&[2.0, 1.0, -1.0], &[8.0])
            .at(&[-2.0, 1.0, 1.0], &[48.0])
            .at(&[1.0, 2.0, -1.0], &[88.0])
            .at(&[1.0, -2.0, 1.0], &[128.0])
            .at(&[1.0, 1.0, 2.0], &[168.0])
            .at(&[-1.0, 1.0, -2.0], &[208.0])
            .at(&[0.0, 0.0, 3.0], &[172.0])
            // On the edge between the top left of +x and the top right of +z.
            .at(&[2.0, 1.0, 2.0], &[84.0])
    };
    vec![
        faces("sample_texture_cube", ""),
        faces("sample_texture_cube_bias", "bias=w"),
        faces("sample_texture_cube_grad", "ddx=www ddy=www"),
        faces("sample_texture_cube_level", "level=w").at(&[0.0, -1.0, 0.0, 1.0], &[132.0]),
        // At the corner where 0, 104 and 168 meet.
        Case::new(cube(), "sample_texture_cube", "direction=xyz").at(&[1.0; 3], &[272.0 / 3.0]),
        Case::new(cube(), "texture_cube_size", "").exactly(&[], &[2.0, 2.0]),
    ]
}

fn without_images() -> Vec<Case> {
    let of = |ty| json!({ "type": ty, "fallback": [0.25, 0.5, 0.75, 1] });
    let fallback = |case: Case| case.exactly(&[0.3, 0.6, 2.0], &[0.25, 0.5, 0.75, 1.0]);
    vec![
        fallback(Case::new(
            of("texture2d_array"),
            "sample_texture2d_array",
            "uv=xy layer=z",
        )),
        fallback(Case::new(of("texture3d"), "load_texture3d", "texel=xyz")),
        fallback(Case::new(
            of("texture_cube"),
            "sample_texture_cube",
            "direction=xyz",
        )),
        Case::new(of("texture3d"), "texture3d_size", "").exactly(&[], &[1.0; 3]),
    ]
}

/// Each with a part of its warning.
fn faulty(folder: &Path) -> Vec<(Case, &'static str)> {
    grey(folder, "dot.png", 1, &[60]);
    grey(folder, "pair.png", 2, &[0, 200]);
    let of = |ty, files: &[&str]| json!({ "type": ty, "files": files, "fallback": [0.2, 0, 0, 1] });
    let array = |files| {
        Case::new(
            of("texture2d_array", files),
            "sample_texture2d_array",
            "uv=xy layer=z",
        )
    };
    let cube = |files| {
        Case::new(
            of("texture_cube", files),
            "sample_texture_cube",
            "direction=xyz",
        )
        .at(&[1.0], &[51.0])
    };
    vec![
        (
            array(&["dot.png", "pair.png"])
                .at(&[0.75, 0.5, 0.0], &[60.0])
                .at(&[0.75, 0.5, 1.0], &[200.0]),
            "differ in size",
        ),
        (
            array(&["absent.png", "dot.png"])
                .at(&[0.5, 0.5, 0.0], &[51.0, 0.0])
                .at(&[0.5, 0.5, 1.0], &[60.0]),
            "absent.png",
        ),
        (
            array(&["absent.<UDIM>.png"]).at(&[], &[51.0]),
            "none of its tiles",
        ),
        (cube(&["dot.png"]), "six faces, and this has 1"),
        (cube(&["pair.png"; 6]), "are 2 by 1"),
    ]
}

fn sound(folder: &Path) -> impl Iterator<Item = Case> + use<> {
    [
        flat(folder),
        layered(folder),
        cubes(folder),
        without_images(),
    ]
    .into_iter()
    .flatten()
}

#[test]
fn the_cpu_reads_every_shape_in_every_way() {
    let folder = tempfile::tempdir().unwrap();
    let mut untested = Vec::from_iter(
        matdag::Op::FIXED
            .iter()
            .filter(|op| op.argument_name(0) == Some("texture")),
    );
    for case in sound(folder.path()) {
        assert_eq!(case.check_cpu(folder.path()), "");
        untested.retain(|op| case.node["op"] != op.name());
    }
    assert_eq!(
        untested,
        [
            &matdag::Op::SampleTexture2D,
            &matdag::Op::SampleTexture2DGrad
        ]
    );
}

#[test]
fn files_that_do_not_fit_together_get_a_warning() {
    let folder = tempfile::tempdir().unwrap();
    for (case, wanted) in faulty(folder.path()) {
        let warning = case.check_cpu(folder.path());
        assert!(warning.contains(wanted), "{warning}");
    }
}

#[cfg(feature = "gpu")]
#[test]
#[ignore = "needs a GPU adapter"]
fn the_gpu_reads_the_same() {
    let (folder, gpu) = (
        tempfile::tempdir().unwrap(),
        matdag::runtime::Gpu::headless().unwrap(),
    );
    let mut runtime = matdag::runtime::Runtime::new(gpu.device(), gpu.queue());
    sound(folder.path()).for_each(|case| case.check_gpu(&mut runtime, folder.path()));
    assert!(runtime.take_warnings().is_empty());
    for (case, wanted) in faulty(folder.path()) {
        case.check_gpu(&mut runtime, folder.path());
        assert!(runtime.take_warnings()[0].message().contains(wanted));
    }
}

#[cfg(feature = "naga")]
#[test]
fn every_op_translates_to_every_target() {
    use matdag::backend::wgsl::{EntryPoint, Target};
    let folder = tempfile::tempdir().unwrap();
    for case in sound(folder.path()) {
        let glsl = Target::Glsl(EntryPoint::Fragment);
        for target in [Target::SpirV, Target::Hlsl, Target::Msl, glsl] {
            let translation = case.instance(folder.path()).shader().translate(target);
            assert!(translation.is_ok(), "{}: {translation:?}", case.node);
        }
    }
}
