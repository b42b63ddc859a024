//! The descriptors of samplers and blocks.

use ash::vk;

use super::{Linker, limit, stage_flag};
use crate::{
    backend::{
        ActiveBlock, ActiveUniform,
        vulkan::{
            capabilities::{Capabilities, need},
            compile::{
                spirv::{Resource, ResourceKind},
                untranslate,
            },
            program::{BlockSlot, Home, RESOURCES, SamplerSlot, UNIFORMS},
        },
    },
    source::Stage,
    uniform::Type,
};

impl Linker<'_> {
    /// The set and the binding of a resource, which is listed if no other stage has it.
    pub(super) fn place(&mut self, resource: &Resource, stage: Stage) -> Result<(usize, u32), String> {
        let (name, count) = (untranslate(&resource.name), resource.length.unwrap_or(1));
        let device = &self.capabilities.device;
        let (set, ty, size, most) = match resource.kind {
            ResourceKind::Unreachable => {
                return Err(format!(
                    "on Vulkan the sampler `{name}` cannot be reached this way; index samplers in structs with constants \
                     only, pass a function one sampler and not an array of them, and make no array of such arrays"
                ));
            }
            ResourceKind::Uniforms { size } => {
                (UNIFORMS, vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC, size, device.max_uniform_buffer_range)
            }
            ResourceKind::Storage { size, .. } => {
                (RESOURCES, vk::DescriptorType::STORAGE_BUFFER, size, device.max_storage_buffer_range)
            }
            _ => (RESOURCES, vk::DescriptorType::COMBINED_IMAGE_SAMPLER, 0, 0),
        };
        let (features, writes) =
            (&self.capabilities.raw.features, matches!(resource.kind, ResourceKind::Storage { writes: true, .. }));
        match stage {
            Stage::Vertex if writes => {
                need(features.vertex_pipeline_stores_and_atomics, "vertexPipelineStoresAndAtomics")?
            }
            Stage::Fragment if writes => need(features.fragment_stores_and_atomics, "fragmentStoresAndAtomics")?,
            _ => {}
        }
        let (enabled, feature) = match ty {
            vk::DescriptorType::STORAGE_BUFFER => {
                (features.shader_storage_buffer_array_dynamic_indexing, "StorageBuffer")
            }
            vk::DescriptorType::COMBINED_IMAGE_SAMPLER => {
                (features.shader_sampled_image_array_dynamic_indexing, "SampledImage")
            }
            _ => (features.shader_uniform_buffer_array_dynamic_indexing, "UniformBuffer"),
        };
        if resource.has_variable_index {
            need(enabled, &format!("shader{feature}ArrayDynamicIndexing"))?;
        }
        self.program.writes_storage |= writes;
        if let Some(&known) = self.resources.get(&(name.clone(), ty)) {
            return Ok(known);
        }
        limit(&format!("the size in bytes of the block `{name}`"), size, most)?;
        limit(&format!("the length of `{name}`"), count, u16::MAX.into())?;
        let (binding, first) = self.program.sets[set].add(ty, count);
        let descriptors = first..first + count;
        match resource.kind {
            ResourceKind::Uniforms { .. } => self.list_blocks(&name, resource, descriptors, Some(size)),
            ResourceKind::Storage { .. } => self.list_blocks(&name, resource, descriptors, None),
            _ => self.list_samplers(&name, resource, descriptors),
        }
        Ok(*self.resources.entry((name, ty)).or_insert((set, binding)))
    }

    fn list_blocks(&mut self, name: &str, block: &Resource, descriptors: std::ops::Range<usize>, size: Option<usize>) {
        for (element, descriptor) in descriptors.enumerate() {
            let name = if block.length.is_some() { format!("{name}[{element}]") } else { name.to_owned() };
            self.linked.blocks.push(ActiveBlock { name, size });
            self.program.blocks.push(BlockSlot { is_storage: size.is_none(), descriptor, range: None });
        }
    }

    fn list_samplers(&mut self, name: &str, resource: &Resource, descriptors: std::ops::Range<usize>) {
        let ty = if let ResourceKind::Sampler(ty) = resource.kind { Some(ty) } else { None };
        // An array inside a struct comes as one variable for each element.
        let (name, element) = split_element(name);
        let known = element.and_then(|_| self.linked.uniforms.iter().position(|uniform| uniform.name == name));
        let uniform = known.unwrap_or_else(|| {
            self.linked.uniforms.push(ActiveUniform { name: name.to_owned(), ty: ty.map(Type::Sampler), length: None });
            self.program.homes.push(Home::Samplers(Vec::new()));
            self.program.homes.len() - 1
        });
        let Home::Samplers(slots) = &mut self.program.homes[uniform] else { return };
        for (element, descriptor) in (element.unwrap_or(0)..).zip(descriptors) {
            slots.resize(slots.len().max(element + 1), None);
            slots[element] = Some(self.program.samplers.len());
            self.program.samplers.push(SamplerSlot { ty, descriptor, texture: None });
        }
        self.linked.uniforms[uniform].length = resource.length.or(element).map(|_| slots.len());
    }

    pub(super) fn check_counts(&self) -> Result<(), String> {
        use vk::DescriptorType as Ty;
        let Capabilities { device, limits, .. } = self.capabilities;
        let kinds = [
            (Ty::COMBINED_IMAGE_SAMPLER, "samplers", limits.stages[0].samplers as u32, limits.samplers as u32),
            (
                Ty::STORAGE_BUFFER,
                "storage blocks",
                limits.stages[0].storage_blocks as u32,
                device.max_descriptor_set_storage_buffers,
            ),
            (
                Ty::UNIFORM_BUFFER_DYNAMIC,
                "uniform blocks, the loose uniforms being one,",
                device.max_per_stage_descriptor_uniform_buffers,
                device.max_descriptor_set_uniform_buffers_dynamic,
            ),
        ];
        let count = |ty, stages| -> usize {
            let bindings = self.program.sets.iter().flat_map(|sets| &sets.bindings);
            let bindings = bindings.filter(|it| it.descriptor_type == ty && it.stage_flags.intersects(stages));
            bindings.map(|binding| binding.descriptor_count as usize).sum()
        };
        for &(stage, _) in &self.program.modules {
            let outputs = self.program.outputs.iter().filter(|it| stage == Stage::Fragment && it.is_used);
            let outputs: usize = outputs.map(|output| output.locations.len()).sum();
            let mut all = outputs;
            for (ty, what, in_a_stage, in_all) in kinds {
                let own = count(ty, stage_flag(stage));
                limit(&format!("the number of {what} in a stage"), own, in_a_stage)?;
                limit(&format!("the number of {what} in a program"), count(ty, self.program.stages), in_all)?;
                all += own;
            }
            limit("the number of samplers, blocks and outputs in a stage", all, device.max_per_stage_resources)?;
            if stage == Stage::Fragment {
                let written = outputs + count(Ty::STORAGE_BUFFER, stage_flag(stage));
                let what = "the number of storage blocks and outputs in the fragment stage";
                limit(what, written, device.max_fragment_combined_output_resources)?;
            }
        }
        Ok(())
    }
}

/// `maps[2]` as `maps` and 2.
fn split_element(name: &str) -> (&str, Option<usize>) {
    let element = name.strip_suffix(']').and_then(|rest| rest.rsplit_once('['));
    element.map_or((name, None), |(array, element)| (array, element.parse().ok()))
}
