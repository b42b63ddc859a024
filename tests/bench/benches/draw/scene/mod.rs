//! Times a scene of 10,000 small triangles, sorted into 20 materials. A material is a texture and a number.

mod by_hand;
mod ours;
mod with_glium;

use uniformly::{
    Format, Gl, Result, Texture, Uniforms,
    glam::{Mat4, UVec2, Vec4, vec3, vec4},
};

use crate::{table, workload::Column};

const OBJECTS: usize = 10_000;
const MATERIALS: usize = 20;
const PER_MATERIAL: usize = OBJECTS / MATERIALS;
const VIEW: Mat4 = Mat4::from_diagonal(vec4(0.019, 0.019, 1.0, 1.0));

const VERTEX: &str = "#version 330 core
uniform mat4 view;
uniform mat4 model;
void main() { gl_Position = view * (model * vec4(gl_VertexID % 2, gl_VertexID / 2, 0.0, 1.0)); }";

const FRAGMENT: &str = "#version 330 core
uniform sampler2D albedo;
uniform float gloss;
uniform vec4 tint;
out vec4 color;
void main() { color = texture(albedo, gl_FragCoord.xy) * tint + gloss; }";

#[derive(Uniforms, Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Object {
    model: Mat4,
    tint: Vec4,
}

/// One in this many objects moves in each frame.
type Sparsity = usize;

#[inline(always)]
fn object(index: usize, sparsity: Sparsity, frame: usize) -> Object {
    let moved = if (index as u32).is_multiple_of(sparsity as u32) { (frame % 4) as f32 / 8.0 } else { 0.0 };
    let x = (index % 100) as f32;
    let y = (index / 100) as f32;
    Object {
        model: Mat4::from_translation(vec3(x - 50.0 + moved, y - 50.0, 0.0)),
        tint: vec4(x / 100.0, y / 100.0, 0.5, 1.0),
    }
}

/// The indices of the objects that have this material.
fn members(material: usize) -> std::ops::Range<usize> {
    material * PER_MATERIAL..(material + 1) * PER_MATERIAL
}

fn texel(material: usize) -> [u8; 4] {
    [255 - material as u8 * 9, 60 + material as u8 * 9, 200, 255]
}

fn gloss(material: usize) -> f32 {
    material as f32 / 100.0
}

fn textures(gl: &mut Gl) -> Result<Vec<Texture>> {
    (0..MATERIALS).map(|material| Texture::new(gl, UVec2::ONE, Format::Rgba8, &texel(material))).collect()
}

pub fn run(gl: &mut Gl) -> Result<()> {
    let [by_setter, by_assignment] = ours::in_bound(gl)?;
    let batches = ours::batches(gl)?;
    let mut rows = by_hand::rows(gl.glow());
    rows.extend([by_setter, by_assignment, with_glium::row()?, by_hand::instanced(gl.glow())]);
    rows.extend(batches);
    let columns = [Column { case: 1, title: "All move" }, Column { case: 100, title: "1 in 100 moves" }];
    table::assert_same_pictures(gl, &mut rows, &columns);
    table::print(gl, "10,000 objects, 20 materials", &mut rows, &columns, OBJECTS);
    Ok(())
}
