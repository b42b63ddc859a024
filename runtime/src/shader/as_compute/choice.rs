//! Choosing, once for each context, whether its full-screen passes run as fragment or as compute shaders.
//!
//! Most GPUs run both on the same cores, and gain nothing. A data-centre card may have only a few cores for fragments.

use std::time::{Duration, Instant};

use glam::UVec2;

use crate::{
    backend::is_software,
    error::{Error, Result},
    gpu::{Gpu, Target},
    resource::{Format, Sampler2D},
    shader::Shader,
    source::Stage,
    uniform::Uniforms,
};

/// Compute must be this many times as fast in the probe. A lesser gain could be noise, or be lost to a copy.
const LEAST_GAIN: u32 = 2;

/// The probe draws this many pixels, `PROBE_DRAWS` times over, and takes the best of `PROBE_ROUNDS` such timings.
const PROBE_SIZE: UVec2 = UVec2::splat(512);
const PROBE_DRAWS: usize = 4;
const PROBE_ROUNDS: usize = 3;

/// NVIDIA's Hopper cards, which run fragment shaders on a few of their cores.
const HOPPER: [&str; 5] = ["H20", "H100", "H200", "H800", "GH200"];

#[derive(Uniforms)]
#[shader(fragment = "src/shader/as_compute/probe.frag")]
struct Probe {
    source: Sampler2D,
}

impl Gpu {
    /// The stage in which the shipped filters run, and any other pass that [allows compute](Shader::allow_compute).
    ///
    /// It is chosen when it is first needed, and never changes. Where the library may wait for the GPU, it links and times
    /// a small pass both ways. Elsewhere, as inside Vulkan's `record`, it goes by the device's name.
    pub fn pass_stage(&mut self) -> Stage {
        match self.context().map(|context| context.pass_stage) {
            Ok(Some(chosen)) => return chosen,
            Ok(None) => {}
            // The draw that asks will fail in the same way.
            Err(_) => return Stage::Fragment,
        }
        let name = self.name();
        // A software driver gains nothing, and would take long over the probe.
        let may_gain = self.has_compute_passes() && !is_software(&name);
        let gains = may_gain && self.uncounted(probe).map_or_else(|_| is_hopper(&name), Times::favour_compute);
        let stage = if gains { Stage::Compute } else { Stage::Fragment };
        self.set_pass_stage(Some(stage));
        stage
    }

    /// Fixes the [`pass_stage`](Self::pass_stage) as `Fragment` or `Compute`, with no probe. Call it before any filter draws.
    ///
    /// # Errors
    ///
    /// It fails if the device has no compute shaders, or if the other stage has been chosen already.
    pub fn force_pass_stage(&mut self, stage: Stage) -> Result<()> {
        if !matches!(stage, Stage::Fragment | Stage::Compute) {
            return Err(Error::Usage(format!("a pass runs in the stage `Fragment` or `Compute`, and not `{stage:?}`")));
        }
        if stage == Stage::Compute && !self.has_compute_passes() {
            let name = self.name();
            return Err(Error::Unsupported(format!("compute shaders need OpenGL 4.3 or GLES 3.1, and this is {name}")));
        }
        if let Some(chosen) = self.context()?.pass_stage.filter(|&chosen| chosen != stage) {
            let advice = "force a stage before the first filter draws";
            return Err(Error::Usage(format!("this context's passes already run in the stage `{chosen:?}`; {advice}")));
        }
        self.set_pass_stage(Some(stage));
        Ok(())
    }

    fn has_compute_passes(&self) -> bool {
        let limits = self.limits();
        limits.has_stage(Stage::Compute) && limits.images > 0
    }

    fn set_pass_stage(&self, stage: Option<Stage>) {
        if let Ok(mut context) = self.context() {
            context.pass_stage = stage;
        }
    }
}

fn is_hopper(name: &str) -> bool {
    name.contains("NVIDIA") && name.split(|c: char| !c.is_ascii_alphanumeric()).any(|word| HOPPER.contains(&word))
}

/// How long the probe took in each stage.
#[derive(Clone, Copy, Debug)]
struct Times {
    fragment: Duration,
    compute: Duration,
}

impl Times {
    fn favour_compute(self) -> bool {
        self.fragment > LEAST_GAIN * self.compute
    }
}

/// It fails where waiting for the GPU is not allowed.
fn probe(gpu: &mut Gpu) -> Result<Times> {
    wait(gpu)?;
    let source = Target::new(gpu, PROBE_SIZE, Format::Rgba16F)?;
    let target = Target::new(gpu, PROBE_SIZE, Format::Rgba16F)?;
    let mut shader = Shader::new(Probe { source: source.sampler() });
    let mut time = |gpu: &mut Gpu, as_compute: bool| -> Result<Duration> {
        shader.allow_compute(as_compute);
        let start = Instant::now();
        gpu.scope(|gpu| (0..PROBE_DRAWS).try_for_each(|_| shader.draw(gpu, &target)))?;
        wait(gpu)?;
        Ok(start.elapsed())
    };

    gpu.set_pass_stage(Some(Stage::Compute));
    let mut best = Times { fragment: Duration::MAX, compute: Duration::MAX };
    // The first round includes the links, and so is never the best.
    let timed = (0..PROBE_ROUNDS).try_for_each(|_| {
        best.fragment = best.fragment.min(time(gpu, false)?);
        best.compute = best.compute.min(time(gpu, true)?);
        Ok(())
    });
    gpu.set_pass_stage(None);
    timed.map(|()| best)
}

fn wait(gpu: &mut Gpu) -> Result<()> {
    gpu.fence()?.wait(gpu)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hopper_cards_are_known_by_the_names_that_their_drivers_give() {
        for name in ["NVIDIA H200/PCIe/SSE2, OpenGL 4.6.0 NVIDIA 580.178", "NVIDIA H100 80GB HBM3, Vulkan 1.4"] {
            assert!(is_hopper(name), "{name}");
        }
        for name in ["NVIDIA GeForce RTX 4090, Vulkan 1.4", "NVIDIA RTX A2000, Vulkan 1.3", "Mali H200, Vulkan 1.1"] {
            assert!(!is_hopper(name), "{name}");
        }
    }

    #[test]
    #[cfg(feature = "headless")]
    fn the_probe_runs_both_ways_and_leaves_the_choice_open() {
        let mut gl = crate::backend::gl::interop::Gl::headless().unwrap();
        let times = probe(&mut gl).unwrap();
        assert!(times.fragment < Duration::MAX && times.compute < Duration::MAX, "{times:?}");
        assert_eq!(gl.stats().draws as usize, 2 * PROBE_DRAWS * PROBE_ROUNDS);
        gl.force_pass_stage(Stage::Fragment).unwrap();
    }

    #[test]
    fn only_a_clear_gain_chooses_compute() {
        let times = |fragment, compute| Times {
            fragment: Duration::from_micros(fragment),
            compute: Duration::from_micros(compute),
        };
        assert!(times(1400, 150).favour_compute());
        assert!(!times(1400, 1100).favour_compute() && !times(900, 1400).favour_compute());
    }
}
