//! A MaterialX node graph as it is put together, and its text.

use std::collections::{BTreeSet, HashMap};

use crate::value::{Type, Value};
use crate::xml::escaped;

/// A MaterialX type. In arithmetic, booleans and integers are floats, and colours are vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Floats(usize),
    Color(usize),
    Other(&'static str),
}

pub(super) const FLOAT: Kind = Kind::Floats(1);
pub(super) const VECTOR3: Kind = Kind::Floats(3);
pub(super) const COLOR3: Kind = Kind::Color(3);
pub(super) const INTEGER: Kind = Kind::Other("integer");
pub(super) const BOOLEAN: Kind = Kind::Other("boolean");

impl Kind {
    pub fn of(ty: Type) -> Kind {
        match ty {
            Type::Bsdf => Kind::Other("BSDF"),
            Type::Edf => Kind::Other("EDF"),
            Type::Vdf => Kind::Other("VDF"),
            _ => Kind::Floats(ty.width().max(1)),
        }
    }

    pub fn width(self) -> usize {
        match self {
            Kind::Floats(width) | Kind::Color(width) => width,
            Kind::Other(_) => 1,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Kind::Floats(width) => ["float", "vector2", "vector3", "vector4"][width - 1],
            Kind::Color(width) => ["color3", "color4"][width - 3],
            Kind::Other(name) => name,
        }
    }
}

/// What an input is given.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Term {
    /// Nothing, so that the input has its default.
    Absent,
    /// The bits of each lane.
    Number(Kind, [u32; 4]),
    Text(Kind, String),
    Interface(Kind, String),
    Node(Kind, usize, Option<&'static str>),
}

impl Term {
    pub fn number(kind: Kind, lanes: [f32; 4]) -> Term {
        let lane = |at: usize| {
            if at < kind.width() {
                lanes[at].to_bits()
            } else {
                0
            }
        };
        Term::Number(kind, std::array::from_fn(lane))
    }

    pub fn string(text: &str) -> Term {
        Term::Text(Kind::Other("string"), text.into())
    }

    pub fn kind(&self) -> Kind {
        match *self {
            Term::Absent => FLOAT,
            Term::Number(kind, _)
            | Term::Text(kind, _)
            | Term::Interface(kind, _)
            | Term::Node(kind, ..) => kind,
        }
    }

    pub fn lanes(&self) -> Option<[f32; 4]> {
        match self {
            Term::Number(_, bits) => Some(bits.map(f32::from_bits)),
            _ => None,
        }
    }
}

impl From<f32> for Term {
    fn from(x: f32) -> Term {
        Term::number(FLOAT, [x; 4])
    }
}

impl From<Value> for Term {
    fn from(value: Value) -> Term {
        Term::number(Kind::of(value.ty()), value.lanes())
    }
}

