//! naga's writers, and the names and places in what they write.

use naga::back::{glsl, hlsl, msl, spv};
use naga::valid::ModuleInfo;
use naga::{GlobalVariable, Module};

use super::module::stage_of;
use super::names::{heap_element, register};
use super::places::{Place, SIZES_BUFFER};
use super::{Language, TargetBinding, TargetEntryPoint, TargetReflection, Translation};
use crate::backend::wgsl::ResourceKind;

type Written = Result<Translation, Box<dyn std::error::Error>>;

const TOO_HIGH: &str = "a bind group or a resource has a number above 255";

pub(super) struct Writer<'w> {
    pub module: &'w Module,
    pub info: &'w ModuleInfo,
    pub places: &'w [Place],
    pub language: Language,
}

impl Place {
    fn reflect(&self, target_name: &str, place: String, slot: u32) -> TargetBinding {
        TargetBinding {
            name: self.name.clone(),
            target_name: target_name.into(),
            group: self.original.group,
            binding: self.original.binding,
            place,
            slot,
            sampler: None,
        }
    }

    fn is(&self, global: &GlobalVariable) -> bool {
        global.binding == Some(self.at) && global.name.as_ref() == Some(&self.name)
    }

    /// What `text` declares at `place`. naga does not tell how it has renamed a resource.
    fn find(&self, text: &str, place: String, slot: u32) -> Option<TargetBinding> {
        let declared = text.match_indices(&place).filter_map(|(at, _)| {
            let before = text[..at].trim_end_matches([' ', ':', '=', '[']);
            let before = match before.strip_suffix(']') {
                Some(array) => array.rsplit_once('[')?.0,
                None => before,
            };
            before.rsplit([' ', '&', '*']).next()
        });
        // Two passes may have different resources in one place.
        let shared = |name: &&str| {
            name.bytes()
                .zip(self.name.bytes())
                .take_while(|(a, b)| a == b)
                .count()
        };
        let name = declared.max_by_key(shared)?;
        Some(self.reflect(name, place, slot))
    }
}

