//! The shipped passes, with constants that can change between runs.

use std::path::Path;

use clap::ValueEnum;
use uniformly::{
    ChainContext, Gpu, Source, Stage, Staged, Target, Technique, Uniforms,
    glam::UVec2,
    temporal::{
        UpscaleSettings,
        tuning::{Accumulator, Tuning},
    },
};

use crate::{Result, constants::Constants};

/// A column of `tuning.glsl`.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Variant {
    Taa,
    Highest,
    Upscale,
}

#[derive(Uniforms)]
pub struct Candidate {
    #[uniform(skip)]
    tuning: Tuning,
    /// In the order of [`Constants::names`].
    #[uniform(skip)]
    pub values: Vec<f32>,
    /// The GLSL of each pass, from disk.
    #[uniform(skip)]
    shaders: Vec<Source>,
}

impl Candidate {
    pub fn new(runtime: &Path, variant: Variant, constants: &Constants) -> Result<Staged<Self>> {
        let tuning = match variant {
            Variant::Taa => Tuning::Same,
            Variant::Highest => Tuning::Halved,
            Variant::Upscale => Tuning::Enlarged,
        };
        let mut shaders = Vec::new();
        for shipped in Accumulator::default().sources() {
            let (_, name) = shipped.stages().next().ok_or("a pass has no stage")?;
            let mut source = Source::new().open(Stage::Fragment, runtime.join(name))?.define("TUNING", tuning as u32);
            let file = source.files().find(|(name, _)| name.ends_with("/tuning.glsl")).map(|(name, _)| name.to_owned());
            if let Some(file) = file {
                source = source.include(&file, constants.as_uniforms()?);
            }
            shaders.push(source);
        }
        Ok(Staged::new(Self { tuning, values: constants.values.clone(), shaders }))
    }
}

impl Technique for Candidate {
    type Passes = Option<Accumulator>;

    const READS_FRAME: bool = true;

    fn output_size(&self, _: UVec2, goal: UVec2) -> UVec2 {
        goal
    }

    fn run(
        &self,
        passes: &mut Self::Passes,
        gpu: &mut Gpu,
        context: &mut ChainContext,
        output: &Target,
    ) -> uniformly::Result<()> {
        let accumulator = passes.get_or_insert_with(|| Accumulator::with_sources(&self.shaders));
        accumulator.candidate.clone_from(&self.values);
        accumulator.draw(gpu, context, UpscaleSettings::default(), self.tuning, output)
    }
}
