//! A chain measures the GPU's time for each of its draws.

use std::time::{Duration, Instant};

use uniformly::{
    Chain, Format, Gl, Gpu, Sampler2D, Shader, Target, Values,
    chain::PassId,
    glam::{UVec2, Vec3},
};
use uniformly_tests::*;

use crate::rig::{Rig, per_pixel, step, tint};

/// Draws, lets the GPU finish, and draws again to take the times in. Returns the passes of each.
fn timed_passes(gpu: &mut Gpu, chain: &mut Chain, input: &Sampler2D, output: &Target) -> Vec<Vec<PassId>> {
    chain.draw(gpu, input, output).unwrap();
    gpu.fence().unwrap().wait(gpu).unwrap();
    chain.draw(gpu, input, output).unwrap();
    assert!(!chain.awaits_times());
    chain.times().map(|span| span.passes.to_vec()).collect()
}

#[test]
fn each_draw_has_a_time_and_joined_passes_share_one() {
    let slow = per_pixel("", "for (int i = 0; i < count; i++) color = sin(color) + 1.0; return color;");
    on_each_api(|gpu| {
        let [input, output] = [(); 2].map(|()| Target::new(gpu, UVec2::splat(128), Format::Rgba8).unwrap());
        let input = &input.sampler();
        let mut chain = Chain::new();
        let first = chain.push(step(1.0)).id();
        let values = Values::new().with("source", Sampler2D::default()).with("count", 20);
        let slow = chain.push(Shader::with_source(values, &slow)).id();
        let last = chain.push(tint(Vec3::ONE)).id();
        assert!(timed_passes(gpu, &mut chain, input, &output).is_empty());

        chain.set_timing(true);
        let began = Instant::now();
        assert_eq!(timed_passes(gpu, &mut chain, input, &output), [vec![first], vec![slow, last]]);
        let times: Vec<_> = chain.times().map(|span| span.time).collect();
        // No processor takes a million sines in less.
        assert!(times[1] > Duration::from_micros(1) && times[0] + times[1] <= began.elapsed(), "{times:?}");

        chain[last].bypass = true;
        assert_eq!(timed_passes(gpu, &mut chain, input, &output), [vec![first], vec![slow]]);
        assert_eq!(chain.times().next().unwrap().time, times[0], "the first pass was skipped");

        chain.remove(first);
        let smaller = Target::new(gpu, UVec2::ONE, Format::Rgba8).unwrap();
        assert_eq!(timed_passes(gpu, &mut chain, input, &smaller), [vec![slow], vec![]]);
        chain.set_timing(false);
        assert_eq!(chain.times().count(), 0);
    });
}

#[test]
fn timing_is_off_at_first_and_never_waits() {
    on(Gl::headless, |gl| {
        let rig = Rig::new(gl);
        let mut chain = Chain::new();
        chain.set_skipping(false);
        chain.push(step(1.0));
        assert_eq!(recorder::record(|| rig.draws(gl, &mut chain)).count("glQueryCounter"), 0);

        chain.set_timing(true);
        let calls = recorder::record(|| [(); 3].map(|()| rig.draws(gl, &mut chain)));
        assert!(calls.count("glQueryCounter") >= 2);
        assert_eq!(calls.count("glFinish") + calls.count("glClientWaitSync"), 0);
        // A query's result is fetched only after the driver was asked whether it has one.
        let asks: Vec<_> = calls.named("glGetQueryObject").map(|call| call.arguments[1] as u32).collect();
        assert_eq!(asks.first(), Some(&uniformly::glow::QUERY_RESULT_AVAILABLE));
    });
}
