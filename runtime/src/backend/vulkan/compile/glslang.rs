//! GLSL to SPIR-V, through glslang's C interface, whose relaxed rules accept loose uniforms.

use std::{
    ffi::{CStr, CString, c_char, c_void},
    sync::Once,
};

use ash::vk;
use glslang_sys::*;

use super::Module;
use crate::{
    backend::Log,
    source::{PerStage, Stage},
};

/// Whose rules the text is compiled by.
#[derive(Clone, Copy, PartialEq)]
pub enum Rules {
    Vulkan,
    /// The only ones under which a uniform keeps its initializer.
    OpenGl,
}

/// A compiled stage, and whether it has initializers that were dropped.
pub struct Compiled {
    pub stage: Stage,
    pub module: Module,
    pub has_initializers: bool,
}

const DROPPED_INITIALIZER: &str = "Ignoring initializer for uniform";

/// glslang recurses for each term of a sum, and a few thousand overflow a common stack. Only what is used takes memory.
const STACK: usize = 256 << 20;

pub struct Compiler(glslang_resource_t);

impl Compiler {
    pub fn new(limits: &vk::PhysicalDeviceLimits) -> Self {
        static START: Once = Once::new();
        // SAFETY: this comes before any other call.
        START.call_once(|| _ = unsafe { glslang_initialize_process() });
        // SAFETY: the struct is integers up to `limits`, and then bools, all of which may be zero.
        let mut resources = unsafe {
            let mut resources: glslang_resource_t = std::mem::zeroed();
            let count = std::mem::offset_of!(glslang_resource_t, limits) / size_of::<i32>();
            // Most are for stages that we lack. What counts is set below, or checked at the link.
            std::slice::from_raw_parts_mut((&raw mut resources).cast::<i32>(), count).fill(128);
            resources
        };
        let clamp = |limit: u32| i32::try_from(limit).unwrap_or(i32::MAX);
        let r = &mut resources;
        r.limits = glslang_limits_t::default();
        (r.max_vertex_attribs, r.max_draw_buffers) =
            (clamp(limits.max_vertex_input_attributes), clamp(limits.max_fragment_output_attachments));
        (r.min_program_texel_offset, r.max_program_texel_offset) =
            (limits.min_texel_offset, clamp(limits.max_texel_offset));
        (r.max_clip_distances, r.max_cull_distances) =
            (clamp(limits.max_clip_distances), clamp(limits.max_cull_distances));
        r.max_combined_clip_and_cull_distances = clamp(limits.max_combined_clip_and_cull_distances);
        [r.max_compute_work_group_size_x, r.max_compute_work_group_size_y, r.max_compute_work_group_size_z] =
            limits.max_compute_work_group_size.map(clamp);
        [r.max_compute_work_group_count_x, r.max_compute_work_group_count_y, r.max_compute_work_group_count_z] =
            limits.max_compute_work_group_count.map(clamp);
        Self(resources)
    }

    /// Expands a stage's macros and follows its conditionals. Each line keeps its number.
    pub fn preprocess(&self, stage: Stage, text: &str) -> Result<String, Vec<Log>> {
        let code = code(stage, text)?;
        on_large_stack(|| {
            let input = self.input(stage, &code, Rules::Vulkan);
            // SAFETY: the input outlives the shader, which is deleted once, after its texts are copied.
            unsafe {
                let shader = Owned(glslang_shader_create(&input), glslang_shader_delete);
                if glslang_shader_preprocess(shader.0, &input) == 0 {
                    return Err(vec![Log(Some(stage), errors(&copy(glslang_shader_get_info_log(shader.0))))]);
                }
                // glslang writes the words of a pragma without spaces.
                Ok(copy(glslang_shader_get_preprocessed_code(shader.0)).replace("#pragma STDGL", "#pragma STDGL "))
            }
        })
    }

    /// Compiles and links the stages of one program.
    pub fn compile(&self, stages: &[(Stage, String)], rules: Rules) -> Result<Vec<Compiled>, Vec<Log>> {
        on_large_stack(|| self.compile_here(stages, rules))
    }

