//! The built-in [`Uniform`](super::Uniform) types, with one file for each family.

mod containers;
pub(super) mod matrix;
#[cfg(feature = "mint")]
mod mint;
mod numbers;
mod sampler;

/// Implements `Uniform` for `$ty` by converting it `$to` and `$from` the type `$known`, which already implements it.
macro_rules! uniform_as {
    ($ty:ty => $known:ty, $to:expr, $from:expr) => {
        impl $crate::uniform::Uniform for $ty {
            const TYPE: $crate::uniform::Type = <$known as $crate::uniform::Uniform>::TYPE;

            #[inline(always)]
            fn visit(&self, visitor: &mut impl $crate::uniform::Visitor) {
                let to: fn(Self) -> $known = $to;
                $crate::uniform::Uniform::visit(&to(*self), visitor);
            }

            fn assign(&mut self, words: &mut dyn Iterator<Item = u32>) -> Option<()> {
                let from: fn($known) -> Self = $from;
                let mut known = <$known>::default();
                $crate::uniform::Uniform::assign(&mut known, words)?;
                *self = from(known);
                Some(())
            }

            fn blank() -> Option<Self> {
                Some(($from as fn($known) -> Self)(<$known>::default()))
            }
        }
    };
    ($($ty:ty => $known:ty),*) => { $(uniform_as!($ty => $known, Into::into, Into::into);)* };
}
use uniform_as;

/// Implements the methods of `Uniform` for a type whose bytes are exactly its words, in order and without padding.
macro_rules! stored_as_words {
    () => {
        #[inline(always)]
        fn visit(&self, visitor: &mut impl $crate::uniform::Visitor) {
            visitor.numbers(bytemuck::cast_slice(std::slice::from_ref(self)));
        }

        fn assign(&mut self, words: &mut dyn Iterator<Item = u32>) -> Option<()> {
            let own_words: &mut [u32] = bytemuck::cast_slice_mut(std::slice::from_mut(self));
            for word in own_words {
                *word = words.next()?;
            }
            Some(())
        }

        fn blank() -> Option<Self> {
            Some(Self::default())
        }

        #[inline(always)]
        fn as_words(items: &[Self]) -> Option<&[u32]> {
            Some(bytemuck::cast_slice(items))
        }
    };
}
use stored_as_words;
