//! The numbers in a glTF file's buffers.

use std::borrow::Cow;

use hashbrown::HashMap;

use super::container::buffer_bytes;
use super::shared::Shared;
use crate::diagnostic::{Code, Diagnostic};
use crate::frontend::Import;
use crate::frontend::json::Json;
use crate::limits;

type Result<T> = std::result::Result<T, Diagnostic>;

#[derive(Clone, Copy, PartialEq)]
enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn of(owner: Json<'_>) -> Result<Component> {
        let json = owner.require("componentType")?;
        Ok(match json.whole()? {
            5120 => Component::I8,
            5121 => Component::U8,
            5122 => Component::I16,
            5123 => Component::U16,
            5125 => Component::U32,
            5126 => Component::F32,
            _ => return Err(json.mismatch("5120, 5121, 5122, 5123, 5125 or 5126")),
        })
    }

    fn bytes(self) -> usize {
        match self {
            Component::I8 | Component::U8 => 1,
            Component::I16 | Component::U16 => 2,
            Component::U32 | Component::F32 => 4,
        }
    }

    /// An `f64` holds each kind exactly.
    fn read(self, b: &[u8]) -> f64 {
        match self {
            Component::I8 => b[0].cast_signed().into(),
            Component::U8 => b[0].into(),
            Component::I16 => i16::from_le_bytes([b[0], b[1]]).into(),
            Component::U16 => u16::from_le_bytes([b[0], b[1]]).into(),
            Component::U32 => u32::from_le_bytes([b[0], b[1], b[2], b[3]]).into(),
            Component::F32 => f32::from_le_bytes([b[0], b[1], b[2], b[3]]).into(),
        }
    }

    fn normalized(self, x: f64) -> f64 {
        let bits = 8 * self.bytes() as i32;
        match self {
            Component::F32 => x,
            Component::I8 | Component::I16 => (x / (2f64.powi(bits - 1) - 1.0)).max(-1.0),
            _ => x / (2f64.powi(bits) - 1.0),
        }
    }
}

pub(super) struct Accessors<'a, 'i, 'd> {
    pub import: &'a mut Import<'i>,
    shared: &'a Shared<'d>,
    buffers: HashMap<Json<'d>, Cow<'d, [u8]>>,
    /// The numbers that have been made so far.
    spent: usize,
}

impl<'a, 'i, 'd> Accessors<'a, 'i, 'd> {
    pub fn new(import: &'a mut Import<'i>, shared: &'a Shared<'d>) -> Self {
        Accessors {
            import,
            shared,
            buffers: HashMap::new(),
            spent: 0,
        }
    }

    /// Counts numbers against the limit, before their memory is asked for.
    pub fn spend(&mut self, numbers: usize, cause: Json<'_>) -> Result<()> {
        self.spent = self.spent.saturating_add(numbers);
        if self.spent <= limits::MESH_NUMBERS {
            return Ok(());
        }
        let message = format!(
            "the meshes pass the limit of {} numbers",
            limits::MESH_NUMBERS
        );
        Err(cause.error(Code::Limit, message))
    }

    /// The width of the accessor that `index` names, and the numbers of all its elements.
    pub fn floats(&mut self, index: Json<'d>) -> Result<(usize, Vec<f32>)> {
        let (width, numbers) = self.read(index, |x| x as f32)?;
        if numbers.iter().all(|x| x.is_finite()) {
            return Ok((width, numbers));
        }
        let message = format!("`{}` has a number that is not finite", index.key());
        Err(index.error(Code::Corrupt, message))
    }

    /// The same for indices of vertices, of which there are `count`.
    pub fn indices(&mut self, index: Json<'d>, count: usize) -> Result<Vec<u32>> {
        let whole = |x: f64| {
            if x as u32 as f64 == x {
                x as u32
            } else {
                u32::MAX
            }
        };
        match self.read(index, whole)? {
            (1, indices) if indices.iter().all(|&at| (at as usize) < count) => Ok(indices),
            (1, _) => Err(index.error(
                Code::Corrupt,
                format!("an index names none of the {count} vertices"),
            )),
            _ => Err(index.error(Code::TypeMismatch, "indices must be `SCALAR`")),
        }
    }

