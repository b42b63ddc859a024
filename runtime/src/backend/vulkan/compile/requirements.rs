//! What a module needs of the device.

use rspirv::spirv::Capability;

use super::Module;
use crate::{
    backend::vulkan::{Raw, capabilities::need},
    error::{Error, Result},
};

/// The extensions and instruction sets that every Vulkan 1.1 device has.
const CORE_EXTENSIONS: [&str; 2] = ["GLSL.std.450", "SPV_KHR_shader_draw_parameters"];

/// Fails unless all that a stage needs of the device was enabled.
pub fn check_requirements(raw: &Raw, module: &Module) -> Result<()> {
    for capability in module.capabilities() {
        check_capability(raw, capability)?;
    }
    if module.has_float_atomics() {
        let advice = "keep their bits as unsigned integers, with `floatBitsToUint`";
        return Err(Error::Unsupported(format!("Vulkan 1.1 has no atomic operations on floats; {advice}")));
    }
    // Some extensions come with no capability.
    match module.extensions().find(|name| !CORE_EXTENSIONS.contains(name)) {
        Some(name) => Err(Error::Unsupported(format!("it needs SPIR-V's extension `{name}`, which is not supported"))),
        None => Ok(()),
    }
}

fn check_capability(raw: &Raw, capability: Capability) -> Result<()> {
    use Capability::*;
    let features = &raw.features;
    match capability {
        // Every device has these.
        Matrix | Shader | Sampled1D | Image1D | SampledBuffer | ImageBuffer => Ok(()),
        StorageImageExtendedFormats | ImageQuery | DerivativeControl => Ok(()),
        Geometry => need(features.geometry_shader, "geometryShader"),
        Tessellation => need(features.tessellation_shader, "tessellationShader"),
        GeometryPointSize | TessellationPointSize => {
            need(features.shader_tessellation_and_geometry_point_size, "shaderTessellationAndGeometryPointSize")
        }
        GeometryStreams => {
            Err(Error::Unsupported("streams are not supported; call `EmitVertex` and `EndPrimitive`".into()))
        }
        MultiViewport => {
            Err(Error::Unsupported("`gl_ViewportIndex` is not supported, as a draw has one viewport".into()))
        }
        Float64 => need(features.shader_float64, "shaderFloat64"),
        Int64 => need(features.shader_int64, "shaderInt64"),
        Int16 => need(features.shader_int16, "shaderInt16"),
        ImageGatherExtended => need(features.shader_image_gather_extended, "shaderImageGatherExtended"),
        ClipDistance => need(features.shader_clip_distance, "shaderClipDistance"),
        CullDistance => need(features.shader_cull_distance, "shaderCullDistance"),
        StorageImageWriteWithoutFormat => {
            need(features.shader_storage_image_write_without_format, "shaderStorageImageWriteWithoutFormat")
        }
        StorageImageReadWithoutFormat => {
            need(features.shader_storage_image_read_without_format, "shaderStorageImageReadWithoutFormat")
        }
        ImageCubeArray | SampledCubeArray => need(features.image_cube_array, "imageCubeArray"),
        SampleRateShading | InterpolationFunction => need(features.sample_rate_shading, "sampleRateShading"),
        DrawParameters => need(raw.shader_draw_parameters.into(), "shaderDrawParameters"),
        _ => Err(Error::Unsupported(format!(
            "it needs SPIR-V's capability `{capability:?}`, which lies outside Vulkan 1.1's core"
        ))),
    }
}
