//! `repeat`: a function that runs on its own result.

use smallvec::SmallVec;

use super::bind::Arguments;
use super::build::{Build, Items};
use super::function::{Fallback, Function, Library};
use super::graph::{Argument, Node, Operand};
use super::item::{Item, Shape};
use super::place::Place;
use super::resolve::Scope;
use crate::dag::Expr;
use crate::diagnostic::Code;
use crate::frontend::json::Json;
use crate::limits;
use crate::value::Type;

/// The keys of the node that are no inputs.
pub(super) const SETTINGS: &[&str] = &["repeat", "count", "until"];
/// The input that gets the number of the round.
const INDEX: &str = "index";
/// The input that gets the last round's result, if the function has only one.
const STATE: &str = "state";

#[derive(Clone, Copy)]
pub(super) struct Repeat {
    pub step: u32,
    pub until: Option<u32>,
    count: u32,
}

impl<'d> Function<'d> {
    /// The inputs that its results go back to.
    fn state(&self) -> impl Iterator<Item = &'d str> {
        let name = |result: &Json<'d>| match self.gives_record {
            true => result.key(),
            false => STATE,
        };
        self.results.iter().map(name)
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.names().position(|own| own == name)
    }
}

impl Repeat {
    fn functions<'l, 'd>(self, library: &'l Library<'d>) -> [Option<&'l Function<'d>>; 2] {
        [Some(self.step), self.until].map(|index| Some(&library.functions[index? as usize]))
    }

    /// The keys that give a value: the inputs of the step, then those that only `until` has.
    pub fn inputs<'d>(self, library: &Library<'d>) -> SmallVec<[&'d str; 8]> {
        let mut names = SmallVec::new();
        for function in self.functions(library).into_iter().flatten() {
            let earlier = names.len();
            for name in function.names().filter(|&name| name != INDEX) {
                if !names[..earlier].contains(&name) {
                    names.push(name);
                }
            }
        }
        names
    }

    /// What stands for the input `name` when it is left out. A node inside one function cannot
    /// start the state, or serve the other function.
    pub fn default_of(self, library: &Library<'_>, name: &str) -> Option<Operand> {
        let [step, until] = self.functions(library);
        let functions = [step, until].into_iter().flatten();
        let mut inputs = functions.filter_map(|own| Some(&own.inputs[own.position(name)?]));
        match inputs.next()?.default? {
            Fallback::Literal(value) => Some(Operand::Literal(value)),
            Fallback::Node if inputs.next().is_some() || step?.state().any(|x| x == name) => None,
            Fallback::Node => Some(Operand::Omitted),
        }
    }
}

impl<'d> Scope<'_, 'd> {
    /// Reads the [`SETTINGS`] of `node`, whose `repeat` is `head`.
    pub fn repeat(&mut self, node: &Node<'d>, head: Json<'d>) -> Option<Repeat> {
        let step = self.function_in(head, node);
        let until = (node.json.get("until")).map(|json| self.function_in(json, node));
        let count = node.json.require("count").and_then(|json| {
            let help = "a parameter can end the loop through `until`";
            let count = json.whole().map_err(|error| match json.as_str() {
                Some(_) => error.with_help(help),
                None => error,
            })?;
            let limit = limits::LOOP_ROUNDS;
            let message = || format!("`{}` has {count} rounds; the limit is {limit}", node.name);
            (count <= limit)
                .then_some(count)
                .ok_or_else(|| json.error(Code::Limit, message()))
        });
        let count = self.check(node, count);
        let function = &self.library.functions[step? as usize];
        let is_lacking = |&name: &&str| name == INDEX || function.position(name).is_none();
        if let Some(name) = function
            .state()
            .take(limits::CARRIED_VALUES + 1)
            .find(is_lacking)
        {
            let (own, step) = (node.name, function.json.key());
            let message = match name {
                INDEX => format!("`{own}` repeats `{step}`, whose `{INDEX}` cannot be a result"),
                _ => format!("`{own}` repeats `{step}`, which needs an input `{name}`"),
            };
            let help = "`result` goes back to the input `state`, and each of `results` to the input of its name";
            let error = head.error(Code::MissingInput, message).with_help(help);
            return self.check(node, Err(error));
        }
        Some(Repeat {
            step: step?,
            until: until.map_or(Some(None), |found| found.map(Some))?,
            count: count?,
        })
    }

    fn function_in(&mut self, json: Json<'d>, node: &Node<'d>) -> Option<u32> {
        let (name, place) = (self.check(node, json.string())?, Place::Value(json));
        let found = (self.library).find(self.file, place, name, node, self.problems);
        found.map(|index| index as u32)
    }
}

