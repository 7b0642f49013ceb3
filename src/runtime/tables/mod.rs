//! Instances and objects as rows of storage buffers, so that one draw serves many.

mod batch;
mod rows;
mod update;

use std::collections::{BTreeSet, HashMap};

use slotmap::SlotMap;

use crate::backend::wgsl::Binding;
use crate::compile::Variant;
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::instance::{Instance, Revision, ScopedValues};
use batch::{Batch, Kind};

slotmap::new_key_type! {
    /// An instance in [`Tables`]. Once that is removed, the key is refused.
    pub struct InstanceKey;
    /// An object in [`Tables`]. Once that is removed, the key is refused.
    pub struct ObjectKey;
    /// The instances in [`Tables`] that share a pipeline and a bind group, and so can share a draw.
    pub struct BatchKey;
}

/// Where the values of an instance, or of an object and its instance, are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// What to draw it with.
    pub batch: BatchKey,
    /// The `instance_row` of its `MaterialInput`.
    pub instance_row: u32,
    /// The `object_row`.
    pub object_row: u32,
}

/// What [`Runtime::update_tables`](super::Runtime::update_tables) did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Upload {
    /// The bytes that were written to the tables.
    pub bytes: usize,
    /// Whether an instance or an object has another [`Place`] than before, or its first.
    pub moved: bool,
    /// Whether a batch has a new bind group, so that its earlier draws are out of date.
    pub rebound: bool,
}

/// The instances of materials that were compiled with [`Binding::Table`], and the objects that wear
/// them. Changes reach the GPU, the places and the children in
/// [`Runtime::update_tables`](super::Runtime::update_tables).
///
/// ```no_run
/// # use matdag::runtime::{Runtime, PassId, Tables};
/// # fn frame(runtime: &mut Runtime, lit: PassId, paint: matdag::Instance) -> Result<(), matdag::Error> {
/// let mut tables = Tables::default();
/// let parent = tables.insert(paint)?;
/// let worn = tables.insert_child(parent)?;
/// tables.edit(worn)?.set("wear", 0.8)?;
/// runtime.update_tables(&mut tables)?;
/// let place = tables.place(worn)?;
/// let draw = runtime.prepare_batch(&tables, place.batch, lit)?;
/// # Ok(()) }
/// ```
#[derive(Debug, Default)]
pub struct Tables {
    instances: SlotMap<InstanceKey, Held>,
    objects: SlotMap<ObjectKey, Worn>,
    batches: SlotMap<BatchKey, Batch>,
    /// A kind has several batches if its sets of textures do not fit in one.
    kinds: HashMap<Kind, Vec<BatchKey>>,
    /// Both have room for all, so an edit allocates nothing.
    edited: Vec<InstanceKey>,
    edited_objects: Vec<ObjectKey>,
    /// The revision of the runtime's textures at the last update.
    textures: Option<Revision>,
    scratch: Vec<u8>,
}

#[derive(Debug)]
struct Held {
    instance: Instance,
    parent: Option<InstanceKey>,
    children: BTreeSet<InstanceKey>,
    objects: BTreeSet<ObjectKey>,
    is_edited: bool,
    seat: Option<Seat>,
}

#[derive(Clone, Copy, Debug)]
struct Seat {
    /// Its object row has the instance's own values.
    place: Place,
    set: u32,
    /// Those of the instance and of the runtime's textures at the time.
    revisions: (Revision, Revision),
}

#[derive(Debug)]
struct Worn {
    instance: InstanceKey,
    values: ScopedValues,
    is_edited: bool,
    /// Whether its values may differ from those of the frame before.
    is_moving: bool,
    /// In its instance's batch.
    row: Option<u32>,
}

fn stale(what: &str) -> Error {
    Diagnostic::error(
        Code::UnknownName,
        format!("the {what} is not in the tables any more"),
    )
    .into()
}

fn unplaced() -> Error {
    Diagnostic::error(
        Code::Usage,
        "the tables have changed; call `Runtime::update_tables` first",
    )
    .into()
}

fn check_binding(instance: &Instance) -> Result<(), Diagnostic> {
    let name = &instance.material().properties().name;
    let refusal = || {
        Diagnostic::error(
            Code::Usage,
            format!("`{name}` was not compiled with the binding `table`"),
        )
    };
    (instance.shader().layout().binding == Binding::Table)
        .then_some(())
        .ok_or_else(refusal)
}

impl Tables {
    /// Adds an instance.
    pub fn insert(&mut self, instance: Instance) -> Result<InstanceKey, Error> {
        check_binding(&instance)?;
        let key = self.instances.insert(Held {
            instance,
            parent: None,
            children: BTreeSet::new(),
            objects: BTreeSet::new(),
            is_edited: true,
            seat: None,
        });
        self.edited.reserve(self.instances.len());
        self.edited.push(key);
        Ok(key)
    }

    /// Adds an instance that follows `parent`: its values, where the child sets none, and its
    /// material, when that is [replaced](Instance::replace_material).
    pub fn insert_child(&mut self, parent: InstanceKey) -> Result<InstanceKey, Error> {
        let child = self.insert(self.get(parent)?.child())?;
        self.instances[child].parent = Some(parent);
        self.instances[parent].children.insert(child);
        Ok(child)
    }

