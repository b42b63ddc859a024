//! Vertices, and the shaders that read them.

use uniformly::{
    Uniforms, Vertex,
    glam::{Mat4, Vec2, Vec3},
};

/// A mesh may have more than a shader reads.
#[derive(Vertex, Clone, Copy)]
pub struct Corner {
    /// Where it is.
    pub position: Vec3,
    /// Read as a `vec4`.
    #[vertex(name = "color", normalized)]
    pub rgba: [u8; 4],
    /// No attribute has this name.
    pub uv: Vec2,
    /// Not an attribute.
    #[vertex(skip)]
    pub is_selected: bool,
}

/// One struct may be both.
#[derive(Vertex, Uniforms, Clone, Copy)]
pub struct Instance {
    /// From the model to the world.
    pub placement: Mat4,
}

/// Its attributes come from two streams.
#[derive(Uniforms)]
#[shader(vertex = "shaders/corner.vert", fragment = "shaders/empty.frag", attributes = (Corner, Instance))]
pub struct Instanced;

/// A packed struct has fields that cannot be borrowed.
#[derive(Vertex, Clone, Copy)]
#[repr(C, packed)]
#[vertex(rename_all = "PascalCase", prefix = "a")]
pub struct Packed {
    /// One byte.
    pub kind: u8,
    /// This one is not aligned.
    pub point_size: f32,
}

const _: () = assert!(matches!(Packed::FIELDS[1].name.as_bytes(), b"aPointSize"));

/// A vertex may be generic.
#[derive(Vertex, Clone, Copy)]
pub struct Painted<Color> {
    /// Where it is.
    pub position: Vec3,
    /// Any integers that can be normalised.
    #[vertex(normalized)]
    pub color: Color,
}

/// The check sees the vertex's own type.
#[derive(Uniforms)]
#[shader(vertex = "shaders/corner.vert", fragment = "shaders/empty.frag")]
#[shader(attributes = (Painted<[u16; 4]>, Instance))]
pub struct Deep;
