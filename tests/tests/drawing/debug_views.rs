//! `DebugViews`.

use uniformly::{
    Convention, DebugViews, Epoch, Format, Frame, FrameHistory, Gpu, Sampler2D, Taa, Target, Texture, Upscale,
    glam::{Mat4, UVec2, Vec3, Vec3Swizzles, Vec4, uvec2, vec2, vec3, vec4},
};
use uniformly_tests::{
    cameras::{LENSES, Lens},
    *,
};

const SIZE: UVec2 = uvec2(8, 8);

fn floats(gl: &mut Gpu, format: Format, values: &[f32]) -> Sampler2D {
    Texture::new(gl, SIZE, format, bytemuck::cast_slice(values)).unwrap().sampler()
}

/// Where a point in view space lands: its uv and its value in the depth buffer.
fn project(lens: &Lens, point: Vec3) -> Vec3 {
    let (clip, Convention { y_down, zero_to_one, .. }) = ((lens.projection)().project_point3(point), lens.convention);
    let uv = 0.5 + 0.5 * clip.xy() * vec2(1.0, if y_down { -1.0 } else { 1.0 });
    uv.extend(if zero_to_one { clip.z } else { 0.5 + 0.5 * clip.z })
}

/// A camera that has stepped sideways before columns that stand 1 to 7 units away, and a last one of sky.
fn columns(gl: &mut Gpu, lens: &Lens, step: Vec3) -> Frame {
    let mut history = FrameHistory::new(lens.convention);
    let epoch = Epoch::new();
    history.capture(0, (lens.projection)() * Mat4::from_translation(step), SIZE, epoch);
    history.capture(1, (lens.projection)(), SIZE, epoch);
    let depths: [f32; 64] = std::array::from_fn(|index| match index % 8 {
        7 => f32::from(!lens.convention.reversed),
        column => project(lens, Vec3::NEG_Z * (column + 1) as f32).z,
    });
    let depth = floats(gl, Format::R32F, &depths);
    Frame::new(&history, vec2(0.3, -0.2), depth.clone(), depth)
}

#[test]
fn depth_and_motion_are_right_under_every_convention() {
    on_each_api(|gl| {
        let mut views = DebugViews::default();
        let output = Target::new(gl, SIZE, Format::Rgba32F).unwrap();
        let step = vec3(0.1, -0.05, 0.0);
        for lens in &LENSES {
            let frame = columns(gl, lens, step);
            views.depth(gl, &frame, 10.0, &output).unwrap();
            let grey = |index| Vec3::splat((index % 8 + 1) as f32 / 10.0).extend(1.0);
            let depths: [_; 64] = std::array::from_fn(|i| if i % 8 < 7 { grey(i) } else { vec4(0.0, 0.125, 0.5, 1.0) });
            assert_same_picture(&format!("depth-{}", lens.name), SIZE, &output.read(gl).unwrap(), &depths, 1e-4);

            views.motion(gl, &frame, 2.0, &output).unwrap();
            let sky = if lens.name.starts_with("infinite") { 1e9 } else { 50.0 };
            let motions: [_; 64] = std::array::from_fn(|index| {
                let point = Vec3::NEG_Z * if index % 8 < 7 { (index % 8 + 1) as f32 } else { sky };
                let pixels = (project(lens, point) - project(lens, point + step)).xy() * 8.0;
                (0.5 + pixels / 4.0).extend(0.5).extend(1.0)
            });
            assert_same_picture(&format!("motion-{}", lens.name), SIZE, &output.read(gl).unwrap(), &motions, 1e-4);
        }
    });
}

#[test]
fn the_frames_own_vectors_are_shown_at_any_size() {
    on_each_api(|gl| {
        let vectors = floats(gl, Format::Rg32F, [[0.125, -1.0]; 64].as_flattened());
        let frame = columns(gl, &LENSES[0], Vec3::ZERO).motion(vectors);
        let output = Target::new(gl, uvec2(17, 1), Format::Rgba32F).unwrap();
        DebugViews::default().motion(gl, &frame, 2.0, &output.region(uvec2(1, 0), uvec2(16, 1))).unwrap();
        let moving = vec4(0.75, 0.0, 0.5, 1.0);
        let sky = vec4(0.5, 0.5, 0.5, 1.0);
        assert_eq!(output.read(gl).unwrap(), [&[Vec4::ZERO][..], &[moving; 14], &[sky; 2]].concat());
    });
}

#[test]
fn a_bad_scale_or_size_is_named() {
    on_each_api(|gl| {
        let mut views = DebugViews::default();
        let output = Target::new(gl, SIZE, Format::Rgba8).unwrap();
        let frame = columns(gl, &LENSES[0], Vec3::ZERO);
        assert_says(views.motion(gl, &frame, 0.0, &output).unwrap_err(), &["`fastest`"]);
        assert_says(views.depth(gl, &frame, f32::NAN, &output).unwrap_err(), &["`farthest`"]);
        let frame = frame.motion(solid(gl, [0; 4]));
        assert_says(views.motion(gl, &frame, 1.0, &output).unwrap_err(), &["`motion` is 1x1", "8x8"]);
        views.motion(gl, &frame, 1.0, &output.region(UVec2::ZERO, UVec2::ZERO)).unwrap();
    });
}

#[test]
fn age_and_rejection_show_where_taa_and_upscale_dropped_their_history() {
    on_each_api(|gl| {
        let [small, large, shown] =
            [8, 16, 8].map(|side| Target::new(gl, UVec2::splat(side), Format::Rgba16F).unwrap());
        let mut history = FrameHistory::new(Convention::OPENGL);
        let epoch = Epoch::new();
        let mut taa = Taa::default();
        let mut upscale = Upscale::default();
        let mut views = DebugViews::default();
        let grey = floats(gl, Format::R32F, &[0.5; 64]);
        let right_half = floats(gl, Format::R32F, &std::array::from_fn::<_, 64, _>(|index| f32::from(index % 8 >= 4)));
        let mut last_ages = [0.0; 2];
        for id in 0..=24 {
            history.capture(id, Mat4::IDENTITY, SIZE, epoch);
            let mut frame = Frame::new(&history, taa.jitter(id), grey.clone(), grey.clone());
            frame.mask = (id == 24).then(|| right_half.clone());
            taa.apply(gl, &frame, &small).unwrap();
            upscale.apply(gl, &frame, &large).unwrap();
            if id % 12 != 0 {
                continue;
            }
            for (state, last_age) in [taa.passes().state(), upscale.passes().state()].into_iter().zip(&mut last_ages) {
                let left_and_right = |gl: &mut Gpu| [25, 30].map(|index| shown.read(gl).unwrap()[index].x);
                views.rejection(gl, state.unwrap(), &shown).unwrap();
                let rejected = left_and_right(gl).map(|share| (share * 5.0).round() / 5.0);
                assert_eq!(rejected, [f32::from(id == 0), f32::from(id != 12)], "frame {id}");

                views.age(gl, state.unwrap(), 64.0, &shown).unwrap();
                let [left, right] = left_and_right(gl);
                assert!(left > *last_age && left * 64.0 <= id as f32 + 2.0, "frame {id}: {left} after {last_age}");
                assert!(if id == 24 { right * 64.0 < 1.5 } else { right > *last_age }, "frame {id}: {right}");
                *last_age = left;
            }
        }
    });
}
