//! The image filters, each against a plain CPU version of its formula.

mod blend;
mod colour;
mod cube_files;
mod lut;
mod neighbours;
mod picture;
mod picture_files;
mod promises;
