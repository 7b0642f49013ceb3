//! The JSON dump of a DAG. Nodes refer to each other by their positions in the list.

use serde::{Deserialize, Serialize};

use super::{BuildOptions, Dag, Math, Node, NodeKind};
use crate::material::Layer;
use crate::material::wire::{
    WireInterface, WireParameter, WireProperties, WireValue, one_a_line, within_node_limit,
};
use crate::op::Op;
use crate::value::{Rate, Type};

/// The value of the `format` key.
pub(crate) const FORMAT: &str = "matdag-dag";
pub(crate) const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct WireDag {
    format: String,
    version: u32,
    pub options: WireOptions,
    pub properties: WireProperties,
    #[serde(serialize_with = "one_a_line")]
    pub parameters: Vec<WireParameter>,
    #[serde(default, skip_serializing_if = "WireInterface::is_empty")]
    pub interface: WireInterface,
    #[serde(serialize_with = "one_a_line", deserialize_with = "within_node_limit")]
    pub nodes: Vec<WireNode>,
    pub temporaries: Vec<usize>,
    pub root: usize,
}

/// The [`BuildOptions`] that decide what a rebuild gives, but for custom rules and cost models.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct WireOptions {
    math: Math,
    cse: bool,
    fold: bool,
    /// As `fold` if it is left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    hoist: Option<bool>,
    disabled_rules: Vec<String>,
}

impl From<&BuildOptions> for WireOptions {
    fn from(options: &BuildOptions) -> WireOptions {
        // Spelled out, so that a new option cannot be forgotten.
        let BuildOptions {
            math,
            cse,
            fold,
            hoist,
            ref rules,
            cost_model: _,
            use_temporaries: _,
            provenance: _,
        } = *options;
        WireOptions {
            math,
            cse,
            fold,
            hoist: (hoist != fold).then_some(hoist),
            disabled_rules: rules.disabled().into_iter().map(String::from).collect(),
        }
    }
}

impl WireOptions {
    /// `options` with the recorded ones in place of its own.
    pub fn over(self, options: &BuildOptions) -> BuildOptions {
        let mut rules = super::RuleSet::all();
        // A rule that this release does not have is as good as off.
        self.disabled_rules
            .iter()
            .for_each(|name| drop(rules.switch(name, false)));
        BuildOptions {
            math: self.math,
            cse: self.cse,
            fold: self.fold,
            hoist: self.hoist.unwrap_or(self.fold),
            rules,
            ..options.clone()
        }
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum WireKind {
    Constant,
    Call,
    Parameter,
    Temporary,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct WireNode {
    pub kind: WireKind,
    #[serde(rename = "type")]
    pub ty: Type,
    pub rate: Rate,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<WireValue>,
    /// Into the parameters or the temporaries.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub index: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub op: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lanes: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub layers: Option<Vec<Layer>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub arguments: Vec<WireArgument>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub origins: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct WireArgument {
    pub name: String,
    pub index: usize,
    pub node: usize,
}

impl From<Node<'_>> for WireNode {
    fn from(node: Node<'_>) -> WireNode {
        let (kind, value, index) = match node.kind() {
            NodeKind::Constant(value) => (WireKind::Constant, Some(value.into()), None),
            NodeKind::Call(_) => (WireKind::Call, None, None),
            NodeKind::Parameter(index) => (WireKind::Parameter, None, Some(index.index())),
            NodeKind::Temporary(index) => (WireKind::Temporary, None, Some(index)),
        };
        let (lanes, layers) = match node.op() {
            Some(Op::Swizzle(lanes)) => (Some(lanes.to_string()), None),
            Some(Op::Surface(layers)) => (None, Some(layers.iter().collect())),
            _ => (None, None),
        };
        let arguments = node.arguments().map(|argument| WireArgument {
            name: argument.name.into(),
            index: argument.index,
            node: node.dag.row(argument.node),
        });
        WireNode {
            kind,
            ty: node.ty(),
            rate: node.rate(),
            value,
            index,
            op: node.op().map(|op| op.name().into()),
            lanes,
            layers,
            detail: node.op().and_then(Op::detail),
            arguments: arguments.collect(),
            origins: node.dag.origins(node.id()).map(str::to_owned).collect(),
        }
    }
}

impl Dag {
    /// The DAG as JSON, which [`import`](crate::import) reads back unchanged.
    pub fn to_json(&self) -> String {
        let document = WireDag {
            format: FORMAT.into(),
            version: VERSION,
            options: (&self.options).into(),
            properties: (&self.properties).into(),
            parameters: WireParameter::list(&self.parameters),
            interface: WireInterface::new(&self.interface),
            nodes: self.nodes().map(WireNode::from).collect(),
            temporaries: self.temporaries.iter().map(|&id| self.row(id)).collect(),
            root: self.row(self.root),
        };
        serde_json::to_string_pretty(&document).expect("all keys are strings") + "\n"
    }

    /// Sets the options of later rebuilds, and changes no call.
    pub(crate) fn with_options(mut self, options: BuildOptions) -> Dag {
        self.options = options;
        if self.options.use_temporaries {
            self.with_temporaries()
        } else {
            self
        }
    }
}
