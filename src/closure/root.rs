//! Distilling and lowering a whole material.

use super::{Closures, distil, lower, of_surface};
use crate::dag::{Builder, Dag, Expr, Parts};
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::material::{BlendMode, Domain, Output, Port, Properties};
use crate::value::Type;

impl Port {
    /// The ports that [`Dag::lower`] gives a material.
    pub const TERMS: [Port; 5] = [
        Port::Direct,
        Port::Ambient,
        Port::Transmitted,
        Port::Emitted,
        Port::Opacity,
    ];
}

impl<'b> Closures<'b> {
    /// The closures of a material. Its fixed surface stands in for those that it lacks, and if it is
    /// masked, each point is either there or not.
    pub fn of_material(parts: &Parts<'b>, properties: &Properties) -> Closures<'b> {
        let (surface, builder) = (parts.surface, parts.surface.builder());
        let fixed = std::cell::LazyCell::new(|| of_surface(surface));
        let mut opacity = parts[Port::Opacity].unwrap_or_else(|| match properties.blend_mode {
            BlendMode::Opaque => builder.constant(1.0),
            _ => fixed.opacity,
        });
        if properties.blend_mode == BlendMode::Masked {
            let cutoff = parts[Port::AlphaCutoff];
            opacity =
                opacity.step(cutoff.unwrap_or_else(|| builder.constant(properties.alpha_cutoff)));
        }
        Closures {
            bsdf: parts[Port::Bsdf].unwrap_or_else(|| fixed.bsdf),
            edf: parts[Port::Edf].unwrap_or_else(|| fixed.edf),
            opacity,
        }
    }

    /// The answers to one light and to the environment, what is seen through the surface, and the emission.
    pub fn terms(self) -> [Expr<'b>; 4] {
        let [direct, ambient, transmitted] = lower::response(self.bsdf);
        [direct, ambient, transmitted, lower::radiance(self.edf)]
            .map(|term| term.widen(Type::Float3))
    }

    /// The root of a material that has these closures beside its fixed surface.
    pub fn beside(self, surface: Expr<'b>) -> Expr<'b> {
        let ports = [
            (Port::Bsdf, self.bsdf),
            (Port::Edf, self.edf),
            (Port::Opacity, self.opacity),
        ];
        let builder = surface.builder();
        builder.attributed_to(surface, || builder.material(surface, ports, []))
    }
}

impl Builder {
    /// [`Builder::material`] on a surface whose other outputs are distilled from the closures among
    /// `ports`, as those of a graph asset are.
    ///
    /// ```
    /// use matdag::dag::NodeKind;
    /// use matdag::{Closure, Dag, Output, Port, Properties};
    ///
    /// let dag = Dag::build(Properties::new("gold"), |b| {
    ///     b.distilled_material(vec![], vec![(Port::Bsdf, b.closure(Closure::Conductor, &[]))], vec![])
    /// })?;
    /// let metallic = dag.node(dag.output(Output::Metallic).unwrap());
    /// assert_eq!(metallic.kind(), NodeKind::Constant(1.0.into()));
    /// # Ok::<(), matdag::Error>(())
    /// ```
    pub fn distilled_material<'b>(
        &'b self,
        outputs: Vec<(Output, Expr<'b>)>,
        ports: Vec<(Port, Expr<'b>)>,
        custom_outputs: Vec<(&str, Expr<'b>)>,
    ) -> Expr<'b> {
        for &(port, value) in &ports {
            if value.widen(port.ty()).ty() != port.ty() {
                let message = format!("`{port}` must be {}, not {}", port.ty(), value.ty());
                return self.fail(Diagnostic::error(Code::TypeMismatch, message));
            }
        }
        let mut implied = implied_outputs(self, &ports);
        implied.retain(|&(output, _)| outputs.iter().all(|&(own, _)| own != output));
        let surface = self.surface(outputs.into_iter().chain(implied));
        match ports.is_empty() && custom_outputs.is_empty() {
            true => surface,
            false => self.material(surface, ports, custom_outputs),
        }
    }
}

/// The outputs of the fixed surface that stand for the closures among `ports`.
fn implied_outputs<'b>(
    builder: &'b Builder,
    ports: &[(Port, Expr<'b>)],
) -> Vec<(Output, Expr<'b>)> {
    let find = |port| ports.iter().find(|own| own.0 == port).map(|own| own.1);
    let edf = find(Port::Edf);
    let Some(bsdf) = find(Port::Bsdf) else {
        return Vec::from_iter(edf.map(|edf| (Output::Emissive, lower::radiance(edf))));
    };
    let surface = distil(Closures {
        bsdf,
        edf: edf.unwrap_or_else(|| builder.empty(Port::Edf.ty())),
        opacity: find(Port::Opacity).unwrap_or_else(|| builder.constant(1.0)),
    });
    let outputs = surface.op().into_iter().flat_map(|op| op.outputs());
    outputs.zip(surface.arguments()).collect()
}

impl Dag {
    /// The material with its own lighting: [`Port::TERMS`] take the place of its closures. For
    /// what it has no closure, its fixed surface is lit.
    ///
    /// ```
    /// use matdag::{Closure, Dag, Port, Properties};
    ///
    /// let dag = Dag::build(Properties::new("chalk"), |b| {
    ///     b.material(b.surface([]), [(Port::Bsdf, b.closure(Closure::OrenNayar, &[]))], [])
    /// })?;
    /// let lit = dag.lower()?;
    /// assert!(lit.port(Port::Direct).is_some() && lit.port(Port::Bsdf).is_none());
    /// # Ok::<(), matdag::Error>(())
    /// ```
    pub fn lower(&self) -> Result<Dag, Error> {
        if self.domain() != Domain::Surface {
            let message = "only a material answers light, and this is a value";
            return Err(Diagnostic::error(Code::TypeMismatch, message).into());
        }
        if self.port(Port::Direct).is_some() {
            return Ok(self.clone());
        }
        let builder = Builder::new(self.options());
        let root = builder.copy(self, self.root().id(), |_, _| None);
        // Below a lobe's arithmetic the optimiser dares much less than below the lobe.
        let root = builder.improved(root, self.properties().blend_mode);
        let root = with_terms(root, self.properties()).id();
        builder.finish(root, self.properties().clone())
    }
}

fn with_terms<'b>(root: Expr<'b>, properties: &Properties) -> Expr<'b> {
    let (builder, mut parts) = (root.builder(), Parts::of(root));
    let closures = Closures::of_material(&parts, properties);
    let bsdf = parts[Port::Bsdf].take();
    parts[Port::Edf] = None;
    let [direct, mut ambient, transmitted, emitted] = closures.terms();
    // No closure stands for occlusion, so it belongs to the fixed surface's lighting alone.
    if let (None, Some(open)) = (
        bsdf,
        super::fixed::output_of(parts.surface, Output::AmbientOcclusion),
    ) {
        ambient = ambient * open;
    }
    let terms = [direct, ambient, transmitted, emitted, closures.opacity];
    builder.material(parts.join(), Port::TERMS.into_iter().zip(terms), [])
}
