//! What a context can do. It is queried once.

use glam::UVec3;
use glow::*;
use uniform_glsl::PerStage;

use super::{device::Functions, texture_support::TextureSupport};
use crate::{
    backend::{Limits, MAX_OUTPUTS, StageLimits},
    error::{Error, Result},
    source::{Dialect, Stage},
};

// glow has no names for these.
const ALPHA_TEST: u32 = 0x0BC0;
const POLYGON_STIPPLE: u32 = 0x0B42;
const PACK_INVERT_MESA: u32 = 0x8758;
const PACK_REVERSE_ROW_ORDER_ANGLE: u32 = 0x93A4;
const PACK_ROW_BYTES_APPLE: u32 = 0x8A15;
const UNPACK_ROW_BYTES_APPLE: u32 = 0x8A16;
const UNPACK_CLIENT_STORAGE_APPLE: u32 = 0x85B2;

/// The extensions that can reverse the rows of a read, each with its parameter.
const REVERSE_PACK_PARAMETERS: [(&str, u32); 2] =
    [("GL_MESA_pack_invert", PACK_INVERT_MESA), ("GL_ANGLE_pack_reverse_row_order", PACK_REVERSE_ROW_ORDER_ANGLE)];

pub(super) struct Capabilities {
    pub name: String,
    pub dialect: Dialect,
    pub limits: Limits,
    /// How many binding points for uniform blocks there are.
    pub uniform_bindings: u32,
    /// Whether blending and the colour mask can differ between outputs.
    pub indexed_outputs: bool,
    /// Whether `GL_FRAMEBUFFER_SRGB` exists. Without it, an sRGB target always encodes.
    pub srgb_switch: bool,
    /// Whether it is a compatibility profile, with the state and the defaults of old OpenGL.
    pub compatibility: bool,
    /// Whether it has the state that `glClipControl` sets.
    pub clip_control: bool,
    /// Whether a transform feedback can be paused, and asked about.
    pub pauses_feedback: bool,
    /// Whether a query's result can go to a buffer.
    pub query_buffers: bool,
    /// The capabilities of `glEnable` that every draw depends on, except for blending.
    pub pass_switches: Vec<u32>,
    /// The parameters of `glPixelStore` that must be zero to read tightly packed texels back.
    pub pack_parameters: Vec<u32>,
    /// The parameter of `glPixelStore` that reverses the rows of a read, if there is one.
    pub reverse_pack_parameter: Option<u32>,
    /// The parameters of `glPixelStore` that must be zero to upload tightly packed texels.
    pub unpack_parameters: Vec<u32>,
    pub textures: TextureSupport,
}

impl Capabilities {
    pub fn query(gl: &Functions) -> Result<Self> {
        let driver = Driver(gl);
        let &Version { major, minor, is_embedded: es, .. } = gl.version();
        // SAFETY: the context is current.
        let [renderer, version] = [RENDERER, VERSION].map(|name| unsafe { gl.get_parameter_string(name) });
        // GLES names itself in its version string, and desktop OpenGL does not.
        let name = format!("{renderer}, {}{version}", if es { "" } else { "OpenGL " });
        if !driver.is_at_least((3, 3), (3, 0)) {
            return Err(Error::Unsupported(format!("OpenGL 3.3 or GLES 3.0 is needed, and this is {name}")));
        }

        let compatibility = driver.is_compatibility_profile();
        Ok(Self {
            name,
            dialect: Dialect { version: major * 100 + minor * 10, es },
            limits: driver.limits(),
            uniform_bindings: driver.word(MAX_UNIFORM_BUFFER_BINDINGS),
            indexed_outputs: driver.is_at_least((3, 3), (3, 2)),
            srgb_switch: !es || has_extension(gl, "GL_EXT_sRGB_write_control"),
            compatibility,
            clip_control: driver.is_desktop_since((4, 5))
                || driver.has_state_of("GL_ARB_clip_control")
                || driver.has_state_of("GL_EXT_clip_control"),
            pauses_feedback: driver.is_at_least((4, 0), (3, 0)) || driver.has_state_of("GL_ARB_transform_feedback2"),
            query_buffers: driver.is_desktop_since((4, 4)) || driver.has_state_of("GL_ARB_query_buffer_object"),
            pass_switches: driver.pass_switches(compatibility),
            pack_parameters: driver.pack_parameters(),
            reverse_pack_parameter: driver.of_extensions(REVERSE_PACK_PARAMETERS).next(),
            unpack_parameters: driver.unpack_parameters(),
            textures: TextureSupport::query(gl),
        })
    }
}

