//! The stencil test, and what it does to the stencil.

use super::Compare;

/// A stencil test, for a target whose depth is `Depth24Stencil8`. Clearing the depth sets the stencil to 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StencilState {
    pub(crate) compare: Compare,
    pub(crate) reference: u8,
    pub(crate) read_mask: u8,
    write_mask: u8,
    /// What happens if this test fails, if the depth test does, and if both pass.
    pub(crate) operations: [StencilOperation; 3],
}

impl StencilState {
    /// A fragment passes if `reference` compares with the stored value in this way. The stencil is left as it is.
    pub const fn new(compare: Compare, reference: u8) -> Self {
        Self { compare, reference, read_mask: 0xff, write_mask: 0xff, operations: [StencilOperation::Keep; 3] }
    }

    /// Sets what happens to the stored value where this test fails.
    pub const fn on_fail(mut self, operation: StencilOperation) -> Self {
        self.operations[0] = operation;
        self
    }

    /// Sets what happens to the stored value where this test passes, and the depth test fails.
    pub const fn on_depth_fail(mut self, operation: StencilOperation) -> Self {
        self.operations[1] = operation;
        self
    }

    /// Sets what happens to the stored value where both tests pass.
    pub const fn on_pass(mut self, operation: StencilOperation) -> Self {
        self.operations[2] = operation;
        self
    }

    /// Compares only these bits.
    pub const fn read_mask(self, read_mask: u8) -> Self {
        Self { read_mask, ..self }
    }

    /// Changes only these bits.
    pub const fn write_mask(self, write_mask: u8) -> Self {
        Self { write_mask, ..self }
    }

    /// The bits that can change. With none, a driver can test before the shader runs, even one that discards.
    pub(crate) fn written_bits(self) -> u8 {
        if self.operations == [StencilOperation::Keep; 3] { 0 } else { self.write_mask }
    }
}

/// What a [`StencilState`] does to the stored value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StencilOperation {
    /// Leaves it as it is.
    Keep,
    /// Sets it to 0.
    Zero,
    /// Sets it to the reference.
    Replace,
    /// Adds 1, and stops at 255.
    Increment,
    /// Subtracts 1, and stops at 0.
    Decrement,
    /// Flips each bit.
    Invert,
    /// Adds 1, and goes from 255 to 0.
    IncrementWrap,
    /// Subtracts 1, and goes from 0 to 255.
    DecrementWrap,
}

/// The two commonest [`StencilState`]s: one draw marks pixels, and a later one keeps to them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stencil {
    /// Sets the stencil to 1 wherever the shader does not discard.
    Mark,
    /// Draws only where the stencil is 1. Elsewhere the shader does not run at all, unless it writes `gl_FragDepth`.
    WhereMarked,
}

impl From<Stencil> for StencilState {
    fn from(stencil: Stencil) -> Self {
        match stencil {
            Stencil::Mark => Self::new(Compare::Always, 1).on_pass(StencilOperation::Replace),
            Stencil::WhereMarked => Self::new(Compare::Equal, 1),
        }
    }
}