    fn read<T: Copy>(
        &mut self,
        index: Json<'d>,
        convert: impl Fn(f64) -> T,
    ) -> Result<(usize, Vec<T>)> {
        const WIDTHS: [(&str, usize); 4] = [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4)];
        let accessor = self.shared.named("accessors", index)?;
        let (_, width) = accessor
            .require("type")?
            .one_of(&WIDTHS, |(name, _)| name)?;
        let (component, count) = (
            Component::of(accessor)?,
            accessor.require("count")?.whole::<usize>()?,
        );
        let is_normalized = accessor
            .get("normalized")
            .map_or(Ok(false), Json::boolean)?;
        let convert = |x| {
            convert(if is_normalized {
                component.normalized(x)
            } else {
                x
            })
        };
        self.spend(count.saturating_mul(width), accessor)?;
        let mut numbers = match accessor.get("bufferView") {
            Some(_) => self.elements(accessor, component, [count, width], convert)?,
            None => vec![convert(0.0); count * width],
        };
        if let Some(sparse) = accessor.get("sparse") {
            let (count, places) = (
                sparse.require("count")?.whole::<usize>()?,
                sparse.require("indices")?,
            );
            self.spend(count.saturating_mul(width + 1), sparse)?;
            let places = self.elements(places, Component::of(places)?, [count, 1], |x| {
                x as u32 as usize
            })?;
            let values = self.elements(
                sparse.require("values")?,
                component,
                [count, width],
                convert,
            )?;
            for (place, value) in places.into_iter().zip(values.chunks(width)) {
                let element = numbers.chunks_mut(width).nth(place);
                let missing = || {
                    sparse.error(
                        Code::Corrupt,
                        format!("the accessor has no element {place}"),
                    )
                };
                element.ok_or_else(missing)?.copy_from_slice(value);
            }
        }
        Ok((width, numbers))
    }

    /// What the `bufferView` and `byteOffset` of `owner` point to.
    fn elements<T>(
        &mut self,
        owner: Json<'d>,
        component: Component,
        [count, width]: [usize; 2],
        convert: impl Fn(f64) -> T,
    ) -> Result<Vec<T>> {
        let optional = |json: Json<'d>, key| json.get(key).map_or(Ok(0), Json::whole::<usize>);
        let view = self
            .shared
            .named("bufferViews", owner.require("bufferView")?)?;
        let buffer = self.shared.named("buffers", view.require("buffer")?)?;
        if !self.buffers.contains_key(&buffer) {
            let bytes = buffer_bytes(self.import, buffer, self.shared.binary);
            let bytes = bytes.map_err(|cause| {
                buffer.error(Code::Io, format!("a mesh lacks its buffer: {cause}"))
            })?;
            // Many buffers may name one large file.
            self.spend(bytes.len() / 4, buffer)?;
            self.buffers.insert(buffer, bytes);
        }
        let (bytes, size) = (&self.buffers[&buffer], width * component.bytes());
        let length = view.require("byteLength")?.whole()?;
        let viewed = bytes
            .get(optional(view, "byteOffset")?..)
            .and_then(|rest| rest.get(..length));
        let viewed = viewed.ok_or_else(|| {
            view.error(
                Code::Corrupt,
                format!(
                    "the buffer view runs past the buffer's {} bytes",
                    bytes.len()
                ),
            )
        })?;
        let stride = match optional(view, "byteStride")? {
            0 => size,
            stride if stride >= size => stride,
            _ => {
                return Err(view.error(
                    Code::Corrupt,
                    format!("`byteStride` is less than an element's {size} bytes"),
                ));
            }
        };
        let needed = count
            .checked_sub(1)
            .map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
        let used = viewed
            .get(optional(owner, "byteOffset")?..)
            .and_then(|rest| rest.get(..needed));
        let used = used.ok_or_else(|| {
            owner.error(
                Code::Corrupt,
                format!("the accessor runs past its buffer view's {length} bytes"),
            )
        })?;
        let numbers = used
            .chunks(stride)
            .flat_map(|element| element[..size].chunks(component.bytes()));
        Ok(numbers
            .map(|bytes| convert(component.read(bytes)))
            .collect())
    }
}
