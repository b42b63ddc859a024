//! Compiling, linking, and asking the driver what it kept.

use std::collections::HashSet;

use glow::HasContext;
use uniform_glsl::Question;

use super::{capabilities::has_extension, device::Device, formats, uniforms::Uniform};
use crate::{
    backend::{ActiveBlock, ActiveUniform, Linked, Log, NotLinked},
    error::Error,
    source::Stage,
};

pub(super) struct Program {
    pub raw: glow::Program,
    pub uniforms: Vec<Uniform>,
    /// The binding point of each block. A uniform block gets one when it is first fed, so an external one keeps its own.
    pub bindings: Vec<Option<u32>>,
    pub has_storage: bool,
    /// How many texture units its samplers have been given.
    pub units: usize,
}

fn shader_kind(stage: Stage) -> u32 {
    [glow::VERTEX_SHADER, glow::FRAGMENT_SHADER, glow::COMPUTE_SHADER][stage as usize]
}

impl Device {
    pub fn compiler_defines(&self, question: &Question) -> bool {
        let gl = &*self.gl;
        if !question.name.starts_with("GL_") {
            return false;
        }
        // The test is for the likelier answer, since one that fails shows in the host's debug output.
        let expected = has_extension(gl, question.name);
        // SAFETY: current, and the shader is deleted once.
        unsafe {
            let Ok(shader) = gl.create_shader(shader_kind(question.stage)) else { return expected };
            gl.shader_source(shader, &question.test(expected));
            gl.compile_shader(shader);
            let is_as_expected = gl.get_shader_compile_status(shader);
            gl.delete_shader(shader);
            is_as_expected == expected
        }
    }

    pub fn link_program(&mut self, stages: &[(Stage, &str)], storage: &[(String, u32)]) -> Result<Linked, NotLinked> {
        let raw = self.compile_and_link(stages)?;
        let gl = &*self.gl;
        let mut linked = Linked::default();
        let mut program = Program { raw, uniforms: Vec::new(), bindings: Vec::new(), has_storage: false, units: 0 };
        // SAFETY: current, the program is linked, and the list of members is as long as the driver says it is.
        unsafe {
            let mut in_blocks = HashSet::new();
            for block in 0..gl.get_program_parameter_i32(raw, glow::ACTIVE_UNIFORM_BLOCKS) as u32 {
                let get = |parameter| gl.get_active_uniform_block_parameter_i32(raw, block, parameter) as usize;
                let mut members = vec![0; get(glow::UNIFORM_BLOCK_ACTIVE_UNIFORMS)];
                gl.get_active_uniform_block_parameter_i32_slice(
                    raw,
                    block,
                    glow::UNIFORM_BLOCK_ACTIVE_UNIFORM_INDICES,
                    &mut members,
                );
                in_blocks.extend(members);
                let name = gl.get_active_uniform_block_name(raw, block);
                linked.blocks.push(ActiveBlock { name, size: Some(get(glow::UNIFORM_BLOCK_DATA_SIZE)) });
                program.bindings.push(None);
            }
            for (name, binding) in storage.iter().filter(|_| self.capabilities.limits.storage_block_size > 0) {
                if gl.get_shader_storage_block_index(raw, name).is_some() {
                    linked.blocks.push(ActiveBlock { name: name.clone(), size: None });
                    program.bindings.push(Some(*binding));
                    program.has_storage = true;
                }
            }

            let loose = (0..gl.get_active_uniforms(raw)).filter(|&index| !in_blocks.contains(&(index as i32)));
            for active in loose.filter_map(|index| gl.get_active_uniform(raw, index)) {
                if !active.name.starts_with("gl_") {
                    let array = active.name.strip_suffix("[0]").or((active.size > 1).then_some(&active.name));
                    let name = array.unwrap_or(&active.name).to_owned();
                    let uniform = ActiveUniform {
                        name,
                        ty: formats::uniform_type(active.utype),
                        length: array.map(|_| active.size as usize),
                    };
                    program.uniforms.push(Uniform::new(uniform.clone()));
                    linked.uniforms.push(uniform);
                }
            }
            let attributes = (0..gl.get_active_attributes(raw)).filter_map(|index| gl.get_active_attribute(raw, index));
            linked.attribute = attributes.map(|attribute| attribute.name).find(|name| !name.starts_with("gl_"));
        }
        linked.id = self.programs.insert(program);
        Ok(linked)
    }

    fn compile_and_link(&self, stages: &[(Stage, &str)]) -> Result<glow::Program, NotLinked> {
        let gl = &*self.gl;
        let failed = |reason| NotLinked::Failed(Error::Driver(reason));
        // glow does not check that a log is UTF-8, and a compiler may quote one byte of a stray character.
        let log = |stage, text: String| Log(stage, String::from_utf8_lossy(&text.into_bytes()).into_owned());
        // SAFETY: current; glow passes each text's own length, and each object is deleted once.
        unsafe {
            let program = gl.create_program().map_err(failed)?;
            let (mut shaders, mut logs) = (Vec::new(), Vec::new());
            let created = stages.iter().try_for_each(|&(stage, text)| {
                let shader = gl.create_shader(shader_kind(stage)).map_err(failed)?;
                gl.shader_source(shader, text);
                gl.compile_shader(shader);
                gl.attach_shader(program, shader);
                shaders.push(shader);
                if !gl.get_shader_compile_status(shader) {
                    logs.push(log(Some(stage), gl.get_shader_info_log(shader)));
                }
                Ok(())
            });
            if created.is_ok() && logs.is_empty() {
                gl.link_program(program);
                if !gl.get_program_link_status(program) {
                    logs.push(log(None, gl.get_program_info_log(program)));
                }
            }
            for shader in shaders {
                gl.detach_shader(program, shader);
                gl.delete_shader(shader);
            }
            let linked = created.and(if logs.is_empty() { Ok(program) } else { Err(NotLinked::Refused(logs)) });
            linked.inspect_err(|_| gl.delete_program(program))
        }
    }
}
