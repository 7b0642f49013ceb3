//! Several materials in one module.

use std::fmt::Write;

use hashbrown::HashMap;

use super::outline::{self, Item, Outline, is_word, own_name};
use super::prefix::prefixed;
use super::{Layout, Shader};
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::material::Extern;

/// The declarations that all members have alike. They share `MaterialInput` too.
const SHARED: [&str; 7] = [
    "MaterialSurface",
    "material_defaults",
    "MaterialView",
    "MaterialObject",
    "MaterialMeshVertex",
    "MaterialPoint",
    "MaterialEnvironment",
];
const INPUT: &str = "MaterialInput";

/// The functions that pick a member by a first argument.
const PICKED: [&str; 10] = [
    "evaluate_material",
    "evaluate_opacity",
    "evaluate_position_offset",
    "evaluate_depth_offset",
    "material_alpha_cutoff",
    "material_place",
    "material_blend",
    "material_input_at",
    "material_with_neighbours",
    "material_depth_at",
];

/// The constants that become such functions.
const ASKED: [(&str, &str); 3] = [
    ("MATERIAL_UNLIT", "material_is_unlit"),
    ("MATERIAL_BLENDED", "material_is_blended"),
    ("MATERIAL_OPAQUE", "material_is_opaque"),
];

/// The libraries of several materials as one, for a visibility buffer or a ray's hit.
///
/// They share their input and surface types and one bind group. `evaluate_material` and its kin
/// take a member's number first; all else of member 2 has `_m2` after its name.
///
/// ```
/// use matdag::backend::wgsl::ShaderSet;
/// use matdag::{Dag, Output, Properties};
///
/// let [rough, metal] = [Output::Roughness, Output::Metallic].map(|output| {
///     let dag = Dag::build(Properties::default(), |b| b.surface([(output, b.parameter("x", 0.5))]));
///     matdag::compile(&dag.unwrap(), &Default::default()).unwrap()
/// });
/// let set = ShaderSet::new([rough.shader(), metal.shader()])?;
/// assert!(set.library().contains("fn evaluate_material(material: u32, in: MaterialInput)"));
/// assert_eq!(set.first_binding(1), 1);
/// # Ok::<(), matdag::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ShaderSet {
    library: String,
    /// Each member's layout, and what is added to its bindings.
    members: Vec<(Layout, u32)>,
}

impl ShaderSet {
    /// Joins materials that have one prefix and one bind group. The host defines their externs.
    pub fn new<'s>(shaders: impl IntoIterator<Item = &'s Shader>) -> Result<ShaderSet, Error> {
        ShaderSet::with_externs(shaders, |_| true)
    }

    /// The same for a host that defines only some externs. The others are their fallbacks.
    pub fn with_externs<'s>(
        shaders: impl IntoIterator<Item = &'s Shader>,
        is_defined: impl Fn(&Extern) -> bool,
    ) -> Result<ShaderSet, Error> {
        let shaders = Vec::from_iter(shaders);
        let first = shaders
            .first()
            .ok_or_else(|| refusal("a set needs a material".into()))?;
        let libraries = Vec::from_iter(shaders.iter().map(|own| own.library_with(&is_defined)));
        let mut joined = Joined {
            prefix: &first.prefix,
            directive: "",
            inputs: Vec::new(),
            shared: HashMap::new(),
            code: String::new(),
        };
        let (mut members, mut first_binding) = (Vec::new(), 0);
        for (number, (shader, library)) in shaders.iter().zip(&libraries).enumerate() {
            if (&shader.prefix, shader.layout.material_group)
                != (&first.prefix, first.layout.material_group)
            {
                return Err(refusal(format!(
                    "material {number} has another prefix or bind group than the first"
                )));
            }
            joined.add(library, number, first_binding)?;
            members.push((shader.layout.clone(), first_binding));
            first_binding += shader.layout.binding_count();
        }
        let pickers = pickers(
            &Outline::new(&libraries[0], &first.prefix),
            &first.prefix,
            shaders.len(),
        );
        let Joined {
            prefix,
            directive,
            inputs,
            code,
            ..
        } = joined;
        let inputs = inputs.concat();
        let library =
            format!("{directive}\nstruct {prefix}{INPUT} {{\n{inputs}}}\n{code}{pickers}");
        Ok(ShaderSet { library, members })
    }

    /// The module, for a host to add its entry points.
    pub fn library(&self) -> &str {
        &self.library
    }

    /// Each member's layout, as it is on its own.
    pub fn layouts(&self) -> impl ExactSizeIterator<Item = &Layout> {
        self.members.iter().map(|(layout, _)| layout)
    }

    /// What is added to the bindings in a member's layout. It panics if there is no such member.
    pub fn first_binding(&self, member: usize) -> u32 {
        self.members[member].1
    }
}

