//! Ten times the objects, fields and shaders, on a driver that does nothing: our time, memory and allocations.

use uniformly::{
    Batch, Gl, Result, Shader, Transform, TransformStack, Uniforms, Values,
    glam::{Vec3, Vec4},
};

use crate::{
    contexts::{idle, source, triangle, triangles},
    memory::{ALLOCATIONS, BYTES},
    table::{Frame, measure, print_head},
};

const FRAGMENT: &str = "out vec4 color; void main() { color = vec4(1.0); }";

#[derive(Uniforms)]
struct Placed {
    model: Transform,
}

fn objects(count: usize) -> Frame<()> {
    let vertex = "uniform mat4 model; void main() { gl_Position = model[3]; }";
    let (mut batch, mut stack) = (Batch::with_source(Values::new(), source(vertex, FRAGMENT)), TransformStack::new());
    Box::new(move |gl, (), frame| {
        batch.clear();
        stack.load_identity().translate(Vec3::splat(frame as f32));
        for index in 0..count {
            batch.push(Placed { model: stack.push().translate(Vec3::splat(index as f32)).top() });
            stack.pop().unwrap();
        }
        batch.draw(gl, triangles).unwrap()
    })
}

fn fields(count: usize) -> Frame<()> {
    let names: Vec<_> = (0..count).map(|index| format!("v{index}")).collect();
    let vertex = format!("uniform vec4 {}; void main() {{ gl_Position = {}; }}", names.join(", "), names.join(" + "));
    let mut shader = Shader::with_source(Values::new(), source(&vertex, FRAGMENT));
    Box::new(move |gl, (), _| {
        let draws = shader.bound(gl, |pass| {
            (0..256).try_for_each(|draw| {
                names.iter().for_each(|name| pass.set(name, Vec4::splat(draw as f32)));
                pass.draw(triangle)
            })
        });
        draws.unwrap()
    })
}

#[derive(Uniforms)]
struct Level {
    level: f32,
}

fn shaders(count: usize) -> Frame<()> {
    let vertex =
        |index| format!("uniform float level; void main() {{ gl_Position = vec4(level, {index}, {count}, 1); }}");
    let shader = |index| Shader::with_source(Level { level: 0.0 }, source(&vertex(index), FRAGMENT));
    let mut shaders: Vec<_> = (0..count).map(shader).collect();
    Box::new(move |gl, (), _| {
        for (draw, index) in (0..count).cycle().take(count * 64).enumerate() {
            shaders[index].level = draw as f32;
            shaders[index].bound(gl, |pass| pass.draw(triangle)).unwrap();
        }
    })
}

pub fn run(gl: &mut Gl) -> Result<()> {
    print_head("Ten times the", ["Time", "Memory", "Allocations in a steady frame"].into_iter());
    for (name, make, count) in
        [("objects", objects as fn(usize) -> Frame<()>, 10_000), ("fields", fields, 16), ("shaders", shaders, 16)]
    {
        let (mut bytes, mut allocations, mut rows) = (Vec::new(), 0, Vec::new());
        for count in [count, count * 10] {
            let (mut idle, before) = (idle(gl)?, BYTES.get());
            let mut frame = make(count);
            (0..4).for_each(|number| frame(&mut idle, (), number));
            bytes.push((BYTES.get() - before) as f64);
            let before = ALLOCATIONS.get();
            (4..8).for_each(|number| frame(&mut idle, (), number));
            allocations += ALLOCATIONS.get() - before;
            rows.push(crate::table::row(name, move |_, (), number| frame(&mut idle, (), number)));
        }
        let times = measure(gl, &mut rows, ());
        let (time, memory) = (times[1] / times[0], bytes[1] / bytes[0]);
        println!("| {name}: {count} to {} | {time:.1}x | {memory:.1}x | {allocations} |", count * 10);
    }
    Ok(())
}
