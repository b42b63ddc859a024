//! The work that a program is readied for, and whether the program suits that work.

use uniform_glsl::Output;

use crate::{
    backend::{Backend, HostDrawsLast, OutputMask},
    error::{Error, Result},
    gpu::{Program, Target},
    resource::{DrawState, Format, Sampled},
};

/// The work that a shader's values are sent for.
#[derive(Clone, Copy)]
pub(super) enum Destination<'a> {
    /// Our draw to this target.
    Target {
        target: &'a Target,
        /// Whether the draw may change the depth buffer or its stencil.
        writes_depth: bool,
    },
    /// Our dispatch.
    Dispatch,
    /// The host's draw inside `bound`, which comes at once.
    InsideBound,
    /// The host's work after `bind`, for which it may yet bind a framebuffer of its own.
    AfterBind,
}

impl Destination<'_> {
    /// Refuses a program of the wrong kind. `name` is that of the shader's struct.
    pub fn check(self, program: &Program, name: &str) -> Result<()> {
        let fault = match self {
            Self::Target { .. } if program.is_compute => "is a compute shader; use `dispatch`",
            Self::Dispatch if !program.is_compute => "is not a compute shader; use `draw`",
            _ => return Ok(()),
        };
        Err(Error::Usage(format!("`{name}` {fault}")))
    }

    /// Makes `program` the one in use, set to draw the right way up for this work.
    pub fn use_program(self, backend: &mut dyn Backend, program: &mut Program) -> Result<()> {
        backend.use_program(program.linked.id)?;
        let flip_height = match self {
            Self::Target { target, .. } => target.flip_height(),
            Self::Dispatch => None,
            Self::InsideBound => begin_host_draws(backend, program, HostDrawsLast::UntilEnded)?,
            Self::AfterBind => begin_host_draws(backend, program, HostDrawsLast::Indefinitely)?,
        };
        program.set_flip(backend, flip_height);
        Ok(())
    }
}

/// Tells the backend that the host will draw with the program in use, and returns the flip height of the host's target.
fn begin_host_draws(backend: &mut dyn Backend, program: &Program, until: HostDrawsLast) -> Result<Option<u32>> {
    if program.is_compute {
        return Ok(None);
    }
    let written = match &program.outputs {
        Some(outputs) => OutputMask::of(outputs.iter().map(Option::is_some)),
        None => OutputMask::ALL,
    };
    backend.begin_host_draws(written, until)?;
    Ok(backend.host_flip_height())
}

/// Refuses a state that the target or the device cannot draw with.
pub(super) fn check_state(backend: &dyn Backend, target: &Target, state: &DrawState) -> Result<()> {
    state.check_numbers()?;
    // Only the backend can tell which buffers the window or a framebuffer of the host's has.
    let depth = target.depth_format();
    if target.has_known_attachments() {
        if state.depth_test.is_some() && depth.is_none() {
            return Err(Error::Usage("the draw state has a depth test, but the target has no depth buffer".into()));
        }
        if state.stencil.is_some() && depth != Some(Format::Depth24Stencil8) {
            return Err(Error::Usage("the target has no stencil; give it the depth format `Depth24Stencil8`".into()));
        }
    }
    backend.check_draw_state(state, target.color_formats().count())
}

/// The outputs of `target` that the program writes. It is an error if one holds another kind of number than is written.
pub(super) fn written_outputs(program: &Program, target: &Target) -> Result<OutputMask> {
    let Some(outputs) = &program.outputs else { return Ok(OutputMask::ALL) };
    for (format, output) in target.color_formats().zip(outputs) {
        let Some(Output { name, ty, place, .. }) = output else { continue };
        let written = match ty.as_bytes().first() {
            Some(b'i') => Sampled::Int,
            Some(b'u') => Sampled::Uint,
            _ => Sampled::Float,
        };
        if written != format.sampled() {
            return Err(Error::Usage(format!("{place}: `out {ty} {name}` cannot be written to {format:?}")));
        }
    }
    Ok(OutputMask::of(outputs.iter().take(target.color_formats().count()).map(Option::is_some)))
}
