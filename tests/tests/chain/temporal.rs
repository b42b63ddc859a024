//! Temporal filters as passes.

use uniformly::{
    Catalog, Chain, Convention, Denoise, Epoch, Format, Frame, FrameHistory, MotionBlur, Taa, Target, Upscale,
    glam::{Mat4, Vec3, Vec4},
    temporal::MotionBlurSettings,
};
use uniformly_tests::*;

use crate::rig::*;

#[test]
fn taa_in_a_chain_is_taa_applied_to_the_pass_before() {
    on_each_api(|gpu| {
        let rig = Rig::new(gpu);
        let (mut chain, _) = series(&[2.0]);
        let taa = chain.push(Taa::default());
        let last = chain.push(step(1.0));
        let mut before = step(2.0);
        let mut alone = Taa::default();
        chain[taa].max_samples = 8.0;
        alone.max_samples = 8.0;
        before.source = rig.input.sampler();
        assert_says(rig.try_draw(gpu, &mut chain).unwrap_err(), &["`Taa` (pass 2)", "`draw_frame`"]);

        let [between, expected] = [(); 2].map(|()| Target::new(gpu, SIZE, Format::Rgba16F).unwrap());
        let depth = picture(gpu, &[Vec4::splat(0.5); 32]).sampler();
        let mut history = FrameHistory::new(Convention::OPENGL);
        let epoch = Epoch::new();
        for id in 0..4 {
            history.capture(id, Mat4::IDENTITY, SIZE, epoch);
            let frame = Frame::new(&history, chain[taa].jitter(id), rig.input.sampler(), depth.clone());
            chain.draw_frame(gpu, &frame, &rig.output).unwrap();
            // In the `draw` above, alpha was coverage, so its results do not serve for a frame.
            assert_eq!(chain.stats().passes_run, if id == 0 { 3 } else { 2 }, "the first pass reads no frame");
            chain[last].lift.set_by(0.0);
            chain.draw_frame(gpu, &frame, &rig.output).unwrap();
            assert_eq!(chain.stats().passes_run, 1, "the frame is the same");

            before.draw(gpu, &between).unwrap();
            alone.apply(gpu, &Frame::new(&history, frame.jitter, between.sampler(), depth.clone()), &expected).unwrap();
            assert_same_picture("taa", SIZE, &rig.output.read(gpu).unwrap(), &expected.read(gpu).unwrap(), 1e-5);
        }
    });
}

#[test]
fn upscale_takes_the_size_of_the_chains_target() {
    on(uniformly::Gl::headless, |gpu| {
        let mut chain = Chain::new();
        let mut inner = Chain::new();
        let mut history = FrameHistory::new(Convention::OPENGL);
        inner.push(Upscale::default());
        chain.push(inner);
        chain.push(step(1.0));
        history.capture(0, Mat4::IDENTITY, SIZE, Epoch::new());
        let color = picture(gpu, &texels(0));
        let depth = picture(gpu, &[Vec4::splat(0.5); 32]);
        let frame = Frame::new(&history, Default::default(), color.sampler(), depth.sampler());
        let [output, expected] = [(); 2].map(|()| Target::new(gpu, SIZE * 2, Format::Rgba16F).unwrap());
        chain.draw_frame(gpu, &frame, &output).unwrap();
        Upscale::default().apply(gpu, &frame, &expected).unwrap();
        assert_same_picture("upscale", SIZE * 2, &output.read(gpu).unwrap(), &expected.read(gpu).unwrap(), 1e-3);
    });
}

#[test]
fn a_corrected_camera_is_a_change() {
    on(uniformly::Gl::headless, |gpu| {
        let rig = Rig::new(gpu);
        let mut chain = Chain::new();
        let mut history = FrameHistory::new(Convention::OPENGL);
        chain.push(MotionBlur::new(MotionBlurSettings { max_length: 0.5, ..Default::default() }));
        let depth = picture(gpu, &[Vec4::splat(0.5); 32]).sampler();
        let epoch = Epoch::new();
        let [_, still, moved] = [(0, 0.0), (1, 0.0), (1, 1.5)].map(|(id, x)| {
            history.capture(id, Mat4::from_translation(Vec3::X * x), SIZE, epoch);
            let frame = Frame::new(&history, Default::default(), rig.input.sampler(), depth.clone());
            chain.draw_frame(gpu, &frame, &rig.output).unwrap();
            rig.output.read(gpu).unwrap()
        });
        assert_ne!(still, moved);
    });
}

#[test]
fn a_temporal_pass_lets_go_of_the_pools_targets() {
    on(uniformly::Gl::headless, |gpu| {
        let rig = Rig::new(gpu);
        let mut history = FrameHistory::new(Convention::OPENGL);
        history.capture(0, Mat4::IDENTITY, SIZE, Epoch::new());
        let frame = Frame::new(&history, Default::default(), rig.input.sampler(), rig.input.sampler());
        // Each filter borrows these textures from the pool, and reads one more: the result of the pass before it.
        for (name, borrowed) in [("taa", 1), ("motion_blur", 3), ("denoise", 6)] {
            let mut chain = series(&[2.0]).0;
            chain.push_boxed(Catalog::shipped().make(name).unwrap());
            chain.draw_frame(gpu, &frame, &rig.output).unwrap();
            gpu.free_unused().unwrap();
            chain.free_targets();
            let calls = recorder::record(|| gpu.free_unused().unwrap());
            assert_eq!(calls.named("glDeleteTextures").count(), borrowed + 1, "{name}");
        }
    });
}

#[test]
fn temporal_passes_share_the_targets_that_they_need_within_a_frame() {
    on_each_api(|gpu| {
        let rig = Rig::new(gpu);
        let mut history = FrameHistory::new(Convention::OPENGL);
        history.capture(0, Mat4::IDENTITY, SIZE, Epoch::new());
        let frame = Frame::new(&history, Default::default(), rig.input.sampler(), rig.input.sampler());
        let mut chain = Chain::new();
        for _ in 0..3 {
            chain.push(Denoise::default());
            chain.draw_frame(gpu, &frame, &rig.output).unwrap();
            // Two targets have six half floats for each pixel, and one has eight for each block of 4x4 pixels.
            let halves = 2 * 6 * SIZE.element_product() + 8 * SIZE.map(|side| side.div_ceil(4)).element_product();
            assert_eq!(chain.stats().pooled_targets, 3);
            assert_eq!(chain.stats().pooled_bytes, 2 * halves as usize);
        }
    });
}
