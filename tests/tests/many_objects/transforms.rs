//! The transform graph, with no GPU.

use proptest::prelude::*;
use uniformly::{
    InverseMatrix, Layout, NormalMatrix, Transform, TransformStack, Uniforms,
    glam::{Mat3, Mat4, Quat, Vec3, Vec4, vec3, vec4},
};
use uniformly_tests::{assert_says, seeded};

#[derive(Clone, Debug)]
enum Step {
    Translate(Vec3),
    Rotate(Quat),
    Scale(Vec3),
    Multiply(Mat4),
    Load(Mat4),
    Identity,
    Save,
    Push,
    Pop,
    /// Keeps the top, and composes it now or only at the end.
    Keep(bool),
    /// Drops a kept one, so that its nodes are reused.
    Forget(usize),
    LoadKept(usize),
    /// Goes on with a clone, and later with the stack that it was cloned from.
    Fork,
    Switch,
}

fn step() -> impl Strategy<Value = Step> {
    let vector = |range: std::ops::Range<f32>| prop::array::uniform3(range).prop_map(Vec3::from);
    let rotation = || vector(-3.0..3.0).prop_map(Quat::from_scaled_axis);
    let matrix = || (rotation(), vector(-2.0..2.0)).prop_map(|(turn, by)| Mat4::from_rotation_translation(turn, by));
    prop_oneof![
        12 => vector(-2.0..2.0).prop_map(Step::Translate),
        2 => rotation().prop_map(Step::Rotate),
        2 => vector(0.8..1.25).prop_map(Step::Scale),
        1 => matrix().prop_map(Step::Multiply),
        1 => prop_oneof![matrix().prop_map(Step::Load), Just(Step::Identity), any::<usize>().prop_map(Step::LoadKept)],
        7 => prop_oneof![6 => Just(Step::Push), 1 => Just(Step::Save)],
        6 => Just(Step::Pop),
        8 => any::<bool>().prop_map(Step::Keep),
        2 => any::<usize>().prop_map(Step::Forget),
        1 => prop_oneof![Just(Step::Fork), Just(Step::Switch)],
    ]
}

/// A plain matrix, and a number for the last thing that happened to it that was not a translation.
type Plain = (Mat4, usize);

fn run(program: &[Step]) -> Vec<(Transform, Plain)> {
    let (mut stack, mut plain) = (TransformStack::new(), vec![(Mat4::IDENTITY, 0)]);
    let (mut other, mut kept) = ((stack.clone(), plain.clone()), Vec::<(Transform, Plain)>::new());
    for (number, step) in (1..).zip(program) {
        let (top, last) = *plain.last().unwrap();
        *plain.last_mut().unwrap() = match *step {
            Step::Translate(by) => (stack.translate(by), (top * Mat4::from_translation(by), last)).1,
            Step::Rotate(by) => (stack.rotate(by), (top * Mat4::from_quat(by), number)).1,
            Step::Scale(by) => (stack.scale(by), (top * Mat4::from_scale(by), number)).1,
            Step::Multiply(by) => (stack.multiply(by), (top * by, number)).1,
            Step::Load(matrix) => (stack.load(matrix), (matrix, number)).1,
            Step::Identity => (stack.load_identity(), (Mat4::IDENTITY, 0)).1,
            Step::LoadKept(index) if !kept.is_empty() => {
                let (transform, plain) = kept[index % kept.len()].clone();
                (stack.load(transform), plain).1
            }
            _ => (top, last),
        };
        match *step {
            Step::Save => _ = stack.save(),
            Step::Push => (stack.push(), plain.push((top, last))).1,
            Step::Pop => assert_eq!(stack.pop().is_ok(), plain.len() > 1 && plain.pop().is_some()),
            Step::Keep(now) => {
                assert!(!now || is_near(stack.top().matrix(), top));
                kept.push((stack.top(), (top, last)));
            }
            Step::Forget(index) if !kept.is_empty() => drop(kept.swap_remove(index % kept.len())),
            Step::Fork => other = (stack.clone(), plain.clone()),
            Step::Switch => (stack, plain) = std::mem::replace(&mut other, (stack, plain)),
            _ => {}
        }
    }
    kept.push((stack.top(), *plain.last().unwrap()));
    kept
}

