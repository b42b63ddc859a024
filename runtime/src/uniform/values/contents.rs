//! The contents of one value of [`Values`](super::Values), in the form that a draw reads.
//!
//! A [`Setting`] holds a vector as a list on the heap. [`Contents`] holds it as words, so that setting a vector
//! allocates nothing.

use crate::{
    resource::AnySampler,
    uniform::{
        Change, FieldVisitor, Form, Refusal, ResourceRef, Schema, Setting, Type, Uniform, Uniforms, Values, Visitor,
        reflect::write_elements,
    },
};

/// The words of the largest numeric type, a `mat4`.
const MOST_WORDS: usize = 16;

#[derive(Clone, Debug)]
pub(super) enum Contents {
    Numbers {
        words: [u32; MOST_WORDS],
        count: usize,
    },
    Sampler(AnySampler),
    Elements(Vec<Contents>),
    /// The fields of a struct. Only a copy of another struct's field has them.
    Members(Members),
    Absent,
}

impl Contents {
    /// A copy of a number, a sampler, or an array of those.
    pub fn of(value: &impl Uniform) -> Self {
        let mut contents = Self::Absent;
        value.visit(&mut contents);
        contents
    }

    /// Takes out the elements or the members, so that a new copy can use their memory.
    fn take_parts(&mut self) -> Vec<Self> {
        match std::mem::replace(self, Self::Absent) {
            Self::Elements(parts) | Self::Members(Members(parts)) => parts,
            _ => Vec::new(),
        }
    }

    /// Does what `Uniform::write` does, for contents that are declared with this type and form.
    pub fn write(&mut self, ty: &Type, form: &Form, change: Change) -> Result<(), Refusal> {
        let write_element = |item: &mut Self, element: &Type, change: Change| item.write(element, &Form::Plain, change);
        if let (Type::Array(element, _), Self::Elements(items)) = (ty, &mut *self)
            && !change.name.is_empty()
        {
            return write_elements(items, change, |item, change| write_element(item, element, change));
        }
        match (*ty, change.setting) {
            (_, Setting::None) => *self = Self::Absent,
            (Type::Sampler(ty), setting) => *self = Self::Sampler(setting.to_sampler(ty)?),
            (Type::Array(element, length), setting) => {
                let mut items = vec![Self::Absent; setting.to_elements(length)?.len()];
                write_elements(&mut items, change, |item, change| write_element(item, element, change))?;
                *self = Self::Elements(items);
            }
            (_, setting) => {
                let mut words = Vec::new();
                setting.push_words(ty, form, &mut words)?;
                self.numbers(&words);
            }
        }
        Ok(())
    }
}

/// Visiting a value replaces the contents with a copy of that value.
impl Visitor for Contents {
    fn numbers(&mut self, shown: &[u32]) {
        let count = shown.len().min(MOST_WORDS);
        let mut words = [0; MOST_WORDS];
        words[..count].copy_from_slice(&shown[..count]);
        *self = Self::Numbers { words, count };
    }

    fn elements<T: Uniform>(&mut self, items: &[T]) {
        let mut copies = self.take_parts();
        copies.resize(items.len(), Self::Absent);
        for (item, copy) in items.iter().zip(&mut copies) {
            item.visit(copy);
        }
        *self = Self::Elements(copies);
    }

    fn structure(&mut self, value: &impl Uniforms) {
        let mut members = Members(self.take_parts());
        value.visit_fields(&mut members);
        *self = Self::Members(members);
    }

    fn absent(&mut self) {
        *self = Self::Absent;
    }

    fn resource(&mut self, resource: ResourceRef) {
        match resource {
            ResourceRef::Sampler(sampler) => *self = Self::Sampler(sampler.clone()),
            // `Values::store` does not compile for a block, nor for a struct.
            ResourceRef::Block(_) | ResourceRef::Buffer(_) => {}
        }
    }
}

impl Uniform for Contents {
    // This type is a placeholder. Visitors take the real one from `Values::fields`.
    const TYPE: Type = Type::Struct(Values::SCHEMA);

    fn visit(&self, visitor: &mut impl Visitor) {
        match self {
            Self::Numbers { words, count } => visitor.numbers(&words[..*count]),
            Self::Sampler(sampler) => visitor.sampler(sampler),
            Self::Elements(items) => visitor.elements(items),
            Self::Members(members) => visitor.structure(members),
            Self::Absent => visitor.absent(),
        }
    }
}

/// A copy of each field of a struct.
#[derive(Clone, Debug)]
pub(super) struct Members(Vec<Contents>);

impl FieldVisitor for Members {
    fn field<T: Uniform>(&mut self, index: usize, value: &T) {
        self.0.resize(self.0.len().max(index + 1), Contents::Absent);
        value.visit(&mut self.0[index]);
    }
}

impl Uniforms for Members {
    // This schema is a placeholder, as the type of `Contents` is.
    const SCHEMA: &'static Schema = Values::SCHEMA;

    fn visit_fields(&self, visitor: &mut impl FieldVisitor) {
        for (index, member) in self.0.iter().enumerate() {
            visitor.field(index, member);
        }
    }
}
