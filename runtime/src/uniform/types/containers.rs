//! Arrays, `Vec` and `Option`.

use crate::uniform::{Type, Uniform, Visitor};

impl<T: Uniform, const N: usize> Uniform for [T; N] {
    const TYPE: Type = Type::Array(&T::TYPE, Some(N));

    #[inline(always)]
    fn visit(&self, visitor: &mut impl Visitor) {
        visitor.elements(self);
    }

    fn assign(&mut self, words: &mut dyn Iterator<Item = u32>) -> Option<()> {
        self.iter_mut().try_for_each(|item| item.assign(words))
    }
}

/// Feeds a GLSL array of any length that holds it. The elements past its end are zero.
impl<T: Uniform> Uniform for Vec<T> {
    const TYPE: Type = Type::Array(&T::TYPE, None);

    #[inline(always)]
    fn visit(&self, visitor: &mut impl Visitor) {
        visitor.elements(self);
    }

    fn assign(&mut self, words: &mut dyn Iterator<Item = u32>) -> Option<()> {
        self.iter_mut().try_for_each(|item| item.assign(words))
    }
}

/// `None` is the value that GLSL starts with: the uniform's initializer, or else zero, or no texture.
impl<T: Uniform> Uniform for Option<T> {
    const TYPE: Type = T::TYPE;

    #[inline(always)]
    fn visit(&self, visitor: &mut impl Visitor) {
        match self {
            Some(value) => value.visit(visitor),
            None => visitor.absent(),
        }
    }

    fn assign(&mut self, words: &mut dyn Iterator<Item = u32>) -> Option<()> {
        self.as_mut().map_or(Some(()), |value| value.assign(words))
    }
}
