//! The contents of one value of [`Values`](super::Values), in the form that a draw reads.
//!
//! A [`Setting`] holds a vector as a list on the heap. This holds it as words, so setting one allocates nothing.

use crate::{
    resource::AnySampler,
    uniform::{Change, Form, Refusal, Setting, Type, Uniform, Uniforms, Values, Visitor, reflect::write_elements},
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
    pub fn of(value: &impl Uniform) -> Self {
        let mut contents = Self::Absent;
        value.visit(&mut contents);
        contents
    }

    pub fn write(&mut self, ty: &Type, form: &Form, change: Change) -> Result<(), Refusal> {
        let write_element = |item: &mut Self, element: &Type, change: Change| item.write(element, &Form::Plain, change);
        if let (Type::Array(element, _), Self::Elements(items)) = (ty, &mut *self)
            && !change.name.is_empty()
        {
            return write_elements(items, change, |item, change| write_element(item, element, change));
        }
        match (*ty, change.setting) {
            (_, Setting::None) => *self = Self::Absent,
            (Type::Sampler(ty), setting) => *self = Self::Sampler(setting.sampler(ty)?),
            (Type::Array(element, length), setting) => {
                let mut items = vec![Self::Absent; setting.elements(length)?.len()];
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

/// As a visitor, it records what it is shown.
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

    fn sampler(&mut self, sampler: &AnySampler) {
        *self = Self::Sampler(sampler.clone());
    }
}

/// As a uniform, it shows what it has recorded.
impl Uniform for Contents {
    // Readers take types from `Values::fields`, so this one is never read.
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
