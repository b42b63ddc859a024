//! A model on the GPU, posed through the transform graph.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use uniformly::{Gpu, NormalMatrix, Transform, TransformStack, glam::Vec3};

use crate::{
    Bounds,
    model::{Animation, Geometry, Model, Node, Part, Pose, Simulation},
    passes::{
        crowds::GpuCrowd,
        parts::{Assets, InstanceUniforms},
    },
    skins::Skins,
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
    pub crowds: Vec<GpuCrowd>,
    /// A box around each crowd.
    crowd_bounds: Vec<Bounds>,
    pub(crate) assets: Assets,
    /// The instances, sorted by part so that equal parts become one instanced draw.
    pub(crate) instances: Vec<Instance>,
    nodes: Vec<Node>,
    simulation: Option<Simulation>,
    /// Each node as the last frame posed it.
    posed: Vec<PosedNode>,
    skins: Skins,
    mesh_bounds: Vec<BoundsByJoint>,
}

/// The box around the vertices that follow each joint. A vertex lies between the places that its joints would give it, so
/// the posed boxes hold the posed mesh.
type BoundsByJoint = BTreeMap<usize, Bounds>;

#[derive(Clone, Default)]
struct PosedNode {
    /// `None` until the node is first posed.
    pose: Option<Pose>,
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
        let skins = Skins::new(gpu, model.joints.clone())?;
        let assets = Assets::new(gpu, &model, &skins.texture)?;
        let Model { nodes, meshes, animations, simulation, focus, lacks, .. } = model;
        let crowd_bounds = model.crowds.iter().map(|crowd| Bounds::around(crowd.boxes.iter().copied())).collect();
        let mut crowds = Vec::new();
        for crowd in model.crowds.into_iter().filter(|crowd| !crowd.boxes.is_empty()) {
            let mesh = crowd.part.mesh;
            crowds.push(GpuCrowd::new(gpu, crowd, &assets.meshes[mesh], meshes[mesh].indices.len() as u32)?);
        }
        let mut instances = Vec::new();
        for (node, Node { parts, first_joint, .. }) in nodes.iter().enumerate() {
            let first_joint = first_joint.map_or(-1, |joint| joint as i32);
            for &part in parts {
                let uniforms = InstanceUniforms { first_joint, ..InstanceUniforms::default() };
                instances.push(Instance { part, uniforms, bounds: Bounds::default(), is_mirrored: false, node });
            }
        }
        instances.sort_by_key(|instance| instance.part);

        let mut scene = Self {
            animations,
            playing: None,
            bounds: Bounds::default(),
            focus: Bounds::default(),
            lacks,
            crowds,
            crowd_bounds,
            assets,
            instances,
            posed: vec![PosedNode::default(); nodes.len()],
            nodes,
            simulation,
            skins,
            mesh_bounds: meshes.iter().map(bounds_by_joint).collect(),
        };
        scene.play(gpu, (!scene.animations.is_empty()).then_some(0))?;
        scene.focus = focus.unwrap_or(scene.bounds);
        Ok(scene)
    }

    /// Chooses the animation, and finds the scene's bounds by sampling it.
    pub fn play(&mut self, gpu: &mut Gpu, animation: Option<usize>) -> Result<()> {
        self.playing = animation;
        let (duration, steps) = animation.map_or((0.0, 1), |index| (self.animations[index].duration(), 32));
        let mut samples = self.crowd_bounds.clone();
        for step in (0..steps).rev() {
            self.pose(duration * step as f32 / steps as f32);
            let is_finite =
                |instance: &Instance| instance.bounds.corners().iter().all(|corner| corner.abs().max_element() < 1e12);
            ensure!(self.instances.iter().all(is_finite), "a part of the model lies beyond 1e12 units");
            samples.push(Bounds::around(self.instances.iter().map(|instance| instance.bounds)));
        }
        self.bounds = Bounds::around(samples.into_iter());
        self.bounds.half_size = self.bounds.half_size.max(Vec3::splat(1e-6));
        // The scene is posed at the start a second time, so that the next frame's motion vectors start from there.
        self.advance_to(gpu, 0.0)
    }

    pub fn is_moving(&self) -> bool {
        self.playing.is_some() || self.simulation.is_some()
    }

    /// Poses the scene for a new frame.
    pub fn advance_to(&mut self, gpu: &mut Gpu, seconds: f32) -> Result<()> {
        self.pose(seconds);
        Ok(self.skins.upload(gpu)?)
    }

    /// A node that has not moved keeps its `Transform`, so batches need not upload it.
    fn pose(&mut self, seconds: f32) {
        let mut poses: Vec<_> = self.nodes.iter().map(|node| node.pose).collect();
        if let Some(playing) = self.playing {
            self.animations[playing].apply(seconds, &mut poses);
        }
        if let Some(simulation) = &mut self.simulation {
            simulation(seconds, &mut poses);
        }

        let mut stack = TransformStack::new();
        let mut has_moved = vec![false; poses.len()];
        for (index, (node, pose)) in self.nodes.iter().zip(poses).enumerate() {
            if self.posed[index].pose == Some(pose) && node.parent.is_none_or(|parent| !has_moved[parent]) {
                continue;
            }
            has_moved[index] = true;
            stack.load(node.parent.map(|parent| self.posed[parent].world.clone()).unwrap_or_default());
            if let Some(matrix) = pose.matrix {
                stack.multiply(matrix);
            }
            // `save` caches the composed matrix, so that the node's children do not compose it again.
            let world = stack.translate(pose.translation).rotate(pose.rotation).scale(pose.scale).save().top();
            self.posed[index] = PosedNode { pose: Some(pose), world };
        }

        self.skins.pose(|node| self.posed[node].world.matrix());

        for Instance { part, uniforms, bounds, is_mirrored, node } in &mut self.instances {
            let world = &self.posed[*node].world;
            let boxes = self.mesh_bounds[part.mesh].iter();
            uniforms.previous_model = uniforms.model.clone();
            if let Some(first) = self.nodes[*node].first_joint {
                *bounds = Bounds::around(boxes.map(|(joint, held)| held.transformed(self.skins.matrix(first + joint))));
            } else if has_moved[*node] {
                uniforms.model = world.clone();
                uniforms.normal_matrix = NormalMatrix(world.clone());
                *bounds = Bounds::around(boxes.map(|(_, held)| held.transformed(world.matrix())));
            }
            // glTF takes the winding from a mesh's own node, even if joints place the mesh.
            if has_moved[*node] {
                *is_mirrored = world.matrix().determinant() < 0.0;
            }
        }
    }
}

fn bounds_by_joint(mesh: &Geometry) -> BoundsByJoint {
    let mut points: BTreeMap<usize, Vec<Vec3>> = BTreeMap::new();
    for vertex in mesh.indices.iter().map(|&index| &mesh.vertices[index as usize]) {
        for slot in (0..4).filter(|&slot| vertex.weights[slot] > 0.0) {
            points.entry(vertex.joints[slot].into()).or_default().push(vertex.position.into());
        }
    }
    points.into_iter().map(|(joint, points)| (joint, Bounds::around_points(points.into_iter()))).collect()
}
