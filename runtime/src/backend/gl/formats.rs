//! OpenGL's constants for our formats and types.

use glow::*;

use crate::{
    resource::{Dimension, Format, SamplerType},
    uniform::{Numeric, Scalar, Type},
};

// glow has no names for these.
pub(super) const TEXTURE_EXTERNAL_OES: u32 = 0x8D65;
pub(super) const TEXTURE_BINDING_EXTERNAL_OES: u32 = 0x8D67;
const SAMPLER_EXTERNAL_OES: u32 = 0x8D66;

/// The three constants that `glTexImage2D` takes for a format. A compressed one has only the first.
pub(super) struct TexelFormat {
    /// How the texture stores its texels.
    pub internal: u32,
    /// The channels of the bytes that are uploaded.
    pub channels: u32,
    /// The type of each channel of those bytes.
    pub data_type: u32,
}

pub(super) fn texel(format: Format) -> TexelFormat {
    let (internal, channels, data_type) = match format {
        Format::R8 => (R8, RED, UNSIGNED_BYTE),
        Format::Rg8 => (RG8, RG, UNSIGNED_BYTE),
        Format::Rgb8 => (RGB8, RGB, UNSIGNED_BYTE),
        Format::Rgba8 => (RGBA8, RGBA, UNSIGNED_BYTE),
        Format::Srgba8 => (SRGB8_ALPHA8, RGBA, UNSIGNED_BYTE),
        Format::R16F => (R16F, RED, HALF_FLOAT),
        Format::Rg16F => (RG16F, RG, HALF_FLOAT),
        Format::Rgba16F => (RGBA16F, RGBA, HALF_FLOAT),
        Format::R32F => (R32F, RED, FLOAT),
        Format::Rg32F => (RG32F, RG, FLOAT),
        Format::Rgba32F => (RGBA32F, RGBA, FLOAT),
        Format::R8Ui => (R8UI, RED_INTEGER, UNSIGNED_BYTE),
        Format::Rgba8Ui => (RGBA8UI, RGBA_INTEGER, UNSIGNED_BYTE),
        Format::R32Ui => (R32UI, RED_INTEGER, UNSIGNED_INT),
        Format::Rgba32Ui => (RGBA32UI, RGBA_INTEGER, UNSIGNED_INT),
        Format::R32I => (R32I, RED_INTEGER, INT),
        Format::Rgba32I => (RGBA32I, RGBA_INTEGER, INT),
        Format::Depth16 => (DEPTH_COMPONENT16, DEPTH_COMPONENT, UNSIGNED_SHORT),
        Format::Depth24 => (DEPTH_COMPONENT24, DEPTH_COMPONENT, UNSIGNED_INT),
        Format::Depth24Stencil8 => (DEPTH24_STENCIL8, DEPTH_STENCIL, UNSIGNED_INT_24_8),
        Format::Depth32F => (DEPTH_COMPONENT32F, DEPTH_COMPONENT, FLOAT),
        // These are stored with red first. `PixelType` says how their bytes get there.
        Format::Bgra8 => (RGBA8, RGBA, UNSIGNED_BYTE),
        Format::Sbgra8 => (SRGB8_ALPHA8, RGBA, UNSIGNED_BYTE),
        Format::R16 => (R16, RED, UNSIGNED_SHORT),
        Format::Rg16 => (RG16, RG, UNSIGNED_SHORT),
        Format::Rgba16 => (RGBA16, RGBA, UNSIGNED_SHORT),
        Format::Rgb10A2 => (RGB10_A2, RGBA, UNSIGNED_INT_2_10_10_10_REV),
        Format::R11G11B10F => (R11F_G11F_B10F, RGB, UNSIGNED_INT_10F_11F_11F_REV),
        Format::Bc1 => (COMPRESSED_RGBA_S3TC_DXT1_EXT, NONE, NONE),
        Format::Bc1Srgb => (COMPRESSED_SRGB_ALPHA_S3TC_DXT1_EXT, NONE, NONE),
        Format::Bc2 => (COMPRESSED_RGBA_S3TC_DXT3_EXT, NONE, NONE),
        Format::Bc2Srgb => (COMPRESSED_SRGB_ALPHA_S3TC_DXT3_EXT, NONE, NONE),
        Format::Bc3 => (COMPRESSED_RGBA_S3TC_DXT5_EXT, NONE, NONE),
        Format::Bc3Srgb => (COMPRESSED_SRGB_ALPHA_S3TC_DXT5_EXT, NONE, NONE),
        Format::Bc4 => (COMPRESSED_RED_RGTC1, NONE, NONE),
        Format::Bc5 => (COMPRESSED_RG_RGTC2, NONE, NONE),
        Format::Bc6H => (COMPRESSED_RGB_BPTC_UNSIGNED_FLOAT, NONE, NONE),
        Format::Bc7 => (COMPRESSED_RGBA_BPTC_UNORM, NONE, NONE),
        Format::Bc7Srgb => (COMPRESSED_SRGB_ALPHA_BPTC_UNORM, NONE, NONE),
        Format::Etc2Rgb8 => (COMPRESSED_RGB8_ETC2, NONE, NONE),
        Format::Etc2Srgb8 => (COMPRESSED_SRGB8_ETC2, NONE, NONE),
        Format::Etc2Rgb8A1 => (COMPRESSED_RGB8_PUNCHTHROUGH_ALPHA1_ETC2, NONE, NONE),
        Format::Etc2Srgb8A1 => (COMPRESSED_SRGB8_PUNCHTHROUGH_ALPHA1_ETC2, NONE, NONE),
        Format::Etc2Rgba8 => (COMPRESSED_RGBA8_ETC2_EAC, NONE, NONE),
        Format::Etc2Srgba8 => (COMPRESSED_SRGB8_ALPHA8_ETC2_EAC, NONE, NONE),
        Format::EacR11 => (COMPRESSED_R11_EAC, NONE, NONE),
        Format::EacRg11 => (COMPRESSED_RG11_EAC, NONE, NONE),
    };
    TexelFormat { internal, channels, data_type }
}

