//! Builds what one element depends on, and nothing else, with a stack of its own.

use std::mem;

use super::connection::Upstream;
use super::context::Context;
use super::disable::Switched;
use super::document::{Children, Class, DISABLE, Element, Key};
use super::inline::{Call, Scope};
use super::lookup::Meaning;
use super::table::ElementTable;
use super::{Data, Definition, Exposure, Kind, Node};
use crate::diagnostic::{Code, Diagnostic};
use crate::frontend::cycle::describe_cycle;
use crate::frontend::inliner::Inliner;
use crate::limits;

#[derive(Clone)]
pub(super) enum State<'b> {
    Unseen,
    /// Its frame is on the stack.
    Open,
    /// A custom node, some of whose outputs are built.
    Partial,
    Built(Data<'b>),
}

/// An element that waits for the data of its ports.
pub(super) struct Frame<'b> {
    pub element: Element<'b>,
    /// The position of its [`Scope`].
    pub scope: usize,
    pub work: Work<'b>,
    /// The children that are still to be looked at.
    pub ports: Children<'b>,
    /// How many of the nodes that it inherits from have given their ports.
    pub bases_read: u8,
    /// Where its data starts in [`Walk::arguments`].
    pub first_argument: usize,
}

#[derive(Clone, Copy)]
pub(super) enum Work<'b> {
    /// An input or output of a graph, or a disabled node, which hands on the data of its one argument.
    Forward,
    /// A node whose input `disable` is being built for the port `user`.
    Switch {
        disable: Element<'b>,
        user: Element<'b>,
    },
    BuiltIn(&'static Definition, Option<Element<'b>>),
    /// A custom node whose inputs are being built.
    Call(Call<'b>),
    /// A custom node whose graph is being built.
    Return(Call<'b>),
}

/// A port with its data, which is [`Data::Absent`] until what it is connected to is built.
pub(super) struct Argument<'b> {
    pub port: Element<'b>,
    pub ordinal: usize,
    pub data: Data<'b>,
}

pub(super) struct Walk<'b> {
    pub context: &'b Context<'b>,
    pub frames: Vec<Frame<'b>>,
    pub arguments: Vec<Argument<'b>>,
    /// The graph of each custom node that is being inlined.
    pub inliner: Inliner<Scope<'b>>,
    /// The states of the elements outside all scopes.
    pub top_states: ElementTable<State<'b>>,
    /// For each scope in turn, the states of its elements.
    pub states: Vec<State<'b>>,
    /// The first shader that is reached, whose parameters go by their bare names.
    shader: Option<u32>,
    /// Kept between nodes for its allocation.
    node: Node<'b>,
}

