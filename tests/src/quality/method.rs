//! The ways of antialiasing that are compared.

use uniformly::{
    Frame, Gpu, Result, Taa, TaaQuality, Target, Upscale,
    glam::{UVec2, Vec2},
    jitter,
};

use super::{Clip, Contender, Lens, Picture, TemporalFilter, Textbook};

/// A way to make a clip's pictures.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    /// This many samples a pixel; 1 is no antialiasing.
    Samples(usize),
    /// See [`Textbook`].
    Textbook,
    /// The default `Taa`.
    Taa,
    /// The same, without motion vectors.
    TaaFromDepth,
    /// `Taa` at its highest quality.
    HighestTaa,
    /// Drawn this many times smaller, with textures filtered to suit, and stretched.
    Bilinear(f32),
    /// The default `Upscale`, by this ratio.
    Upscale(f32),
}

impl Method {
    /// For a table.
    pub fn name(self) -> String {
        match self {
            Self::Samples(1) => "No antialiasing".into(),
            Self::Samples(samples) => format!("{samples}x supersampling"),
            Self::Textbook => "Textbook".into(),
            Self::Taa => "`Taa`".into(),
            Self::TaaFromDepth => "`Taa`, depth alone".into(),
            Self::HighestTaa => "`Taa`, highest".into(),
            Self::Bilinear(ratio) => format!("Bilinear {ratio}x"),
            Self::Upscale(ratio) => format!("`Upscale` {ratio}x"),
        }
    }

    /// The method, ready to run.
    pub fn contender(self) -> Contender {
        match self {
            Self::Samples(samples) => Contender::Samples(samples),
            Self::Textbook => Contender::temporal(1.0, Textbook::default()),
            Self::Taa => Contender::temporal(1.0, Taa::default()),
            Self::TaaFromDepth => Contender::temporal(1.0, WithoutVectors(Taa::default())),
            Self::HighestTaa => {
                let mut taa = Taa::default();
                taa.quality = TaaQuality::Highest;
                Contender::temporal(1.0, taa)
            }
            Self::Bilinear(ratio) => Contender::bilinear(ratio),
            Self::Upscale(ratio) => Contender::temporal(ratio, Upscale::default()),
        }
    }

    /// The frames of the clip that are scored.
    pub fn pictures(self, gl: &mut Gpu, clip: &mut Clip) -> Vec<Picture> {
        let scored: Vec<_> = clip.shot.scored().collect();
        self.contender().pictures(gl, clip, &scored)
    }
}

impl TemporalFilter for Textbook {
    fn jitter_for(&self, id: u64, _: UVec2, _: UVec2) -> Vec2 {
        jitter(id, 16)
    }

    fn filter(&mut self, gpu: &mut Gpu, frame: Frame, _: Lens, output: &Target) -> Result<()> {
        self.apply(gpu, &frame, output)
    }
}

impl TemporalFilter for Taa {
    fn jitter_for(&self, id: u64, _: UVec2, _: UVec2) -> Vec2 {
        self.jitter(id)
    }

    fn filter(&mut self, gpu: &mut Gpu, frame: Frame, _: Lens, output: &Target) -> Result<()> {
        self.apply(gpu, &frame, output)
    }
}

impl TemporalFilter for Upscale {
    fn jitter_for(&self, id: u64, input: UVec2, output: UVec2) -> Vec2 {
        self.jitter(id, input, output)
    }

    fn filter(&mut self, gpu: &mut Gpu, frame: Frame, _: Lens, output: &Target) -> Result<()> {
        self.apply(gpu, &frame, output)
    }
}

struct WithoutVectors(Taa);

impl TemporalFilter for WithoutVectors {
    fn jitter_for(&self, id: u64, _: UVec2, _: UVec2) -> Vec2 {
        self.0.jitter(id)
    }

    fn filter(&mut self, gpu: &mut Gpu, mut frame: Frame, _: Lens, output: &Target) -> Result<()> {
        frame.motion = None;
        self.0.apply(gpu, &frame, output)
    }
}
