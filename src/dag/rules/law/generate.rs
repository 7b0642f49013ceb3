//! Writes `tables.rs` from the built-in `.rules` files, with the reader that `--rules` uses.

use std::fmt::Write;
use std::path::Path;

use super::{Law, Term, read_file};
use crate::dag::rules::{Method, Rule};
use crate::op::Op;
use crate::source::Source;

const HEAD: &str = "\
//! Generated from the `.rules` files of the folder above. Edit those, and run `cargo test --lib tables`.

use super::Term::{self, Literal, Variable};
use super::{Assume, Condition::*, Law};
use crate::dag::rules::{Method, Rule};
use crate::op::Op;
use crate::value::{Type, Value};
";

fn term(term: &Term) -> String {
    let arguments = term.arguments();
    match term {
        Term::Variable => "Variable".into(),
        Term::Literal(value) => format!("Literal(Value::{value:?})"),
        Term::Call(Op::Swizzle(_), _) => panic!("a swizzle cannot be made in a constant"),
        Term::Call(op, _) => format!("Term::call(Op::{op:?}, &{arguments:?})"),
    }
}

fn law(law: &Law<'_>) -> String {
    let Law {
        left,
        right,
        assume,
        ..
    } = law;
    let terms = Vec::from_iter(law.terms.iter().map(term)).join(", ");
    let conditions = format!("{:?}", law.conditions).replace("Is(", "Is(Type::");
    format!(
        "        Law {{ terms: &[{terms}], left: {left}, right: {right}, conditions: &{conditions}, assume: Assume::{assume:?} }},\n"
    )
}

fn table(source: &Source) -> String {
    let group = source.stem().to_uppercase();
    let mut text = format!("\n#[rustfmt::skip]\npub const {group}: &[Rule] = &[\n");
    for rule in read_file(source, usize::MAX, |_| false).unwrap() {
        let Rule {
            name,
            group,
            laws,
            assume,
            method,
        } = rule;
        let Method::Text(read) = method else {
            unreachable!("it was read from text")
        };
        let read = String::from_iter(read.iter().map(law));
        writeln!(
            text,
            "    Rule {{ name: {name:?}, group: {group:?}, laws: {laws:?}, assume: Assume::{assume:?}, method: Method::Text(&[\n{read}    ]) }},"
        )
        .unwrap();
    }
    text + "];\n"
}

#[test]
fn the_tables_are_up_to_date() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/dag/rules");
    let files = folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let mut files =
        Vec::from_iter(files.filter(|file| file.extension().is_some_and(|x| x == "rules")));
    files.sort();
    let tables = files.iter().map(|file| table(&Source::open(file).unwrap()));
    let fresh = HEAD.to_owned() + &String::from_iter(tables);
    if !fresh.lines().eq(include_str!("tables.rs").lines()) {
        std::fs::write(folder.join("law/tables.rs"), fresh).unwrap();
        panic!("`tables.rs` was out of date, and has been written again: commit it");
    }
}