/// How texels lie in memory, as `glTexSubImage2D` and `glReadPixels` are told.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct PixelType {
    pub channels: u32,
    pub data_type: u32,
}

impl PixelType {
    /// GLES and WebGL have no `GL_BGRA`. There the type of a format with blue first is that of `Rgba8`.
    pub fn of(format: Format, es: bool) -> Self {
        let TexelFormat { channels, data_type, .. } = texel(format);
        Self { channels: if format.has_blue_first() && !es { BGRA } else { channels }, data_type }
    }

    /// Whether glow can be given texels at this address. On the web it views them as an array of their type, which must be aligned.
    pub fn can_lie_at(bytes: &[u8], format: Format) -> bool {
        !cfg!(target_arch = "wasm32") || format.is_normalized_bytes() || bytes.as_ptr().cast::<u32>().is_aligned()
    }
}

/// Where a texture is attached as output `index`, or as the depth.
pub(super) fn attachment(format: Format, index: usize) -> u32 {
    match format {
        Format::Depth24Stencil8 => DEPTH_STENCIL_ATTACHMENT,
        _ if format.is_depth() => DEPTH_ATTACHMENT,
        _ => COLOR_ATTACHMENT0 + index as u32,
    }
}

pub(super) fn texture_target(dimension: Dimension) -> u32 {
    match dimension {
        Dimension::D2 => TEXTURE_2D,
        Dimension::D3 => TEXTURE_3D,
        Dimension::Cube => TEXTURE_CUBE_MAP,
        Dimension::D2Array => TEXTURE_2D_ARRAY,
        Dimension::CubeArray => TEXTURE_CUBE_MAP_ARRAY,
        Dimension::D2Multisample => TEXTURE_2D_MULTISAMPLE,
        Dimension::Buffer => TEXTURE_BUFFER,
        Dimension::External => TEXTURE_EXTERNAL_OES,
    }
}

