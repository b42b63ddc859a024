//! The ways of antialiasing that are compared.

use uniformly::{
    Format, Gpu, Staged, Taa, TaaQuality, Target, Technique, Upscale, Values,
    glam::{UVec2, Vec2},
    jitter,
};

use super::{Clip, EVENT, Picture, Textbook};

/// Added to a frame's id for its jitter. The sequences of the textbook's TAA, `Taa` and `Upscale` by 2 then start
/// together at the cut, so none is luckier than another in the frames after it.
const PHASE: u64 = 7168 - EVENT;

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
            Self::Textbook => "Textbook TAA".into(),
            Self::Taa => "Taa".into(),
            Self::TaaFromDepth => "Taa, depth alone".into(),
            Self::HighestTaa => "Taa, highest".into(),
            Self::Bilinear(ratio) => format!("Bilinear {ratio}x"),
            Self::Upscale(ratio) => format!("Upscale {ratio}x"),
        }
    }

    /// The frames of the clip that are scored.
    pub fn pictures(self, gl: &mut Gpu, clip: &mut Clip) -> Vec<Picture> {
        let size = clip.size;
        let smaller = |ratio: f32| (size.as_vec2() / ratio).round().as_uvec2();
        match self {
            Self::Samples(samples) => clip.shot.scored().map(|id| clip.supersampled(gl, id as f32, samples)).collect(),
            Self::Bilinear(ratio) => clip.shot.scored().map(|id| stretched(gl, clip, id, smaller(ratio))).collect(),
            Self::Textbook => filtered(gl, clip, Textbook::default(), size, true, |_, id| jitter(id, 16)),
            Self::Taa | Self::TaaFromDepth | Self::HighestTaa => {
                let mut taa = Taa::default();
                if self == Self::HighestTaa {
                    taa.quality = TaaQuality::Highest;
                }
                filtered(gl, clip, taa, size, self != Self::TaaFromDepth, Taa::jitter)
            }
            Self::Upscale(ratio) => {
                let input = smaller(ratio);
                filtered(gl, clip, Upscale::default(), input, true, |upscale, id| upscale.jitter(id, input, size))
            }
        }
    }
}

fn filtered<T: Technique>(
    gl: &mut Gpu,
    clip: &mut Clip,
    mut filter: Staged<T>,
    input: UVec2,
    with_vectors: bool,
    jitter: impl Fn(&Staged<T>, u64) -> Vec2,
) -> Vec<Picture> {
    let output = Target::new(gl, clip.size, Format::Rgba32F).unwrap();
    let shot = clip.shot;
    let run = |id| {
        let mut frame = clip.frame(gl, id, input, jitter(&filter, id + PHASE));
        frame.motion.take_if(|_| !with_vectors);
        filter.apply(gl, &frame, &output).unwrap();
        shot.scored().any(|scored| scored == id).then(|| Picture::read(gl, &output))
    };
    shot.frames().filter_map(run).collect()
}

fn stretched(gl: &mut Gpu, clip: &mut Clip, id: u64, input: UVec2) -> Picture {
    clip.texture_bias = (clip.size.y as f32 / input.y as f32).log2();
    let values = Values::new().with("small", clip.render(gl, id as f32, input, Vec2::ZERO).color());
    clip.texture_bias = 0.0;
    let mut stretch = crate::shader(values, "uniform sampler2D small;", "texture(small, uv)");
    Picture { size: clip.size, texels: crate::try_pixels(gl, &mut stretch, clip.size).unwrap() }
}
