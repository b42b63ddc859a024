//! The descriptors of samplers, images and blocks.

use std::ops::Range;

use ash::vk::{self, DescriptorType};

use super::{Linker, check_limit, stage_flag};
use crate::{
    backend::{
        ActiveBlock, ActiveUniform,
        vulkan::{
            capabilities::need,
            compile::spirv::{DescriptorBinding, Resource, ResourceKind},
            program::{BlockSlot, RESOURCES, SamplerSlot, UNIFORMS, UniformStorage},
        },
    },
    error::{Error, Result},
    resource::{Dimension, SamplerType},
    source::Stage,
    uniform::Type,
};

const IMAGES: &[DescriptorType] = &[DescriptorType::STORAGE_IMAGE, DescriptorType::STORAGE_TEXEL_BUFFER];

/// How many descriptors of one kind the device allows.
struct DescriptorLimit {
    /// The types that count towards the limit.
    types: &'static [DescriptorType],
    /// Names the descriptors in an error.
    what: &'static str,
    in_stage: u32,
    in_program: u32,
}

impl Linker<'_> {
    /// The binding of a resource. The resource is added to the program, unless an earlier stage has it too.
    pub(super) fn place_resource(&mut self, resource: &Resource) -> Result<DescriptorBinding, String> {
        let name = &resource.name;
        let ty = self.descriptor_type(resource)?;
        self.program.writes_storage |= is_written(resource);
        if let Some(&known) = self.resource_bindings.get(&(name.clone(), ty)) {
            return Ok(known);
        }

        let count = resource.length.unwrap_or(1);
        check_limit(&format!("the length of `{name}`"), count, u16::MAX.into())?;
        let set = if ty == DescriptorType::UNIFORM_BUFFER_DYNAMIC { UNIFORMS } else { RESOURCES };
        let (binding, first_descriptor) = self.program.sets[set].add(ty, count);
        let descriptors = first_descriptor..first_descriptor + count;
        match resource.kind {
            ResourceKind::UniformBlock { size } => self.list_blocks(resource, descriptors, Some(size)),
            ResourceKind::StorageBlock { .. } => self.list_blocks(resource, descriptors, None),
            ResourceKind::Sampler(ty) | ResourceKind::Image { ty, .. } => {
                self.list_samplers(resource, descriptors, Some(ty))
            }
            // It is listed without a type, so that the layer above can say that no field can feed it.
            ResourceKind::Unsupported | ResourceKind::Unreachable => self.list_samplers(resource, descriptors, None),
        }
        let binding = DescriptorBinding { set: set as u32, binding };
        self.resource_bindings.insert((name.clone(), ty), binding);
        Ok(binding)
    }

    /// Holds the numbers of samplers, blocks and outputs to the device's limits.
    pub(super) fn check_resource_counts(&self) -> Result<(), String> {
        let device = &self.capabilities.device;
        for &(stage, _) in &self.program.modules {
            let outputs = self.program.outputs.iter().filter(|output| stage == Stage::Fragment && output.is_used);
            let outputs: usize = outputs.map(|output| output.locations.len()).sum();
            let mut total = outputs;
            for DescriptorLimit { types, what, in_stage, in_program } in self.descriptor_limits(stage) {
                let used_in_stage = self.count_descriptors(types, stage_flag(stage));
                let used_in_program = self.count_descriptors(types, self.program.stages);
                check_limit(&format!("the number of {what} in a stage"), used_in_stage, in_stage)?;
                check_limit(&format!("the number of {what} in a program"), used_in_program, in_program)?;
                total += used_in_stage;
            }
            check_limit(
                "the number of samplers, blocks and outputs in a stage",
                total,
                device.max_per_stage_resources,
            )?;
            if stage == Stage::Fragment {
                let written = outputs
                    + self.count_descriptors(&[DescriptorType::STORAGE_BUFFER], stage_flag(stage))
                    + self.count_descriptors(IMAGES, stage_flag(stage));
                let what = "the number of storage blocks, images and outputs in the fragment stage";
                check_limit(what, written, device.max_fragment_combined_output_resources)?;
            }
        }
        Ok(())
    }

    /// Fails unless the features are enabled that `stage` needs in order to use this resource as it does.
    pub(super) fn check_features(&self, resource: &Resource, stage: Stage) -> Result<()> {
        let features = &self.capabilities.raw.features;
        if is_written(resource) {
            if stage.is_pre_rasterization() {
                need(features.vertex_pipeline_stores_and_atomics, "vertexPipelineStoresAndAtomics")?;
            } else if stage == Stage::Fragment {
                need(features.fragment_stores_and_atomics, "fragmentStoresAndAtomics")?;
            }
        }
        if !resource.has_variable_index {
            return Ok(());
        }
        match resource.kind {
            ResourceKind::UniformBlock { .. } => {
                need(features.shader_uniform_buffer_array_dynamic_indexing, "shaderUniformBufferArrayDynamicIndexing")
            }
            ResourceKind::StorageBlock { .. } => {
                need(features.shader_storage_buffer_array_dynamic_indexing, "shaderStorageBufferArrayDynamicIndexing")
            }
            ResourceKind::Sampler(SamplerType(Dimension::Buffer, _))
            | ResourceKind::Image { ty: SamplerType(Dimension::Buffer, _), .. } => Err(Error::Unsupported(format!(
                "on Vulkan 1.1 the array of buffer textures `{}` can be indexed only with constants",
                resource.name
            ))),
            ResourceKind::Image { .. } => {
                need(features.shader_storage_image_array_dynamic_indexing, "shaderStorageImageArrayDynamicIndexing")
            }
            _ => need(features.shader_sampled_image_array_dynamic_indexing, "shaderSampledImageArrayDynamicIndexing"),
        }
    }

    /// The type of a resource's descriptors. It fails for a resource that no descriptor can hold.
    fn descriptor_type(&self, resource: &Resource) -> Result<DescriptorType, String> {
        let name = &resource.name;
        let device = &self.capabilities.device;
        let check_size = |size, limit| check_limit(&format!("the size in bytes of the block `{name}`"), size, limit);
        match resource.kind {
            ResourceKind::Unreachable => Err(format!(
                "on Vulkan the sampler `{name}` cannot be reached this way; index samplers in structs with constants \
                 only, pass a function one sampler and not an array of them, and make no array of such arrays"
            )),
            ResourceKind::UniformBlock { size } => {
                check_size(size, device.max_uniform_buffer_range)?;
                Ok(DescriptorType::UNIFORM_BUFFER_DYNAMIC)
            }
            ResourceKind::StorageBlock { size, .. } => {
                check_size(size, device.max_storage_buffer_range)?;
                Ok(DescriptorType::STORAGE_BUFFER)
            }
            ResourceKind::Sampler(SamplerType(Dimension::Buffer, _)) => Ok(DescriptorType::UNIFORM_TEXEL_BUFFER),
            ResourceKind::Image { ty: SamplerType(Dimension::Buffer, _), .. } => {
                Ok(DescriptorType::STORAGE_TEXEL_BUFFER)
            }
            ResourceKind::Image { .. } => Ok(DescriptorType::STORAGE_IMAGE),
            ResourceKind::Sampler(_) | ResourceKind::Unsupported => Ok(DescriptorType::COMBINED_IMAGE_SAMPLER),
        }
    }

    /// Adds a block, or each element of an array of blocks, to the program. Only a uniform block has a `size`.
    fn list_blocks(&mut self, block: &Resource, descriptors: Range<usize>, size: Option<usize>) {
        for (element, descriptor) in descriptors.enumerate() {
            let name = if block.length.is_some() { format!("{}[{element}]", block.name) } else { block.name.clone() };
            self.linked.blocks.push(ActiveBlock { name, size });
            self.program.blocks.push(BlockSlot { is_storage: size.is_none(), descriptor, range: None });
        }
    }

    /// Adds a sampler, or an array of samplers, to the program.
    ///
    /// For an array inside a struct, glslang makes one variable of each element, with a name such as `material.maps[2]`.
    /// Those are gathered into one uniform again, as OpenGL would list it.
    fn list_samplers(&mut self, resource: &Resource, descriptors: Range<usize>, ty: Option<SamplerType>) {
        let (name, element) = split_element(&resource.name);
        let earlier_elements =
            element.and_then(|_| self.linked.uniforms.iter().position(|uniform| uniform.name == name));
        let uniform = earlier_elements.unwrap_or(self.linked.uniforms.len());
        if earlier_elements.is_none() {
            self.linked.uniforms.push(ActiveUniform { name: name.to_owned(), ty: ty.map(Type::Sampler), length: None });
            self.program.storage.push(UniformStorage::Samplers(Vec::new()));
        }
        let has_format_qualifier = matches!(resource.kind, ResourceKind::Image { has_format_qualifier: true, .. });
        let UniformStorage::Samplers(slots) = &mut self.program.storage[uniform] else { return };
        for (element, descriptor) in (element.unwrap_or(0)..).zip(descriptors) {
            slots.resize(slots.len().max(element + 1), None);
            slots[element] = Some(self.program.samplers.len());
            self.program.samplers.push(SamplerSlot { ty, has_format_qualifier, descriptor, texture: None });
        }
        let is_array = resource.length.is_some() || element.is_some();
        self.linked.uniforms[uniform].length = is_array.then_some(slots.len());
    }

    fn descriptor_limits(&self, stage: Stage) -> [DescriptorLimit; 4] {
        let device = &self.capabilities.device;
        let limits = &self.capabilities.limits;
        [
            DescriptorLimit {
                types: &[DescriptorType::COMBINED_IMAGE_SAMPLER, DescriptorType::UNIFORM_TEXEL_BUFFER],
                what: "samplers",
                in_stage: limits.stage(stage).samplers as u32,
                in_program: limits.samplers as u32,
            },
            DescriptorLimit {
                types: IMAGES,
                what: "images",
                in_stage: device.max_per_stage_descriptor_storage_images,
                in_program: limits.images as u32,
            },
            DescriptorLimit {
                types: &[DescriptorType::STORAGE_BUFFER],
                what: "storage blocks",
                in_stage: limits.stage(stage).storage_blocks as u32,
                in_program: device.max_descriptor_set_storage_buffers,
            },
            DescriptorLimit {
                types: &[DescriptorType::UNIFORM_BUFFER_DYNAMIC],
                what: "uniform blocks, the loose uniforms being one,",
                in_stage: device.max_per_stage_descriptor_uniform_buffers,
                in_program: device.max_descriptor_set_uniform_buffers_dynamic,
            },
        ]
    }

    /// How many descriptors of these types any of `stages` uses.
    fn count_descriptors(&self, types: &[DescriptorType], stages: vk::ShaderStageFlags) -> usize {
        let bindings = self.program.sets.iter().flat_map(|sets| &sets.bindings);
        let used = bindings
            .filter(|binding| types.contains(&binding.descriptor_type) && binding.stage_flags.intersects(stages));
        used.map(|binding| binding.descriptor_count as usize).sum()
    }
}

fn is_written(resource: &Resource) -> bool {
    matches!(
        resource.kind,
        ResourceKind::StorageBlock { is_writable: true, .. } | ResourceKind::Image { is_writable: true, .. }
    )
}

/// Splits `maps[2]` into `maps` and 2. A name without an index stays whole.
fn split_element(name: &str) -> (&str, Option<usize>) {
    let parts = name.strip_suffix(']').and_then(|rest| rest.rsplit_once('['));
    parts.map_or((name, None), |(array, element)| (array, element.parse().ok()))
}
