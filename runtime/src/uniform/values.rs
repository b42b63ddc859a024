//! Uniforms whose names are known only at run time.

use std::{borrow::Cow, collections::HashMap};

use super::{
    AnySampler, Change, Field, FieldVisitor, Form, Numeric, Place, Refusal, Schema, Setting, Type, Uniform, Uniforms,
    Visitor, reflect::write_elements, unique_id,
};

/// Uniforms whose names are known only at run time. They go through the same queue, hash and checks as a struct's.
///
/// ```
/// use uniformly::{Shader, Values, glam::vec2};
///
/// let glsl = "uniform float speed; uniform vec2 centre; out vec4 color;
///             void main() { color = vec4(centre, speed, 1.0); }";
/// let values = Values::new().with("speed", 1.0).with("centre", vec2(0.5, 0.5));
/// let mut shader = Shader::with_source(values, glsl);
/// shader.set("speed", 2.0);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Values {
    entries: Vec<Entry>,
    indices: HashMap<String, usize>,
    external: Vec<String>,
    revision: u64,
}

#[derive(Clone, Debug)]
struct Entry {
    name: String,
    value: Value,
    optional: bool,
}

impl Values {
    /// An empty set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds or replaces a value.
    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.set(name, value);
        self
    }

    /// Adds or replaces a value that the GLSL need not declare.
    pub fn with_optional(mut self, name: &str, value: impl Into<Value>) -> Self {
        let index = self.store(name, value.into());
        (self.entries[index].optional, self.revision) = (true, unique_id());
        self
    }

    /// Names a uniform that other code sets.
    pub fn with_external(mut self, name: &str) -> Self {
        self.external.push(name.to_owned());
        self.revision = unique_id();
        self
    }

    /// Adds or replaces a value.
    pub fn set(&mut self, name: &str, value: impl Into<Value>) {
        self.store(name, value.into());
    }

    /// The value of that name.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.indices.get(name).map(|&index| &self.entries[index].value)
    }

    /// Takes a value out of the set.
    pub fn remove(&mut self, name: &str) -> Option<Value> {
        let index = self.indices.remove(name)?;
        let removed = self.entries.swap_remove(index);
        if let Some(moved) = self.entries.get(index) {
            self.indices.insert(moved.name.clone(), index);
        }
        self.revision = unique_id();
        Some(removed.value)
    }

    /// Adds or replaces a value, and returns its index.
    pub(crate) fn store(&mut self, name: &str, value: Value) -> usize {
        if let Some(&index) = self.indices.get(name) {
            let old = std::mem::replace(&mut self.entries[index].value, value);
            if old.ty != self.entries[index].value.ty {
                self.revision = unique_id();
            }
            return index;
        }
        self.revision = unique_id();
        self.indices.insert(name.to_owned(), self.entries.len());
        self.entries.push(Entry { name: name.to_owned(), value, optional: false });
        self.entries.len() - 1
    }
}

impl Uniforms for Values {
    const SCHEMA: &'static Schema = &Schema { name: "Values", fields: &[], external: &[] };

    fn visit_fields(&self, visitor: &mut impl FieldVisitor) {
        self.entries.iter().enumerate().for_each(|(index, entry)| visitor.field(index, &entry.value.data));
    }

    fn visit_field(&self, index: usize, visitor: &mut impl FieldVisitor) {
        visitor.field(index, &self.entries[index].value.data);
    }

    fn fields(&self) -> Cow<'_, [Field<'_>]> {
        (0..).map_while(|index| self.field_at(index)).collect()
    }

    fn field_at(&self, index: usize) -> Option<Field<'_>> {
        let Entry { name, value, optional } = self.entries.get(index)?;
        let form = if matches!(value.data, Data::Absent) { Form::Option(&Form::Plain) } else { Form::Plain };
        Some(Field { optional: *optional, form, ..Field::new(name, name, "", value.ty) })
    }

    fn field_index(&self, ident: &str) -> Option<usize> {
        self.indices.get(ident).copied()
    }

    fn field_mut(&mut self, index: usize) -> Option<&mut dyn Place> {
        Some(&mut self.entries.get_mut(index)?.value)
    }

    fn external(&self) -> Cow<'_, [&str]> {
        self.external.iter().map(String::as_str).collect()
    }

    fn revision(&self) -> u64 {
        self.revision
    }
}

/// One value of [`Values`]: a scalar, vector, matrix or sampler, or an array or `Vec` of those.
#[derive(Clone, Debug)]
pub struct Value {
    ty: Type,
    data: Data,
}

