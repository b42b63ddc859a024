//! Our rows: a loop inside `bound`, and a `Batch` that is either filled anew or kept.

use uniformly::{Batch, Sampler2D, Shader, shader::Pass};

use super::*;
use crate::{
    gl_calls::{source, triangle, triangles},
    table::{Row, row},
};

#[derive(Uniforms, Default)]
struct Lit {
    view: Mat4,
    albedo: Sampler2D,
    gloss: f32,
    model: Mat4,
    tint: Vec4,
}

fn lit() -> Shader<Lit> {
    Shader::with_source(Lit { view: VIEW, ..Lit::default() }, source(VERTEX, FRAGMENT))
}

fn set_material(pass: &mut Pass<Lit, Gl>, textures: &[Texture], material: usize) {
    pass.set_albedo(textures[material].sampler());
    pass.set_gloss(gloss(material));
}

/// A row with a draw call for each object, whose values `place` hands to the shader.
fn looped(
    name: &'static str,
    gl: &mut Gl,
    place: impl Fn(&mut Pass<Lit, Gl>, Object) + 'static,
) -> Result<Row<Sparsity>> {
    let mut lit = lit();
    let textures = textures(gl)?;
    Ok(row(name, move |gl, sparsity, frame| {
        let draws = lit.bound(gl, |pass| {
            for material in 0..MATERIALS {
                set_material(pass, &textures, material);
                for index in members(material) {
                    place(pass, object(index, sparsity, frame));
                    pass.draw(triangle)?;
                }
            }
            Ok(())
        });
        draws.unwrap()
    }))
}

pub fn in_bound(gl: &mut Gl) -> Result<[Row<Sparsity>; 2]> {
    let by_setter = looped("**`bound`, by setter**", gl, |pass, object| {
        pass.set_model(object.model);
        pass.set_tint(object.tint);
    });
    let by_assignment = looped("**`bound`, by assignment**", gl, |pass, object| {
        pass.model = object.model;
        pass.tint = object.tint;
    });
    Ok([by_setter?, by_assignment?])
}

/// How a batch gets each frame's objects.
#[derive(PartialEq)]
enum Refill {
    /// The batch is cleared, and every object is pushed again.
    All,
    /// The batch is kept, and only the objects that move are assigned.
    Moved,
}

fn batched(name: &'static str, gl: &mut Gl, refill: Refill) -> Result<Row<Sparsity>> {
    let mut batch = Batch::<_, Object, usize>::from(lit());
    let textures = textures(gl)?;
    let mut filled_for = None;
    Ok(row(name, move |gl, sparsity, frame| {
        if refill == Refill::Moved && filled_for == Some(sparsity) {
            for index in (0..OBJECTS).step_by(sparsity) {
                batch[index] = object(index, sparsity, frame);
            }
        } else {
            filled_for = Some(sparsity);
            batch.clear();
            for index in 0..OBJECTS {
                batch.push_keyed(index / PER_MATERIAL, object(index, sparsity, frame));
            }
        }
        let draws = batch.draw_runs(gl, |pass, &material, count| {
            set_material(pass, &textures, material);
            pass.draw(|gl| triangles(gl, count))
        });
        draws.unwrap()
    }))
}

pub fn batches(gl: &mut Gl) -> Result<[Row<Sparsity>; 2]> {
    Ok([batched("**`Batch`, pushed anew**", gl, Refill::All)?, batched("**`Batch`, kept**", gl, Refill::Moved)?])
}
