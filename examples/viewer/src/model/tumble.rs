//! Rigid bodies that tumble in a turning cage. They spin, collide and pass behind thin bars, which is the hard case for the
//! temporal filters.

use std::f32::consts::TAU;

use rapier3d::prelude::{self as rapier, ColliderBuilder, PhysicsWorld, RigidBodyBuilder, RigidBodyHandle};
use uniformly::glam::{Quat, Vec3, vec3};

use super::*;

const CUBE: usize = 0;
const SPHERE: usize = 1;
const CAGE_RADIUS: f32 = 3.0;
const CAGE_HALF_DEPTH: f32 = 1.5;
const CAGE_SIDES: usize = 12;
const PAINTS: [Vec3; 5] =
    [vec3(0.7, 0.04, 0.02), vec3(0.85, 0.55, 0.03), vec3(0.02, 0.2, 0.6), vec3(0.02, 0.4, 0.2), Vec3::splat(0.8)];
/// After this many steps for one frame the simulation drops time, since catching up would make the next frame slower still.
const MOST_STEPS: usize = 4;

impl Model {
    /// Makes a cage that holds this many boxes and balls. There is room for 350.
    pub fn tumble(bodies: usize) -> Self {
        let focus = Bounds { center: Vec3::ZERO, half_size: Vec3::splat(0.7 * CAGE_RADIUS) };
        let mut model = Self { meshes: vec![cube(), sphere()], focus: Some(focus), ..Self::default() };
        let mut physics = Physics::default();
        model.add_cage(&mut physics);

        let paints = PAINTS.map(|color| model.add_material(color, 0.0, 0.35));
        let mut random = fastrand::Rng::with_seed(1);
        for index in 0..bodies {
            // The bodies start in a grid of 7 by 5, layer upon layer.
            let place = 0.5 * vec3((index % 7) as f32 - 3.0, (index / 35) as f32 - 4.0, (index / 7 % 5) as f32 - 2.0);
            let size = vec3(0.1 + 0.13 * random.f32(), 0.1 + 0.13 * random.f32(), 0.2);
            let paint = paints[random.usize(..paints.len())];
            let (node, collider) = if index % 4 == 0 {
                (model.add(None, SPHERE, paint, place, Vec3::splat(size.z)), ColliderBuilder::ball(size.z))
            } else {
                (model.add(None, CUBE, paint, place, size), ColliderBuilder::cuboid(size.x, size.y, size.z))
            };
            let body = RigidBodyBuilder::dynamic().translation(place.to_array().into());
            let handle = physics.add(node, body);
            physics.world.insert_collider(collider.restitution(0.4), Some(handle));
        }

        let floor = model.add_material(vec3(0.4, 0.38, 0.35), 0.0, 0.8);
        model.add(None, CUBE, floor, Vec3::NEG_Y * (CAGE_RADIUS + 0.5), vec3(12.0, 0.2, 12.0));
        model.simulation = Some(Box::new(move |seconds, poses| physics.pose(seconds, poses)));
        model
    }

    /// Adds a node that turns around z, with a child for each side. The bodies meet solid walls where the bars are drawn.
    fn add_cage(&mut self, physics: &mut Physics) {
        let steel = self.add_material(Vec3::splat(0.75), 1.0, 0.35);
        let cage = self.add_group(None, Quat::IDENTITY);
        let handle = physics.add(cage, RigidBodyBuilder::kinematic_velocity_based().angvel(rapier::Vector::Z * 0.9));
        let mut add_wall = |rotation: Quat, center: Vec3, size: Vec3| {
            let wall =
                ColliderBuilder::cuboid(size.x, size.y, size.z).translation((rotation * center).to_array().into());
            physics.world.insert_collider(wall.rotation(rotation.to_scaled_axis().to_array().into()), Some(handle));
        };
        let half_width = CAGE_RADIUS * (0.5 * TAU / CAGE_SIDES as f32).tan();
        for index in 0..CAGE_SIDES {
            let rotation = Quat::from_rotation_z(TAU * index as f32 / CAGE_SIDES as f32);
            let side = Some(self.add_group(Some(cage), rotation));
            add_wall(rotation, Vec3::Y * (CAGE_RADIUS + 1.0), vec3(2.0, 1.0, CAGE_HALF_DEPTH + 1.0));
            for x in [-1.0, -0.5, 0.0, 0.5] {
                self.add(
                    side,
                    CUBE,
                    steel,
                    vec3(x * half_width, CAGE_RADIUS, 0.0),
                    vec3(0.012, 0.012, CAGE_HALF_DEPTH),
                );
            }
            for z in [-CAGE_HALF_DEPTH, CAGE_HALF_DEPTH] {
                self.add(side, CUBE, steel, vec3(0.0, CAGE_RADIUS, z), vec3(half_width, 0.05, 0.05));
                self.add(side, CUBE, steel, vec3(0.0, 0.5 * CAGE_RADIUS, z), vec3(0.012, 0.5 * CAGE_RADIUS, 0.012));
            }
            // Every third side has a paddle, which lifts bodies and drops them.
            if index % 3 == 0 {
                let center = Vec3::Y * (CAGE_RADIUS - 0.35);
                let size = vec3(0.06, 0.35, CAGE_HALF_DEPTH);
                self.add(side, CUBE, steel, center, size);
                add_wall(rotation, center, size);
            }
        }
        for end in [Vec3::Z, Vec3::NEG_Z] {
            add_wall(Quat::IDENTITY, end * (CAGE_HALF_DEPTH + 1.0), Vec3::splat(CAGE_RADIUS + 1.0).with_z(1.0));
        }
    }
}

#[derive(Default)]
struct Physics {
    world: PhysicsWorld,
    bodies: Vec<Body>,
    /// The time that the last step reached.
    seconds: f32,
}

struct Body {
    node: usize,
    handle: RigidBodyHandle,
    before_last_step: rapier::Pose,
}

impl Physics {
    fn add(&mut self, node: usize, body: RigidBodyBuilder) -> RigidBodyHandle {
        let handle = self.world.insert_body(body.can_sleep(false));
        self.bodies.push(Body { node, handle, before_last_step: *self.world.bodies[handle].position() });
        handle
    }

    /// Steps past this time, and poses each node between the last two steps. Without that, a display that is faster than
    /// the steps would have frames with no motion.
    fn pose(&mut self, seconds: f32, poses: &mut [Pose]) {
        let step = self.world.integration_parameters.dt;
        self.seconds = self.seconds.max(seconds - MOST_STEPS as f32 * step);
        while self.seconds < seconds {
            for body in &mut self.bodies {
                body.before_last_step = *self.world.bodies[body.handle].position();
            }
            self.world.step();
            self.seconds += step;
        }
        let fraction = 1.0 - (self.seconds - seconds) / step;
        for Body { node, handle, before_last_step } in &self.bodies {
            let between = before_last_step.lerp(self.world.bodies[*handle].position(), fraction.max(0.0));
            poses[*node].translation = between.translation.to_array().into();
            poses[*node].rotation = Quat::from_array(between.rotation.to_array());
        }
    }
}
