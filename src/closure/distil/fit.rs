//! Solving for the outputs, from the top layer down. Each layer is given the light of its lobes,
//! and the base colour comes last, so that it makes up for what the others take or cannot hold.

use std::f32::consts::FRAC_PI_2;

use super::albedo::{self, CLEAR, FACING, GRAZING, LEAST};
use super::sums::{Term, gathered, mean, rounded, settled};
use super::tally::{Body, Boundary, Highlight, Tally, largest};
use crate::closure::algebra::Algebra;
use crate::closure::fresnel::reflectance;
use crate::dag::Expr;
use crate::material::{DEFAULT_REFLECTANCE, Output};
use crate::op::Op;
use crate::op::closure::Facets;

/// The say that refraction has in the roughness. Any highlight outweighs it.
const REFRACTION_WEIGHT: f32 = 1e-3;

struct Fit<'t, 'b> {
    tally: &'t Tally<'b>,
    written: Vec<(Output, Expr<'b>)>,
    /// What the layers so far leave of the light.
    left: Expr<'b>,
    /// The albedo that they could not hold.
    spare: Expr<'b>,
}

/// Every output but the emission.
pub(super) fn outputs<'b>(tally: &Tally<'b>, alpha: Expr<'b>) -> Vec<(Output, Expr<'b>)> {
    let mut fit = Fit {
        tally,
        written: Vec::new(),
        left: alpha.literal(1.0),
        spare: alpha.literal(0.0),
    };
    fit.coat();
    fit.sheen();
    fit.facets();
    fit.film();
    let color = fit.base().widen(crate::Type::Float3);
    fit.written.push((Output::BaseColor, color.extend(alpha)));
    fit.written
}

impl<'b> Highlight<'b> {
    fn albedo(&self) -> Expr<'b> {
        albedo::of_facets(self.boundary.facing, self.boundary.grazing).times(self.amount)
    }

    /// Its say in what all highlights must share.
    fn weight(&self) -> Expr<'b> {
        self.albedo().mean()
    }
}

