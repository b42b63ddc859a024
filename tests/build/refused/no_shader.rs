use uniformly::{Shader, Uniforms};

#[derive(Uniforms)]
struct Blur {
    radius: f32,
}

fn main() {
    Shader::new(Blur { radius: 1.0 });
}
