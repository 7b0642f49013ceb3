//! One material in all three formats.

use matdag::BlendMode;
use matdag::backend::cpu::Point;

use crate::common::surfaces::{import_fixture, is_close, surface_in};

#[test]
fn gltf_materialx_and_the_graph_asset_agree_at_texel_centres() {
    let dags = ["json", "gltf", "mtlx"]
        .map(|format| import_fixture(&format!("three_ways/tiles.{format}")));
    for dag in &dags {
        let properties = dag.properties();
        assert_eq!(
            (
                &*properties.name,
                properties.blend_mode,
                properties.alpha_cutoff
            ),
            ("tiles", BlendMode::Masked, 0.25)
        );
    }
    let (mut tilted, mut scuffed) = (0, 0);
    for step in 0..48 {
        let mut point =
            Point::at_uv([step * 37 % 64, step * 11 % 64].map(|texel| (texel as f32 + 0.5) / 64.0));
        (point.normal, point.tangent) = ([0.6, 0.0, 0.8], [0.0, 1.0, 0.0, -1.0]);
        let [asset, others @ ..] = dags
            .each_ref()
            .map(|dag| surface_in("three_ways", dag, point));
        for other in others {
            let agree = other
                .iter()
                .zip(&asset)
                .all(|(a, b)| a.0 == b.0 && is_close(&a.1, &b.1));
            assert!(
                agree && other.len() == asset.len(),
                "{other:?} is not {asset:?}"
            );
        }
        scuffed += usize::from(asset[0].1[3] > 0.0);
        tilted += usize::from(asset[3].1[2] < 0.99);
    }
    assert!(
        tilted > 4 && scuffed > 4,
        "the points must meet the images' features"
    );
}
