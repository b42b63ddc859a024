//! A value without its Rust type.

use uniform_glsl::shown;

use super::{Change, Refusal, one_of, read};
use crate::{
    resource::{AnySampler, SamplerType},
    uniform::{Form, Numeric, Range, Scalar, Type, Uniform},
};

/// A value without its Rust type, as [`Reflect`](super::Reflect) reads and sets it.
///
/// Any uniform converts into one, and a string converts into a [`Variant`](Self::Variant).
#[derive(Clone, Debug, PartialEq)]
pub enum Setting {
    /// An `Option` that is `None`. One that is `Some` is its value.
    None,
    /// A `bool`.
    Bool(bool),
    /// An `int` or a `uint`. A `float` takes one too.
    Int(i64),
    /// A `float`. An `int` or a `uint` takes one that is whole.
    Float(f32),
    /// An enum, by the name of its variant. A `float` takes `NaN`, `Infinity` and `-Infinity`.
    Variant(String),
    /// A sampler.
    Sampler(SamplerType, AnySampler),
    /// The components of a vector, the columns of a matrix, or the elements of an array.
    List(Vec<Setting>),
    /// The fields of a struct or a block, by their names in Rust.
    Struct(Vec<(String, Setting)>),
}

/// The floats that have no digits, as text formats spell them.
const NAMED_FLOATS: [(&str, f32); 3] =
    [("NaN", f32::NAN), ("Infinity", f32::INFINITY), ("-Infinity", f32::NEG_INFINITY)];

impl Setting {
    /// The value as a `T`, if it is one.
    pub fn to<T: Uniform>(&self) -> Option<T> {
        let mut value = T::blank()?;
        value.write(Change::whole(self)).ok().map(|()| value)
    }

    /// A scalar, vector or matrix of a type chosen at run time, from its components, columns first.
    ///
    /// `None` if the count is wrong, or a component does not fit the type, as 0.5 does not fit an `int`.
    pub fn from_components(ty: Numeric, components: &[f64]) -> Option<Self> {
        let word = |&component: &f64| match ty.scalar {
            Scalar::Float => Some((component as f32).to_bits()),
            Scalar::Int => (f64::from(component as i32) == component).then_some((component as i32).cast_unsigned()),
            Scalar::Uint => (f64::from(component as u32) == component).then_some(component as u32),
            Scalar::Bool => (component == 0.0 || component == 1.0).then_some(component as u32),
        };
        let words = components.iter().map(word).collect::<Option<Vec<u32>>>()?;
        (words.len() == ty.words()).then(|| Self::of_words(ty, &Form::Plain, &words))
    }

    pub(crate) fn of<T: Uniform>(value: &T) -> Self {
        read::read(value, &T::TYPE, &T::FORM, "").unwrap_or(Self::None)
    }

    /// A value to start from, for a new element of a `Vec` or an `Option` that is switched on: zero or the nearest
    /// number in `range`, the identity, the first variant, or an unset sampler.
    ///
    /// An array of more than 2^20 elements gets an empty list, which it then refuses.
    pub fn initial(ty: &Type, form: &Form, range: Option<Range>) -> Self {
        match (ty, form.required()) {
            (_, Form::Enum([first, ..])) => Self::Variant(first.name.to_string()),
            (&Type::Numeric(numeric), _) => Self::of_components(numeric, |column, row| {
                let plain = f64::from(u8::from(numeric.columns > 1 && column == row));
                let number = range.map_or(plain, |Range { start, end, inclusive }| match plain.max(start) {
                    number if number < end => number,
                    _ if inclusive => end,
                    _ => (end - 1.0).max(start),
                });
                match numeric.scalar {
                    Scalar::Bool => Self::Bool(false),
                    Scalar::Int | Scalar::Uint => Self::Int(number.ceil() as i64),
                    Scalar::Float => Self::Float(number as f32),
                }
            }),
            (&Type::Sampler(ty), _) => Self::Sampler(ty, AnySampler::default()),
            (Type::Array(element, length), form) => {
                let length = length.filter(|&length| length <= uniform_glsl::limits::ELEMENTS).unwrap_or(0);
                Self::List(vec![Self::initial(element, form.element(), range); length])
            }
            (Type::Struct(schema) | Type::Block(schema, _), _) => {
                let fields = schema.fields.iter();
                Self::Struct(fields.map(|f| (f.ident.into(), Self::initial(&f.ty, &f.form, f.range))).collect())
            }
        }
    }

