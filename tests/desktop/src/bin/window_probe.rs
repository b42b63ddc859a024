//! The program that the suite `window` runs. It draws a pattern, tells what it sees in its title, and obeys keys.
//!
//! Its arguments are words that choose options of the window, or a way to fail.
#![forbid(unsafe_code)]

use std::{error::Error, ops::DerefMut, process::ExitCode};

use uniformly::{
    Format, Gl, Gpu, Screen, Shader, Stencil, Target, Uniforms, Window,
    glam::{UVec2, Vec4, uvec2, vec4},
    winit::event::WindowEvent,
};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

#[derive(Uniforms, Default)]
struct Paint {
    tint: Vec4,
    right_edge: f32,
}

const PAINT: &str = "uniform vec4 tint; uniform float right_edge; in vec2 uv; out vec4 color;
    void main() { if (uv.x > right_edge) discard; color = tint; }";

struct Probe {
    shader: Shader<Paint>,
    frames: u32,
    keys: String,
}

impl Probe {
    /// Draws a grey of half the light. Over its top half goes red without alpha, which the stencil keeps to the left.
    fn draw(&mut self, gpu: &mut Gpu, screen: &Screen) -> Result<()> {
        let grey = vec4(0.5, 0.5, 0.5, 1.0);
        screen.clear(gpu, grey, 1.0)?;
        *self.shader = Paint { tint: grey, right_edge: 0.5 };
        self.shader.draw_with_stencil(gpu, screen, Stencil::Mark)?;
        *self.shader = Paint { tint: Vec4::X, right_edge: 1.0 };
        let top_half = screen.region(uvec2(0, screen.size().y / 2), screen.size());
        Ok(self.shader.draw_with_stencil(gpu, &top_half, Stencil::WhereMarked)?)
    }

    fn frame(&mut self, gpu: &mut Gpu, screen: &Screen) -> Result<()> {
        self.draw(gpu, screen)?;
        for event in screen.events() {
            if let WindowEvent::KeyboardInput { event, is_synthetic: false, .. } = event
                && let Some(key) = event.text.as_deref().filter(|_| event.state.is_pressed())
            {
                self.keys += key;
                obey(key, gpu, screen)?;
            }
        }
        self.frames += 1;
        screen.window().set_title(&format!("keys [{}] frame {}", self.keys, self.frames));
        Ok(())
    }
}

fn obey(key: &str, gpu: &mut Gpu, screen: &Screen) -> Result<()> {
    match key {
        "e" => return Err("the frame failed".into()),
        // The other context is left current, and in the place of the window's.
        "h" => std::mem::swap(gpu, &mut *Gl::headless()?),
        "l" => gpu.reset_after_loss(),
        "q" => screen.close(),
        "r" => Target::clone(screen).resize(gpu, UVec2::ONE)?,
        "s" => screen.save(gpu, "screen.png")?,
        _ => {}
    }
    Ok(())
}

/// Another `Gpu` of the same context, which safe code can keep for as long as it likes.
fn share(gpu: &Gpu) -> Box<dyn DerefMut<Target = Gpu>> {
    match gpu.as_gl() {
        Some(gl) => Box::new(gl),
        None => Box::new(gpu.as_vulkan().unwrap()),
    }
}

fn run(words: &[String]) -> Result<()> {
    let has = |word: &str| words.iter().any(|given| given == word);
    let mut window = Window::new("probe").size(uvec2(64, 48)).validation(|message| println!("{message}"));
    if has("on-demand") {
        window = window.on_demand();
    }
    if has("multisampled") {
        window = window.samples(4);
    }
    if has("too-many-samples") {
        window = window.samples(1000);
    }
    if has("too-wide") {
        window = window.size(uvec2(100_000, 48));
    }

    let mut kept = None;
    let load = |gpu: &mut Gpu| -> Result<Probe> {
        if has("failing-load") {
            return Err("loading failed".into());
        }
        kept = Some(share(gpu));
        Ok(Probe { shader: Shader::with_source(Paint::default(), PAINT), frames: 0, keys: String::new() })
    };
    window.run_with(load, Probe::frame)?;

    if let Some(mut gpu) = kept.filter(|_| has("keeping-the-gpu")) {
        let texels = Target::new(&mut gpu, UVec2::ONE, Format::Rgba8).and_then(|target| target.read(&mut gpu));
        println!("{texels:?}");
    }
    if has("twice") {
        Window::new("second").run(|_, _| Result::Ok(()))?;
    }
    Ok(())
}

fn main() -> ExitCode {
    let Err(error) = run(&std::env::args().collect::<Vec<_>>()) else { return ExitCode::SUCCESS };
    eprintln!("{error}");
    ExitCode::FAILURE
}
