//! Temporal filters as passes.

use uniformly::{
    Catalog, Chain, Convention, Epoch, Format, Frame, FrameHistory, MotionBlur, Taa, Target, Upscale,
    glam::{Mat4, Vec3, Vec4},
    temporal::MotionBlurSettings,
};
use uniformly_tests::*;

use crate::rig::*;

#[test]
fn taa_in_a_chain_is_taa_applied_to_the_pass_before() {
    on_each_api(|gpu| {
        let (rig, (mut chain, _)) = (Rig::new(gpu), series(&[2.0]));
        let (taa, last) = (chain.push(Taa::default()), chain.push(step(1.0)));
        let (mut before, mut alone) = (step(2.0), Taa::default());
        (chain[taa].max_samples, alone.max_samples, before.source) = (8.0, 8.0, rig.input.sampler());
        assert_says(rig.try_draw(gpu, &mut chain).unwrap_err(), &["`Taa` (pass 2)", "`draw_frame`"]);

        let [between, expected] = [(); 2].map(|()| Target::new(gpu, SIZE, Format::Rgba16F).unwrap());
        let depth = picture(gpu, &[Vec4::splat(0.5); 32]).sampler();
        let (mut history, epoch) = (FrameHistory::new(Convention::OPENGL), Epoch::new());
        for id in 0..4 {
            history.capture(id, Mat4::IDENTITY, SIZE, epoch);
            let frame = Frame::new(&history, chain[taa].jitter(id), rig.input.sampler(), depth.clone());
            chain.draw_frame(gpu, &frame, &rig.output).unwrap();
            assert_eq!(chain.stats().passes_run, 2, "the first pass reads no frame");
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
        let (mut chain, mut inner, mut history) = (Chain::new(), Chain::new(), FrameHistory::new(Convention::OPENGL));
        inner.push(Upscale::default());
        chain.push(inner);
        chain.push(step(1.0));
        history.capture(0, Mat4::IDENTITY, SIZE, Epoch::new());
        let (color, depth) = (picture(gpu, &texels(0)), picture(gpu, &[Vec4::splat(0.5); 32]));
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
        let (rig, mut chain, mut history) = (Rig::new(gpu), Chain::new(), FrameHistory::new(Convention::OPENGL));
        chain.push(MotionBlur::new(MotionBlurSettings { max_length: 0.5, ..Default::default() }));
        let (depth, epoch) = (picture(gpu, &[Vec4::splat(0.5); 32]).sampler(), Epoch::new());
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
fn a_temporal_pass_lets_go_of_the_pools_target() {
    on(uniformly::Gl::headless, |gpu| {
        let (rig, mut history) = (Rig::new(gpu), FrameHistory::new(Convention::OPENGL));
        history.capture(0, Mat4::IDENTITY, SIZE, Epoch::new());
        let frame = Frame::new(&history, Default::default(), rig.input.sampler(), rig.input.sampler());
        for name in ["taa", "motion_blur", "denoise"] {
            let mut chain = series(&[2.0]).0;
            chain.push_boxed(Catalog::shipped().make(name).unwrap());
            chain.draw_frame(gpu, &frame, &rig.output).unwrap();
            gpu.free_unused().unwrap();
            chain.free_targets();
            let calls = recorder::record(|| gpu.free_unused().unwrap());
            assert_eq!(calls.named("glDeleteTextures").count(), 1, "{name}");
        }
    });
}
