//! What all nodes of one import share, and how data becomes the value that a reader wants.

use std::cell::{Cell, RefCell};

use hashbrown::{HashMap, HashSet};

use super::conversion::Working;
use super::document::{Document, Element, Key};
use super::names::Names;
use super::parameters::Declared;
use super::tokens::{Caller, CallerId};
use super::{Data, Exposure, Kind, Matrix, literal};
use crate::dag::{Builder, Expr};
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::frontend::ImportOptions;
use crate::limits;
use crate::op::{Op, Swizzle};
use crate::value::{Type, Value};

/// Building stops after this many errors. More would help nobody, and each costs a search.
const MOST_ERRORS: usize = 100;

type CallerIds = HashMap<(u32, Option<CallerId>), CallerId>;

pub(super) struct Context<'b> {
    pub builder: &'b Builder,
    pub options: &'b ImportOptions,
    pub document: &'b Document<'b>,
    pub names: &'b Names<'b>,
    pub declared: RefCell<Declared>,
    pub working: Working,
    /// Each caller once, and its id by its node and the caller around it.
    pub callers: RefCell<(Vec<Caller>, CallerIds)>,
    /// Whether a node was met that a library might define.
    pub lacks_definition: Cell<bool>,
    diagnostics: RefCell<Vec<Diagnostic>>,
    /// A definition's graph is built for each use, but its faults are told once.
    reported: RefCell<HashSet<(u32, Code, Severity)>>,
    errors: Cell<usize>,
}

