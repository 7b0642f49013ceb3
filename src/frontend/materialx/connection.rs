//! Where an input or output gets its data, and how that data is fitted to it.

use super::context::Context;
use super::conversion::DESCRIPTIONS;
use super::document::{Class, Element, Key};
use super::tokens::CallerId;
use super::{Data, Exposure, File, Geometry, Kind};
use crate::dag::{Expr, IntoExpr};
use crate::diagnostic::{Code, Diagnostic};
use crate::op::{Op, Swizzle};

/// The attributes that connect a port. A value beside one of them is only a leftover.
const CONNECTIONS: u64 =
    Key::NodeName.bit() | Key::NodeGraph.bit() | Key::InterfaceName.bit() | Key::Output.bit();

/// What a port is connected to.
pub(super) enum Upstream<'b> {
    /// A node, or an input or output of a graph.
    Element(Element<'b>),
    /// An input of the graph that encloses the port.
    Interface { graph: Element<'b>, name: &'b str },
    /// The port counts as unconnected.
    Nothing,
}

impl<'b> Element<'b> {
    #[inline]
    pub fn is_connected(self) -> bool {
        self.has_any(CONNECTIONS)
    }

    /// The graph or root in which a port's names are looked up.
    #[inline]
    fn scope(self) -> Option<Element<'b>> {
        let owners = if self.class() == Class::Output { 1 } else { 2 };
        let mut outer = self.lineage().skip(owners);
        outer
            .find(|scope| matches!(scope.class(), Class::Graph | Class::Root))
            .or(self.parent())
    }

    /// The output that a port asks of the node that it is connected to.
    #[inline]
    pub fn node_output(self) -> Option<&'b str> {
        self.get(Key::Output).filter(|_| self.has(Key::NodeName))
    }
}

