//! What a vertex is: a struct whose fields feed the attributes of a vertex stage.

use glam::{IVec2, IVec3, IVec4, Mat2, Mat3, Mat4, Quat, UVec2, UVec3, UVec4, Vec2, Vec3, Vec3A, Vec4};
use half::f16;

use super::{Numeric, Scalar};

/// A struct whose fields are vertex attributes. Derive it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a vertex",
    note = "put `#[derive(Vertex, Clone, Copy)]` on it, or wrap another crate's type in a struct that has that"
)]
pub trait Vertex: Copy + 'static {
    /// The struct's name.
    const NAME: &'static str;
    /// The description of the fields.
    const FIELDS: &'static [VertexField];

    /// Appends what [`Attribute::write`] gives for each field, in order.
    #[doc(hidden)]
    fn write(&self, bytes: &mut Vec<u8>);
}

/// A vertex without attributes, for a vertex stage that works from `gl_VertexID`.
impl Vertex for () {
    const NAME: &'static str = "()";
    const FIELDS: &'static [VertexField] = &[];

    fn write(&self, _: &mut Vec<u8>) {}
}

/// What `#[shader(attributes = ..)]` names: a [`Vertex`], or a tuple with one for each stream of a mesh.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a vertex, nor a tuple of vertices",
    note = "put `#[derive(Vertex, Clone, Copy)]` on it, or wrap another crate's type in a struct that has that"
)]
pub trait VertexStreams {
    /// The fields of each stream.
    const STREAMS: &'static [&'static [VertexField]];
}

#[diagnostic::do_not_recommend]
impl<V: Vertex> VertexStreams for V {
    const STREAMS: &'static [&'static [VertexField]] = &[V::FIELDS];
}

macro_rules! streams {
    ($(($($vertex:ident)*))*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($vertex: Vertex),*> VertexStreams for ($($vertex,)*) {
            const STREAMS: &'static [&'static [VertexField]] = &[$($vertex::FIELDS),*];
        }
    )*};
}

streams!((A B) (A B C) (A B C D) (A B C D E) (A B C D E F));

/// The description of one field of a [`Vertex`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct VertexField {
    /// The field's name in Rust.
    pub ident: &'static str,
    /// The attribute's name in GLSL.
    pub name: &'static str,
    /// Where the field is declared, as `file:line`.
    pub place: &'static str,
    /// How the field is stored.
    pub format: AttributeFormat,
}

impl VertexField {
    #[doc(hidden)]
    pub const fn new(ident: &'static str, name: &'static str, place: &'static str, format: AttributeFormat) -> Self {
        Self { ident, name, place, format }
    }
}

/// How each component of an attribute is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Component {
    /// An `f32`.
    F32,
    /// An `f16`, read as a `float`.
    F16,
    /// A `u8`, read as a `uint`.
    U8,
    /// A `u16`, read as a `uint`.
    U16,
    /// A `u32`.
    U32,
    /// An `i8`, read as an `int`.
    I8,
    /// An `i16`, read as an `int`.
    I16,
    /// An `i32`.
    I32,
    /// A `u8`, read as a `float` from 0 to 1.
    Unorm8,
    /// A `u16`, read as a `float` from 0 to 1.
    Unorm16,
    /// An `i8`, read as a `float` from -1 to 1.
    Snorm8,
    /// An `i16`, read as a `float` from -1 to 1.
    Snorm16,
}

impl Component {
    pub(crate) const fn bytes(self) -> usize {
        match self {
            Self::U8 | Self::I8 | Self::Unorm8 | Self::Snorm8 => 1,
            Self::F16 | Self::U16 | Self::I16 | Self::Unorm16 | Self::Snorm16 => 2,
            Self::F32 | Self::U32 | Self::I32 => 4,
        }
    }

    /// The kind of number that a shader reads.
    pub(crate) const fn scalar(self) -> Scalar {
        match self {
            Self::U8 | Self::U16 | Self::U32 => Scalar::Uint,
            Self::I8 | Self::I16 | Self::I32 => Scalar::Int,
            _ => Scalar::Float,
        }
    }
}

/// How an attribute is stored: a scalar, a vector or a matrix of one kind of [`Component`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AttributeFormat {
    pub(crate) component: Component,
    pub(crate) columns: u8,
    pub(crate) rows: u8,
}

impl AttributeFormat {
    const fn vector(component: Component, rows: u8) -> Self {
        Self { component, columns: 1, rows }
    }