fn is_near(a: Mat4, b: Mat4) -> bool {
    a.abs_diff_eq(b, 1e-3)
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn random_programs_agree_with_plain_products(program in prop::collection::vec(step(), 0..200)) {
        let (kept, again) = (run(&program), run(&program));
        for ((transform, (matrix, last)), (twin, _)) in kept.iter().zip(&again) {
            prop_assert_eq!(transform, twin, "the same operations on another stack");
            prop_assert!(is_near(transform.matrix(), *matrix));
            prop_assert!(is_near(transform.inverse().unwrap() * *matrix, Mat4::IDENTITY));
            prop_assert!(transform.normal_matrix().abs_diff_eq(Mat3::from_mat4(*matrix).inverse().transpose(), 1e-3));
            for (other, (theirs, their_last)) in &kept {
                let offset = transform.translation_to(other);
                prop_assert_eq!(offset.is_some(), last == their_last);
                prop_assert!(offset.is_none_or(|offset| is_near(*matrix * Mat4::from_translation(offset), *theirs)));
                prop_assert!(transform != other || transform.matrix() == other.matrix());
            }
        }
    }
}

#[test]
fn a_chain_a_million_deep_resolves_compares_and_drops_on_a_small_stack() {
    let chain = |pushes: bool| {
        let mut stack = TransformStack::new();
        for _ in 0..if pushes { 500_000 } else { 1_000_000 } {
            stack.translate(Vec3::X * if pushes { 2.0 } else { 1.0 });
            if pushes {
                stack.push();
            }
        }
        stack.top()
    };
    let on_a_small_stack = |work: Box<dyn FnOnce() + Send>| {
        std::thread::Builder::new().stack_size(512 << 10).spawn(work).unwrap().join().unwrap()
    };
    // It drops into its thread's pool, which is freed as the thread ends.
    on_a_small_stack(Box::new(move || {
        let (plain, saved) = (chain(false), chain(true));
        assert_eq!([plain.matrix().w_axis.x, saved.matrix().w_axis.x], [1e6; 2]);
        assert_eq!(plain.translation_to(&saved), Some(Vec3::ZERO));
        // This thread has no pool.
        on_a_small_stack(Box::new(move || drop(saved)));
    }));
}

#[test]
fn popping_an_empty_stack_is_an_error_that_loses_nothing() {
    let mut stack = TransformStack::new();
    stack.push().pop().unwrap();
    assert_says(stack.translate(Vec3::X).pop().unwrap_err(), &["popped more often than it was pushed"]);
    assert_eq!(stack.top().matrix(), Mat4::from_translation(Vec3::X));
}

#[test]
fn a_transform_is_one_pointer_that_threads_can_share() {
    let mut stack = TransformStack::new();
    let parent = stack.scale(Vec3::splat(2.0)).push().top();
    assert_eq!(size_of_val(&parent), size_of::<usize>());
    std::thread::scope(|scope| {
        for thread in 0..4 {
            let parent = &parent;
            scope.spawn(move || {
                let mut stack = TransformStack::new();
                for step in 0..2000 {
                    let offset = vec3(thread as f32, step as f32, 0.0);
                    assert_eq!(
                        stack.load(parent.clone()).translate(offset).top().matrix().w_axis.truncate(),
                        offset * 2.0
                    );
                }
            });
        }
    });
}

#[test]
fn projections_replace_the_top_and_map_their_corners_to_those_of_clip_space() {
    let mut stack = TransformStack::new();
    stack.translate(Vec3::ONE).push();
    for (projection, far_corner) in [
        (stack.load_perspective(90f32.to_radians(), 2.0, 1.0, 5.0).top(), vec3(10.0, 5.0, -5.0)),
        (stack.load_frustum(-2.0, 3.0, -1.0, 4.0, 1.0, 5.0).top(), vec3(15.0, 20.0, -5.0)),
        (stack.load_orthographic(-2.0, 3.0, -1.0, 4.0, 1.0, 5.0).top(), vec3(3.0, 4.0, -5.0)),
    ] {
        assert!(projection.matrix().project_point3(vec3(-2.0, -1.0, -1.0)).abs_diff_eq(Vec3::NEG_ONE, 1e-5));
        assert!(projection.matrix().project_point3(far_corner).abs_diff_eq(Vec3::ONE, 1e-5));
    }
    stack.pop().unwrap();
    assert_eq!(stack.top().matrix().w_axis, Vec4::ONE);
}

#[test]
fn a_flattened_transform_has_no_inverse_but_keeps_its_normals() {
    #[derive(Uniforms)]
    struct Both {
        inverse: InverseMatrix,
        normal: NormalMatrix,
    }
    let flat = TransformStack::new().scale(vec3(2.0, 0.0, 3.0)).top();
    assert_eq!(flat.inverse(), None);
    let bytes = Layout::Std140.bytes(&Both { inverse: InverseMatrix(flat.clone()), normal: NormalMatrix(flat) });
    let mut expected = [Vec4::ZERO; 7];
    expected[5] = vec4(0.0, 6.0, 0.0, 0.0);
    assert_eq!(bytemuck::pod_collect_to_vec::<_, Vec4>(&bytes), expected);
}
