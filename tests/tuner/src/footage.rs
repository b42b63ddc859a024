//! Generated scenes, drawn once and kept, so that trying a set of constants costs only the filter's time.

use uniformly::{
    Format, Frame, Gpu, Present, Sampler2D, Staged, Taa, Target, Upscale,
    glam::{UVec2, Vec3, uvec2},
};
use uniformly_tests::quality::{Clip, EVENT, Method, Picture, Scene, Shot};

use crate::{
    Result,
    filter::{Candidate, Variant},
    loss::{self, Term},
};

/// Both sides can be divided by each of [`RATIOS`].
const SIZE: UVec2 = uvec2(108, 60);
const BANDS_SIZE: UVec2 = uvec2(48, 48);

/// The ratios that `Upscale` is trained at, and the exposures. Their counts share no factor with that of [`ROUND`].
const RATIOS: [f32; 7] = [2.0, 1.5, 2.0, 3.0, 2.0, 1.2, 2.0];
const EXPOSURES: [f32; 4] = [1.0, 0.001, 0.1, 200.0];

/// The scenes of one round.
const ROUND: [(fn(u32) -> Scene, Shot); 15] = [
    (Scene::Generated, Shot::Still),
    (Scene::Generated, Shot::Pan),
    (Scene::Generated, Shot::Object),
    (Scene::Generated, Shot::Dolly),
    (Scene::Generated, Shot::FastPan),
    (Scene::Generated, Shot::Object),
    (Scene::Generated, Shot::Cut),
    (Scene::Generated, Shot::Light),
    (Scene::Generated, Shot::Chase),
    (Scene::Generated, Shot::Drift),
    (Scene::Generated, Shot::Pan),
    (Scene::Generated, Shot::Object),
    (Scene::Bands, Shot::Still),
    (Scene::Bands, Shot::Still),
    (Scene::Bands, Shot::Pan),
];

/// Its value is the first seed.
#[derive(Clone, Copy)]
pub enum Purpose {
    Training = 0,
    Reporting = 1_000_000,
}

/// One shot of one scene.
pub struct Footage {
    pub name: String,
    frames: Vec<Frame>,
    /// Where each frame is drawn, if it is scored. The others are drawn to `spare`.
    outputs: Vec<Option<Target>>,
    spare: Target,
    exposure: f32,
    pub last_reference: Picture,
    pub terms: Vec<Term>,
}

pub fn shoot(gpu: &mut Gpu, variant: Variant, purpose: Purpose, rounds: u32) -> Result<Vec<Footage>> {
    let mut copy = Present::default();
    let numbered = (0..rounds as usize * ROUND.len()).zip(ROUND.iter().cycle());
    let film = |(index, &(scene, shot)): (usize, &(fn(u32) -> Scene, Shot))| {
        let scene = scene(purpose as u32 + index as u32);
        let mut clip = Clip::new(scene, shot, if matches!(scene, Scene::Bands(_)) { BANDS_SIZE } else { SIZE });
        clip.exposure = EXPOSURES[index % EXPOSURES.len()];
        let ratio = if variant == Variant::Upscale { RATIOS[index % RATIOS.len()] } else { 1.0 };
        Footage::new(gpu, &mut copy, &mut clip, ratio, 61 * index as u64)
    };
    numbered.map(film).collect()
}

impl Footage {
    /// `phase` is where the jitter's sequence starts.
    fn new(gpu: &mut Gpu, copy: &mut Present, clip: &mut Clip, ratio: f32, phase: u64) -> Result<Self> {
        let input = (clip.size.as_vec2() / ratio).round().as_uvec2();
        let shot = clip.shot;
        let mut frames = Vec::new();
        let mut outputs = Vec::new();
        // What comes before a cut cannot change what comes after it.
        for id in shot.frames().filter(|&id| shot != Shot::Cut || id >= EVENT) {
            let jitter = if ratio == 1.0 {
                Taa::default().jitter(id + phase)
            } else {
                Upscale::default().jitter(id + phase, input, clip.size)
            };
            let drawn = clip.frame(gpu, id, input, jitter);
            let mut keep = |source: Sampler2D, format| -> Result<Sampler2D> {
                let target = Target::new(gpu, input, format)?;
                copy.draw(gpu, source, &target)?;
                Ok(target.sampler())
            };
            let [color, depth] = [keep(drawn.color, Format::Rgba16F)?, keep(drawn.depth, Format::R32F)?];
            let motion = keep(drawn.motion.ok_or("a clip's frames have vectors")?, Format::Rg16F)?;
            frames.push(Frame::new(&drawn.history, jitter, color, depth).motion(motion));
            let is_scored = shot.scored().any(|scored| scored == id);
            outputs.push(is_scored.then(|| Target::new(gpu, clip.size, Format::Rgba32F)).transpose()?);
        }
        let plain = if ratio == 1.0 { Method::Samples(1) } else { Method::Bilinear(ratio) }.pictures(gpu, clip);
        let last = shot.scored().last().ok_or("a shot scores some frame")?;
        Ok(Self {
            name: format!("{:?}-{shot:?}", clip.scene),
            frames,
            outputs,
            spare: Target::new(gpu, clip.size, Format::Rgba16F)?,
            exposure: clip.exposure,
            last_reference: (*clip.reference(gpu, last)).clone(),
            terms: loss::terms(gpu, clip, &plain),
        })
    }

    /// The scored frames, as the filter makes them.
    pub fn filtered(&self, gpu: &mut Gpu, filter: &mut Staged<Candidate>) -> Result<Vec<Picture>> {
        for (frame, output) in self.frames.iter().zip(&self.outputs) {
            filter.apply(gpu, frame, output.as_ref().unwrap_or(&self.spare))?;
        }
        let unexposed = Vec3::splat(self.exposure.recip()).extend(1.0);
        let read = |output: &Target| {
            let mut picture = Picture::read(gpu, output);
            picture.texels.iter_mut().for_each(|texel| *texel *= unexposed);
            picture
        };
        Ok(self.outputs.iter().flatten().map(read).collect())
    }
}