impl<'b> Fit<'_, 'b> {
    fn literal(&self, x: f32) -> Expr<'b> {
        self.tally.builder.constant(x)
    }

    fn sum(&self, terms: impl IntoIterator<Item = Expr<'b>>) -> Expr<'b> {
        terms.into_iter().fold(self.literal(0.0), Expr::plus)
    }

    /// Leaves out a constant that only rounding parts from the default, so that it adds no layer.
    fn write(&mut self, output: Output, value: Expr<'b>) {
        let default = output.default_value().lanes();
        let is_near = |(x, default): (f32, f32)| (x - default).abs() < 1e-5;
        let known = settled(value.widen(output.ty())).value();
        if !known.is_some_and(|x| x.components().zip(default).all(is_near)) {
            self.written.push((output, value));
        }
    }

    /// Writes a direction that is given in world space.
    fn write_normal(&mut self, output: Output, normals: &[Term<'b>]) {
        let of_mesh = self.tally.builder.input(Op::Normal);
        if let Some(normal) = mean(normals).filter(|&normal| normal != of_mesh) {
            self.write(output, to_tangent_space(normal.normalize()));
        }
    }

    fn coat(&mut self) {
        let coats = &self.tally.coats;
        let each = |of: fn(&Boundary<'b>) -> Expr<'b>| {
            Vec::from_iter(coats.iter().map(|coat| (coat.weight(), of(&coat.boundary))))
        };
        let Some(roughness) = mean(&each(|coat| isotropic(coat.facets.roughness))) else {
            return;
        };
        self.write(Output::ClearcoatRoughness, roughness);
        self.write_normal(Output::ClearcoatNormal, &each(|coat| coat.facets.normal));
        let amount = self.sum(coats.iter().map(|coat| {
            let own = albedo::of_facets(coat.boundary.facing, coat.boundary.grazing);
            coat.amount.times(rounded(own / CLEAR))
        }));
        let weight = amount.mean().saturate();
        self.write(Output::Clearcoat, weight);
        self.left = 1.0 - weight * CLEAR;
        if amount != weight {
            self.spare = (amount - weight) * CLEAR;
        }
    }

    fn sheen(&mut self) {
        let lobes = &self.tally.sheen;
        let alphas = Vec::from_iter(lobes.iter().map(|lobe| (lobe.albedo.mean(), lobe.alpha)));
        let Some(alpha) = mean(&alphas) else {
            return;
        };
        let white = albedo::of_sheen(alpha);
        let wanted = self.sum(lobes.iter().map(|lobe| lobe.albedo));
        let color = (wanted / self.left.times(white)).saturate();
        self.write(Output::SheenColor, color);
        self.write(Output::SheenRoughness, alpha.sqrt());
        self.spare = (self.spare).plus(wanted - color * self.left.times(white));
        self.left = self.left.times(1.0 - largest(color) * white);
    }

    /// The boundaries of the base, each with its say.
    fn boundaries(&self) -> Vec<(Expr<'b>, Boundary<'b>)> {
        let tally = self.tally;
        let highlights = tally.metals.iter().chain(&tally.specular);
        let reflected = highlights.map(|lobe| (lobe.weight(), lobe.boundary));
        let refracted = (tally.glass.iter())
            .map(|&(body, boundary)| (body.amount.mean() * REFRACTION_WEIGHT, boundary));
        reflected.chain(refracted).collect()
    }

    /// The normal, the roughness and its anisotropy.
    fn facets(&mut self) {
        let (tally, boundaries) = (self.tally, self.boundaries());
        let facets = Vec::from_iter(boundaries.iter().map(|&(say, own)| (say, own.facets)));
        let bodies = tally.bodies().map(|x| (albedo_of(x).mean(), x.normal));
        let sheen = tally.sheen.iter().map(|x| (x.albedo.mean(), x.normal));
        let normals = facets.iter().map(|&(say, own)| (say, own.normal));
        let normals = Vec::from_iter(normals.chain(bodies).chain(sheen));
        self.write_normal(Output::Normal, &normals);

        let roughness = |lane| {
            let each = (facets.iter()).map(|&(say, own)| (say, perceptual(own.roughness, lane)));
            mean(&Vec::from_iter(each))
        };
        let (Some(along), Some(across)) = (roughness(0), roughness(1)) else {
            return self.write(Output::Roughness, self.literal(1.0));
        };
        let stretches = Vec::from_iter(facets.iter().map(|&(say, own)| (say, Stretch::of(own))));
        let mut angles = stretches.iter().filter_map(|&(_, own)| Some(own?.angle));
        let first = angles.next();
        let (narrow, wide, angle) = if angles.any(|angle| Some(angle) != first) {
            let none = tally.builder.constant([0.0; 2]);
            let arrows =
                (stretches.iter()).map(|&(say, own)| (say, own.map_or(none, Stretch::arrow)));
            let arrow = mean(&Vec::from_iter(arrows)).unwrap_or(none);
            let (middle, half) = ((along + across) * 0.5, arrow.length() * 0.5);
            // A shader's `atan2` is undefined at the origin.
            let angle = arrow.lane(1).atan2(arrow.lane(0) + 1e-12) * 0.5;
            (middle - half, middle + half, angle)
        } else if along == across {
            return self.write(Output::Roughness, along);
        } else {
            let turn = along.if_less(across, FRAC_PI_2, 0.0);
            let angle = first.map_or(turn, |angle| angle.plus(turn));
            (along.min(across), along.max(across), angle)
        };
        // Our anisotropy only widens, so our roughness is that of the narrow way.
        let room = (1.0 - narrow.square()).max(LEAST);
        let strength = ((wide.square() - narrow.square()) / room).saturate();
        self.write(Output::Roughness, narrow);
        self.write(Output::AnisotropyStrength, strength.sqrt());
        self.write(Output::AnisotropyRotation, angle);
    }

    fn film(&mut self) {
        let highlights = || self.tally.metals.iter().chain(&self.tally.specular);
        let is_filmed = |lobe: &&Highlight<'b>| {
            let facets = lobe.boundary.facets;
            let inputs = [facets.thinfilm_weight, facets.thinfilm_thickness];
            !inputs.into_iter().any(|x| settled(x).is_all(0.0))
        };
        let films = Vec::from_iter(highlights().filter(is_filmed).map(|lobe| {
            let (own, facets) = (lobe.boundary, lobe.boundary.facets);
            let strength = match own.ior {
                Some(ior) => albedo::film_contrast(facets.thinfilm_ior, ior),
                None if own.is_conductor => self.literal(albedo::FILM_ON_CONDUCTOR),
                None => self.literal(1.0),
            };
            let share = facets.thinfilm_weight * facets.thinfilm_thickness.sign().saturate();
            (lobe.weight() * share * strength, facets)
        }));
        let thickness = Vec::from_iter(films.iter().map(|&(say, x)| (say, x.thinfilm_thickness)));
        let ior = Vec::from_iter(films.iter().map(|&(say, x)| (say, x.thinfilm_ior)));
        let (Some(thickness), Some(ior)) = (mean(&thickness), mean(&ior)) else {
            return;
        };
        // No output dims the surface's own film, so a dim lobe gets less of one.
        let present = self.sum(highlights().map(|lobe| lobe.cover.mean()));
        let share = self.sum(films.iter().map(|film| film.0))
            / self.sum(highlights().map(Highlight::weight)).max(LEAST);
        self.write(Output::Iridescence, share * present.saturate());
        self.write(Output::IridescenceThickness, thickness);
        self.write(Output::IridescenceIor, ior);
    }

    /// Writes all that shares the base colour, and gives that.
    fn base(&mut self) -> Expr<'b> {
        let tally = self.tally;
        let metallic = self.metallic();
        let dielectric = settled(1.0 - metallic);
        let reflectance = self.ior();
        let [facing, grazing] = self.specular(dielectric, reflectance);
        let transmission = self.transmission();

        // The albedo of the surface is linear in the base colour.
        let below = 1.0 - albedo::of_facets(facing.mean(), grazing);
        let refracted = albedo::of_facets(reflectance, self.literal(1.0)).times(transmission);
        let body = dielectric.times(settled(below * (1.0 - refracted)));
        let slope = (self.left.times(metallic * FACING + body)).max(1e-3);

        let mut terms = Vec::from_iter(tally.bodies().map(|body| (body.amount, body.color)));
        let mut spare = self.spare;
        if !tally.metals.is_empty() {
            terms.extend((tally.metals.iter()).map(|x| (x.amount * FACING, x.boundary.facing)));
            let highlights = tally.metals.iter().chain(&tally.specular);
            let wanted = self.sum(highlights.map(|x| x.boundary.grazing.times(x.amount)));
            let given = self.left.times(metallic.plus(dielectric.times(grazing)));
            spare = spare.plus((wanted - given) * GRAZING);
        }
        let scaled = |(amount, color): Term<'b>| color.times(rounded(amount / slope));
        let mut color = self.sum(gathered(&terms).into_iter().map(scaled));
        let spare = rounded(spare);
        if !spare.is_all(0.0) {
            color = (color + spare / slope).max(0.0);
        }
        // Added lobes can ask for more than white, and so does glass, whose facets count twice.
        if terms.len() > 1 || !tally.glass.is_empty() {
            color = color.min(1.0);
        }
        self.diffuse_transmission(color);
        color
    }

    /// The metals' share of the light that takes the base colour.
    fn metallic(&mut self) -> Expr<'b> {
        let tally = self.tally;
        let metals = Vec::from_iter(tally.metals.iter().map(|x| (x.cover, x.boundary.facing)));
        let bodies = Vec::from_iter(tally.bodies().map(|x| (x.cover, x.color)));
        let metallic = self.share(&metals, &bodies);
        self.write(Output::Metallic, metallic);
        metallic
    }

    fn transmission(&mut self) -> Expr<'b> {
        let tally = self.tally;
        let glass = Vec::from_iter(tally.glass.iter().map(|(x, _)| (x.cover, x.color)));
        let others = tally.diffuse.iter().chain(&tally.translucent);
        let share = self.share(&glass, &Vec::from_iter(others.map(|x| (x.cover, x.color))));
        if !glass.is_empty() {
            self.write(Output::Transmission, share);
            self.write(Output::Thickness, self.literal(1.0));
        }
        share
    }

    fn diffuse_transmission(&mut self, color: Expr<'b>) {
        if self.tally.translucent.is_empty() {
            return;
        }
        let [front, back] = [&self.tally.diffuse, &self.tally.translucent]
            .map(|bodies| self.sum(bodies.iter().copied().map(albedo_of)));
        let shares = match front.is_all(0.0) {
            true => self.literal(1.0),
            false => back / (front + back).max(LEAST),
        };
        let share = back.mean() / front.plus(back).mean().max(LEAST);
        self.write(Output::DiffuseTransmission, share);
        let tint = color.times(shares) / share.max(LEAST);
        self.write(Output::DiffuseTransmissionColor, tint);
    }

    /// The share of the light that `some` have among all. Both are factors with their colours.
    fn share(&self, some: &[Term<'b>], others: &[Term<'b>]) -> Expr<'b> {
        if some.is_empty() || others.is_empty() {
            return self.literal(f32::from(!some.is_empty()));
        }
        let is_like_first = |term: &Term<'b>| term.0.ty().width() == 1 && term.1 == some[0].1;
        let color_cancels = some.iter().chain(others).all(is_like_first);
        let light = |&(factor, color): &Term<'b>| match color_cancels {
            true => factor,
            false => factor.times(color.max(albedo::DARKEST)).mean(),
        };
        let [some, others] = [some, others].map(|terms| self.sum(terms.iter().map(light)));
        (some / (some + others).max(1e-12)).saturate()
    }

    /// Writes the index of refraction, and gives its reflectance.
    fn ior(&mut self) -> Expr<'b> {
        let tally = self.tally;
        let reflected = (tally.specular.iter()).map(|x| (x.weight(), x.boundary.ior));
        let refracted = (tally.glass.iter()).map(|(x, own)| (x.amount.mean(), own.ior));
        let indices = reflected.chain(refracted);
        let indices = Vec::from_iter(indices.filter_map(|(say, ior)| Some((say, ior?))));
        let Some(ior) = mean(&indices) else {
            return self.literal(DEFAULT_REFLECTANCE);
        };
        self.write(Output::Ior, ior);
        reflectance(ior)
    }

    /// Writes the specular layer, and gives its reflectance at normal incidence and at the horizon.
    fn specular(&mut self, dielectric: Expr<'b>, reflectance: Expr<'b>) -> [Expr<'b>; 2] {
        let (lobes, zero) = (&self.tally.specular, self.literal(0.0));
        if lobes.is_empty() {
            if !dielectric.is_all(0.0) {
                self.write(Output::Specular, zero);
            }
            return [zero; 2];
        }
        let room = self.left.times(dielectric).max(LEAST);
        let total = |of: &dyn Fn(&Boundary<'b>) -> Expr<'b>| {
            let terms = lobes.iter().map(|x| of(&x.boundary).times(x.amount));
            rounded(self.sum(terms) / room)
        };
        let mut strength = total(&|own| own.grazing).mean();
        // Schlick's lobe can be brighter at normal incidence than at the horizon. Ours cannot.
        if lobes.iter().any(|lobe| lobe.boundary.ior.is_none()) {
            strength = strength.max(largest(total(&|own| own.facing)));
        }
        let strength = strength.saturate();
        let divisor = reflectance.max(LEAST);
        let relative = total(&|own| own.facing.max(LEAST) / divisor);
        let color = match relative == strength {
            true => self.literal(1.0),
            false => relative.max(LEAST) / strength.max(LEAST),
        };
        self.write(Output::Specular, strength);
        self.write(Output::SpecularColor, color);
        let facing = reflectance.times(color).min(1.0).times(strength);
        [facing, strength]
    }
}