/// Asks a current context about itself.
pub(super) struct Driver<'a>(pub &'a Context);

/// The parameters of `glGet` for each of a stage's [`StageLimits`].
struct StageParameters {
    samplers: u32,
    components: u32,
    uniform_blocks: u32,
    storage_blocks: u32,
}

const STAGE_PARAMETERS: PerStage<StageParameters> = PerStage {
    vertex: StageParameters {
        samplers: MAX_VERTEX_TEXTURE_IMAGE_UNITS,
        components: MAX_VERTEX_UNIFORM_COMPONENTS,
        uniform_blocks: MAX_VERTEX_UNIFORM_BLOCKS,
        storage_blocks: MAX_VERTEX_SHADER_STORAGE_BLOCKS,
    },
    tess_control: StageParameters {
        samplers: MAX_TESS_CONTROL_TEXTURE_IMAGE_UNITS,
        components: MAX_TESS_CONTROL_UNIFORM_COMPONENTS,
        uniform_blocks: MAX_TESS_CONTROL_UNIFORM_BLOCKS,
        storage_blocks: MAX_TESS_CONTROL_SHADER_STORAGE_BLOCKS,
    },
    tess_evaluation: StageParameters {
        samplers: MAX_TESS_EVALUATION_TEXTURE_IMAGE_UNITS,
        components: MAX_TESS_EVALUATION_UNIFORM_COMPONENTS,
        uniform_blocks: MAX_TESS_EVALUATION_UNIFORM_BLOCKS,
        storage_blocks: MAX_TESS_EVALUATION_SHADER_STORAGE_BLOCKS,
    },
    geometry: StageParameters {
        samplers: MAX_GEOMETRY_TEXTURE_IMAGE_UNITS,
        components: MAX_GEOMETRY_UNIFORM_COMPONENTS,
        uniform_blocks: MAX_GEOMETRY_UNIFORM_BLOCKS,
        storage_blocks: MAX_GEOMETRY_SHADER_STORAGE_BLOCKS,
    },
    fragment: StageParameters {
        samplers: MAX_TEXTURE_IMAGE_UNITS,
        components: MAX_FRAGMENT_UNIFORM_COMPONENTS,
        uniform_blocks: MAX_FRAGMENT_UNIFORM_BLOCKS,
        storage_blocks: MAX_FRAGMENT_SHADER_STORAGE_BLOCKS,
    },
    compute: StageParameters {
        samplers: MAX_COMPUTE_TEXTURE_IMAGE_UNITS,
        components: MAX_COMPUTE_UNIFORM_COMPONENTS,
        uniform_blocks: MAX_COMPUTE_UNIFORM_BLOCKS,
        storage_blocks: MAX_COMPUTE_SHADER_STORAGE_BLOCKS,
    },
};

