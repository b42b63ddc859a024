//! Shaders and temporal filters as passes.

use glam::UVec2;

use super::{ChainContext, ChainPass};
use crate::{
    error::Result,
    filters::temporal::{Technique, Temporal},
    gpu::{Gpu, Target},
    shader::{Coverage, Shader, color::main_field},
    source::Source,
    uniform::{Fingerprint, Reflect, Setting, Uniforms},
};

/// Its input goes to the `sampler2D` field called `source`, or else to its first. Without one it only generates.
impl<U: Uniforms + Send + 'static> ChainPass for Shader<U> {
    fn values(&self) -> &dyn Reflect {
        &**self
    }

    fn values_mut(&mut self) -> &mut dyn Reflect {
        &mut **self
    }

    fn run(&mut self, gpu: &mut Gpu, _: &mut ChainContext, output: &Target) -> Result<()> {
        self.draw_covering(gpu, output, Coverage::Whole)
    }

    fn input_field(&self) -> Option<&str> {
        main_field(&**self)
    }

    fn prepare(&mut self, gpu: &mut Gpu) -> Result<()> {
        self.catch_up(gpu)
    }

    fn fingerprint(&self, fingerprint: &mut Fingerprint) {
        self.add_to(fingerprint);
    }

    fn values_to_store(&self) -> Result<Setting> {
        self.check_source_links()?;
        self.values_of_next_draw()
    }

    fn glsl(&self) -> Option<&Source> {
        Some(self.source())
    }

    fn replace_glsl(&mut self, source: Source) {
        self.replace_source(source);
    }
}

/// Draw the chain with [`Chain::draw_frame`].
impl<T: Technique<Settings: Uniforms + Send> + Send + 'static> ChainPass for Temporal<T> {
    fn values(&self) -> &dyn Reflect {
        &**self
    }

    fn values_mut(&mut self) -> &mut dyn Reflect {
        &mut **self
    }

    fn run(&mut self, gpu: &mut Gpu, context: &mut ChainContext, output: &Target) -> Result<()> {
        self.apply(gpu, &context.frame()?, output)
    }

    fn output_size(&self, input: UVec2, goal: UVec2) -> UVec2 {
        if T::RESIZES { goal } else { input }
    }

    fn reads_frame(&self) -> bool {
        true
    }
}
