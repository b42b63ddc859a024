//! A model in CPU memory, read from a glTF file or built by code. Every index in a model is valid.

mod animation;
mod city;
mod import;
mod shapes;
mod showroom;
#[cfg(feature = "tumble")]
mod tumble;

use image::RgbaImage;
use uniformly::{
    Sampling, Uniforms,
    glam::{Affine2, Mat4, Quat, Vec3, Vec4},
};

pub use animation::{Animation, Channel, Interpolation, Property};
pub use shapes::{cube, cylinder, ring, sphere};

use crate::Bounds;

#[derive(Default)]
pub struct Model {
    /// Every node comes after its parent.
    pub nodes: Vec<Node>,
    pub crowds: Vec<Crowd>,
    pub meshes: Vec<Geometry>,
    pub materials: Vec<Material>,
    pub images: Vec<RgbaImage>,
    pub animations: Vec<Animation>,
    pub simulation: Option<Simulation>,
    /// The joints of all skins, one skin after another.
    pub joints: Vec<Joint>,
    /// The box that the camera frames at first. `None` means the whole model.
    pub focus: Option<Bounds>,
    /// The features of the file that are not drawn.
    pub lacks: Vec<String>,
}

/// Code that moves nodes: it sets their poses for a time, in seconds.
pub type Simulation = Box<dyn FnMut(f32, &mut [Pose])>;

impl Model {
    fn add_material(&mut self, color: Vec3, metallic: f32, roughness: f32) -> usize {
        let factors = Factors { base_color: color.extend(1.0), metallic, roughness, ..Factors::default() };
        self.materials.push(Material { factors, ..Material::default() });
        self.materials.len() - 1
    }

    /// Adds a node with one part, and returns its index.
    fn add(&mut self, parent: Option<usize>, mesh: usize, material: usize, translation: Vec3, scale: Vec3) -> usize {
        let pose = Pose { translation, scale, ..Pose::default() };
        self.nodes.push(Node { parent, pose, parts: vec![Part { material, mesh }], first_joint: None });
        self.nodes.len() - 1
    }

    /// Adds a node that only carries its children, and returns its index.
    fn add_group(&mut self, parent: Option<usize>, rotation: Quat) -> usize {
        self.nodes.push(Node { parent, pose: Pose { rotation, ..Pose::default() }, ..Node::default() });
        self.nodes.len() - 1
    }
}

#[derive(Clone, Default)]
pub struct Node {
    pub parent: Option<usize>,
    pub pose: Pose,
    pub parts: Vec<Part>,
    /// Where its skin starts in the model's `joints`. The joints alone then place its parts.
    pub first_joint: Option<usize>,
}

/// Very many copies of an opaque part, which stand still.
#[derive(Clone)]
pub struct Crowd {
    /// Its mesh must lie between -1 and 1 on each axis.
    pub part: Part,
    /// Each copy is stretched from that cube to one of these boxes.
    pub boxes: Vec<Bounds>,
    /// Without this, the CPU culls even where a compute shader could.
    pub allows_compute: bool,
}

#[derive(Clone, Copy)]
pub struct Joint {
    pub node: usize,
    pub inverse_bind_matrix: Mat4,
}

/// A mesh with its material: a *primitive* in glTF. Parts sort by material first, so that draws change material seldom.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Part {
    pub material: usize,
    pub mesh: usize,
}

/// A node's transform relative to its parent: the product of the fields, in their order.
#[derive(Clone, Copy, PartialEq)]
pub struct Pose {
    pub matrix: Option<Mat4>,
    pub translation: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
}

impl Default for Pose {
    fn default() -> Self {
        Self { matrix: None, translation: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE }
    }
}

/// A list of indexed triangles.
#[derive(Clone, Default)]
pub struct Geometry {
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
}

/// A vertex. Where its normal or its tangent is zero, the fragment shader derives one from the triangle.
#[derive(uniformly::Vertex, Clone, Copy, Default)]
pub struct Vertex {
    pub position: [f32; 3],
    pub normal: [f32; 3],
    pub tangent: [f32; 4],
    /// The first set of texture coordinates, and then the second.
    pub uvs: [f32; 4],
    pub color: [f32; 4],
    /// The joints that it follows if its node has a skin, counted from that skin's first.
    pub joints: [u16; 4],
    /// The share of each of those joints. The shares add up to 1.
    pub weights: [f32; 4],
}

impl Vertex {
    /// A white vertex with no normal, tangent or texture coordinates, which follows the first joint.
    pub fn at(position: Vec3) -> Self {
        Self { position: position.into(), color: [1.0; 4], weights: Vec4::X.into(), ..Self::default() }
    }
}

#[derive(Clone, Default)]
pub struct Material {
    pub factors: Factors,
    /// The maps of base colour, emission, roughness and metalness, occlusion, and normals. The first two are sRGB-encoded.
    pub maps: [Option<Map>; 5],
    pub is_blended: bool,
    pub is_double_sided: bool,
}

/// The numbers of a material, which its maps multiply.
#[derive(Uniforms, Clone, Copy)]
pub struct Factors {
    pub base_color: Vec4,
    pub emission: Vec3,
    pub metallic: f32,
    pub roughness: f32,
    pub occlusion: f32,
    pub normal_scale: f32,
    /// Fragments with less alpha than this are discarded.
    pub alpha_cutoff: f32,
    pub is_unlit: bool,
}

/// glTF's default material.
impl Default for Factors {
    fn default() -> Self {
        Self {
            base_color: Vec4::ONE,
            emission: Vec3::ZERO,
            metallic: 1.0,
            roughness: 1.0,
            occlusion: 1.0,
            normal_scale: 0.0,
            alpha_cutoff: 0.0,
            is_unlit: false,
        }
    }
}

/// One texture of a material.
#[derive(Clone, Copy)]
pub struct Map {
    pub image: usize,
    pub sampling: Sampling,
    pub placement: Placement,
}

/// How a map's texture coordinates are made: which set of the vertex is used, and how it is transformed.
#[derive(Uniforms, Clone, Copy, Default)]
pub struct Placement {
    pub transform: Affine2,
    pub second_set: bool,
}
