//! Colour spaces and units.
//!
//! Patterns are computed in the document's working space. A colour is converted to that where it
//! is authored, and from that to `lin_rec709` where it enters a shader or a closure.

use std::cell::RefCell;

use hashbrown::HashMap;

use super::context::Context;
use super::document::{Class, Document, Element, Key};
use super::nodes::{self, ColorSpace, Compose};
use super::{Data, Exposure};
use crate::dag::{Expr, NodeId};
use crate::diagnostic::{Code, Diagnostic};

/// The attributes that say what the numbers of a value mean.
pub(super) const DESCRIPTIONS: u64 = Key::ColorSpace.bit() | Key::Unit.bit();

/// The colour space that patterns are computed in.
pub(super) struct Working {
    /// The document's own if that is linear, and otherwise `lin_rec709`.
    pub space: ColorSpace,
    /// For a colour that came from Rec. 709 primaries, what it was in those.
    originals: RefCell<HashMap<NodeId, NodeId>>,
}

impl Working {
    pub fn of(document: &Document<'_>) -> Working {
        let named = document.root().get(Key::ColorSpace);
        let space = named
            .and_then(ColorSpace::from_name)
            .filter(|x| x.is_linear());
        Working {
            space: space.unwrap_or(ColorSpace::REC709),
            originals: RefCell::default(),
        }
    }

    /// Whether colours enter shaders as they are.
    #[inline]
    pub fn is_rec709(&self) -> bool {
        self.space.has_rec709_primaries()
    }
}

impl<'b> Context<'b> {
    /// Converts a value from the colour space or unit that holds at `element`.
    #[inline]
    pub fn as_described(&self, element: Element<'b>, value: Expr<'b>) -> Expr<'b> {
        if element.kind().is_color() {
            (self.color_space(element)).map_or(value, |space| self.to_working(space, value))
        } else {
            (self.unit_scale(element)).map_or(value, |scale| value * scale)
        }
    }

    pub fn to_working(&self, space: ColorSpace, color: Expr<'b>) -> Expr<'b> {
        if self.working.is_rec709() || !space.has_rec709_primaries() {
            return space.convert(self.working.space, color);
        }
        color.map_rgb(|rgb| {
            let original = space.convert(ColorSpace::REC709, rgb);
            let converted = ColorSpace::REC709.convert(self.working.space, original);
            let originals = &mut self.working.originals.borrow_mut();
            originals.insert(converted.id(), original.id());
            converted
        })
    }

    /// A colour of the working space in `lin_rec709`. One that nothing has changed since it came
    /// from there is not taken there and back.
    pub fn to_rec709(&self, color: Expr<'b>) -> Expr<'b> {
        if self.working.is_rec709() || color.ty().width() < 3 {
            return color;
        }
        color.map_rgb(|rgb| match self.working.originals.borrow().get(&rgb.id()) {
            Some(&original) => self.builder.expr(original),
            None => self.working.space.convert(ColorSpace::REC709, rgb),
        })
    }

    /// What comes through `interfacename`, as the port's own colour space or unit describes it. A
    /// literal's own description goes first.
    pub fn through_interface(&self, port: Element<'b>, data: Data<'b>) -> Data<'b> {
        let is_described = |port: Element<'b>| {
            let node = port.parent().filter(|node| node.class() == Class::Node);
            port.has_any(DESCRIPTIONS) || node.is_some_and(|node| node.has(Key::ColorSpace))
        };
        let value = match data {
            _ if !is_described(port) || data.ty() != port.kind().ty() => return data,
            Data::Literal(literal, exposure) if !is_described(literal) => {
                self.raw_literal(literal, exposure)
            }
            Data::Value(value) if port.has_any(DESCRIPTIONS) => Some(value),
            _ => return data,
        };
        value.map_or(Data::Failed, |x| self.as_described(port, x).into())
    }

    /// The data at `port` in the unit that a nodedef's input declares, if it does. A value without
    /// a unit is taken to be in that one.
    pub fn in_declared_unit(
        &self,
        declared: Element<'b>,
        port: Element<'b>,
        data: Data<'b>,
    ) -> Data<'b> {
        if !declared.has(Key::Unit) || data.ty().is_none() {
            return data;
        }
        let scale = |element| self.unit_scale(element).unwrap_or(1.0);
        let (value, from) = match data {
            Data::Literal(literal, exposure) if literal.has(Key::Unit) => {
                (self.raw_literal(literal, exposure), scale(literal))
            }
            Data::Value(value) if port.has(Key::Unit) && port.id != declared.id => {
                (Some(value), 1.0)
            }
            _ => return data,
        };
        value.map_or(Data::Failed, |x| (x * (from / scale(declared))).into())
    }

    /// A literal as it enters the graph, without making a parameter of it.
    pub fn peek_converted(&self, data: &Data<'b>) -> Option<Expr<'b>> {
        match *data {
            Data::Literal(literal, _) => self.literal(literal, Exposure::Constant),
            Data::Value(value) => Some(value),
            _ => None,
        }
    }

    /// The colour space that holds at `element`, unless it needs no conversion.
    pub fn color_space(&self, element: Element<'b>) -> Option<ColorSpace> {
        let holder = element.holder_of(Key::ColorSpace)?;
        let name = holder.get(Key::ColorSpace)?;
        let space = ColorSpace::from_name(name);
        if space.is_none() {
            let message =
                format!("the colour space `{name}` is unknown, so colours are not converted");
            self.report_at(
                holder,
                Key::ColorSpace,
                Diagnostic::warning(Code::Unsupported, message),
            );
        }
        space.filter(|space| space.differs_from(self.working.space))
    }

    /// The factor from the unit of `element` to metres or degrees, unless it is 1.
    #[inline]
    pub fn unit_scale(&self, element: Element<'b>) -> Option<f32> {
        let unit = element.get(Key::Unit)?;
        let scale = nodes::unit_scale(unit).or_else(|| self.defined_unit(unit));
        if scale.is_none() {
            let message = format!("the unit `{unit}` is unknown, so the value is not converted");
            self.report_at(
                element,
                Key::Unit,
                Diagnostic::warning(Code::Unsupported, message),
            );
        }
        scale.filter(|&scale| scale != 1.0)
    }

    fn defined_unit(&self, name: &str) -> Option<f32> {
        let definitions = self
            .document
            .top_level()
            .filter(|element| element.tag() == "unitdef");
        let unit = definitions
            .flat_map(Element::children)
            .find(|unit| unit.name() == name)?;
        unit.get(Key::Scale)?.trim().parse().ok()
    }
}
