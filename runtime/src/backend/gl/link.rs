//! Compiling, linking, and asking the driver what it kept.

use std::collections::HashSet;

use glow::HasContext;
use uniform_glsl::{PerStage, Question};

use super::{capabilities::has_extension, device::Device, formats, programs::Uniform};
use crate::{
    backend::{ActiveAttribute, ActiveBlock, ActiveUniform, Linked, Log, NotLinked},
    source::Stage,
    uniform::Type,
};

pub(super) struct Program {
    pub raw: glow::Program,
    pub uniforms: Vec<Uniform>,
    /// The binding point of each block. A uniform block gets one when it is first bound, so an external one keeps its own.
    pub block_bindings: Vec<Option<u32>>,
    /// Whether it has a storage block or an image.
    pub has_storage: bool,
    /// See [`ProgramDescriptor::clip_distances`](crate::backend::ProgramDescriptor::clip_distances).
    pub clip_distances: u32,
    /// How many texture units its samplers have been given.
    pub assigned_units: usize,
}

fn shader_type(stage: Stage) -> u32 {
    let types = PerStage {
        vertex: glow::VERTEX_SHADER,
        tess_control: glow::TESS_CONTROL_SHADER,
        tess_evaluation: glow::TESS_EVALUATION_SHADER,
        geometry: glow::GEOMETRY_SHADER,
        fragment: glow::FRAGMENT_SHADER,
        compute: glow::COMPUTE_SHADER,
    };
    types[stage]
}

impl Device {
    /// Finds out whether the driver defines a macro, by compiling a shader that fails unless it is as expected.
    pub fn compiler_defines(&self, question: &Question) -> bool {
        let gl = &*self.gl;
        if !question.name.starts_with("GL_") {
            return false;
        }
        // The test is for the likelier answer, since one that fails shows in the host's debug output.
        let expected = has_extension(gl, question.name);
        match self.compiles(question.stage, &question.test(expected)) {
            Some(false) => !expected,
            Some(true) | None => expected,
        }
    }

    /// Whether the driver compiles this text. It is `None` if the driver makes no shader of this stage.
    pub fn compiles(&self, stage: Stage, text: &str) -> Option<bool> {
        let gl = &*self.gl;
        // SAFETY: the context is current, and the shader is deleted once.
        unsafe {
            let shader = gl.create_shader(shader_type(stage)).ok()?;
            gl.shader_source(shader, text);
            gl.compile_shader(shader);
            let has_compiled = gl.get_shader_compile_status(shader);
            gl.delete_shader(shader);
            Some(has_compiled)
        }
    }

    pub fn link_program(
        &mut self,
        stages: &[(Stage, &str)],
        storage_bindings: &[(String, u32)],
    ) -> Result<Linked, NotLinked> {
        // SAFETY: the context is current.
        let raw = unsafe { self.gl.create_program() }.map_err(|_| NotLinked::Failed(self.failure("make a program")))?;
        // SAFETY: the context is current, and the program is not used again.
        self.compile_and_link(raw, stages).inspect_err(|_| unsafe { self.gl.delete_program(raw) })?;

        let mut blocks = self.active_uniform_blocks(raw);
        let uniforms = self.active_loose_uniforms(raw, blocks.len());
        let mut block_bindings = vec![None; blocks.len()];
        // What a shader stores to an image needs the same barriers as what it stores to a block.
        let mut has_storage = uniforms.iter().any(ActiveUniform::is_image);
        for (name, binding) in storage_bindings {
            if self.has_storage_block(raw, name) {
                blocks.push(ActiveBlock { name: name.clone(), size: None });
                block_bindings.push(Some(*binding));
                has_storage = true;
            }
        }
        let id = self.programs.insert(Program {
            raw,
            uniforms: uniforms.iter().cloned().map(Uniform::new).collect(),
            block_bindings,
            has_storage,
            clip_distances: 0,
            assigned_units: 0,
        });
        Ok(Linked { id, uniforms, blocks, attributes: self.active_attributes(raw), is_closed: false })
    }

