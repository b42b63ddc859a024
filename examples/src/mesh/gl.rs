//! Meshes in plain glow. An example has one context, which is always current, and that makes these calls sound.

use std::{ffi::c_char, ops::Range, sync::LazyLock};

use anyhow::{Error, Result};
use uniformly::{
    Gl,
    glow::{self, HasContext},
};

use super::{Attribute, Blending, Compare, Cull, DrawState, Stream};

pub struct Buffers {
    gl: Gl,
    vertex_array: glow::VertexArray,
    vertices: Vec<glow::Buffer>,
    indices: glow::Buffer,
}

impl Buffers {
    pub fn new(gl: Gl, layout: &[Stream]) -> Result<Self> {
        let glow = gl.glow();
        // SAFETY: the context is current, and each pointer is an offset into the buffer that is bound.
        unsafe {
            let vertex_array = glow.create_vertex_array().map_err(Error::msg)?;
            glow.bind_vertex_array(Some(vertex_array));
            let mut vertices = Vec::new();
            for stream in layout {
                vertices.push(glow.create_buffer().map_err(Error::msg)?);
                glow.bind_buffer(glow::ARRAY_BUFFER, vertices.last().copied());
                for &(location, attribute, offset) in stream.attributes {
                    let stride = stream.stride as i32;
                    let offset = offset as i32;
                    match components(attribute) {
                        (count, ty @ glow::UNSIGNED_INT) => {
                            glow.vertex_attrib_pointer_i32(location, count, ty, stride, offset)
                        }
                        (count, ty) => {
                            glow.vertex_attrib_pointer_f32(location, count, ty, ty != glow::FLOAT, stride, offset)
                        }
                    }
                    glow.vertex_attrib_divisor(location, stream.per_instance.into());
                    glow.enable_vertex_attrib_array(location);
                }
            }
            let indices = glow.create_buffer().map_err(Error::msg)?;
            Ok(Self { gl, vertex_array, vertices, indices })
        }
    }

    pub fn fill(&self, vertices: &[&[u8]], indices: &[u32]) {
        let glow = self.gl.glow();
        let vertices = self.vertices.iter().zip(vertices).map(|(&buffer, &bytes)| (glow::ARRAY_BUFFER, buffer, bytes));
        let indices = (glow::ELEMENT_ARRAY_BUFFER, self.indices, bytemuck::cast_slice(indices));
        // SAFETY: the context is current. New storage leaves the old to the draws that still read it.
        unsafe {
            glow.bind_vertex_array(Some(self.vertex_array));
            for (binding, buffer, bytes) in vertices.chain([indices]) {
                glow.bind_buffer(binding, Some(buffer));
                glow.buffer_data_u8_slice(binding, bytes, glow::STATIC_DRAW);
            }
        }
    }

    pub fn draw(&self, glow: &glow::Context, indices: Range<u32>, instances: u32) {
        let count = indices.len() as i32;
        let offset = 4 * indices.start as i32;
        // SAFETY: the context is current, and `Mesh` checked the range, the instances and every index.
        unsafe {
            glow.bind_vertex_array(Some(self.vertex_array));
            glow.draw_elements_instanced(glow::TRIANGLES, count, glow::UNSIGNED_INT, offset, instances as i32);
        }
    }
}

impl Drop for Buffers {
    fn drop(&mut self) {
        let glow = self.gl.glow();
        // SAFETY: the context is current, since an example is dropped before its window.
        unsafe {
            glow.delete_vertex_array(self.vertex_array);
            for &buffer in self.vertices.iter().chain([&self.indices]) {
                glow.delete_buffer(buffer);
            }
        }
    }
}

/// Returns an attribute's number of components, and their GL type.
fn components(attribute: Attribute) -> (i32, u32) {
    match attribute {
        Attribute::Float => (1, glow::FLOAT),
        Attribute::Vec2 => (2, glow::FLOAT),
        Attribute::Vec3 => (3, glow::FLOAT),
        Attribute::Vec4 => (4, glow::FLOAT),
        Attribute::Color => (4, glow::UNSIGNED_BYTE),
        Attribute::Uint => (1, glow::UNSIGNED_INT),
        Attribute::UVec4 => (4, glow::UNSIGNED_INT),
    }
}

pub fn apply(glow: &glow::Context, state: &DrawState) -> uniformly::Result<()> {
    let capabilities = [
        (glow::DEPTH_TEST, state.depth_test.is_some()),
        (glow::POLYGON_OFFSET_FILL, state.depth_bias.is_some()),
        (glow::CULL_FACE, state.cull.is_some()),
        (glow::BLEND, state.blending.is_some()),
    ];
    let compare = match state.depth_test {
        Some(Compare::Less) | None => glow::LESS,
        Some(Compare::LessOrEqual) => glow::LEQUAL,
        Some(Compare::Greater) => glow::GREATER,
        Some(Compare::GreaterOrEqual) => glow::GEQUAL,
    };
    let (source, destination) = match state.blending {
        Some(Blending::Alpha) => (glow::SRC_ALPHA, glow::ONE_MINUS_SRC_ALPHA),
        Some(Blending::Premultiplied) => (glow::ONE, glow::ONE_MINUS_SRC_ALPHA),
        Some(Blending::Add) | None => (glow::ONE, glow::ONE),
    };
    let [factor, units] = state.depth_bias.unwrap_or_default();
    // SAFETY: the context is current, and has clip control if that is called.
    unsafe {
        for (capability, is_on) in capabilities {
            if is_on { glow.enable(capability) } else { glow.disable(capability) }
        }
        glow.depth_func(compare);
        glow.depth_mask(state.depth_write);
        glow.polygon_offset(factor, units);
        glow.cull_face(if state.cull == Some(Cull::Front) { glow::FRONT } else { glow::BACK });
        glow.front_face(if state.clockwise { glow::CW } else { glow::CCW });
        glow.blend_func_separate(source, destination, glow::ONE, destination);
        match (clip_control(glow), state.zero_to_one) {
            (Some(set), true) => set(glow::LOWER_LEFT, glow::ZERO_TO_ONE),
            (Some(set), false) => set(glow::LOWER_LEFT, glow::NEGATIVE_ONE_TO_ONE),
            (None, true) => {
                return Err(uniformly::Error::Driver(
                    "depth from 0 to 1 needs clip control, which this driver lacks".into(),
                ));
            }
            (None, false) => {}
        }
    }
    Ok(())
}

type ClipControl = unsafe extern "system" fn(origin: u32, depth: u32);

/// Loads `glClipControl`, if the driver has it. glow lacks this function, so it comes from EGL.
pub fn clip_control(glow: &glow::Context) -> Option<ClipControl> {
    // SAFETY: it is the system's own library, and is loaded already.
    static EGL: LazyLock<Option<libloading::Library>> =
        LazyLock::new(|| unsafe { libloading::Library::new("libEGL.so.1") }.ok());
    let names = [("GL_ARB_clip_control", c"glClipControl"), ("GL_EXT_clip_control", c"glClipControlEXT")];
    let (_, name) = names.iter().find(|(extension, _)| glow.supported_extensions().contains(*extension))?;
    type Find = unsafe extern "system" fn(*const c_char) -> Option<ClipControl>;
    // SAFETY: both functions have these signatures.
    unsafe { EGL.as_ref()?.get::<Find>(b"eglGetProcAddress\0").ok()?(name.as_ptr()) }
}
