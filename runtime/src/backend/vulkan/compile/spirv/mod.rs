//! Reads and edits the SPIR-V that glslang made.

mod clamp;
mod edit;
mod guard;
mod interface;
mod sizes;

pub(crate) use edit::DRAW_PARAMETERS;
pub(crate) use interface::*;

use crate::spirv_reader::{Index, Instruction, Variable, decoration, is_type, op, text};
pub(crate) use crate::spirv_reader::{Module, storage};
