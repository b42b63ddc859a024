//! Samplers and images as uniforms.

use crate::{
    resource::{
        Image, Sampler, SamplerType,
        marker::{Reads, Shape},
    },
    uniform::{Change, Refusal, Type, Uniform, Visitor},
};

macro_rules! impl_uniform {
    ($handle:ident) => {
        impl<S: Shape, R: Reads> Uniform for $handle<S, R> {
            const TYPE: Type = Type::Sampler(SamplerType(S::DIMENSION, R::SAMPLED));

            #[inline(always)]
            fn visit(&self, visitor: &mut impl Visitor) {
                visitor.sampler(&self.any);
            }

            fn blank() -> Option<Self> {
                Some(Self::default())
            }

            fn write(&mut self, change: Change) -> Result<(), Refusal> {
                self.any = change.setting.to_sampler(SamplerType(S::DIMENSION, R::SAMPLED))?;
                Ok(())
            }
        }
    };
}

impl_uniform!(Sampler);
impl_uniform!(Image);
