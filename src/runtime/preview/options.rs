//! What a preview shows, and from where.

use std::sync::Arc;

use crate::diagnostic::{Code, Diagnostic};
use crate::images::Image;
use crate::mesh::Scene;
use crate::named_enum::named_enum;

named_enum! {
    /// What a preview shows the material on.
    #[derive(Default)]
    pub enum Shape {
        /// A sphere.
        #[default]
        Sphere = "sphere",
        /// A square that fills the picture, with UVs from 0 to 1.
        Plane = "plane",
    }
}

/// Settings of a preview.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PreviewOptions {
    /// The width and height in pixels.
    pub size: u32,
    /// The shape.
    pub shape: Shape,
    /// Whether base colour plus emissive replaces the lighting, on a plain background.
    pub flat: bool,
    /// The time in seconds.
    pub time: f32,
    /// Meshes that take the place of the shape. All of them wear the material.
    pub mesh: Option<Arc<Scene>>,
    /// An equirectangular panorama that takes the place of the studio.
    pub environment: Option<Arc<Image>>,
    /// Brightens what is lit, in stops.
    pub exposure: f32,
    /// Where the camera is: degrees from +z towards +x, and degrees up. `None` suits the shape.
    pub orbit: Option<[f32; 2]>,
    /// The field of view in degrees. The camera's distance makes up for it.
    pub field_of_view: f32,
    /// Magnifies the middle of the picture.
    pub zoom: f32,
    /// Whether each picture has one of the material's fixed surface to its right.
    pub distilled: bool,
}

impl Default for PreviewOptions {
    fn default() -> PreviewOptions {
        PreviewOptions {
            size: 512,
            shape: Shape::Sphere,
            flat: false,
            time: 0.0,
            mesh: None,
            environment: None,
            exposure: 0.0,
            orbit: None,
            field_of_view: 28.0,
            zoom: 1.0,
            distilled: false,
        }
    }
}

impl PreviewOptions {
    pub(super) fn check(&self) -> Result<(), Diagnostic> {
        let [around, up] = self.orbit.unwrap_or_default();
        let bounds = [
            ("exposure", self.exposure, -32.0, 32.0),
            ("field of view", self.field_of_view, 1.0, 90.0),
            ("zoom", self.zoom, 0.01, 1000.0),
            ("angle around the subject", around, -360.0, 360.0),
            ("angle above the subject", up, -90.0, 90.0),
        ];
        let mut wrong =
            (bounds.into_iter()).filter(|&(_, x, low, high)| !(low..=high).contains(&x));
        wrong.next().map_or(Ok(()), |(name, x, low, high)| {
            let message = format!("the {name} must be from {low} to {high}, not {x}");
            Err(Diagnostic::error(Code::InvalidValue, message))
        })
    }
}
