//! The stencil tests that a full-screen draw can use.

use crate::{
    backend::{StencilOperation, StencilState},
    resource::Compare,
};

/// What a draw does with its target's stencil, which [`Target::clear`](super::Target::clear) sets to 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stencil {
    /// Sets it to 1 wherever the shader does not discard.
    Mark,
    /// Draws only where it is 1. Elsewhere the shader does not run at all, unless it writes `gl_FragDepth`.
    WhereMarked,
}

impl Stencil {
    pub(crate) fn state(self) -> StencilState {
        match self {
            Self::Mark => StencilState { compare: Compare::Always, reference: 1, on_pass: StencilOperation::Replace },
            Self::WhereMarked => {
                StencilState { compare: Compare::Equal, reference: 1, on_pass: StencilOperation::Keep }
            }
        }
    }
}
