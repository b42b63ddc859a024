mod filter {
    #[derive(uniformly::Uniforms)]
    pub struct Blur {
        pub radius: f32,
        taps: i32,
    }
}

use filter::*;

fn set(shader: &mut uniformly::Shader<Blur>) {
    shader.set_radius(1.0);
    shader.set_taps(3);
}

fn main() {}
