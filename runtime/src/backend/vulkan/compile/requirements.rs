//! What a module needs of the device.

use super::spirv::{DRAW_PARAMETERS, Module};
use crate::backend::vulkan::{Raw, capabilities::need};

/// Fails unless all that a stage needs of the device was enabled.
pub fn check_requirements(raw: &Raw, module: &Module) -> Result<(), String> {
    module.capabilities().try_for_each(|capability| check_capability(raw, capability))?;
    // Some extensions come with no capability.
    match module.extensions().find(|name| !["GLSL.std.450", "SPV_KHR_shader_draw_parameters"].contains(&&**name)) {
        Some(name) => Err(format!("it needs SPIR-V's extension `{name}`, which is not supported")),
        None => Ok(()),
    }
}

fn check_capability(raw: &Raw, capability: u32) -> Result<(), String> {
    let features = &raw.features;
    let (enabled, feature) = match capability {
        0 | 1 | 43 | 44 | 46 | 47 | 49 | 50 | 51 => return Ok(()),
        2 => (features.geometry_shader, "geometryShader"),
        10 => (features.shader_float64, "shaderFloat64"),
        11 => (features.shader_int64, "shaderInt64"),
        22 => (features.shader_int16, "shaderInt16"),
        25 => (features.shader_image_gather_extended, "shaderImageGatherExtended"),
        32 => (features.shader_clip_distance, "shaderClipDistance"),
        33 => (features.shader_cull_distance, "shaderCullDistance"),
        34 | 45 => (features.image_cube_array, "imageCubeArray"),
        35 | 52 => (features.sample_rate_shading, "sampleRateShading"),
        DRAW_PARAMETERS => (raw.shader_draw_parameters.into(), "shaderDrawParameters"),
        _ => {
            return Err(format!("it needs SPIR-V's capability {capability}, which lies outside Vulkan 1.1's core"));
        }
    };
    need(enabled, feature)
}
