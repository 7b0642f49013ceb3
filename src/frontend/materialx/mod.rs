//! MaterialX documents, versions 1.36 to 1.39.

mod context;
mod data;
mod definition;
mod document;
mod filename;
mod input;
mod literal;
mod names;
mod node;
mod nodes;
mod parameters;
mod shading;
mod xml;

use self::data::{Data, Encoding, Exposure, File, Geometry, Kind, Matrix, Surface};
use self::definition::{Definition, definitions};
use self::input::Input;
use self::node::Node;
use super::Import;
use crate::dag::Dag;
use crate::diagnostic::{Code, Diagnostic};

pub(super) fn import(import: &mut Import<'_>) -> Option<Dag> {
    import.report(Diagnostic::error(
        Code::Unsupported,
        "this format has no reader",
    ));
    None
}
