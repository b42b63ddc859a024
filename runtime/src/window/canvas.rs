//! The target that stands for the screen, and its copy to the window.

use glam::UVec2;

use crate::{
    error::Result,
    gpu::{Attachments, Gpu, Target},
    resource::{Format, Sampler2D, Sampling},
    shader::Shader,
    uniform::Uniforms,
};

#[derive(Uniforms, Default)]
#[shader(fragment = "src/window/copy_to_window.frag")]
struct CopyToWindow {
    screen: Sampler2D,
}

pub(super) struct Canvas {
    target: Target,
    samples: u32,
    copy: Shader<CopyToWindow>,
}

impl Canvas {
    pub fn new(gpu: &mut Gpu, samples: u32) -> Result<Self> {
        let attachments = Attachments { colors: &[Format::Srgba8], depth: Some(Format::Depth24Stencil8), samples };
        let target = Target::with(gpu, UVec2::ZERO, attachments)?;
        let copy = Shader::new(CopyToWindow { screen: target.sampler_with(Sampling::NEAREST) });
        Ok(Self { target, samples, copy })
    }

    /// The target, at this size.
    pub fn fitted(&mut self, gpu: &mut Gpu, size: UVec2) -> Result<&Target> {
        self.renew_if_lost(gpu)?;
        self.target.resize(gpu, size)?;
        Ok(&self.target)
    }

    /// Whether the target has been lost since it was fitted, through `reset_after_loss`.
    pub fn is_lost(&self, gpu: &Gpu) -> bool {
        !self.target.belongs_to(gpu)
    }

    pub fn copy_to(&mut self, gpu: &mut Gpu, window: &Target) -> Result<()> {
        self.copy.draw(gpu, window)
    }

    fn renew_if_lost(&mut self, gpu: &mut Gpu) -> Result<()> {
        if self.is_lost(gpu) {
            *self = Self::new(gpu, self.samples)?;
        }
        Ok(())
    }
}
