//! What a context has, asked once.

use glam::UVec3;
use glow::*;

use super::device::Functions;
use crate::{
    backend::{Dialect, Limits, StageLimits},
    error::{Error, Result},
    resource::{Format, Sampled},
};

// What glow has no name for.
const ALPHA_TEST: u32 = 0x0BC0;
const POLYGON_STIPPLE: u32 = 0x0B42;
const PACK_INVERT_MESA: u32 = 0x8758;
const PACK_REVERSE_ROW_ORDER_ANGLE: u32 = 0x93A4;
const PACK_ROW_BYTES_APPLE: u32 = 0x8A15;
const UNPACK_ROW_BYTES_APPLE: u32 = 0x8A16;
const UNPACK_CLIENT_STORAGE_APPLE: u32 = 0x85B2;

pub(super) struct Capabilities {
    pub name: String,
    pub dialect: Dialect,
    pub limits: Limits,
    pub uniform_bindings: u32,
    /// Blending and the colour mask can differ between outputs.
    pub indexed_outputs: bool,
    /// `GL_FRAMEBUFFER_SRGB` exists. Without it, an sRGB target always encodes.
    pub srgb_switch: bool,
    /// It is a compatibility profile, with the state and the defaults of old OpenGL.
    pub compatibility: bool,
    pub clip_control: bool,
    pub pauses_feedback: bool,
    /// The switches that a full-screen pass depends on, blending aside.
    pub pass_switches: Vec<u32>,
    /// The parameters of `glPixelStore` that must be zero to read tightly packed texels back.
    pub pack_parameters: Vec<u32>,
    /// The same, to upload them.
    pub unpack_parameters: Vec<u32>,
    draws_floats: bool,
    draws_halves: bool,
    filters_floats: bool,
}

impl Capabilities {
    pub fn query(gl: &Functions) -> Result<Self> {
        let &Version { major, minor, is_embedded: es, .. } = gl.version();
        // SAFETY: current.
        let (renderer, version) = unsafe { (gl.get_parameter_string(RENDERER), gl.get_parameter_string(VERSION)) };
        let name = format!("{renderer}, {}{version}", if es { "" } else { "OpenGL " });
        let since = |desktop, embedded| (major, minor) >= if es { embedded } else { desktop };
        if !since((3, 3), (3, 0)) {
            return Err(Error::Driver(format!("OpenGL 3.3 or GLES 3.0 is needed, and this is {name}")));
        }
        let has = |extension| has_extension(gl, extension);
        // WebGL's names do not match here. Its extensions can be listed and yet be off, and then have no state.
        let has_state = |extension| gl.supported_extensions().contains(extension);
        let compute = since((4, 3), (3, 1));
        // SAFETY: current, and each parameter is one integer.
        let get = |parameter| unsafe { gl.get_parameter_i32(parameter) }.cast_unsigned() as usize;
        let if_compute = |parameter| if compute { get(parameter) } else { 0 };
        // SAFETY: as above.
        let groups = |axis| unsafe { gl.get_parameter_indexed_i32(MAX_COMPUTE_WORK_GROUP_COUNT, axis) }.cast_unsigned();
        let stage = |get: &dyn Fn(u32) -> usize, [samplers, components, uniform_blocks, storage_blocks]: [u32; 4]| {
            StageLimits {
                samplers: get(samplers),
                components: get(components),
                uniform_blocks: get(uniform_blocks),
                storage_blocks: if_compute(storage_blocks),
            }
        };
        let limits = Limits {
            texture_size: get(MAX_TEXTURE_SIZE),
            texture_3d_size: get(MAX_3D_TEXTURE_SIZE),
            cube_size: get(MAX_CUBE_MAP_TEXTURE_SIZE),
            layers: get(MAX_ARRAY_TEXTURE_LAYERS),
            outputs: get(MAX_DRAW_BUFFERS).min(get(MAX_COLOR_ATTACHMENTS)).min(32),
            samples: get(MAX_SAMPLES),
            samplers: get(MAX_COMBINED_TEXTURE_IMAGE_UNITS),
            uniform_block_size: get(MAX_UNIFORM_BLOCK_SIZE),
            block_alignment: get(UNIFORM_BUFFER_OFFSET_ALIGNMENT),
            storage_block_size: if_compute(MAX_SHADER_STORAGE_BLOCK_SIZE),
            work_groups: if compute { UVec3::from([0, 1, 2].map(groups)) } else { UVec3::ZERO },
            stages: [stage(&get, VERTEX_LIMITS), stage(&get, FRAGMENT_LIMITS), stage(&if_compute, COMPUTE_LIMITS)],
        };

        let compatibility = !es
            && get(CONTEXT_PROFILE_MASK) as u32 & CONTEXT_COMPATIBILITY_PROFILE_BIT != 0
            && get(CONTEXT_FLAGS) as u32 & CONTEXT_FLAG_FORWARD_COMPATIBLE_BIT == 0;
        let clips = !es || ["GL_EXT_clip_cull_distance", "GL_APPLE_clip_distance"].into_iter().any(has_state);
        let clip_distances = if clips { get(MAX_CLIP_DISTANCES) as u32 } else { 0 };
        let pass_switches = those_present(&[
            (true, &[DEPTH_TEST, STENCIL_TEST, SCISSOR_TEST, CULL_FACE, RASTERIZER_DISCARD, DITHER]),
            (true, &[SAMPLE_ALPHA_TO_COVERAGE, SAMPLE_COVERAGE]),
            (since((3, 3), (3, 1)), &[SAMPLE_MASK]),
            (since((4, 0), (3, 2)), &[SAMPLE_SHADING]),
            (!es, &[COLOR_LOGIC_OP, POLYGON_SMOOTH, SAMPLE_ALPHA_TO_ONE, DEPTH_CLAMP, MULTISAMPLE]),
            (compatibility, &[ALPHA_TEST, POLYGON_STIPPLE]),
            (clips, &Vec::from_iter(CLIP_DISTANCE0..CLIP_DISTANCE0 + clip_distances)),
        ]);
        let pack_parameters = those_present(&[
            (true, &[PACK_ROW_LENGTH, PACK_SKIP_ROWS, PACK_SKIP_PIXELS]),
            (!es, &[PACK_SWAP_BYTES]),
            (has_state("GL_MESA_pack_invert"), &[PACK_INVERT_MESA]),
            (has_state("GL_ANGLE_pack_reverse_row_order"), &[PACK_REVERSE_ROW_ORDER_ANGLE]),
            (has_state("GL_APPLE_row_bytes"), &[PACK_ROW_BYTES_APPLE]),
        ]);
        let unpack_parameters = those_present(&[
            (true, &[UNPACK_ROW_LENGTH, UNPACK_SKIP_ROWS, UNPACK_SKIP_PIXELS, UNPACK_IMAGE_HEIGHT, UNPACK_SKIP_IMAGES]),
            (!es, &[UNPACK_SWAP_BYTES]),
            (has_state("GL_APPLE_row_bytes"), &[UNPACK_ROW_BYTES_APPLE]),
            // With this on, the driver would keep our pointer.
            (has_state("GL_APPLE_client_storage"), &[UNPACK_CLIENT_STORAGE_APPLE]),
            #[cfg(target_arch = "wasm32")]
            (true, &super::web::UNPACK_SWITCHES),
        ]);
        let draws_floats = since((3, 3), (3, 2)) || has("GL_EXT_color_buffer_float");
        Ok(Self {
            name,
            dialect: Dialect { version: major * 100 + minor * 10, es },
            limits,
            uniform_bindings: get(MAX_UNIFORM_BUFFER_BINDINGS) as u32,
            indexed_outputs: since((3, 3), (3, 2)),
            srgb_switch: !es || has("GL_EXT_sRGB_write_control"),
            compatibility,
            clip_control: !es && (major, minor) >= (4, 5)
                || ["GL_ARB_clip_control", "GL_EXT_clip_control"].into_iter().any(has_state),
            pauses_feedback: since((4, 0), (3, 0)) || has_state("GL_ARB_transform_feedback2"),
            pass_switches,
            pack_parameters,
            unpack_parameters,
            draws_floats,
            draws_halves: draws_floats || has("GL_EXT_color_buffer_half_float"),
            filters_floats: !es || has("GL_OES_texture_float_linear"),
        })
    }

