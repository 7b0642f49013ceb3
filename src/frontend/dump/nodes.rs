//! The nodes of a DAG's dump, checked and passed to the builder one by one.

use super::places;
use crate::dag::provenance::Origin;
use crate::dag::wire::{FORMAT, VERSION, WireDag, WireKind, WireNode};
use crate::dag::{BuildOptions, Builder, Dag, Expr};
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::frontend::Import;
use crate::material::wire::WireParameter;
use crate::op::{Op, Swizzle};
use crate::value::{Type, Value};

/// The DAG, built with `verbatim`, and the options that it records.
pub(super) fn read(
    import: &mut Import<'_>,
    verbatim: &BuildOptions,
) -> Result<(Dag, BuildOptions), Error> {
    let source = import.source;
    let document: WireDag = source.versioned_json(FORMAT, VERSION)?;
    let builder = Builder::new(verbatim);
    let parameters = WireParameter::load(document.parameters)?;
    builder.adopt(&document.interface.load()?);
    let mut loader = Loader {
        builder: &builder,
        parameters: parameters
            .iter()
            .map(|x| builder.declare(x.clone()))
            .collect(),
        temporaries: &document.temporaries,
        nodes: Vec::with_capacity(document.nodes.len()),
    };
    let locations = std::cell::LazyCell::new(|| places(source, "nodes"));
    let locate = |diagnostic: Diagnostic, at: usize| match locations.get(at) {
        Some(location) => diagnostic.at(location.clone()).on_node(format!("n{at}")),
        None => diagnostic,
    };
    let has_origins = document.nodes.iter().any(|x| !x.origins.is_empty());
    for (at, node) in document.nodes.iter().enumerate() {
        let origin = |name| Origin {
            name,
            location: locations.get(at).cloned(),
        };
        let maker = node.origins.first().cloned();
        // Without the authored names, a node goes by its number.
        let is_named = maker.is_some() || !has_origins;
        if is_named {
            builder.enter(|| origin(maker.unwrap_or_else(|| format!("n{at}"))));
        }
        let expr = loader.load(node).map_err(|fault| {
            locate(
                Diagnostic::error(Code::Corrupt, format!("node {at}: {fault}")),
                at,
            )
        })?;
        if is_named {
            builder.leave([expr]);
        }
        for name in node.origins.iter().skip(1) {
            builder.enter(|| origin(name.clone()));
            builder.leave([expr]);
        }
        loader.nodes.push(expr);
    }
    let root = loader.nodes.get(document.root).map(|root| root.id());
    let root = root.ok_or_else(|| Diagnostic::error(Code::Corrupt, "`root` is no node"))?;
    if let Some(at) = first_unused(&document.nodes, document.root) {
        let message = format!("node {at} is left out, since nothing uses it");
        import.report(locate(Diagnostic::warning(Code::Dropped, message), at));
    }
    let mut recorded = document.options.over(&import.options.build);
    recorded.use_temporaries |= !document.temporaries.is_empty();
    Ok((builder.finish(root, document.properties.into())?, recorded))
}

fn first_unused(nodes: &[WireNode], root: usize) -> Option<usize> {
    let mut used = vec![false; nodes.len()];
    used[root] = true;
    for argument in nodes.iter().flat_map(|node| &node.arguments) {
        used[argument.node] = true;
    }
    used.iter().position(|used| !used)
}

struct Loader<'b> {
    builder: &'b Builder,
    parameters: Vec<Expr<'b>>,
    temporaries: &'b [usize],
    nodes: Vec<Expr<'b>>,
}

impl<'b> Loader<'b> {
    fn load(&self, node: &WireNode) -> Result<Expr<'b>, String> {
        let earlier = |at: usize| {
            let expr = self.nodes.get(at).copied();
            expr.ok_or_else(|| format!("its argument {at} is no earlier node"))
        };
        let operands = node.arguments.iter().map(|argument| earlier(argument.node));
        let operands: Vec<Expr<'b>> = operands.collect::<Result<_, _>>()?;
        let expr = match (node.kind, node.value, node.index, &node.op, &operands[..]) {
            (WireKind::Constant, Some(value), None, None, []) => {
                self.builder.constant(Value::from(value))
            }
            (WireKind::Parameter, None, Some(index), None, []) => {
                let parameter = self.parameters.get(index).copied();
                parameter.ok_or_else(|| format!("there is no parameter {index}"))?
            }
            (WireKind::Temporary, None, Some(index), None, &[expression]) => {
                if self.temporaries.get(index) != Some(&node.arguments[0].node) {
                    return Err(format!(
                        "entry {index} of `temporaries` is not its expression"
                    ));
                }
                expression
            }
            (WireKind::Call, None, None, Some(name), _) => self.call(name, node, &operands)?,
            _ => return Err("its keys do not fit its `kind`".into()),
        };
        if (expr.ty(), expr.rate()) != (node.ty, node.rate) {
            let (ty, rate) = (expr.ty(), expr.rate());
            return Err(format!(
                "it is a {rate} {ty}, not a {} {}",
                node.rate, node.ty
            ));
        }
        Ok(expr)
    }

    fn call(&self, name: &str, node: &WireNode, operands: &[Expr<'b>]) -> Result<Expr<'b>, String> {
        let op = match (name, &node.lanes, &node.layers, &node.detail) {
            ("swizzle", Some(lanes), None, None) => Swizzle::parse(lanes).map(Op::Swizzle),
            ("surface", None, Some(layers), None) => {
                Some(Op::Surface(layers.iter().copied().collect()))
            }
            (_, None, None, Some(detail)) => Op::with_detail(name, detail),
            (_, None, None, None) => Op::from_name(name),
            _ => None,
        };
        let op = op.ok_or_else(|| {
            format!("`{name}` is no op, or has the wrong lanes, layers or detail; it may need a newer matdag")
        })?;
        for (at, argument) in node.arguments.iter().enumerate() {
            if argument.index != at || op.argument_name(at) != Some(&argument.name) {
                let (name, index) = (&argument.name, argument.index);
                return Err(format!(
                    "`{name}` at index {index} is not argument {at} of `{op}`"
                ));
            }
        }
        // Checked here, because the builder would convert what does not fit.
        let types: Vec<Type> = operands.iter().map(|operand| operand.ty()).collect();
        op.typecheck(&types).map_err(|error| error.to_string())?;
        Ok(self.builder.apply(op, operands))
    }
}
