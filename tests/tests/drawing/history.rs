//! `FrameHistory` and jitter.

use proptest::prelude::*;
use uniformly::{
    Convention, Epoch, FrameHistory, PushHistory, Uniforms,
    glam::{DMat4, DVec2, DVec3, Mat4, UVec2, Vec2, Vec3, Vec4, camera, dcamera, dvec3, uvec2, vec2, vec3, vec4},
    history::PackedHistory,
    jitter, jittered,
};
use uniformly_tests::*;

const SIZE: UVec2 = uvec2(1920, 1080);

fn camera_at(x: f32) -> Mat4 {
    camera::rh::proj::opengl::perspective(1.0, 1.5, 0.1, 100.0) * Mat4::from_translation(vec3(-x, 0.0, -5.0))
}

/// A history whose frames 0 and 1 were captured.
fn running() -> (FrameHistory, Epoch) {
    let mut history = FrameHistory::new(Convention::OPENGL);
    let epoch = Epoch::new();
    history.capture(0, camera_at(0.0), SIZE, epoch);
    assert!(history.capture(1, camera_at(1.0), SIZE, epoch));
    (history, epoch)
}

#[track_caller]
fn assert_unavailable(history: &FrameHistory) {
    assert_eq!((history.available(), history.params().z), (false, 0.0));
    assert_eq!((history.previous(), history.reprojection()), (history.current(), Mat4::IDENTITY));
    assert!(history.packed().iter().all(|float| float.is_finite()));
}

#[test]
fn the_first_capture_has_no_history() {
    let mut history = FrameHistory::new(Convention::OPENGL);
    assert_unavailable(&history);
    assert!(!history.capture(1, camera_at(0.0), SIZE, Epoch::new()));
    assert_unavailable(&history);
}

#[test]
fn the_id_must_be_exactly_the_last_plus_one() {
    for id in [0, 3, u64::MAX] {
        let (mut history, epoch) = running();
        assert!(!history.capture(id, camera_at(2.0), SIZE, epoch));
        assert_unavailable(&history);
        assert_eq!(history.capture(id.wrapping_add(1), camera_at(3.0), SIZE, epoch), id != u64::MAX);
    }
}

#[test]
fn another_size_or_epoch_drops_the_history_for_one_frame_even_under_the_same_id() {
    for id in [1, 2] {
        for (size, new_epoch) in [(SIZE + UVec2::X, None), (SIZE + UVec2::Y, None), (SIZE, Some(Epoch::new()))] {
            let (mut history, epoch) = running();
            let epoch = new_epoch.unwrap_or(epoch);
            assert!(!history.capture(id, camera_at(2.0), size, epoch));
            assert_unavailable(&history);
            assert!(history.capture(id + 1, camera_at(3.0), size, epoch));
            assert_eq!(history.previous(), camera_at(2.0));
        }
    }
}

#[test]
fn invalidate_drops_the_history_at_once_and_for_the_next_frame() {
    let (mut history, epoch) = running();
    history.invalidate();
    assert_unavailable(&history);
    assert_eq!(
        [1, 2, 2, 3].map(|id| history.capture(id, camera_at(id as f32), SIZE, epoch)),
        [false, false, false, true]
    );
}

#[test]
fn both_matrices_must_be_finite_and_invertible() {
    let mut twin_columns = camera_at(0.3) * Mat4::from_euler(uniformly::glam::EulerRot::XYZ, 0.1, 0.2, 0.3);
    twin_columns.z_axis = twin_columns.x_axis;
    let [nan, infinite] = [f32::NAN, f32::INFINITY].map(|bad| Mat4::from_translation(Vec3::splat(bad)));
    for bad in [nan, infinite, Mat4::ZERO, Mat4::from_scale(vec3(1.0, 1.0, 0.0)), twin_columns] {
        let (mut history, epoch) = running();
        for (id, camera) in [(2, bad), (3, camera_at(3.0))] {
            assert!(!history.capture(id, camera, SIZE, epoch), "{bad}");
            assert_unavailable(&history);
        }
        assert!(history.capture(4, camera_at(4.0), SIZE, epoch));
    }
}

