//! From GLSL to a [`Program`]: compiles the stages, and gives everything that they read a place.

mod loose;
mod resources;
mod varyings;

use std::collections::{HashMap, HashSet};

use ash::vk;

use super::{
    capabilities::Capabilities,
    compile::{
        Compiled, Rules, check_requirements, compile,
        spirv::{Module, storage},
        translate_all,
    },
    device::Device,
    error::Doing,
    program::{Program, UNIFORMS},
};
use crate::{
    backend::{Linked, Log, NotLinked},
    error::Error,
    source::{PerStage, Stage},
};

pub(super) fn stage_flag(stage: Stage) -> vk::ShaderStageFlags {
    use vk::ShaderStageFlags as Flags;
    PerStage { vertex: Flags::VERTEX, fragment: Flags::FRAGMENT, compute: Flags::COMPUTE }[stage]
}

impl Program {
    pub fn link(
        device: &mut Device,
        stages: &[(Stage, &str)],
        pushed: &[&str],
        is_batch: bool,
    ) -> Result<Linked, NotLinked> {
        let compiler = &device.compiler;
        let mut texts = translate_all(compiler, stages)?;
        let (mut modules, mut initializers) = (Vec::new(), HashMap::new());
        for (index, Compiled { stage, mut module, has_initializers }) in
            compile(compiler, &mut texts, Rules::Vulkan)?.into_iter().enumerate()
        {
            if has_initializers {
                initializers.extend(
                    compile(compiler, &mut texts[index..=index], Rules::OpenGl)?[0].module.interface().initializers(),
                );
            }
            // A batch's draws have no first instance, so it can do without the feature that tells that.
            if device.capabilities.raw.shader_draw_parameters || !is_batch {
                module.rebase_instances();
            }
            module.clamp_depth();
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

    fn make_layouts(&mut self, device: &ash::Device) -> crate::error::Result<()> {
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
        for (_, module) in &modules {
            check_requirements(&self.capabilities.raw, module)?;
            if module.has_unknown_length() {
                return Err("an array's length is worked out from a specialisation constant; use a plain one".into());
            }
        }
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
            module.clamp_indices().ok_or("it indexes an array whose length cannot be told")?;
            self.program.stages |= flag;
        }
        self.program.modules = modules;
        self.check_counts()
    }
}

fn limit(what: &str, needed: usize, limit: u32) -> Result<(), String> {
    Error::check_limit(what, needed, limit as usize).map_err(|error| error.to_string())
}
