//! Reads glTF's animations.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use gltf::json::animation as json;

use super::{Import, known};
use crate::model::{Animation, Channel, Interpolation, Property};

impl Import<'_> {
    /// Reads the channels that move nodes of the scene. `node_indices` maps the file's nodes to the model's.
    pub fn animation(
        &self,
        index: usize,
        animation: &json::Animation,
        node_indices: &HashMap<usize, usize>,
    ) -> Result<Animation> {
        let mut channels = Vec::new();
        for json::Channel { sampler, target, .. } in &animation.channels {
            self.get(target.node)?;
            let Some(&node) = node_indices.get(&target.node.value()) else { continue };
            let (property, length) = match known(target.path, "path")? {
                json::Property::Translation => (Property::Translation, 3),
                json::Property::Rotation => (Property::Rotation, 4),
                json::Property::Scale => (Property::Scale, 3),
                // Reading the mesh has already noted that morph targets are unsupported.
                json::Property::MorphTargetWeights => continue,
            };
            let sampler =
                animation.samplers.get(sampler.value()).with_context(|| format!("it has no sampler {sampler}"))?;
            let (interpolation, values_per_time) = match known(sampler.interpolation, "interpolation")? {
                json::Interpolation::Step => (Interpolation::Step, 1),
                json::Interpolation::Linear => (Interpolation::Linear, 1),
                json::Interpolation::CubicSpline => (Interpolation::Cubic, 3),
            };
            let times: Vec<_> = self.vectors(sampler.input, &[1])?.iter().map(|time| time.x).collect();
            let values = self.vectors(sampler.output, &[length])?;
            ensure!(!times.is_empty() && times.is_sorted(), "the times of accessor {} do not rise", sampler.input);
            ensure!(
                values.len() == values_per_time * times.len(),
                "it has {} values for {} times",
                values.len(),
                times.len()
            );
            channels.push(Channel { node, property, interpolation, times, values });
        }
        Ok(Animation { name: animation.name.clone().unwrap_or_else(|| format!("Animation {index}")), channels })
    }
}
