//! The comparisons that depth tests, stencil tests and shadow samplers make.

/// How a new value must compare with the stored one for a test to pass.
///
/// The variants are in the order in which both OpenGL and Vulkan number them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Compare {
    /// Nothing passes.
    Never,
    /// The new value is less.
    Less,
    /// The values are equal.
    Equal,
    /// The new value is not greater.
    LessOrEqual,
    /// The new value is greater.
    Greater,
    /// The values differ.
    NotEqual,
    /// The new value is not less.
    GreaterOrEqual,
    /// Everything passes.
    Always,
}

impl Compare {
    #[cfg(feature = "gl")]
    pub(crate) fn to_gl(self) -> u32 {
        glow::NEVER + self as u32
    }

    #[cfg(feature = "vulkan")]
    pub(crate) fn to_vulkan(self) -> ash::vk::CompareOp {
        ash::vk::CompareOp::from_raw(self as i32)
    }
}
