//! A program's values: locations, uploads and block bindings.

use bytemuck::{cast_slice, cast_slice_mut};
use glow::{HasContext, UniformLocation};

use super::{buffers::Buffer, device::Device, setting::Setting};
use crate::{
    backend::{ActiveUniform, Backend, Dialect, Linked, NotLinked, Programs, piece_length},
    error::{Error, Result},
    gpu::Upload,
    resource::Sampling,
    source::Stage,
    uniform::{Numeric, Scalar, Type},
};

type Send = unsafe fn(&glow::Context, Option<&UniformLocation>, &[u32]);

pub(super) struct Uniform {
    pub active: ActiveUniform,
    send: Send,
    /// `None` until it is looked up. "Absent" is an answer too, and is kept.
    location: Option<Option<UniformLocation>>,
    /// Where each piece of an array after the first starts. GL does not promise that locations follow each other.
    later_pieces: Vec<Option<UniformLocation>>,
    /// The first of a sampler's units, counted in the order in which they were given out.
    pub first_unit: Option<usize>,
}

impl Uniform {
    pub fn new(active: ActiveUniform) -> Self {
        let numeric =
            if let Some(Type::Numeric(numeric)) = active.ty { numeric } else { Numeric::vector(Scalar::Int, 1) };
        Self { active, send: sender(numeric), location: None, later_pieces: Vec::new(), first_unit: None }
    }
}

impl Programs for Device {
    fn dialect(&self) -> Dialect {
        self.capabilities.dialect
    }

    fn defines(&self, question: &uniform_glsl::Question) -> bool {
        self.compiler_defines(question)
    }

    fn link(
        &mut self,
        stages: &[(Stage, &str)],
        storage: &[(String, u32)],
        _: &[&str],
        _: bool,
    ) -> Result<Linked, NotLinked> {
        self.link_program(stages, storage)
    }

    fn output_location(&mut self, program: usize, name: &str) -> Option<usize> {
        // SAFETY: current.
        unsafe { self.gl.get_frag_data_location(self.programs[program].raw, name) }.try_into().ok()
    }

    fn read_uniform(&mut self, program: usize, uniform: usize) -> Vec<u32> {
        let ActiveUniform { ty, length, .. } = self.programs[program].uniforms[uniform].active;
        let Some(Type::Numeric(numeric)) = ty else { return Vec::new() };
        let (raw, mut words) = (self.programs[program].raw, vec![0; numeric.words() * length.unwrap_or(1)]);
        for (element, words) in words.chunks_mut(numeric.words()).enumerate() {
            let location = self.look_up(program, uniform, element);
            // SAFETY: current, and the room is that of one element, of the type that the driver reported.
            location.iter().for_each(|location| unsafe {
                match numeric.scalar {
                    Scalar::Float => self.gl.get_uniform_f32(raw, location, cast_slice_mut(words)),
                    Scalar::Uint => self.gl.get_uniform_u32(raw, location, words),
                    Scalar::Int | Scalar::Bool => self.gl.get_uniform_i32(raw, location, cast_slice_mut(words)),
                }
            });
            self.programs[program].uniforms[uniform].location.get_or_insert(location);
        }
        words
    }

    fn use_program(&mut self, program: usize) -> Result<()> {
        self.in_use = program;
        self.host_may_have_stored |= self.programs[program].has_storage && !self.state.is_borrowed();
        let wanted = Setting::Program(Some(self.programs[program].raw));
        // GL refuses another program while a transform feedback records, and our values would go to the host's.
        let can_ask = self.capabilities.pauses_feedback;
        let is_in_use = if can_ask && self.state.is_borrowed() {
            self.state.set(Setting::Feedback(false));
            self.state.set(wanted);
            true
        } else if can_ask && self.state.is_bound(Setting::Feedback(true)) {
            self.state.is_bound(wanted)
        } else {
            self.state.set(wanted);
            can_ask || self.state.is_bound(wanted)
        };
        if !is_in_use {
            let fault = "a transform feedback is recording, so OpenGL refuses this shader; pause or end it first";
            return Err(Error::Usage(fault.into()));
        }
        Ok(())
    }

