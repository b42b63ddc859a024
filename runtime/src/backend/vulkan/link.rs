//! From GLSL to a [`Program`]: compiles the stages, and gives everything that they read a place.

use std::collections::{HashMap, HashSet};

use ash::vk;

use super::{
    capabilities::{Capabilities, need},
    device::Device,
    error::Doing,
    glslang::{Compiled, Rules},
    program::{BlockSlot, Home, Program, RESOURCES, SamplerSlot, UNIFORMS},
    translate::{free_functions, translate, untranslate},
    words::{Place, Words},
};
use crate::{
    Error, Stage,
    backend::{ActiveBlock, ActiveUniform, Linked, Log, NotLinked},
    source::spirv::{Leaf, Loose, Module, Resource, ResourceKind, Varying, storage},
    uniform::{Type, push::PUSH_LIMIT},
};

pub(super) fn stage_flag(stage: Stage) -> vk::ShaderStageFlags {
    [vk::ShaderStageFlags::VERTEX, vk::ShaderStageFlags::FRAGMENT, vk::ShaderStageFlags::COMPUTE][stage as usize]
}

impl Program {
    pub fn link(device: &mut Device, stages: &[(Stage, &str)], pushed: &[&str]) -> Result<Linked, NotLinked> {
        let mut texts: Vec<_> = stages.iter().map(|&(stage, text)| (stage, translate(stage, text))).collect();
        let compile = |texts: &mut [(Stage, String)], rules| loop {
            let logs = match device.compiler.compile(texts, rules) {
                Ok(compiled) => break Ok(compiled),
                Err(logs) => logs,
            };
            let mut mend = |Log(stage, log): &Log| {
                texts.iter_mut().any(|(own, text)| Some(*own) == *stage && free_functions(text, log))
            };
            if !logs.iter().any(&mut mend) {
                break Err(NotLinked::Refused(
                    logs.iter().map(|Log(stage, log)| Log(*stage, untranslate(log))).collect(),
                ));
            }
        };
        let (mut modules, mut initializers) = (Vec::new(), HashMap::new());
        for (index, Compiled { stage, module, has_initializers }) in
            compile(&mut texts, Rules::Vulkan)?.into_iter().enumerate()
        {
            if has_initializers {
                initializers
                    .extend(compile(&mut texts[index..=index], Rules::OpenGl)?[0].module.interface().initializers());
            }
            modules.push((stage, module));
        }

        let (program, linked, resources, roots) = Default::default();
        let mut linker = Linker { capabilities: &device.capabilities, program, linked, resources, roots };
        let placed = linker.place_all(modules, pushed, &initializers);
        let Linker { mut program, linked, .. } = linker;
        let placed = placed.map_err(|fault| NotLinked::Refused(vec![Log(None, fault)]));
        match placed.and_then(|()| program.make_layouts(device.timeline.device()).map_err(NotLinked::Failed)) {
            Ok(()) => Ok(Linked { id: device.programs.insert(program), is_closed: true, ..linked }),
            Err(refusal) => {
                program.free(&mut device.timeline);
                Err(refusal)
            }
        }
    }

    fn make_layouts(&mut self, device: &ash::Device) -> crate::Result<()> {
        for sets in &mut self.sets {
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&sets.bindings);
            // SAFETY: the bindings are within the device's limits.
            sets.layout = unsafe { device.create_descriptor_set_layout(&info, None) }.doing("make a set's layout")?;
        }
        let layouts = self.sets.each_ref().map(|sets| sets.layout);
        let range = [vk::PushConstantRange { stage_flags: self.stages, offset: 0, size: self.pushed.size() as u32 }];
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&layouts);
        let info = if self.pushed.size() == 0 { info } else { info.push_constant_ranges(&range) };
        // SAFETY: as above.
        self.layout = unsafe { device.create_pipeline_layout(&info, None) }.doing("make a pipeline's layout")?;
        self.offsets = vec![0; self.sets[UNIFORMS].descriptors()];
        Ok(())
    }
}

struct Linker<'a> {
    capabilities: &'a Capabilities,
    program: Program,
    linked: Linked,
    /// The set and the binding of each resource, by its name and type.
    resources: HashMap<(String, vk::DescriptorType), (usize, u32)>,
    /// Whether each loose uniform is pushed, and its offset.
    roots: HashMap<String, (bool, usize)>,
}

