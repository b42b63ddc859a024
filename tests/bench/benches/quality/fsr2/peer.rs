//! FSR 2 behind the interface that the other temporal filters are measured through.

use uniformly::{
    Format, Frame, Gpu, Present, Result, Target,
    glam::{UVec2, Vec2},
};
use uniformly_tests::quality::{Lens, TemporalFilter};

use super::{Fsr2, Setup};
use crate::inputs::Inputs;

pub struct Peer {
    finds_exposure: bool,
    copy: Present,
    running: Option<Running>,
}

struct Running {
    filter: Fsr2,
    /// The frame's colour, depth and motion, as textures that can be lent. Floats keep every value as it was drawn.
    inputs: [Target; 3],
}

impl Peer {
    pub fn new(finds_exposure: bool) -> Self {
        Self { finds_exposure, copy: Present::default(), running: None }
    }
}

impl Running {
    fn new(gpu: &mut Gpu, setup: Setup) -> Result<Self> {
        let mut target = |format| Target::new(gpu, setup.input, format);
        let inputs = [target(Format::Rgba32F)?, target(Format::R32F)?, target(Format::Rg32F)?];
        Ok(Self { filter: Fsr2::with(gpu, setup)?, inputs })
    }
}

impl TemporalFilter for Peer {
    /// FSR 2's own sequence, of the length that it recommends.
    fn jitter_for(&self, id: u64, input: UVec2, output: UVec2) -> Vec2 {
        let mut jitter = Vec2::ZERO;
        // SAFETY: both functions only calculate, and the pointers are to two floats.
        unsafe {
            let phases = fsr_sys::GetJitterPhaseCount(input.x as i32, output.x as i32);
            fsr_sys::GetJitterOffset(&mut jitter.x, &mut jitter.y, id as i32, phases);
        }
        jitter
    }

    fn filter(&mut self, gpu: &mut Gpu, frame: Frame, lens: Lens, output: &Target) -> Result<()> {
        let input = frame.history.size();
        let setup = Setup { input, output: output.size(), lens, finds_exposure: self.finds_exposure };
        let Running { filter, inputs } = match &mut self.running {
            Some(running) if running.filter.setup == setup => running,
            running => running.insert(Running::new(gpu, setup)?),
        };
        let motion = frame.motion.expect("a film's frames have vectors");
        for (source, target) in [frame.color, frame.depth, motion].into_iter().zip(&*inputs) {
            self.copy.draw(gpu, source, target)?;
        }
        let [color, depth, motion] = inputs.each_ref().map(|target| target.output(0).unwrap().clone());
        filter.is_cut = !frame.history.available();
        filter.apply(&Inputs { color, depth, motion }, frame.jitter)?;
        self.copy.draw(gpu, filter.output.sampler(), output)?;
        filter.vulkan.finish()
    }
}
