//! A scene in memory, from a glTF file or made here. Every index in it is valid.

mod animation;
mod import;
mod lathe;
mod showroom;

use bytemuck::{Pod, Zeroable};
use image::RgbaImage;
use uniformly::{
    Sampling, Uniforms,
    glam::{Affine2, Mat4, Quat, Vec3, Vec4},
};

pub use animation::{Animation, Channel, Interpolation, Property};
pub use lathe::{cylinder, ring, sphere};

use crate::Bounds;

#[derive(Default)]
pub struct Model {
    /// Each after its parent.
    pub nodes: Vec<Node>,
    pub meshes: Vec<Geometry>,
    pub materials: Vec<Material>,
    pub images: Vec<RgbaImage>,
    pub animations: Vec<Animation>,
    /// What the camera first shows, if not all of it.
    pub focus: Option<Bounds>,
    /// The features of the file that are not drawn.
    pub lacks: Vec<String>,
}

#[derive(Clone, Default)]
pub struct Node {
    pub parent: Option<usize>,
    pub pose: Pose,
    pub parts: Vec<Part>,
}

/// A mesh with its material. Sorted, those that can be one run are together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Part {
    pub material: usize,
    pub mesh: usize,
}

/// A node's place in its parent: the product of these, in this order.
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

/// Triangles.
#[derive(Clone, Default)]
pub struct Geometry {
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
}

/// A normal or a tangent of zero is worked out from the triangle.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    pub position: [f32; 3],
    pub normal: [f32; 3],
    pub tangent: [f32; 4],
    /// Both sets.
    pub uvs: [f32; 4],
    pub color: [f32; 4],
}

impl Vertex {
    pub fn at(position: Vec3) -> Self {
        Self { position: position.into(), color: [1.0; 4], ..Self::zeroed() }
    }
}

#[derive(Clone, Default)]
pub struct Material {
    pub factors: Factors,
    /// Base colour, emission, roughness and metalness, occlusion, and normals. The first two are in sRGB.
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
    /// Where alpha is less, there is a hole.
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

#[derive(Clone, Copy)]
pub struct Map {
    pub image: usize,
    pub sampling: Sampling,
    pub placement: Placement,
}

/// From a vertex's coordinates to a map's.
#[derive(Uniforms, Clone, Copy, Default)]
pub struct Placement {
    pub transform: Affine2,
    pub second_set: bool,
}