impl Linker<'_> {
    fn place_all(
        &mut self,
        mut modules: Vec<(Stage, Module)>,
        pushed: &[&str],
        initializers: &HashMap<String, Vec<u32>>,
    ) -> Result<(), String> {
        self.connect(&mut modules)?;
        let loose: Vec<_> = modules.iter().map(|(_, module)| module.interface().loose()).collect();
        self.lay_out(&loose, pushed)?;
        let mut listed = HashSet::new();
        for ((stage, module), loose) in modules.iter_mut().zip(&loose) {
            let (interface, flag) = (module.interface(), stage_flag(*stage));
            let resources: Vec<_> = interface.resources().collect();
            for root in loose.iter().filter(|root| listed.insert(&root.name)) {
                // glslang takes a struct's samplers out, and leaves an integer called `/*name*/` in the place of each.
                let leaves = interface.leaves(root).into_iter().filter(|leaf| !leaf.name.contains("/*"));
                self.list(root, leaves, initializers.get(&root.name).map_or(&[], Vec::as_slice))?;
            }
            let mut places = HashMap::new();
            for resource in resources.iter().filter(|resource| resource.is_used) {
                let (set, binding) = self.place(resource, *stage)?;
                self.program.sets[set].bindings[binding as usize].stage_flags |= flag;
                places.insert(resource.id, (set as u32, binding));
            }

            let members = |is_pushed| {
                let placed = loose.iter().map(|root| (root, self.roots[&root.name]));
                let mut members: Vec<_> =
                    placed.filter(|(_, at)| at.0 == is_pushed).map(|(root, at)| (root, at.1)).collect();
                members.sort_by_key(|&(_, offset)| offset);
                members
            };
            module.gather(&members(true), storage::PUSH_CONSTANT);
            if let Some(block) = module.gather(&members(false), storage::UNIFORM) {
                self.program.sets[UNIFORMS].bindings[0].stage_flags |= flag;
                places.insert(block, (UNIFORMS as u32, 0));
            }
            module.rebind(&places);
            module.rebase_instances();
            module.capabilities().try_for_each(|capability| self.capabilities.check_capability(capability))?;
            self.program.stages |= flag;
        }
        self.program.modules = modules;
        self.check_counts()
    }

    /// Notes the attributes and the outputs, and leaves between the stages only what both have.
    fn connect(&mut self, modules: &mut [(Stage, Module)]) -> Result<(), String> {
        let limits = &self.capabilities.device;
        let [(_, vertex), (_, fragment)] = modules else {
            let (module, most) = (&modules[0].1, limits.max_compute_work_group_invocations);
            limit("the number of invocations in a work group", module.invocations(), most)?;
            return limit(
                "the size in bytes of the shared variables",
                module.interface().shared_bytes(),
                limits.max_compute_shared_memory_size,
            );
        };
        vertex.drop_member_locations();
        fragment.drop_member_locations();
        let varyings = |module: &Module| {
            let interface = module.interface();
            let as_written = |varying: Varying| Varying { name: untranslate(&varying.name), ..varying };
            [storage::INPUT, storage::OUTPUT]
                .map(|class| interface.varyings(class).into_iter().map(as_written).collect::<Vec<_>>())
        };
        let ([attributes, written], [read, outputs]) = (varyings(vertex), varyings(fragment));
        let end = |varyings: &[Varying]| varyings.iter().map(|it| it.locations.end as usize).max().unwrap_or(0);
        // The position and the point's size take room too.
        let between = limits.max_vertex_output_components.min(limits.max_fragment_input_components) / 4 - 2;
        limit("the number of locations of vertex attributes", end(&attributes), limits.max_vertex_input_attributes)?;
        limit("the number of locations between the stages", end(&written).max(end(&read)), between)?;
        limit("the number of locations of outputs", end(&outputs), limits.max_fragment_output_attachments)?;

        let unpaired = |own: &[Varying], other: &[Varying]| {
            let is_paired = |it: &Varying| {
                other.iter().any(|twin| (twin.locations.start, twin.component) == (it.locations.start, it.component))
            };
            own.iter().filter(|it| !is_paired(it)).map(|it| it.id).collect::<Vec<_>>()
        };
        let unwritten: HashSet<_> = unpaired(&read, &written).into_iter().collect();
        if let Some(Varying { name, .. }) = read.iter().find(|it| it.is_used && unwritten.contains(&it.id)) {
            return Err(format!("the vertex stage has no output that matches the input `{name}`"));
        }
        let (attributes, unread): (Vec<_>, Vec<_>) = attributes.into_iter().partition(|attribute| attribute.is_used);
        vertex.disconnect(unpaired(&written, &read).into_iter().chain(unread.iter().map(|it| it.id)).collect());
        fragment.disconnect(unwritten);
        self.linked.attribute = attributes.first().map(|attribute| attribute.name.clone());
        (self.program.attributes, self.program.outputs) = (attributes, outputs);
        Ok(())
    }

    /// Packs the loose uniforms that any stage reads. The pushed ones keep the struct's order, whose size was checked.
    fn lay_out(&mut self, stages: &[Vec<Loose>], pushed: &[&str]) -> Result<(), String> {
        if let Some(Loose { name, .. }) = stages.iter().flatten().find(|root| root.is_overrun) {
            return Err(format!("the stages disagree on the length of `{}`; write it in both", untranslate(name)));
        }
        // Push constants may be indexed only with what is the same in all invocations, and AMD's drivers rely on that.
        let indexed: HashSet<_> =
            stages.iter().flatten().filter(|it| it.has_variable_index).map(|it| &it.name).collect();
        let rank = |root: &Loose| {
            pushed.iter().position(|name| *name == untranslate(&root.name)).filter(|_| !indexed.contains(&root.name))
        };
        let mut roots: Vec<_> = stages.iter().flatten().map(|root| (rank(root), root)).collect();
        roots.sort_by_key(|&(rank, root)| (rank, std::cmp::Reverse(root.alignment)));
        let mut ends = [0usize; 2];
        for (rank, root) in roots {
            self.roots.entry(root.name.clone()).or_insert_with(|| {
                let end = &mut ends[usize::from(rank.is_some())];
                let offset = end.checked_next_multiple_of(root.alignment).unwrap_or(*end);
                *end = offset.saturating_add(root.size);
                (rank.is_some(), offset)
            });
        }
        limit(
            "the size in bytes of the uniform components",
            ends[0],
            self.capabilities.device.max_uniform_buffer_range,
        )?;
        limit("the size in bytes of the push constants", ends[1], PUSH_LIMIT as u32)?;
        (self.program.loose, self.program.pushed) = (Words::zeros(ends[0].next_multiple_of(16)), Words::zeros(ends[1]));
        if ends[0] > 0 {
            self.program.sets[UNIFORMS].add(vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC, 1);
        }
        Ok(())
    }

    fn list(
        &mut self,
        root: &Loose,
        leaves: impl Iterator<Item = Leaf>,
        mut initializer: &[u32],
    ) -> Result<(), String> {
        let (is_pushed, start) = self.roots[&root.name];
        for Leaf { name, offset, numeric, length } in leaves {
            if numeric.is_none() && !initializer.is_empty() {
                return Err(format!(
                    "`{}` is of a type that no field can have, even with an initializer",
                    untranslate(&name)
                ));
            }
            self.linked.uniforms.push(ActiveUniform {
                name: untranslate(&name),
                ty: numeric.map(Type::Numeric),
                length,
            });
            let (columns, rows) = numeric.map_or((0, 1), |numeric| (numeric.columns.into(), numeric.rows.into()));
            let words = if is_pushed { &self.program.pushed } else { &self.program.loose };
            let (place, length) = (Place(words.clone(), (start + offset) / 4), length.unwrap_or(1));
            self.program.homes.push(Home::Numbers { place, columns, rows, length });
            if let Some(words) = initializer.split_off(..columns * rows * length) {
                self.program.store(self.program.homes.len() - 1, 0, words);
            }
        }
        Ok(())
    }

    /// The set and the binding of a resource, which is listed if no other stage has it.
    fn place(&mut self, resource: &Resource, stage: Stage) -> Result<(usize, u32), String> {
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

    fn check_counts(&self) -> Result<(), String> {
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

fn limit(what: &str, needed: usize, limit: u32) -> Result<(), String> {
    Error::check_limit(what, needed, limit as usize).map_err(|error| error.to_string())
}

/// `maps[2]` as `maps` and 2.
fn split_element(name: &str) -> (&str, Option<usize>) {
    let element = name.strip_suffix(']').and_then(|rest| rest.rsplit_once('['));
    element.map_or((name, None), |(array, element)| (array, element.parse().ok()))
}
