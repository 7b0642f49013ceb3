//! Points and results as arrays of numbers, as NumPy and vertex buffers hold them.

use std::array;

use super::{camera, check_inverse, columns, frame, light};
use crate::backend::cpu::{Attributes, Evaluator, Point};
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::ir::Program;
use crate::named_enum::named_enum;
use crate::op::Op;
use crate::value::{Rate, Value};

/// The points that are made and evaluated at once. They stay in the cache.
const CHUNK: usize = 1024;

named_enum! {
    /// A field of a [`Point`].
    pub enum PointField {
        /// [`Point::uv`].
        Uv = "uv",
        /// [`Point::uv1`].
        Uv1 = "uv1",
        /// [`Point::uv2`].
        Uv2 = "uv2",
        /// [`Point::uv3`].
        Uv3 = "uv3",
        /// [`Point::screen_uv`].
        ScreenUv = "screen_uv",
        /// [`Point::position`].
        Position = "position",
        /// [`Point::normal`].
        Normal = "normal",
        /// [`Point::tangent`]; the handedness may be left out.
        Tangent = "tangent",
        /// [`Point::color`]; the alpha may be left out.
        Color = "color",
        /// [`Point::color1`], likewise.
        Color1 = "color1",
        /// [`Point::view`].
        View = "view",
        /// [`Point::camera_forward`].
        CameraForward = "camera_forward",
        /// [`Point::camera_up`].
        CameraUp = "camera_up",
        /// [`Point::light`].
        Light = "light",
        /// [`Point::time`].
        Time = "time",
        /// [`Point::frame`].
        Frame = "frame",
        /// [`Point::front_facing`], which holds unless it is 0.
        FrontFacing = "front_facing",
        /// [`Point::instance_index`].
        InstanceIndex = "instance_index",
        /// [`Point::object_to_world`]: four columns of three or four numbers.
        ObjectToWorld = "object_to_world",
    }
}

impl PointField {
    fn widths(self) -> &'static [usize] {
        use PointField::*;
        match self {
            Time | Frame | FrontFacing | InstanceIndex => &[1],
            Uv | Uv1 | Uv2 | Uv3 | ScreenUv => &[2],
            Position | Normal | View | CameraForward | CameraUp | Light => &[3],
            Tangent | Color | Color1 => &[3, 4],
            ObjectToWorld => &[12, 16],
        }
    }
}

/// Points whose fields are borrowed arrays. What is left out is as in [`read_points`](super::read_points).
///
/// ```
/// use matdag::backend::cpu::Evaluator;
/// use matdag::{Dag, Op, PointArrays, PointField, Properties, ir};
///
/// let dag = Dag::build(Properties::default(), |b| b.input(Op::TexCoord0) * b.input(Op::Time))?;
/// let mut points = PointArrays::new(2);
/// points.set(PointField::Uv, &[0.0, 1.0, 2.0, 3.0], 2)?;
/// points.set(PointField::Time, &[10.0], 1)?;
/// let results = points.evaluate(&Evaluator::new(&ir::linearize(&dag)))?;
/// assert_eq!(results, [[0.0, 10.0, 20.0, 30.0]]);
/// # Ok::<(), matdag::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct PointArrays<'a> {
    count: usize,
    fields: [Option<Rows<'a>>; PointField::ALL.len()],
    attributes: Vec<(&'a str, Rows<'a>)>,
}

#[derive(Clone, Copy, Debug)]
struct Rows<'a> {
    numbers: &'a [f32],
    width: usize,
    /// From one point's row to the next; 0 if they share it.
    stride: usize,
}

impl<'a> Rows<'a> {
    #[inline]
    fn row(self, point: usize) -> &'a [f32] {
        &self.numbers[point * self.stride..][..self.width]
    }

    /// A lane that the row lacks is 1.
    #[inline]
    fn lanes<const N: usize>(self, point: usize) -> [f32; N] {
        let row = self.row(point);
        array::from_fn(|lane| row.get(lane).copied().unwrap_or(1.0))
    }
}

