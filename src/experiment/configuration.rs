//! The settings that an experiment compares.

use std::sync::Arc;

use crate::dag::{BuildOptions, Math};
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::Schedule;

const NAMES: [&str; 6] = ["none", "cse", "folding", "strict", "fast", "aggressive"];

/// One way to compile, with the name that reports give it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Configuration {
    /// What reports call it.
    pub name: String,
    /// How the DAG is built.
    pub options: BuildOptions,
    /// The linearizer's schedule; the default one if `None`.
    pub schedule: Option<Arc<dyn Schedule>>,
}

impl Configuration {
    /// A configuration with the default schedule.
    pub fn new(name: impl Into<String>, options: BuildOptions) -> Configuration {
        Configuration {
            name: name.into(),
            options,
            schedule: None,
        }
    }

    /// `none`, `cse`, `folding`, `strict` and `fast`. Each adds to the one before.
    pub fn standard() -> Vec<Configuration> {
        let named = Configuration::named();
        named
            .filter(|x| x.options.math != Math::Aggressive)
            .collect()
    }

    fn named() -> impl Iterator<Item = Configuration> {
        NAMES.into_iter().enumerate().map(|(level, name)| {
            let mut options = if level < 3 {
                BuildOptions::unoptimized()
            } else {
                BuildOptions::default()
            };
            (options.cse, options.fold) = (level > 0, level > 1);
            options.math = Math::from_name(name).unwrap_or_default();
            Configuration::new(name, options)
        })
    }

    /// Reads a standard configuration or `aggressive`, with changes: `fast,-finish,+factor`. `+` and
    /// `-` take what [`BuildOptions::enable`] does. `NAME=` in front gives a shorter name.
    pub fn parse(text: &str) -> Result<Configuration, Diagnostic> {
        let (name, recipe) = text.split_once('=').unwrap_or((text, text));
        let mut parts = recipe.split(',').map(str::trim);
        let base = parts.next().unwrap_or_default();
        let found = Configuration::named().find(|known| known.name == base);
        let Some(Configuration { mut options, .. }) = found else {
            let message = format!(
                "a configuration starts with one of {}, not `{base}`",
                NAMES.join(", ")
            );
            return Err(Diagnostic::error(Code::UnknownName, message).suggesting(base, NAMES));
        };
        for part in parts {
            match part.split_at_checked(1) {
                Some(("+", switch)) => options.enable(switch)?,
                Some(("-", switch)) => options.disable(switch)?,
                _ => {
                    return Err(Diagnostic::error(
                        Code::Syntax,
                        format!("`{part}` needs `+` or `-` in front"),
                    ));
                }
            }
        }
        Ok(Configuration::new(name.trim(), options))
    }

    /// This configuration, then for each of its rules the same without that rule.
    pub fn leave_one_out(&self) -> Vec<Configuration> {
        let without = self.options.rules.active(self.options.math).map(|rule| {
            let mut other = self.clone();
            other.name = format!("{},-{}", self.name, rule.name());
            other.options.rules.remove(rule);
            other
        });
        [self.clone()].into_iter().chain(without).collect()
    }
}
