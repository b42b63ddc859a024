//! The description of a type.

use std::{borrow::Cow, fmt, sync::LazyLock};

use super::Layout;
use crate::resource::{Dimension, Sampled, SamplerType};

/// What each component of a number is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    /// `bool`, as a word that is 0 or 1.
    Bool,
    /// `int`
    Int,
    /// `uint`
    Uint,
    /// `float`
    Float,
}

/// A scalar, vector or matrix type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Numeric {
    pub(crate) scalar: Scalar,
    pub(crate) columns: u8,
    pub(crate) rows: u8,
}

impl Numeric {
    /// A vector of 2 to 4 components, or with 1 a scalar.
    pub const fn vector(scalar: Scalar, components: usize) -> Self {
        assert!(matches!(components, 1..=4), "a GLSL vector has at most 4 components");
        Self { scalar, columns: 1, rows: components as u8 }
    }

    /// A matrix of floats.
    pub const fn matrix(columns: usize, rows: usize) -> Self {
        assert!(matches!((columns, rows), (2..=4, 2..=4)), "a GLSL matrix has 2 to 4 columns and rows");
        Self { scalar: Scalar::Float, columns: columns as u8, rows: rows as u8 }
    }

    /// What each component is.
    pub const fn scalar(self) -> Scalar {
        self.scalar
    }

    /// How many columns it has: 1, but for a matrix.
    pub const fn columns(self) -> usize {
        self.columns as usize
    }

    /// How many components a column has.
    pub const fn rows(self) -> usize {
        self.rows as usize
    }

    /// How many 32-bit words one value has.
    pub const fn words(self) -> usize {
        self.columns as usize * self.rows as usize
    }

    /// Its name in GLSL.
    pub const fn glsl(self) -> &'static str {
        let by_rows = match (self.scalar, self.columns) {
            (Scalar::Bool, _) => ["bool", "bvec2", "bvec3", "bvec4"],
            (Scalar::Int, _) => ["int", "ivec2", "ivec3", "ivec4"],
            (Scalar::Uint, _) => ["uint", "uvec2", "uvec3", "uvec4"],
            (Scalar::Float, 1) => ["float", "vec2", "vec3", "vec4"],
            (Scalar::Float, 2) => ["", "mat2", "mat2x3", "mat2x4"],
            (Scalar::Float, 3) => ["", "mat3x2", "mat3", "mat3x4"],
            (Scalar::Float, _) => ["", "mat4x2", "mat4x3", "mat4"],
        };
        by_rows[self.rows as usize - 1]
    }

    /// The type that GLSL calls `name`.
    pub fn from_glsl(name: &str) -> Option<Self> {
        Self::all().find(|numeric| numeric.glsl() == name)
    }

    pub(crate) fn all() -> impl Iterator<Item = Self> {
        let scalars = [Scalar::Bool, Scalar::Int, Scalar::Uint, Scalar::Float];
        let vectors = scalars.into_iter().flat_map(|scalar| (1..=4).map(move |rows| Self::vector(scalar, rows)));
        let matrices = (2..=4).flat_map(|columns| (2..=4).map(move |rows| Self::matrix(columns, rows)));
        vectors.chain(matrices)
    }
}

/// A GLSL type, as a Rust type declares it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type {
    /// A scalar, vector or matrix.
    Numeric(Numeric),
    /// A sampler.
    Sampler(SamplerType),
    /// An array and its length. A `Vec` has none.
    Array(&'static Type, Option<usize>),
    /// A struct.
    Struct(&'static Schema),
    /// A uniform block (std140) or a storage block (std430).
    Block(&'static Schema, Layout),
}

impl Type {
    pub(crate) const fn can_have_range(&self) -> bool {
        matches!(self.innermost(), Self::Numeric(numeric) if !matches!(numeric.scalar, Scalar::Bool))
    }

    pub(crate) const fn can_be_color(&self) -> bool {
        matches!(self.innermost(), Self::Numeric(Numeric { scalar: Scalar::Float, columns: 1, rows: 3 | 4 }))
    }

    /// An array of this type, for one that is chosen at run time. `None` unless it is a number or a sampler.
    pub fn array(&self, length: Option<usize>) -> Option<Self> {
        Self::elements().iter().find(|element| *element == self).map(|element| Self::Array(element, length))
    }

    /// Every number and sampler, since an array's type points to its element's for good.
    pub(crate) fn elements() -> &'static [Self] {
        static ALL: LazyLock<Vec<Type>> = LazyLock::new(|| {
            let dimensions = [Dimension::D2, Dimension::D3, Dimension::Cube, Dimension::D2Array];
            let reads = [Sampled::Float, Sampled::Int, Sampled::Uint, Sampled::Shadow];
            let samplers = dimensions.into_iter().flat_map(|dimension| reads.map(|read| SamplerType(dimension, read)));
            Numeric::all().map(Type::Numeric).chain(samplers.map(Type::Sampler)).collect()
        });
        &ALL
    }

    /// The type inside all array dimensions.
    #[inline]
    pub const fn innermost(&self) -> &Self {
        match self {
            Self::Array(element, _) => element.innermost(),
            other => other,
        }
    }

    /// The GLSL name of the type inside all array dimensions.
    pub const fn glsl(&self) -> &'static str {
        match self {
            Self::Numeric(numeric) => numeric.glsl(),
            Self::Sampler(sampler) => sampler.glsl(),
            Self::Array(element, _) => element.glsl(),
            Self::Struct(schema) | Self::Block(schema, _) => schema.name,
        }
    }
}

