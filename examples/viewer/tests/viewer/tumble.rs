//! The simulation of `--scene tumble`.

use uniformly_viewer::model::{Model, Pose};

/// Returns the poses of the bodies in each frame of a display with this rate.
fn play(bodies: usize, frames_per_second: u32, seconds: u32) -> Vec<Vec<Pose>> {
    let model = Model::tumble(bodies);
    let mut simulation = model.simulation.unwrap();
    let mut poses: Vec<_> = model.nodes.iter().map(|node| node.pose).collect();
    // The floor is the last node, and the bodies come just before it.
    let floor = poses.len() - 1;
    let mut frames = Vec::new();
    for frame in 0..=seconds * frames_per_second {
        simulation(frame as f32 / frames_per_second as f32, &mut poses);
        frames.push(poses[floor - bodies..floor].to_vec());
    }
    frames
}

#[test]
fn bodies_move_in_every_frame_and_take_the_same_path_at_any_frame_rate() {
    let slow = play(20, 30, 2);
    let fast = play(20, 150, 2);
    for (slow, fast) in slow.iter().flatten().zip(fast.iter().step_by(5).flatten()) {
        assert!(slow.translation.distance(fast.translation) < 1e-4 && slow.rotation.abs_diff_eq(fast.rotation, 1e-4));
    }
    assert!(fast.windows(2).all(|pair| pair[0] != pair[1]));
}

#[test]
#[ignore = "slow: tests/soak runs it"]
fn no_body_leaves_the_cage() {
    for pose in play(300, 60, 20).iter().flatten() {
        // The cage's sides are 3 from its axis, which puts its twelve corners at 3.106.
        assert!(pose.translation.truncate().length() < 3.106 && pose.translation.z.abs() < 1.5, "{}", pose.translation);
    }
}
