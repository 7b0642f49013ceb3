//! The text of the module.

use matdag::backend::Backend;
use matdag::backend::cpu::{Evaluator, Point};
use matdag::ir::{InstructionKind, Program};
use matdag::{
    BlendMode, BuildOptions, Code, CompileOptions, Dag, Error, Hoisting, Op, Output, Properties,
    Source, Value,
};

use super::{body_of, compile, compile_unlit, options, sample, unlit};
use crate::common::{fixture, on_a_small_stack};

/// A back end that knows only the public API: it writes each output in prefix notation.
struct Formulas;

impl Backend for Formulas {
    type Output = Vec<String>;

    fn generate(&self, program: &Program) -> Result<Vec<String>, Error> {
        let mut values: Vec<String> = Vec::new();
        for instruction in program.instructions() {
            let operands = instruction
                .operands()
                .iter()
                .map(|x| values[x.index()].as_str());
            let operands = operands.collect::<Vec<_>>().join(" ");
            values.push(match instruction.kind() {
                InstructionKind::Constant(value) => value.to_string(),
                InstructionKind::LoadParameter(index) => {
                    program.parameters()[index.index()].name.clone()
                }
                InstructionKind::Call(op) if op.is_input() => op.to_string(),
                InstructionKind::Call(op) => format!("({op} {operands})"),
                _ => operands,
            });
        }
        Ok(program
            .outputs()
            .map(|(output, x)| format!("{output} = {}", values[x.index()]))
            .collect())
    }
}

#[test]
fn one_stored_list_runs_through_three_back_ends() {
    let program = Program::from_json(&Source::open(fixture("frozen/ir-3.json")).unwrap()).unwrap();

    let shader = CompileOptions::default().generate(&program).unwrap();
    assert!(shader.wgsl().contains("= in.color * material_uniforms.u0;"));
    #[cfg(feature = "naga")]
    shader.validate().unwrap();

    let mut point = Point::default();
    point.color = [2.0, 1.0, 0.0, 0.5];
    let values = Evaluator::new(&program).evaluate(&[point]);
    assert_eq!(values.get(0, 0), Value::Float4([0.2, 0.0, 0.0, 0.5]));

    assert_eq!(
        Formulas.generate(&program).unwrap()[0],
        "base_color = (multiply vertex_color tint)"
    );
}

#[test]
fn hoisting_leaves_one_uniform_for_an_expression_of_parameters() {
    let dag = unlit(Properties::default(), |b| {
        let tint = b.apply(Op::SrgbToLinear, &[b.parameter("tint", [0.5; 4])]);
        b.input(Op::VertexColor) * (tint * b.parameter("gain", 2.0))
    });
    let hoisted = compile(&dag, &options(Hoisting::Uniforms));
    assert!(
        body_of(hoisted.wgsl(), "evaluate_material")
            .starts_with("let v2 = in.color * material_uniforms.u0;\nvar surface")
    );
    let on_cpu: Vec<Op> = hoisted
        .shader()
        .uniforms()
        .instructions()
        .iter()
        .filter_map(|x| x.op())
        .collect();
    assert_eq!(on_cpu, [Op::SrgbToLinear, Op::Multiply]);

    let unhoisted = compile(&dag, &options(Hoisting::Off));
    assert_eq!(unhoisted.shader().estimates().instructions, 3);
    assert_eq!(unhoisted.shader().layout().slots.len(), 2);
}

#[test]
fn costly_work_of_one_arm_is_under_an_if() {
    let material = compile_unlit(|b| {
        let shared = b.input(Op::VertexColor).sin();
        let detailed = sample(b, "detail") / shared;
        b.parameter("detailed", true)
            .select(shared - detailed, shared.exp())
    });
    let expected = "\
let v5 = sin(in.color);
var v7: vec4f;
if bool(material_uniforms.u0) {
    let v3 = textureSample(material_texture0, material_sampler0, in.uv0);
    let v6 = v3 / v5;
    v7 = v5 - v6;
}
var v8: vec4f;
if !bool(material_uniforms.u0) {
    v8 = exp(v5);
}
let v10 = select(v8, v7, bool(material_uniforms.u0));
";
    let body = body_of(material.wgsl(), "evaluate_material");
    assert!(body.starts_with(expected), "{body}");
}

#[test]
fn cheap_arms_and_varying_conditions_stay_selects() {
    let cheap = compile_unlit(|b| b.parameter("on", true).select(b.input(Op::Time) + 1.0, 0.0));
    let varying = compile_unlit(|b| b.input(Op::Time).less(1.0).select(sample(b, "map"), 0.0));
    for material in [cheap, varying] {
        assert!(!body_of(material.wgsl(), "evaluate_material").contains("if "));
    }
}

