//! A fence tells when the GPU has finished, and labels name passes for a debugger.

use uniformly::{
    Format, Gl, Target, Values,
    glam::{UVec2, Vec4},
    gpu::Fence,
};
use uniformly_tests::{recorder::record, *};

#[test]
fn a_fence_is_signalled_once_it_has_been_waited_for_and_so_is_every_earlier_one() {
    on_each_api(|gpu| {
        let target = Target::new(gpu, UVec2::splat(64), Format::Rgba8).unwrap();
        let mut white = shader(Values::new(), "", "vec4(1)");
        let [earlier, later] = [(); 2].map(|()| {
            white.draw(gpu, &target).unwrap();
            Fence::new(gpu).unwrap()
        });
        later.wait(gpu).unwrap();
        assert!(later.is_signalled(gpu).unwrap() && earlier.is_signalled(gpu).unwrap());
    });
}

#[test]
fn polling_alone_brings_a_fence_to_be_signalled() {
    on_each_api(|gpu| {
        let target = Target::new(gpu, UVec2::ONE, Format::Rgba8).unwrap();
        target.clear(gpu, Vec4::ONE, 1.0).unwrap();
        let fence = Fence::new(gpu).unwrap();
        let is_signalled = (0..10_000).any(|_| {
            std::thread::sleep(std::time::Duration::from_millis(1));
            fence.is_signalled(gpu).unwrap()
        });
        assert!(is_signalled);
    });
}

#[test]
fn a_fence_of_another_context_is_refused() {
    let foreign = Fence::new(&mut Gl::headless().unwrap()).unwrap();
    on_each_api(|gpu| assert_says(foreign.wait(gpu).unwrap_err(), &["the fence", "another context"]));
}

#[test]
fn a_draw_is_labelled_only_while_labels_are_shown() {
    on_each_api(|gpu| {
        let target = Target::new(gpu, UVec2::ONE, Format::Rgba8).unwrap();
        let mut white = shader(Values::new(), "", "vec4(1)");
        for show in [false, true, false] {
            gpu.show_labels(show);
            let calls = record(|| white.draw(gpu, &target).unwrap());
            let begun = calls.count("glPushDebugGroup") + calls.count("vkCmdBeginDebugUtilsLabel");
            let ended = calls.count("glPopDebugGroup") + calls.count("vkCmdEndDebugUtilsLabel");
            assert_eq!([begun, ended], [usize::from(show); 2]);
            assert_eq!(target.read(gpu).unwrap(), [Vec4::ONE]);
        }
    });
}
