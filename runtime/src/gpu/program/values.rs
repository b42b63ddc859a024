//! The last scalar, vector or matrix of each uniform, in the order of the fields that feed them.
//!
//! A walk over the fields knows at compile time how many such values come before a field. So it finds the field's last upload at a
//! constant offset, and need not read the field's binding.

use super::Program;
use crate::{
    backend::{DirectUpload, UniformIndex},
    uniform::{LastSent, Numeric},
};

#[derive(Default)]
pub(crate) struct ValueState {
    /// Once `direct` leads to a staged value, that takes the place of these words.
    pub last_sent: LastSent,
    /// The quick way to send the next value. It leads nowhere until a steady walk has first needed it.
    pub direct: DirectUpload,
    /// It is `None` in a state that only holds the place of an inactive field.
    pub uniform: Option<UniformIndex>,
}

impl ValueState {
    /// [`DirectUpload::try_stage`], which also keeps the key right.
    #[inline(always)]
    pub fn try_stage(&mut self, numeric: Option<Numeric>, words: &[u32]) -> Option<bool> {
        let has_changed = self.direct.try_stage(numeric, words)?;
        if has_changed {
            self.last_sent.forget_key(words.len());
        }
        Some(has_changed)
    }

    /// The states of a new program that has this many uniforms.
    pub(super) fn of_uniforms(count: usize) -> Vec<Self> {
        (0..count).map(|index| Self { uniform: Some(UniformIndex(index)), ..Self::default() }).collect()
    }
}

impl Program {
    /// The last upload of a uniform that no field feeds.
    pub fn last_sent(&mut self, uniform: UniformIndex) -> &mut LastSent {
        &mut self.values[self.uniforms[uniform].position].last_sent
    }

    /// Moves the states of these uniforms to the front of [`values`](Self::values), in this order.
    ///
    /// No uniform may be listed twice. Unless another struct has used the program in between, nothing moves a second time.
    pub fn arrange_values(&mut self, order: &[Option<UniformIndex>]) {
        for (position, &uniform) in order.iter().enumerate() {
            if self.values.get(position).is_some_and(|value| value.uniform == uniform) {
                continue;
            }
            let found = match uniform {
                Some(uniform) => self.uniforms[uniform].position,
                None => self.placeholder_from(position),
            };
            self.values.swap(position, found);
            for position in [position, found] {
                if let Some(uniform) = self.values[position].uniform {
                    self.uniforms[uniform].position = position;
                }
            }
        }
    }

    /// The position of a state without a uniform, no earlier than `first`. One is added if there is none.
    fn placeholder_from(&mut self, first: usize) -> usize {
        let found = (first..self.values.len()).find(|&position| self.values[position].uniform.is_none());
        found.unwrap_or_else(|| {
            self.values.push(ValueState::default());
            self.values.len() - 1
        })
    }
}
