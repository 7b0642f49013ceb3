//! Bringing the tables to the GPU, and drawing with them.

use std::sync::Arc;

use super::batch::{Batch, Kind};
use super::{BatchKey, InstanceKey, ObjectKey, Place, Seat, Tables, Upload, check_binding};
use crate::backend::wgsl::ShaderSet;
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::instance::ScopedValues;
use crate::material::Scope;
use crate::runtime::bindings::Borrowed;
use crate::runtime::upload::Levels;
use crate::runtime::{Draw, PassId, Runtime, device, group};

impl Runtime {
    /// Hands edits down to children, gives new instances and objects their rows, and uploads the
    /// rows that have changed. For an edit of values it allocates nothing beyond wgpu's own write.
    ///
    /// What fails, such as an object's value of the wrong type, keeps its last row. The rest is
    /// still done, and the first failure is returned; then take all places to have moved.
    pub fn update_tables(&mut self, tables: &mut Tables) -> Result<Upload, Error> {
        let revision = Some(self.textures.revision());
        if std::mem::replace(&mut tables.textures, revision) != revision {
            tables.edited.clear();
            for (key, held) in &mut tables.instances {
                held.is_edited = true;
                tables.edited.push(key);
            }
        }
        let (mut total, mut outcome, mut next) = (Upload::default(), Ok(()), 0);
        // In order, so that new instances lie in their table as they were inserted.
        while let Some(&key) = tables.edited.get(next) {
            outcome = outcome.and(tables.update_instance(self, key, &mut total));
            next += 1;
        }
        tables.edited.clear();
        for at in 0..tables.edited_objects.len() {
            outcome = outcome.and(tables.update_object(tables.edited_objects[at], &mut total));
        }
        tables.edited_objects.clear();
        tables.drop_unused_batches();
        for batch in tables.batches.values_mut() {
            outcome = outcome.and(batch.upload(self, &mut total));
        }
        Ok(outcome.map(|()| total)?)
    }

    /// What to draw all the objects of a batch with, in one call.
    pub fn prepare_batch(
        &mut self,
        tables: &Tables,
        batch: BatchKey,
        pass: PassId,
    ) -> Result<Draw, Error> {
        let (own, bind_group) = (tables.batch(batch)?, tables.bind_group(batch)?.clone());
        let pipeline = self.pipeline(own.example.variant(), pass)?;
        let slot = self.pipelines.pass(pass).vertex_buffers.len() as u32;
        Ok(Draw {
            pipeline,
            group: own.layout().material_group,
            bind_group,
            offset: None,
            attribute_defaults: own.attribute_defaults.clone().map(|buffer| (slot, buffer)),
        })
    }

    /// The layout of the one bind group of a set.
    pub fn set_layout(&self, set: &ShaderSet) -> Result<wgpu::BindGroupLayout, Error> {
        let members = set
            .layouts()
            .enumerate()
            .map(|(at, layout)| (layout, set.first_binding(at)));
        Ok(device::checked(&self.device, || {
            group::layout_of(&self.device, members, self.stages)
        })?)
    }

    /// That bind group, with one batch for each member. It is out of date when a batch's is.
    pub fn set_bind_group(
        &self,
        set: &ShaderSet,
        tables: &Tables,
        batches: &[BatchKey],
    ) -> Result<wgpu::BindGroup, Error> {
        let misfit = || {
            Diagnostic::error(
                Code::Usage,
                "the batches are not those of the set's materials, in order",
            )
        };
        if batches.len() != set.layouts().len() {
            return Err(misfit().into());
        }
        let mut members = Vec::new();
        for (at, (layout, &key)) in set.layouts().zip(batches).enumerate() {
            let batch = tables.bind_group(key).and(tables.batch(key))?;
            if batch.layout().hash() != layout.hash() {
                return Err(misfit().into());
            }
            members.push((layout, set.first_binding(at), batch.contents()));
        }
        Ok(device::checked(&self.device, || self.bind(&members))?)
    }
}

impl Tables {
    fn update_instance(
        &mut self,
        runtime: &mut Runtime,
        key: InstanceKey,
        total: &mut Upload,
    ) -> Result<(), Diagnostic> {
        let Some(held) = self.instances.get_mut(key) else {
            return Ok(());
        };
        held.is_edited = false;
        check_binding(&held.instance)?;
        held.instance.flush();
        let revisions = (held.instance.revision(), runtime.textures.revision());
        let kept = held.seat.filter(|seat| seat.revisions == revisions);
        self.hand_down(key, &mut runtime.textures.warnings);
        let Place {
            batch,
            instance_row,
            object_row,
        } = match kept {
            Some(seat) => seat.place,
            None => self.seat(runtime, key, total)?,
        };
        let (held, batch) = (&self.instances[key], &mut self.batches[batch]);
        batch
            .instances
            .write(instance_row, 0, held.instance.uniforms());
        held.instance
            .pack_scope(Scope::Object, &ScopedValues::default(), &mut self.scratch)?;
        if batch.objects.write(object_row, 0, &self.scratch) || kept.is_none() {
            for &object in &held.objects {
                if !std::mem::replace(&mut self.objects[object].is_edited, true) {
                    self.edited_objects.push(object);
                }
            }
        }
        Ok(())
    }

