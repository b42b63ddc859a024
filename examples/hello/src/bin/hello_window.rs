//! Rings that spread from the pointer. To run this as your `src/main.rs`, add uniformly with the feature `window`.
#![forbid(unsafe_code)]

use uniformly::glam::{Vec2, vec2};
use uniformly::winit::event::WindowEvent;
use uniformly::{Shader, Uniforms, Window};

#[derive(Uniforms, Default)]
struct Rings {
    pointer: Vec2,
    seconds: f32,
}

const RINGS: &str = "
    uniform vec2 pointer;
    uniform float seconds;
    in vec2 uv;
    out vec4 color;
    void main() {
        float radius = distance(gl_FragCoord.xy, pointer);
        float wave = 0.5 + 0.5 * sin(radius / 8.0 - 4.0 * seconds);
        color = vec4(wave * exp(-radius / 120.0), 0.4 * uv, 1.0);
    }";

fn main() -> uniformly::Result<()> {
    let mut rings = Shader::with_source(Rings::default(), RINGS);
    Window::new("hello_window").run(|gpu, screen| {
        for event in screen.events() {
            if let WindowEvent::CursorMoved { position, .. } = event {
                // Events count rows from the top, and GLSL counts them from the bottom.
                rings.pointer = vec2(position.x as f32, screen.size().y as f32 - position.y as f32);
            }
        }
        rings.seconds = screen.time().as_secs_f32();
        rings.draw(gpu, screen)
    })
}
