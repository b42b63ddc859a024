//! Inside `bound`, and in a `Batch` that is filled anew or kept.

use uniformly::{Batch, Sampler2D, Shader, shader::Pass};

use super::*;
use crate::{
    contexts::{source, triangle, triangles},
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

fn looped(
    name: &'static str,
    gl: &mut Gl,
    place: impl Fn(&mut Pass<Lit, Gl>, Object) + 'static,
) -> Result<Row<Sparsity>> {
    let (mut lit, textures) = (lit(), textures(gl)?);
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

fn batched(name: &'static str, gl: &mut Gl, is_kept: bool) -> Result<Row<Sparsity>> {
    let (mut batch, textures, mut filled_for) = (Batch::<_, Object, usize>::from(lit()), textures(gl)?, None);
    Ok(row(name, move |gl, sparsity, frame| {
        if is_kept && filled_for.replace(sparsity) == Some(sparsity) {
            (0..OBJECTS).step_by(sparsity).for_each(|index| batch[index] = object(index, sparsity, frame));
        } else {
            batch.clear();
            (0..OBJECTS).for_each(|index| batch.push_keyed(index / PER_MATERIAL, object(index, sparsity, frame)));
        }
        let draws = batch.draw_runs(gl, |pass, &material, count| {
            set_material(pass, &textures, material);
            pass.draw(|gl| triangles(gl, count))
        });
        draws.unwrap()
    }))
}

pub fn batches(gl: &mut Gl) -> Result<[Row<Sparsity>; 2]> {
    Ok([batched("**`Batch`, pushed anew**", gl, false)?, batched("**`Batch`, kept**", gl, true)?])
}
