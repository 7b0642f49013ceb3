//! The hash-consed, single-root DAG that materials, instances and lambdas all are.
//!
//! A [`Builder`] makes the nodes and optimises as it goes; the finished [`Dag`] is read-only.
//!
//! ```
//! use matdag::{Dag, Op, Output, Properties, Sampler, Texture, TextureSemantic};
//!
//! let dag = Dag::build(Properties::new("paint"), |b| {
//!     let albedo = b.texture("albedo", Texture::new(Some(TextureSemantic::BaseColor)));
//!     let texel = albedo.sample(b.sampler("linear", Sampler::default()), b.input(Op::TexCoord0));
//!     let tint = b.parameter("tint", [0.8, 0.1, 0.1, 1.0]);
//!     b.surface([
//!         (Output::BaseColor, texel * tint),
//!         (Output::Roughness, 1.0 - texel.swizzle("a")),
//!     ])
//! })?;
//! assert_eq!(dag.parameters().len(), 3);
//! # Ok::<(), matdag::Error>(())
//! ```

mod arena;
mod builder;
mod closure;
mod cost;
mod cost_table;
mod expr;
mod externs;
mod finish;
mod id;
mod instantiate;
mod loops;
mod node;
mod options;
pub(crate) mod provenance;
mod rebuild;
mod root;
mod rules;
mod slopes;
mod stages;
mod stand_in;
mod surface;
mod temporaries;
mod visit;
pub(crate) mod wire;

use std::sync::{Arc, OnceLock};

pub(crate) use arena::mix;
pub use builder::Builder;
pub use cost::{CostModel, PixelCost};
pub use cost_table::CostTable;
pub use expr::{Expr, IntoExpr};
pub use id::NodeId;
pub use loops::OpenLoop;
pub use node::{Argument, Node, NodeKind};
pub use options::{BuildOptions, Math};
pub(crate) use root::Parts;
pub(crate) use rules::is_unit;
pub use rules::{Assume, Finding, Rule, RuleSet, Verdict};
pub use temporaries::View;
pub use visit::Edge;

use crate::diagnostic::Error;
use crate::material::{
    Domain, Interface, Layers, Output, Parameter, ParameterIndex, Properties, ShadingModel,
};
use crate::op::Op;
use crate::value::Type;

/// One expression, with the parameters and temporaries that it owns.
#[derive(Clone, Debug)]
pub struct Dag {
    arena: arena::Arena,
    root: NodeId,
    /// The reachable nodes, each after its operands.
    order: Vec<NodeId>,
    properties: Properties,
    parameters: Arc<[Parameter]>,
    pub(crate) interface: Interface,
    temporaries: Vec<NodeId>,
    options: BuildOptions,
    pub(crate) provenance: Option<Box<provenance::Provenance>>,
    links: OnceLock<visit::Links>,
}

impl Dag {
    fn new(
        arena: arena::Arena,
        order: Vec<NodeId>,
        properties: Properties,
        parameters: Arc<[Parameter]>,
        options: BuildOptions,
    ) -> Dag {
        let root = order[order.len() - 1];
        let (interface, temporaries, provenance, links) = Default::default();
        Dag {
            arena,
            root,
            order,
            properties,
            parameters,
            interface,
            temporaries,
            options,
            provenance,
            links,
        }
    }

    /// Builds a material or lambda with the default options; `root` makes its nodes.
    pub fn build(
        properties: Properties,
        root: impl FnOnce(&Builder) -> Expr<'_>,
    ) -> Result<Dag, Error> {
        Dag::build_with(properties, &BuildOptions::default(), root)
    }

    /// [`Dag::build`] with options.
    pub fn build_with(
        properties: Properties,
        options: &BuildOptions,
        root: impl FnOnce(&Builder) -> Expr<'_>,
    ) -> Result<Dag, Error> {
        let builder = Builder::new(options);
        let root = root(&builder).id();
        builder.finish(root, properties)
    }

    /// The one root.
    pub fn root(&self) -> Node<'_> {
        self.node(self.root)
    }

    /// The node behind a handle. Using it panics if the handle is from another DAG and too large.
    #[inline]
    pub fn node(&self, id: NodeId) -> Node<'_> {
        Node { dag: self, id }
    }

    /// The nodes that the root reaches, each after its operands, in an order that depends on
    /// structure alone. The root is last.
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = Node<'_>> + ExactSizeIterator + Clone {
        self.order.iter().map(|&id| self.node(id))
    }

    /// The name, blend mode and the like.
    pub fn properties(&self) -> &Properties {
        &self.properties
    }

    /// The parameters, used or not, sorted by name.
    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    /// The position of the parameter called `name`.
    pub fn find_parameter(&self, name: &str) -> Option<ParameterIndex> {
        Parameter::find(&self.parameters, name)
    }

    /// The options that the DAG was built with.
    pub fn options(&self) -> &BuildOptions {
        &self.options
    }

    /// Whether this is a material or a lambda.
    pub fn domain(&self) -> Domain {
        if self.root().ty() == Type::Surface {
            Domain::Surface
        } else {
            Domain::Lambda
        }
    }

    /// The shading model; `None` for a lambda.
    pub fn shading_model(&self) -> Option<ShadingModel> {
        match self.surface().op()? {
            Op::Surface(_) => Some(ShadingModel::Standard),
            Op::UnlitSurface => Some(ShadingModel::Unlit),
            _ => None,
        }
    }

    /// The live layers.
    pub fn layers(&self) -> Layers {
        match self.surface().op() {
            Some(Op::Surface(layers)) => layers,
            _ => Layers::default(),
        }
    }

    /// The outputs of a material with their nodes; none for a lambda.
    pub fn outputs(&self) -> impl Iterator<Item = (Output, NodeId)> {
        let root = self.surface();
        root.op()
            .into_iter()
            .flat_map(Op::outputs)
            .zip(root.operands().iter().copied())
    }

    /// The node of one output, if the material has it.
    pub fn output(&self, output: Output) -> Option<NodeId> {
        self.outputs()
            .find_map(|(own, id)| (own == output).then_some(id))
    }

    /// The name of a rule for each time that it fired, in order; none unless the DAG was built with
    /// [`BuildOptions::provenance`].
    pub fn rewrites(&self) -> impl Iterator<Item = &'static str> {
        self.provenance
            .iter()
            .flat_map(|record| record.fired.iter().copied())
    }

    /// For changes that leave the order and types of the parameters alone.
    pub(crate) fn describe_mut(&mut self) -> (&mut Properties, &mut [Parameter]) {
        (&mut self.properties, Arc::make_mut(&mut self.parameters))
    }

    pub(crate) fn shared_parameters(&self) -> &Arc<[Parameter]> {
        &self.parameters
    }

    /// The length of a side table indexed by [`NodeId::index`].
    pub(crate) fn arena_len(&self) -> usize {
        self.arena.len()
    }

    /// The number of edges into each node, by index.
    pub(crate) fn use_counts(&self) -> Vec<u32> {
        let mut uses = vec![0; self.arena_len()];
        for operand in self.nodes().flat_map(Node::operands) {
            uses[operand.index()] += 1;
        }
        uses
    }
}
