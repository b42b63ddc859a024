//! Which meaning a picture has before, inside and after a filter. Nothing here needs a GPU.

#[cfg(feature = "chain")]
use crate::gpu::Target;
use crate::{
    resource::{Meaning, Sampler2D},
    uniform::{Reflect, Setting, Treatment, Uniform},
};

/// The meanings that a filter's main input has on its way through the filter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Route {
    /// The meaning that the input must be converted to before the filter reads it.
    pub given: Meaning,
    /// The meaning of the numbers that the filter writes.
    pub written: Meaning,
    /// The meaning that the result is converted to for a reader that expects none in particular.
    pub result: Meaning,
    /// Whether a copy can replace the filter, because all that it does is to convert to a meaning that the input has.
    pub is_copy: bool,
}

impl Route {
    /// The route of a picture of the meaning `input` through the field of this name.
    pub fn through(values: &dyn Reflect, field: Option<&str>, input: Meaning) -> Self {
        let mut route = Self::expecting(Meaning::Unknown, input);
        values.visit_treatments(&mut |name, treatment| {
            if field == Some(name) {
                route = match treatment {
                    Treatment::Expects(expected) => Self::expecting(expected, input),
                    Treatment::ConvertsTo(converted) => Self::converting_to(converted, input),
                };
            }
        });
        route
    }

    /// The route through a filter that reads and writes the meaning `expected`.
    pub fn expecting(expected: Meaning, input: Meaning) -> Self {
        let inside = if input.differs_from(expected) { expected } else { input };
        Self { given: inside, written: inside, result: input, is_copy: false }
    }

    /// The route through a filter that only gives its input the meaning `converted`.
    fn converting_to(converted: Meaning, input: Meaning) -> Self {
        Self { given: input, written: converted, result: converted, is_copy: input.is_known() && input == converted }
    }

    /// Whether `output` can take the numbers that the filter writes, with no conversion after it.
    #[cfg(feature = "chain")]
    pub fn suits(self, output: &Target) -> bool {
        !self.written.differs_from(output.meaning_for(self.result))
    }
}

/// A field whose picture has another meaning than the field expects.
pub(super) struct Mismatch<'a> {
    pub field: &'a str,
    pub picture: Sampler2D,
    pub expected: Meaning,
}

/// Calls `each` for every mismatch in `values`, until it fails.
pub(super) fn try_each_mismatch<E>(
    values: &dyn Reflect,
    mut each: impl FnMut(Mismatch) -> Result<(), E>,
) -> Result<(), E> {
    let mut result = Ok(());
    values.visit_treatments(&mut |field, treatment| {
        let Treatment::Expects(expected) = treatment else { return };
        let picture = picture_in(values, field);
        if result.is_ok() && picture.meaning().differs_from(expected) {
            result = each(Mismatch { field, picture, expected });
        }
    });
    result
}

/// What a `sampler2D` field holds. A field that is `None`, or of another type, gives an unset sampler.
pub(crate) fn picture_in(values: &dyn Reflect, field: &str) -> Sampler2D {
    match values.get_by_name(field) {
        Ok(sampler @ Setting::Sampler(..)) => sampler.to().unwrap_or_default(),
        _ => Sampler2D::default(),
    }
}

/// The field of a filter's main input: the `sampler2D` called `source`, or else the first one.
pub(crate) fn main_field(values: &dyn Reflect) -> Option<&str> {
    let mut first = None;
    for field in (0..).map_while(|index| values.describe_at(index)).filter(|field| field.ty == Sampler2D::TYPE) {
        if field.ident == "source" {
            return Some(field.ident);
        }
        first = first.or(Some(field.ident));
    }
    first
}
