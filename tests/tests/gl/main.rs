//! Tests on real drivers that need only OpenGL 3.3 or GLES 3.0. `tests/run` runs them again with Mesa held to those.

mod delegation;
