//! A program's values: locations, uploads and block bindings.

use bytemuck::{cast_slice, cast_slice_mut};
use glow::{HasContext, UniformLocation};
use uniform_glsl::Draft;

use super::{
    buffers::Buffer,
    device::Device,
    state_item::{StateItem, is_feedback_recording},
};
use crate::{
    backend::{
        ActiveUniform, BlockIndex, BufferRange, DirectUpload, Linked, NotLinked, ProgramDescriptor, Programs,
        SamplerElement, TextureBinding, UniformIndex, piece_length,
    },
    error::{Error, Result},
    resource::{BufferKind, ProgramId},
    source::{Dialect, Stage, default_point_size, rename_clashes},
    uniform::{Numeric, Scalar, Type},
};

/// One of the `glUniform` functions, taking any type's values as words.
type UploadFunction = unsafe fn(&glow::Context, Option<&UniformLocation>, &[u32]);

pub(super) struct Uniform {
    pub active: ActiveUniform,
    /// For a sampler or an image, the index of its first unit, once it has been given any.
    pub first_unit: Option<usize>,
    upload: UploadFunction,
    location: Location,
    /// The location of each piece of an array after the first. GL does not promise that locations follow each other.
    later_pieces: Vec<Option<UniformLocation>>,
}

enum Location {
    NotLookedUp,
    /// The driver's answer. That it has no such location is an answer too, and is kept.
    Known(Option<UniformLocation>),
}

impl Uniform {
    pub fn new(active: ActiveUniform) -> Self {
        let numeric = match active.ty {
            Some(Type::Numeric(numeric)) => numeric,
            // A sampler is set to the number of its unit.
            _ => Numeric::vector(Scalar::Int, 1),
        };
        let upload = upload_function(numeric);
        Self { active, first_unit: None, upload, location: Location::NotLookedUp, later_pieces: Vec::new() }
    }
}

impl Programs for Device {
    fn dialect(&self) -> Dialect {
        self.capabilities.dialect
    }

    fn defines(&self, question: &uniform_glsl::Question) -> bool {
        self.compiler_defines(question)
    }

    fn adapt(&self, stage: &mut Draft) {
        // After the vertex stage, GLSL ES has no `gl_PointSize` without an extension, and points have this size anyway.
        let may_size_points = stage.stage == Stage::Vertex || (stage.primitives.makes_points() && !stage.dialect.es);
        if stage.feeds_rasterizer && may_size_points {
            default_point_size(stage);
        }
    }

    fn rename_clashes(&self, stages: &mut [Draft], external: &[&str]) -> bool {
        // What the driver refuses of new GLSL, it would refuse in any other OpenGL program too.
        stages.iter().any(|stage| stage.is_upgraded)
            && rename_clashes(&|stage, text| self.compiles(stage, text) == Some(true), stages, external)
    }

    fn link(&mut self, descriptor: ProgramDescriptor) -> Result<Linked, NotLinked> {
        let linked = self.link_program(descriptor.stages, descriptor.storage_bindings)?;
        self.programs[linked.id].clip_distances = descriptor.clip_distances;
        Ok(linked)
    }

    #[cfg_attr(target_arch = "wasm32", expect(unused_variables, reason = "WebGL has no labels"))]
    fn label_program(&mut self, program: ProgramId, label: &str) {
        #[cfg(not(target_arch = "wasm32"))]
        self.label_object(glow::PROGRAM, self.programs[program].raw.0, label);
    }

    fn output_location(&mut self, program: ProgramId, name: &str) -> Option<usize> {
        // SAFETY: the context is current.
        unsafe { self.gl.get_frag_data_location(self.programs[program].raw, name) }.try_into().ok()
    }

    fn read_uniform(&mut self, program: ProgramId, uniform: UniformIndex) -> Vec<u32> {
        let ActiveUniform { ty, length, .. } = self.programs[program].uniforms[uniform].active;
        let Some(Type::Numeric(numeric)) = ty else { return Vec::new() };
        let raw = self.programs[program].raw;
        let mut words = vec![0; numeric.words() * length.unwrap_or(1)];
        for (element, words) in words.chunks_mut(numeric.words()).enumerate() {
            let location = self.look_up(program, uniform, element);
            if let Some(location) = &location {
                // SAFETY: the context is current, and `words` has room for one element of the type that the driver reported.
                unsafe {
                    match numeric.scalar {
                        Scalar::Float => self.gl.get_uniform_f32(raw, location, cast_slice_mut(words)),
                        Scalar::Uint => self.gl.get_uniform_u32(raw, location, words),
                        Scalar::Int | Scalar::Bool => self.gl.get_uniform_i32(raw, location, cast_slice_mut(words)),
                    }
                }
            }
            if element == 0 {
                self.programs[program].uniforms[uniform].location = Location::Known(location);
            }
        }
        words
    }