#[test]
fn a_zero_size_is_unavailable() {
    let (mut history, epoch) = running();
    assert_eq!([2, 3].map(|id| history.capture(id, camera_at(0.0), uvec2(0, 9), epoch)), [false, false]);
    assert_unavailable(&history);
    assert!(jittered(camera_at(0.0), Vec2::ONE, UVec2::ZERO).is_finite());
}

#[test]
fn a_repeated_capture_changes_nothing_and_a_corrected_one_keeps_the_past() {
    let (mut history, epoch) = running();
    let before = history.snapshot();
    assert!(history.capture(1, camera_at(1.0), SIZE, epoch));
    assert_eq!(history.snapshot(), before);
    assert!(history.capture(1, camera_at(5.0), SIZE, epoch));
    assert_eq!(
        (history.previous(), history.current(), history.serial()),
        (camera_at(0.0), camera_at(5.0), before.serial())
    );
}

#[test]
fn epochs_are_unique_on_every_thread() {
    let threads = [(); 4].map(|()| std::thread::spawn(|| [(); 100].map(|()| Epoch::new())));
    let epochs: std::collections::HashSet<_> = threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect();
    assert_eq!(epochs.len(), 400);
}

#[test]
fn the_packed_form_is_68_floats_at_named_offsets_and_the_pushed_one_80_bytes() {
    let (history, _) = running();
    let packed = history.packed();
    let matrix = |offset| Mat4::from_cols_slice(&packed[offset..]);
    use PackedHistory as P;
    assert_eq!(
        [P::CURRENT, P::PREVIOUS, P::INVERSE, P::REPROJECTION, P::WIDTH, P::HEIGHT, P::AVAILABLE, P::RESERVED],
        [0, 16, 32, 48, 64, 65, 66, 67]
    );
    assert_eq!((matrix(0), matrix(16)), (camera_at(1.0), camera_at(0.0)));
    assert!(
        (matrix(0) * matrix(32)).abs_diff_eq(Mat4::IDENTITY, 1e-4)
            && (matrix(48) * matrix(0)).abs_diff_eq(matrix(16), 1e-4)
    );
    assert_eq!(packed[64..], [1920.0, 1080.0, 1.0, 0.0]);
    assert_eq!(history.push(), PushHistory { reprojection: matrix(48), params: vec4(1920.0, 1080.0, 1.0, 0.0) });
    assert_eq!(uniformly::Layout::Std140.bytes(&packed), bytemuck::cast_slice::<f32, u8>(&packed[..]));
    assert_eq!(uniformly::Layout::Std430.size::<PushHistory>(), 80);
}

#[test]
fn a_still_camera_far_from_the_origin_does_not_drift() {
    let mut history = FrameHistory::new(Convention::OPENGL);
    let epoch = Epoch::new();
    let view = camera::rh::view::look_at_mat4(vec3(1000.0, 20.0, -700.0), vec3(990.0, 18.0, -690.0), Vec3::Y);
    assert_eq!([0, 1].map(|id| history.capture(id, camera_at(0.0) * view, SIZE, epoch)), [false, true]);
    assert_eq!(history.reprojection(), Mat4::IDENTITY);
}

#[derive(Uniforms)]
#[shader(fragment = "tests/drawing/reproject.frag")]
struct Reproject {
    whole: PackedHistory,
    pushed: PushHistory,
    convention: Convention,
    point: Vec3,
}

