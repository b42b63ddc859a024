//! From GLSL to a [`Program`]: compiles the stages, and gives everything that they read a place.
//!
//! A fault of the user's GLSL is a `String` here, and becomes the linker's log.

mod locations;
mod loose;
mod resources;
mod varyings;

use std::collections::{BTreeMap, HashMap};

use ash::vk;
use loose::LoosePlace;

use super::{
    capabilities::Capabilities,
    compile::{
        Compiled, Module, Rules, check_requirements,
        spirv::{DescriptorBinding, LooseUniform},
    },
    device::Device,
    error::Doing,
    program::{Program, UNIFORMS},
};
use crate::{
    backend::{Linked, Log, NotLinked, ProgramDescriptor},
    error::Error,
    source::{PerStage, Renaming, Stage},
};

pub(super) fn stage_flag(stage: Stage) -> vk::ShaderStageFlags {
    use vk::ShaderStageFlags as Flags;
    let flags = PerStage {
        vertex: Flags::VERTEX,
        tess_control: Flags::TESSELLATION_CONTROL,
        tess_evaluation: Flags::TESSELLATION_EVALUATION,
        geometry: Flags::GEOMETRY,
        fragment: Flags::FRAGMENT,
        compute: Flags::COMPUTE,
    };
    flags[stage]
}

/// The stages of a program as glslang made them, with the user's own names.
#[derive(Default)]
struct CompiledProgram {
    modules: Vec<(Stage, Module)>,
    /// The words of each uniform's initializer, by the uniform's name.
    initializers: HashMap<String, Vec<u32>>,
    /// See [`Program::assumes_first_instance_zero`].
    assumes_first_instance_zero: bool,
}

impl Device {
    pub fn link_program(&mut self, descriptor: ProgramDescriptor) -> Result<Linked, NotLinked> {
        let compiled = self.compile_program(descriptor)?;
        let mut linker = Linker {
            capabilities: &self.capabilities,
            program: Program::default(),
            linked: Linked::default(),
            resource_bindings: HashMap::new(),
            loose_places: HashMap::new(),
        };
        linker.place_all(compiled, descriptor.pushed)?;
        let Linker { mut program, linked, .. } = linker;
        if let Err(error) = program.create_layouts(self.timeline.device()) {
            program.free(&mut self.timeline);
            return Err(NotLinked::Failed(error));
        }
        Ok(Linked { id: self.programs.insert(program), is_closed: true, ..linked })
    }

    fn compile_program(&self, descriptor: ProgramDescriptor) -> Result<CompiledProgram, NotLinked> {
        let renaming = Renaming::new(descriptor.prefix);
        let compile = |stages: &[(Stage, &str)], rules| {
            let restore_log = |Log(stage, log): Log| Log(stage, renaming.restore(&log));
            let compiled = self.compiler.compile(stages, rules);
            let mut compiled =
                compiled.map_err(|logs| NotLinked::Refused(logs.into_iter().map(restore_log).collect()))?;
            for stage in &mut compiled {
                stage.module.map_names(|name| renaming.restore(name));
            }
            Ok::<_, NotLinked>(compiled)
        };

        let mut program = CompiledProgram::default();
        for (compiled, &text) in compile(descriptor.stages, Rules::Vulkan)?.into_iter().zip(descriptor.stages) {
            let Compiled { stage, mut module, has_dropped_initializers } = compiled;
            if has_dropped_initializers {
                // glslang works out the initializers' values only when it compiles for OpenGL.
                program.initializers.extend(compile(&[text], Rules::OpenGl)?[0].module.interface().initializers());
            }
            // Without the feature, a stage cannot tell the first instance. That of a batch's draws is always 0.
            if self.capabilities.raw.shader_draw_parameters {
                module.rebase_instance_index();
            } else if !descriptor.is_batch {
                program.assumes_first_instance_zero |= module.reads_instance_index();
            }
            module.clamp_fragment_depth();
            program.modules.push((stage, module));
        }
        Ok(program)
    }
}

