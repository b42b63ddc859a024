//! Reads GLSL for `uniformly`: includes, preprocessing and the declarations of uniforms.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod report;
mod table;

pub use report::Report;
pub use table::{Kind, Length, Packing, Table, Variable, equal};
