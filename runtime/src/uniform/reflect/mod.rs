//! Values by name: what presets, chains and inspectors are built on.
//!
//! A [`Field`] describes a value, and a [`Setting`] is a copy of one without its Rust type. `read` makes settings
//! through the same visit that uploads use, and `write` stores settings in a value.

mod held;
mod read;
mod rules;
mod setting;
mod text;
mod write;

use uniform_glsl::shown;

pub(crate) use held::Held;
use held::Words;
pub(super) use read::read;
#[cfg(feature = "serde")]
pub(crate) use rules::check_rules_with_changes;
pub use setting::Setting;
pub use write::{Change, Settable};
pub(crate) use write::{assign_fields, for_each_named_field, write_fields};
pub(crate) use write::{write_block, write_elements, write_numbers};

use super::{Field, Fingerprint, Form, Treatment, Type, Uniforms, treatment};
use crate::error::Error;

/// Describes, reads and sets the values of any [`Uniforms`] struct by name. Unlike `Uniforms`, it works as a `dyn`.
///
/// A name is written as in Rust: `radius`, `fog.color`, `lights[1].power`. Flattened structs and blocks are reached
/// through their fields too, and the empty name is the whole struct.
///
/// ```
/// use uniformly::{Reflect, Setting, Uniforms};
///
/// #[derive(Uniforms)]
/// struct Blur {
///     /// In pixels.
///     #[uniform(range = 0.0..=64.0)]
///     radius: f32,
/// }
///
/// let values: &mut dyn Reflect = &mut Blur { radius: 1.0 };
/// values.set_by_name("radius", 4.0.into())?;
/// assert!(values.set_by_name("radius", 100.0.into()).is_err());
/// assert_eq!(values.get_by_name("radius")?, Setting::Float(4.0));
/// assert_eq!(values.describe()[0].doc, "In pixels.");
/// # Ok::<(), uniformly::Error>(())
/// ```
pub trait Reflect {
    /// The name of the struct.
    fn struct_name(&self) -> &'static str;

    /// The description of the field at `index`. A nested struct's fields are in its [`Type`].
    fn describe_at(&self, index: usize) -> Option<Field<'_>>;

    /// The descriptions of all fields, in order.
    fn describe(&self) -> Vec<Field<'_>> {
        (0..).map_while(|index| self.describe_at(index)).collect()
    }

    /// A copy of the value of that name.
    ///
    /// # Errors
    ///
    /// Fails if no field has the name, an index is past the end, or the name leads through a `None`.
    fn get_by_name(&self, name: &str) -> Result<Setting, Refusal>;

    /// The type of the value of that name, even if the value is an `Option` that is `None`.
    fn type_by_name(&self, name: &str) -> Option<Type> {
        describe_by_name(self, name).map(|(ty, _)| ty)
    }

    /// Sets the value of that name. Of a struct, only the fields that `value` names are set.
    ///
    /// # Errors
    ///
    /// An unknown name, a wrong type, or a value that breaks a `range` or `check` is refused, and changes nothing.
    fn set_by_name(&mut self, name: &str, value: Setting) -> Result<(), Refusal>;

    /// Sets a number, a vector, a matrix, a `bool` or an enum from what a user types: `.5`, `1, 0, 0`, `true` or `Multiply`.
    ///
    /// One number stands for a whole vector, a matrix goes by columns, and an enum also takes its variant's number.
    ///
    /// # Errors
    ///
    /// Text that is not of the value's type is refused, and so is all that [`set_by_name`](Self::set_by_name) refuses.
    fn set_from_text(&mut self, name: &str, text: &str) -> Result<(), Refusal> {
        // This refuses an unknown name with a list of those that there are.
        self.get_by_name(name)?;
        let (ty, form) = describe_by_name(self, name).ok_or_else(|| Refusal::no_such_part(name))?;
        let setting = text::parse(ty, &form, text).map_err(|refusal| refusal.inside(name))?;
        self.set_by_name(name, setting)
    }

    /// Checks the `range` and `check` of every field but the samplers. Assigning to a field does not check them.
    ///
    /// # Errors
    ///
    /// [`Error::Value`] names the first field that breaks one.
    fn check_rules(&self) -> Result<(), Error>;

    /// Adds all the values to a fingerprint, with the contents of their textures and blocks.
    fn add_to(&self, fingerprint: &mut Fingerprint);

    /// Calls `each` with the name of each field that has `expects` or `converts_to`.
    #[doc(hidden)]
    fn visit_treatments(&self, _each: &mut dyn FnMut(&str, Treatment)) {}

    /// The description of a whole field.
    #[doc(hidden)]
    fn field_by_name(&self, _name: &str) -> Option<Field<'_>> {
        None
    }

    /// Sets a whole field that is one number, vector or matrix, and returns its old words. It allocates nothing.
    ///
    /// If the result is `None`, nothing has changed, and [`set_by_name`](Self::set_by_name) may still succeed.
    #[doc(hidden)]
    fn swap_words(&mut self, _name: &str, _new: &Words) -> Option<Words> {
        None
    }
}

