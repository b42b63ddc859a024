//! Reads GLSL for `uniformly`: includes, preprocessing and the declarations of uniforms.
//!
//! [`declarations`] reads a [`Program`] at build time, and [`assemble`] at link time. Neither is a compiler: source
//! that is malformed gives an incomplete [`Table`] and is left for the driver to report. An [`Error`] is a fault that
//! no driver could report, such as a missing include, or one of the [`limits`].

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod arena;
mod assemble;
mod bindings;
mod declared;
mod definitions;
mod demote;
mod dialect;
mod draft;
mod error;
mod expression;
mod files;
mod flow;
mod interface;
pub mod limits;
mod line_numbers;
mod macros;
mod preprocess;
mod program;
mod qualifiers;
mod report;
mod scan;
mod shown;
mod source;
mod stage;
mod survey;
mod table;
mod token;
mod tree;
mod types;
mod varyings;

pub use assemble::{Assembled, Output, StageText, assemble, draft, draft_for_batch};
pub use dialect::{Dialect, Driver, Question};
pub use draft::Draft;
pub use error::Error;
pub use files::Files;
pub use interface::Interface;
pub use program::Program;
pub use report::Report;
pub use shown::shown;
pub use stage::{PerStage, Stage};
pub use survey::declarations;
pub use table::{Kind, Length, Packing, Table, Variable, equal};
pub use token::{check_name, is_identifier};
pub use varyings::Input;