    #[cfg(feature = "serde")]
    pub(crate) fn name_of_float(float: f32) -> Option<&'static str> {
        NAMED_FLOATS
            .iter()
            .find(|(_, named)| *named == float || named.is_nan() && float.is_nan())
            .map(|(name, _)| *name)
    }

    pub(crate) fn of_words(numeric: Numeric, form: &Form, words: &[u32]) -> Self {
        if let Form::Enum(variants) = form
            && let Some(variant) = variants.iter().find(|variant| words == [variant.word])
        {
            return Self::Variant(variant.name.to_string());
        }
        Self::of_components(numeric, |column, row| {
            let word = words.get(column * usize::from(numeric.rows) + row).copied().unwrap_or(0);
            match numeric.scalar {
                Scalar::Bool => Self::Bool(word != 0),
                Scalar::Int => Self::Int(word.cast_signed().into()),
                Scalar::Uint => Self::Int(word.into()),
                Scalar::Float => Self::Float(f32::from_bits(word)),
            }
        })
    }

    fn of_components(numeric: Numeric, component: impl Fn(usize, usize) -> Self) -> Self {
        let list = |count: u8, part: &dyn Fn(usize) -> Self| match count {
            1 => part(0),
            _ => Self::List((0..count.into()).map(part).collect()),
        };
        list(numeric.columns, &|column| list(numeric.rows, &|row| component(column, row)))
    }

    /// Appends the words of a number, or of an array of them, in the order in which they are visited.
    pub(crate) fn push_words(&self, ty: &Type, form: &Form, words: &mut Vec<u32>) -> Result<(), Refusal> {
        let each = |items: &[Self], ty: &Type, words: &mut Vec<u32>| {
            let mut items = items.iter().enumerate();
            items.try_for_each(|(index, item)| item.push_words(ty, form.element(), words).map_err(|e| e.at(index)))
        };
        match (*ty, form, self) {
            (_, Form::Enum(variants), _) => {
                let named = |name: &str| matches!(self, Self::Variant(own) if own == name);
                let variant = variants.iter().find(|variant| named(&variant.name)).ok_or_else(|| {
                    self.is_not(&format!("one of {}", one_of(variants.iter().map(|variant| &*variant.name))))
                })?;
                words.push(variant.word);
            }
            (Type::Numeric(Numeric { scalar, columns: 1, rows: 1 }), ..) => words.push(self.word(scalar)?),
            (Type::Numeric(numeric @ Numeric { scalar, columns, rows }), ..) => {
                let (count, part, parts) =
                    if columns == 1 { (rows, 1, "components") } else { (columns, rows, "columns") };
                match self {
                    Self::List(items) if items.len() == usize::from(count) => {
                        each(items, &Type::Numeric(Numeric::vector(scalar, part.into())), words)?;
                    }
                    _ => return Err(self.is_not(&format!("a `{}`, as a list of {count} {parts}", numeric.glsl()))),
                }
            }
            (Type::Array(element, length), ..) => each(self.elements(length)?, element, words)?,
            _ => return Err(Refusal::new("cannot be set by name: its type is written by hand")),
        }
        Ok(())
    }

    fn word(&self, scalar: Scalar) -> Result<u32, Refusal> {
        let whole = match *self {
            Self::Int(int) => Some(int),
            // From 2^24 on, a float may be the rounding of another whole number.
            Self::Float(float) if float.fract() == 0.0 && float.abs() < 16_777_216.0 => Some(float as i64),
            _ => None,
        };
        let word = match (scalar, self) {
            (Scalar::Bool, &Self::Bool(flag)) => Some(flag.into()),
            (Scalar::Float, Self::Float(float)) => Some(float.to_bits()),
            (Scalar::Float, &Self::Int(int)) => Some((int as f32).to_bits()),
            (Scalar::Float, Self::Variant(name)) => {
                NAMED_FLOATS.iter().find(|(known, _)| known == name).map(|(_, float)| float.to_bits())
            }
            (Scalar::Int, _) => whole.and_then(|int| i32::try_from(int).ok()).map(i32::cast_unsigned),
            (Scalar::Uint, _) => whole.and_then(|int| u32::try_from(int).ok()),
            _ => None,
        };
        let article = if scalar == Scalar::Int { "an" } else { "a" };
        word.ok_or_else(|| self.is_not(&format!("{article} `{}`", Numeric::vector(scalar, 1).glsl())))
    }

    /// The elements, for an array of this length, or without one for a `Vec`.
    pub(crate) fn elements(&self, length: Option<usize>) -> Result<&[Self], Refusal> {
        match (self, length) {
            (Self::List(items), _) if length.is_none_or(|length| length == items.len()) => Ok(items),
            (_, Some(length)) => Err(self.is_not(&format!("a list of {length}"))),
            (_, None) => Err(self.is_not("a list")),
        }
    }

    pub(crate) fn sampler(&self, ty: SamplerType) -> Result<AnySampler, Refusal> {
        match self {
            Self::Sampler(own, sampler) if *own == ty => Ok(sampler.clone()),
            _ => Err(self.is_not(&format!("a `{}`", ty.glsl()))),
        }
    }

    pub(super) fn is_not(&self, wanted: &str) -> Refusal {
        let given = match self {
            Self::None => "none".into(),
            Self::Bool(flag) => flag.to_string(),
            Self::Int(int) => int.to_string(),
            Self::Float(float) => format!("{float:?}"),
            Self::Variant(name) => format!("\"{}\"", shown(name)),
            Self::Sampler(ty, _) => format!("a `{}`", ty.glsl()),
            Self::List(items) => format!("a list of {}", items.len()),
            Self::Struct(_) => "a struct".into(),
        };
        Refusal::new(format!("must be {wanted}, not {given}"))
    }
}

impl<T: Uniform> From<T> for Setting {
    fn from(value: T) -> Self {
        Self::of(&value)
    }
}

impl From<&str> for Setting {
    fn from(variant: &str) -> Self {
        Self::Variant(variant.to_owned())
    }
}
