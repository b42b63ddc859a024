//! What only Vulkan has. All that it shares with OpenGL runs through `on_each_api`, in the other binaries.

mod bindings;
mod failures;
mod frames;
mod glsl;
mod host_images;
mod indices;
mod least_device;
mod mirror;