#[derive(Clone, Debug)]
enum Data {
    Numbers([u32; 16], usize),
    Sampler(AnySampler),
    Elements(Vec<Data>),
    Absent,
}

impl Value {
    /// A scalar, vector or matrix of a type chosen at run time, from its components, columns first.
    ///
    /// `None` if the count is wrong, or a component does not fit the type, as 0.5 does not fit an `int`.
    pub fn from_components(ty: Numeric, components: &[f64]) -> Option<Self> {
        use super::Scalar::*;
        let mut words = [0; 16];
        for (word, &component) in words.iter_mut().zip(components) {
            let (bits, fits) = match ty.scalar {
                Float => ((component as f32).to_bits(), true),
                Int => ((component as i32).cast_unsigned(), f64::from(component as i32) == component),
                Uint => (component as u32, f64::from(component as u32) == component),
                Bool => (component as u32, component == 0.0 || component == 1.0),
            };
            *word = fits.then_some(bits)?;
        }
        (components.len() == ty.words())
            .then_some(Self { ty: Type::Numeric(ty), data: Data::Numbers(words, ty.words()) })
    }

    /// A value of a type chosen at run time that is `None`: GLSL's initializer, or else zero, or no texture.
    ///
    /// `None` for a struct or a block.
    pub fn absent(ty: Type) -> Option<Self> {
        matches!(ty.innermost(), Type::Numeric(_) | Type::Sampler(_)).then_some(Self { ty, data: Data::Absent })
    }

    /// Its GLSL type.
    pub fn ty(&self) -> Type {
        self.ty
    }
}

impl<T: Uniform> From<T> for Value {
    fn from(value: T) -> Self {
        const {
            let plain = matches!(T::TYPE.innermost(), Type::Numeric(_) | Type::Sampler(_));
            assert!(plain, "`Values` holds numbers, samplers and arrays; derive `Uniforms` to use a struct or a block");
        }
        Self { ty: T::TYPE, data: Data::of(&value) }
    }
}

/// Setting by name keeps the type.
impl Place for Value {
    fn assign_words(&mut self, _: &mut dyn Iterator<Item = u32>) -> Option<()> {
        None
    }

    fn take_change(&mut self, change: Change) -> Result<(), Refusal> {
        self.data.write_as(&self.ty, change)
    }
}

impl Data {
    fn write_as(&mut self, ty: &Type, change: Change) -> Result<(), Refusal> {
        *self = match (*ty, &mut *self, change.setting) {
            (Type::Array(element, _), Self::Elements(items), _) if !change.name.is_empty() => {
                return write_elements(items, change, |item, change| item.write_as(element, change));
            }
            (_, _, Setting::None) => Self::Absent,
            (Type::Sampler(ty), _, setting) => Self::Sampler(setting.sampler(ty)?),
            (Type::Array(element, length), _, setting) => {
                let mut items = vec![Self::Absent; setting.elements(length)?.len()];
                write_elements(&mut items, change, |item, change| item.write_as(element, change))?;
                Self::Elements(items)
            }
            (_, _, setting) => {
                let (mut words, mut data) = (Vec::new(), Self::Absent);
                setting.push_words(ty, &Form::Plain, &mut words)?;
                data.numbers(&words);
                data
            }
        };
        Ok(())
    }

    fn of(value: &impl Uniform) -> Self {
        let mut data = Self::Absent;
        value.visit(&mut data);
        data
    }
}

/// Records what it is shown.
impl Visitor for Data {
    fn numbers(&mut self, words: &[u32]) {
        *self = Self::Numbers(std::array::from_fn(|index| words.get(index).copied().unwrap_or(0)), words.len().min(16));
    }

    fn elements<T: Uniform>(&mut self, items: &[T]) {
        *self = Self::Elements(items.iter().map(Self::of).collect());
    }

    fn structure(&mut self, _: &impl Uniforms) {}

    fn sampler(&mut self, sampler: &AnySampler) {
        *self = Self::Sampler(sampler.clone());
    }
}

/// Plays the record back.
impl Uniform for Data {
    // Readers take types from `Values::fields`, so this one is never read.
    const TYPE: Type = Type::Struct(Values::SCHEMA);

    fn visit(&self, visitor: &mut impl Visitor) {
        match self {
            Self::Numbers(words, count) => visitor.numbers(&words[..*count]),
            Self::Sampler(sampler) => visitor.sampler(sampler),
            Self::Elements(items) => visitor.elements(items),
            Self::Absent => visitor.absent(),
        }
    }
}