    fn use_program(&mut self, program: ProgramId) -> Result<()> {
        let is_same_as_last = self.program_in_use == program;
        self.program_in_use = program;
        self.host_may_have_stored = self.programs[program].has_storage && !self.state.restores_changes();
        let raw = self.programs[program].raw;
        if is_same_as_last && self.is_still_in_use(raw) {
            return Ok(());
        }
        if !self.try_use(raw) {
            let fault = "a transform feedback is recording, so OpenGL refuses this shader; pause or end it first";
            return Err(Error::Usage(fault.into()));
        }
        Ok(())
    }

    fn upload(&mut self, uniform: UniformIndex, first_element: usize, words: &[u32]) {
        match &self.programs[self.program_in_use].uniforms[uniform] {
            // SAFETY: the context is current, and glow takes the count from the slice's length.
            Uniform { location: Location::Known(location), upload, .. } if first_element == 0 => unsafe {
                upload(&self.gl, location.as_ref(), words)
            },
            _ => self.locate_and_upload(uniform, first_element, words),
        }
    }

    fn direct_upload(&self, uniform: UniformIndex) -> DirectUpload {
        let mut direct = DirectUpload::default();
        if let Location::Known(location) = &self.programs[self.program_in_use].uniforms[uniform].location {
            direct.gl.clone_from(location);
        }
        direct
    }

    fn bind_texture(&mut self, sampler: SamplerElement, binding: TextureBinding) -> Result<()> {
        self.bind_to_unit(sampler, binding)
    }

    fn bind_buffer(&mut self, block: BlockIndex, range: BufferRange) {
        let program = &mut self.programs[self.program_in_use];
        let binding = *program.block_bindings[block].get_or_insert_with(|| {
            // Binding points count down from the top, as texture units do, to keep clear of the host's.
            let binding = self.capabilities.uniform_bindings - 1 - block.0 as u32;
            // SAFETY: the context is current.
            unsafe { self.gl.uniform_block_binding(program.raw, block.0 as u32, binding) };
            binding
        });
        let Buffer { raw, kind } = self.buffers[range.buffer];
        let target = if kind == BufferKind::Storage { glow::SHADER_STORAGE_BUFFER } else { glow::UNIFORM_BUFFER };
        self.state.set(StateItem::Range(target, binding, Some(raw), range.offset as i32, range.size as i32));
        self.unbind_unless_restored(target);
    }

    fn lookups(&self) -> u64 {
        self.lookups
    }
}

impl Device {
    /// Whether the host has left in use the program that it is about to be given.
    ///
    /// Asking is worth it: on NVIDIA's driver, a draw after `glUseProgram` costs ten times as much, even for the same program.
    fn is_still_in_use(&self, program: glow::Program) -> bool {
        // A scope's cache knows the answer already, and the web can tell only by using the program.
        if self.state.restores_changes() || cfg!(target_arch = "wasm32") {
            return false;
        }
        // SAFETY: the context is current.
        unsafe { self.gl.get_parameter_program(glow::CURRENT_PROGRAM) == Some(program) }
    }

    /// Uses a program, and returns whether GL has accepted that.
    ///
    /// GL refuses another program while a transform feedback records, and our values would then go to the host's.
    fn try_use(&mut self, program: glow::Program) -> bool {
        let wanted = StateItem::Program(Some(program));
        if !self.capabilities.pauses_feedback {
            // Such a context cannot be asked about its feedback, so only the outcome tells.
            self.state.set(wanted);
            return self.state.driver_holds(wanted);
        }
        if self.state.restores_changes() {
            self.state.set(StateItem::Feedback(false));
        } else if is_feedback_recording(&self.gl) {
            return self.state.driver_holds(wanted);
        }
        self.state.set(wanted);
        true
    }