    /// Takes an instance out, and its objects with it. Its children keep their values.
    pub fn remove(&mut self, key: InstanceKey) -> Result<Instance, Error> {
        self.get(key)?;
        self.unseat(key);
        let held = self
            .instances
            .remove(key)
            .ok_or_else(|| stale("instance"))?;
        for object in held.objects {
            self.objects.remove(object);
        }
        if let Some(parent) = held
            .parent
            .and_then(|parent| self.instances.get_mut(parent))
        {
            parent.children.remove(&key);
        }
        Ok(held.instance)
    }

    /// An instance, to read.
    pub fn get(&self, key: InstanceKey) -> Result<&Instance, Error> {
        Ok(&self
            .instances
            .get(key)
            .ok_or_else(|| stale("instance"))?
            .instance)
    }

    /// An instance, to change.
    pub fn edit(&mut self, key: InstanceKey) -> Result<&mut Instance, Error> {
        let held = self
            .instances
            .get_mut(key)
            .ok_or_else(|| stale("instance"))?;
        if !std::mem::replace(&mut held.is_edited, true) {
            self.edited.push(key);
        }
        Ok(&mut held.instance)
    }

    /// Adds an object that wears an instance. Only one with values of its own has to be added.
    pub fn insert_object(&mut self, instance: InstanceKey) -> Result<ObjectKey, Error> {
        let held = self
            .instances
            .get_mut(instance)
            .ok_or_else(|| stale("instance"))?;
        let key = self.objects.insert(Worn {
            instance,
            values: ScopedValues::default(),
            is_edited: true,
            is_moving: false,
            row: None,
        });
        held.objects.insert(key);
        self.edited_objects.reserve(self.objects.len());
        self.edited_objects.push(key);
        Ok(key)
    }

    /// Takes an object out.
    pub fn remove_object(&mut self, key: ObjectKey) -> Result<ScopedValues, Error> {
        let worn = self.objects.remove(key).ok_or_else(|| stale("object"))?;
        let held = &mut self.instances[worn.instance];
        held.objects.remove(&key);
        if let Some((seat, row)) = held.seat.zip(worn.row) {
            self.batches[seat.place.batch].objects.release(row);
        }
        Ok(worn.values)
    }

    /// An object's values for the parameters of object scope, to change.
    pub fn edit_object(&mut self, key: ObjectKey) -> Result<&mut ScopedValues, Error> {
        let worn = self.objects.get_mut(key).ok_or_else(|| stale("object"))?;
        worn.is_moving = true;
        if !std::mem::replace(&mut worn.is_edited, true) {
            self.edited_objects.push(key);
        }
        Ok(&mut worn.values)
    }

    /// Makes the objects' present values those of the frame before.
    pub fn next_frame(&mut self) {
        for (key, worn) in self.objects.iter_mut().filter(|(_, worn)| worn.is_moving) {
            worn.values.next_frame();
            worn.is_moving = false;
            if !std::mem::replace(&mut worn.is_edited, true) {
                self.edited_objects.push(key);
            }
        }
    }

    /// Where an instance was put by the last update. The object's values there are its own.
    pub fn place(&self, key: InstanceKey) -> Result<Place, Error> {
        let held = self.instances.get(key).ok_or_else(|| stale("instance"))?;
        Ok(held.seat.ok_or_else(unplaced)?.place)
    }

    /// Where an object and its instance were put by the last update.
    pub fn object_place(&self, key: ObjectKey) -> Result<Place, Error> {
        let worn = self.objects.get(key).ok_or_else(|| stale("object"))?;
        Ok(Place {
            object_row: worn.row.ok_or_else(unplaced)?,
            ..self.place(worn.instance)?
        })
    }

    /// The batches as of the last update, each with the variant of one of its instances.
    pub fn batches(&self) -> impl ExactSizeIterator<Item = (BatchKey, &Variant)> {
        self.batches
            .iter()
            .map(|(key, batch)| (key, batch.example.variant()))
    }

    /// A batch's bind group, for a pipeline of the host's own.
    pub fn bind_group(&self, batch: BatchKey) -> Result<&wgpu::BindGroup, Error> {
        self.batch(batch)?.bind_group.as_ref().ok_or_else(unplaced)
    }

    fn batch(&self, key: BatchKey) -> Result<&Batch, Error> {
        self.batches.get(key).ok_or_else(|| stale("batch"))
    }

    /// Frees the rows of an instance and its objects, so that it gets the same ones if it returns.
    fn unseat(&mut self, key: InstanceKey) -> Option<Seat> {
        let held = &mut self.instances[key];
        let seat = held.seat.take()?;
        let batch = &mut self.batches[seat.place.batch];
        let rows = held
            .objects
            .iter()
            .rev()
            .filter_map(|&object| self.objects[object].row.take());
        rows.chain([seat.place.object_row])
            .for_each(|row| batch.objects.release(row));
        batch.instances.release(seat.place.instance_row);
        batch.release_set(seat.set);
        Some(seat)
    }
}
