//! The CPU back end on NumPy's arrays. Points are read in place, and results are handed over.

use std::path::PathBuf;
use std::sync::Arc;

use matdag::backend::cpu;
use matdag::bake::{bake, bake_arrays};
use matdag::{FileGuard, FileSystem, Image, PointArrays, Texels};
use numpy::{Element, PyArray1, PyReadonlyArray2, PyReadonlyArray3, PyUntypedArrayMethods};
use pyo3::prelude::*;

use crate::failure::{Record, Result, Warned};
use crate::options::BakeOptions;
use crate::source::Origin;
use crate::threads::on_all_cores;
use crate::values::named;

/// Rows of RGBA texels.
#[derive(FromPyObject)]
pub enum Pixels<'py> {
    U8(PyReadonlyArray3<'py, u8>),
    U16(PyReadonlyArray3<'py, u16>),
    F32(PyReadonlyArray3<'py, f32>),
}

/// For some textures, an image for each layer.
pub type Images<'py> = Vec<(String, Vec<Pixels<'py>>)>;

/// For some names, a row for each point or one for them all.
type Columns<'py> = Vec<(String, PyReadonlyArray2<'py, f32>)>;

type Results<'py> = Vec<Bound<'py, PyArray1<f32>>>;

fn image<T: Element + Copy>(
    array: &PyReadonlyArray3<'_, T>,
    texels: fn(Vec<[T; 4]>) -> Texels,
) -> Result<Image> {
    let side = |axis: usize| u32::try_from(array.shape()[axis]).unwrap_or(u32::MAX);
    let (rgba, _) = array.as_slice().map_err(PyErr::from)?.as_chunks();
    Ok(Image::new(side(1), side(0), texels(rgba.to_vec()))?)
}

/// Binds `images`, and loads the others from their files.
pub fn bind_images(
    py: Python<'_>,
    evaluator: &mut cpu::Evaluator,
    images: Images<'_>,
    origin: &Origin,
) -> Result<Vec<Record>> {
    for (name, layers) in images {
        let layers = layers.iter().map(|pixels| match pixels {
            Pixels::U8(array) => image(array, Texels::U8),
            Pixels::U16(array) => image(array, Texels::U16),
            Pixels::F32(array) => image(array, Texels::F32),
        });
        let mut layers = layers.collect::<Result<Vec<_>>>()?;
        py.detach(|| match layers.len() {
            1 => evaluator.set_image(&name, layers.remove(0)),
            _ => evaluator.set_images(&name, layers),
        })?;
    }
    on_all_cores(py, || {
        Ok(origin.records(&evaluator.load_images(&origin.folder, &FileSystem)))
    })
}

fn to_numpy(py: Python<'_>, results: Vec<Vec<f32>>) -> Results<'_> {
    Vec::from_iter(results.into_iter().map(|own| PyArray1::from_vec(py, own)))
}

#[pyclass(frozen, module = "matdag._native")]
pub struct Evaluator {
    evaluator: cpu::Evaluator,
    origin: Arc<Origin>,
}

impl Evaluator {
    pub fn new(evaluator: cpu::Evaluator, origin: Arc<Origin>) -> Evaluator {
        Evaluator { evaluator, origin }
    }
}

#[pymethods]
impl Evaluator {
    /// The name of each result; none for a lambda.
    fn names(&self) -> Vec<&str> {
        self.evaluator.program().result_names().collect()
    }

    /// The type and the width of each result.
    fn types(&self) -> Vec<(&'static str, usize)> {
        let program = self.evaluator.program();
        let types = program.results().map(|value| program[value].ty());
        types.map(|ty| (ty.name(), ty.width())).collect()
    }

    fn evaluate<'py>(
        &self,
        py: Python<'py>,
        count: usize,
        fields: Columns<'py>,
        attributes: Columns<'py>,
    ) -> Result<Results<'py>> {
        let mut points = PointArrays::new(count);
        for (name, rows) in &fields {
            let numbers = rows.as_slice().map_err(PyErr::from)?;
            points.set(named("a point", name)?, numbers, rows.shape()[1])?;
        }
        for (name, rows) in &attributes {
            let numbers = rows.as_slice().map_err(PyErr::from)?;
            points.set_attribute(name, numbers, rows.shape()[1])?;
        }
        Ok(to_numpy(
            py,
            py.detach(|| points.evaluate(&self.evaluator))?,
        ))
    }

    fn bake<'py>(&self, py: Python<'py>, options: &BakeOptions) -> Result<Warned<Results<'py>>> {
        let (arrays, warnings) = on_all_cores(py, || {
            let baked = bake_arrays(&self.evaluator, &options.0);
            Ok(baked.map_err(|error| self.origin.blame(error))?)
        })?;
        Ok((to_numpy(py, arrays), self.origin.records(&warnings)))
    }

    fn bake_to(
        &self,
        py: Python<'_>,
        folder: PathBuf,
        format: &str,
        options: &BakeOptions,
    ) -> Result<Warned<PathBuf>> {
        let (origin, mut options) = (&self.origin, options.0.clone());
        options.format = named("format", format)?;
        on_all_cores(py, || {
            let baked = bake(&self.evaluator, &options, |_, _| {});
            let baked = baked.map_err(|error| origin.blame(error))?;
            let guard = FileGuard::default();
            origin.protect(&guard);
            guard.protect_images(self.evaluator.program().parameters(), &origin.folder);
            let asset = match &origin.path {
                Some(source) => baked.write_from(source, &folder, &guard)?,
                None => baked.write(&folder)?,
            };
            Ok((asset, origin.records(baked.warnings())))
        })
    }
}