    /// Uploads where a location may have to be looked up first.
    #[inline(never)]
    fn locate_and_upload(&mut self, uniform: UniformIndex, first_element: usize, words: &[u32]) {
        let program = self.program_in_use;
        let ActiveUniform { ty, length, .. } = self.programs[program].uniforms[uniform].active;
        let piece = match ty {
            Some(Type::Numeric(element)) if first_element > 0 => piece_length(element),
            _ => {
                self.programs[program].uniforms[uniform].location = Location::Known(self.look_up(program, uniform, 0));
                return self.upload(uniform, 0, words);
            }
        };
        if self.programs[program].uniforms[uniform].later_pieces.is_empty() {
            // All pieces are looked up at once, so that no later frame allocates.
            let starts = (piece..length.unwrap_or(1)).step_by(piece);
            self.programs[program].uniforms[uniform].later_pieces =
                starts.map(|start| self.look_up(program, uniform, start)).collect();
        }
        let Uniform { upload, later_pieces, .. } = &self.programs[program].uniforms[uniform];
        // SAFETY: the context is current, and glow takes the count from the slice's length.
        unsafe { upload(&self.gl, later_pieces[first_element / piece - 1].as_ref(), words) };
    }

    /// Asks the driver for the location of a uniform, or of one element if it is an array.
    pub fn look_up(&mut self, program: ProgramId, uniform: UniformIndex, element: usize) -> Option<UniformLocation> {
        self.lookups += 1;
        let program = &self.programs[program];
        let ActiveUniform { name, length, .. } = &program.uniforms[uniform].active;
        let name = if length.is_some() { &format!("{name}[{element}]") } else { name };
        // SAFETY: the context is current.
        unsafe { self.gl.get_uniform_location(program.raw, name) }
    }
}

/// The OpenGL half of [`DirectUpload::try_send`]. With a constant type, it is the one call that hand-written code makes.
#[inline(always)]
pub(in crate::backend) fn upload_directly(
    gl: &glow::Context,
    location: &UniformLocation,
    numeric: Numeric,
    words: &[u32],
) {
    // SAFETY: the context is current, since no other call has run on this thread since the one that used the program.
    // glow takes the count from the slice's length.
    unsafe { upload_function(numeric)(gl, Some(location), words) };
}

/// The `glUniform` function for a type. It is chosen once, so that an upload does not branch on it.
#[inline(always)]
fn upload_function(numeric: Numeric) -> UploadFunction {
    macro_rules! call {
        ($function:ident $(, $transpose:literal)?) => {
            // SAFETY: the caller of the function pointer promises a current context.
            |gl, location, words| unsafe { gl.$function(location, $($transpose,)? cast_slice(words)) }
        };
    }
    match (numeric.scalar, numeric.columns, numeric.rows) {
        (Scalar::Float, 1, 1) => call!(uniform_1_f32_slice),
        (Scalar::Float, 1, 2) => call!(uniform_2_f32_slice),
        (Scalar::Float, 1, 3) => call!(uniform_3_f32_slice),
        (Scalar::Float, 1, _) => call!(uniform_4_f32_slice),
        (Scalar::Float, 2, 2) => call!(uniform_matrix_2_f32_slice, false),
        (Scalar::Float, 2, 3) => call!(uniform_matrix_2x3_f32_slice, false),
        (Scalar::Float, 2, _) => call!(uniform_matrix_2x4_f32_slice, false),
        (Scalar::Float, 3, 2) => call!(uniform_matrix_3x2_f32_slice, false),
        (Scalar::Float, 3, 3) => call!(uniform_matrix_3_f32_slice, false),
        (Scalar::Float, 3, _) => call!(uniform_matrix_3x4_f32_slice, false),
        (Scalar::Float, _, 2) => call!(uniform_matrix_4x2_f32_slice, false),
        (Scalar::Float, _, 3) => call!(uniform_matrix_4x3_f32_slice, false),
        (Scalar::Float, _, _) => call!(uniform_matrix_4_f32_slice, false),
        (Scalar::Uint, _, 1) => call!(uniform_1_u32_slice),
        (Scalar::Uint, _, 2) => call!(uniform_2_u32_slice),
        (Scalar::Uint, _, 3) => call!(uniform_3_u32_slice),
        (Scalar::Uint, _, _) => call!(uniform_4_u32_slice),
        (Scalar::Int | Scalar::Bool, _, 1) => call!(uniform_1_i32_slice),
        (Scalar::Int | Scalar::Bool, _, 2) => call!(uniform_2_i32_slice),
        (Scalar::Int | Scalar::Bool, _, 3) => call!(uniform_3_i32_slice),
        (Scalar::Int | Scalar::Bool, _, _) => call!(uniform_4_i32_slice),
    }
}
