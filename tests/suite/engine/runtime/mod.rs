//! The wgpu runtime. Where a test needs an adapter, lavapipe will do.

mod drawing;
mod evaluation;
mod gallery;
mod previews;
mod render_state;
mod resources;
mod scopes;
mod stages;

use matdag::runtime::{Gpu, Runtime};
use matdag::{Instance, Source};

use crate::common::{compile_source, fixture};

fn start() -> (Gpu, Runtime) {
    let gpu = Gpu::headless().unwrap();
    let runtime = Runtime::new(gpu.device(), gpu.queue());
    (gpu, runtime)
}

fn open(name: &str) -> Instance {
    Instance::open(fixture(name)).unwrap().0
}

/// An instance of a graph asset with these members, whose images are among the fixtures.
fn asset(members: &str) -> Instance {
    let source = Source::from_text("test.json", format!(r#"{{ "version": 1, {members} }}"#));
    Instance::new(compile_source(&source)).with_image_folder(fixture(""))
}
