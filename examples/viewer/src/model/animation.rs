//! Keyframes that move nodes.

use uniformly::glam::{Quat, Vec4};

use super::Pose;

#[derive(Clone)]
pub struct Animation {
    pub name: String,
    pub channels: Vec<Channel>,
}

/// The keyframes of one property of one node.
#[derive(Clone)]
pub struct Channel {
    pub node: usize,
    pub property: Property,
    pub interpolation: Interpolation,
    /// The times of the keyframes, in ascending order. There is at least one.
    pub times: Vec<f32>,
    /// One value for each time, or three for a cubic spline: the in-tangent, the value and the out-tangent.
    pub values: Vec<Vec4>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Property {
    Translation,
    Rotation,
    Scale,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Interpolation {
    Step,
    Linear,
    Cubic,
}

impl Animation {
    pub fn duration(&self) -> f32 {
        self.channels.iter().filter_map(|channel| channel.times.last().copied()).fold(0.0, f32::max)
    }

    /// Sets the animated properties of the nodes' `poses` to their values at this time. The animation loops.
    pub fn apply(&self, seconds: f32, poses: &mut [Pose]) {
        let seconds = seconds % self.duration().max(f32::MIN_POSITIVE);
        for channel in &self.channels {
            let value = channel.value_at(seconds);
            let pose = &mut poses[channel.node];
            match channel.property {
                Property::Translation => pose.translation = value.truncate(),
                Property::Rotation => pose.rotation = rotation(value),
                Property::Scale => pose.scale = value.truncate(),
            }
        }
    }
}

impl Channel {
    fn value_at(&self, seconds: f32) -> Vec4 {
        let value =
            |key: usize| self.values[if self.interpolation == Interpolation::Cubic { 3 * key + 1 } else { key }];
        let next = self.times.partition_point(|&time| time <= seconds);
        let previous = next.saturating_sub(1);
        if next == 0 || next == self.times.len() {
            return value(previous);
        }
        let span = self.times[next] - self.times[previous];
        let t = (seconds - self.times[previous]) / span;
        let from = value(previous);
        let to = value(next);
        match self.interpolation {
            Interpolation::Step => from,
            Interpolation::Linear if self.property == Property::Rotation => {
                rotation(from).slerp(rotation(to), t).into()
            }
            Interpolation::Linear => from.lerp(to, t),
            Interpolation::Cubic => {
                // This is the Hermite spline of the glTF specification.
                let out_tangent = self.values[3 * previous + 2];
                let in_tangent = self.values[3 * next];
                from.lerp(to, t * t * (3.0 - 2.0 * t))
                    + span * t * (1.0 - t) * ((1.0 - t) * out_tangent - t * in_tangent)
            }
        }
    }
}

/// Makes a unit quaternion from a file's four numbers, which need not be normalised.
pub(super) fn rotation(value: Vec4) -> Quat {
    Quat::from_vec4(value.normalize_or(Vec4::W))
}
