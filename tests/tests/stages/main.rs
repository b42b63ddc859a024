//! Vertices, the stages between the vertex and the fragment stage, and GLSL that was written for Vulkan.

#![forbid(unsafe_code)]

mod files;
mod geometry;
mod rig;
mod shadows;
mod tessellation;
mod vertices;
mod vulkan_style;
