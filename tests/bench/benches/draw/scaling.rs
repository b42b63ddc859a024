//! Measures how our time, memory and allocations grow with ten times the objects, fields and shaders.
//!
//! The driver does nothing, so only our own cost is left.

use uniformly::{
    Batch, Gl, Result, Shader, Transform, TransformStack, Uniforms, Values,
    glam::{Vec3, Vec4},
};

use crate::{
    counting_allocator::{allocations, live_bytes},
    gl_calls::{source, triangle, triangles, with_idle_driver},
    table::{Frame, measure, print_head, row},
};

const FRAGMENT: &str = "out vec4 color; void main() { color = vec4(1.0); }";

#[derive(Uniforms)]
struct Placed {
    model: Transform,
}

/// A frame that fills a batch with `count` transformed objects, and draws it.
fn many_objects(count: usize) -> Frame<()> {
    let vertex = "uniform mat4 model; void main() { gl_Position = model[3]; }";
    let mut batch = Batch::with_source(Values::new(), source(vertex, FRAGMENT));
    let mut stack = TransformStack::new();
    Box::new(move |gl, (), frame| {
        batch.clear();
        stack.load_identity().translate(Vec3::splat(frame as f32));
        for index in 0..count {
            stack.push().translate(Vec3::splat(index as f32));
            batch.push(Placed { model: stack.top() });
            stack.pop().unwrap();
        }
        batch.draw(gl, triangles).unwrap()
    })
}

/// A frame of 256 draws, before each of which `count` values are set by name.
fn many_fields(count: usize) -> Frame<()> {
    let names: Vec<_> = (0..count).map(|index| format!("v{index}")).collect();
    let vertex = format!("uniform vec4 {}; void main() {{ gl_Position = {}; }}", names.join(", "), names.join(" + "));
    let mut shader = Shader::with_source(Values::new(), source(&vertex, FRAGMENT));
    Box::new(move |gl, (), _| {
        let draws = shader.bound(gl, |pass| {
            (0..256).try_for_each(|draw| {
                for name in &names {
                    pass.set(name, Vec4::splat(draw as f32));
                }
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

/// A frame that draws 64 times with each of `count` programs, in turn.
fn many_shaders(count: usize) -> Frame<()> {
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
    for (name, make, count) in [
        ("objects", many_objects as fn(usize) -> Frame<()>, 10_000),
        ("fields", many_fields, 16),
        ("shaders", many_shaders, 16),
    ] {
        let mut bytes = Vec::new();
        let mut steady_allocations = 0;
        let mut rows = Vec::new();
        for count in [count, count * 10] {
            let mut idle = with_idle_driver(gl)?;
            let before = live_bytes();
            let mut frame = make(count);
            for number in 0..4 {
                frame(&mut idle, (), number);
            }
            bytes.push((live_bytes() - before) as f64);
            let before = allocations();
            for number in 4..8 {
                frame(&mut idle, (), number);
            }
            steady_allocations += allocations() - before;
            rows.push(row(name, move |_, (), number| frame(&mut idle, (), number)));
        }
        let times = measure(gl, &mut rows, ());
        let time = times[1] / times[0];
        let memory = bytes[1] / bytes[0];
        println!("| {name}: {count} to {} | {time:.1}x | {memory:.1}x | {steady_allocations} |", count * 10);
    }
    Ok(())
}