impl<'b> Context<'b> {
    /// Follows one connection. A broken one is reported.
    #[inline]
    pub fn upstream(&self, port: Element<'b>) -> Option<Upstream<'b>> {
        let scope = port.scope()?;
        let element = if let Some(name) = port.get(Key::InterfaceName) {
            return Some(Upstream::Interface { graph: scope, name });
        } else if port.has(Key::NodeName) {
            self.named(scope, port, Key::NodeName)?
        } else if port.has(Key::NodeGraph) {
            self.named(scope, port, Key::NodeGraph)?
        } else {
            self.named(scope, port, Key::Output)?
        };
        match element.class() {
            Class::Graph if port.has(Key::NodeName) => {
                let message = format!(
                    "`{}` is a graph, not a node, so MaterialX leaves `{}` unconnected",
                    element.name(),
                    port.name()
                );
                let warning = Diagnostic::warning(Code::Dropped, message)
                    .with_help("write `nodegraph` in place of `nodename`");
                self.report_at(port, Key::NodeName, warning);
                Some(Upstream::Nothing)
            }
            Class::Graph => self.graph_output(element, port).map(Upstream::Element),
            _ => Some(Upstream::Element(element)),
        }
    }

    /// What the attribute `key` names: in `scope`, or else further out.
    #[inline]
    fn named(&self, scope: Element<'b>, port: Element<'b>, key: Key) -> Option<Element<'b>> {
        let name = port.get(key)?;
        let fits = |element: &Element<'b>| {
            use Class::{Graph, Input, Node, Output};
            matches!(element.class(), Node | Graph | Output | Input)
        };
        let found = scope
            .lineage()
            .find_map(|scope| self.names.find(scope, name, port).filter(fits));
        match found {
            Some(found) => self.warn_of_namesake(found),
            None => self.report_unknown(port, key, scope, scope.children().filter(fits)),
        }
        found
    }

    #[inline]
    pub fn warn_of_namesake(&self, taken: Element<'b>) {
        if let Some(hidden) = self.names.hidden_by(taken)
            && let Some(place) = taken.locate(None)
        {
            let name = taken.name();
            let message = format!("`{name}` is defined twice; the one at {place} is taken");
            self.report(hidden, Diagnostic::warning(Code::Duplicate, message));
        }
    }

    fn graph_output(&self, graph: Element<'b>, port: Element<'b>) -> Option<Element<'b>> {
        let mut outputs = graph.children_of(Class::Output);
        if let Some(name) = port.get(Key::Output) {
            let found = self
                .names
                .find(graph, name, port)
                .filter(|x| x.class() == Class::Output);
            // A node may have the name of the output that it feeds.
            let found = found.or_else(|| graph.child(Class::Output, name));
            if found.is_none() {
                self.report_unknown(port, Key::Output, graph, outputs);
            }
            return found;
        }
        let Some(first) = outputs.next() else {
            let message = format!("the graph `{}` has no output", graph.name());
            self.report(port, Diagnostic::error(Code::MissingOutput, message));
            return None;
        };
        if outputs.next().is_some() {
            self.warn_of_first_output(port, first.name());
        }
        Some(first)
    }

    #[cold]
    pub fn warn_of_first_output(&self, port: Element<'b>, first: &str) {
        let message = format!(
            "`{}` does not say which output it takes, so it gets `{first}`",
            port.name()
        );
        self.report(port, Diagnostic::warning(Code::Ambiguous, message));
    }

    /// Reports that the attribute `key` of `port` names none of the candidates in `scope`.
    #[cold]
    pub fn report_unknown(
        &self,
        port: Element<'b>,
        key: Key,
        scope: Element<'b>,
        candidates: impl Iterator<Item = Element<'b>>,
    ) {
        let (code, what) = match key {
            Key::Output => (Code::UnknownOutput, "output"),
            Key::InterfaceName => (Code::UnknownInput, "input"),
            Key::NodeGraph => (Code::UnknownName, "graph"),
            _ => (Code::UnknownName, "node"),
        };
        let name = port.get(key).unwrap_or_default();
        let message = match scope.class() {
            Class::Root => format!("the document has no {what} `{name}`"),
            _ => format!("`{}` has no {what} `{name}`", scope.name()),
        };
        let error =
            Diagnostic::error(code, message).suggesting(name, candidates.map(Element::name));
        self.report_at(port, key, error);
    }

    /// What a port without a connection holds. `caller` supplies the tokens of a file name.
    #[inline]
    pub fn unconnected(
        &self,
        port: Element<'b>,
        exposure: Exposure,
        caller: Option<CallerId>,
    ) -> Data<'b> {
        if !port.has(Key::Value) {
            port.get(Key::DefaultGeomProp)
                .map_or(Data::Absent, |name| self.default_geometry(port, name))
        } else if port.kind() == Kind::Filename {
            Data::File(File {
                literal: port,
                described_by: port.id,
                caller,
            })
        } else {
            Data::Literal(port, exposure)
        }
    }

    fn default_geometry(&self, port: Element<'b>, name: &str) -> Data<'b> {
        let defined = self
            .geometric_property(name, port)
            .and_then(|x| self.defined_geometry(x));
        let standard = || Some(Geometry::from_name(name)?.into_expr(self.builder));
        let Some(geometry) = defined.or_else(standard) else {
            let message = format!("the geometric property `{name}` is not available");
            self.report_at(
                port,
                Key::DefaultGeomProp,
                Diagnostic::error(Code::Unsupported, message),
            );
            return Data::Failed;
        };
        geometry.into()
    }

    /// The document's own `geompropdef` of this name.
    pub fn geometric_property(&self, name: &str, user: Element<'b>) -> Option<Element<'b>> {
        let found = self.names.find(self.document.root(), name, user);
        found.filter(|found| found.tag() == "geompropdef")
    }

    /// The vertex attribute that a `geompropdef` stands for.
    pub fn defined_geometry(&self, definition: Element<'b>) -> Option<Expr<'b>> {
        let (space, index) = (definition.get(Key::Space), definition.get(Key::Index));
        match (definition.get(Key::GeomProp)?, index) {
            ("geomcolor", None | Some("0")) => Some(self.builder.input(Op::VertexColor)),
            (name, _) => {
                Some(Geometry::from_definition(name, space, index)?.into_expr(self.builder))
            }
        }
    }

    /// Takes the output and channels that `port` asks for, in the type that it declares.
    #[inline]
    pub fn fit(&self, port: Element<'b>, data: Data<'b>) -> Data<'b> {
        let data = match data {
            Data::Outputs(outputs) => self.select_output(port, &outputs),
            other if port.has(Key::InterfaceName) => self.through_interface(port, other),
            other => other,
        };
        let wanted = port.kind().ty().filter(|_| port.kind().is_value());
        match (&data, wanted) {
            (&Data::File(mut file), _) => {
                let describes = |x: Element<'_>| x.has_any(DESCRIPTIONS);
                if describes(port) && !describes(self.document.element(file.described_by)) {
                    file.described_by = port.id;
                }
                Data::File(file)
            }
            (Data::Value(_) | Data::Literal(..), Some(ty))
                if data.ty() != wanted || port.has(Key::Channels) =>
            {
                let value = self
                    .value(port, &data)
                    .and_then(|value| self.channels(port, value));
                value.map_or(Data::Failed, |value| self.convert(port, value, ty).into())
            }
            _ => data,
        }
    }

    fn select_output(&self, port: Element<'b>, outputs: &[(&'b str, Data<'b>)]) -> Data<'b> {
        let Some(name) = port.node_output() else {
            self.warn_of_first_output(port, outputs[0].0);
            return outputs[0].1.clone();
        };
        let wanted = match name {
            "outa" if outputs.len() == 2 => Some(1),
            _ => lane_of(name),
        };
        let is_alias = |own: &str| wanted.is_some() && lane_of(own) == wanted;
        let exact = outputs.iter().find(|(own, _)| *own == name);
        if let Some((_, data)) = exact.or_else(|| outputs.iter().find(|(own, _)| is_alias(own))) {
            return data.clone();
        }
        let node = port.get(Key::NodeName).unwrap_or_default();
        let error = Diagnostic::error(
            Code::UnknownOutput,
            format!("`{node}` has no output `{name}`"),
        );
        self.report_at(
            port,
            Key::Output,
            error.suggesting(name, outputs.iter().map(|(name, _)| *name)),
        );
        Data::Failed
    }

    /// Applies the `channels` attribute of versions before 1.39, or an `output` that names a lane.
    fn channels(&self, port: Element<'b>, value: Expr<'b>) -> Option<Expr<'b>> {
        let Some(letters) = port.get(Key::Channels) else {
            let is_narrowed =
                |&lane: &usize| port.kind() == Kind::Float && lane.max(1) < value.ty().width();
            let Some(lane) = port.node_output().and_then(lane_of).filter(is_narrowed) else {
                return Some(value);
            };
            let message = format!(
                "`{}` names an output of a node that has only one; it gets component {lane}",
                port.name()
            );
            self.report_at(
                port,
                Key::Output,
                Diagnostic::warning(Code::Ambiguous, message),
            );
            return Some(value.lane(lane));
        };
        self.pick_channels(port, value, letters, port.kind().width())
    }

    /// The `width` lanes that `letters` name. As in MaterialX, spare letters are ignored and
    /// missing ones stand for the first lane. Faults are reported at `place`.
    pub fn pick_channels(
        &self,
        place: Element<'b>,
        value: Expr<'b>,
        letters: &str,
        width: usize,
    ) -> Option<Expr<'b>> {
        let (value, have) = (value.to_float(), value.ty().width());
        let lane = |letter| match letter {
            '0' => Some(self.builder.constant(0.0)),
            '1' => Some(self.builder.constant(1.0)),
            _ if have == 1 => Some(value),
            // The channels of a `color2` were `r` and `a`.
            'a' if have == 2 => Some(value.lane(1)),
            _ => Some("xyzwrgba".find(letter)? % 4)
                .filter(|&at| at < have)
                .map(|at| value.lane(at)),
        };
        let report = |diagnostic| self.report_at(place, Key::Channels, diagnostic);
        let padded = letters.chars().chain(std::iter::repeat('x'));
        let Some(lanes) = (padded.take(width.max(1)).map(lane)).collect::<Option<Vec<_>>>() else {
            let message = format!("`{letters}` does not name channels of a {}", value.ty());
            report(Diagnostic::error(Code::InvalidValue, message));
            return None;
        };
        if letters.len() != width && have > 1 {
            let message = format!("`{letters}` should name {width} channels");
            let help = "spare letters are ignored, and missing ones give the first channel";
            report(Diagnostic::warning(Code::Ambiguous, message).with_help(help));
        }
        match lanes[..] {
            [lane] => Some(lane),
            _ => Some(self.builder.apply(Op::Construct, &lanes)),
        }
    }
}

/// The lane that an output such as `outg` stands for. Tools also write `outy`, `g` or `y` for it.
fn lane_of(output: &str) -> Option<usize> {
    let letter = output.strip_prefix("out").unwrap_or(output);
    Swizzle::parse(letter)
        .filter(|swizzle| swizzle.width() == 1)?
        .lanes()
        .next()
}
