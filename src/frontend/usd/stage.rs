//! A composed stage, and its prims.

use std::path::Path;
use std::sync::Arc;

use openusd::tf::Token;
use openusd::{pcp, sdf, usd};

use super::Result;
use super::guard::{damaged, guarded};
use super::layers::{Layers, MARK, SESSION};
use super::package::Files;
use super::variants::Selections;
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::frontend::Import;
use crate::limits;

pub(super) struct Stage {
    pub usd: usd::Stage,
    pub layers: Layers,
    /// The prims that are defined and active, in the stage's order, each with its type.
    pub prims: Vec<(sdf::Path, Option<Token>)>,
}

impl Stage {
    /// `None` after an error has been reported.
    pub fn open(import: &mut Import<'_>, keeps_geometry: bool) -> Option<Stage> {
        let layers = Layers::new(import, keeps_geometry);
        let root = layers.identifier(import.source.path().to_owned(), 0);
        let composed = guarded(|| {
            let mut selections = Selections::parse(&import.options.variants)?;
            let mut stage = Stage::compose(&layers, &root, None)?;
            // A variant may bring in prims with variants of their own.
            for _ in 0..limits::INCLUDE_DEPTH {
                let Some(session) = selections.next_layer(&stage)? else {
                    break;
                };
                stage = Stage::compose(&layers, &root, Some(session))?;
            }
            selections.check()?;
            let faults = stage.usd.composition_errors();
            let faults = Vec::from_iter(faults.iter().filter_map(fault));
            Ok((stage, faults))
        });
        layers.files().note_dependencies(import);
        let mut problems = layers.take_problems();
        let is_error = |problem: &Diagnostic| problem.severity() == Severity::Error;
        let (stage, mut faults) = composed.map_or_else(|x| (None, vec![x]), |(x, y)| (Some(x), y));
        if problems.iter().any(is_error) {
            faults.retain(|fault| !is_error(fault));
        } else if faults.iter().any(is_error)
            && let Ok(Some(precise)) = guarded(|| Ok(layers.syntax_error()))
        {
            faults = vec![precise];
        }
        faults.sort_by(|a, b| (b.severity(), a.message()).cmp(&(a.severity(), b.message())));
        faults.dedup_by(|a, b| a.message() == b.message());
        problems.extend(faults);
        let is_sound = !problems.iter().any(is_error);
        if problems.len() > limits::PROBLEMS {
            problems.sort_by_key(|problem| !is_error(problem));
        }
        (problems.into_iter().take(limits::PROBLEMS)).for_each(|problem| import.report(problem));
        stage.filter(|_| is_sound)
    }

    fn compose(layers: &Layers, root: &str, session: Option<String>) -> Result<Stage> {
        let mut builder = usd::Stage::builder().resolver(layers.clone());
        if let Some(text) = session {
            layers.set_session(text);
            builder = builder.session_layer(SESSION);
        }
        layers.begin_opening();
        let usd = builder.open(root).map_err(damaged)?;
        let mut prims = Vec::new();
        let (mut pending, mut seen) = (vec![(usd.prim(sdf::Path::abs_root()), 0)], 0);
        while let Some((prim, depth)) = pending.pop() {
            layers.count_arcs(true);
            if depth > 0 {
                let is_defined = prim.specifier().map_err(damaged)? == Some(sdf::Specifier::Def);
                if !is_defined || !prim.is_active().map_err(damaged)? {
                    continue;
                }
                prims.push((prim.path().clone(), prim.type_name().map_err(damaged)?));
            }
            let children = prim.children().map_err(damaged)?;
            seen += children.len();
            let (most, deepest) = (limits::USD_PRIMS, limits::NESTING);
            if seen > most || depth == deepest {
                let message = format!("the stage passes the limit of {most} prims, {deepest} deep");
                return Err(Diagnostic::error(Code::Limit, message));
            }
            pending.extend(children.into_iter().rev().map(|child| (child, depth + 1)));
        }
        layers.count_arcs(false);
        let layers = layers.clone();
        Ok(Stage { usd, layers, prims })
    }

    pub fn prims_of(&self, type_name: &str) -> impl Iterator<Item = &sdf::Path> {
        let is_wanted = move |ty: &Token| ty.as_str() == type_name;
        let prims = self.prims.iter();
        prims.filter_map(move |(path, ty)| ty.as_ref().is_some_and(is_wanted).then_some(path))
    }

    pub fn files(&self) -> &Arc<Files> {
        self.layers.files()
    }

    /// The name of the file that an attribute holds, as seen from `folder`.
    pub fn file_name(&self, asset: &sdf::AssetPath, folder: &Path) -> String {
        let written = asset.evaluated_path().unwrap_or(asset.as_str());
        let path = asset.resolved_path().and_then(|x| self.layers.path(x));
        match path.filter(|_| !is_absolute(written)) {
            Some(path) => self.files().name(&path, folder),
            None => written.to_owned(),
        }
    }
}

/// Whether a name has a root, a drive or a scheme, on any system.
pub(super) fn is_absolute(name: &str) -> bool {
    name.starts_with(['/', '\\']) || name.contains(':')
}

/// USD composes what it can, so only a layer that is there and cannot be read is an error.
fn fault(error: &pcp::Error) -> Option<Diagnostic> {
    use pcp::Error::*;
    let message = error.to_string().replace(MARK, "");
    Some(match error {
        // The resolver has told of these, with their cause.
        UnresolvedLayer { .. } | UnresolvedSublayer { .. } => return None,
        MalformedLayer { reason, .. } | MalformedSublayer { reason, .. } => {
            match reason.contains("no file format") {
                true => Diagnostic::warning(Code::UnknownFormat, message),
                false => Diagnostic::error(Code::Corrupt, message),
            }
        }
        ArcCycle(_) | SublayerCycle { .. } => Diagnostic::warning(Code::Cycle, message)
            .with_help("the arc that closes it is left out"),
        _ => Diagnostic::warning(Code::Dropped, message),
    })
}
