//! What a program is readied for, and whether it suits that.

use uniform_glsl::Output;

use crate::{
    backend::{Backend, Extent},
    error::{Error, Result},
    gpu::{Program, Target},
    resource::Sampled,
};

/// What the values are sent for.
#[derive(Clone, Copy)]
pub(super) enum Destination<'a> {
    /// Our full-screen draw.
    Target(&'a Target),
    /// The host's draw, which comes at once.
    Host,
    /// The host's work, before which it may still change its target.
    Unknown,
    /// Our dispatch.
    Compute,
}

impl Destination<'_> {
    pub fn check(self, program: &Program, name: &str) -> Result<()> {
        Err(Error::Usage(match (self, program.is_compute, &program.linked.attribute) {
            (Self::Target(_), true, _) => format!("`{name}` is a compute shader; use `dispatch`"),
            (Self::Compute, false, _) => format!("`{name}` is not a compute shader; use `draw`"),
            (Self::Target(_), _, Some(attribute)) => {
                format!(
                    "`{name}` reads the vertex attribute `{attribute}`, and `draw` has no mesh; use `bound` or `bind`"
                )
            }
            _ => return Ok(()),
        }))
    }

    /// Tells the backend of draws that the host will issue with a program that is in use.
    pub fn begin(self, backend: &mut dyn Backend, program: &Program) -> Result<()> {
        let extent = match self {
            Self::Host if !program.is_compute => Extent::Bound,
            Self::Unknown if !program.is_compute => Extent::Open,
            _ => return Ok(()),
        };
        let written = program.outputs.as_ref().map_or(u32::MAX, |outputs| {
            outputs.iter().enumerate().map(|(location, output)| u32::from(output.is_some()) << location).sum()
        });
        backend.begin_host_draws(written, extent)
    }
}

/// The outputs of `target` that the program writes, as a bit set.
pub(super) fn written_outputs(program: &Program, target: &Target) -> Result<u32> {
    let Some(outputs) = &program.outputs else { return Ok(u32::MAX) };
    let later = (1..).map_while(|index| Some(target.output(index)?.format()));
    let formats = std::iter::once(target.format()).chain(later).filter(|format| !format.is_depth());
    let mut indices = 0;
    for (index, (format, output)) in formats.zip(outputs).enumerate() {
        let Some(Output { name: variable, ty, place, .. }) = output else { continue };
        indices |= 1 << index;
        let written = match ty.as_bytes().first() {
            Some(b'i') => Sampled::Int,
            Some(b'u') => Sampled::Uint,
            _ => Sampled::Float,
        };
        if written != format.sampled() {
            return Err(Error::Usage(format!("{place}: `out {ty} {variable}` cannot be written to {format:?}")));
        }
    }
    Ok(indices)
}
