//! How a fragment's colour is combined with the colour in the target.

/// How a fragment's colour, the *source*, is combined with the colour in the target, the *destination*.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Blending {
    /// How red, green and blue are combined.
    pub color: BlendEquation,
    /// How alpha is combined.
    pub alpha: BlendEquation,
}

impl Blending {
    /// A source with straight alpha lies over the destination.
    pub const ALPHA: Self = Self {
        color: BlendEquation::sum(BlendFactor::SourceAlpha, BlendFactor::OneMinusSourceAlpha),
        ..Self::PREMULTIPLIED
    };
    /// A source with premultiplied alpha lies over the destination.
    pub const PREMULTIPLIED: Self = Self::sum(BlendFactor::One, BlendFactor::OneMinusSourceAlpha);
    /// The source plus the destination.
    pub const ADD: Self = Self::sum(BlendFactor::One, BlendFactor::One);
    /// The source times the destination.
    pub const MULTIPLY: Self = Self::sum(BlendFactor::Destination, BlendFactor::Zero);

    /// Weighs both and adds them, in all four channels, as `glBlendFunc` does.
    pub const fn sum(source: BlendFactor, destination: BlendFactor) -> Self {
        Self { color: BlendEquation::sum(source, destination), alpha: BlendEquation::sum(source, destination) }
    }

    pub(crate) fn weighs_color_by_source_alpha(self) -> bool {
        let is_alpha = |factor| matches!(factor, BlendFactor::SourceAlpha | BlendFactor::OneMinusSourceAlpha);
        is_alpha(self.color.source) || is_alpha(self.color.destination)
    }

    pub(crate) fn reads_constant(self) -> bool {
        let factors = [self.color.source, self.color.destination, self.alpha.source, self.alpha.destination];
        factors.iter().any(|factor| matches!(factor, BlendFactor::Constant | BlendFactor::OneMinusConstant))
    }
}

/// One half of a [`Blending`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlendEquation {
    /// The source's weight.
    pub source: BlendFactor,
    /// The destination's weight.
    pub destination: BlendFactor,
    /// How the two are joined once they are weighed.
    pub operation: BlendOperation,
}

impl BlendEquation {
    /// Weighs both and adds them.
    pub const fn sum(source: BlendFactor, destination: BlendFactor) -> Self {
        Self { source, destination, operation: BlendOperation::Add }
    }
}

/// A weight in a [`BlendEquation`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BlendFactor {
    /// 0.
    Zero,
    /// 1.
    One,
    /// The same channel of the source.
    Source,
    /// 1 minus the same channel of the source.
    OneMinusSource,
    /// The same channel of the destination.
    Destination,
    /// 1 minus the same channel of the destination.
    OneMinusDestination,
    /// The source's alpha.
    SourceAlpha,
    /// 1 minus the source's alpha.
    OneMinusSourceAlpha,
    /// The destination's alpha.
    DestinationAlpha,
    /// 1 minus the destination's alpha.
    OneMinusDestinationAlpha,
    /// The same channel of [`DrawState::blend_constant`](super::DrawState::blend_constant).
    Constant,
    /// 1 minus the same channel of the constant.
    OneMinusConstant,
}

/// How a [`BlendEquation`] joins the source and the destination.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BlendOperation {
    /// The source plus the destination.
    Add,
    /// The source minus the destination.
    Subtract,
    /// The destination minus the source.
    ReverseSubtract,
    /// The lesser of the two. The weights are ignored.
    Min,
    /// The greater of the two. The weights are ignored.
    Max,
}
