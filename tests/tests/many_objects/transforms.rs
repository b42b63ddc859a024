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
    /// Keeps the top, to be checked at the end.
    Keep {
        compose_now: bool,
    },
    /// Drops a kept transform, so that its nodes are reused.
    Forget(usize),
    /// Loads a kept transform.
    LoadKept(usize),
    /// Replaces the second stack with a clone of the first.
    Fork,
    /// Swaps the two stacks.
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
        8 => any::<bool>().prop_map(|compose_now| Step::Keep { compose_now }),
        2 => any::<usize>().prop_map(Step::Forget),
        1 => prop_oneof![Just(Step::Fork), Just(Step::Switch)],
    ]
}

/// What a transform should be, computed with plain matrix products.
#[derive(Clone, Copy)]
struct Expected {
    matrix: Mat4,
    /// The number of the last step that was not a translation. Transforms that share it differ only by translations.
    last_other_step: usize,
}

const IDENTITY: Expected = Expected { matrix: Mat4::IDENTITY, last_other_step: 0 };

#[derive(Clone)]
struct Kept {
    transform: Transform,
    expected: Expected,
}

/// A stack, and a model of it.
#[derive(Clone)]
struct ModelledStack {
    stack: TransformStack,
    top: Expected,
    pushed: Vec<Expected>,
}

impl ModelledStack {
    fn keep(&self) -> Kept {
        Kept { transform: self.stack.top(), expected: self.top }
    }
}

/// Runs the steps, and returns the transforms that they kept.
fn run(program: &[Step]) -> Vec<Kept> {
    let mut current = ModelledStack { stack: TransformStack::new(), top: IDENTITY, pushed: Vec::new() };
    let mut other = current.clone();
    let mut kept: Vec<Kept> = Vec::new();
    for (number, step) in (1..).zip(program) {
        let ModelledStack { stack, top, pushed } = &mut current;
        let new_top = |matrix| Expected { matrix, last_other_step: number };
        match *step {
            Step::Translate(by) => {
                stack.translate(by);
                top.matrix *= Mat4::from_translation(by);
            }
            Step::Rotate(by) => {
                stack.rotate(by);
                *top = new_top(top.matrix * Mat4::from_quat(by));
            }
            Step::Scale(by) => {
                stack.scale(by);
                *top = new_top(top.matrix * Mat4::from_scale(by));
            }
            Step::Multiply(by) => {
                stack.multiply(by);
                *top = new_top(top.matrix * by);
            }
            Step::Load(matrix) => {
                stack.load(matrix);
                *top = new_top(matrix);
            }
            Step::Identity => {
                stack.load_identity();
                *top = IDENTITY;
            }
            Step::Save => {
                stack.save();
            }
            Step::Push => {
                stack.push();
                pushed.push(*top);
            }
            Step::Pop => {
                let popped = stack.pop();
                assert_eq!(popped.is_ok(), !pushed.is_empty());
                *top = pushed.pop().unwrap_or(*top);
            }
            Step::Keep { compose_now } => {
                if compose_now {
                    assert!(is_near(stack.top().matrix(), top.matrix));
                }
                kept.push(current.keep());
            }
            Step::Forget(_) | Step::LoadKept(_) if kept.is_empty() => {}
            Step::Forget(index) => {
                kept.swap_remove(index % kept.len());
            }
            Step::LoadKept(index) => {
                let Kept { transform, expected } = kept[index % kept.len()].clone();
                stack.load(transform);
                *top = expected;
            }
            Step::Fork => other = current.clone(),
            Step::Switch => std::mem::swap(&mut current, &mut other),
        }
    }
    kept.push(current.keep());
    kept
}

fn is_near(a: Mat4, b: Mat4) -> bool {
    a.abs_diff_eq(b, 1e-3)
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn random_programs_agree_with_plain_products(program in prop::collection::vec(step(), 0..200)) {
        let kept = run(&program);
        let second_run = run(&program);
        for (Kept { transform, expected }, twin) in kept.iter().zip(&second_run) {
            let matrix = expected.matrix;
            prop_assert_eq!(transform, &twin.transform, "the same operations on another stack");
            prop_assert!(is_near(transform.matrix(), matrix));
            prop_assert!(is_near(transform.inverse().unwrap() * matrix, Mat4::IDENTITY));
            prop_assert!(transform.normal_matrix().abs_diff_eq(Mat3::from_mat4(matrix).inverse().transpose(), 1e-3));
            for other in &kept {
                let offset = transform.translation_to(&other.transform);
                prop_assert_eq!(offset.is_some(), expected.last_other_step == other.expected.last_other_step);
                if let Some(offset) = offset {
                    prop_assert!(is_near(matrix * Mat4::from_translation(offset), other.expected.matrix));
                }
                prop_assert!(*transform != other.transform || transform.matrix() == other.transform.matrix());
            }
        }
    }
}

#[test]
fn a_transform_a_million_deep_composes_compares_and_drops_on_a_small_stack() {
    fn translations() -> Transform {
        let mut stack = TransformStack::new();
        for _ in 0..1_000_000 {
            stack.translate(Vec3::X);
        }
        stack.top()
    }
    fn translations_and_saves() -> Transform {
        let mut stack = TransformStack::new();
        for _ in 0..500_000 {
            stack.translate(Vec3::X * 2.0).push();
        }
        stack.top()
    }
    let on_a_small_stack = |work: Box<dyn FnOnce() + Send>| {
        std::thread::Builder::new().stack_size(512 << 10).spawn(work).unwrap().join().unwrap()
    };
    // `plain` is dropped into its thread's pool, which is freed as the thread ends.
    on_a_small_stack(Box::new(move || {
        let plain = translations();
        let saved = translations_and_saves();
        assert_eq!([plain.matrix().w_axis.x, saved.matrix().w_axis.x], [1e6; 2]);
        assert_eq!(plain.translation_to(&saved), Some(Vec3::ZERO));
        // `saved` is dropped on a thread whose pool has no room, so it is freed at once.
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