    fn upload(&mut self, uniform: usize, first: usize, words: &[u32]) {
        match &self.programs[self.in_use].uniforms[uniform] {
            // SAFETY: current; glow takes the count from the slice's length.
            Uniform { location: Some(location), send, .. } if first == 0 => unsafe {
                send(&self.gl, location.as_ref(), words)
            },
            _ => self.locate_and_upload(uniform, first, words),
        }
    }

    fn bind_texture(&mut self, uniform: usize, element: usize, texture: Option<(usize, Sampling)>) -> Result<()> {
        self.bind_sampler(uniform, element, texture)
    }

    fn bind_buffer(&mut self, block: usize, buffer: usize, offset: usize, size: usize) {
        let program = &mut self.programs[self.in_use];
        let point = *program.bindings[block].get_or_insert_with(|| {
            // From the top down, like texture units.
            let point = self.capabilities.uniform_bindings - 1 - block as u32;
            // SAFETY: current.
            unsafe { self.gl.uniform_block_binding(program.raw, block as u32, point) };
            point
        });
        let Buffer { raw, target } = self.buffers[buffer];
        self.state.set(Setting::Range(target, point, Some(raw), offset as i32, size as i32));
        self.release(target);
    }

    fn lookups(&self) -> u64 {
        self.lookups
    }
}

impl Device {
    #[inline(never)]
    fn locate_and_upload(&mut self, index: usize, first: usize, words: &[u32]) {
        let program = self.in_use;
        let Uniform { active: ActiveUniform { ty, length, .. }, ref later_pieces, .. } =
            self.programs[program].uniforms[index];
        let Some(Type::Numeric(element)) = ty.filter(|_| first > 0) else {
            self.programs[program].uniforms[index].location = Some(self.look_up(program, index, 0));
            return self.upload(index, 0, words);
        };
        let piece = piece_length(element);
        if later_pieces.is_empty() {
            // All at once, so that no later frame allocates.
            let starts = (piece..length.unwrap_or(1)).step_by(piece);
            self.programs[program].uniforms[index].later_pieces =
                starts.map(|start| self.look_up(program, index, start)).collect();
        }
        let Uniform { send, later_pieces, .. } = &self.programs[program].uniforms[index];
        // SAFETY: current; glow takes the count from the slice's length.
        unsafe { send(&self.gl, later_pieces[first / piece - 1].as_ref(), words) };
    }

    fn look_up(&mut self, program: usize, uniform: usize, element: usize) -> Option<UniformLocation> {
        self.lookups += 1;
        let program = &self.programs[program];
        let ActiveUniform { name, length, .. } = &program.uniforms[uniform].active;
        let name = if length.is_some() { &format!("{name}[{element}]") } else { name };
        // SAFETY: current.
        unsafe { self.gl.get_uniform_location(program.raw, name) }
    }
}

impl Upload<'_> {
    /// With a constant type, this is the one call that hand-written code would make.
    #[inline(always)]
    pub(crate) fn send_to_gl(self, gl: &glow::Context) {
        match &self.slot.location {
            // SAFETY: current, since the backend is ready; glow takes the count from the slice's length.
            Some(location) => unsafe { sender(self.numeric)(gl, Some(location), self.words) },
            None => self.slot.location = upload_and_locate(self.backend, self.uniform, self.words),
        }
    }
}

#[cold]
fn upload_and_locate(backend: &mut dyn Backend, uniform: usize, words: &[u32]) -> Option<UniformLocation> {
    backend.upload(uniform, 0, words);
    let device: &Device = (backend as &dyn std::any::Any).downcast_ref()?;
    // It is not `Copy` on the web.
    Option::clone(device.programs[device.in_use].uniforms[uniform].location.as_ref()?)
}

/// The GL call for a type, chosen once so that an upload does not branch on it.
#[inline(always)]
fn sender(numeric: Numeric) -> Send {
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
