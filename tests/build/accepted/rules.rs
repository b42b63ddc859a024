//! Every way to write `range`, `check` and `color`.

use uniformly::{
    Uniforms,
    glam::{Vec3, Vec4},
};

const MOST: f64 = 2.0;

/// One rule a field.
#[derive(Uniforms)]
pub struct Rules {
    #[uniform(range = -1.0..=-0.5)]
    negative: f32,
    #[uniform(range = -3..3)]
    negative_int: i32,
    #[uniform(range = -MOST..MOST * 2.0)]
    constant: f32,
    #[uniform(range = ..=std::f32::consts::PI)]
    open_below: f32,
    #[uniform(range = i32::MIN + 1..)]
    open_above: i32,
    #[uniform(range = 0..=4_000_000_000)]
    beyond_i32: u32,
    #[uniform(range = 0..1 << 31)]
    computed_beyond_i32: u32,
    #[uniform(range = 1..=1)]
    single: u32,
    #[uniform(color, range = 0.0..=1.0)]
    tint: Vec3,
    #[uniform(color)]
    palette: [Vec4; 2],
    #[uniform(check = is_finite)]
    flagged: f32,
    #[uniform(check = is_filled::<f32>)]
    explained: Vec<f32>,
    #[uniform(check = is_small)]
    inferred: [i32; 2],
}

#[allow(clippy::trivially_copy_pass_by_ref)]
pub(crate) fn is_finite(level: &f32) -> bool {
    level.is_finite()
}

fn is_small<T: AsRef<[i32]>>(items: &T) -> Result<(), &i32> {
    items.as_ref().iter().find(|&&item| item > 9).map_or(Ok(()), Err)
}

fn is_filled<T>(items: &[T]) -> Result<(), &'static str> {
    if items.is_empty() { Err("it is empty") } else { Ok(()) }
}