#[test]
fn a_comparison_of_parameters_guards_work_too() {
    let material = compile_unlit(|b| {
        b.parameter("level", 1.0)
            .if_less(2.0, sample(b, "map"), 0.0)
    });
    assert!(
        body_of(material.wgsl(), "evaluate_material").contains("if bool(material_uniforms.u0) {")
    );
}

#[test]
fn the_opacity_function_reads_only_what_alpha_needs() {
    let dag = |blend_mode| {
        let mut properties = Properties::default();
        properties.blend_mode = blend_mode;
        unlit(properties, |b| {
            let color = sample(b, "color").swizzle("rgb") * b.parameter("tint", [1.0; 3]);
            color.extend(sample(b, "mask").swizzle("g")) * b.input(Op::VertexColor)
        })
    };
    let masked = compile(&dag(BlendMode::Masked), &CompileOptions::default());
    let layout = masked.shader().layout();
    let mask = layout
        .textures
        .iter()
        .find(|x| masked.parameters()[x.parameter.index()].name == "mask");
    assert_eq!(
        masked.shader().opacity().unwrap(),
        [mask.unwrap().binding, layout.samplers[0].binding]
    );
    assert_eq!(
        body_of(masked.wgsl(), "evaluate_opacity")
            .matches("textureSample")
            .count(),
        1
    );
    assert_eq!(
        body_of(masked.wgsl(), "material_alpha_cutoff"),
        "return 0.5;\n"
    );

    let opaque = compile(&dag(BlendMode::Opaque), &CompileOptions::default());
    assert_eq!(opaque.shader().opacity(), None);
    assert!(!opaque.wgsl().contains("evaluate_opacity") && !opaque.wgsl().contains("discard"));
}

#[test]
fn only_what_is_used_is_emitted() {
    let flat = compile_unlit(|b| b.constant([1.0, 0.0, 0.0]));
    for absent in [
        "material_uniforms",
        "texture",
        "sampler",
        "varyings.",
        "vertex.normal",
        "material_perlin",
    ] {
        assert!(!flat.wgsl().contains(absent), "{absent}");
    }
    let noisy = compile_unlit(|b| {
        let noise = |at| b.apply(Op::Perlin3d, &[b.input(Op::Position) + at]);
        noise(1.0) * noise(2.0)
    });
    assert_eq!(noisy.wgsl().matches("fn material_perlin3d(").count(), 1);
    assert!(!noisy.wgsl().contains("perlin2d"));
}

#[test]
fn constants_say_which_layers_are_live() {
    let dag = Dag::build(Properties::default(), |b| {
        b.surface([(Output::Clearcoat, b.input(Op::Time))])
    });
    let material = compile(&dag.unwrap(), &CompileOptions::default());
    let live: Vec<&str> = material
        .wgsl()
        .lines()
        .filter(|line| line.ends_with(" = true;"))
        .collect();
    assert_eq!(live, ["const MATERIAL_HAS_CLEARCOAT = true;"]);
}

