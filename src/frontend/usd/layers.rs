//! How `openusd` reaches layers: by identifiers of ours, and only after they are checked.

use std::cell::RefCell;
use std::io::{self, Cursor};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use hashbrown::HashMap;
use openusd::ar::{self, ResolvedPath};
use openusd::usda::{self, parser::Parser};
use openusd::usdc::CrateData;

use super::arcs::{self, Graph};
use super::guard::abandon;
use super::package::Files;
use super::{Result, binary, referenced, text};
use crate::diagnostic::{Code, Diagnostic};
use crate::files::folder_of;
use crate::frontend::{Import, ImportOptions, USD_EXTENSIONS};
use crate::limits;
use crate::resolver::Resolver;
use crate::source::{Source, has_extension};

/// Starts every identifier, and is in no file's name.
pub(super) const MARK: char = '\0';

/// The identifier of the layer that selects variants.
pub(super) const SESSION: &str = "\0session.usda";

/// The resolved path of a layer with nothing in it.
const EMPTY: &str = "\0empty.usda";

/// What a look at a layer tells without parsing it.
#[derive(Clone, Copy, Default)]
pub(super) struct Contents {
    pub may_have_many_arcs: bool,
    pub has_variables: bool,
}

impl Contents {
    pub const VARIABLES: &str = "expressionVariables";
}

#[derive(Clone)]
pub(super) struct Layers(Rc<Shared>);

struct Shared {
    files: Arc<Files>,
    /// Those of the import, but with `files` as the resolver.
    options: ImportOptions,
    keeps_geometry: bool,
    state: RefCell<State>,
}

#[derive(Default)]
struct State {
    /// By identifier, and by resolved path.
    places: HashMap<String, Place>,
    /// The identifier of each layer, by its path and by its identity.
    identifiers: HashMap<PathBuf, String>,
    /// The resolved path of each layer that was asked for, if it could be read.
    resolved: HashMap<String, Option<String>>,
    /// By resolved path.
    contents: HashMap<String, Vec<u8>>,
    bytes: u64,
    /// The resolved paths of the layers that are text, in the order that they were read in.
    texts: Vec<String>,
    problems: Vec<Diagnostic>,
    /// Whether any layer defines variables for expressions.
    has_variables: bool,
    /// Whether the next layer that is asked for is the root, for its variables.
    is_opening: bool,
    /// Which layers name which, by [`Place::number`].
    graph: Graph,
    /// The arcs to other layers that were followed for the present prim, if one is being composed.
    arcs: Option<usize>,
}

#[derive(Clone)]
struct Place {
    path: PathBuf,
    /// The length of the chain of layers that first led here.
    depth: usize,
    /// The root is 0.
    number: usize,
}

fn is_layer(path: &Path) -> bool {
    (USD_EXTENSIONS.iter().chain(&["mtlx"])).any(|own| has_extension(path, own))
}

impl Layers {
    pub fn new(import: &Import<'_>, keeps_geometry: bool) -> Layers {
        let files = Arc::new(Files::new(import));
        let options = ImportOptions {
            resolver: files.clone(),
            material: None,
            output: None,
            ..import.options.clone()
        };
        Layers(Rc::new(Shared {
            files,
            options,
            keeps_geometry,
            state: RefCell::default(),
        }))
    }

    pub fn files(&self) -> &Arc<Files> {
        &self.0.files
    }

    /// The file that an identifier or a resolved path stands for.
    pub fn path(&self, identifier: &str) -> Option<PathBuf> {
        Some(self.0.state.borrow().places.get(identifier)?.path.clone())
    }

    /// `openusd` parses the root twice, the first time only for its variables.
    pub fn begin_opening(&self) {
        let state = &mut *self.0.state.borrow_mut();
        (state.is_opening, state.arcs) = (true, None);
        state.contents.insert(EMPTY.into(), b"#usda 1.0\n".into());
    }

    /// Starts or stops counting the arcs of a prim.
    pub fn count_arcs(&self, is_counting: bool) {
        self.0.state.borrow_mut().arcs = is_counting.then_some(0);
    }

