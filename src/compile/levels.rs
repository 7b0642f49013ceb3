//! Levels of detail. A chain of them is one material, whose static switches each have a footprint,
//! so each level is a variant and all share their parameters.

use std::collections::BTreeMap;

use crate::closure::output_of;
use crate::dag::{Builder, Dag, Expr, Parts};
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::limits;
use crate::material::{Output, Parameter, ParameterKind, Port};

impl Dag {
    /// This material joined with coarser versions of it, each with the footprint from which it
    /// serves. They stand behind the static switches `level_1`, `level_2` and so on, which
    /// [`Instance::set_footprint`](crate::Instance::set_footprint) sets. Parameters of one name are one.
    ///
    /// ```
    /// use matdag::{Dag, Instance, Op, Output, Properties};
    ///
    /// let fine = Dag::build(Properties::new("rust"), |b| {
    ///     b.surface([(Output::Roughness, b.apply(Op::Perlin3d, &[b.input(Op::Position)]))])
    /// })?;
    /// let plain = Dag::build(Properties::new("rust"), |b| b.surface([]))?;
    /// let chain = fine.with_levels(&[(0.01, &plain)])?;
    /// let mut rust = Instance::new(matdag::compile(&chain, &Default::default())?);
    /// rust.set_footprint(0.05);
    /// assert_eq!(rust.shader().estimates().instructions, 0);
    /// # Ok::<(), matdag::Error>(())
    /// ```
    pub fn with_levels(&self, coarser: &[(f32, &Dag)]) -> Result<Dag, Error> {
        if coarser.is_empty() {
            return Ok(self.clone());
        }
        self.check_levels(coarser)?;
        let mut options = self.options().clone();
        options.provenance = false;
        let builder = Builder::new(&options);
        let mut declared: BTreeMap<&str, Expr<'_>> = BTreeMap::new();
        let mut roots = Vec::new();
        for dag in [self]
            .into_iter()
            .chain(coarser.iter().map(|level| level.1))
        {
            let mut parameters = Vec::new();
            for own in dag.parameters() {
                let known = declared.entry(&own.name);
                parameters.push(*known.or_insert_with(|| builder.declare(own.clone())));
            }
            roots.push(builder.copy_onto(dag, dag.root().id(), &parameters, |_, _| None));
        }
        let mut root = roots[0];
        for (number, (&(footprint, _), &level)) in (1..).zip(coarser.iter().zip(&roots[1..])) {
            let kind = ParameterKind::StaticSwitch {
                default: false,
                reason: None,
            };
            let switch = builder.declare(Parameter {
                footprint: Some(footprint),
                ..Parameter::new(format!("level_{number}"), kind)
            });
            root = either(switch, level, root);
        }
        let (root, mut properties) = (root.id(), self.properties().clone());
        // Settings that skip a level can give the same values in another list.
        let variants = u64::from(properties.permutation_budget.unwrap_or(1)) << coarser.len();
        properties.permutation_budget = Some(variants.min(limits::VARIANTS as u64) as u32);
        builder.finish(root, properties)
    }

    fn check_levels(&self, coarser: &[(f32, &Dag)]) -> Result<(), Diagnostic> {
        let outline = |dag: &Dag| {
            let ports = dag
                .ports()
                .map(|(port, _)| port)
                .filter(|&port| !is_offset(port));
            let custom = dag
                .custom_outputs()
                .map(|(name, id)| (name.to_owned(), dag.node(id).ty()));
            (
                dag.shading_model(),
                Vec::from_iter(ports),
                Vec::from_iter(custom),
            )
        };
        let footprints = coarser.iter().map(|level| level.0);
        let message = if coarser.len() >= limits::LEVELS {
            format!("a material has at most {} levels", limits::LEVELS)
        } else if self.parameters().iter().any(|own| own.footprint.is_some()) {
            "the material has levels already".into()
        } else if !footprints.clone().all(|x| x.is_finite() && x > 0.0) || !footprints.is_sorted() {
            "the footprints of levels must be above 0, and rise".into()
        } else if self.shading_model().is_none()
            || coarser.iter().any(|x| outline(x.1) != outline(self))
        {
            "levels must be materials with the same shading model, closures and custom outputs"
                .into()
        } else {
            return Ok(());
        };
        Err(Diagnostic::error(Code::InvalidValue, message))
    }
}

/// An offset that is zero is no port.
fn is_offset(port: Port) -> bool {
    matches!(port, Port::PositionOffset | Port::DepthOffset)
}

/// The root that is `on` where `switch` holds, and else `off`.
fn either<'b>(switch: Expr<'b>, on: Expr<'b>, off: Expr<'b>) -> Expr<'b> {
    let builder = switch.builder();
    let (on, mut parts) = (Parts::of(on), Parts::of(off));
    let pick = |on: Option<Expr<'b>>, off: Option<Expr<'b>>, default: &dyn Fn() -> Expr<'b>| {
        let (on, off) = on
            .or(off)
            .map(|_| (on.unwrap_or_else(default), off.unwrap_or_else(default)))?;
        Some(if on == off {
            on
        } else {
            switch.select(on, off)
        })
    };
    let outputs = Output::ALL.iter().filter_map(|&output| {
        let [on, off] = [on.surface, parts.surface].map(|surface| output_of(surface, output));
        Some((
            output,
            pick(on, off, &|| builder.constant(output.default_value()))?,
        ))
    });
    parts.surface = builder.conformed_surface(Vec::from_iter(outputs));
    for &port in Port::ALL {
        parts[port] = pick(on[port], parts[port], &|| {
            builder.constant(0.0).widen(port.ty())
        });
    }
    for (off, &on) in parts.custom_outputs.iter_mut().zip(&on.custom_outputs) {
        *off = switch.select(on, *off);
    }
    parts.join()
}
