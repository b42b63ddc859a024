//! The draw behind `mix`, and the copy to an output that a pass cannot draw to itself.

use crate::{Error, Gpu, Result, Sampler2D, Shader, Target, Uniforms};

#[derive(Uniforms, Default)]
#[shader(fragment = "src/filters/chain/mix.frag")]
struct Mix {
    #[uniform(optional)]
    before: Sampler2D,
    after: Sampler2D,
    has_before: bool,
    amount: f32,
}

/// The shader is made on first need, as most chains never need it.
#[derive(Default)]
pub(super) struct Mixer(Option<Shader<Mix>>);

impl Mixer {
    pub fn copy(&mut self, gpu: &mut Gpu, picture: Sampler2D, output: &Target) -> Result<()> {
        if picture.size().is_none() {
            return Err(Error::Usage("the chain's input is unset, and it has no pass that is switched on".into()));
        }
        self.mix(gpu, Sampler2D::default(), picture, 1.0, output)
    }

    /// Both pictures are stretched to the output. An unset `before` is transparent.
    pub fn mix(
        &mut self,
        gpu: &mut Gpu,
        before: Sampler2D,
        after: Sampler2D,
        amount: f32,
        output: &Target,
    ) -> Result<()> {
        let shader = self.0.get_or_insert_default();
        **shader = Mix { has_before: before.size().is_some(), before, after, amount };
        let drawn = shader.draw(gpu, output);
        **shader = Mix::default();
        drawn
    }
}