    /// Notes that one layer names another, and gives up if such arcs multiply.
    fn follow(&self, from: usize, identifier: &str) {
        let state = &mut *self.0.state.borrow_mut();
        let Some(to) = state
            .places
            .get(identifier)
            .filter(|x| is_layer(&x.path))
            .map(|x| x.number)
        else {
            return;
        };
        let is_new = state.graph.add(from, to);
        state.arcs = state.arcs.map(|arcs| arcs + usize::from(!is_new));
        let joins = is_new && !state.graph.targets(to).is_empty();
        if state.arcs > Some(limits::USD_ARCS)
            || joins && !state.graph.has_few_ways(0, 16 * limits::IMPORTS)
        {
            abandon(arcs::too_many());
        }
    }

    pub fn set_session(&self, text: String) {
        let state = &mut *self.0.state.borrow_mut();
        state.resolved.insert(SESSION.into(), Some(SESSION.into()));
        state.contents.insert(SESSION.into(), text.into());
    }

    /// What was wrong with the files.
    pub fn take_problems(&self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.0.state.borrow_mut().problems)
    }

    /// The first fault in a layer's text. `openusd` gives no place, so this parses them again.
    pub fn syntax_error(&self) -> Option<Diagnostic> {
        let state = self.0.state.borrow();
        state.texts.iter().find_map(|resolved| {
            let path = state.places[resolved].path.clone();
            let source = Source::decode(path, &state.contents[resolved]);
            let mut parser = Parser::new(source.text());
            let cause = parser.parse().err()?;
            let error = Diagnostic::error(Code::Syntax, format!("{cause:#}"));
            let Some(place) = parser.last_error_highlight() else {
                return Some(error.in_file(source.path()));
            };
            let line = source
                .text()
                .split('\n')
                .nth(place.line.saturating_sub(1))?;
            let column = line.char_indices().nth(place.column.saturating_sub(1));
            let word = column.map_or(line, |(at, first)| &line[at..at + first.len_utf8()]);
            Some(error.at(source.locate_slice(word)))
        })
    }

    pub fn identifier(&self, path: PathBuf, depth: usize) -> String {
        let state = &mut *self.0.state.borrow_mut();
        if let Some(known) = state.identifiers.get(&path) {
            return known.clone();
        }
        let mut identifier = format!("{MARK}{}", path.display());
        if is_layer(&path) {
            let first = state.identifiers.entry(self.files().identify(&path));
            identifier = first.or_insert(identifier).clone();
            state.identifiers.insert(path.clone(), identifier.clone());
        }
        let number = state.places.len();
        let place = state.places.entry(identifier.clone());
        place.or_insert(Place {
            path,
            depth,
            number,
        });
        identifier
    }

    fn resolved(&self, identifier: &str) -> Option<ResolvedPath> {
        let state = self.0.state.borrow();
        if let Some(known) = state.resolved.get(identifier) {
            return known.clone().map(ResolvedPath::new);
        }
        let place = state.places.get(identifier)?.clone();
        // Importing never opens an image.
        if !is_layer(&place.path) || state.contents.contains_key(identifier) {
            return Some(ResolvedPath::new(identifier));
        }
        drop(state);
        let loaded = self.load(identifier, place);
        let state = &mut *self.0.state.borrow_mut();
        let resolved = loaded.map_err(|problem| state.problems.push(problem)).ok();
        state.resolved.insert(identifier.into(), resolved.clone());
        resolved.map(ResolvedPath::new)
    }

    /// Reads a layer, and gives its resolved path, whose extension tells its true format.
    fn load(&self, identifier: &str, mut place: Place) -> Result<String> {
        let (files, (most, deepest)) = (self.files(), (limits::IMPORTS, limits::INCLUDE_DEPTH));
        let past = |message: String| Err(Diagnostic::error(Code::Limit, message));
        if place.depth > deepest {
            return past(format!("layers nest deeper than the limit of {deepest}"));
        } else if self.0.state.borrow().contents.len() > most {
            return past(format!(
                "the stage has more than the limit of {most} layers"
            ));
        }
        // USD goes on without a layer that it cannot find.
        let unread = |path: &Path, cause: io::Error| {
            let message = format!("cannot read the layer `{}`: {cause}", path.display());
            match cause.kind() {
                io::ErrorKind::InvalidData => Diagnostic::error(Code::Corrupt, message),
                _ => Diagnostic::warning(Code::Io, message),
            }
        };
        if has_extension(&place.path, "usdz") {
            let first = files.first_layer(&place.path);
            place.path = first.map_err(|cause| unread(&place.path, cause))?;
        }
        let path = &place.path;
        let bytes = files.read(path).map_err(|cause| unread(path, cause))?;
        let is_binary = bytes.starts_with(binary::MAGIC);
        let (bytes, contents) = if is_binary {
            let contents = binary::check(&bytes).map_err(|cause| {
                let message = format!("the crate file cannot be read: {cause}");
                Diagnostic::error(Code::Corrupt, message).in_file(path)
            })?;
            (bytes, contents)
        } else {
            let (text, contents) = self.text(&Source::decode(path.clone(), &bytes))?;
            (text.into(), contents)
        };
        if contents.may_have_many_arcs {
            // A layer that cannot be parsed is reported when the stage meets it.
            let checked = match is_binary {
                true => CrateData::open(Cursor::new(&bytes), true).map(|x| arcs::check(&x)),
                false => usda::parse(&String::from_utf8_lossy(&bytes)).map(|x| arcs::check(&x)),
            };
            checked
                .unwrap_or(Ok(()))
                .map_err(|error| error.in_file(path))?;
        }
        let resolved = format!("{identifier}.{}", if is_binary { "usdc" } else { "usda" });
        let state = &mut *self.0.state.borrow_mut();
        state.has_variables |= contents.has_variables;
        state.bytes += bytes.len() as u64;
        if state.bytes > limits::BINARY_FILE_BYTES {
            let limit = limits::BINARY_FILE_BYTES >> 20;
            return past(format!("the layers exceed the limit of {limit} MiB"));
        }
        state.texts.extend((!is_binary).then(|| resolved.clone()));
        state.places.insert(identifier.to_owned(), place.clone());
        state.places.insert(resolved.clone(), place);
        state.contents.insert(resolved.clone(), bytes);
        Ok(resolved)
    }

    fn text(&self, source: &Source) -> Result<(String, Contents)> {
        if source.has_extension("mtlx") {
            return Ok((
                referenced::layer(source, &self.0.options)?,
                Contents::default(),
            ));
        }
        let problems = &mut self.0.state.borrow_mut().problems;
        problems.extend(source.decoding_warning());
        text::prepared(source, self.0.keeps_geometry)
    }
}