#[test]
fn common_powers_and_edges_use_the_built_in_functions() {
    let statement = |color: fn(matdag::Expr<'_>) -> matdag::Expr<'_>| {
        let dag = Dag::build_with(Properties::default(), &BuildOptions::unoptimized(), |b| {
            color(b.input(Op::Time))
        });
        let material = compile(&dag.unwrap(), &CompileOptions::default());
        let body = body_of(material.wgsl(), "evaluate_lambda");
        body.lines()
            .next()
            .unwrap()
            .split_once(" = ")
            .unwrap()
            .1
            .to_owned()
    };
    assert_eq!(statement(|x| x.pow(2.2)), "pow(in.time, 2.2);");
    assert_eq!(statement(|x| x.pow(6.0)), "pow(abs(in.time), 6.0);");
    assert_eq!(
        statement(|x| x.clamp(2.0, 3.0)),
        "clamp(in.time, 2.0, 3.0);"
    );
    assert_eq!(
        statement(|x| x.clamp(3.0, 2.0)),
        "min(max(in.time, 3.0), 2.0);"
    );
    let angle = |offset: f32| {
        compile_unlit(|b| (b.input(Op::Frame).abs() + offset).atan2(b.input(Op::Time)))
    };
    assert_eq!(
        [0.5, -0.5].map(|offset| angle(offset).wgsl().contains("material_angle")),
        [false, true]
    );
    assert_eq!(
        statement(|x| x.pow(x)),
        "material_power_f32(in.time, in.time);"
    );
    assert_eq!(
        statement(|x| x.smoothstep(0.25, 0.5)),
        "smoothstep(0.25, 0.5, in.time);"
    );
    assert_eq!(
        statement(|x| x.smoothstep(0.5, 0.5)),
        "material_hermite_f32(0.5, 0.5, in.time);"
    );
}

#[test]
fn names_stay_inside_comments() {
    let name = "a\nfn b() {}\u{2028}*/ é";
    let material = compile(
        &unlit(Properties::new(name), |b| {
            sample(b, name) * b.parameter("日本", 1.0)
        }),
        &CompileOptions::default(),
    );
    let mentions: Vec<&str> = material
        .wgsl()
        .lines()
        .filter_map(|line| Some(line.split_once("// ")?.1))
        .collect();
    assert!(mentions.contains(&r#""a\nfn b() {}\u{2028}*/ é""#) && mentions.contains(&"\"日本\""));
}

#[test]
fn a_live_infinity_gets_a_warning() {
    let material = compile_unlit(|b| {
        b.input(Op::Time).min(b.constant(1.0) / 0.0).sin() + b.constant(0.0).log()
    });
    let [warning] = material.warnings() else {
        panic!("{:?}", material.warnings())
    };
    assert_eq!(warning.code(), Code::NonFinite);
    assert!(
        warning
            .message()
            .starts_with("`surface_color` depends on the constant")
    );
}

#[cfg(feature = "naga")]
#[test]
fn libraries_with_different_prefixes_fit_in_one_module() {
    let mut properties = Properties::default();
    properties.blend_mode = BlendMode::Masked;
    let dag = unlit(properties, |b| {
        sample(b, "map").pow(b.parameter("gamma", 2.0))
    });
    let module = [("left_", 2), ("right_", 3)].map(|(prefix, group)| {
        let mut options = CompileOptions::default();
        (options.prefix, options.material_group) = (prefix.into(), group);
        let library = compile(&dag, &options).shader().library().to_owned();
        assert!(library.contains(&format!(
            "@group({group}) @binding(1) var {prefix}material_texture0"
        )));
        library
    });
    let module = naga::front::wgsl::parse_str(&module.concat()).unwrap();
    assert!(module.entry_points.is_empty());
}

#[test]
fn options_that_would_break_the_module_are_refused() {
    let dag = unlit(Properties::default(), |b| b.constant(1.0));
    for (prefix, view_group) in [("a b", 0), ("1", 0), ("__", 0), ("", 1)] {
        let mut options = CompileOptions::default();
        (options.prefix, options.view_group) = (prefix.into(), view_group);
        let error = matdag::compile(&dag, &options).unwrap_err();
        assert_eq!(error.diagnostics()[0].code(), Code::InvalidValue);
    }
}

#[test]
fn the_line_map_finds_calls_slots_and_writes() {
    let mut options = CompileOptions::default();
    options.line_map = true;
    let material = compile(
        &unlit(Properties::default(), |b| {
            b.input(Op::VertexColor).sin() * b.parameter("gain", 1.0).exp()
        }),
        &options,
    );
    let (ir, shader) = (material.ir(), material.shader());
    let line = |value| {
        shader
            .line_of(value)
            .map(|line| shader.wgsl().lines().nth(line as usize - 1).unwrap().trim())
    };
    let (_, product) = ir.outputs().next().unwrap();
    let &[sine, gain] = ir[product].operands() else {
        panic!()
    };
    assert_eq!(line(sine), Some("let v1 = sin(in.color);"));
    assert_eq!(line(gain), Some("u0: f32, // depends on \"gain\""));
    assert_eq!(
        (shader.slot_of(gain), shader.slot_of(sine)),
        (Some(0), None)
    );
    assert_eq!(line(ir[gain].operands()[0]), None);
}

#[test]
fn a_long_chain_compiles_on_a_small_stack() {
    let compile = || {
        let mut properties = Properties::default();
        properties.blend_mode = BlendMode::Blend;
        let dag = unlit(properties, |b| {
            let chain = |start| (0..20_000).fold(start, |x, _| matdag::Expr::sin(x));
            chain(b.input(Op::VertexColor)) * chain(b.parameter("seed", 1.0))
        });
        matdag::compile(&dag, &CompileOptions::default())
            .unwrap()
            .shader()
            .estimates()
            .instructions
    };
    assert_eq!(on_a_small_stack(compile), 20_001);
}
