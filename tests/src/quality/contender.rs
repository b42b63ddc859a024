//! Running one way of antialiasing over a film.

use uniformly::{
    Format, Frame, Gpu, Result, Shader, Target, Values,
    glam::{UVec2, Vec2, Vec3},
};

use super::{EVENT, Film, Lens, Picture};

/// Added to a frame's id for its jitter. The sequences of the textbook's TAA, `Taa` and `Upscale` by 2 then start
/// together at the cut, so none is luckier than another in the frames after it.
const PHASE: u64 = 7168 - EVENT;

/// A filter that makes a picture from jittered frames.
pub trait TemporalFilter {
    /// The jitter that it wants for a frame, in input pixels.
    fn jitter_for(&self, id: u64, input: UVec2, output: UVec2) -> Vec2;

    /// Filters a frame. It must forget the frames before whenever the frame's history is not available.
    fn filter(&mut self, gpu: &mut Gpu, frame: Frame, lens: Lens, output: &Target) -> Result<()>;
}

/// A way to make a film's pictures. It keeps its shaders from one film to the next.
pub enum Contender {
    /// This many samples a pixel.
    Samples(usize),
    /// Draws `ratio` times smaller, and stretches that.
    Bilinear { ratio: f32, stretch: Box<Shader<Values>> },
    /// Draws `ratio` times smaller, and filters that.
    Temporal { ratio: f32, filter: Box<dyn TemporalFilter> },
}

impl Contender {
    /// See [`Bilinear`](Self::Bilinear).
    pub fn bilinear(ratio: f32) -> Self {
        let stretch = crate::shader(Values::new(), "uniform sampler2D small;", "texture(small, uv)");
        Self::Bilinear { ratio, stretch: Box::new(stretch) }
    }

    /// See [`Temporal`](Self::Temporal).
    pub fn temporal(ratio: f32, filter: impl TemporalFilter + 'static) -> Self {
        Self::Temporal { ratio, filter: Box::new(filter) }
    }

    /// The pictures of the frames `ids`, which must rise, with the film's exposure taken out again.
    pub fn pictures(&mut self, gpu: &mut Gpu, film: &mut dyn Film, ids: &[u64]) -> Vec<Picture> {
        let size = film.size();
        let smaller = |ratio: f32| (size.as_vec2() / ratio).round().as_uvec2();
        match self {
            Self::Samples(samples) => ids.iter().map(|&id| film.mean_of_samples(gpu, id, *samples)).collect(),
            Self::Bilinear { ratio, stretch } => {
                let stretched = |&id: &u64| {
                    ***stretch = Values::new().with("small", film.plain(gpu, id, smaller(*ratio)));
                    Picture { size, texels: crate::try_pixels(gpu, stretch, size).unwrap() }
                };
                ids.iter().map(stretched).collect()
            }
            Self::Temporal { ratio, filter } => filtered(gpu, film, filter.as_mut(), smaller(*ratio), ids),
        }
    }
}

fn filtered(
    gpu: &mut Gpu,
    film: &mut dyn Film,
    filter: &mut dyn TemporalFilter,
    input: UVec2,
    ids: &[u64],
) -> Vec<Picture> {
    let output = Target::new(gpu, film.size(), Format::Rgba32F).unwrap();
    let unexposed = Vec3::splat(film.exposure().recip()).extend(1.0);
    let mut pictures = Vec::new();
    for id in film.shot().frames() {
        let jitter = filter.jitter_for(id + PHASE, input, film.size());
        let frame = film.frame(gpu, id, input, jitter);
        filter.filter(gpu, frame, film.lens(), &output).unwrap();
        if ids.contains(&id) {
            let mut picture = Picture::read(gpu, &output);
            picture.texels.iter_mut().for_each(|texel| *texel *= unexposed);
            pictures.push(picture);
        }
    }
    pictures
}