impl<'b> Walk<'b> {
    pub fn new(context: &'b Context<'b>) -> Walk<'b> {
        let document = context.document;
        Walk {
            context,
            frames: Vec::with_capacity(8),
            arguments: Vec::with_capacity(15),
            inliner: Inliner::new(limits::NODES),
            top_states: ElementTable::new(document, State::Unseen),
            states: Vec::new(),
            shader: None,
            node: Node::new(context),
        }
    }

    /// The data of a node, or of an input or output.
    pub fn build(&mut self, root: Element<'b>) -> Data<'b> {
        let mut built = self.open(root, 0, root);
        while !self.frames.is_empty() {
            if let Some(data) = built
                && let Some(argument) = self.arguments.last_mut()
            {
                argument.data = self.context.fit(argument.port, data);
            }
            if self.is_past_limits() {
                return Data::Failed;
            }
            built = self.advance();
        }
        built.unwrap_or(Data::Failed)
    }

    fn is_past_limits(&self) -> bool {
        let is_too_large = self.inliner.passed_limit(self.context.builder).is_some();
        if is_too_large {
            let outermost = self
                .inliner
                .open()
                .first()
                .map_or(self.frames[0].element, |scope| scope.instance);
            let message = format!(
                "with custom nodes inlined, the graph exceeds the limit of {} nodes",
                limits::NODES
            );
            self.context
                .report(outermost, Diagnostic::error(Code::Limit, message));
        }
        is_too_large || self.context.has_too_many_errors()
    }

    /// Works on the top frame. Gives data if it is there for the last of the arguments.
    fn advance(&mut self) -> Option<Data<'b>> {
        let frame = self.frames.last()?;
        let (element, scope, work, first) =
            (frame.element, frame.scope, frame.work, frame.first_argument);
        let data = match work {
            Work::Forward if self.arguments.len() == first => {
                return self.follow(element, 0, scope, self.exposure(element.parent()?, scope));
            }
            Work::Forward => self.arguments.pop()?.data,
            Work::Switch { disable, .. } if self.arguments.len() == first => {
                return self.follow(disable, 0, scope, Exposure::Constant);
            }
            Work::Switch { user, .. } => match self.switch(element, scope, user) {
                Switched::Done(data) => data,
                Switched::Waiting(data) => return data,
            },
            Work::Return(_) => self.end_call(),
            Work::BuiltIn(..) | Work::Call(_) => {
                let (exposure, inherits) = (self.exposure(element, scope), frame.bases_read > 0);
                while let Some(port) = self.frames.last_mut()?.ports.next() {
                    match self.ordinal(port, element, work) {
                        Some((ordinal, _)) if inherits && self.is_given(ordinal, first) => {}
                        Some((ordinal, true)) if port.is_connected() => {
                            return self.follow(port, ordinal, scope, exposure);
                        }
                        Some((ordinal, _)) => {
                            let data = self.unfollowed(port, scope, exposure);
                            self.arguments.push(Argument {
                                port,
                                ordinal,
                                data,
                            });
                        }
                        None => {}
                    }
                }
                if element.may_inherit() && self.turn_to_next_base().is_some() {
                    return None;
                }
                match work {
                    Work::BuiltIn(definition, defaults) => {
                        self.build_node(element, definition, defaults, first)
                    }
                    Work::Call(call) => match self.begin_call(call) {
                        Some(known) => known,
                        None => {
                            return self.follow(
                                call.output,
                                0,
                                self.inliner.open().len(),
                                Exposure::Constant,
                            );
                        }
                    },
                    _ => Data::Failed,
                }
            }
        };
        self.arguments.truncate(first);
        self.frames.pop();
        let has_other_outputs = match work {
            Work::Call(call) | Work::Return(call) => call.has_other_outputs,
            Work::Forward | Work::Switch { .. } => element.kind() == Kind::MultiOutput,
            Work::BuiltIn(..) => false,
        };
        *self.state(element, scope) = if has_other_outputs {
            State::Partial
        } else {
            State::Built(data.clone())
        };
        Some(data)
    }

    /// The ordinal of a node's child, and whether its connection is followed.
    #[inline]
    fn ordinal(
        &self,
        port: Element<'b>,
        node: Element<'b>,
        work: Work<'b>,
    ) -> Option<(usize, bool)> {
        let context = self.context;
        match (port.class(), work) {
            (Class::Input, Work::BuiltIn(definition, _)) => {
                let ordinal = (definition.ordinal)(port.name());
                if ordinal.is_none() && port.name() != DISABLE {
                    context.warn_of_undeclared(port, node, definition.inputs.iter().copied());
                }
                ordinal.map(|ordinal| (ordinal, ordinal < definition.followed))
            }
            (Class::Input, Work::Call(call)) => {
                let declared = context.declared_input(call.definition, port.name());
                if declared.is_none() && port.name() != DISABLE {
                    context.warn_of_undeclared(
                        port,
                        node,
                        context.declared_inputs(call.definition).map(Element::name),
                    );
                }
                declared.map(|declared| (declared.id as usize, true))
            }
            _ => None,
        }
    }

    /// What becomes of the literals on the inputs of `owner`.
    #[inline]
    pub fn exposure(&self, owner: Element<'b>, scope: usize) -> Exposure {
        let is_interface = matches!(owner.class(), Class::Graph | Class::Root);
        if self.shader == Some(owner.id) {
            Exposure::ShaderParameter
        } else if scope == 0 && (is_interface || self.context.is_shader(owner)) {
            Exposure::Parameter
        } else {
            Exposure::Constant
        }
    }

    /// The data of a port whose connection, if it has one, is left alone.
    #[inline]
    fn unfollowed(&self, port: Element<'b>, scope: usize, exposure: Exposure) -> Data<'b> {
        match port.is_connected() {
            true => Data::Unbuilt,
            false => self.context.unconnected(port, exposure, self.caller(scope)),
        }
    }

    /// Makes `port` the last of the arguments, and gives its data or opens the frame that will.
    #[inline]
    pub fn follow(
        &mut self,
        port: Element<'b>,
        ordinal: usize,
        scope: usize,
        exposure: Exposure,
    ) -> Option<Data<'b>> {
        self.arguments.push(Argument {
            port,
            ordinal,
            data: Data::Absent,
        });
        if !port.is_connected() {
            return Some(self.unfollowed(port, scope, exposure));
        }
        let upstream = match self.context.upstream(port) {
            Some(Upstream::Element(element)) => Ok(element),
            Some(Upstream::Interface { graph, name }) => {
                self.interface_input(port, graph, name, scope)
            }
            Some(Upstream::Nothing) => Err(self.context.unconnected(port, exposure, None)),
            None => Err(Data::Failed),
        };
        match upstream {
            Ok(element) => self.open(element, self.scope_of(element, scope), port),
            Err(data) => Some(data),
        }
    }

    /// Gives the data of `element` if that is known, and otherwise opens its frame.
    #[inline]
    fn open(&mut self, element: Element<'b>, scope: usize, user: Element<'b>) -> Option<Data<'b>> {
        match self.state(element, scope) {
            State::Built(data) => return Some(data.clone()),
            State::Open => return Some(self.report_cycle(element, scope, user)),
            State::Unseen | State::Partial => {}
        }
        let work = match element.class() {
            Class::Input | Class::Output => Some(Work::Forward),
            _ => match self.context.switch_of(element) {
                Some(disable) => Some(Work::Switch { disable, user }),
                None => self.work(element, user),
            },
        };
        let Some(work) = work else {
            *self.state(element, scope) = State::Built(Data::Failed);
            return Some(Data::Failed);
        };
        let owner = match element.class() {
            Class::Input => element.parent().unwrap_or(element),
            _ => element,
        };
        if self.shader.is_none() && scope == 0 && self.context.is_shader(owner) {
            self.shader = Some(owner.id);
        }
        *self.state(element, scope) = State::Open;
        self.inliner.spend(1, self.context.builder);
        let (ports, first_argument) = (element.children(), self.arguments.len());
        self.frames.push(Frame {
            element,
            scope,
            work,
            ports,
            bases_read: 0,
            first_argument,
        });
        None
    }

    /// How a node is built for the port `user`.
    #[inline]
    pub fn work(&self, node: Element<'b>, user: Element<'b>) -> Option<Work<'b>> {
        match self.context.meaning(node)? {
            Meaning::BuiltIn(definition, defaults) => Some(Work::BuiltIn(definition, defaults)),
            Meaning::Custom { definition, graph } => {
                self.call(definition, graph, user).map(Work::Call)
            }
        }
    }

    #[cold]
    fn report_cycle(&self, element: Element<'b>, scope: usize, user: Element<'b>) -> Data<'b> {
        let start = self
            .frames
            .iter()
            .rposition(|frame| (frame.element.id, frame.scope) == (element.id, scope));
        let members = self.frames[start.unwrap_or(0)..]
            .iter()
            .map(|frame| frame.element.path());
        let message = format!(
            "`{}` depends on itself: {}",
            element.name(),
            describe_cycle(members)
        );
        self.context
            .report_at(user, Key::NodeName, Diagnostic::error(Code::Cycle, message));
        Data::Failed
    }

    /// Tells provenance of the nodes that the root does not reach.
    pub fn record_unreached(&self) {
        let (builder, document) = (self.context.builder, self.context.document);
        if !builder.options().provenance {
            return;
        }
        let is_plain =
            |graph: &Element<'b>| graph.class() == Class::Graph && !graph.has(Key::NodeDef);
        let nested = document
            .top_level()
            .filter(is_plain)
            .flat_map(Element::children);
        for node in document.top_level().chain(nested) {
            let is_unseen = matches!(self.top_states[node.id], State::Unseen);
            if is_unseen && node.class() == Class::Node && node.has(Key::Type) {
                builder.enter(|| self.origin(node));
                builder.leave([]);
            }
        }
    }

    fn build_node(
        &mut self,
        element: Element<'b>,
        definition: &Definition,
        defaults: Option<Element<'b>>,
        first: usize,
    ) -> Data<'b> {
        let context = self.context;
        context.builder.enter(|| self.origin(element));
        self.node.reset(element);
        for argument in &mut self.arguments[first..] {
            let data = mem::replace(&mut argument.data, Data::Absent);
            if !self.node.bind(argument.ordinal, argument.port, data) {
                let message = format!(
                    "`{}` is given twice; the first is taken",
                    argument.port.name()
                );
                context.report(argument.port, Diagnostic::warning(Code::Duplicate, message));
            }
        }
        for input in defaults
            .into_iter()
            .flat_map(|defaults| context.declared_inputs(defaults))
        {
            if let Some(ordinal) = (definition.ordinal)(input.name()) {
                self.node.bind(
                    ordinal,
                    input,
                    context.unconnected(input, Exposure::Constant, None),
                );
            }
        }
        let mut data = (definition.build)(&self.node);
        if let (Data::Value(value), Some(ty)) = (&mut data, element.kind().ty()) {
            *value = value.widen(ty);
        }
        if let Some(mistake) = context.builder.take_mistake() {
            let message = format!(
                "the inputs of `{}` do not fit its type: {}",
                element.name(),
                mistake.message()
            );
            context.report(element, Diagnostic::error(Code::TypeMismatch, message));
            data = Data::Failed;
        }
        context.builder.leave(data.values());
        data
    }
}

impl Context<'_> {
    /// Whether `node` is a shading model, whose authored inputs are parameters.
    #[inline]
    fn is_shader(&self, node: Element<'_>) -> bool {
        let is_node = matches!(node.class(), Class::Node | Class::ShaderRef);
        match node.kind() {
            Kind::SurfaceShader => is_node && node.tag() != "dot",
            Kind::Material => is_node && !matches!(node.tag(), "surfacematerial" | "dot"),
            _ => false,
        }
    }
}
