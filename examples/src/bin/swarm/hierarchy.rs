//! The swarm's hierarchy of transforms. Each flock circles the centre, each cluster circles its flock, and each dart
//! circles its cluster.

use std::f32::consts::TAU;

use uniformly::{
    Result, Transform, TransformStack,
    glam::{Quat, Vec3, vec3},
};

const DARTS_PER_CLUSTER: usize = 100;
const CLUSTERS_PER_FLOCK: usize = 50;

/// Calls `each` with the transform and the colour of `count` darts.
pub fn walk(
    stack: &mut TransformStack,
    count: usize,
    seconds: f32,
    mut each: impl FnMut(Transform, Vec3) -> Result<()>,
) -> Result<()> {
    let clusters = count.div_ceil(DARTS_PER_CLUSTER);
    let flocks = clusters.div_ceil(CLUSTERS_PER_FLOCK);
    for flock in 0..flocks {
        let ring_fraction = flock as f32 / flocks as f32;
        stack.push().rotate(Quat::from_rotation_y(ring_fraction * TAU + seconds * 0.1)).translate(Vec3::X * 30.0);
        stack.rotate(Quat::from_rotation_z(ring_fraction * 3.0 * TAU + seconds * 0.3));
        for cluster in (0..clusters).skip(flock * CLUSTERS_PER_FLOCK).take(CLUSTERS_PER_FLOCK) {
            let direction = on_sphere(cluster % CLUSTERS_PER_FLOCK, CLUSTERS_PER_FLOCK);
            let tint = hue(ring_fraction, cluster);
            stack.push().translate(direction * 4.0).rotate(Quat::from_axis_angle(direction, seconds + cluster as f32));
            for dart in 0..DARTS_PER_CLUSTER.min(count - cluster * DARTS_PER_CLUSTER) {
                each(stack.push().translate(on_sphere(dart, DARTS_PER_CLUSTER) * 0.6).top(), tint)?;
                stack.pop()?;
            }
            stack.pop()?;
        }
        stack.pop()?;
    }
    Ok(())
}

/// Returns one of `count` points that are spread evenly over the unit sphere, along a Fibonacci spiral.
fn on_sphere(index: usize, count: usize) -> Vec3 {
    const GOLDEN_ANGLE: f32 = 2.399_963;
    let y = 1.0 - (2 * index + 1) as f32 / count as f32;
    let (sin, cos) = (index as f32 * GOLDEN_ANGLE).sin_cos();
    let radius = (1.0 - y * y).sqrt();
    vec3(cos * radius, y, sin * radius)
}

/// A cluster's colour. The hue follows the flock's place on the ring, and differs a little between its clusters.
fn hue(ring_fraction: f32, cluster: usize) -> Vec3 {
    let turn = ring_fraction + (cluster % 7) as f32 * 0.015;
    (vec3(0.0, 1.0, 2.0) / 3.0 + turn).map(|phase| (0.55 + 0.45 * (phase * TAU).cos()).powi(2))
}