/// What a Rust type is beyond its [`Type`], as far as editing it by name is concerned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form<'a> {
    /// Nothing more.
    Plain,
    /// An enum.
    Enum(&'a [Variant]),
    /// An `Option`.
    Option(&'a Form<'a>),
    /// An array or a `Vec`, with the form of its elements.
    Array(&'a Form<'a>),
}

impl<'a> Form<'a> {
    /// The form inside any `Option`.
    pub const fn required(&self) -> &Self {
        if let Self::Option(inner) = self { inner.required() } else { self }
    }

    /// The form of an array's elements.
    pub const fn element(&self) -> &'a Self {
        if let Self::Array(element) = self.required() { element } else { &Self::Plain }
    }
}

/// The description of one variant of an enum.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variant {
    /// Its name in Rust, or the one that a [`Declaration`](crate::reflect::Declaration) gave it.
    pub name: Cow<'static, str>,
    /// Its doc comment.
    pub doc: &'static str,
    /// The bits of the `int` or `uint` that it is sent as.
    pub word: u32,
}

/// The description of a derived struct.
#[derive(Debug, PartialEq)]
pub struct Schema {
    /// The struct's name.
    pub name: &'static str,
    /// Its fields, without the skipped ones.
    pub fields: &'static [Field<'static>],
    /// The uniforms that other code sets.
    pub external: &'static [&'static str],
}

/// The description of one field.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Field<'a> {
    /// Its name in Rust.
    pub ident: &'a str,
    /// Its name in GLSL.
    pub name: &'a str,
    /// Where it is declared, as `file:line`. Empty if it is not declared in Rust.
    pub place: &'a str,
    /// Its type.
    pub ty: Type,
    /// Whether it is an enum or an `Option`, or holds those.
    pub form: Form<'a>,
    /// What an inspector calls it. If this is empty, it goes by `ident`.
    pub label: &'a str,
    /// Its doc comment, as Markdown.
    pub doc: &'a str,
    /// The GLSL need not declare it, and a sampler may be unset.
    pub optional: bool,
    /// Its own fields stand in its place.
    pub flatten: bool,
    /// It is a colour. The value is not converted.
    pub color: bool,
    /// On Vulkan it travels as a push constant.
    pub push: bool,
    /// It has a `check` function.
    pub checked: bool,
    /// It has `expects` or `converts_to`.
    pub treats_color: bool,
    /// Where each of its components must lie.
    pub range: Option<Range>,
}

impl<'a> Field<'a> {
    /// A field without attributes.
    #[doc(hidden)]
    pub const fn new(ident: &'a str, name: &'a str, place: &'a str, ty: Type) -> Self {
        Self {
            ident,
            name,
            place,
            ty,
            form: Form::Plain,
            label: "",
            doc: "",
            optional: false,
            flatten: false,
            color: false,
            push: false,
            checked: false,
            treats_color: false,
            range: None,
        }
    }

    /// How a message names this field, or the part of it at `path`.
    pub(crate) fn label(&self, path: &str) -> String {
        let (ident, place) = (uniform_glsl::shown(self.ident), self.place);
        if place.is_empty() { format!("`{ident}{path}`") } else { format!("`{ident}{path}` ({place})") }
    }
}

/// The bounds of `range = a..=b`. A bound that was left out is infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    /// The least value.
    pub start: f64,
    /// The upper bound.
    pub end: f64,
    /// Whether `end` itself is allowed.
    pub inclusive: bool,
}

impl Range {
    pub(crate) const fn is_empty(&self) -> bool {
        !(self.start < self.end || self.inclusive && self.start == self.end)
    }
}

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A bound that is an f32 constant would otherwise print with the digits that widening it added.
        let short =
            |bound: f64| if f64::from(bound as f32) == bound { (bound as f32).to_string() } else { bound.to_string() };
        let start = if self.start.is_finite() { short(self.start) } else { String::new() };
        match (self.end.is_finite(), self.inclusive) {
            (false, _) => write!(f, "{start}.."),
            (true, false) => write!(f, "{start}..{}", short(self.end)),
            (true, true) => write!(f, "{start}..={}", short(self.end)),
        }
    }
}
