//! The work that a program is readied for, and whether the program suits that work.

use uniform_glsl::Output;

use crate::{
    backend::{Backend, HostDrawsLast, OutputMask},
    error::{Error, Result},
    gpu::{Program, Target},
    resource::{Blending, DrawState, Format, Sampled},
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
    backend.begin_host_draws(program.written, until)?;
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

/// Refuses a program that would not mean the same on every backend with this state.
pub(super) fn check_program_suits(program: &Program, target: &Target, state: &DrawState) -> Result<()> {
    let has_alpha = |outputs: &Vec<Option<Output>>| matches!(outputs.first(), Some(Some(first)) if first.ty == "vec4");
    let fault = if state.alpha_to_coverage && target.is_multisampled() && !program.outputs.iter().all(has_alpha) {
        "has no alpha for `alpha_to_coverage`; give it a fragment stage whose first output is a `vec4`"
    } else if is_blended_by_missing_alpha(program, state) {
        "has an output without alpha, which its blending needs; make that a `vec4`"
    } else if target.layer_count() > 1 && !program.facts.may_name("gl_Layer") {
        "chooses no `gl_Layer`, and would reach only the first of its target's layers; draw to one, with `layer`"
    } else if program.facts.reads_depth_range() && state.depth_range != DrawState::new().depth_range {
        "reads `gl_DepthRange`, which Vulkan lacks, so it cannot follow `depth_range`; pass the range as a uniform"
    } else if program.facts.clip_distances().is_none() {
        "has a `gl_ClipDistance` whose length cannot be read; declare it with a number: `out float gl_ClipDistance[2];`"
    } else {
        return Ok(());
    };
    Err(Error::Usage(program.interface.with_table(|table| format!("`{}` {fault}", table.origin))))
}

fn is_blended_by_missing_alpha(program: &Program, state: &DrawState) -> bool {
    let mut outputs = program.outputs.iter().flatten().zip(&state.outputs);
    outputs.any(|(output, state)| {
        output.as_ref().is_some_and(|output| matches!(&*output.ty, "float" | "vec2" | "vec3"))
            && state.blending.is_some_and(Blending::weighs_color_by_source_alpha)
    })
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
