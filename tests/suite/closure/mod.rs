//! Closures: their rules, what each lobe does with light, and the formats that write them.

mod distilling;
mod formats;
mod lobes;
mod lowering;
mod rules;
mod surface_error;

use matdag::backend::cpu::{Evaluator, Point};
use matdag::{BuildOptions, Builder, Dag, Expr, Port, Properties, Source, Type, ir};

/// What `eval --shade` prints for a point.
#[derive(Clone, Copy, Debug)]
struct Shaded([f32; 13]);

impl Shaded {
    fn direct(&self) -> &[f32] {
        &self.0[0..3]
    }

    fn ambient(&self) -> &[f32] {
        &self.0[3..6]
    }

    fn transmitted(&self) -> &[f32] {
        &self.0[6..9]
    }

    fn emitted(&self) -> &[f32] {
        &self.0[9..12]
    }

    fn opacity(&self) -> f32 {
        self.0[12]
    }
}

fn shade_all(dag: &Dag, points: &[Point]) -> Vec<Shaded> {
    let program = ir::linearize(&dag.lower().unwrap());
    let values = Evaluator::new(&program).evaluate(points);
    let places = Port::TERMS.map(|term| {
        program
            .result_names()
            .position(|name| name == term.name())
            .unwrap()
    });
    let numbers = |point| {
        let all = Vec::from_iter(values.at(point));
        Vec::from_iter(places.iter().flat_map(|&at| all[at].components()))
    };
    Vec::from_iter((0..points.len()).map(|point| Shaded(numbers(point).try_into().unwrap())))
}

fn shade(dag: &Dag, point: Point) -> Shaded {
    shade_all(dag, &[point])[0]
}

/// A point that faces +z, with the view and the light at these degrees from there towards +x.
fn seen(view: f32, light: f32) -> Point {
    let direction = |degrees: f32| [degrees.to_radians().sin(), 0.0, degrees.to_radians().cos()];
    let mut point = Point::default();
    (point.view, point.light) = (direction(view), direction(light));
    point
}

/// The material of one BSDF or EDF.
fn material_with(options: &BuildOptions, closure: impl FnOnce(&Builder) -> Expr<'_>) -> Dag {
    let dag = Dag::build_with(Properties::default(), options, |b| {
        let closure = closure(b);
        let port = if closure.ty() == Type::Edf {
            Port::Edf
        } else {
            Port::Bsdf
        };
        b.material(b.surface([]), [(port, closure)], [])
    });
    dag.unwrap()
}

fn asset(members: &str) -> Result<Dag, matdag::Error> {
    let source = Source::from_text("a.json", format!(r#"{{ "version": 1, {members} }}"#));
    Ok(matdag::import(&source, &Default::default())?.dag)
}

/// The material of a BSDF in the expression language of assets.
fn of_formula(bsdf: &str) -> Dag {
    asset(&format!(
        r#""outputs": {{ "bsdf": {{ "expr": "{bsdf}" }} }}"#
    ))
    .unwrap()
}
