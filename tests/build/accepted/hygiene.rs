//! The derive's output means the same wherever it lands.

/// Takes every name that the output might lean on.
#[allow(missing_docs, non_camel_case_types)]
pub mod shadowed {
    pub struct Option;
    pub struct Result;
    pub struct Some;
    pub struct None;
    pub struct Ok;
    pub struct Field;
    pub struct Sized;
    pub struct f64;
    pub struct i64;
    pub struct i128;
    pub struct u32;
    pub struct usize;
    pub struct str;
    pub struct value;
    pub struct visitor;
    pub mod core {}
    pub mod std {}
    pub mod uniformly {}

    #[derive(::uniformly::Uniforms)]
    #[shader(fragment = "shaders/one.frag")]
    pub struct Uniforms {
        #[uniform(range = 0..=1, check = crate::rules::is_finite)]
        pub level: f32,
    }

    #[derive(::uniformly::Uniforms)]
    #[repr(u32)]
    pub enum Uniform {
        Some,
        None,
    }
}

/// Imports nothing.
#[no_implicit_prelude]
pub mod bare {
    /// A documented struct needs no more documentation.
    #[derive(::uniformly::Uniforms)]
    #[shader(fragment = "shaders/one.frag")]
    pub struct Level {
        /// So does a field.
        #[uniform(range = ..1.0, check = crate::rules::is_finite)]
        pub level: f32,
    }
}

/// Names itself in a field's type and in its attributes.
#[derive(uniformly::Uniforms)]
#[shader(fragment = "shaders/weights.frag")]
pub struct Kernel {
    /// One a tap.
    #[uniform(range = 0.0..=Self::HEAVIEST, check = Self::is_lit)]
    pub weights: [f32; Self::TAPS],
}

impl Kernel {
    const TAPS: usize = 5;
    const HEAVIEST: f32 = 1.0;

    fn is_lit(weights: &[f32]) -> bool {
        weights.iter().any(|&weight| weight > 0.0)
    }
}

macro_rules! filter {
    ($name:ident, $path:literal, $field:ident: $ty:ty, $range:expr, $most:expr, $check:path) => {
        /// Declared by a macro.
        #[derive(uniformly::Uniforms)]
        #[shader(fragment = $path)]
        pub struct $name {
            #[uniform(range = $range, check = $check)]
            $field: $ty,
            #[uniform(optional, range = 0..=$most)]
            own: u32,
        }
    };
}

filter!(Declared, "shaders/one.frag", level: f32, 0.0..=1.0, 4_000_000_000, crate::rules::is_finite);

/// Declares its struct inside itself.
pub fn local() {
    #[derive(uniformly::Uniforms)]
    #[shader(fragment = "shaders/one.frag")]
    struct Local {
        level: f32,
    }
    uniformly::Shader::new(Local { level: 0.0 }).set_level(1.0);
}
