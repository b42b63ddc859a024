//! The contents of one value of [`Values`](super::Values), in the form that a draw reads.
//!
//! A [`Setting`] holds a vector as a list on the heap. [`Contents`] holds it as words, so that setting a vector
//! allocates nothing.

use crate::{
    resource::AnySampler,
    uniform::{
        Change, Form, Refusal, ResourceRef, Setting, Type, Uniform, Uniforms, Values, Visitor, reflect::write_elements,
    },
};

/// The words of the largest numeric type, a `mat4`.
const MOST_WORDS: usize = 16;

#[derive(Clone, Debug)]
pub(super) enum Contents {
    Numbers { words: [u32; MOST_WORDS], count: usize },
    Sampler(AnySampler),
    Elements(Vec<Contents>),
    Absent,
}

impl Contents {
    /// A copy of a number, a sampler, or an array of those.
    pub fn of(value: &impl Uniform) -> Self {
        let mut contents = Self::Absent;
        value.visit(&mut contents);
        contents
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
        *self = Self::Elements(items.iter().map(Self::of).collect());
    }

    fn structure(&mut self, _: &impl Uniforms) {}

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
            Self::Absent => visitor.absent(),
        }
    }
}
