//! A ring of flocks. Each flock circles the centre, each of its knots circles the flock, and each dart its knot.

use std::f32::consts::TAU;

use uniformly::{
    Result, Transform, TransformStack,
    glam::{Quat, Vec3, vec3},
};

const DARTS_IN_A_KNOT: usize = 100;
const KNOTS_IN_A_FLOCK: usize = 50;

/// Calls `each` with the transform and the colour of `count` darts.
pub fn walk(
    stack: &mut TransformStack,
    count: usize,
    seconds: f32,
    mut each: impl FnMut(Transform, Vec3) -> Result<()>,
) -> Result<()> {
    let knots = count.div_ceil(DARTS_IN_A_KNOT);
    let flocks = knots.div_ceil(KNOTS_IN_A_FLOCK);
    for flock in 0..flocks {
        let around = flock as f32 / flocks as f32;
        stack.push().rotate(Quat::from_rotation_y(around * TAU + seconds * 0.1)).translate(Vec3::X * 30.0);
        stack.rotate(Quat::from_rotation_z(around * 3.0 * TAU + seconds * 0.3));
        for knot in (0..knots).skip(flock * KNOTS_IN_A_FLOCK).take(KNOTS_IN_A_FLOCK) {
            let (place, tint) = (on_sphere(knot % KNOTS_IN_A_FLOCK, KNOTS_IN_A_FLOCK), hue(around, knot));
            stack.push().translate(place * 4.0).rotate(Quat::from_axis_angle(place, seconds + knot as f32));
            for dart in 0..DARTS_IN_A_KNOT.min(count - knot * DARTS_IN_A_KNOT) {
                each(stack.push().translate(on_sphere(dart, DARTS_IN_A_KNOT) * 0.6).top(), tint)?;
                stack.pop()?;
            }
            stack.pop()?;
        }
        stack.pop()?;
    }
    Ok(())
}

/// One of `count` points that are spread evenly, along a spiral of golden angles.
fn on_sphere(index: usize, count: usize) -> Vec3 {
    let (y, (sin, cos)) = (1.0 - (2 * index + 1) as f32 / count as f32, (index as f32 * 2.399_963).sin_cos());
    let radius = (1.0 - y * y).sqrt();
    vec3(cos * radius, y, sin * radius)
}

fn hue(around: f32, knot: usize) -> Vec3 {
    let turn = around + (knot % 7) as f32 * 0.015;
    (vec3(0.0, 1.0, 2.0) / 3.0 + turn).map(|phase| (0.55 + 0.45 * (phase * TAU).cos()).powi(2))
}
