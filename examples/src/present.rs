//! Shows an example in a window: its keys, its title, and its picture.

use anyhow::Result;
use uniformly::{
    Gpu, Sampler2D, Sampling, Screen, Shader, Target, Uniforms, Window,
    glam::{UVec2, Vec4},
    window,
    winit::{event::WindowEvent, event_loop::EventLoop},
};

use crate::{Backend, Canvas, Example, Key, NamedKey, Options, validation};

pub fn run<E: Example>(
    event_loop: EventLoop<()>,
    name: &str,
    options: &Options,
    make: impl FnOnce(&mut Gpu) -> Result<E>,
) -> Result<()> {
    let backend = match options.backend {
        Backend::Gl => window::Backend::Gl,
        Backend::Vulkan => window::Backend::Vulkan,
    };
    let size = options.size.unwrap_or(Options::WINDOW_SIZE);
    let mut window = Window::new(name).size(size).backend(backend).on_demand().event_loop(event_loop);
    if options.validate {
        window = window.validation(validation::complain);
    }
    window.run_with(|gpu| Presenter::new(make(gpu)?, gpu), Presenter::frame)
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/present.frag")]
struct OverCheckerboard {
    picture: Sampler2D,
}

struct Presenter<E> {
    example: E,
    title: String,
    /// A photo is drawn here first. A scene goes straight to the screen.
    photo: Target,
    shader: Shader<OverCheckerboard>,
}

impl<E: Example> Presenter<E> {
    fn new(example: E, gpu: &mut Gpu) -> Result<Self> {
        let photo = Target::new(gpu, UVec2::ZERO, example.canvas().format())?;
        let shader = Shader::new(OverCheckerboard { picture: photo.sampler_with(Sampling::NEAREST) });
        Ok(Self { example, title: String::new(), photo, shader })
    }

    fn frame(&mut self, gpu: &mut Gpu, screen: &Screen) -> Result<()> {
        for event in screen.events() {
            self.handle(screen, event);
        }
        self.example.before_frame(screen.window());
        self.draw(gpu, screen)?;
        if self.example.is_animated() {
            screen.window().request_redraw();
        }
        let title = self.example.title();
        if title != self.title {
            screen.window().set_title(&format!("{title} | Esc: quit"));
            self.title = title;
        }
        Ok(())
    }

    fn handle(&mut self, screen: &Screen, event: &WindowEvent) {
        if self.example.event(screen.window(), event) {
            return;
        }
        if let WindowEvent::KeyboardInput { event, is_synthetic: false, .. } = event
            && event.state.is_pressed()
        {
            match event.logical_key.as_ref() {
                Key::Named(NamedKey::Escape) => screen.close(),
                Key::Character(text) => self.example.key(Key::Character(&text.to_lowercase())),
                key => self.example.key(key),
            }
        }
    }

    fn draw(&mut self, gpu: &mut Gpu, screen: &Screen) -> Result<()> {
        let seconds = screen.time().as_secs_f32();
        let canvas = self.example.canvas();
        if let Canvas::Scene = canvas {
            return self.example.draw(gpu, screen, seconds);
        }
        let size = canvas.fit(screen.size());
        self.photo.resize(gpu, size)?;
        self.example.draw(gpu, &self.photo, seconds)?;
        screen.clear(gpu, Vec4::W, 1.0)?;
        Ok(self.shader.draw(gpu, &screen.region((screen.size() - size) / 2, size))?)
    }
}
