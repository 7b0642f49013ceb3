//! Custom nodes: each output is built from the definition's graph, once for equal inputs.

use std::ops::Range;

use smallvec::SmallVec;

use super::document::{Class, Element, Key};
use super::tokens::CallerId;
use super::walk::{State, Walk, Work};
use super::{Data, Exposure};
use crate::dag::NodeId;
use crate::dag::provenance::Origin;
use crate::diagnostic::{Code, Diagnostic};
use crate::frontend::cycle::describe_cycle;
use crate::frontend::inliner::{self, Entry};
use crate::limits;

/// One output of a custom node.
#[derive(Clone, Copy)]
pub(super) struct Call<'b> {
    pub definition: Element<'b>,
    /// The output of the graph that implements it.
    pub output: Element<'b>,
    pub has_other_outputs: bool,
}

/// A definition's graph, while it is built for one node.
pub(super) struct Scope<'b> {
    pub instance: Element<'b>,
    graph: Element<'b>,
    definition: Element<'b>,
    /// The instance's inputs, in [`Walk::arguments`].
    arguments: Range<usize>,
    /// Where its elements start in [`Walk::states`].
    first_state: usize,
    /// This instance or the nearest around it that sets tokens.
    caller: Option<CallerId>,
}

/// What makes two inputs the same.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Identity {
    Node(NodeId),
    Literal(u32, Exposure),
    File(u32, u32, Option<CallerId>),
}

impl<'b> inliner::Call for Scope<'b> {
    /// The graph's output, the nodedef, the holder of tokens, and each input by its declaration.
    type Signature = (u32, u32, Option<CallerId>, SmallVec<[(usize, Identity); 2]>);
    type Result = Data<'b>;

    fn body(&self) -> usize {
        self.graph.id as usize
    }

    fn name(&self) -> &str {
        self.instance.name()
    }
}

