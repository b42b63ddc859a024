//! Skinned meshes, bent once into the pose in which the first animation starts.

use anyhow::{Context, Result, ensure};
use gltf::json::{
    Index, Mesh, Skin,
    mesh::{Primitive, Semantic},
    validation::Checked::Valid,
};
use uniformly::glam::{Mat3, Mat4, Vec3};

use super::{Built, Import};
use crate::model::{Animation, Node, Pose, Vertex};

impl Import<'_> {
    /// Adds a root for each, since the joints alone place a skinned mesh, and its own node does not.
    pub fn skins(&self, skinned: &[(usize, Index<Mesh>, Index<Skin>)], built: &mut Built) -> Result<()> {
        let mut poses: Vec<_> = built.model.nodes.iter().map(|node| node.pose).collect();
        // The joints' own values may be no pose at all, where a rig was solved only for its animations.
        built.model.animations.first().inspect(|first| first.apply(0.0, &mut poses));
        let mut worlds: Vec<Mat4> = Vec::new();
        for (node, pose) in built.model.nodes.iter().zip(&poses) {
            let local = Mat4::from_scale_rotation_translation(pose.scale, pose.rotation, pose.translation);
            worlds.push(node.parent.map_or(Mat4::IDENTITY, |at| worlds[at]) * pose.matrix.unwrap_or_default() * local);
        }

        let mut is_held = vec![false; poses.len()];
        for &(own, mesh, skin) in skinned {
            let joints = self.joints(self.get(skin)?, built).with_context(|| format!("skin {skin}"))?;
            joints.iter().for_each(|&(place, _)| is_held[place] = true);
            // Its own node still decides the winding, so a mirror there stays out of the vertices.
            let scale = Vec3::ONE.with_x(worlds[own].determinant().signum());
            let matrices: Vec<_> =
                joints.iter().map(|&(place, unbind)| Mat4::from_scale(scale) * worlds[place] * unbind).collect();
            let parts = self.parts(mesh, Some(&matrices), built)?;
            built.model.nodes.push(Node { parts, pose: Pose { scale, ..Pose::default() }, ..Node::default() });
        }

        // Joints and their ancestors stay in that pose, so that what a hand holds stays in it.
        for (place, pose) in poses.into_iter().enumerate().rev() {
            if is_held[place] {
                let node = &mut built.model.nodes[place];
                node.pose = pose;
                node.parent.inspect(|&parent| is_held[parent] = true);
            }
        }
        built.model.animations.retain_mut(|Animation { channels, .. }| {
            if channels.extract_if(.., |channel| is_held[channel.node]).count() > 0 {
                self.lack("the animation of skins");
            }
            !channels.is_empty()
        });
        Ok(())
    }

    /// The place of each in the model, and its inverse bind matrix.
    fn joints(&self, skin: &Skin, built: &Built) -> Result<Vec<(usize, Mat4)>> {
        let count = skin.joints.len();
        self.spend(count as u64, size_of::<Mat4>() as u64)?;
        let unbinds = skin.inverse_bind_matrices.map_or(Ok(vec![Mat4::IDENTITY; count]), |it| self.matrices(it))?;
        ensure!(unbinds.len() >= count, "it has {} matrices for {count} joints", unbinds.len());
        let each = skin.joints.iter().zip(unbinds).map(|(joint, unbind)| {
            let place = built.nodes.get(&joint.value()).with_context(|| format!("node {joint} is not in the scene"))?;
            Ok((*place, unbind))
        });
        each.collect()
    }

    pub fn bend(&self, primitive: &Primitive, joints: &[Mat4], vertices: &mut [Vertex]) -> Result<()> {
        let attribute = |semantic| primitive.attributes.get(&Valid(semantic)).copied();
        let sets = (0..).map_while(|set| attribute(Semantic::Joints(set)).zip(attribute(Semantic::Weights(set))));
        let mut sums = vec![Mat4::ZERO; vertices.len()];
        for (chosen, weights) in sets {
            let (chosen, weights) = (self.vectors(chosen, &[4])?, self.vectors(weights, &[4])?);
            ensure!([chosen.len(), weights.len()] == [sums.len(); 2], "its joints and weights are not one a vertex");
            for (sum, (chosen, weights)) in sums.iter_mut().zip(chosen.into_iter().zip(weights)) {
                for (joint, weight) in (0..4).map(|at| (chosen[at], weights[at])).filter(|it| it.1 > 0.0) {
                    *sum +=
                        *joints.get(joint as usize).with_context(|| format!("its skin has no joint {joint}"))? * weight;
                }
            }
        }
        for (vertex, sum) in vertices.iter_mut().zip(sums).filter(|(_, sum)| sum.w_axis.w > 0.0) {
            // The weights may not add up to 1.
            let matrix = sum / sum.w_axis.w;
            let (linear, [x, y, z, side]) = (Mat3::from_mat4(matrix), vertex.tangent);
            let normal = linear.try_inverse().unwrap_or(Mat3::ZERO).transpose() * Vec3::from(vertex.normal);
            vertex.position = (matrix * Vec3::from(vertex.position).extend(1.0)).truncate().into();
            vertex.normal = normal.normalize_or_zero().into();
            vertex.tangent = (linear * Vec3::new(x, y, z)).normalize_or_zero().extend(side).into();
        }
        Ok(())
    }
}