    fn hand_down(&mut self, key: InstanceKey, warnings: &mut Vec<Diagnostic>) {
        let children = std::mem::take(&mut self.instances[key].children);
        for &child in &children {
            let Some([parent, own]) = self.instances.get_disjoint_mut([key, child]) else {
                continue;
            };
            if !Arc::ptr_eq(own.instance.material(), parent.instance.material()) {
                for name in own
                    .instance
                    .replace_material(parent.instance.material().clone())
                {
                    let message =
                        format!("a child's value of `{name}` does not fit its new material");
                    warnings.push(Diagnostic::warning(Code::UnknownName, message));
                }
            }
            own.instance.inherit(&parent.instance);
            if !std::mem::replace(&mut own.is_edited, true) {
                self.edited.push(child);
            }
        }
        self.instances[key].children = children;
    }

    /// Finds the batch for an instance's present shader and textures.
    fn seat(
        &mut self,
        runtime: &mut Runtime,
        key: InstanceKey,
        total: &mut Upload,
    ) -> Result<Place, Diagnostic> {
        let instance = &self.instances[key].instance;
        let mut borrowed = Borrowed::new(runtime, instance, Levels::All)?;
        let kind = Kind::new(instance, &borrowed);
        let textures = std::mem::take(&mut borrowed.textures);
        let rows_of = |tables: &Tables| {
            Vec::from_iter(
                tables.instances[key]
                    .objects
                    .iter()
                    .map(|&own| tables.objects[own].row),
            )
        };
        let (old_rows, old) = (rows_of(self), self.unseat(key).map(|seat| seat.place));

        let (held, candidates) = (
            &mut self.instances[key],
            self.kinds.entry(kind.clone()).or_default(),
        );
        let former = old
            .map(|place| place.batch)
            .filter(|own| candidates.contains(own));
        let mut tried = former.iter().chain(&*candidates);
        let (batch, set) =
            match tried.find_map(|&own| Some((own, self.batches[own].take_set(&textures)?))) {
                Some(found) => found,
                None => {
                    let new =
                        self.batches
                            .insert(Batch::new(runtime, kind, &held.instance, borrowed)?);
                    candidates.push(new);
                    (
                        new,
                        self.batches[new]
                            .take_set(&textures)
                            .expect("a new batch has room"),
                    )
                }
            };
        let own = &mut self.batches[batch];
        let place = Place {
            batch,
            instance_row: own.instances.take(),
            object_row: own.objects.take(),
        };
        if own.layout().texture_sets > 0 {
            own.instances.write(
                place.instance_row,
                own.layout().uniform_size as usize,
                &set.to_le_bytes(),
            );
        }
        for &object in &held.objects {
            self.objects[object].row = Some(own.objects.take());
        }
        let revisions = (held.instance.revision(), runtime.textures.revision());
        held.seat = Some(Seat {
            place,
            set,
            revisions,
        });
        total.moved |= old != Some(place) || old_rows != rows_of(self);
        Ok(place)
    }

    fn update_object(&mut self, key: ObjectKey, total: &mut Upload) -> Result<(), Diagnostic> {
        let Some(worn) = self.objects.get_mut(key) else {
            return Ok(());
        };
        worn.is_edited = false;
        let held = &self.instances[worn.instance];
        // An instance that could not be moved has a shader that its batch does not know.
        let Some(seat) = held
            .seat
            .filter(|seat| seat.revisions.0 == held.instance.revision())
        else {
            return Ok(());
        };
        let rows = &mut self.batches[seat.place.batch].objects;
        total.moved |= worn.row.is_none();
        let row = *worn.row.get_or_insert_with(|| rows.take());
        held.instance
            .pack_scope(Scope::Object, &worn.values, &mut self.scratch)?;
        rows.write(row, 0, &self.scratch);
        Ok(())
    }

    fn drop_unused_batches(&mut self) {
        self.batches.retain(|key, batch| {
            let is_unused = batch.instances.is_unused();
            if is_unused && let Some(others) = self.kinds.get_mut(&batch.kind) {
                others.retain(|&other| other != key);
                if others.is_empty() {
                    self.kinds.remove(&batch.kind);
                }
            }
            !is_unused
        });
    }
}