/// What `glGetActiveUniform` reports for each of a shape's types, in the order of `Sampled`.
fn sampler_codes(dimension: Dimension) -> [u32; 7] {
    match dimension {
        Dimension::D2 => [
            SAMPLER_2D,
            INT_SAMPLER_2D,
            UNSIGNED_INT_SAMPLER_2D,
            SAMPLER_2D_SHADOW,
            IMAGE_2D,
            INT_IMAGE_2D,
            UNSIGNED_INT_IMAGE_2D,
        ],
        Dimension::D3 => {
            [SAMPLER_3D, INT_SAMPLER_3D, UNSIGNED_INT_SAMPLER_3D, NONE, IMAGE_3D, INT_IMAGE_3D, UNSIGNED_INT_IMAGE_3D]
        }
        Dimension::Cube => [
            SAMPLER_CUBE,
            INT_SAMPLER_CUBE,
            UNSIGNED_INT_SAMPLER_CUBE,
            SAMPLER_CUBE_SHADOW,
            IMAGE_CUBE,
            INT_IMAGE_CUBE,
            UNSIGNED_INT_IMAGE_CUBE,
        ],
        Dimension::D2Array => [
            SAMPLER_2D_ARRAY,
            INT_SAMPLER_2D_ARRAY,
            UNSIGNED_INT_SAMPLER_2D_ARRAY,
            SAMPLER_2D_ARRAY_SHADOW,
            IMAGE_2D_ARRAY,
            INT_IMAGE_2D_ARRAY,
            UNSIGNED_INT_IMAGE_2D_ARRAY,
        ],
        Dimension::CubeArray => [
            SAMPLER_CUBE_MAP_ARRAY,
            INT_SAMPLER_CUBE_MAP_ARRAY,
            UNSIGNED_INT_SAMPLER_CUBE_MAP_ARRAY,
            SAMPLER_CUBE_MAP_ARRAY_SHADOW,
            IMAGE_CUBE_MAP_ARRAY,
            INT_IMAGE_CUBE_MAP_ARRAY,
            UNSIGNED_INT_IMAGE_CUBE_MAP_ARRAY,
        ],
        Dimension::Buffer => [
            SAMPLER_BUFFER,
            INT_SAMPLER_BUFFER,
            UNSIGNED_INT_SAMPLER_BUFFER,
            NONE,
            IMAGE_BUFFER,
            INT_IMAGE_BUFFER,
            UNSIGNED_INT_IMAGE_BUFFER,
        ],
        Dimension::D2Multisample => [SAMPLER_2D_MULTISAMPLE, NONE, NONE, NONE, NONE, NONE, NONE],
        Dimension::External => [SAMPLER_EXTERNAL_OES, NONE, NONE, NONE, NONE, NONE, NONE],
    }
}

/// The type that `glGetActiveUniform` reports as `code`, if a field can have it.
pub(super) fn uniform_type(code: u32) -> Option<Type> {
    let vectors = [
        (Scalar::Float, [FLOAT, FLOAT_VEC2, FLOAT_VEC3, FLOAT_VEC4]),
        (Scalar::Int, [INT, INT_VEC2, INT_VEC3, INT_VEC4]),
        (Scalar::Uint, [UNSIGNED_INT, UNSIGNED_INT_VEC2, UNSIGNED_INT_VEC3, UNSIGNED_INT_VEC4]),
        (Scalar::Bool, [BOOL, BOOL_VEC2, BOOL_VEC3, BOOL_VEC4]),
    ];
    let matrices = [
        (2, [FLOAT_MAT2, FLOAT_MAT2x3, FLOAT_MAT2x4]),
        (3, [FLOAT_MAT3x2, FLOAT_MAT3, FLOAT_MAT3x4]),
        (4, [FLOAT_MAT4x2, FLOAT_MAT4x3, FLOAT_MAT4]),
    ];

    let position_in = |codes: &[u32]| codes.iter().position(|&known| known == code);
    for (scalar, codes) in vectors {
        if let Some(index) = position_in(&codes) {
            return Some(Type::Numeric(Numeric::vector(scalar, index + 1)));
        }
    }
    for (columns, codes) in matrices {
        if let Some(index) = position_in(&codes) {
            return Some(Type::Numeric(Numeric::matrix(columns, index + 2)));
        }
    }
    SamplerType::all().find(|ty| sampler_codes(ty.0)[ty.1 as usize] == code).map(Type::Sampler)
}
