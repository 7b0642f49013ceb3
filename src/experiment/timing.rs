//! Draw times, from a GPU.

use std::path::Path;
use std::time::Duration;

use super::{Experiment, Interval};
use crate::dag::{BuildOptions, Dag};
use crate::diagnostic::Error;
use crate::instance::Instance;
use crate::runtime::DrawTimer;

impl Experiment {
    /// [`Experiment::run`], and the draw time under each configuration. The names of the
    /// material's images are relative to `folder`.
    pub fn run_timed(
        &mut self,
        name: &str,
        build: impl Fn(&BuildOptions) -> Result<Dag, Error>,
        timer: &mut DrawTimer,
        folder: &Path,
    ) -> Result<(), Error> {
        let (mut measurements, compiled) = self.measure(name, build)?;
        let instance = |material| Instance::new(material).with_image_folder(folder);
        let times = timer.time(&Vec::from_iter(compiled.into_iter().map(instance)))?;
        for (at, (measurement, own)) in measurements.iter_mut().zip(&times).enumerate() {
            let median = Interval::of_median(own.iter().map(Duration::as_secs_f64));
            let baseline = self.baseline(at).map(|baseline| &times[baseline]);
            measurement.draw_time = median.map(|median| Duration::from_secs_f64(median.value));
            measurement.draw_ratio = baseline.and_then(|times| Interval::of_ratio(own, times));
            measurement.draw_samples.clone_from(own);
        }
        self.measurements.append(&mut measurements);

        let adapter = timer.gpu().device().adapter_info();
        self.log.adapter = serde_json::json!({
            "name": adapter.name,
            "kind": format!("{:?}", adapter.device_type),
            "backend": adapter.backend.to_str(),
            "driver": adapter.driver,
            "driver_version": adapter.driver_info,
        });
        self.log.drawing = serde_json::json!(timer.options());
        Ok(())
    }
}
