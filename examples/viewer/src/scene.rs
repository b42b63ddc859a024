//! A model on the GPU, posed through the transform graph.

use anyhow::{Result, ensure};
use uniformly::{Gpu, NormalMatrix, Transform, TransformStack, glam::Vec3};

use crate::{
    Bounds,
    model::{Animation, Model, Node, Part, Pose},
    passes::parts::{Assets, Placed},
};

pub struct Scene {
    pub animations: Vec<Animation>,
    /// The index of the one that plays.
    pub playing: Option<usize>,
    /// Holds it at rest and in motion.
    pub bounds: Bounds,
    pub focus: Bounds,
    pub lacks: Vec<String>,
    pub(crate) assets: Assets,
    /// Sorted by part.
    pub(crate) instances: Vec<Instance>,
    nodes: Vec<Node>,
    /// Each node's pose, and its place in the world.
    posed: Vec<(Pose, Transform)>,
    mesh_bounds: Vec<Bounds>,
}

pub(crate) struct Instance {
    pub part: Part,
    pub placed: Placed,
    pub bounds: Bounds,
    pub is_mirrored: bool,
    node: usize,
}

impl Scene {
    pub fn new(gpu: &mut Gpu, model: Model) -> Result<Self> {
        let assets = Assets::new(gpu, &model)?;
        let Model { nodes, meshes, animations, focus, lacks, .. } = model;
        let each =
            meshes.iter().map(|mesh| mesh.indices.iter().map(|&at| Vec3::from(mesh.vertices[at as usize].position)));
        let mesh_bounds = each.map(Bounds::around).collect();
        let parts =
            nodes.iter().enumerate().flat_map(|(index, node)| node.parts.iter().map(move |&part| (index, part)));
        let (placed, bounds) = (Placed::default(), Bounds::default());
        let instance = |(node, part)| Instance { part, placed: placed.clone(), bounds, is_mirrored: false, node };
        let mut instances: Vec<_> = parts.map(instance).collect();
        instances.sort_by_key(|instance| instance.part);

        let (playing, posed) = (None, Vec::new());
        let mut scene =
            Self { animations, playing, bounds, focus: bounds, lacks, assets, instances, nodes, posed, mesh_bounds };
        scene.play((!scene.animations.is_empty()).then_some(0))?;
        scene.focus = focus.unwrap_or(scene.bounds);
        Ok(scene)
    }

    /// Chooses the animation, and measures the room that it takes.
    pub fn play(&mut self, animation: Option<usize>) -> Result<()> {
        self.playing = animation;
        let (duration, steps) = animation.map_or((0.0, 1), |index| (self.animations[index].duration(), 32));
        let mut corners = Vec::new();
        for step in (0..steps).rev() {
            self.advance_to(duration * step as f32 / steps as f32);
            let is_finite =
                |instance: &Instance| instance.bounds.corners().iter().all(|corner| corner.abs().max_element() < 1e12);
            ensure!(self.instances.iter().all(is_finite), "a part of the model lies beyond 1e12 units");
            corners
                .extend(Bounds::around(self.instances.iter().flat_map(|instance| instance.bounds.corners())).corners());
        }
        self.bounds = Bounds::around(corners.into_iter());
        self.bounds.half = self.bounds.half.max(Vec3::splat(1e-6));
        // Once more, so that the next frame's motion starts from here.
        self.advance_to(0.0);
        Ok(())
    }

    /// Poses it for a new frame. A node that has not moved keeps its `Transform`, so batches skip it.
    pub fn advance_to(&mut self, seconds: f32) {
        let mut poses: Vec<_> = self.nodes.iter().map(|node| node.pose).collect();
        self.playing.inspect(|&index| self.animations[index].apply(seconds, &mut poses));

        let (mut stack, mut has_moved) = (TransformStack::new(), vec![false; poses.len()]);
        for (index, (node, pose)) in self.nodes.iter().zip(poses).enumerate() {
            let is_same = self.posed.get(index).is_some_and(|(last, _)| *last == pose);
            if is_same && node.parent.is_none_or(|parent| !has_moved[parent]) {
                continue;
            }
            has_moved[index] = true;
            stack.load(node.parent.map(|parent| self.posed[parent].1.clone()).unwrap_or_default());
            pose.matrix.inspect(|&matrix| _ = stack.multiply(matrix));
            // A save keeps its matrix for the node's children.
            let world = stack.translate(pose.translation).rotate(pose.rotation).scale(pose.scale).save().top();
            match self.posed.get_mut(index) {
                Some(posed) => *posed = (pose, world),
                None => self.posed.push((pose, world)),
            }
        }

        for Instance { part, placed, bounds, is_mirrored, node } in &mut self.instances {
            placed.previous_model = placed.model.clone();
            if has_moved[*node] {
                placed.model = self.posed[*node].1.clone();
                placed.normal_matrix = NormalMatrix(placed.model.clone());
                let matrix = placed.model.matrix();
                (*bounds, *is_mirrored) = (self.mesh_bounds[part.mesh].moved(matrix), matrix.determinant() < 0.0);
            }
        }
    }
}
