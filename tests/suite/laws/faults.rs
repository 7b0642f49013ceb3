//! A malformed rule gets its file, line and cause.

use matdag::dag::{Rule, RuleSet};
use matdag::{Code, Diagnostic, Source, limits};

fn faults(text: &str) -> Vec<Diagnostic> {
    let mut rules = RuleSet::all();
    let error = rules
        .load(&Source::from_text("mine.rules", text))
        .expect_err(text);
    assert_eq!(rules.loaded().count() + rules.files().count(), 0);
    error.diagnostics().to_vec()
}

#[test]
fn a_fault_has_its_file_line_column_and_cause() {
    // `^` stands before the place of the fault.
    for (line, cause) in [
        ("^sin(x) => x", "is not `name: left => right`"),
        ("^my rule: sin(x) => x", "is not `name: left => right`"),
        ("r: sin(x)^", "ends where an operator or `=>` should be"),
        (
            "r: sin(x) ^-> x",
            "`->` stands where an operator or `=>` should be",
        ),
        ("r: sin(x ^=> x", "`=>` stands where `,` or `)` should be"),
        ("r: sin(x) =>^", "ends where a value should be"),
        (
            "r: sin(x) => x ^=> 1",
            "`=>` stands where an operator, `if` or `assumes`",
        ),
        ("r: sin(x) => x * 0^,5", "decimal point"),
        ("r: ^sine(x) => x", "did you mean `sin`"),
        ("r: sin(x) => ^y", "`y` is not a variable of the left side"),
        ("r: ^x => x * 1", "must be a call"),
        ("r: ^1 + 2 => 3", "must be a call"),
        ("r: ^sin(x, y) => x", "`sin` cannot take 2 arguments"),
        (
            "r: ^sin(x, x, x, x, x, x, x) => x",
            "`sin` cannot take 7 arguments",
        ),
        (
            "r: ^x < y => x",
            "the left side is bool, and the right is float",
        ),
        ("r: sin(x) => ^!sin(x)", "must be bool"),
        ("r: sin(x) => x * (^1 / 0)", "`1 / 0` is inf"),
        ("r: sin(x) => ^time()", "the left side has no `time`"),
        ("r: ^layer(f, g) => f", "about values"),
        ("r: sin(x) => x if^", "a condition is missing"),
        ("r: sin(x) => x if ^x != 0", "is not a condition"),
        ("r: sin(x) => x if ^y in 0..1", "`y` is not a variable"),
        ("r: sin(x) => x if x ^in 1..0", "the range is empty"),
        ("r: sin(x) => x if x in 0..^x", "`x` is not a number"),
        ("r: sin(x) => x if x is ^uniforn", "did you mean `uniform`"),
        (
            "r: sin(x) => x assumes ^little",
            "is not `nothing`, `finite` or `rounding`",
        ),
        ("^add-zero: sin(x) => x", "already names"),
        ("^cse: sin(x) => x", "already names"),
        ("^first: sin(x) => x", "already names a rule"),
        (
            "second: ^sin(x) => x assumes finite",
            "must assume `rounding`",
        ),
    ] {
        let text = format!(
            "first: tan(x) => x\n\n# Fine so far.\nsecond: cos(x) => 1\n{}\n",
            line.replace('^', "")
        );
        let [fault] = &faults(&text)[..] else {
            panic!("{line}")
        };
        let place = format!("mine.rules:5:{}", line.find('^').unwrap() + 1);
        let shown = fault.to_string();
        assert!(
            shown.starts_with(&format!("{place}:")) && shown.contains(cause),
            "{line}: {shown}"
        );
    }
}

#[test]
fn every_faulty_line_is_reported() {
    let lines = faults("a: x =>\nb: sin(x) => x\nc: cos(x) => y").into_iter();
    assert_eq!(
        Vec::from_iter(lines.map(|x| x.location().unwrap().line())),
        [1, 3]
    );
}

#[test]
fn past_a_limit_comes_its_value() {
    let many = String::from_iter((0..2 * limits::LAWS).map(|n| format!("r{n}: sin(x) => x\n")));
    for (text, limit) in [
        (many, limits::LAWS),
        (format!("r: x{} => x", " - 1".repeat(40)), limits::LAW_TERMS),
        (
            format!("r: x{} => x", " + 1".repeat(11)),
            limits::LAW_COMMUTATIONS,
        ),
        (
            "r: a - b - c - d - e - f - g - h - i => a".into(),
            limits::LAW_VARIABLES,
        ),
        (format!("r: {}x => x", "(".repeat(1000)), limits::NESTING),
    ] {
        let [fault] = &faults(&text)[..] else {
            panic!("{text}")
        };
        assert_eq!(fault.code(), Code::Limit);
        assert!(fault.message().ends_with(&limit.to_string()), "{fault}");
    }
}

#[test]
fn a_file_may_be_saved_in_any_usual_way() {
    let text = "# Règles\n\n  größe :\tsin(-x)=>-sin(x)\tif x>=0\tassumes  nothing // odd\nb: cos(-x) => cos(x)";
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let wide = Vec::from_iter(windows.encode_utf16().flat_map(u16::to_le_bytes));
    for bytes in [
        text.into(),
        text.replace('\n', "\r").into(),
        windows.into(),
        wide,
    ] {
        let mut rules = RuleSet::none();
        rules
            .load(&Source::from_bytes("mine.rules", bytes))
            .unwrap();
        assert_eq!(
            Vec::from_iter(rules.loaded().map(Rule::name)),
            ["größe", "b"]
        );
        let laws = Vec::from_iter(rules.loaded().flat_map(Rule::laws));
        assert_eq!(laws, ["sin(-x)=>-sin(x)\tif x>=0", "cos(-x) => cos(x)"]);
    }
}
