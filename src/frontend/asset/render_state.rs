//! Reading the keys of an asset that set culling, depth and order.

use super::keys::AssetKeys;
use super::problems::Problems;
use crate::frontend::json::Json;
use crate::material::{Cull, DepthTest, RenderState};

/// The state, and whether the material is double-sided, which `cull` can say too.
pub(super) fn read(keys: &AssetKeys<'_>, problems: &mut Problems) -> (RenderState, bool) {
    let double_sided = problems.optional(keys.double_sided, Json::boolean);
    let cull = problems.optional(keys.cull, |json| {
        match (json.one_of(Cull::ALL, Cull::name)?, double_sided) {
            (Cull::Back | Cull::Front, Some(true)) => {
                Err(json.mismatch("none, since `double_sided` is true"))
            }
            (Cull::None, Some(false)) => {
                Err(json.mismatch("back or front, since `double_sided` is false"))
            }
            (cull, _) => Ok(cull),
        }
    });
    let depth_test = problems.optional(keys.depth_test, |json| {
        json.one_of(DepthTest::ALL, DepthTest::name)
    });
    let [depth_bias, sort_order] =
        [keys.depth_bias, keys.sort_order].map(|key| problems.optional(key, Json::whole));
    let depth_slope_bias = problems.optional(keys.depth_slope_bias, Json::float);
    let state = RenderState {
        cull: cull.filter(|&cull| cull != Cull::None).unwrap_or_default(),
        depth_write: problems.optional(keys.depth_write, Json::boolean),
        depth_test: depth_test.unwrap_or_default(),
        depth_bias: depth_bias.unwrap_or(0),
        depth_slope_bias: depth_slope_bias.unwrap_or(0.0),
        sort_order: sort_order.unwrap_or(0),
        max_position_offset: problems.optional(keys.max_position_offset, |json| {
            let length = Some(json.float()?).filter(|&length| length >= 0.0);
            length.ok_or_else(|| json.mismatch("at least 0"))
        }),
    };
    (state, double_sided.unwrap_or(cull == Some(Cull::None)))
}
