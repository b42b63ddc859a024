//! The TAA that is measured against.

use uniformly::{
    Format, Frame, Gpu, PingPong, Present, Reprojection, Result, Sampler2D, Shader, Target, Technique, Temporal,
    Uniforms,
};

/// TAA as tutorials teach it: bilinear history, a clip to one standard deviation of the 3x3, and a feedback of 0.9.
/// It has the motion of the nearest depth, and is meant for 16 phases of jitter.
pub type Textbook = Temporal<TextbookPasses>;

#[derive(Uniforms, Default)]
#[shader(fragment = "src/quality/glsl/textbook.frag")]
struct Blend {
    #[uniform(flatten)]
    frame: Reprojection,
    color: Sampler2D,
    past: Option<Sampler2D>,
}

#[derive(Default)]
pub struct TextbookPasses {
    blend: Shader<Blend>,
    frames: PingPong,
    present: Present,
}

impl Technique for TextbookPasses {
    type Settings = ();

    fn draw(&mut self, gpu: &mut Gpu, _: &(), frame: &Frame, output: &Target) -> Result<()> {
        let now = self.frames.advance(gpu, &frame.history, output.size(), &[Format::Rgba16F], |gpu, now, past| {
            self.blend.set_frame(Reprojection::new(frame, past.is_some()));
            self.blend.set_color(frame.color.clone());
            self.blend.set_past(past.map(Target::sampler));
            self.blend.draw(gpu, now)
        })?;
        self.present.draw(gpu, now.sampler(), output)
    }
}
