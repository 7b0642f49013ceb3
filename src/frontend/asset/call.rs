//! Calls of functions: checked once each, and then inlined.

use std::marker::PhantomData;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::build::{Build, Items, mismatch};
use super::function::{Fallback, Function, Library};
use super::graph::{Argument, Node};
use super::item::{Item, Shape};
use super::problems::Problems;
use crate::dag::{BuildOptions, Builder, NodeId};
use crate::frontend::inliner::{Call, Entry};
use crate::value::Type;

const FLOATS: [Type; 4] = [Type::Float, Type::Float2, Type::Float3, Type::Float4];

/// A node whose call is being inlined.
pub(super) struct Caller<'a, 'b, 'd> {
    pub node: &'a Node<'d>,
    pub function: usize,
    result: PhantomData<Item<'b, 'd>>,
}

impl<'b, 'd> Call for Caller<'_, 'b, 'd> {
    /// The function, and the nodes of its arguments, with `None` for one that is left out.
    type Signature = (usize, SmallVec<[Option<NodeId>; 4]>);
    type Result = Option<Item<'b, 'd>>;

    fn body(&self) -> usize {
        self.function
    }

    fn name(&self) -> &str {
        self.node.name
    }
}

/// The results of each sound function, for each type that its `floats` can be.
#[derive(Default)]
pub(super) struct Signatures<'d>(HashMap<(usize, Type), Results<'d>>);

/// The only result has the empty name.
type Results<'d> = SmallVec<[(&'d str, Shape); 1]>;

impl<'d> Signatures<'d> {
    /// Typechecks each function that has been read, called or not.
    pub fn check(library: &Library<'d>, problems: &mut Problems) -> Signatures<'d> {
        if library.functions.is_empty() {
            return Signatures::default();
        }
        let scratch = Builder::new(&BuildOptions::unoptimized());
        let mut build = Build::with_stand_ins(&scratch, library, problems);
        for &index in &library.order {
            let function = &library.functions[index];
            let widths = if function.is_generic() { 4 } else { 1 };
            let known = build.problems.count();
            for floats in FLOATS.into_iter().take(widths) {
                // A fault that all widths share is reported once.
                if build.problems.count() == known {
                    build.check(index, floats);
                }
            }
        }
        build.signatures
    }
}

impl<'a, 'b, 'd> Build<'a, 'b, 'd> {
    fn check(&mut self, index: usize, floats: Type) -> Option<()> {
        let function = &self.library.functions[index];
        function.body.as_ref()?;
        let inputs = function.inputs.iter().map(|input| match input.default {
            Some(Fallback::Node) => Some(Item::Omitted),
            _ => Some(input.shape?.given(floats).stand_in(self.builder)),
        });
        let result = self.result_of(function, &inputs.collect::<Items<'b, 'd>>(), floats)?;
        let only = result.shape().map(|shape| ("", shape));
        let members = result.members().iter();
        let members = members.filter_map(|(name, item)| Some((*name, item.shape()?)));
        (self.signatures.0).insert((index, floats), members.chain(only).collect());
        Some(())
    }

    fn result_of(
        &mut self,
        function: &'a Function<'d>,
        inputs: &[Option<Item<'b, 'd>>],
        floats: Type,
    ) -> Option<Item<'b, 'd>> {
        let body = function.body.as_ref()?;
        let frame = self.run(body, inputs, floats);
        if let Some(host) = &function.host {
            return self.call_host(function, host, &frame);
        } else if !function.gives_record {
            return self.argument(body.results.first()?, "result", &frame);
        }
        let member = |result: &Argument<'d>| {
            let item = self.argument(result, result.input, &frame)?;
            if item.shape().is_none() {
                let error = mismatch(result, "results", "one value", &item);
                self.problems.add(error);
            }
            item.shape().map(|_| (result.input, item))
        };
        let members: Vec<_> = body.results.iter().map(member).collect();
        let members = members.into_iter().collect::<Option<Vec<_>>>()?;
        (!members.is_empty()).then(|| Item::Record(members.into()))
    }

    pub fn call(
        &mut self,
        node: &'a Node<'d>,
        index: usize,
        arguments: &[Argument<'d>],
        mut items: Items<'b, 'd>,
    ) -> Option<Item<'b, 'd>> {
        let floats = self.fit_inputs(node, index, arguments, &mut items);
        self.inline(node, index, &items, floats)
    }

    /// Gives `items` the types of the function's inputs, and returns what its `floats` are.
    pub fn fit_inputs(
        &mut self,
        node: &Node<'d>,
        index: usize,
        arguments: &[Argument<'d>],
        items: &mut Items<'b, 'd>,
    ) -> Type {
        let inputs = &self.library.functions[index].inputs;
        let generic = (inputs.iter().zip(&*items)).filter(|(x, _)| x.shape == Some(Shape::Floats));
        let widths = generic.filter_map(|(_, item)| Some(item.as_ref()?.value()?.ty().width()));
        let floats = widths.max().and_then(Type::floats).unwrap_or(Type::Float);
        for ((item, input), argument) in items.iter_mut().zip(inputs).zip(arguments) {
            *item = match item.take().zip(input.shape) {
                Some((Item::Omitted, _)) => Some(Item::Omitted),
                Some((item, shape)) => self.fit(item, shape.given(floats), argument, node.name),
                None => None,
            };
        }
        floats
    }

    /// The result of a function on `items`, which have the types of its inputs.
    pub fn inline(
        &mut self,
        node: &'a Node<'d>,
        function: usize,
        items: &[Option<Item<'b, 'd>>],
        floats: Type,
    ) -> Option<Item<'b, 'd>> {
        if !self.inlines {
            return self.stand_in(function, floats);
        }
        let mut ids = SmallVec::new();
        for item in items {
            match item.as_ref()? {
                Item::Omitted => ids.push(None),
                item => ids.extend(item.values().map(|value| Some(value.id()))),
            }
        }
        let caller = Caller {
            node,
            function,
            result: PhantomData,
        };
        match self.inliner.enter(caller, Some((function, ids))) {
            Entry::Known(result) => result,
            Entry::Entered => {
                let result = self.result_of(&self.library.functions[function], items, floats);
                self.inliner.leave(&result);
                // An extern may have refused its arguments.
                self.take_mistake(node).and(result)
            }
            Entry::Recursive | Entry::TooDeep => unreachable!("a sound library has neither"),
        }
    }

    /// Something of the type that a call of `function` gives.
    pub fn stand_in(&self, function: usize, floats: Type) -> Option<Item<'b, 'd>> {
        Some(match self.signatures.0.get(&(function, floats))?[..] {
            [("", shape)] => shape.stand_in(self.builder),
            ref results => {
                let member = |&(name, shape): &(_, Shape)| (name, shape.stand_in(self.builder));
                Item::Record(results.iter().map(member).collect())
            }
        })
    }
}