impl Driver<'_> {
    pub fn is_es(&self) -> bool {
        self.0.version().is_embedded
    }

    /// Whether the version is at least `desktop` on desktop OpenGL, or `es` on GLES. Each is a major and a minor number.
    pub fn is_at_least(&self, desktop: (u32, u32), es: (u32, u32)) -> bool {
        let version = self.0.version();
        (version.major, version.minor) >= if self.is_es() { es } else { desktop }
    }

    pub fn is_desktop_since(&self, version: (u32, u32)) -> bool {
        !self.is_es() && self.is_at_least(version, version)
    }

    /// Whether the context has the state that an extension adds.
    ///
    /// WebGL's extensions can be listed and yet be off, and then have no state. Their names lack the `GL_`, so none matches.
    pub fn has_state_of(&self, extension: &str) -> bool {
        self.0.supported_extensions().contains(extension)
    }

    fn has_compute(&self) -> bool {
        self.is_at_least((4, 3), (3, 1))
    }

    fn is_compatibility_profile(&self) -> bool {
        !self.is_es()
            && self.word(CONTEXT_PROFILE_MASK) & CONTEXT_COMPATIBILITY_PROFILE_BIT != 0
            && self.word(CONTEXT_FLAGS) & CONTEXT_FLAG_FORWARD_COMPATIBLE_BIT == 0
    }

    /// The value of a parameter of `glGet`, which must be one integer.
    pub fn word(&self, parameter: u32) -> u32 {
        // SAFETY: the context is current, and every caller names a parameter of one integer.
        unsafe { self.0.get_parameter_i32(parameter) }.cast_unsigned()
    }

    /// [`word`](Self::word), for a count or a size.
    pub fn integer(&self, parameter: u32) -> usize {
        self.word(parameter) as usize
    }

    fn limits(&self) -> Limits {
        let mut limits = Limits {
            texture_size: self.integer(MAX_TEXTURE_SIZE),
            texture_3d_size: self.integer(MAX_3D_TEXTURE_SIZE),
            cube_size: self.integer(MAX_CUBE_MAP_TEXTURE_SIZE),
            layers: self.integer(MAX_ARRAY_TEXTURE_LAYERS),
            buffer_texels: if self.is_at_least((3, 3), (3, 2)) { self.integer(MAX_TEXTURE_BUFFER_SIZE) } else { 0 },
            anisotropy: self.anisotropy(),
            images: if self.is_at_least((4, 2), (3, 1)) { self.integer(MAX_IMAGE_UNITS) } else { 0 },
            outputs: self.integer(MAX_DRAW_BUFFERS).min(self.integer(MAX_COLOR_ATTACHMENTS)).min(MAX_OUTPUTS),
            samples: self.integer(MAX_SAMPLES),
            samplers: self.integer(MAX_COMBINED_TEXTURE_IMAGE_UNITS),
            uniform_block_size: self.integer(MAX_UNIFORM_BLOCK_SIZE),
            block_alignment: self.integer(UNIFORM_BUFFER_OFFSET_ALIGNMENT),
            storage_block_size: 0,
            work_groups: UVec3::ZERO,
            patch_vertices: 0,
            tessellation_level: 0,
            geometry_vertices: 0,
            stages: PerStage::default(),
        };
        if self.is_at_least((3, 3), (3, 2)) {
            limits.geometry_vertices = self.integer(MAX_GEOMETRY_OUTPUT_VERTICES);
        }
        if self.is_at_least((4, 0), (3, 2)) {
            limits.patch_vertices = self.integer(MAX_PATCH_VERTICES);
            limits.tessellation_level = self.integer(MAX_TESS_GEN_LEVEL);
        }
        if self.has_compute() {
            // SAFETY: the context is current, and has this parameter for the axes 0 to 2.
            let work_groups = |axis| unsafe { self.0.get_parameter_indexed_i32(MAX_COMPUTE_WORK_GROUP_COUNT, axis) };
            limits.work_groups = [0, 1, 2].map(|axis| work_groups(axis).cast_unsigned()).into();
            limits.storage_block_size = self.integer(MAX_SHADER_STORAGE_BLOCK_SIZE);
        }
        for &stage in Stage::ALL {
            if limits.has_stage(stage) {
                limits.stages[stage] = self.stage_limits(stage);
            }
        }
        limits
    }

    fn anisotropy(&self) -> usize {
        if !self.is_desktop_since((4, 6)) && !has_extension(self.0, "GL_EXT_texture_filter_anisotropic") {
            return 1;
        }
        // SAFETY: the context is current, and has this parameter, which is one number.
        (unsafe { self.0.get_parameter_f32(MAX_TEXTURE_MAX_ANISOTROPY) } as usize).max(1)
    }

    fn stage_limits(&self, stage: Stage) -> StageLimits {
        let parameters = &STAGE_PARAMETERS[stage];
        StageLimits {
            samplers: self.integer(parameters.samplers),
            components: self.integer(parameters.components),
            uniform_blocks: self.integer(parameters.uniform_blocks),
            storage_blocks: if self.has_compute() { self.integer(parameters.storage_blocks) } else { 0 },
        }
    }

    fn pass_switches(&self, is_compatibility_profile: bool) -> Vec<u32> {
        let mut switches = vec![DEPTH_TEST, STENCIL_TEST, SCISSOR_TEST, CULL_FACE, RASTERIZER_DISCARD, DITHER];
        switches.extend([SAMPLE_ALPHA_TO_COVERAGE, SAMPLE_COVERAGE, POLYGON_OFFSET_FILL]);
        if self.is_at_least((3, 3), (3, 1)) {
            switches.push(SAMPLE_MASK);
        }
        if self.is_at_least((4, 0), (3, 2)) {
            switches.push(SAMPLE_SHADING);
        }
        if !self.is_es() {
            switches.extend([COLOR_LOGIC_OP, POLYGON_SMOOTH, SAMPLE_ALPHA_TO_ONE, DEPTH_CLAMP, MULTISAMPLE]);
        }
        if self.is_es() && self.has_state_of("GL_EXT_depth_clamp") {
            switches.push(DEPTH_CLAMP);
        }
        if is_compatibility_profile {
            switches.extend([ALPHA_TEST, POLYGON_STIPPLE]);
        }
        if !self.is_es()
            || self.has_state_of("GL_EXT_clip_cull_distance")
            || self.has_state_of("GL_APPLE_clip_distance")
        {
            switches.extend(CLIP_DISTANCE0..CLIP_DISTANCE0 + self.word(MAX_CLIP_DISTANCES));
        }
        switches
    }

    fn pack_parameters(&self) -> Vec<u32> {
        let mut parameters = vec![PACK_ROW_LENGTH, PACK_SKIP_ROWS, PACK_SKIP_PIXELS];
        if !self.is_es() {
            parameters.push(PACK_SWAP_BYTES);
        }
        parameters.extend(self.of_extensions(REVERSE_PACK_PARAMETERS));
        parameters.extend(self.of_extensions([("GL_APPLE_row_bytes", PACK_ROW_BYTES_APPLE)]));
        parameters
    }

    fn unpack_parameters(&self) -> Vec<u32> {
        let mut parameters =
            vec![UNPACK_ROW_LENGTH, UNPACK_SKIP_ROWS, UNPACK_SKIP_PIXELS, UNPACK_IMAGE_HEIGHT, UNPACK_SKIP_IMAGES];
        if !self.is_es() {
            parameters.push(UNPACK_SWAP_BYTES);
        }
        // Without a size of blocks, GL ignores their width, height and depth too, and goes by the format.
        if self.is_desktop_since((4, 2)) || self.has_state_of("GL_ARB_compressed_texture_pixel_storage") {
            parameters.push(UNPACK_COMPRESSED_BLOCK_SIZE);
        }
        parameters.extend(self.of_extensions([
            ("GL_APPLE_row_bytes", UNPACK_ROW_BYTES_APPLE),
            // With this on, the driver would keep our pointer.
            ("GL_APPLE_client_storage", UNPACK_CLIENT_STORAGE_APPLE),
        ]));
        #[cfg(target_arch = "wasm32")]
        parameters.extend(super::web::UNPACK_SWITCHES);
        parameters
    }

    /// Takes pairs of an extension and a parameter that it adds, and keeps the parameters that the context has.
    fn of_extensions<const N: usize>(&self, pairs: [(&'static str, u32); N]) -> impl Iterator<Item = u32> {
        pairs.into_iter().filter(|(extension, _)| self.has_state_of(extension)).map(|(_, parameter)| parameter)
    }
}

/// WebGL lists its extensions without the `GL_`.
pub(super) fn has_extension(gl: &Context, name: &str) -> bool {
    let extensions = gl.supported_extensions();
    extensions.contains(name) || extensions.contains(name.trim_start_matches("GL_"))
}
