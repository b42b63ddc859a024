//! Structs with parameters.
#![allow(missing_docs, clippy::missing_errors_doc)]

use uniformly::{Gpu, Result, Shader, Uniforms};

#[derive(Uniforms)]
#[shader(fragment = "shaders/weights.frag")]
pub struct Kernel<T: Copy = f32, const N: usize = 5>
where
    T: Default,
    Self: Sized,
{
    #[uniform(range = 0..=N)]
    pub weights: [T; N],
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/one.frag")]
pub struct Labelled<'a, 'b: 'a> {
    pub level: f32,
    #[uniform(skip)]
    pub label: &'a &'b str,
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/weights.frag")]
pub struct Tagged<'a, T, Tag: ?Sized> {
    #[uniform(flatten)]
    pub inner: T,
    #[uniform(skip)]
    pub tag: &'a Tag,
}

#[inline(never)]
pub fn bind(gpu: &mut Gpu, label: &str) -> Result<()> {
    let mut kernel: Shader<Kernel> = Shader::new(Kernel { weights: [0.0; 5] });
    kernel.set_weights([0.2; 5]);
    kernel.bind(gpu)?;
    let mut labelled = Shader::new(Labelled { level: 0.0, label: &label });
    labelled.set_level(1.0);
    labelled.bind(gpu)?;
    Shader::new(Tagged { inner: kernel.into_inner(), tag: label }).bind(gpu)
}
