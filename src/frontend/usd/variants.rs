//! The variants that an import asks for, as a layer that is stronger than all others.

use std::collections::BTreeMap;
use std::fmt::Write;

use openusd::sdf;

use super::Result;
use super::guard::damaged;
use super::stage::Stage;
use crate::diagnostic::{Code, Diagnostic};

pub(super) struct Selections<'o> {
    wishes: Vec<Wish<'o>>,
    /// By the names along a prim's path: the variant of each set.
    made: BTreeMap<Vec<String>, BTreeMap<&'o str, &'o str>>,
}

struct Wish<'o> {
    text: &'o str,
    /// `None` for every prim that has the variant.
    prim: Option<&'o str>,
    set: &'o str,
    variant: &'o str,
    is_met: bool,
}

impl<'o> Selections<'o> {
    pub fn parse(texts: &'o [String]) -> Result<Selections<'o>> {
        let wish = |text: &'o String| {
            let braced = text.strip_suffix('}').and_then(|x| x.split_once('{'));
            let (prim, choice) = braced.unwrap_or(("", text));
            let (set, variant) = choice.split_once('=').ok_or_else(|| {
                let message =
                    format!("`{text}` is neither `set=variant` nor `/prim{{set=variant}}`");
                Diagnostic::error(Code::Usage, message)
            })?;
            let prim = Some(prim).filter(|prim| !prim.is_empty());
            Ok(Wish {
                text,
                prim,
                set,
                variant,
                is_met: false,
            })
        };
        Ok(Selections {
            wishes: texts.iter().map(wish).collect::<Result<_>>()?,
            made: BTreeMap::new(),
        })
    }

    /// The layer to compose the stage with again, if it has prims that are still to be switched.
    pub fn next_layer(&mut self, stage: &Stage) -> Result<Option<String>> {
        let before = self.made.clone();
        for wish in &mut self.wishes {
            for (path, _) in &stage.prims {
                if wish.prim.is_none_or(|prim| prim == path.as_str()) && wish.fits(stage, path)? {
                    let names = path.as_str().split('/').skip(1).map(str::to_owned);
                    let sets = self.made.entry(names.collect()).or_default();
                    sets.insert(wish.set, wish.variant);
                    wish.is_met = true;
                }
            }
        }
        Ok((self.made != before).then(|| self.layer()))
    }

    fn layer(&self) -> String {
        let (mut text, mut open) = (String::from("#usda 1.0\n"), &[][..]);
        for (names, sets) in &self.made {
            let shared = names.iter().zip(open).take_while(|(a, b)| a == b).count();
            text += &"}\n".repeat(open.len() - shared);
            for (depth, name) in names.iter().enumerate().skip(shared) {
                _ = write!(text, "over \"{name}\" ");
                if depth + 1 == names.len() {
                    let lines = sets
                        .iter()
                        .map(|(set, x)| format!("string {set} = \"{x}\"\n"));
                    _ = write!(text, "(variants = {{\n{}}})", String::from_iter(lines));
                }
                text += "{\n";
            }
            open = names;
        }
        text + &"}\n".repeat(open.len())
    }

    /// Fails if a wish fits no prim.
    pub fn check(&self) -> Result<()> {
        self.wishes
            .iter()
            .find(|wish| !wish.is_met)
            .map_or(Ok(()), |wish| {
                let message = format!(
                    "no prim outside an instance has the variant `{}`",
                    wish.text
                );
                Err(Diagnostic::error(Code::UnknownName, message))
            })
    }
}

impl Wish<'_> {
    /// Whether a layer gives the prim this variant. Nothing inside an instance can be changed.
    fn fits(&self, stage: &Stage, path: &sdf::Path) -> Result<bool> {
        let prim = stage.usd.prim(path);
        let has_variant = |(layer, site): &(String, sdf::Path)| {
            let variant = site.append_variant_selection(self.set, self.variant);
            (stage.usd.layer(layer)).is_some_and(|layer| layer.data().has_spec(&variant))
        };
        Ok(!self.variant.is_empty()
            && prim.prim_stack().map_err(damaged)?.iter().any(has_variant)
            && !prim.is_instance_proxy().map_err(damaged)?)
    }
}