fn refusal(message: String) -> Error {
    Diagnostic::error(Code::InvalidValue, message).into()
}

struct Joined<'a> {
    prefix: &'a str,
    directive: &'a str,
    /// The lines of `MaterialInput`.
    inputs: Vec<String>,
    shared: HashMap<&'a str, &'a str>,
    code: String,
}

impl<'a> Joined<'a> {
    fn add(&mut self, library: &'a str, number: usize, first_binding: u32) -> Result<(), Error> {
        let outline = Outline::new(library, self.prefix);
        if !outline.has(PICKED[0]) {
            return Err(refusal(format!(
                "shader {number} is a lambda's, and a set holds materials"
            )));
        }
        for field in outline.fields(INPUT) {
            let line = self.renamed(field.line, number, 0) + "\n";
            if !self.inputs.contains(&line) {
                self.inputs.push(line);
            }
        }
        for &Item { name, text } in outline.items.iter().filter(|item| item.name != INPUT) {
            if name.is_empty() {
                self.directive = text;
            } else if !SHARED.contains(&name) {
                let own = self.renamed(text, number, first_binding);
                self.code += &own;
            } else if let Some(known) = self.shared.insert(name, text) {
                if !outline::code(known).eq(outline::code(text)) {
                    return Err(refusal(format!(
                        "material {number} has a `{name}` of its own; compile all with one matdag"
                    )));
                }
            } else {
                self.code += text;
            }
        }
        Ok(())
    }

    /// Whether the word means something else in each member.
    fn is_own(&self, word: &str) -> bool {
        let stem = word.trim_end_matches("_ddx").trim_end_matches("_ddy");
        let stem = stem.trim_end_matches(|c: char| c.is_ascii_digit());
        match own_name(word, self.prefix) {
            Some(name) => name != INPUT && !SHARED.contains(&name),
            None => matches!(stem, "attribute" | "interpolated"),
        }
    }

    fn renamed(&self, text: &str, number: usize, first_binding: u32) -> String {
        let mut result = String::with_capacity(text.len() + text.len() / 8);
        for line in text.split_inclusive('\n') {
            let (statement, comment) = line.split_at(line.find("//").unwrap_or(line.len()));
            for piece in statement.split_inclusive(|c| !is_word(c)) {
                let word = piece.trim_end_matches(|c| !is_word(c));
                _ = match word.parse::<u32>() {
                    Ok(own) if result.ends_with("@binding(") => {
                        write!(result, "{}", own.saturating_add(first_binding))
                    }
                    _ if self.is_own(word) => write!(result, "{word}_m{number}"),
                    _ => result.write_str(word),
                };
                result += &piece[word.len()..];
            }
            result += comment;
        }
        result
    }
}

/// The functions that pick by number. One that is too high picks the last.
fn pickers(first: &Outline<'_>, prefix: &str, count: usize) -> String {
    let mut code = String::new();
    let mut define = |name: &str, signature: &str, own: &str, arguments: &str| {
        let [name, own] = [name, own].map(|name| prefixed(name, prefix));
        _ = writeln!(
            code,
            "\nfn {name}(material: u32{signature} {{\n    switch material {{"
        );
        for number in 0..count {
            let case = if number + 1 < count {
                format!("case {number}u")
            } else {
                "default".into()
            };
            _ = writeln!(
                code,
                "        {case}: {{ return {own}_m{number}{arguments}; }}"
            );
        }
        code += "    }\n}\n";
    };
    for name in PICKED {
        let head = outline::code(first.text_of(name))
            .next()
            .unwrap_or_default();
        let signature = head
            .rsplit_once('(')
            .map_or("", |(_, rest)| rest.trim_end_matches(" {"));
        let names = signature
            .split(", ")
            .filter_map(|own| Some(own.split_once(':')?.0));
        let arguments = Vec::from_iter(names).join(", ");
        let comma = if arguments.is_empty() { "" } else { ", " };
        define(
            name,
            &[comma, signature].concat(),
            name,
            &format!("({arguments})"),
        );
    }
    for (constant, name) in ASKED {
        define(name, ") -> bool", constant, "");
    }
    code
}