    pub fn can_draw_to(&self, format: Format) -> bool {
        match format {
            Format::R16F | Format::Rg16F | Format::Rgba16F => self.draws_halves,
            Format::R32F | Format::Rg32F | Format::Rgba32F => self.draws_floats,
            _ => true,
        }
    }

    /// GLES cannot filter depth without comparing. Desktop could, but would then give another picture.
    pub fn can_filter(&self, format: Format) -> bool {
        match format {
            Format::R32F | Format::Rg32F | Format::Rgba32F => self.filters_floats,
            _ => format.sampled() == Sampled::Float && !format.is_depth(),
        }
    }
}

fn those_present(groups: &[(bool, &[u32])]) -> Vec<u32> {
    groups.iter().filter(|(is_present, _)| *is_present).flat_map(|(_, names)| *names).copied().collect()
}

const VERTEX_LIMITS: [u32; 4] = [
    MAX_VERTEX_TEXTURE_IMAGE_UNITS,
    MAX_VERTEX_UNIFORM_COMPONENTS,
    MAX_VERTEX_UNIFORM_BLOCKS,
    MAX_VERTEX_SHADER_STORAGE_BLOCKS,
];
const FRAGMENT_LIMITS: [u32; 4] = [
    MAX_TEXTURE_IMAGE_UNITS,
    MAX_FRAGMENT_UNIFORM_COMPONENTS,
    MAX_FRAGMENT_UNIFORM_BLOCKS,
    MAX_FRAGMENT_SHADER_STORAGE_BLOCKS,
];
const COMPUTE_LIMITS: [u32; 4] = [
    MAX_COMPUTE_TEXTURE_IMAGE_UNITS,
    MAX_COMPUTE_UNIFORM_COMPONENTS,
    MAX_COMPUTE_UNIFORM_BLOCKS,
    MAX_COMPUTE_SHADER_STORAGE_BLOCKS,
];

/// WebGL lists its extensions without the `GL_`.
pub(super) fn has_extension(gl: &Context, name: &str) -> bool {
    let extensions = gl.supported_extensions();
    extensions.contains(name) || extensions.contains(name.trim_start_matches("GL_"))
}
