//! Shaders, temporal filters and chains as passes.

use glam::UVec2;

use super::{Chain, ChainContext, ChainPass};
use crate::{
    Fingerprint, Gpu, Reflect, Result, Setting, Shader, Source, Target, Technique, Temporal, Uniforms,
    shader::{
        Coverage,
        color::{Workspace, main_field},
    },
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

/// A chain has no values of its own.
mod no_values {
    #[derive(crate::Uniforms)]
    pub struct Chain;
}

/// It shares the pool and the memory limit of the chain around it.
impl ChainPass for Chain {
    fn values(&self) -> &dyn Reflect {
        &no_values::Chain
    }

    fn values_mut(&mut self) -> &mut dyn Reflect {
        // A box of nothing allocates nothing.
        Box::leak(Box::new(no_values::Chain))
    }

    fn run(&mut self, gpu: &mut Gpu, context: &mut ChainContext, output: &Target) -> Result<()> {
        self.workspace = Workspace::default();
        self.run_graph(gpu, context, output)
    }

    fn output_size(&self, input: UVec2, goal: UVec2) -> UVec2 {
        self.measure(input, goal)
    }

    fn prepare(&mut self, gpu: &mut Gpu) -> Result<()> {
        self.mark_live();
        for (index, (slot, state)) in self.slots.iter_mut().zip(&self.states).enumerate() {
            if state.is_live.get() {
                let prepared = slot.check_mix().and_then(|()| slot.pass_mut().prepare(gpu));
                prepared.map_err(|cause| slot.failed(index, cause))?;
            }
        }
        Ok(())
    }

    fn fingerprint(&self, fingerprint: &mut Fingerprint) {
        self.mark_live();
        if !self.skips {
            fingerprint.add_unknown();
        }
        fingerprint.add((&self.links, self.last_source()));
        for (index, slot) in self.live_slots() {
            fingerprint.add(index);
            slot.add_to(fingerprint);
        }
    }

    fn reads_frame(&self) -> bool {
        self.mark_live();
        self.live_slots().any(|(_, slot)| slot.pass().reads_frame())
    }
}
