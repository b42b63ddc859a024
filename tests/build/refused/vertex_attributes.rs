use uniformly::{
    Uniforms, Vertex,
    glam::{Mat4, Vec2, Vec3, Vec4},
};

#[derive(Vertex, Clone, Copy)]
struct Corner {
    position: Vec3,
    color: Vec4,
}

#[derive(Vertex, Clone, Copy)]
struct Instance {
    placement: Mat4,
}

#[derive(Vertex, Clone, Copy)]
struct Misspelt {
    positon: Vec3,
    color: Vec4,
}

#[derive(Vertex, Clone, Copy)]
struct Mistyped {
    position: Vec2,
    color: [u8; 4],
}

struct Underived;

#[derive(Uniforms)]
#[shader(vertex = "shaders/corner.vert", fragment = "shaders/empty.frag", attributes = Corner)]
struct MissingStream;

#[derive(Uniforms)]
#[shader(vertex = "shaders/corner.vert", fragment = "shaders/empty.frag", attributes = (Misspelt, Instance))]
struct WrongName;

#[derive(Uniforms)]
#[shader(vertex = "shaders/corner.vert", fragment = "shaders/empty.frag", attributes = (Mistyped, Instance))]
struct WrongTypes;

#[derive(Uniforms)]
#[shader(vertex = "shaders/corner.vert", fragment = "shaders/empty.frag", attributes = (Corner, Instance, Instance))]
struct FedTwice;

#[derive(Uniforms)]
#[shader(vertex = "shaders/attribute_array.vert", fragment = "shaders/empty.frag", attributes = Corner)]
struct Array;

#[derive(Uniforms)]
#[shader(vertex = "shaders/corner.vert", fragment = "shaders/empty.frag", attributes = Underived)]
struct NoVertex;

#[derive(Uniforms)]
#[shader(fragment = "shaders/empty.frag", attributes = Corner)]
struct NoVertexStage;

fn main() {}
