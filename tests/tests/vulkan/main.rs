//! Tests of what only the Vulkan backend has. The other suites test what it shares with OpenGL, through `on_each_api`.

mod bindings;
mod failures;
mod frames;
mod glsl;
mod host_images;
mod indices;
mod least_device;
mod mirror;
mod pipeline_cache;
