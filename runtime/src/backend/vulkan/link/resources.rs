//! The descriptors of samplers and blocks.

use ash::vk;

use super::{Linker, limit, stage_flag};
use crate::{
    Stage,
    backend::{
        ActiveBlock, ActiveUniform,
        vulkan::{
            capabilities::{Capabilities, need},
            program::{BlockSlot, Home, RESOURCES, SamplerSlot, UNIFORMS},
            translate::untranslate,
        },
    },
    source::spirv::{Resource, ResourceKind},
    uniform::Type,
};

impl Linker<'_> {
    /// The set and the binding of a resource, which is listed if no other stage has it.
    pub(super) fn place(&mut self, resource: &Resource, stage: Stage) -> Result<(usize, u32), String> {
        let (name, count) = (untranslate(&resource.name), resource.length.unwrap_or(1));
        let (set, ty) = match resource.kind {
            ResourceKind::Unreachable => {
                return Err(format!(
                    "on Vulkan the sampler `{name}` cannot be reached this way; index samplers in structs with constants \
                     only, pass a function one sampler and not an array of them, and make no array of such arrays"
                ));
            }
            ResourceKind::Uniforms { .. } => (UNIFORMS, vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC),
            ResourceKind::Storage { .. } => (RESOURCES, vk::DescriptorType::STORAGE_BUFFER),
            _ => (RESOURCES, vk::DescriptorType::COMBINED_IMAGE_SAMPLER),
        };
        let (features, writes) =
            (&self.capabilities.raw.features, resource.kind == ResourceKind::Storage { writes: true });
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
        limit(&format!("the length of `{name}`"), count, u16::MAX.into())?;
        let (binding, first) = self.program.sets[set].add(ty, count);
        let descriptors = first..first + count;
        match resource.kind {
            ResourceKind::Uniforms { size } => {
                let what = format!("the size in bytes of the block `{name}`");
                limit(&what, size, self.capabilities.device.max_uniform_buffer_range)?;
                self.list_blocks(&name, resource, descriptors, Some(size));
            }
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
        kinds.into_iter().try_for_each(|(ty, what, in_a_stage, in_all)| {
            let count = |stages| {
                let bindings = self.program.sets.iter().flat_map(|sets| &sets.bindings);
                let bindings = bindings.filter(|it| it.descriptor_type == ty && it.stage_flags.intersects(stages));
                bindings.map(|binding| binding.descriptor_count as usize).sum()
            };
            let most = self.program.modules.iter().map(|(stage, _)| count(stage_flag(*stage))).max().unwrap_or(0);
            limit(&format!("the number of {what} in a stage"), most, in_a_stage)?;
            limit(&format!("the number of {what} in a program"), count(self.program.stages), in_all)
        })
    }
}

/// `maps[2]` as `maps` and 2.
fn split_element(name: &str) -> (&str, Option<usize>) {
    let element = name.strip_suffix(']').and_then(|rest| rest.rsplit_once('['));
    element.map_or((name, None), |(array, element)| (array, element.parse().ok()))
}
