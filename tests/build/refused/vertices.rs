use uniformly::{Vertex, glam::Vec3};

#[derive(Vertex, Clone, Copy)]
struct Unsupported {
    double: f64,
    #[vertex(normalized)]
    flags: [bool; 2],
}

#[derive(Vertex, Clone, Copy)]
struct NormalizedFloats {
    #[vertex(normalized)]
    normal: Vec3,
}

#[derive(Vertex, Clone, Copy)]
#[vertex(external(a))]
struct Keys {
    #[vertex(normalised)]
    color: [u8; 4],
    #[vertex(skip, name = "b")]
    a: f64,
}

#[derive(Vertex, Clone, Copy)]
struct OneNameTwice {
    position: Vec3,
    #[vertex(name = "position")]
    place: Vec3,
}

#[derive(Vertex, Clone, Copy)]
struct Tuple(Vec3);

fn main() {}
