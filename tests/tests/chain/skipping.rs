//! What a chain does not draw again, and the memory that this takes.

use uniformly::{
    Chain, Format, Gl, Target, Texture,
    glam::{Vec4, uvec2},
    glow::{self, HasContext},
};
use uniformly_tests::*;

use crate::rig::*;

#[test]
fn dragging_the_last_slider_of_ten_runs_one_pass() {
    on_each_api(|gpu| {
        let rig = Rig::new(gpu);
        let (mut chain, keys) = series(&[1.0; 10]);
        assert_eq!([rig.draws(gpu, &mut chain), rig.draws(gpu, &mut chain)], [10, 0]);
        for (pass, gain, draws) in [(9, 2.0, 1), (9, 3.0, 1), (9, 3.0, 0), (6, 0.5, 4), (0, 0.25, 10)] {
            // An inspector borrows every pass mutably, whether or not a slider moved.
            for slot in chain.slots_mut() {
                slot.pass_mut().values_mut();
            }
            chain[keys[pass]].gain = gain;
            assert_eq!(rig.draws(gpu, &mut chain), draws);
        }
        rig.assert_shows(gpu, &mut chain, |x| x * 3.0 * 0.5 * 0.25);
    });
}

#[test]
fn every_way_to_change_a_pass_is_seen() {
    on_each_api(|gpu| {
        let rig = Rig::new(gpu);
        let (mut chain, keys) = series(&[1.0; 3]);
        let middle = keys[1];
        let black = [Vec4::ZERO; 32];
        let map = picture(gpu, &black);
        let drawn = Target::new(gpu, SIZE, Format::Rgba16F).unwrap();
        let remote = chain[middle].remote();
        let lift = chain[middle].lift.clone();
        let source = chain[middle].source().clone();
        rig.draws(gpu, &mut chain);
        // After the change, one frame makes this many draws, and the next makes none.
        macro_rules! reruns {
            ($change:expr, $draws:expr) => {
                $change;
                assert_eq!([rig.draws(gpu, &mut chain), rig.draws(gpu, &mut chain)], [$draws, 0]);
            };
        }
        reruns!(remote.set_gain(2.0), 2);
        reruns!(lift.set_by(0.5), 2);
        reruns!(chain[middle].other = map.sampler(), 2);
        reruns!(map.write(gpu, bytemuck::cast_slice(&black)).unwrap(), 2);
        reruns!(chain[middle].other = drawn.sampler(), 2);
        reruns!(drawn.clear(gpu, Vec4::ONE, 1.0).unwrap(), 2);
        reruns!(drawn.read(gpu).unwrap(), 0);
        reruns!(Chain::new().draw(gpu, &map.sampler(), &drawn).unwrap(), 2);
        reruns!(chain[middle].define("SWIZZLE", "bgr"), 2);
        reruns!(chain[middle].replace_source(source), 2);
        reruns!(chain[middle].run_on_draw(|_| Ok(())), 2);
        reruns!(rig.output.clear(gpu, Vec4::ONE, 1.0).unwrap(), 1);
        rig.assert_shows(gpu, &mut chain, |x| x * 2.0 + 0.5);

        // A later pass's task changes what an earlier one reads.
        let input = rig.input.clone();
        reruns!(chain[keys[2]].run_on_draw(move |gpu| input.write(gpu, bytemuck::cast_slice(&texels(8)))), 3);
        assert_eq!(rig.output.read(gpu).unwrap()[0].z, 1.0);
    });
}

#[test]
fn a_texture_that_the_host_may_have_drawn_into_counts_as_changed() {
    on(Gl::headless, |gl| {
        let output = Target::new(gl, SIZE, Format::Rgba32F).unwrap();
        let [bound, raw_target, raw_texture, lent] = [(); 4].map(|()| Target::new(gl, SIZE, Format::Rgba8).unwrap());
        bound.bind(gl).unwrap();
        raw_target.raw(gl).unwrap();
        raw_texture.output(0).unwrap().raw(gl).unwrap();
        let name = lent.output(0).unwrap().raw(gl).unwrap();
        // SAFETY: `lent` outlives it.
        let borrowed =
            unsafe { Texture::from_raw(gl, name, SIZE, Format::Rgba8, uniformly::Rows::BottomFirst) }.unwrap();
        for map in [bound.sampler(), raw_target.sampler(), raw_texture.sampler(), borrowed.sampler()] {
            let rig = Rig::new(gl);
            let (mut chain, keys) = series(&[1.0; 3]);
            chain[keys[1]].other = map;
            assert_eq!([(); 3].map(|()| rig.draws(gl, &mut chain)), [3, 2, 2]);
            assert_eq!(chain.stats().kept_bytes, RESULT, "what cannot be reused is not kept");
        }

        let (mut chain, _) = series(&[0.5, 0.5]);
        for level in [1.0, 0.0] {
            // SAFETY: the context is current, and `bound` still is.
            unsafe {
                gl.glow().clear_color(level, 0.0, 0.0, 1.0);
                gl.glow().clear(glow::COLOR_BUFFER_BIT);
            }
            chain.draw(gl, &bound.sampler(), &output).unwrap();
            assert_eq!(output.read(gl).unwrap()[0].x, level / 4.0);
        }

        // The host may have overwritten such an output, as it may a window, so a copy fills it again.
        let rig = Rig { output: raw_target, ..Rig::new(gl) };
        assert_eq!([(); 2].map(|()| (rig.draws(gl, &mut chain), chain.stats().passes_run)), [(3, 2), (1, 0)]);
    });
}

#[test]
fn twenty_passes_need_two_pooled_targets_and_keep_no_more_than_the_limit() {
    on_each_api(|gpu| {
        let rig = Rig::new(gpu);
        let (mut chain, keys) = series(&[1.0; 20]);
        for (limit, kept) in [(0, 0), (RESULT - 1, 0), (3 * RESULT + 1, 3), (usize::MAX, 19), (RESULT, 1)] {
            chain.set_memory_limit(limit);
            assert!(chain.stats().kept_bytes <= limit, "at once");
            rig.input.write(gpu, bytemuck::cast_slice(&texels(0))).unwrap();
            rig.assert_shows(gpu, &mut chain, |x| x);
            let stats = chain.stats();
            assert_eq!((stats.pooled_targets, stats.pooled_bytes, stats.kept_bytes), (2, 2 * RESULT, kept * RESULT));
        }

        // The one result that fits follows the slider that is dragged.
        let mut drag = |pass: usize, gain| {
            chain[keys[pass]].gain = gain;
            rig.draws(gpu, &mut chain)
        };
        assert_eq!([drag(19, 2.0), drag(15, 2.0), drag(15, 3.0), drag(15, 3.0), drag(15, 4.0)], [1, 20, 5, 0, 5]);
        chain.free_targets();
        assert_eq!((chain.stats().pooled_bytes, chain.stats().kept_bytes), (0, 0));
    });
}

#[test]
fn the_pool_does_not_grow_while_sizes_change() {
    on_each_api(|gpu| {
        let output = Rig::new(gpu).output;
        let (mut chain, _) = series(&[1.0; 3]);
        let mut input = Target::new(gpu, SIZE, Format::Rgba8).unwrap();
        chain.set_memory_limit(0);
        for width in 10..30 {
            input.resize(gpu, uvec2(width, 2)).unwrap();
            chain.draw(gpu, &input.sampler(), &output).unwrap();
            assert_eq!(chain.stats().pooled_bytes, 2 * width as usize * 2 * 16);
        }
    });
}
