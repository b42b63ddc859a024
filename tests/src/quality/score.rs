//! How close a method comes to the truth.

use uniformly::Gpu;

use super::{Clip, Method, Picture, Region, Regions, flicker, psnr, psnr_within};

/// One method on one clip.
pub struct Score {
    /// The scored frames.
    pub pictures: Vec<Picture>,
    /// The mean squared error of each.
    pub errors: Vec<f64>,
    /// For a shot that [moves the object](super::Shot::moves_object).
    pub ghosts: Option<Ghosts>,
}

/// The PSNR in each of the [`Regions`].
#[derive(Clone, Copy, Debug)]
pub struct Ghosts {
    pub around_object: f64,
    pub uncovered: f64,
    pub shadow: f64,
    pub shadow_trail: f64,
    pub lamp_trail: f64,
}

impl Score {
    /// Runs the method over the clip.
    pub fn new(gl: &mut Gpu, clip: &mut Clip, method: Method) -> Self {
        let pictures = method.pictures(gl, clip);
        let references: Vec<_> = clip.shot.scored().map(|id| clip.reference(gl, id)).collect();
        let errors = pictures.iter().zip(&references).map(|(picture, reference)| picture.error(reference)).collect();
        let ghosts = clip.shot.moves_object().then(|| {
            let regions: Vec<_> = clip.shot.scored().map(|id| clip.regions(gl, id)).collect();
            let within =
                |region: fn(&Regions) -> &Region| psnr_within(&pictures, &references, regions.iter().map(region));
            Ghosts {
                around_object: within(|regions| &regions.around_object),
                uncovered: within(|regions| &regions.uncovered),
                shadow: within(|regions| &regions.shadow),
                shadow_trail: within(|regions| &regions.shadow_trail),
                lamp_trail: within(|regions| &regions.lamp_trail),
            }
        });
        Self { pictures, errors, ghosts }
    }

    /// Of the whole picture, or around the object where only that moves.
    pub fn psnr(&self) -> f64 {
        self.ghosts.map_or(psnr(self.errors.iter().copied()), |ghosts| ghosts.around_object)
    }

    /// See [`flicker`]; for [`Shot::Still`](super::Shot::Still).
    pub fn flicker(&self) -> f64 {
        flicker(&self.pictures)
    }
}
