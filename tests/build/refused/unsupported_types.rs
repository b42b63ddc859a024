use uniformly::{Block, Shader, Uniforms};

struct Underived;

#[derive(Uniforms)]
struct Unsupported {
    text: String,
    #[uniform(range = 0.0..=1.0)]
    double: f64,
    list: Vec<String>,
    array: [u8; 4],
    nested: Underived,
    block: Block<Underived>,
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/blur.frag")]
struct WithShader {
    source: uniformly::Sampler2D,
    radius: f64,
}

// Using a refused struct adds no error.
fn set(shader: &mut Shader<WithShader>) {
    shader.set_radius(1.0);
}

fn main() {}
