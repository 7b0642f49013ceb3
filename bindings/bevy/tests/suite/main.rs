//! All tests of the plugin, in one binary so that Bevy is linked once.

mod common;
mod loading;
#[path = "../../examples/gallery/offscreen.rs"]
mod offscreen;
#[path = "../../../../tests/suite/common/random_graph.rs"]
#[allow(dead_code)]
mod random_graph;
mod reloading;
mod rendering;
mod wgsl;
