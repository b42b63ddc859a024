//! OpenGL's constants for our formats and types.

use glow::*;

use crate::{
    resource::{Dimension, Format, Sampled, SamplerType},
    uniform::{Numeric, Scalar, Type},
};

/// The three constants that `glTexImage2D` takes for a format.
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
    };
    TexelFormat { internal, channels, data_type }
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
    let samplers = [
        (Sampled::Float, [SAMPLER_2D, SAMPLER_3D, SAMPLER_CUBE, SAMPLER_2D_ARRAY]),
        (Sampled::Int, [INT_SAMPLER_2D, INT_SAMPLER_3D, INT_SAMPLER_CUBE, INT_SAMPLER_2D_ARRAY]),
        (
            Sampled::Uint,
            [
                UNSIGNED_INT_SAMPLER_2D,
                UNSIGNED_INT_SAMPLER_3D,
                UNSIGNED_INT_SAMPLER_CUBE,
                UNSIGNED_INT_SAMPLER_2D_ARRAY,
            ],
        ),
        (Sampled::Shadow, [SAMPLER_2D_SHADOW, NONE, SAMPLER_CUBE_SHADOW, SAMPLER_2D_ARRAY_SHADOW]),
    ];
    let dimensions = [Dimension::D2, Dimension::D3, Dimension::Cube, Dimension::D2Array];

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
    for (sampled, codes) in samplers {
        if let Some(index) = position_in(&codes) {
            return Some(Type::Sampler(SamplerType(dimensions[index], sampled)));
        }
    }
    None
}
