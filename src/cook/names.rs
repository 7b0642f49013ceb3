//! The names of cooked files: safe on every file system, and never twice the same.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use crate::files::{marked, safe_stem};

/// A file name for each material, given its source's logical path and its own name.
///
/// The name is `SOURCE-MATERIAL.mdag`, or `SOURCE.mdag` if the two are equal. A hash is added
/// where characters had to go, and to all names that would be equal but for case.
pub(super) fn assign<'a>(materials: impl Iterator<Item = (&'a Path, &'a str)>) -> Vec<String> {
    let wishes: Vec<_> = materials
        .map(|(source, name)| (wish(source, name), source, name))
        .collect();
    let mut rivals = HashMap::<String, usize>::new();
    for (wish, ..) in &wishes {
        *rivals.entry(wish.to_ascii_lowercase()).or_default() += 1;
    }
    let mut taken = HashSet::new();
    let settle = |(mut file, source, name): (String, &Path, &str)| {
        if rivals[&file.to_ascii_lowercase()] > 1 {
            file = marked(
                &file,
                &format!("{}/{name}", source.to_string_lossy().replace('\\', "/")),
            );
        }
        // Sources under two named folders can have one logical path.
        let numbered = (2..).map(|number| format!("{file}-{number}"));
        let free = std::iter::once(file.clone())
            .chain(numbered)
            .find(|file| taken.insert(file.to_ascii_lowercase()));
        free.unwrap_or_default() + ".mdag"
    };
    wishes.into_iter().map(settle).collect()
}

fn wish(source: &Path, material: &str) -> String {
    let stem = source.file_stem().unwrap_or_default().to_string_lossy();
    if material.is_empty() || material == stem {
        safe_stem(&stem)
    } else {
        safe_stem(&format!("{stem}-{material}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(materials: &[(&str, &str)]) -> Vec<String> {
        assign(
            materials
                .iter()
                .map(|&(source, name)| (Path::new(source), name)),
        )
    }

    #[test]
    fn plain_names_stay_readable() {
        let files = names(&[
            ("a/brick.json", "brick"),
            ("a/chess.mtlx", "King_1"),
            ("b.json", ""),
        ]);
        assert_eq!(files, ["brick.mdag", "chess-King_1.mdag", "b.mdag"]);
    }

    #[test]
    fn awkward_names_are_safe_and_distinct() {
        let long = "x".repeat(5000);
        let materials = [
            ("m.json", "../../etc/passwd"),
            ("m.json", "C:\\x"),
            ("m.json", "木"),
            ("m.json", "石"),
            ("m.json", "Red"),
            ("m.json", "red"),
            ("other/m.json", "red"),
            ("other/m.json", "red"),
            ("m-red.json", "m-red"),
            ("m.json", &long),
            ("NUL.json", "NUL"),
            ("-rf.json", "-rf"),
        ];
        let files: HashSet<_> = names(&materials)
            .iter()
            .map(|file| file.to_lowercase())
            .collect();
        assert_eq!(files.len(), materials.len());
        for file in files {
            let stem = file.strip_suffix(".mdag").unwrap();
            assert!(
                stem.bytes()
                    .all(|c| c.is_ascii_alphanumeric() || b"-_".contains(&c)),
                "{file}"
            );
            assert!(
                file.len() < 143 && stem != "nul" && !stem.starts_with('-'),
                "{file}"
            );
        }
    }
}
