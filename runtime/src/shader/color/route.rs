//! Which meaning a picture has before, inside and after a filter.

use crate::{
    resource::{Meaning, Sampler2D},
    uniform::{Reflect, Setting, Treatment, Uniform},
};

/// The meanings along the way of a filter's main input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Route {
    /// What the filter is given.
    pub given: Meaning,
    /// What its GLSL writes.
    pub written: Meaning,
    /// What the result is converted to for those who take its numbers as they are.
    pub result: Meaning,
    /// The filter only converts, and the picture is converted already.
    pub is_copy: bool,
}

impl Route {
    /// The route of a picture of the meaning `input` through the field of this name.
    pub fn through(values: &dyn Reflect, field: Option<&str>, input: Meaning) -> Self {
        let mut route = Self { given: input, written: input, result: input, is_copy: false };
        values.visit_treatments(&mut |name, treatment| match treatment {
            _ if field != Some(name) => {}
            Treatment::Expects(expected) if input.differs_from(expected) => {
                route.given = expected;
                route.written = expected;
            }
            Treatment::Expects(_) => {}
            Treatment::ConvertsTo(converted) => {
                route.written = converted;
                route.result = converted;
                route.is_copy = input.is_known() && input == converted;
            }
        });
        route
    }
}

/// A field whose picture has another meaning than it expects.
pub(super) struct Mismatch {
    pub field: String,
    pub picture: Sampler2D,
    pub expected: Meaning,
}

pub(super) fn mismatches(values: &dyn Reflect) -> Vec<Mismatch> {
    let mut found = Vec::new();
    values.visit_treatments(&mut |field, treatment| {
        let picture = picture_in(values, field);
        if let Treatment::Expects(expected) = treatment
            && picture.meaning().differs_from(expected)
        {
            found.push(Mismatch { field: field.to_owned(), picture, expected });
        }
    });
    found
}

/// What a `sampler2D` field holds. `None`, and any other field, give an unset sampler.
pub(crate) fn picture_in(values: &dyn Reflect, field: &str) -> Sampler2D {
    match values.get_by_name(field) {
        Ok(sampler @ Setting::Sampler(..)) => sampler.to().unwrap_or_default(),
        _ => Sampler2D::default(),
    }
}

/// The field of a shader's main input: the `sampler2D` called `source`, or else its first.
pub(crate) fn main_field(values: &dyn Reflect) -> Option<&str> {
    let pictures = (0..).map_while(|index| values.describe_at(index)).filter(|field| field.ty == Sampler2D::TYPE);
    pictures.map(|field| field.ident).min_by_key(|&ident| ident != "source")
}
