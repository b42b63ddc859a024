//! The coverage-guided twin of the mutation test. `docs/glsl-limits.md` says how to run it.

#![no_main]

#[path = "../tests/glsl/exercise.rs"]
mod exercise;

libfuzzer_sys::fuzz_target!(|input: &[u8]| exercise::exercise(input));
