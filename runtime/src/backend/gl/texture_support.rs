//! Which shapes, formats and ways of sampling a context has.

use super::capabilities::{Driver, has_extension};
use crate::resource::{Compression, Dimension, Format, Sampled};

pub(super) struct TextureSupport {
    /// Whether it has `glTexStorage`.
    pub immutable_storage: bool,
    /// Whether it has `glCopyImageSubData`.
    pub copies_images: bool,
    /// Whether all layers of a texture can be attached at once.
    pub layered_targets: bool,
    pub borders: bool,
    /// The most samples that both a colour and a depth texture can have. It is 0 if only renderbuffers have any.
    pub texture_samples: u32,
    cube_arrays: bool,
    buffers: bool,
    external: bool,
    draws_floats: bool,
    draws_halves: bool,
    filters_floats: bool,
    normalized_shorts: bool,
    s3tc: bool,
    s3tc_srgb: bool,
    rgtc: bool,
    bptc: bool,
    etc2: bool,
}

impl TextureSupport {
    pub fn query(gl: &glow::Context) -> Self {
        let driver = Driver(gl);
        let es = driver.is_es();
        let since = |desktop, embedded| driver.is_at_least(desktop, embedded);
        let has_any = |names: &[&str]| names.iter().any(|name| has_extension(gl, name));
        let is_web = cfg!(target_arch = "wasm32");
        let draws_floats = since((3, 3), (3, 2)) || has_any(&["GL_EXT_color_buffer_float"]);
        let s3tc = has_any(&["GL_EXT_texture_compression_s3tc", "WEBGL_compressed_texture_s3tc"]);
        let srgb_s3tc = [
            "GL_EXT_texture_sRGB",
            "GL_EXT_texture_compression_s3tc_srgb",
            "GL_NV_sRGB_formats",
            "WEBGL_compressed_texture_s3tc_srgb",
        ];
        let texture_samples = if since((3, 3), (3, 1)) {
            driver.word(glow::MAX_COLOR_TEXTURE_SAMPLES).min(driver.word(glow::MAX_DEPTH_TEXTURE_SAMPLES))
        } else {
            0
        };
        Self {
            immutable_storage: since((4, 2), (3, 0)) || has_any(&["GL_ARB_texture_storage"]),
            copies_images: since((4, 3), (3, 2)) || has_any(&["GL_ARB_copy_image"]),
            layered_targets: since((3, 3), (3, 2)),
            borders: since((3, 3), (3, 2)) || has_any(&["GL_EXT_texture_border_clamp", "GL_OES_texture_border_clamp"]),
            texture_samples,
            cube_arrays: since((4, 0), (3, 2)),
            buffers: since((3, 3), (3, 2)),
            external: es && has_any(&["GL_OES_EGL_image_external_essl3"]),
            draws_floats,
            draws_halves: draws_floats || has_any(&["GL_EXT_color_buffer_half_float"]),
            filters_floats: !es || has_any(&["GL_OES_texture_float_linear"]),
            // A browser lists this extension, but glow does not turn it on.
            normalized_shorts: !es || !is_web && has_any(&["GL_EXT_texture_norm16"]),
            s3tc,
            s3tc_srgb: s3tc && has_any(&srgb_s3tc),
            rgtc: !es || has_any(&["GL_EXT_texture_compression_rgtc"]),
            bptc: driver.is_desktop_since((4, 2))
                || has_any(&["GL_ARB_texture_compression_bptc", "GL_EXT_texture_compression_bptc"]),
            etc2: !is_web && since((4, 3), (3, 0))
                || has_any(&["GL_ARB_ES3_compatibility", "WEBGL_compressed_texture_etc"]),
        }
    }

    /// What a context needs in order to have textures of this shape, if this one lacks it.
    pub fn lack_of_shape(&self, dimension: Dimension) -> Option<&'static str> {
        let (is_there, need) = match dimension {
            Dimension::D2 | Dimension::D3 | Dimension::Cube | Dimension::D2Array => return None,
            Dimension::CubeArray => (self.cube_arrays, "cube arrays need OpenGL 4.0 or GLES 3.2"),
            Dimension::D2Multisample => (self.texture_samples > 0, "multisampled samplers need OpenGL 3.3 or GLES 3.1"),
            Dimension::Buffer => (self.buffers, "buffer textures need OpenGL 3.3 or GLES 3.2"),
            Dimension::External => (self.external, "external textures need GLES with `OES_EGL_image_external_essl3`"),
        };
        (!is_there).then_some(need)
    }

    /// What a context needs in order to have this format, if this one lacks it.
    pub fn lack_of_format(&self, format: Format) -> Option<&'static str> {
        let (is_there, need) = match format.compression() {
            Some(Compression::S3tc) if format.is_srgb() => (self.s3tc_srgb, "`EXT_texture_compression_s3tc_srgb`"),
            Some(Compression::S3tc) => (self.s3tc, "`EXT_texture_compression_s3tc`"),
            Some(Compression::Rgtc) => (self.rgtc, "OpenGL 3.3 or `EXT_texture_compression_rgtc`"),
            Some(Compression::Bptc) => (self.bptc, "OpenGL 4.2 or `EXT_texture_compression_bptc`"),
            Some(Compression::Etc2) => (self.etc2, "OpenGL 4.3, GLES 3.0 or `WEBGL_compressed_texture_etc`"),
            None if matches!(format, Format::R16 | Format::Rg16 | Format::Rgba16) => {
                (self.normalized_shorts, "OpenGL 3.3, or GLES with `EXT_texture_norm16`")
            }
            None => return None,
        };
        (!is_there).then_some(need)
    }

    pub fn can_draw_to(&self, format: Format) -> bool {
        match format {
            Format::R16F | Format::Rg16F | Format::Rgba16F => self.draws_halves,
            Format::R32F | Format::Rg32F | Format::Rgba32F | Format::R11G11B10F => self.draws_floats,
            _ => !format.is_compressed() && self.lack_of_format(format).is_none(),
        }
    }

    /// GLES cannot filter depth without comparing. Desktop OpenGL could, but would then give another picture.
    pub fn can_filter(&self, format: Format) -> bool {
        match format {
            Format::R32F | Format::Rg32F | Format::Rgba32F => self.filters_floats,
            _ => format.sampled() == Sampled::Float && !format.is_depth() && self.lack_of_format(format).is_none(),
        }
    }
}