impl<'b> Walk<'b> {
    /// Scope 0 is the document.
    #[inline]
    fn scope(&self, scope: usize) -> Option<&Scope<'b>> {
        self.inliner.open().get(scope.wrapping_sub(1))
    }

    /// The scope of an element that is reached from within `scope`.
    #[inline]
    pub fn scope_of(&self, element: Element<'b>, scope: usize) -> usize {
        let is_inside = self
            .scope(scope)
            .is_some_and(|scope| scope.graph.ids().contains(&element.id));
        if is_inside { scope } else { 0 }
    }

    #[inline]
    pub fn state(&mut self, element: Element<'b>, scope: usize) -> &mut State<'b> {
        match (self.scope(scope)).map(|scope| (scope.first_state, scope.graph.id)) {
            Some((start, first_id)) => &mut self.states[start + (element.id - first_id) as usize],
            None => &mut self.top_states[element.id],
        }
    }

    #[inline]
    pub fn caller(&self, scope: usize) -> Option<CallerId> {
        self.scope(scope)?.caller
    }

    /// Finds the output of `graph` that the port `user` asks for.
    pub fn call(
        &self,
        definition: Element<'b>,
        graph: Element<'b>,
        user: Element<'b>,
    ) -> Option<Call<'b>> {
        let context = self.context;
        let mut outputs = graph.children_of(Class::Output);
        let has_other_outputs = outputs.clone().nth(1).is_some();
        let first = || context.outputs(definition).next().map(Element::name);
        let output = match user.node_output().filter(|_| has_other_outputs) {
            Some(name) => graph.child(Class::Output, name),
            None => first()
                .and_then(|name| graph.child(Class::Output, name))
                .or(outputs.clone().next()),
        };
        match output {
            Some(output)
                if user.node_output().is_none() && context.outputs(definition).nth(1).is_some() =>
            {
                context.warn_of_first_output(user, output.name());
            }
            Some(_) => {}
            None if has_other_outputs => {
                context.report_unknown(user, Key::Output, definition, outputs.by_ref())
            }
            None => {
                let message = format!("the graph `{}` has no output", graph.name());
                context.report(graph, Diagnostic::error(Code::MissingOutput, message));
            }
        }
        Some(Call {
            definition,
            output: output?,
            has_other_outputs,
        })
    }

    /// Gives the result of the top frame's call if it is known, and otherwise opens its scope.
    pub fn begin_call(&mut self, call: Call<'b>) -> Option<Data<'b>> {
        let frame = self.frames.last()?;
        let (instance, graph) = (frame.element, call.output.parent()?);
        let arguments = frame.first_argument..self.arguments.len();
        let caller = self.context.caller(instance, self.caller(frame.scope));
        let identities = self.arguments[arguments.clone()].iter().map(|x| {
            Some((
                x.ordinal,
                identity(&x.data).filter(|_| !x.port.has(Key::Unit))?,
            ))
        });
        let signature = identities
            .collect::<Option<_>>()
            .map(|inputs| (call.output.id, call.definition.id, caller, inputs));
        let builder = self.context.builder;
        builder.enter(|| self.origin(instance));
        let first_state = self.states.len();
        let scope = Scope {
            instance,
            graph,
            definition: call.definition,
            arguments,
            first_state,
            caller,
        };
        let data = match self.inliner.enter(scope, signature) {
            Entry::Entered => {
                self.states
                    .resize(first_state + graph.ids().len(), State::Unseen);
                self.inliner.spend(graph.ids().len() / 16, builder);
                self.frames.last_mut()?.work = Work::Return(call);
                return None;
            }
            Entry::Known(data) => data,
            Entry::Recursive => {
                let graphs = self.inliner.open().iter().map(|scope| scope.graph);
                let cycle = graphs.skip_while(|open| open.id != graph.id);
                let path = describe_cycle(cycle.map(Element::path));
                let message = format!("`{}` is defined by itself: {path}", instance.category());
                (self.context).report(instance, Diagnostic::error(Code::Cycle, message));
                Data::Failed
            }
            Entry::TooDeep => {
                let limit = limits::NESTING;
                let message = format!("custom nodes nest deeper than the limit of {limit}");
                (self.context).report(instance, Diagnostic::error(Code::Limit, message));
                Data::Failed
            }
        };
        builder.leave(data.values());
        Some(data)
    }

    /// Closes the innermost scope, whose result is the last of the arguments.
    pub fn end_call(&mut self) -> Data<'b> {
        let data = self
            .arguments
            .pop()
            .map_or(Data::Failed, |result| result.data);
        if let Some(scope) = self.inliner.leave(&data) {
            self.states.truncate(scope.first_state);
        }
        self.context.builder.leave(data.values());
        data
    }

    /// The input `name` of `graph`: an element to build, or else its data.
    pub fn interface_input(
        &self,
        port: Element<'b>,
        graph: Element<'b>,
        name: &str,
        scope: usize,
    ) -> Result<Element<'b>, Data<'b>> {
        let context = self.context;
        for graph in graph.lineage() {
            let inlined = self.scope(scope).filter(|scope| scope.graph.id == graph.id);
            let definition = inlined
                .map(|scope| scope.definition)
                .or_else(|| context.names.definition_of(graph));
            let declared =
                definition.and_then(|definition| context.declared_input(definition, name));
            if let Some((scope, declared)) = inlined.zip(declared) {
                let given = self.arguments[scope.arguments.clone()]
                    .iter()
                    .find(|x| x.ordinal == declared.id as usize);
                let (port, data) = match given {
                    Some(given) if !matches!(given.data, Data::Absent) => {
                        (given.port, given.data.clone())
                    }
                    Some(given)
                        if given.port.has_empty_value() && declared.kind().ty().is_none() =>
                    {
                        return Err(Data::Absent);
                    }
                    _ => (
                        declared,
                        self.default_of(declared, Exposure::Constant, scope.caller),
                    ),
                };
                return Err(context.in_declared_unit(declared, port, data));
            }
            let own = context
                .names
                .find(graph, name, port)
                .filter(|own| own.class() == Class::Input);
            // A node may have the name of an input.
            if let Some(own) = own.or_else(|| graph.child(Class::Input, name)) {
                return Ok(own);
            } else if let Some(declared) = declared {
                let default = self.default_of(declared, Exposure::Parameter, None);
                return Err(context.in_declared_unit(declared, declared, default));
            }
        }
        let definition = context.names.definition_of(graph);
        let declared = definition
            .into_iter()
            .flat_map(|definition| context.declared_inputs(definition));
        context.report_unknown(
            port,
            Key::InterfaceName,
            graph,
            declared.chain(graph.children_of(Class::Input)),
        );
        Err(Data::Failed)
    }

    /// A declaration without a value gives zero.
    fn default_of(
        &self,
        declared: Element<'b>,
        exposure: Exposure,
        caller: Option<CallerId>,
    ) -> Data<'b> {
        match self.context.unconnected(declared, exposure, caller) {
            Data::Absent => self
                .context
                .zero(declared)
                .map_or(Data::Absent, Data::Value),
            data => data,
        }
    }

    /// Inside custom nodes, a node's name follows those of the instances.
    pub fn origin(&self, node: Element<'b>) -> Origin {
        let open = self.inliner.open();
        let name = match self.scope_of(node, open.len()) {
            0 => node.path(),
            _ => {
                let outermost = open[0].instance;
                let mut name = outermost.path();
                name.truncate(name.len().saturating_sub(outermost.name().len()));
                name + &self.inliner.path(node.name())
            }
        };
        Origin {
            name,
            location: node.locate(None),
        }
    }
}

fn identity(data: &Data<'_>) -> Option<Identity> {
    Some(match *data {
        Data::Value(value) | Data::Closure(value) => Identity::Node(value.id()),
        Data::Literal(literal, exposure) => Identity::Literal(literal.id, exposure),
        Data::File(file) => Identity::File(file.literal.id, file.described_by, file.caller),
        _ => return None,
    })
}