/// How much rougher a lobe is along its tangent than across it.
#[derive(Clone, Copy)]
struct Stretch<'b> {
    amount: Expr<'b>,
    /// Of that tangent, from the mesh's.
    angle: Expr<'b>,
}

impl<'b> Stretch<'b> {
    /// `None` if the lobe is isotropic.
    fn of(facets: Facets<Expr<'b>>) -> Option<Stretch<'b>> {
        let [along, across] = [0, 1].map(|lane| perceptual(facets.roughness, lane));
        let amount = (along != across).then(|| along - across);
        let amount = amount.filter(|&amount| !settled(amount).is_all(0.0))?;
        let of_mesh = amount.builder().input(Op::Tangent).swizzle("xyz");
        let start = (facets.tangent != of_mesh).then(|| to_tangent_space(facets.tangent));
        let start = start.map_or(amount.literal(0.0), |x| x.lane(1).atan2(x.lane(0)));
        let angle = start.plus(facets.rotation);
        Some(Stretch { amount, angle })
    }

    /// A form that can be averaged. It has twice the angle, since half a turn changes nothing and a
    /// quarter swaps the two ways.
    fn arrow(self) -> Expr<'b> {
        let twice = self.angle * 2.0;
        twice.cos().extend(twice.sin()) * self.amount
    }
}

fn albedo_of(body: Body<'_>) -> Expr<'_> {
    body.color.times(body.amount)
}

/// The perceptual roughness of one of two widths.
fn perceptual(widths: Expr<'_>, lane: usize) -> Expr<'_> {
    let alpha = match settled(widths).narrowed() {
        both if both.ty().width() == 1 => both,
        widths => widths.lane(lane),
    };
    alpha.saturate().sqrt()
}

fn isotropic(widths: Expr<'_>) -> Expr<'_> {
    match [0, 1].map(|lane| perceptual(widths, lane)) {
        [along, across] if along == across => along,
        [along, across] => (along * across).sqrt(),
    }
}

fn to_tangent_space(direction: Expr<'_>) -> Expr<'_> {
    let builder = direction.builder();
    let [normal, tangent] = [Op::Normal, Op::Tangent].map(|op| builder.input(op));
    builder.apply(Op::WorldToTangent, &[direction, normal, tangent])
}
