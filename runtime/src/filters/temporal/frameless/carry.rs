//! Moves the last picture to where this frame's camera sees it.

use glam::{DMat4, Mat4};

use super::{
    super::Reprojection,
    passes::{PICTURE_FORMATS, PICTURE_POINTS},
};
use crate::{
    chain::Frame,
    error::Result,
    gpu::{Gpu, Target},
    resource::Sampler2D,
    shader::{Scratch, Shader},
    uniform::Uniforms,
};

#[derive(Uniforms, Debug, Default)]
#[shader(fragment = "src/filters/temporal/frameless/carry.frag", allow_compute)]
struct Search {
    #[uniform(flatten)]
    frame: Reprojection,
    /// The matrix from the last frame's clip space to this frame's, minus the identity.
    forward_change: Mat4,
    colors: Sampler2D,
    points: Sampler2D,
}

#[derive(Debug, Default)]
pub struct Carry {
    search: Shader<Search>,
    carried: Scratch,
}

impl Carry {
    /// `past` as this frame's camera sees it, with holes where something has come into view.
    pub fn apply<'a>(&'a mut self, gpu: &mut Gpu, frame: &Frame, past: &'a Target) -> Result<&'a Target> {
        let backward_change = frame.history.camera_change();
        let camera_is_still = backward_change == Mat4::ZERO;
        if camera_is_still {
            return Ok(past);
        }
        let forward = (DMat4::IDENTITY + backward_change.as_dmat4()).inverse();
        *self.search = Search {
            frame: Reprojection::new(frame, true),
            forward_change: (forward - DMat4::IDENTITY).as_mat4(),
            colors: past.sampler(),
            points: past.output_sampler(PICTURE_POINTS),
        };
        let carried = self.carried.get(gpu, past.size(), PICTURE_FORMATS)?;
        self.search.draw(gpu, carried)?;
        Ok(carried)
    }
}
