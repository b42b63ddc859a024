use uniformly::Uniforms;

#[derive(Uniforms)]
#[shader(fragment = "shaders/one.frag")]
struct Tuple(f32);

#[derive(Uniforms)]
union Union {
    level: f32,
}

#[derive(Uniforms)]
enum WithFields {
    Off,
    On(f32),
}

#[derive(Uniforms)]
enum WithAttribute {
    #[uniform(name = "OFF")]
    Off,
}

#[derive(Uniforms)]
#[repr(i64)]
enum TooWide {
    Small = 1,
    Huge = 1 << 40,
}

fn main() {}
