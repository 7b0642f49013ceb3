//! Seeded materials that aim at what WGSL compilers refuse or disagree on. Each trap maps a float
//! of everyday size smoothly to another, so a GPU has no excuse to differ from the CPU.

use fastrand::Rng;
use matdag::{
    BlendMode, BuildOptions, Builder, Dag, Expr, Op, Output, Parameter, ParameterKind, Properties,
    Sampler, Texture, Type, Value,
};

const NAMES: [&str; 16] = [
    "",
    "filter",
    "target",
    "type",
    "sin",
    "pow",
    "in",
    "surface",
    "u0",
    "v1",
    "material_uniforms",
    "MaterialInput",
    "__x",
    "粗さ",
    "a */ b\\",
    "line\nbreak\u{85}\u{2028}\0",
];

struct Maker<'b> {
    b: &'b Builder,
    rng: Rng,
    names: Vec<String>,
    conditions: Vec<Expr<'b>>,
    /// Earlier results, for arms to share.
    values: Vec<Expr<'b>>,
    has_static_switches: bool,
}

type Trap = for<'b> fn(&mut Maker<'b>, Expr<'b>) -> Expr<'b>;

const TRAPS: [Trap; 14] = [
    |m, x| m.never().select(m.refused_constant(), x),
    |m, x| m.never().select(m.refused_literal(x), x),
    |m, x| x - m.operand(-1.0),
    |m, x| {
        let (low, high) = m.choose(&[(0.25, 0.75), (2.0, -1.0), (-3.0, -3.0), (9.0, 9.0)]);
        x.sin().smoothstep(m.operand(low), m.operand(high))
    },
    |m, x| x.clamp(m.operand(1.0), m.operand(0.0)) + x,
    |m, x| {
        let (base, exponent) = m.choose(&[
            (-2.0, 2.0),
            (-1.5, 3.0),
            (-2.0, -1.0),
            (-2.0, 0.0),
            (0.0, 0.0),
            (0.0, 2.5),
            (0.0, 3.0),
        ]);
        x + m.operand(base).pow(m.operand(exponent))
    },
    |m, x| {
        let op = m.choose(&[
            Op::Round,
            Op::Fract,
            Op::Sign,
            Op::Floor,
            Op::Ceil,
            Op::Trunc,
        ]);
        let awkward = m.choose(&[0.0, 0.5, 2.5, -2.5, -0.25]);
        x + m.b.apply(op, &[m.operand(awkward)]) + m.operand(awkward).modulo(m.operand(-0.75))
    },
    |m, x| {
        let (rise, run) = m.choose(&[(0.0, 0.0), (-0.0, 2.0), (-0.0, -2.0), (2.0, 0.0)]);
        x + m.operand(rise).atan2(m.operand(run)).cos()
    },
    |m, x| {
        let twice = x.widen(Type::Float2).lane(1).widen(Type::Float4);
        (twice * m.operand(0.5).widen(Type::Float4))
            .swizzle("wzy")
            .lane(0)
    },
    |m, x| m.condition().select(m.texel(x), x),
    |m, x| {
        let slope = m.b.apply(
            m.choose(&[Op::Ddx, Op::Ddy]),
            &[m.b.input(Op::TexCoord0).lane(0)],
        );
        m.condition().select(x + slope * 512.0 + m.texel(x), x)
    },
    |m, x| {
        let (shared, depth) = (m.texel(x), m.choose(&[2, 3, 5, 70]));
        (0..depth).fold(x, |inner, _| {
            let other = (m.earlier() + shared).sin();
            let [yes, no] = m.choose(&[[inner, other], [other, inner], [inner, shared]]);
            m.condition().select(yes, no)
        })
    },
    |m, x| (0..m.choose(&[2, 2, 130])).fold(x, |x, _| (x * 0.75).sin()),
    |m, x| {
        let terms = m.choose(&[3u16, 3, 3, 600]);
        (0..terms).fold(x, |sum, term| {
            sum + (x + f32::from(term)).abs() / f32::from(terms).powi(2)
        })
    },
];

