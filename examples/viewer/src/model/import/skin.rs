//! Reads glTF's skins. The viewer does not animate them: joints skinned mesh is deformed once, on the CPU, into the pose in
//! which the first animation starts.

use anyhow::{Context, Result, ensure};
use gltf::json::{
    Index, Mesh, Skin,
    mesh::{Primitive, Semantic},
    validation::Checked::Valid,
};
use uniformly::glam::{Mat3, Mat4, Vec3};

use super::{Built, Import};
use crate::model::{Animation, Node, Pose, Vertex};

/// A node that has a mesh and a skin.
pub struct SkinnedNode {
    /// The node's index in the model.
    pub node: usize,
    pub mesh: Index<Mesh>,
    pub skin: Index<Skin>,
}

struct Joint {
    /// The index of the joint's node in the model.
    node: usize,
    inverse_bind_matrix: Mat4,
}

impl Import<'_> {
    /// Deforms each skinned mesh, and adds it as a new root node: in glTF only the joints place a skinned mesh, and the
    /// transform of its own node is ignored.
    pub fn skins(&self, skinned: &[SkinnedNode], built: &mut Built) -> Result<()> {
        let mut poses: Vec<_> = built.model.nodes.iter().map(|node| node.pose).collect();
        // Some rigs are solved only for their animations, and the joints' own transforms are then no usable pose.
        if let Some(first) = built.model.animations.first() {
            first.apply(0.0, &mut poses);
        }
        let mut world_matrices: Vec<Mat4> = Vec::new();
        for (node, pose) in built.model.nodes.iter().zip(&poses) {
            let parent = node.parent.map_or(Mat4::IDENTITY, |parent| world_matrices[parent]);
            let local = Mat4::from_scale_rotation_translation(pose.scale, pose.rotation, pose.translation);
            world_matrices.push(parent * pose.matrix.unwrap_or_default() * local);
        }

        let mut is_frozen = vec![false; poses.len()];
        for &SkinnedNode { node, mesh, skin } in skinned {
            let joints = self.joints(self.get(skin)?, built).with_context(|| format!("skin {skin}"))?;
            // The mesh's own node still decides the winding. If it is mirrored, the new node is mirrored too, and the
            // vertices get the opposite mirror.
            let scale = Vec3::ONE.with_x(world_matrices[node].determinant().signum());
            let mut joint_matrices = Vec::new();
            for joint in joints {
                is_frozen[joint.node] = true;
                joint_matrices.push(Mat4::from_scale(scale) * world_matrices[joint.node] * joint.inverse_bind_matrix);
            }
            let parts = self.parts(mesh, Some(&joint_matrices), built)?;
            built.model.nodes.push(Node { parts, pose: Pose { scale, ..Pose::default() }, ..Node::default() });
        }

        // The joints and their ancestors are frozen in the same pose, so that a sword stays in the hand that holds it.
        for (index, pose) in poses.into_iter().enumerate().rev() {
            if is_frozen[index] {
                let node = &mut built.model.nodes[index];
                node.pose = pose;
                if let Some(parent) = node.parent {
                    is_frozen[parent] = true;
                }
            }
        }
        for Animation { channels, .. } in &mut built.model.animations {
            if channels.iter().any(|channel| is_frozen[channel.node]) {
                self.lack("the animation of skins");
                channels.retain(|channel| !is_frozen[channel.node]);
            }
        }
        built.model.animations.retain(|animation| !animation.channels.is_empty());
        Ok(())
    }

    fn joints(&self, skin: &Skin, built: &Built) -> Result<Vec<Joint>> {
        let count = skin.joints.len();
        self.spend(count as u64, size_of::<Mat4>() as u64)?;
        let matrices = match skin.inverse_bind_matrices {
            Some(accessor) => self.matrices(accessor)?,
            None => vec![Mat4::IDENTITY; count],
        };
        ensure!(matrices.len() >= count, "it has {} matrices for {count} joints", matrices.len());
        let joints = skin.joints.iter().zip(matrices).map(|(joint, inverse_bind_matrix)| {
            let &node = built.nodes.get(&joint.value()).with_context(|| format!("node {joint} is not in the scene"))?;
            Ok(Joint { node, inverse_bind_matrix })
        });
        joints.collect()
    }

    /// Transforms each vertex by the weighted mean of its joints' matrices.
    pub fn apply_skin(&self, primitive: &Primitive, joints: &[Mat4], vertices: &mut [Vertex]) -> Result<()> {
        let attribute = |semantic| primitive.attributes.get(&Valid(semantic)).copied();
        let sets = (0..).map_while(|set| attribute(Semantic::Joints(set)).zip(attribute(Semantic::Weights(set))));
        let mut sums = vec![Mat4::ZERO; vertices.len()];
        for (indices, weights) in sets {
            let indices = self.vectors(indices, &[4])?;
            let weights = self.vectors(weights, &[4])?;
            ensure!([indices.len(), weights.len()] == [sums.len(); 2], "its joints and weights are not one a vertex");
            for (sum, (indices, weights)) in sums.iter_mut().zip(indices.into_iter().zip(weights)) {
                let influences = indices.to_array().into_iter().zip(weights.to_array());
                for (joint, weight) in influences.filter(|&(_, weight)| weight > 0.0) {
                    let matrix =
                        joints.get(joint as usize).with_context(|| format!("its skin has no joint {joint}"))?;
                    *sum += *matrix * weight;
                }
            }
        }
        for (vertex, sum) in vertices.iter_mut().zip(sums).filter(|(_, sum)| sum.w_axis.w > 0.0) {
            // A file's weights need not add up to 1. Their sum has ended up in the matrix's last element.
            let matrix = sum / sum.w_axis.w;
            let linear = Mat3::from_mat4(matrix);
            let [x, y, z, handedness] = vertex.tangent;
            let normal = linear.try_inverse().unwrap_or(Mat3::ZERO).transpose() * Vec3::from(vertex.normal);
            vertex.position = (matrix * Vec3::from(vertex.position).extend(1.0)).truncate().into();
            vertex.normal = normal.normalize_or_zero().into();
            vertex.tangent = (linear * Vec3::new(x, y, z)).normalize_or_zero().extend(handedness).into();
        }
        Ok(())
    }
}
