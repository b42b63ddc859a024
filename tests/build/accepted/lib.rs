//! Code that must compile without a warning.

#![deny(warnings, missing_docs, clippy::pedantic)]
#![deny(elided_lifetimes_in_paths, trivial_numeric_casts, unreachable_pub, unused_qualifications, unused_results)]
#![forbid(unsafe_code)]

pub mod generics;
pub mod glsl;
pub mod hygiene;
pub mod rules;
pub mod setters;
pub mod vertices;
