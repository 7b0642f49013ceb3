//! What the materials of a file share, found once for all of them.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell, RefCell};
use std::sync::Arc;

use hashbrown::HashMap;

use crate::diagnostic::{Code, Diagnostic};
use crate::frontend::json::Json;
use crate::limits;

pub(super) struct Shared<'d> {
    root: Json<'d>,
    /// The binary chunk of a `.glb` file.
    pub binary: Option<&'d [u8]>,
    /// The last buffer that held an image. Files keep their images together.
    pub buffer: RefCell<Option<(Json<'d>, Cow<'d, [u8]>)>>,
    /// The embedded images that were read, by their item of `images`.
    pub embedded: RefCell<HashMap<Json<'d>, Arc<[u8]>>>,
    embedded_bytes: Cell<u64>,
    lists: RefCell<HashMap<&'static str, Vec<Json<'d>>>>,
    users: OnceCell<HashMap<Option<usize>, Vec<Json<'d>>>>,
}

impl<'d> Shared<'d> {
    pub fn new(root: Json<'d>, binary: Option<&'d [u8]>) -> Shared<'d> {
        Shared {
            root,
            binary,
            buffer: RefCell::default(),
            embedded: RefCell::default(),
            embedded_bytes: Cell::new(0),
            lists: RefCell::default(),
            users: OnceCell::new(),
        }
    }

    /// Keeps an image for the other materials, within a bound, since buffer views may overlap.
    pub fn keep(&self, image: Json<'d>, bytes: &Arc<[u8]>) {
        let total = self.embedded_bytes.get() + bytes.len() as u64;
        if total <= limits::FILE_BYTES
            && (self.embedded.borrow_mut().insert(image, bytes.clone())).is_none()
        {
            self.embedded_bytes.set(total);
        }
    }

    /// An item of a top-level array.
    pub fn item(&self, list: &'static str, index: usize) -> Option<Json<'d>> {
        let read = || {
            let array = self.root.get(list).and_then(|list| list.array().ok());
            array.into_iter().flat_map(Json::children).collect()
        };
        let mut lists = self.lists.borrow_mut();
        lists.entry(list).or_insert_with(read).get(index).copied()
    }

    /// The item that the number `index` names.
    pub fn named(&self, list: &'static str, index: Json<'d>) -> Result<Json<'d>, Diagnostic> {
        let (at, key) = (index.whole()?, index.key());
        let missing = || {
            index.error(
                Code::UnknownName,
                format!("`{key}` names item {at} of `{list}`, which is not there"),
            )
        };
        self.item(list, at).ok_or_else(missing)?.object()
    }

    /// The primitives that use a material, in any variant. `None` is the default material.
    pub fn users(&self, material: Option<usize>) -> &[Json<'d>] {
        let users = self.users.get_or_init(|| {
            let mut users = HashMap::<_, Vec<_>>::new();
            let meshes = items(Some(self.root), "meshes");
            for primitive in meshes.flat_map(|mesh| items(Some(mesh), "primitives")) {
                let extensions = primitive.get("extensions");
                let variants = extensions.and_then(|all| all.get("KHR_materials_variants"));
                let choices = std::iter::once(primitive).chain(items(variants, "mappings"));
                for material in choices.map(|choice| choice.get("material")?.whole().ok()) {
                    users.entry(material).or_default().push(primitive);
                }
            }
            users
        });
        users.get(&material).map_or(&[], Vec::as_slice)
    }
}

pub(super) fn items<'d>(
    object: Option<Json<'d>>,
    key: &str,
) -> impl Iterator<Item = Json<'d>> + use<'d> {
    object
        .and_then(|object| object.get(key))
        .into_iter()
        .flat_map(Json::children)
}