impl Writer<'_> {
    fn translation(
        &self,
        bytes: Vec<u8>,
        entries: impl IntoIterator<Item = (usize, String)>,
        bindings: impl Iterator<Item = TargetBinding>,
    ) -> Translation {
        let entry_point = |(at, target_name): (usize, String)| TargetEntryPoint {
            name: self.module.entry_points[at].name.clone(),
            stage: stage_of(&self.module.entry_points[at]),
            target_name,
        };
        let mut bindings = Vec::from_iter(bindings);
        bindings.sort_by_key(|own| (own.group, own.binding, own.slot));
        let entry_points = entries.into_iter().map(entry_point).collect();
        Translation {
            bytes,
            reflection: TargetReflection {
                target: self.language,
                entry_points,
                bindings,
            },
        }
    }

    /// For a language that keeps the names and the bindings.
    pub fn as_in_wgsl(&self, bytes: Vec<u8>) -> Translation {
        let binding = |own: &Place| {
            let (group, binding) = (own.at.group, own.at.binding);
            let place = match self.language {
                Language::Wgsl => format!("@group({group}) @binding({binding})"),
                _ => format!("set = {group}, binding = {binding}"),
            };
            own.reflect(&own.name, place, binding)
        };
        let names = self.module.entry_points.iter().map(|own| own.name.clone());
        self.translation(bytes, names.enumerate(), self.places.iter().map(binding))
    }

    pub fn spirv(&self) -> Written {
        let options = spv::Options {
            // The default flags differ between debug and release builds.
            flags: spv::WriterFlags::ADJUST_COORDINATE_SPACE | spv::WriterFlags::LABEL_VARYINGS,
            force_loop_bounding: false,
            ..Default::default()
        };
        let words = spv::write_vec(self.module, self.info, &options, None)?;
        Ok(self.as_in_wgsl(words.into_iter().flat_map(u32::to_le_bytes).collect()))
    }

    pub fn hlsl(&self) -> Written {
        let mut options = hlsl::Options {
            force_loop_bounding: false,
            ..Default::default()
        };
        for own in self.places {
            let target = hlsl::BindTarget {
                space: own.at.group.try_into().map_err(|_| TOO_HIGH)?,
                register: own.at.binding,
                ..Default::default()
            };
            options.binding_map.insert(own.at, target);
        }
        let mut text = String::new();
        let written = hlsl::Writer::new(&mut text, &options, &Default::default()).write(
            self.module,
            self.info,
            None,
        )?;
        let names: Result<Vec<_>, _> = written.entry_point_names.into_iter().collect();
        if self.language == Language::HlslPlain {
            text = self.without_heap(&text);
        }
        let binding = |own: &Place| {
            let (group, binding) = (own.at.group, own.at.binding);
            if own.class != 's' || self.language == Language::HlslPlain {
                return own.find(&text, register(own.class, group, binding), binding);
            }
            let element = heap_element(group, binding);
            let compared = element.replace("nagaSampler", "nagaComparisonSampler");
            own.find(&text, element, binding)
                .or_else(|| own.find(&text, compared, binding))
        };
        let bindings = self.places.iter().filter_map(binding);
        Ok(self.translation(
            text.as_bytes().into(),
            names?.into_iter().enumerate(),
            bindings,
        ))
    }

    /// naga has no option for this, but it gives the heaps and each sampler a line of their own.
    fn without_heap(&self, text: &str) -> String {
        let plain = |line: &str| {
            if !line.contains("SamplerHeap[")
                && !line.starts_with("StructuredBuffer<uint> nagaGroup")
            {
                return Some(line.to_owned());
            }
            let (declaration, element) = line.strip_prefix("static const ")?.split_once(" = ")?;
            let element = element.replace("nagaComparison", "naga");
            let mut places = self.places.iter().map(|own| (own.at.group, own.at.binding));
            let (group, binding) =
                places.find(|own| element.starts_with(&heap_element(own.0, own.1)))?;
            Some(format!(
                "{declaration} : {};\n",
                register('s', group, binding)
            ))
        };
        text.split_inclusive('\n').filter_map(plain).collect()
    }

    pub fn msl(&self, has_host: bool) -> Written {
        let mut resources = msl::EntryPointResources {
            sizes_buffer: Some(SIZES_BUFFER as u8),
            ..Default::default()
        };
        for own in self.places {
            let target = resources.resources.entry(own.at).or_default();
            let slot = own.slot.try_into().map_err(|_| TOO_HIGH)?;
            target.mutable |= own.class == 'u';
            match own.kind {
                ResourceKind::Buffer => target.buffer = Some(slot),
                ResourceKind::Texture => target.texture = Some(slot),
                ResourceKind::Sampler => {
                    target.sampler = Some(msl::BindSamplerTarget::Resource(slot))
                }
            }
        }
        let entry_points = self.module.entry_points.iter();
        let options = msl::Options {
            lang_version: if has_host { (2, 4) } else { (1, 2) },
            per_entry_point_map: entry_points
                .map(|entry| (entry.name.clone(), resources.clone()))
                .collect(),
            force_loop_bounding: false,
            ..Default::default()
        };
        let (text, written) =
            msl::write_string(self.module, self.info, &options, &Default::default())?;
        let names: Result<Vec<_>, _> = written.entry_point_names.into_iter().collect();
        let binding = |own: &Place| {
            own.find(
                &text,
                format!("{}({})", own.kind.name(), own.slot),
                own.slot,
            )
        };
        let bindings = self.places.iter().filter_map(binding);
        Ok(self.translation(
            text.as_bytes().into(),
            names?.into_iter().enumerate(),
            bindings,
        ))
    }

    pub fn glsl(&self, at: usize) -> Written {
        let (entry, globals) = (&self.module.entry_points[at], &self.module.global_variables);
        let used = globals
            .iter()
            .filter(|own| !self.info.get_entry_point(at)[own.0].is_empty());
        let used = Vec::from_iter(used.filter_map(|(handle, global)| {
            Some((handle, self.places.iter().find(|own| own.is(global))?))
        }));
        let mut options = glsl::Options::default();
        for (_, own) in &used {
            options
                .binding_map
                .insert(own.at, own.slot.try_into().map_err(|_| TOO_HIGH)?);
        }
        let pipeline = glsl::PipelineOptions {
            shader_stage: entry.stage,
            entry_point: entry.name.clone(),
            multiview: None,
        };
        let mut text = String::new();
        let written = glsl::Writer::new(
            &mut text,
            self.module,
            self.info,
            &options,
            &pipeline,
            Default::default(),
        )?
        .write()?;
        let binding = |&(handle, own): &(_, &Place)| {
            let place = format!("binding = {}", own.slot);
            if let Some(block) = written.uniforms.get(&handle) {
                return Some(own.reflect(block, place, own.slot));
            }
            let (name, pair) = written
                .texture_mapping
                .iter()
                .find(|pair| pair.1.texture == handle)?;
            let sampler = pair.sampler.and_then(|sampler| globals[sampler].binding);
            let sampler = sampler.map(|at| [at.group, at.binding]);
            Some(TargetBinding {
                sampler,
                ..own.reflect(name, place, own.slot)
            })
        };
        Ok(self.translation(
            text.into_bytes(),
            [(at, "main".into())],
            used.iter().filter_map(binding),
        ))
    }
}