impl Program {
    fn create_layouts(&mut self, device: &ash::Device) -> crate::error::Result<()> {
        for sets in &mut self.sets {
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&sets.bindings);
            // SAFETY: the linker has held the bindings to the device's limits.
            sets.layout = unsafe { device.create_descriptor_set_layout(&info, None) }.doing("make a set's layout")?;
        }
        let layouts = self.sets.each_ref().map(|sets| sets.layout);
        let range = [vk::PushConstantRange { stage_flags: self.stages, offset: 0, size: self.pushed.size() as u32 }];
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&layouts);
        let info = if self.pushed.size() == 0 { info } else { info.push_constant_ranges(&range) };
        // SAFETY: the linker has held the sets and the push constants to the device's limits.
        self.layout = unsafe { device.create_pipeline_layout(&info, None) }.doing("make a pipeline's layout")?;
        self.offsets = vec![0; self.sets[UNIFORMS].descriptors()];
        Ok(())
    }
}

/// Builds a program and its description, one stage after another. It makes no Vulkan object.
struct Linker<'a> {
    capabilities: &'a Capabilities,
    program: Program,
    linked: Linked,
    /// The binding of each sampler and block so far, by its name and kind. Stages that have the same one share it.
    resource_bindings: HashMap<(String, vk::DescriptorType), DescriptorBinding>,
    /// The place of each loose uniform, by its name.
    loose_places: HashMap<String, LoosePlace>,
}

impl Linker<'_> {
    fn place_all(&mut self, compiled: CompiledProgram, pushed: &[&str]) -> Result<(), NotLinked> {
        let CompiledProgram { mut modules, initializers, assumes_first_instance_zero } = compiled;
        self.program.assumes_first_instance_zero = assumes_first_instance_zero;
        for (_, module) in &modules {
            check_requirements(&self.capabilities.raw, module).map_err(NotLinked::Failed)?;
            if module.has_array_of_unknown_length() {
                let fault = "an array's length is worked out from a specialisation constant; use a plain one";
                return Err(fault.to_owned().into());
            }
        }
        self.connect_stages(&mut modules)?;
        let loose_by_stage: Vec<_> = modules.iter().map(|(_, module)| module.interface().loose_uniforms()).collect();
        self.lay_out_loose_uniforms(&loose_by_stage, pushed)?;
        for ((stage, module), loose) in modules.iter_mut().zip(&loose_by_stage) {
            self.place_stage(*stage, module, loose, &initializers)?;
        }
        self.program.modules = modules;
        Ok(self.check_resource_counts()?)
    }

    /// Lists what one stage reads, and edits its module to read each thing from its place.
    fn place_stage(
        &mut self,
        stage: Stage,
        module: &mut Module,
        loose: &[LooseUniform],
        initializers: &HashMap<String, Vec<u32>>,
    ) -> Result<(), NotLinked> {
        let interface = module.interface();
        for uniform in loose {
            self.list_loose_uniform(uniform, &interface, initializers.get(&uniform.name).map_or(&[], Vec::as_slice))?;
        }
        let mut bindings = BTreeMap::new();
        for resource in interface.used_resources() {
            self.check_features(&resource, stage).map_err(NotLinked::Failed)?;
            bindings.insert(resource.id, self.place_resource(&resource)?);
        }
        if let Some(block) = self.move_loose_uniforms(module, loose) {
            bindings.insert(block, DescriptorBinding { set: UNIFORMS as u32, binding: 0 });
        }

        for place in bindings.values() {
            self.program.sets[place.set as usize].bindings[place.binding as usize].stage_flags |= stage_flag(stage);
        }
        self.program.stages |= stage_flag(stage);
        module.set_bindings(&bindings);
        Ok(module.clamp_indices()?)
    }
}

fn check_limit(what: &str, needed: usize, limit: u32) -> Result<(), String> {
    Error::check_limit(what, needed, limit as usize).map_err(|error| error.to_string())
}