impl<'b> Context<'b> {
    pub fn new(
        builder: &'b Builder,
        options: &'b ImportOptions,
        names: &'b Names<'b>,
    ) -> Context<'b> {
        let document = names.document;
        Context {
            builder,
            options,
            document,
            names,
            declared: RefCell::new(Declared::new(document)),
            working: Working::of(document),
            callers: RefCell::default(),
            lacks_definition: Cell::new(false),
            diagnostics: RefCell::default(),
            reported: RefCell::default(),
            errors: Cell::new(0),
        }
    }

    pub fn report(&self, element: Element<'_>, diagnostic: Diagnostic) {
        self.report_at(element, None, diagnostic);
    }

    /// Reports a problem with one attribute of an element.
    #[cold]
    pub fn report_at(
        &self,
        element: Element<'_>,
        key: impl Into<Option<Key>>,
        diagnostic: Diagnostic,
    ) {
        let (severity, diagnostics) = (diagnostic.severity(), &mut *self.diagnostics.borrow_mut());
        let is_error = severity == Severity::Error;
        let warnings = diagnostics.len() - self.errors.get();
        let is_full = if is_error {
            self.has_too_many_errors()
        } else {
            warnings > limits::PROBLEMS
        };
        let identity = (element.id, diagnostic.code(), severity);
        if is_full || !self.reported.borrow_mut().insert(identity) {
            return;
        }
        self.errors.update(|errors| errors + usize::from(is_error));
        let diagnostic = match warnings {
            limits::PROBLEMS if !is_error => {
                Diagnostic::warning(Code::Limit, "the warnings from here on are not shown")
            }
            _ => diagnostic,
        };
        diagnostics.push(element.blame(key.into(), diagnostic));
    }

    pub fn has_too_many_errors(&self) -> bool {
        self.errors.get() >= MOST_ERRORS
    }

    pub fn take_diagnostics(&self) -> Vec<Diagnostic> {
        self.diagnostics.take()
    }

    /// The data at `port` as a scalar or vector.
    #[inline]
    pub fn value(&self, port: Element<'b>, data: &Data<'b>) -> Option<Expr<'b>> {
        match *data {
            Data::Value(value) => Some(value),
            Data::Literal(literal, exposure) if literal.kind().is_value() => {
                self.literal(literal, exposure)
            }
            _ => self.mismatch(port, data, "a number, vector or colour"),
        }
    }

    pub fn matrix(&self, port: Element<'b>, data: &Data<'b>) -> Option<Matrix<'b>> {
        match *data {
            Data::Matrix(ref rows) => Some(rows.clone()),
            Data::Literal(literal, exposure) if literal.kind().is_matrix() => {
                let components = self.numbers(literal)?;
                let rows = components
                    .chunks(literal.kind().width())
                    .filter_map(Value::from_floats);
                Some(self.matrix_rows(literal, exposure, rows))
            }
            _ => self.mismatch(port, data, "a matrix"),
        }
    }

    /// Reports that `port` holds the wrong sort of data, unless it holds none.
    #[cold]
    pub fn mismatch<T>(&self, port: Element<'b>, data: &Data<'b>, wanted: &str) -> Option<T> {
        let found = match data {
            Data::Absent | Data::Unbuilt | Data::Failed => return None,
            Data::Value(value) | Data::Closure(value) => value.ty().name(),
            Data::Matrix(_) => "a matrix",
            Data::Surface(_) => "a surface shader",
            Data::Outputs(_) => "a node with several outputs",
            Data::File(_) => "a file name",
            Data::Literal(literal, _) => literal.type_name(),
        };
        let message = format!("`{}` takes {wanted}, but is given {found}", port.name());
        self.report(port, Diagnostic::error(Code::TypeMismatch, message));
        None
    }

    /// Fits a value to `ty`. Scalars convert and fill vectors; a change of width is a warning.
    pub fn convert(&self, port: Element<'b>, value: Expr<'b>, ty: Type) -> Expr<'b> {
        let (have, want) = (value.ty().width(), ty.width());
        let mismatch = |outcome| {
            format!(
                "`{}` takes {ty}, but is given {}{outcome}",
                port.name(),
                value.ty()
            )
        };
        let (value, outcome) = match (have, want) {
            _ if have == want || have == 1 => (value, None),
            (3, 4) => (value.extend(1.0), Some("; the fourth component is 1")),
            _ if have > want => {
                let leading = Swizzle::new(0..want).map(Op::Swizzle);
                let value = leading.map_or(value, |op| self.builder.apply(op, &[value]));
                (value, Some("; only the leading components are used"))
            }
            _ => {
                self.report(port, Diagnostic::error(Code::TypeMismatch, mismatch("")));
                (self.builder.constant(0.0), None)
            }
        };
        if let Some(outcome) = outcome {
            self.report(
                port,
                Diagnostic::warning(Code::TypeMismatch, mismatch(outcome)),
            );
        }
        match (value.ty(), ty) {
            (Type::Bool, Type::Bool) | (Type::Int | Type::Float, Type::Int) => value,
            (_, Type::Bool) => !value.to_float().equal(0.0),
            _ => value.to_float().widen(ty),
        }
    }

    /// Zero in the type of `element`, if that is a scalar or vector.
    pub fn zero(&self, element: Element<'b>) -> Option<Expr<'b>> {
        let ty = element.kind().ty().filter(|_| element.kind().is_value())?;
        Some(self.builder.constant(Value::from_lanes(ty, [0.0; 4])))
    }

    /// A scalar or vector literal in the working colour space and unit.
    #[inline]
    pub fn literal(&self, literal: Element<'b>, exposure: Exposure) -> Option<Expr<'b>> {
        Some(self.as_described(literal, self.raw_literal(literal, exposure)?))
    }

    /// A scalar or vector literal in its own colour space and unit.
    #[inline]
    pub fn raw_literal(&self, literal: Element<'b>, exposure: Exposure) -> Option<Expr<'b>> {
        match exposure {
            Exposure::Constant => Some(self.builder.constant(self.parse(literal)?)),
            _ => self.parameter(literal, exposure),
        }
    }

    /// A scalar or vector literal as it is written.
    pub fn parse(&self, literal: Element<'b>) -> Option<Value> {
        let read = match literal.kind() {
            Kind::Boolean => literal::boolean,
            Kind::Integer => literal::integer,
            kind if kind.is_value() => return Value::from_floats(&self.numbers(literal)?),
            _ => return None,
        };
        read(literal.get(Key::Value)?)
            .map_err(|error| self.report_at(literal, Key::Value, error))
            .ok()
    }

    #[inline]
    fn numbers(&self, literal: Element<'b>) -> Option<smallvec::SmallVec<[f32; 4]>> {
        let report = |diagnostic| self.report_at(literal, Key::Value, diagnostic);
        let numbers = literal::numbers(literal.get(Key::Value)?, literal.kind())
            .map_err(report)
            .ok()?;
        numbers.warning.into_iter().for_each(report);
        Some(numbers.components)
    }
}
