//! A model on the GPU, posed through the transform graph.

use anyhow::{Result, ensure};
use uniformly::{Gpu, NormalMatrix, Transform, TransformStack, glam::Vec3};

use crate::{
    Bounds,
    model::{Animation, Model, Node, Part, Pose},
    passes::parts::{Assets, InstanceUniforms},
};

pub struct Scene {
    pub animations: Vec<Animation>,
    /// The index of the animation that plays.
    pub playing: Option<usize>,
    /// A box that holds the scene throughout that animation.
    pub bounds: Bounds,
    /// The box that the camera frames.
    pub focus: Bounds,
    /// The features of the file that are not drawn.
    pub lacks: Vec<String>,
    pub(crate) assets: Assets,
    /// The instances, sorted by part so that equal parts become one instanced draw.
    pub(crate) instances: Vec<Instance>,
    nodes: Vec<Node>,
    /// Each node as the last frame posed it.
    posed: Vec<PosedNode>,
    mesh_bounds: Vec<Bounds>,
}

struct PosedNode {
    pose: Pose,
    world: Transform,
}

/// One part of one node.
pub(crate) struct Instance {
    pub part: Part,
    pub uniforms: InstanceUniforms,
    pub bounds: Bounds,
    pub is_mirrored: bool,
    node: usize,
}

impl Scene {
    pub fn new(gpu: &mut Gpu, model: Model) -> Result<Self> {
        let assets = Assets::new(gpu, &model)?;
        let Model { nodes, meshes, animations, focus, lacks, .. } = model;
        let mesh_bounds = meshes.iter().map(|mesh| {
            Bounds::around_points(mesh.indices.iter().map(|&index| Vec3::from(mesh.vertices[index as usize].position)))
        });
        let mut instances = Vec::new();
        for (node, Node { parts, .. }) in nodes.iter().enumerate() {
            for &part in parts {
                instances.push(Instance {
                    part,
                    uniforms: InstanceUniforms::default(),
                    bounds: Bounds::default(),
                    is_mirrored: false,
                    node,
                });
            }
        }
        instances.sort_by_key(|instance| instance.part);

        let mut scene = Self {
            animations,
            playing: None,
            bounds: Bounds::default(),
            focus: Bounds::default(),
            lacks,
            assets,
            instances,
            nodes,
            posed: Vec::new(),
            mesh_bounds: mesh_bounds.collect(),
        };
        scene.play((!scene.animations.is_empty()).then_some(0))?;
        scene.focus = focus.unwrap_or(scene.bounds);
        Ok(scene)
    }

    /// Chooses the animation, and finds the scene's bounds by sampling it.
    pub fn play(&mut self, animation: Option<usize>) -> Result<()> {
        self.playing = animation;
        let (duration, steps) = animation.map_or((0.0, 1), |index| (self.animations[index].duration(), 32));
        let mut corners = Vec::new();
        for step in (0..steps).rev() {
            self.advance_to(duration * step as f32 / steps as f32);
            let is_finite =
                |instance: &Instance| instance.bounds.corners().iter().all(|corner| corner.abs().max_element() < 1e12);
            ensure!(self.instances.iter().all(is_finite), "a part of the model lies beyond 1e12 units");
            corners.extend(
                Bounds::around_points(self.instances.iter().flat_map(|instance| instance.bounds.corners())).corners(),
            );
        }
        self.bounds = Bounds::around_points(corners.into_iter());
        self.bounds.half_size = self.bounds.half_size.max(Vec3::splat(1e-6));
        // The scene is posed at the start a second time, so that the next frame's motion vectors start from there.
        self.advance_to(0.0);
        Ok(())
    }

    /// Poses the scene for a new frame. A node that has not moved keeps its `Transform`, so batches need not upload it.
    pub fn advance_to(&mut self, seconds: f32) {
        let mut poses: Vec<_> = self.nodes.iter().map(|node| node.pose).collect();
        if let Some(playing) = self.playing {
            self.animations[playing].apply(seconds, &mut poses);
        }

        let mut stack = TransformStack::new();
        let mut has_moved = vec![false; poses.len()];
        for (index, (node, pose)) in self.nodes.iter().zip(poses).enumerate() {
            let is_same = self.posed.get(index).is_some_and(|last| last.pose == pose);
            if is_same && node.parent.is_none_or(|parent| !has_moved[parent]) {
                continue;
            }
            has_moved[index] = true;
            stack.load(node.parent.map(|parent| self.posed[parent].world.clone()).unwrap_or_default());
            if let Some(matrix) = pose.matrix {
                stack.multiply(matrix);
            }
            // `save` caches the composed matrix, so that the node's children do not compose it again.
            let world = stack.translate(pose.translation).rotate(pose.rotation).scale(pose.scale).save().top();
            match self.posed.get_mut(index) {
                Some(posed) => *posed = PosedNode { pose, world },
                None => self.posed.push(PosedNode { pose, world }),
            }
        }

        for Instance { part, uniforms, bounds, is_mirrored, node } in &mut self.instances {
            uniforms.previous_model = uniforms.model.clone();
            if has_moved[*node] {
                uniforms.model = self.posed[*node].world.clone();
                uniforms.normal_matrix = NormalMatrix(uniforms.model.clone());
                let matrix = uniforms.model.matrix();
                *bounds = self.mesh_bounds[part.mesh].transformed(matrix);
                *is_mirrored = matrix.determinant() < 0.0;
            }
        }
    }
}