impl From<&Term> for Term {
    fn from(term: &Term) -> Term {
        term.clone()
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Element {
    category: &'static str,
    kind: Kind,
    inputs: Vec<(&'static str, Term)>,
    /// What it stands in for, which is told if the material comes to use it.
    loss: Option<String>,
}

/// Equal nodes are made once, and those that no output reaches are not written.
#[derive(Default)]
pub(super) struct Graph {
    nodes: Vec<Element>,
    known: HashMap<Element, usize>,
    /// Each interface input's name, value and further attributes.
    pub interface: Vec<(String, Term, String)>,
    flipped: HashMap<Term, Term>,
}

impl Graph {
    pub fn node(
        &mut self,
        category: &'static str,
        kind: Kind,
        inputs: impl IntoIterator<Item = (&'static str, Term)>,
    ) -> Term {
        let inputs = inputs
            .into_iter()
            .filter(|own| own.1 != Term::Absent)
            .collect();
        self.intern(Element {
            category,
            kind,
            inputs,
            loss: None,
        })
    }

    fn intern(&mut self, element: Element) -> Term {
        let (kind, nodes) = (element.kind, &mut self.nodes);
        let index = self.known.entry(element).or_insert_with_key(|element| {
            nodes.push(element.clone());
            nodes.len() - 1
        });
        Term::Node(kind, *index, None)
    }

    /// `term` as a stand-in for what the message names.
    pub fn lossy(&mut self, term: Term, message: String) -> Term {
        let Term::Node(_, index, _) = self.connected(term) else {
            return Term::Absent;
        };
        self.intern(Element {
            loss: Some(message),
            ..self.nodes[index].clone()
        })
    }

    /// `term` as the output of a node.
    pub fn connected(&mut self, term: Term) -> Term {
        match term {
            Term::Number(kind, _) => self.node("constant", kind, [("value", term)]),
            Term::Interface(kind, _) => self.node("dot", kind, [("in", term)]),
            _ => term,
        }
    }

    fn inputs_of(&self, term: &Term, categories: &[&str]) -> Option<Vec<Term>> {
        let &Term::Node(_, index, _) = term else {
            return None;
        };
        let own = Some(&self.nodes[index])
            .filter(|own| own.loss.is_none() && categories.contains(&own.category))?;
        Some(own.inputs.iter().map(|input| input.1.clone()).collect())
    }

    /// A scalar fills a vector, and a longer vector is cut.
    pub fn convert(&mut self, term: impl Into<Term>, kind: Kind) -> Term {
        let term = term.into();
        let own = term.kind();
        match (term.lanes(), self.inputs_of(&term, &["convert"]).as_deref()) {
            _ if own == kind => term,
            (Some(lanes), _) if kind == INTEGER => Term::number(kind, lanes.map(f32::floor)),
            (Some(lanes), _) => Term::number(
                kind,
                if own.width() == 1 {
                    [lanes[0]; 4]
                } else {
                    lanes
                },
            ),
            (_, Some([source])) if source.kind() == kind && own.width() >= kind.width() => {
                source.clone()
            }
            _ if kind == INTEGER => self.node("floor", kind, [("in", term)]),
            _ => self.node("convert", kind, [("in", term)]),
        }
    }

    pub fn lane(&mut self, term: &Term, lane: usize) -> Term {
        let parts = self.inputs_of(term, &["combine2", "combine3", "combine4"]);
        match (term.lanes(), parts) {
            _ if term.kind().width() == 1 => term.clone(),
            (Some(lanes), _) => lanes[lane].into(),
            (_, Some(parts)) => parts[lane].clone(),
            _ => {
                let index = Term::number(INTEGER, [lane as f32; 4]);
                self.node("extract", FLOAT, [("in", term.clone()), ("index", index)])
            }
        }
    }

    pub fn lanes(&mut self, term: &Term) -> Vec<Term> {
        (0..term.kind().width())
            .map(|lane| self.lane(term, lane))
            .collect()
    }

    pub fn combine(&mut self, lanes: Vec<Term>) -> Term {
        let kind = Kind::Floats(lanes.len());
        if lanes.iter().all(|own| *own == lanes[0]) {
            return self.convert(&lanes[0], kind);
        }
        if let Some([whole, _]) = self.inputs_of(&lanes[0], &["extract"]).as_deref()
            && self.lanes(whole).starts_with(&lanes)
        {
            return self.convert(whole, kind);
        }
        let category = ["combine2", "combine3", "combine4"][lanes.len() - 2];
        self.node(
            category,
            kind,
            ["in1", "in2", "in3", "in4"].into_iter().zip(lanes),
        )
    }

    /// A node whose inputs and result all have the type of the widest input.
    pub fn math<const N: usize>(
        &mut self,
        category: &'static str,
        inputs: [(&'static str, Term); N],
    ) -> Term {
        let kind = Kind::Floats(
            inputs
                .iter()
                .map(|own| own.1.kind().width())
                .max()
                .unwrap_or(1),
        );
        let inputs = inputs.map(|(name, term)| (name, self.convert(term, kind)));
        self.node(category, kind, inputs)
    }

    pub fn unary(&mut self, category: &'static str, x: impl Into<Term>) -> Term {
        self.math(category, [("in", x.into())])
    }

    pub fn binary(
        &mut self,
        category: &'static str,
        a: impl Into<Term>,
        b: impl Into<Term>,
    ) -> Term {
        self.math(category, [("in1", a.into()), ("in2", b.into())])
    }

    /// `x * scale + offset`.
    pub fn affine(&mut self, x: &Term, scale: impl Into<Term>, offset: impl Into<Term>) -> Term {
        let scaled = self.binary("multiply", x, scale);
        self.binary("add", scaled, offset)
    }

    /// One of the conditional nodes, for each lane.
    pub fn choose(&mut self, category: &'static str, terms: [Term; 4]) -> Term {
        let width = |terms: &[Term]| {
            terms
                .iter()
                .map(|own| own.kind().width())
                .max()
                .unwrap_or(1)
        };
        if width(&terms[..2]) > 1 {
            let lane = |lane| {
                let own = terms.each_ref().map(|term| self.lane(term, lane));
                self.choose(category, own)
            };
            let lanes = (0..width(&terms)).map(lane).collect();
            return self.combine(lanes);
        }
        let (kind, [a, b, yes, no]) = (Kind::Floats(width(&terms)), terms);
        let [yes, no] = [yes, no].map(|term| self.convert(term, kind));
        self.node(
            category,
            kind,
            [("value1", a), ("value2", b), ("in1", yes), ("in2", no)],
        )
    }

    /// Moves the origin of UVs between the top and the bottom.
    pub fn flip(&mut self, uv: &Term) -> Term {
        if let Some(known) = self.flipped.get(uv) {
            return known.clone();
        }
        let flipped = self.affine(uv, Value::Float2([1.0, -1.0]), Value::Float2([0.0, 1.0]));
        self.flipped.insert(flipped.clone(), uv.clone());
        flipped
    }

    /// Writes the graph, and gives what its outputs have lost.
    pub fn write(
        &self,
        name: &str,
        outputs: &[(&'static str, Term)],
        xml: &mut String,
    ) -> BTreeSet<&str> {
        let (mut is_live, mut read) = (vec![false; self.nodes.len()], BTreeSet::new());
        let mut pending = Vec::from_iter(outputs.iter().map(|own| &own.1));
        while let Some(term) = pending.pop() {
            match term {
                &Term::Node(_, at, _) if !std::mem::replace(&mut is_live[at], true) => {
                    pending.extend(self.nodes[at].inputs.iter().map(|own| &own.1));
                }
                Term::Interface(_, name) => drop(read.insert(name)),
                _ => {}
            }
        }
        let live = || self.nodes.iter().enumerate().filter(|&(at, _)| is_live[at]);
        let names: HashMap<_, _> = (live().zip(1..))
            .map(|((at, own), number)| (at, format!("_{}{number}", own.category)))
            .collect();
        let name_of = |at: usize| names[&at].clone();
        *xml += &format!("  <nodegraph name=\"{name}\">\n");
        for (name, value, attributes) in &self.interface {
            if value.lanes().is_some() || read.contains(name) {
                *xml += &format!(
                    "    <input name=\"{name}\" {}{attributes} />\n",
                    source(value, name_of)
                );
            }
        }
        for (
            at,
            Element {
                category,
                kind,
                inputs,
                ..
            },
        ) in live()
        {
            *xml += &format!(
                "    <{category} name=\"{}\" type=\"{}\">\n",
                names[&at],
                kind.name()
            );
            for (name, term) in inputs {
                *xml += &format!(
                    "      <input name=\"{name}\" {} />\n",
                    source(term, name_of)
                );
            }
            *xml += &format!("    </{category}>\n");
        }
        for (name, term) in outputs {
            *xml += &format!(
                "    <output name=\"_{name}\" {} />\n",
                source(term, name_of)
            );
        }
        *xml += "  </nodegraph>\n";
        live().filter_map(|(_, own)| own.loss.as_deref()).collect()
    }
}

/// The attributes that give a port its type and its value or connection.
pub(super) fn source(term: &Term, name_of: impl Fn(usize) -> String) -> String {
    let source = match term {
        Term::Absent => "value=\"\"".into(),
        Term::Number(BOOLEAN, [bits, ..]) => format!("value=\"{}\"", *bits != 0),
        Term::Number(kind, bits) => {
            let lanes = bits[..kind.width()]
                .iter()
                .map(|&bits| spelled(f32::from_bits(bits)));
            format!("value=\"{}\"", Vec::from_iter(lanes).join(", "))
        }
        Term::Text(_, text) => format!("value=\"{}\"", escaped(text)),
        Term::Interface(_, name) => format!("interfacename=\"{name}\""),
        Term::Node(_, at, None) => format!("nodename=\"{}\"", name_of(*at)),
        Term::Node(_, at, Some(output)) => {
            format!("nodename=\"{}\" output=\"{output}\"", name_of(*at))
        }
    };
    format!("type=\"{}\" {source}", term.kind().name())
}

/// MaterialX reads only finite numbers.
pub(super) fn spelled(x: f32) -> String {
    match x.clamp(-1e38, 1e38) {
        x if !x.is_normal() => "0".into(),
        x if (1e-6..1e10).contains(&x.abs()) => x.to_string(),
        x => format!("{x:e}"),
    }
}
