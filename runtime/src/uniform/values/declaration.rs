//! What a value of [`Values`](super::Values) is, apart from its contents.

use std::ops::{Bound, RangeBounds};

use crate::uniform::{Field, Form, Numeric, Range, Refusal, Scalar, Type, Variant};

/// The type of a value of [`Values`](super::Values), with all that attributes would say of a struct's field.
///
/// ```
/// use uniformly::{Reflect, Uniform, Values, reflect::Declaration};
///
/// let mut values = Values::new();
/// values.declare("amount", Declaration::new(f32::TYPE).range(0.0..=2.0).label("Amount of grain"))?;
/// values.declare("shape", Declaration::new(i32::TYPE).variants([("Round", 0), ("Square", 4)]))?;
/// values.set_by_name("shape", "Square".into())?;
/// assert!(values.set_by_name("amount", 3.0.into()).is_err());
/// # Ok::<(), uniformly::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Declaration {
    ty: Type,
    range: Option<Range>,
    label: String,
    doc: String,
    variants: Vec<Variant>,
    is_color: bool,
    is_optional: bool,
}

impl Declaration {
    /// A number, a sampler, or an array of those.
    pub fn new(ty: Type) -> Self {
        Self {
            ty,
            range: None,
            label: String::new(),
            doc: String::new(),
            variants: Vec::new(),
            is_color: false,
            is_optional: false,
        }
    }

    /// Every component must lie in `range`, or setting it by name and drawing fail.
    pub fn range(self, range: impl RangeBounds<f64>) -> Self {
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(start) => start.next_up(),
            Bound::Unbounded => f64::NEG_INFINITY,
        };
        let end = match range.end_bound() {
            Bound::Included(&end) | Bound::Excluded(&end) => end,
            Bound::Unbounded => f64::INFINITY,
        };
        let inclusive = !matches!(range.end_bound(), Bound::Excluded(_));
        Self { range: Some(Range { start, end, inclusive }), ..self }
    }

    /// What an inspector calls the value, in place of its name.
    pub fn label(self, label: impl Into<String>) -> Self {
        Self { label: label.into(), ..self }
    }

    /// What a doc comment would say. An inspector shows it as the tooltip.
    pub fn doc(self, doc: impl Into<String>) -> Self {
        Self { doc: doc.into(), ..self }
    }

    /// Makes an `int` or a `uint` an enum, which is read and set by the names of these variants.
    pub fn variants<S: Into<String>>(self, variants: impl IntoIterator<Item = (S, i32)>) -> Self {
        let variant =
            |(name, number): (S, i32)| Variant { name: name.into().into(), doc: "", word: number.cast_unsigned() };
        Self { variants: variants.into_iter().map(variant).collect(), ..self }
    }

    /// Whether it is a colour: a `vec3` or a `vec4`. Nothing is converted.
    pub fn color(self, is_color: bool) -> Self {
        Self { is_color, ..self }
    }

    /// Whether the GLSL need not declare it, and a sampler may be unset.
    pub fn optional(self, is_optional: bool) -> Self {
        Self { is_optional, ..self }
    }

    pub(super) fn ty(&self) -> &Type {
        &self.ty
    }

    pub(super) fn is_optional(&self) -> bool {
        self.is_optional
    }

    pub(super) fn form(&self) -> Form<'_> {
        if self.variants.is_empty() { Form::Plain } else { Form::Enum(&self.variants) }
    }

    pub(super) fn as_field<'a>(&'a self, name: &'a str) -> Field<'a> {
        Field {
            form: self.form(),
            label: &self.label,
            doc: &self.doc,
            optional: self.is_optional,
            color: self.is_color,
            range: self.range,
            ..Field::new(name, name, "", self.ty)
        }
    }

    /// Makes the checks that `cargo build` makes of a field's attributes.
    pub(super) fn check(&self) -> Result<(), Refusal> {
        let element = self.ty.innermost();
        let is_whole_number =
            [Scalar::Int, Scalar::Uint].map(|scalar| Type::Numeric(Numeric::vector(scalar, 1))).contains(&self.ty);
        let fault = match self.range {
            _ if !matches!(element, Type::Numeric(_) | Type::Sampler(_)) => "must be a number, a sampler or an array",
            Some(_) if !element.can_have_range() => "holds no numbers, so it cannot have a range",
            Some(range) if range.is_empty() => "has an empty range",
            _ if self.is_color && !element.can_be_color() => "must be a `vec3` or a `vec4` to be a colour",
            _ if !self.variants.is_empty() && !is_whole_number => "must be an `int` or a `uint` to have variants",
            _ => return Ok(()),
        };
        Err(Refusal::new(fault))
    }
}
