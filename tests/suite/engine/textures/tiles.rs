//! MaterialX's sets of UDIM tiles.

use std::path::Path;

use matdag::backend::cpu::{Evaluator, Point};
use matdag::{FileSystem, Instance, Source};

use super::grey;
use crate::common::{assert_near, compile_source};

/// MaterialX's texture coordinates, and the value there in 255ths. The node's default is 51.
const VALUES: [([f32; 2], f32); 10] = [
    ([0.5, 0.5], 10.0),
    ([0.0, 0.0], 10.0),
    ([1.25, 0.75], 20.0),
    ([1.75, 0.25], 23.0),
    ([1.5, 1.5], 120.0),
    // A gap, then beyond the last tile, and off each side.
    ([2.5, 0.5], 51.0),
    ([2.5, 1.5], 51.0),
    ([-0.5, 1.5], 51.0),
    ([11.5, 0.5], 51.0),
    ([0.5, -0.5], 51.0),
];

fn sets(folder: &Path) -> [Instance; 2] {
    let sets = [
        ("&lt;UDIM&gt;", ["1001", "1002", "1012"]),
        ("&lt;uvTile&gt;", ["u1_v1", "u2_v1", "u2_v2"]),
    ];
    sets.map(|(placeholder, [a, b, c])| {
        grey(folder, &format!("skin.{a}.png"), 1, &[10]);
        grey(folder, &format!("skin.{b}.png"), 2, &[20, 21, 22, 23]);
        grey(folder, &format!("skin.{c}.png"), 1, &[120]);
        let document = format!(
            r#"<materialx version="1.39">
                 <image name="map" type="color3">
                   <input name="file" type="filename" value="skin.{placeholder}.png"/>
                   <input name="default" type="color3" value="0.2, 0.2, 0.2"/>
                   <input name="uaddressmode" type="string" value="clamp"/>
                 </image>
                 <surface_unlit name="surface" type="surfaceshader">
                   <input name="emission_color" type="color3" nodename="map"/>
                 </surface_unlit>
               </materialx>"#
        );
        Instance::new(compile_source(&Source::from_text("skin.mtlx", document)))
            .with_image_folder(folder)
    })
}

fn points() -> [Point; 10] {
    VALUES.map(|([u, v], _)| Point::at_uv([u, 1.0 - v]))
}

#[test]
fn each_tile_reads_its_own_image() {
    let folder = tempfile::tempdir().unwrap();
    for set in sets(folder.path()) {
        let mut evaluator = Evaluator::new(set.variant().ir());
        assert!(evaluator.load_images(folder.path(), &FileSystem).is_empty());
        let values = evaluator.evaluate(&points());
        let got = Vec::from_iter(
            (0..10).map(|at| values.get(at, 0).components().next().unwrap() * 255.0),
        );
        assert_near(&got, &VALUES.map(|(_, value)| value), 1e-3);
    }
}

#[cfg(feature = "gpu")]
#[test]
#[ignore = "needs a GPU adapter"]
fn so_it_does_on_the_gpu() {
    let (folder, gpu) = (
        tempfile::tempdir().unwrap(),
        matdag::runtime::Gpu::headless().unwrap(),
    );
    let mut runtime = matdag::runtime::Runtime::new(gpu.device(), gpu.queue());
    for set in sets(folder.path()) {
        let rows = runtime.evaluate(&set, &points()).unwrap();
        let got = Vec::from_iter(
            rows.iter()
                .map(|row| row[0].components().next().unwrap() * 255.0),
        );
        assert_near(&got, &VALUES.map(|(_, value)| value), 0.4);
    }
}
