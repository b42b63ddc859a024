//! A frame's pictures in the formats that a renderer would use.

use uniformly::{Format, Gpu, Present, Result, Sampler2D, Target, Texture};
use uniformly_tests::quality::Rendered;

#[derive(Clone)]
pub struct Inputs {
    pub color: Texture,
    pub depth: Texture,
    pub motion: Texture,
}

impl Inputs {
    pub fn of(gpu: &mut Gpu, rendered: &Rendered) -> Result<Self> {
        let mut convert = |source: Sampler2D, format| -> Result<Texture> {
            let target = Target::new(gpu, source.size().unwrap(), format)?;
            Present::default().draw(gpu, source, &target)?;
            Ok(target.output(0).unwrap().clone())
        };
        Ok(Self {
            color: convert(rendered.color(), Format::Rgba16F)?,
            depth: convert(rendered.depth(), Format::R32F)?,
            motion: convert(rendered.motion(), Format::Rg16F)?,
        })
    }
}