    fn compile_and_link(&self, program: glow::Program, stages: &[(Stage, &str)]) -> Result<(), NotLinked> {
        let gl = &*self.gl;
        // glow does not check that a log is UTF-8, and a compiler may quote one byte of a stray character.
        let log = |stage, text: String| Log(stage, String::from_utf8_lossy(&text.into_bytes()).into_owned());
        let mut shaders = Vec::new();
        let mut logs = Vec::new();
        let mut failure = None;
        // SAFETY: the context is current, glow passes each text's own length, and each shader is deleted once.
        unsafe {
            for &(stage, text) in stages {
                let Ok(shader) = gl.create_shader(shader_type(stage)) else {
                    failure = Some(self.failure("make a shader"));
                    break;
                };
                gl.shader_source(shader, text);
                gl.compile_shader(shader);
                gl.attach_shader(program, shader);
                shaders.push(shader);
                if !gl.get_shader_compile_status(shader) {
                    logs.push(log(Some(stage), gl.get_shader_info_log(shader)));
                }
            }
            if failure.is_none() && logs.is_empty() {
                gl.link_program(program);
                if !gl.get_program_link_status(program) {
                    logs.push(log(None, gl.get_program_info_log(program)));
                }
            }
            for shader in shaders {
                gl.detach_shader(program, shader);
                gl.delete_shader(shader);
            }
        }
        match failure {
            Some(error) => Err(NotLinked::Failed(error)),
            None if logs.is_empty() => Ok(()),
            None => Err(NotLinked::Refused(logs)),
        }
    }

    /// The uniform blocks of a linked program, in the order of GL's own indices.
    fn active_uniform_blocks(&self, program: glow::Program) -> Vec<ActiveBlock> {
        let gl = &*self.gl;
        // SAFETY: the context is current, and the program is linked.
        unsafe {
            let describe = |block| ActiveBlock {
                name: gl.get_active_uniform_block_name(program, block),
                size: Some(
                    gl.get_active_uniform_block_parameter_i32(program, block, glow::UNIFORM_BLOCK_DATA_SIZE) as usize
                ),
            };
            (0..gl.get_program_parameter_i32(program, glow::ACTIVE_UNIFORM_BLOCKS) as u32).map(describe).collect()
        }
    }

    /// The active uniforms of a linked program that are not built in, and lie in none of its `block_count` blocks.
    fn active_loose_uniforms(&self, program: glow::Program, block_count: usize) -> Vec<ActiveUniform> {
        let gl = &*self.gl;
        let mut in_blocks = HashSet::new();
        // SAFETY: the context is current, the program is linked, and each list is as long as the driver says that it is.
        unsafe {
            for block in 0..block_count as u32 {
                let count =
                    gl.get_active_uniform_block_parameter_i32(program, block, glow::UNIFORM_BLOCK_ACTIVE_UNIFORMS);
                let mut members = vec![0; count as usize];
                let parameter = glow::UNIFORM_BLOCK_ACTIVE_UNIFORM_INDICES;
                gl.get_active_uniform_block_parameter_i32_slice(program, block, parameter, &mut members);
                in_blocks.extend(members);
            }
            (0..gl.get_active_uniforms(program))
                .filter(|&index| !in_blocks.contains(&(index as i32)))
                .filter_map(|index| gl.get_active_uniform(program, index))
                .filter(|active| !active.name.starts_with("gl_"))
                .map(describe_uniform)
                .collect()
        }
    }

    fn has_storage_block(&self, program: glow::Program, name: &str) -> bool {
        // SAFETY: the context is current, and has this function if it has storage blocks.
        self.capabilities.limits.storage_block_size > 0
            && unsafe { self.gl.get_shader_storage_block_index(program, name) }.is_some()
    }

    /// The attributes that a linked program reads, other than the built-in ones.
    fn active_attributes(&self, program: glow::Program) -> Vec<ActiveAttribute> {
        let describe = |index| {
            // SAFETY: the context is current, and the program is linked.
            let active = unsafe { self.gl.get_active_attribute(program, index) }?;
            if active.name.starts_with("gl_") {
                return None;
            }
            // SAFETY: as above.
            let location = unsafe { self.gl.get_attrib_location(program, &active.name) }?;
            let ty = match formats::uniform_type(active.atype) {
                Some(Type::Numeric(numeric)) if active.size == 1 && !active.name.ends_with(']') => Some(numeric),
                _ => None,
            };
            Some(ActiveAttribute { name: active.name, location, ty })
        };
        // SAFETY: as above.
        (0..unsafe { self.gl.get_active_attributes(program) }).filter_map(describe).collect()
    }
}

fn describe_uniform(active: glow::ActiveUniform) -> ActiveUniform {
    // Most drivers end an array's name in `[0]`, but some show an array only by its size.
    let without_index = active.name.strip_suffix("[0]");
    let is_array = without_index.is_some() || active.size > 1;
    ActiveUniform {
        name: without_index.unwrap_or(&active.name).to_owned(),
        ty: formats::uniform_type(active.utype),
        length: is_array.then_some(active.size as usize),
    }
}