impl<'a> PointArrays<'a> {
    /// So many points, with nothing given yet.
    pub fn new(count: usize) -> PointArrays<'a> {
        PointArrays {
            count,
            fields: [None; _],
            attributes: Vec::new(),
        }
    }

    /// Gives a field a row of `width` numbers for each point, or one row for them all.
    pub fn set(
        &mut self,
        field: PointField,
        numbers: &'a [f32],
        width: usize,
    ) -> Result<(), Error> {
        self.fields[field as usize] =
            Some(self.rows(field.name(), field.widths(), numbers, width)?);
        Ok(())
    }

    /// The same for a named vertex attribute, as in [`Attributes::set`].
    pub fn set_attribute(
        &mut self,
        name: &'a str,
        numbers: &'a [f32],
        width: usize,
    ) -> Result<(), Error> {
        let rows = self.rows(name, &[1, 2, 3, 4], numbers, width)?;
        self.attributes.push((name, rows));
        Ok(())
    }

    fn rows(
        &self,
        name: &str,
        widths: &[usize],
        numbers: &'a [f32],
        width: usize,
    ) -> Result<Rows<'a>, Diagnostic> {
        let refusal = |message| Err(Diagnostic::error(Code::InvalidValue, message));
        let (count, length) = (self.count, numbers.len());
        if !widths.contains(&width) {
            let widths = Vec::from_iter(widths.iter().map(usize::to_string)).join(" or ");
            return refusal(format!(
                "`{name}` takes {widths} numbers a point, not {width}"
            ));
        } else if length != width && Some(length) != count.checked_mul(width) {
            return refusal(format!("`{name}` has {length} numbers for {count} points"));
        }
        // Without an early exit the search is vectorised.
        if !numbers.iter().fold(true, |all, x| all & x.is_finite()) {
            let point = numbers.iter().take_while(|x| x.is_finite()).count() / width;
            return refusal(format!(
                "`{name}` is not a finite 32-bit float, at point {point}"
            ));
        }
        Ok(Rows {
            numbers,
            width,
            stride: if length == width { 0 } else { width },
        })
    }

    /// For each of the program's results, a row of its lanes for each point; only one row if the
    /// result is uniform. A boolean is 0 or 1.
    pub fn evaluate(&self, evaluator: &Evaluator) -> Result<Vec<Vec<f32>>, Error> {
        let program = evaluator.program();
        let mut results = Vec::new();
        for result in program.results().map(|value| &program[value]) {
            let count = if result.rate() == Rate::Varying {
                self.count
            } else {
                1
            };
            let mut rows = Vec::new();
            rows.try_reserve_exact(count.saturating_mul(result.ty().width()))
                .map_err(|_| Diagnostic::error(Code::Limit, "the results do not fit in memory"))?;
            results.push(rows);
        }
        let mut chunk = Chunk {
            arrays: self,
            inputs: inputs(program),
            points: vec![Point::default(); self.count.min(CHUNK)],
            first: 0,
        };
        while chunk.first < self.count {
            chunk.points.truncate(self.count - chunk.first);
            chunk.fill()?;
            let values = evaluator.evaluate_with(&chunk.points, &chunk.attributes());
            for (result, rows) in results.iter_mut().enumerate() {
                values.append_rows(result, rows);
            }
            chunk.first += chunk.points.len();
        }
        Ok(results)
    }
}

fn inputs(program: &Program) -> Vec<Op> {
    let ops = program.instructions().iter().filter_map(|own| own.op());
    ops.filter(|op| op.is_input()).collect()
}

/// Some consecutive points. Each chunk reuses those before it, and writes only what has changed.
struct Chunk<'c, 'a> {
    arrays: &'c PointArrays<'a>,
    /// What the program reads. A default that it does not read is not worked out.
    inputs: Vec<Op>,
    points: Vec<Point>,
    /// The index of the first among all.
    first: usize,
}