    fn compile_here(&self, stages: &[(Stage, String)], rules: Rules) -> Result<Vec<Compiled>, Vec<Log>> {
        let codes = stages.iter().map(|(stage, text)| code(*stage, text)).collect::<Result<Vec<_>, _>>()?;
        let inputs: Vec<_> =
            stages.iter().zip(&codes).map(|((stage, _), code)| self.input(*stage, code, rules)).collect();
        let mut options = glslang_shader_options_t::AUTO_MAP_BINDINGS | glslang_shader_options_t::AUTO_MAP_LOCATIONS;
        if rules == Rules::Vulkan {
            options |= glslang_shader_options_t::VULKAN_RULES_RELAXED;
        }

        // SAFETY: each object is deleted once, and before what it refers to, as locals are dropped in reverse. The logs
        // and the words are copied while their owners live.
        unsafe {
            let (mut shaders, mut faults, mut initializers) = (Vec::new(), Vec::new(), Vec::new());
            for (input, &(stage, _)) in inputs.iter().zip(stages) {
                let shader = Owned(glslang_shader_create(input), glslang_shader_delete);
                glslang_shader_set_options(shader.0, options.0);
                glslang_shader_set_preprocessed_code(shader.0, input.code);
                let parsed = glslang_shader_parse(shader.0, input) != 0;
                let log = copy(glslang_shader_get_info_log(shader.0));
                initializers.push(log.contains(DROPPED_INITIALIZER));
                faults.extend((!parsed).then(|| Log(Some(stage), errors(&log))));
                shaders.push(shader);
            }
            if !faults.is_empty() {
                return Err(faults);
            }

            let program = Owned(glslang_program_create(), glslang_program_delete);
            shaders.iter().for_each(|shader| glslang_program_add_shader(program.0, shader.0));
            // Plain `map_io` would number each stage's variables by themselves.
            let map = || {
                let resolver =
                    Owned(glslang_glsl_resolver_create(program.0, inputs[0].stage), glslang_glsl_resolver_delete);
                let mapper = Owned(glslang_glsl_mapper_create(), glslang_glsl_mapper_delete);
                glslang_program_map_io_with_resolver_and_mapper(program.0, resolver.0, mapper.0) != 0
            };
            let refused = || vec![Log(None, errors(&copy(glslang_program_get_info_log(program.0))))];
            if glslang_program_link(program.0, inputs[0].messages.0) == 0 || (rules == Rules::Vulkan && !map()) {
                return Err(refused());
            }
            let compiled =
                inputs.iter().zip(stages).zip(initializers).map(|((input, &(stage, _)), has_initializers)| {
                    glslang_program_SPIRV_generate(program.0, input.stage);
                    let mut words = vec![0; glslang_program_SPIRV_get_size(program.0)];
                    glslang_program_SPIRV_get(program.0, words.as_mut_ptr());
                    Ok(Compiled { stage, module: Module::parse(&words).ok_or_else(refused)?, has_initializers })
                });
            compiled.collect()
        }
    }

    fn input(&self, stage: Stage, code: &CStr, rules: Rules) -> glslang_input_t {
        let (client, client_version, messages) = match rules {
            Rules::Vulkan => (
                glslang_client_t::Vulkan,
                glslang_target_client_version_t::Vulkan1_0,
                glslang_messages_t::SPV_RULES
                    | glslang_messages_t::VULKAN_RULES
                    | glslang_messages_t::VALIDATE_CROSS_STAGE_IO,
            ),
            Rules::OpenGl => {
                (glslang_client_t::OpenGL, glslang_target_client_version_t::OpenGL450, glslang_messages_t::SPV_RULES)
            }
        };
        glslang_input_t {
            language: glslang_source_t::GLSL,
            stage: PerStage {
                vertex: glslang_stage_t::Vertex,
                fragment: glslang_stage_t::Fragment,
                compute: glslang_stage_t::Compute,
            }[stage],
            client,
            client_version,
            target_language: glslang_target_language_t::SPIRV,
            target_language_version: glslang_target_language_version_t::SPIRV1_0,
            code: code.as_ptr(),
            default_version: 100,
            default_profile: glslang_profile_t::None,
            force_default_version_and_profile: 0,
            forward_compatible: 0,
            messages,
            resource: &self.0,
            callbacks: glsl_include_callbacks_t {
                include_system: Some(no_include),
                include_local: Some(no_include),
                free_include_result: None,
            },
            callbacks_ctx: std::ptr::null_mut(),
        }
    }
}

fn code(stage: Stage, text: &str) -> Result<CString, Vec<Log>> {
    CString::new(text).map_err(|_| vec![Log(Some(stage), "the text holds a zero byte".into())])
}

fn on_large_stack<T: Send>(work: impl FnOnce() -> Result<T, Vec<Log>> + Send) -> Result<T, Vec<Log>> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().name("glslang".into()).stack_size(STACK).spawn_scoped(scope, work);
        let thread = thread.map_err(|error| vec![Log(None, format!("the compiler could not start: {error}"))])?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// Without a function of ours, glslang would read the file that an `#include` names.
extern "C" fn no_include(_: *mut c_void, _: *const c_char, _: *const c_char, _: usize) -> *mut glsl_include_result_t {
    std::ptr::null_mut()
}

/// An object of glslang's, and the function that deletes it.
struct Owned<T>(*mut T, unsafe extern "C" fn(*mut T));

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: the function is the one for this object, and nothing else deletes it.
        unsafe { self.1(self.0) }
    }
}

/// # Safety
///
/// `text` must be a string that glslang has just returned.
unsafe fn copy(text: *const c_char) -> String {
    // SAFETY: those are never null, and end in a zero.
    unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()
}

/// A log without the warnings, which are mostly about the relaxed rules.
fn errors(log: &str) -> String {
    log.lines().filter(|line| !line.starts_with("WARNING")).collect::<Vec<_>>().join("\n")
}
