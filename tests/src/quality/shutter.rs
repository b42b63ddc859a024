//! A true shutter, and how close `MotionBlur` comes to it.

use std::rc::Rc;

use uniformly::{
    Format, Gpu, MotionBlur, Target, Texture, Values,
    glam::{Vec2, Vec4, vec2},
};

use super::{Clip, Picture, Trial};

/// One frame of a clip, as a camera would record it.
pub struct Exposure {
    id: u64,
    shutter_angle: f32,
    reference: Rc<Picture>,
}

impl Exposure {
    /// The mean, in linear light, of this many moments around the frame's time, each at its own place in the pixel.
    pub fn new(gl: &mut Gpu, clip: &mut Clip, id: u64, shutter_angle: f32, moments: u32) -> Self {
        let mut sums = [(); 2].map(|()| Target::new(gl, clip.size, Format::Rgba32F).unwrap());
        sums[0].clear(gl, Vec4::ZERO, 1.0).unwrap();
        let mut add = crate::shader(
            Values::new().with("share", 1.0 / moments as f32),
            "uniform sampler2D sum, moment; uniform float share;",
            "texelFetch(sum, ivec2(gl_FragCoord.xy), 0) + share * texelFetch(moment, ivec2(gl_FragCoord.xy), 0)",
        );
        for index in 0..moments {
            let time = id as f32 + ((index as f32 + 0.5) / moments as f32 - 0.5) * shutter_angle / 360.0;
            let jitter = (index as f32 * vec2(0.754_877_7, 0.569_840_3)).fract() - 0.5;
            add.set("moment", clip.render(gl, time, clip.size, jitter).color());
            add.set("sum", sums[0].sampler());
            add.draw(gl, &sums[1]).unwrap();
            sums.swap(0, 1);
        }
        Self { id, shutter_angle, reference: Rc::new(Picture::read(gl, &sums[0])) }
    }

    /// Blurs the frame as drawn with `samples` a pixel. Depth and motion have one sample, as they do in a renderer.
    pub fn blur(&self, gl: &mut Gpu, clip: &mut Clip, samples: usize, with_vectors: bool) -> Trial {
        let id = self.id;
        let size = clip.size;
        let input = clip.supersampled(gl, id as f32, samples);
        clip.frame(gl, id - 1, size, Vec2::ZERO);
        let mut frame = clip.frame(gl, id, size, Vec2::ZERO);
        frame.color = Texture::new(gl, size, Format::Rgba32F, bytemuck::cast_slice(&input.texels)).unwrap().sampler();
        frame.motion = frame.motion.filter(|_| with_vectors);

        let mut blur = MotionBlur::default();
        let output = Target::new(gl, size, Format::Rgba32F).unwrap();
        blur.shutter_angle = self.shutter_angle;
        blur.apply(gl, &frame, &output).unwrap();
        Trial { id, input, output: Picture::read(gl, &output), reference: self.reference.clone() }
    }
}
