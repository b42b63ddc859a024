//! Where and how a pass draws.

use glam::UVec2;

/// A rectangle of pixels, from the bottom left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Viewport {
    /// Its bottom left corner.
    pub origin: UVec2,
    /// Its width and height.
    pub size: UVec2,
}

impl Viewport {
    pub(crate) fn whole(size: UVec2) -> Self {
        Self { origin: UVec2::ZERO, size }
    }

    /// Whether it has no pixels.
    pub fn is_empty(self) -> bool {
        self.size.min_element() == 0
    }

    /// The part of `self` that `inner` covers, where `inner` is measured from the origin of `self`.
    pub(crate) fn crop(self, inner: Self) -> Self {
        let offset = inner.origin.min(self.size);
        Self { origin: self.origin.saturating_add(offset), size: inner.size.min(self.size - offset) }
    }
}

/// Which row of a picture comes first in a texture or a framebuffer of the host's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rows {
    /// As in OpenGL, and in all textures of ours. It is used as it is.
    BottomFirst,
    /// As in a Vulkan swapchain. It is drawn to mirrored, and sampled through a mirrored copy, so that GLSL still has its
    /// origin at the bottom left.
    TopFirst,
}

/// What a pass does with its target's stencil, which [`Target::clear`] sets to 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stencil {
    /// Sets it to 1 wherever the shader does not discard.
    Mark,
    /// Draws only where it is 1. Elsewhere the shader does not run at all, unless it writes `gl_FragDepth`.
    WhereMarked,
}