#[test]
fn a_point_reprojected_on_the_gpu_lands_within_a_hundredth_of_a_pixel() {
    use dcamera::rh::proj;
    let lenses = [
        (Convention::OPENGL, proj::opengl::perspective(1.0, 1.78, 0.1, 500.0)),
        (Convention::OPENGL, proj::opengl::orthographic(-16.0, 16.0, -9.0, 9.0, 0.1, 500.0)),
        (Convention::ZERO_TO_ONE, proj::directx::perspective_infinite(1.0, 1.78, 0.1)),
        (Convention::VULKAN.reversed(), proj::vulkan::perspective_infinite_reverse(1.0, 1.78, 0.1)),
    ];
    on_each_api(|gl| {
        let mut worst = 0.0f64;
        for (convention, lens) in lenses {
            let y = if convention.y_down { -1.0 } else { 1.0 };
            let (scale, origin) = if convention.zero_to_one {
                (dvec3(0.5, 0.5 * y, 1.0), dvec3(0.5, 0.5, 0.0))
            } else {
                (dvec3(0.5, 0.5 * y, 0.5), DVec3::splat(0.5))
            };
            for eye in [DVec3::ZERO, dvec3(1000.0, 50.0, -1000.0), dvec3(1e6, 0.0, 1e6)] {
                let view = |step: f64| {
                    dcamera::rh::view::look_to_mat4(
                        eye + dvec3(0.05, 0.02, -0.03) * step,
                        dvec3(0.3 + 0.02 * step, -0.1, -1.0).normalize(),
                        DVec3::Y,
                    )
                };
                let [before, now]: [DMat4; 2] = [lens * view(0.0), lens * view(1.0)];
                let mut history = FrameHistory::new(convention);
                let epoch = Epoch::new();
                assert_eq!(
                    [history.capture(0, before, SIZE, epoch), history.capture(1, now, SIZE, epoch)],
                    [false, true]
                );
                let values =
                    Reproject { whole: history.packed(), pushed: history.push(), convention, point: Vec3::ZERO };
                let mut shader = uniformly::Shader::new(values);
                for seen in
                    [dvec3(0.0, 0.0, -1.0), dvec3(1.5, -0.9, -2.0), dvec3(-14.0, 8.0, -30.0), dvec3(3.0, 2.0, -400.0)]
                {
                    let world = view(1.0).inverse().transform_point3(seen);
                    shader.point = (now.project_point3(world) * scale + origin).as_vec3();
                    let expected = (before.project_point3(world) * scale + origin).truncate();
                    for found in bytemuck::cast::<Vec4, [Vec2; 2]>(pixel(gl, &mut shader)) {
                        let error: DVec2 = (found.as_dvec2() - expected) * SIZE.as_dvec2();
                        assert!(error.length() < 0.01, "{error} px with {convention:?} at {eye}");
                        worst = worst.max(error.length());
                    }
                }
            }
        }
        println!("worst error: {worst} px");
    });
}

#[test]
fn jitter_moves_every_point_by_its_own_pixels() {
    use camera::rh::proj::opengl::{orthographic, perspective};
    for lens in [
        perspective(1.0, 2.0, 0.01, 100.0),
        perspective(0.5, 2.0, 1.5, 100.0),
        orthographic(-2.0, 2.0, -1.0, 1.0, 0.1, 100.0),
    ] {
        for point in [vec3(0.0, 0.0, -2.0), vec3(1.0, -0.5, -50.0)] {
            let moved =
                jittered(lens, vec2(0.25, -0.5), uvec2(200, 100)).project_point3(point) - lens.project_point3(point);
            assert!(moved.abs_diff_eq(vec3(0.0025, -0.01, 0.0), 1e-6), "{moved}");
        }
    }
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn any_run_of_one_period_has_mean_zero_and_no_repeats(period in 1..80u16, start in 0..u64::MAX - 80) {
        let offsets: Vec<_> = (start..start + u64::from(period)).map(|id| jitter(id, period)).collect();
        prop_assert!(offsets.iter().sum::<Vec2>().length() < 1e-5);
        prop_assert!(offsets.iter().enumerate().all(|(i, a)| a.abs().max_element() < 0.55 && !offsets[..i].contains(a)));
    }
}