/// What a loop passes to its functions, by name.
struct Passed<'b, 'd>(Vec<(Argument<'d>, Option<Item<'b, 'd>>)>);

impl<'b, 'd> Passed<'b, 'd> {
    fn get(&self, name: &str) -> Option<&Item<'b, 'd>> {
        self.0.iter().find(|(own, _)| own.input == name)?.1.as_ref()
    }

    /// Replaces the item of `name`, which is then no longer what its argument spells.
    fn set(&mut self, name: &str, item: Item<'b, 'd>) {
        if let Some((argument, own)) = self.0.iter_mut().find(|(own, _)| own.input == name) {
            (argument.operand, *own) = (Some(Operand::Omitted), Some(item));
        }
    }

    fn to(&self, function: &Function<'d>) -> (Arguments<'d>, Items<'b, 'd>) {
        let find = |name| self.0.iter().find(|(own, _)| own.input == name).cloned();
        function.names().filter_map(find).unzip()
    }
}

impl<'a, 'b, 'd> Build<'a, 'b, 'd> {
    pub fn repeat(
        &mut self,
        node: &'a Node<'d>,
        repeat: Repeat,
        arguments: &[Argument<'d>],
        items: Items<'b, 'd>,
    ) -> Option<Item<'b, 'd>> {
        let step = &self.library.functions[repeat.step as usize];
        let index = Argument::new(Place::Value(node.json.get("repeat")?), INDEX, None);
        let index = (index, Some(Item::Value(self.builder.constant(0))));
        let mut passed = Passed(
            arguments
                .iter()
                .copied()
                .zip(items)
                .chain([index])
                .collect(),
        );
        // Fitting the inputs gives the state its types.
        let (arguments, mut items) = passed.to(step);
        self.fit_inputs(node, repeat.step as usize, &arguments, &mut items);
        for (name, item) in step.names().zip(items) {
            let item = item?;
            if step.state().any(|own| own == name) {
                passed.set(name, item);
            }
        }
        let start = step
            .state()
            .map(|name| Some((name, passed.get(name)?.clone())));
        let start = Item::Record(start.collect::<Option<_>>()?);
        let values = Vec::from_iter(start.values());

        let open = self.builder.repeat(repeat.count, &values);
        let state = start.with_values(&mut open.state().iter().copied());
        for (name, item) in state.members() {
            passed.set(name, item.clone());
        }
        passed.set(INDEX, Item::Value(open.index()));
        let round = self.take_mistake(node).and_then(|()| {
            let next = self.next_state(node, repeat, &passed, &state);
            let until = repeat.until.map(|until| self.until(node, until, &passed));
            Some((next?, until.map_or(Some(None), |until| until.map(Some))?))
        });
        let Some((next, until)) = round else {
            let unchanged = open.state().to_vec();
            open.end(None, &unchanged);
            return None;
        };
        let last = start.with_values(&mut open.end(until, &next).into_iter());
        self.take_mistake(node)?;
        match step.gives_record {
            true => Some(last),
            false => Some(last.members().first()?.1.clone()),
        }
    }

    /// The values that one round makes of `state`.
    fn next_state(
        &mut self,
        node: &'a Node<'d>,
        repeat: Repeat,
        passed: &Passed<'b, 'd>,
        state: &Item<'b, 'd>,
    ) -> Option<Vec<Expr<'b>>> {
        let step = &self.library.functions[repeat.step as usize];
        let (arguments, items) = passed.to(step);
        let result = self.call(node, repeat.step as usize, &arguments, items)?;
        let mut next = Vec::new();
        for (at, (name, old)) in state.members().iter().enumerate() {
            let new = match step.gives_record {
                true => &result.members().get(at)?.1,
                false => &result,
            };
            let fitted = new.fitted(old.shape()?).ok_or_else(|| {
                let (own, step) = (node.name, step.json.key());
                let message =
                    format!("in `{own}`, `{name}` starts as {old}, but `{step}` gives {new}");
                let error = node.place().error(Code::TypeMismatch, message);
                error.on_node(own).on_input(*name)
            });
            next.extend(self.problems.check(fitted)?.values());
        }
        Some(next)
    }

    fn until(
        &mut self,
        node: &'a Node<'d>,
        until: u32,
        passed: &Passed<'b, 'd>,
    ) -> Option<Expr<'b>> {
        let (arguments, items) = passed.to(&self.library.functions[until as usize]);
        let result = self.call(node, until as usize, &arguments, items)?;
        let key = Argument::new(Place::Value(node.json.get("until")?), "until", None);
        (self.fit(result, Shape::Value(Type::Bool), &key, node.name)?).value()
    }
}