impl ar::Resolver for Layers {
    fn create_identifier(&self, asset: &str, anchor: Option<&ResolvedPath>) -> String {
        if asset.is_empty() || asset.starts_with(MARK) {
            return asset.to_owned();
        }
        let mut name = asset.replace('\\', "/");
        if name.contains(".usdz[") {
            name = name.trim_end_matches(']').replace(".usdz[", ".usdz/");
        }
        let place = |anchor: &ResolvedPath| {
            let state = self.0.state.borrow();
            state.places.get(anchor.to_str()?).cloned()
        };
        match anchor.and_then(place).filter(|_| !name.contains(':')) {
            Some(Place {
                path,
                depth,
                number,
            }) => {
                let path = folder_of(&path).join(name.trim_start_matches("./"));
                let identifier = self.identifier(path, depth + 1);
                self.follow(number, &identifier);
                identifier
            }
            None => self.identifier(name.into(), 1),
        }
    }

    fn resolve(&self, identifier: &str) -> Option<ResolvedPath> {
        let resolved = self.resolved(identifier);
        let state = &mut *self.0.state.borrow_mut();
        match std::mem::take(&mut state.is_opening) && !state.has_variables {
            true => resolved.and(Some(ResolvedPath::new(EMPTY))),
            false => resolved,
        }
    }

    fn resolve_for_new_asset(&self, _: &str) -> Option<ResolvedPath> {
        None
    }

    fn open_asset(&self, resolved: &ResolvedPath) -> io::Result<Box<dyn ar::Asset>> {
        let state = self.0.state.borrow();
        let bytes = resolved.to_str().and_then(|key| state.contents.get(key));
        Ok(Box::new(Cursor::new(
            bytes.ok_or(io::ErrorKind::NotFound)?.clone(),
        )))
    }

    fn get_modification_timestamp(
        &self,
        _: &str,
        _: &ResolvedPath,
    ) -> Option<std::time::SystemTime> {
        None
    }
}