impl<'b> Maker<'b> {
    fn choose<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.rng.usize(..options.len())]
    }

    /// A new name, which differs from an earlier one in little more than what WGSL cannot spell.
    fn name(&mut self) -> String {
        let mut name = self.choose(&NAMES).to_owned();
        while self.names.contains(&name) {
            name.push(self.choose(&[' ', '_', '-', 'é']));
        }
        self.names.push(name.clone());
        name
    }

    fn parameter(&mut self, default: impl Into<Value>) -> Expr<'b> {
        self.b.parameter(self.name(), default)
    }

    fn earlier(&mut self) -> Expr<'b> {
        self.values[self.rng.usize(..self.values.len())]
    }

    /// False at every point, though no compiler can tell.
    fn never(&self) -> Expr<'b> {
        self.b.input(Op::Time).less(-1000.0)
    }

    /// Exactly `value`, at any of the three rates.
    fn operand(&mut self, value: f32) -> Expr<'b> {
        match self.rng.u8(..3) {
            0 => self.b.constant(value),
            1 => self.parameter(value),
            _ => self.never().select(7.0, value),
        }
    }

    fn refused_constant(&mut self) -> Expr<'b> {
        let c = |x: f32| self.b.constant(x);
        match self.rng.u8(..9) {
            0 => c(1.0) / 0.0,
            1 => c(0.0) / 0.0,
            2 => c(3e38) * -3e38,
            3 => c(-2.0).pow(0.5),
            4 => c(-1.0).sqrt(),
            5 => c(0.0).log(),
            6 => c(2.0).acos(),
            7 => self.b.constant([0.0; 3]).normalize().lane(1),
            _ => self.b.constant(i32::MIN).to_float(),
        }
    }

    /// Any op, with `x` as one argument and extreme literals as the others.
    fn refused_literal(&mut self, x: Expr<'b>) -> Expr<'b> {
        let op = self.choose(Op::FIXED);
        let count = (0..).map_while(|at| op.argument_name(at)).count();
        let varying = self.rng.usize(..=count);
        let extremes = [
            0.0,
            -1.0,
            f32::MAX,
            f32::MIN,
            1e-45,
            f32::INFINITY,
            f32::NAN,
        ];
        let argument = |at| {
            if at == varying {
                x
            } else {
                self.b.constant(extremes[self.rng.usize(..7)])
            }
        };
        let arguments: Vec<_> = (0..count).map(argument).collect();
        self.b
            .try_apply(op, &arguments)
            .map_or(x, |result| result.to_float().lane(0))
    }

    fn condition(&mut self) -> Expr<'b> {
        let on = self.rng.bool();
        let condition = match self.rng.u8(..8) {
            0 | 1 if !self.conditions.is_empty() => {
                self.conditions[self.rng.usize(..self.conditions.len())]
            }
            2 if self.conditions.len() > 2 => {
                let [a, b, c] =
                    [0; 3].map(|_| self.conditions[self.rng.usize(..self.conditions.len())]);
                self.b.apply(
                    Op::Or,
                    &[self.b.apply(Op::And, &[a, b]), self.b.apply(Op::Not, &[c])],
                )
            }
            3 => self
                .b
                .input(Op::TexCoord0)
                .lane(on.into())
                .less(self.rng.f32()),
            4 => {
                let values = ["", "if", "ÿ"].map(String::from).into();
                let kind = ParameterKind::Enum {
                    values,
                    default: self.rng.u32(..3),
                };
                self.b.declare(Parameter::new(self.name(), kind)).equal(1.0)
            }
            5 if self.conditions.len() < 3 => {
                let kind = match self.has_static_switches {
                    true => ParameterKind::StaticSwitch {
                        default: on,
                        reason: None,
                    },
                    false => ParameterKind::Value(on.into()),
                };
                self.b.declare(Parameter::new(self.name(), kind))
            }
            _ => self.parameter(on),
        };
        self.conditions.push(condition);
        condition
    }

    fn texel(&mut self, x: Expr<'b>) -> Expr<'b> {
        // Stays within the sixteen textures that every device has.
        if self.names.len() > 24 {
            return self.b.apply(Op::Perlin2d, &[x.sin().extend(0.3)]) * 0.25;
        }
        let mut texture = Texture::new(None);
        texture.fallback = [0; 4].map(|_| self.rng.u8(..2).into());
        let (texture, sampler) = (
            self.b.texture(self.name(), texture),
            self.b.sampler(self.name(), Sampler::default()),
        );
        texture
            .sample(sampler, x.extend(0.5))
            .lane(self.rng.usize(..4))
            * 0.5
            + x * 0.5
    }

    fn value(&mut self) -> Expr<'b> {
        let start = if self.rng.u8(..4) == 0 {
            self.operand(0.375)
        } else {
            self.earlier()
        };
        let value = (0..self.rng.usize(..4)).fold(start, |x, _| self.choose(&TRAPS)(self, x));
        self.values.push(value);
        value
    }
}

/// The material of a seed. Without `has_static_switches` they are boolean parameters.
pub fn trap_material(seed: u64, options: &BuildOptions, has_static_switches: bool) -> Dag {
    let mut rng = Rng::with_seed(seed);
    let mut properties = Properties::new(NAMES[rng.usize(..NAMES.len())]);
    properties.blend_mode = BlendMode::ALL[rng.usize(..BlendMode::ALL.len())];
    properties.permutation_budget = Some(8);
    let dag = Dag::build_with(properties, options, |b| {
        let values = vec![
            b.input(Op::TexCoord0).lane(1),
            b.input(Op::VertexColor).lane(2),
        ];
        let (names, conditions) = Default::default();
        let mut maker = Maker {
            b,
            rng,
            names,
            conditions,
            values,
            has_static_switches,
        };
        let rgb = maker.value().extend(maker.value()).extend(0.25);
        let only_for_opacity = maker.parameter(0.75);
        let color = rgb.extend(maker.value() * only_for_opacity);
        match maker.rng.u8(..4) {
            0 => b.surface([(Output::SurfaceColor, color)]),
            1 => b.surface([(Output::BaseColor, color.swizzle("wzyx").abs())]),
            _ => b.surface([
                (Output::BaseColor, color),
                (Output::Emissive, maker.value()),
            ]),
        }
    });
    dag.unwrap()
}
