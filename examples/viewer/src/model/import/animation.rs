//! Animations of the scene's nodes.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use gltf::json::animation as json;

use super::{Import, known};
use crate::model::{Animation, Channel, Interpolation, Property};

impl Import<'_> {
    pub fn animation(&self, index: usize, read: &json::Animation, nodes: &HashMap<usize, usize>) -> Result<Animation> {
        let mut channels = Vec::new();
        for json::Channel { sampler, target, .. } in &read.channels {
            self.get(target.node)?;
            let Some(&node) = nodes.get(&target.node.value()) else { continue };
            let (property, length) = match known(target.path, "path")? {
                json::Property::Translation => (Property::Translation, 3),
                json::Property::Rotation => (Property::Rotation, 4),
                json::Property::Scale => (Property::Scale, 3),
                // The mesh has named the lack.
                json::Property::MorphTargetWeights => continue,
            };
            let sampler = read.samplers.get(sampler.value()).with_context(|| format!("it has no sampler {sampler}"))?;
            let (interpolation, each) = match known(sampler.interpolation, "interpolation")? {
                json::Interpolation::Step => (Interpolation::Step, 1),
                json::Interpolation::Linear => (Interpolation::Linear, 1),
                json::Interpolation::CubicSpline => (Interpolation::Cubic, 3),
            };
            let times: Vec<_> = self.vectors(sampler.input, &[1])?.iter().map(|time| time.x).collect();
            let values = self.vectors(sampler.output, &[length])?;
            ensure!(!times.is_empty() && times.is_sorted(), "the times of accessor {} do not rise", sampler.input);
            ensure!(values.len() == each * times.len(), "it has {} values for {} times", values.len(), times.len());
            channels.push(Channel { node, property, interpolation, times, values });
        }
        Ok(Animation { name: read.name.clone().unwrap_or_else(|| format!("Animation {index}")), channels })
    }
}
