#![cfg_attr(all(feature = "headless", feature = "image"), doc = include_str!(concat!("../", env!("CARGO_PKG_README"))))]
#![cfg_attr(not(all(feature = "headless", feature = "image")), doc = env!("CARGO_PKG_DESCRIPTION"))]
#![warn(missing_docs)]
#![deny(unsafe_code)]

// The derive names this crate by its full path, and the shipped filters use the derive.
extern crate self as uniformly;

mod error;

// Each of these imports only from those above it.
pub mod uniform;

mod history;

mod source;

pub mod backend;

mod shader;

mod filters;

#[cfg(feature = "gl")]
pub use backend::gl::Gl;
pub use backend::{
    Attachments, Encoding, Gpu, Stats, Target, Texture, Texture2DArray, Texture3D, TextureCube, TextureOf, Viewport,
};
pub use error::{Error, Result};
pub use filters::*;
pub use glam;
#[cfg(feature = "gl")]
pub use glow;
pub use history::*;
#[cfg(feature = "gl")]
pub use shader::Pass;
pub use shader::{Block, BlockOf, Edit, Holder, Remote, Shader, Storage, Store};
pub use source::{DefineValue, HasSource, Source, Stage};
pub use uniform::{
    Filter, Format, ISampler2D, ISampler2DArray, ISampler3D, ISamplerCube, Layout, Mat2x3, Mat2x4, Mat3x2, Mat3x4,
    Mat4x2, Mat4x3, Matrix, Sampler2D, Sampler2DArray, Sampler2DArrayShadow, Sampler2DShadow, Sampler3D, SamplerCube,
    SamplerCubeShadow, Sampling, USampler2D, USampler2DArray, USampler3D, USamplerCube, Uniform, Uniforms, Value,
    Values, Wrap,
};
///
/// | On the struct | Meaning |
/// |---|---|
/// | `#[shader(fragment = "a.frag")]`, `vertex`, `compute` | The GLSL, from the crate root: embedded, and checked |
/// | `#[shader(defines(FOG, LIGHTS = 4))]` | Macros for every stage |
/// | `#[uniform(rename_all = "camelCase")]` | Also `PascalCase`, `snake_case` and `SCREAMING_SNAKE_CASE` |
/// | `#[uniform(prefix = "u_")]` | Put before each name, after `rename_all` |
/// | `#[uniform(external(a, b))]` | Uniforms that other code sets |
///
/// | On a field | Meaning |
/// |---|---|
/// | `#[uniform(name = "uColor")]` | Its whole name in GLSL |
/// | `optional` | The GLSL need not declare it, and a sampler may be unset |
/// | `skip` | Not a uniform |
/// | `flatten` | A struct whose own fields stand in its place |
/// | `color` | Marks a `vec3` or `vec4` as a colour; nothing is converted |
/// | `range = 0.0..=1.0` | A draw fails if any component is outside it |
/// | `check = path` | A draw fails if `path(&field)` is `false` or `Err` |
///
/// It also makes a trait of setters, `<Struct>Setters`.
pub use uniform_derive::Uniforms;

/// The traits, and the setters of the shipped filters.
pub mod prelude {
    pub use crate::{HasSource as _, Uniform as _, Uniforms, filters::setters::*};
}

/// What the derive's output names.
#[doc(hidden)]
pub mod __private {
    pub use core::option::Option;

    pub use uniform_glsl::{Kind, Length, Packing, Table, Variable};

    pub use crate::{
        shader::{Holder, Store},
        source::{Embedded, HasSource, Stage},
        uniform::{
            Field, FieldVisitor, Range, Schema, Type, Uniform, Uniforms, Visitor,
            check::{assert_attributes, assert_declared, assert_fed},
            validate::Verdict,
        },
    };

    pub type Words<'a> = dyn Iterator<Item = u32> + 'a;

    pub fn all(results: &[Option<()>]) -> Option<()> {
        results.iter().copied().collect()
    }
}