impl<'a> Chunk<'_, 'a> {
    fn given(&self, field: PointField) -> Option<Rows<'a>> {
        self.arrays.fields[field as usize]
    }

    /// Whether what follows from these fields has to be written.
    fn changes(&self, fields: &[PointField]) -> bool {
        let mut given = fields.iter().filter_map(|&field| self.given(field));
        self.first == 0 || given.any(|rows| rows.stride > 0)
    }

    fn reads(&self, inputs: &[Op]) -> bool {
        inputs.iter().any(|input| self.inputs.contains(input))
    }

    fn copy<const N: usize>(&mut self, field: PointField, store: impl Fn(&mut Point, [f32; N])) {
        if let Some(rows) = self.given(field).filter(|_| self.changes(&[field])) {
            for (at, point) in (self.first..).zip(&mut self.points) {
                store(point, rows.lanes(at));
            }
        }
    }

    fn copy_uv(&mut self, set: PointField, inputs: &[Op], store: impl Fn(&mut Point, [f32; 2])) {
        if self.reads(inputs) {
            self.copy(self.given(set).map_or(PointField::Uv, |_| set), store);
        }
    }

    fn derive(
        &mut self,
        fields: &[PointField],
        complete: impl Fn(&mut Point, usize) -> Result<(), &'static str>,
    ) -> Result<(), Diagnostic> {
        if !self.changes(fields) {
            return Ok(());
        }
        for (at, point) in (self.first..).zip(&mut self.points) {
            complete(point, at).map_err(|cause| {
                Diagnostic::error(Code::InvalidValue, format!("{cause}, at point {at}"))
            })?;
        }
        Ok(())
    }

    fn fill(&mut self) -> Result<(), Diagnostic> {
        use PointField::*;
        self.copy_uv(Uv, &[Op::TexCoord0], |point, x| point.uv = x);
        self.copy_uv(Uv1, &[Op::TexCoord1], |point, x| point.uv1 = x);
        self.copy_uv(Uv2, &[Op::TexCoord2], |point, x| point.uv2 = x);
        self.copy_uv(Uv3, &[Op::TexCoord3], |point, x| point.uv3 = x);
        let on_screen = [Op::ScreenUv, Op::PixelCoordinates];
        self.copy_uv(ScreenUv, &on_screen, |point, x| point.screen_uv = x);
        self.copy(Position, |point, x| point.position = x);
        self.copy(Color, |point, x| point.color = x);
        self.copy(Color1, |point, x| point.color1 = x);
        self.copy(Time, |point, [x]| point.time = x);
        self.copy(Frame, |point, [x]| point.frame = x);
        self.copy(FrontFacing, |point, [x]| point.front_facing = x != 0.0);
        self.copy(InstanceIndex, |point, [x]| point.instance_index = x as u32);

        let (normals, tangents) = (self.given(Normal), self.given(Tangent));
        self.derive(&[Normal, Tangent], |point, at| {
            let normal = normals.map_or(Point::default().normal, |rows| rows.lanes(at));
            (point.normal, point.tangent) = frame(normal, tangents.map(|rows| rows.lanes(at)))?;
            Ok(())
        })?;
        if self.reads(&[Op::LightDirection]) {
            let lights = self.given(Light);
            self.derive(&[Normal, Light], |point, at| {
                point.light = light(point.normal, lights.map(|rows| rows.lanes(at)))?;
                Ok(())
            })?;
        }
        if self.reads(&CAMERA_INPUTS) {
            let given = [View, CameraForward, CameraUp].map(|field| self.given(field));
            let fields = [Position, Normal, View, CameraForward, CameraUp];
            self.derive(&fields, |point, at| {
                let given = given.map(|rows| rows.map(|rows| rows.lanes(at)));
                [point.view, point.camera_forward, point.camera_up] =
                    camera(point.position, point.normal, given)?;
                Ok(())
            })?;
        }
        if let Some(matrices) = self.given(ObjectToWorld) {
            self.derive(&[ObjectToWorld], |point, at| {
                point.object_to_world = columns(matrices.row(at))?;
                check_inverse(point)
            })?;
        }
        Ok(())
    }

    fn attributes(&self) -> Attributes {
        let mut attributes = Attributes::default();
        for &(name, rows) in &self.arrays.attributes {
            for at in 0..self.points.len() {
                let value = Value::from_floats(rows.row(self.first + at));
                attributes.set(name, at, value.expect("the width has been checked"));
            }
        }
        attributes
    }
}

const CAMERA_INPUTS: [Op; 6] = [
    Op::ViewDirection,
    Op::ViewDepth,
    Op::CameraPosition,
    Op::CameraRight,
    Op::CameraUp,
    Op::CameraForward,
];
