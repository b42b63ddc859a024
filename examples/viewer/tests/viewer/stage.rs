//! A renderer with scenes that are made for measuring.

use uniformly::{
    Format, Gpu, Texture,
    glam::{UVec2, Vec3, Vec4},
};
use uniformly_viewer::{
    Antialiasing, Camera, Renderer, Scene, Shown,
    model::{Factors, Geometry, Material, Model, Node, Part, Pose, Vertex, sphere},
};

pub const SPHERE: usize = 0;
/// From -1 to 1 in x and z, facing up, without normals.
pub const SQUARE: usize = 1;

pub struct Stage<'a> {
    pub gpu: &'a mut Gpu,
    pub renderer: Renderer,
    pub size: UVec2,
    frame: u64,
}

impl<'a> Stage<'a> {
    pub fn new(gpu: &'a mut Gpu) -> Self {
        let mut renderer = Renderer::new(gpu).unwrap();
        (renderer.settings.antialiasing, renderer.shadows.settings.resolution) = (Antialiasing::None, 128);
        Self { gpu, renderer, size: UVec2::splat(64), frame: 0 }
    }

    pub fn scene(&mut self, model: Model) -> Scene {
        self.renderer.cut();
        Scene::new(self.gpu, model).unwrap()
    }

    /// The same light from all around.
    pub fn set_sky(&mut self, light: f32) {
        let sky = Texture::new(self.gpu, UVec2::ONE, Format::Rgba32F, bytemuck::bytes_of(&Vec4::splat(light)));
        self.renderer.environment.photo = Some(sky.unwrap().sampler());
    }

    pub fn draw(&mut self, scene: &Scene, camera: &Camera, shown: Shown) -> Vec<Vec4> {
        (self.frame, self.renderer.settings.shown) = (self.frame + 1, shown);
        self.renderer.draw(self.gpu, scene, camera, self.frame, self.size).unwrap();
        self.read(shown)
    }

    /// Another target of the last frame.
    pub fn read(&mut self, shown: Shown) -> Vec<Vec4> {
        self.renderer.settings.shown = shown;
        self.renderer.shown().0.read(self.gpu).unwrap()
    }

    pub fn centre(&mut self, scene: &Scene, camera: &Camera, shown: Shown) -> Vec4 {
        self.draw(scene, camera, shown)[(self.size.y / 2 * self.size.x + self.size.x / 2) as usize]
    }
}

/// Each part is a mesh, its material, its place and its scale.
pub fn model_of(parts: impl IntoIterator<Item = (usize, Material, Vec3, Vec3)>) -> Model {
    let corners = [[-1.0, 0.0, 1.0], [1.0, 0.0, 1.0], [1.0, 0.0, -1.0], [-1.0, 0.0, -1.0]];
    let square = Geometry { vertices: corners.map(|at| Vertex::at(at.into())).into(), indices: vec![0, 1, 2, 0, 2, 3] };
    let mut model = Model { meshes: vec![sphere(), square], ..Model::default() };
    for (index, (mesh, material, translation, scale)) in parts.into_iter().enumerate() {
        model.materials.push(material);
        let pose = Pose { translation, scale, ..Pose::default() };
        model.nodes.push(Node { parent: None, pose, parts: vec![Part { material: index, mesh }] });
    }
    model
}

pub fn grey(level: f32, metallic: f32, roughness: f32) -> Material {
    let factors = Factors { base_color: Vec3::splat(level).extend(1.0), metallic, roughness, ..Factors::default() };
    Material { factors, ..Material::default() }
}

pub fn unlit(base_color: Vec4) -> Material {
    Material { factors: Factors { base_color, is_unlit: true, ..Factors::default() }, ..Material::default() }
}

/// Straight down at the origin, with +x to the right. It sees as far to each side as half its height.
pub fn from_above(height: f32) -> Camera {
    let field_of_view = 2.0 * 0.5f32.atan().to_degrees();
    Camera { target: Vec3::ZERO, yaw: 0.0, pitch: 90.0, distance: height, field_of_view }
}
