//! The TAA that is measured against.

use uniformly::{
    ChainContext, Format, Gpu, PingPong, Present, Reprojection, Result, Sampler2D, Shader, Staged, Target, Technique,
    Uniforms,
};

/// TAA as tutorials teach it: bilinear history, a clip to one standard deviation of the 3x3, and a feedback of 0.9.
/// It has the motion of the nearest depth, and is meant for 16 phases of jitter.
pub type Textbook = Staged<TextbookSettings>;

#[derive(Uniforms, Default)]
pub struct TextbookSettings;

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

impl Technique for TextbookSettings {
    type Passes = TextbookPasses;

    const READS_FRAME: bool = true;

    fn run(
        &self,
        passes: &mut TextbookPasses,
        gpu: &mut Gpu,
        context: &mut ChainContext,
        output: &Target,
    ) -> Result<()> {
        let frame = &context.frame()?;
        let now = passes.frames.advance(gpu, &frame.history, output.size(), &[Format::Rgba16F], |gpu, now, past| {
            passes.blend.set_frame(Reprojection::new(frame, past.is_some()));
            passes.blend.set_color(frame.color.clone());
            passes.blend.set_past(past.map(Target::sampler));
            passes.blend.draw(gpu, now)
        })?;
        passes.present.draw(gpu, now.sampler(), output)
    }
}