    /// The same bytes, read as fractions. Only integers of 8 and 16 bits can be.
    pub const fn normalized(self) -> Option<Self> {
        let component = match self.component {
            Component::U8 => Component::Unorm8,
            Component::U16 => Component::Unorm16,
            Component::I8 => Component::Snorm8,
            Component::I16 => Component::Snorm16,
            _ => return None,
        };
        Some(Self { component, ..self })
    }

    /// The GLSL type that reads it.
    pub const fn numeric(self) -> Numeric {
        Numeric { scalar: self.component.scalar(), columns: self.columns, rows: self.rows }
    }

    /// The bytes of one column, which are padded to whole words. Some devices can fetch nothing else.
    pub(crate) const fn column_size(self) -> usize {
        (self.rows as usize * self.component.bytes()).next_multiple_of(4)
    }

    pub(crate) const fn size(self) -> usize {
        self.columns as usize * self.column_size()
    }
}

/// A type that a field of a [`Vertex`] may have.
///
/// To add your own, give it the `FORMAT` of a type that already works, and call that type's `write`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a vertex attribute",
    label = "GLSL has no such attribute",
    note = "use f32, f16, an integer of 8 to 32 bits, an array of 2 to 4 of those, or a glam vector or matrix",
    note = "or mark the field `#[vertex(skip)]`, or implement `schema::Attribute` for its type"
)]
pub trait Attribute {
    /// How it is stored.
    const FORMAT: AttributeFormat;

    /// Appends its components, columns first, and zeros up to a multiple of four bytes.
    fn write(&self, bytes: &mut Vec<u8>);
}

#[inline]
fn write_padded<T: bytemuck::Pod>(value: &T, bytes: &mut Vec<u8>) {
    let padding = size_of::<T>().next_multiple_of(4) - size_of::<T>();
    bytes.extend_from_slice(bytemuck::bytes_of(value));
    bytes.extend_from_slice(&[0; 3][..padding]);
}

/// Implements `Attribute` for types whose bytes are their components.
macro_rules! attributes {
    ($($ty:ty => $format:expr),* $(,)?) => {$(
        #[diagnostic::do_not_recommend]
        impl Attribute for $ty {
            const FORMAT: AttributeFormat = $format;

            #[inline]
            fn write(&self, bytes: &mut Vec<u8>) {
                write_padded(self, bytes);
            }
        }
    )*};
}

macro_rules! scalars_and_arrays {
    ($($ty:ty => $component:ident),*) => {$(
        attributes! {
            $ty => AttributeFormat::vector(Component::$component, 1),
            [$ty; 2] => AttributeFormat::vector(Component::$component, 2),
            [$ty; 3] => AttributeFormat::vector(Component::$component, 3),
            [$ty; 4] => AttributeFormat::vector(Component::$component, 4),
        }
    )*};
}

scalars_and_arrays!(f32 => F32, f16 => F16, u8 => U8, u16 => U16, u32 => U32, i8 => I8, i16 => I16, i32 => I32);

const fn square_matrix(side: u8) -> AttributeFormat {
    AttributeFormat { component: Component::F32, columns: side, rows: side }
}

attributes! {
    Vec2 => <[f32; 2]>::FORMAT, Vec3 => <[f32; 3]>::FORMAT, Vec4 => <[f32; 4]>::FORMAT, Quat => <[f32; 4]>::FORMAT,
    IVec2 => <[i32; 2]>::FORMAT, IVec3 => <[i32; 3]>::FORMAT, IVec4 => <[i32; 4]>::FORMAT,
    UVec2 => <[u32; 2]>::FORMAT, UVec3 => <[u32; 3]>::FORMAT, UVec4 => <[u32; 4]>::FORMAT,
    Mat2 => square_matrix(2), Mat3 => square_matrix(3), Mat4 => square_matrix(4),
}

#[diagnostic::do_not_recommend]
impl Attribute for Vec3A {
    const FORMAT: AttributeFormat = Vec3::FORMAT;

    #[inline]
    fn write(&self, bytes: &mut Vec<u8>) {
        write_padded(&self.to_array(), bytes);
    }
}

/// A matrix of any shape, as an array of its columns. `[Vec4; 3]` is a `mat3x4`.
macro_rules! matrices {
    ($($column:ty),*) => {$(
        attributes! {
            [$column; 2] => AttributeFormat { columns: 2, ..<$column>::FORMAT },
            [$column; 3] => AttributeFormat { columns: 3, ..<$column>::FORMAT },
            [$column; 4] => AttributeFormat { columns: 4, ..<$column>::FORMAT },
        }
    )*};
}

matrices!(Vec2, Vec3, Vec4, [f32; 2], [f32; 3], [f32; 4]);