impl<U: Uniforms> Reflect for U {
    fn struct_name(&self) -> &'static str {
        U::SCHEMA.name
    }

    fn describe_at(&self, index: usize) -> Option<Field<'_>> {
        self.field_at(index)
    }

    fn get_by_name(&self, name: &str) -> Result<Setting, Refusal> {
        read::read_fields(self, name)
    }

    fn type_by_name(&self, name: &str) -> Option<Type> {
        let (ident, rest) = split_field(name);
        let field = self.field_at(self.field_index(ident)?)?;
        Some(describe_part(field.ty, field.form, rest)?.0)
    }

    fn set_by_name(&mut self, name: &str, value: Setting) -> Result<(), Refusal> {
        write::set(self, name, &value)
    }

    fn check_rules(&self) -> Result<(), Error> {
        rules::check_rules(self, |_| false)
    }

    fn add_to(&self, fingerprint: &mut Fingerprint) {
        fingerprint.add_fields(self);
    }

    fn visit_treatments(&self, each: &mut dyn FnMut(&str, Treatment)) {
        treatment::visit_treatments(self, each);
    }

    fn field_by_name(&self, name: &str) -> Option<Field<'_>> {
        self.field_at(self.field_index(name)?)
    }

    fn swap_words(&mut self, name: &str, new: &Words) -> Option<Words> {
        held::swap_words(self, name, new)
    }
}

/// Why a value could not be read or set by name. The `?` operator converts it to an [`Error::Value`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{}` {reason}", shown(name))]
#[non_exhaustive]
pub struct Refusal {
    /// The whole name of the part that is at fault, such as `lights[1].power`.
    pub name: String,
    /// What is wrong, as the rest of a sentence that begins with the name.
    pub reason: String,
}

impl Refusal {
    /// A refusal with no name yet. Each caller on the way out prepends its part, so that success costs no text.
    pub(crate) fn new(reason: impl Into<String>) -> Self {
        Self { name: String::new(), reason: reason.into() }
    }

    /// Prepends the name of the field in which the refusal arose.
    pub(crate) fn inside(mut self, outer: &str) -> Self {
        let dot = if self.name.is_empty() || self.name.starts_with('[') { "" } else { "." };
        self.name = format!("{outer}{dot}{}", self.name);
        self
    }

    /// Prepends the index of the element in which the refusal arose.
    fn at_index(self, index: usize) -> Self {
        self.inside(&format!("[{index}]"))
    }

    fn no_such_part(rest: &str) -> Self {
        Self { name: rest.trim_start_matches('.').to_owned(), reason: "does not exist".into() }
    }
}

impl From<Refusal> for Error {
    fn from(Refusal { name, reason }: Refusal) -> Self {
        Self::Value { field: format!("`{}`", shown(&name)), reason }
    }
}

/// Splits `lights[1].power` into `lights` and `[1].power`.
fn split_field(name: &str) -> (&str, &str) {
    let name = name.strip_prefix('.').unwrap_or(name);
    name.split_at(name.find(['.', '[']).unwrap_or(name.len()))
}

/// Splits `[1].power` into 1 and `.power`.
fn split_index(name: &str, length: usize) -> Result<(usize, &str), Refusal> {
    let parts = name.strip_prefix('[').and_then(|name| name.split_once(']'));
    match parts.and_then(|(index, rest)| Some((index.parse().ok()?, rest))) {
        Some((index, rest)) if index < length => Ok((index, rest)),
        Some((index, _)) => Err(Refusal::new(format!("does not exist: the length is {length}")).at_index(index)),
        None => Err(Refusal::no_such_part(name)),
    }
}

/// The type and the form of what a name such as `lights[1].power` leads to among `values`.
fn describe_by_name<'a>(values: &'a (impl Reflect + ?Sized), name: &str) -> Option<(Type, Form<'a>)> {
    let (ident, rest) = split_field(name);
    let field = (0..).map_while(|index| values.describe_at(index)).find(|field| field.ident == ident)?;
    describe_part(field.ty, field.form, rest)
}

/// The type and the form that a name such as `[1].power` leads to inside a value that has `ty` and `form`.
fn describe_part<'a>(ty: Type, form: Form<'a>, name: &str) -> Option<(Type, Form<'a>)> {
    match ty {
        _ if name.is_empty() => Some((ty, form)),
        Type::Array(element, length) => {
            let (_, rest) = split_index(name, length.unwrap_or(usize::MAX)).ok()?;
            describe_part(*element, *form.element(), rest)
        }
        Type::Struct(schema) | Type::Block(schema, _) => {
            let (ident, rest) = split_field(name);
            let field = schema.fields.iter().find(|field| field.ident == ident)?;
            describe_part(field.ty, field.form, rest)
        }
        Type::Numeric(_) | Type::Sampler(_) => None,
    }
}

/// The index of the field that Rust calls `ident`.
fn find_field<U: Uniforms>(values: &U, ident: &str) -> Result<usize, Refusal> {
    values.field_index(ident).ok_or_else(|| {
        let known = one_of((0..).map_while(|index| Some(values.field_at(index)?.ident)));
        Refusal {
            name: ident.to_owned(),
            reason: format!("is not a field of `{}`, which has {known}", values.schema().name),
        }
    })
}

/// Lists names for a message. A long list is cut short.
pub(crate) fn one_of<'a>(mut names: impl Iterator<Item = &'a str>) -> String {
    const MOST_NAMES: usize = 32;
    all_of(names.by_ref().take(MOST_NAMES)) + if names.next().is_some() { " and more" } else { "" }
}

/// Lists names for a message, however many they are.
pub(crate) fn all_of<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let quoted: Vec<String> = names.map(|name| format!("`{}`", shown(name))).collect();
    if quoted.is_empty() { "none".into() } else { quoted.join(", ") }
}
