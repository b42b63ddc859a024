//! The temporal filters. `promises` holds what all of them must do; a new filter joins it through `FILTERS`.

mod antialiasing;
mod changing_frames;
mod conventions;
mod denoise;
mod memory;
mod motion_blur;
mod moving_wires;
mod no_dark_ring;
mod promises;
mod quality;
mod reactive_mask;
mod rig;
mod same_picture;
mod sharpness;
mod stage;
mod transparency;
mod true_coverage;

use uniformly::{Denoise, Frame, Gpu, MotionBlur, Result, Staged, Taa, TaaQuality, Target, Technique, Upscale};

type Apply = Box<dyn FnMut(&mut Gpu, &Frame, &Target) -> Result<()>>;

#[derive(Clone, Copy)]
struct Filter {
    name: &'static str,
    /// How many times wider its output is than its input.
    ratio: u32,
    new: fn() -> Apply,
}

const TAA: Filter = Filter { name: "taa", ratio: 1, new: || boxed(Taa::default()) };
const HIGHEST_TAA: Filter = Filter { name: "highest-taa", ratio: 1, new: || boxed(highest_taa()) };
const UPSCALE: Filter = Filter { name: "upscale", ratio: 2, new: || boxed(Upscale::default()) };
const SHARP_UPSCALE: Filter = Filter { name: "sharp-upscale", ratio: 2, new: || boxed(sharp_upscale(1.0)) };

const ANTIALIASING: [Filter; 3] = [TAA, HIGHEST_TAA, UPSCALE];
const FILTERS: &[Filter] = &[
    TAA,
    HIGHEST_TAA,
    UPSCALE,
    SHARP_UPSCALE,
    Filter { name: "motion-blur", ratio: 1, new: || boxed(MotionBlur::default()) },
    Filter { name: "denoise", ratio: 1, new: || boxed(Denoise::default()) },
];

fn highest_taa() -> Taa {
    let mut taa = Taa::default();
    taa.quality = TaaQuality::Highest;
    taa
}

fn sharp_upscale(sharpness: f32) -> Upscale {
    let mut upscale = Upscale::default();
    upscale.sharpness = sharpness;
    upscale
}

fn boxed<T: Technique + 'static>(mut filter: Staged<T>) -> Apply {
    Box::new(move |gpu, frame, output| filter.apply(gpu, frame, output))
}
