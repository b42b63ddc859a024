//! From GLSL that was written for OpenGL to SPIR-V.
//!
//! `translate` rewrites the reader's tokens so that they mean the same under Vulkan's rules. `glslang` compiles the text.
//! If it refuses, `source` renames whatever the user has named like a built-in function, for one more try. `spirv`
//! then edits the result, and `requirements` holds it to the device's features.

#[cfg(test)]
mod clash_tests;
mod glslang;
mod glslang_limits;
mod requirements;
pub(super) mod spirv;
mod translate;

pub(super) use glslang::{Compiled, Compiler, Rules};
pub(super) use requirements::check_requirements;
pub(super) use spirv::{Module, Varying};
pub(super) use translate::{ZERO_TO_ONE, defines, translate};

/// Makes drafts as a link does, and compiles them, for the tests of this folder. It needs no device.
#[cfg(test)]
mod testing {
    use ash::vk;
    use uniform_glsl::{Assembled, Dialect, Draft, Driver};

    use super::*;
    use crate::source::Source;

    pub fn compiler() -> Compiler {
        Compiler::new(&vk::PhysicalDeviceLimits {
            max_vertex_input_attributes: 16,
            max_fragment_output_attachments: 4,
            max_clip_distances: 8,
            max_cull_distances: 8,
            max_geometry_output_vertices: 256,
            max_tessellation_patch_size: 32,
            max_compute_work_group_size: [64; 3],
            max_compute_work_group_count: [64; 3],
            ..Default::default()
        })
    }

    pub fn translated(source: impl Into<Source>) -> Assembled<Draft> {
        let compiler = compiler();
        let driver =
            Driver { dialect: Dialect { version: 450, es: false }, defines: &|question| defines(&compiler, question) };
        let mut drafts = source.into().draft(&driver, "", &[], None).unwrap();
        for stage in &mut drafts.stages {
            translate(stage, &vk::PhysicalDeviceFeatures::default());
        }
        drafts
    }

    /// The module of the last stage, or the compiler's logs.
    pub fn compile(drafts: Assembled<Draft>) -> Result<Module, String> {
        let assembled = drafts.finish();
        let stages: Vec<_> = assembled.stages.iter().map(|stage| (stage.stage, stage.text.as_str())).collect();
        let mut compiled = compiler().compile(&stages, Rules::Vulkan).map_err(|logs| format!("{logs:?}"))?;
        Ok(compiled.pop().unwrap().module)
    }
}
