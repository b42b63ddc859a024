//! Compiles GLSL to SPIR-V through glslang's C interface.
//!
//! The safe crate `glslang` would not do. It offers neither the relaxed Vulkan rules, which accept loose uniforms, nor the
//! resolver that gives matching variables of two stages the same location.

use std::{
    ffi::{CStr, CString, c_char, c_void},
    sync::Once,
};

use ash::vk;
use glslang_sys::*;

use super::{Module, glslang_limits::limits_of};
use crate::{
    backend::Log,
    source::{PerStage, Stage},
};

/// The API by whose rules the text is compiled.
#[derive(Clone, Copy, PartialEq)]
pub enum Rules {
    Vulkan,
    /// Only under these rules does a uniform keep its initializer.
    OpenGl,
}

/// One compiled stage.
pub struct Compiled {
    pub stage: Stage,
    pub module: Module,
    /// Whether Vulkan's rules made glslang drop the initializer of some uniform.
    pub has_dropped_initializers: bool,
}

/// The warning that is the only sign of a dropped initializer.
const DROPPED_INITIALIZER: &str = "Ignoring initializer for uniform";

/// glslang recurses for each term of a sum, and a few thousand overflow a common stack. Only what is used takes memory.
const STACK_SIZE: usize = 256 << 20;

pub struct Compiler(glslang_resource_t);

impl Compiler {
    pub fn new(limits: &vk::PhysicalDeviceLimits) -> Self {
        static START: Once = Once::new();
        // SAFETY: this comes before any other call.
        START.call_once(|| _ = unsafe { glslang_initialize_process() });
        Self(limits_of(limits))
    }

    /// Whether glslang finds no error in one stage. The stage is not linked, and so needs no `main`.
    pub fn accepts(&self, stage: Stage, text: &str) -> bool {
        on_large_stack(|| self.parse(stage, text, Rules::Vulkan).map(drop).map_err(|log| vec![log])).is_ok()
    }

    /// Compiles and links the stages of one program.
    pub fn compile(&self, stages: &[(Stage, &str)], rules: Rules) -> Result<Vec<Compiled>, Vec<Log>> {
        on_large_stack(|| {
            let mut parsed = Vec::new();
            let mut logs = Vec::new();
            for &(stage, text) in stages {
                match self.parse(stage, text, rules) {
                    Ok(stage) => parsed.push(stage),
                    Err(log) => logs.push(log),
                }
            }
            if !logs.is_empty() {
                return Err(logs);
            }
            link(&parsed, rules).map_err(|log| vec![Log(None, log)])
        })
    }

    fn parse(&self, stage: Stage, text: &str, rules: Rules) -> Result<Parsed, Log> {
        let code = CString::new(text).map_err(|_| Log(Some(stage), "the text holds a zero byte".into()))?;
        let input = Box::new(self.input(stage, &code, rules));
        let mut options = glslang_shader_options_t::AUTO_MAP_BINDINGS | glslang_shader_options_t::AUTO_MAP_LOCATIONS;
        if rules == Rules::Vulkan {
            options |= glslang_shader_options_t::VULKAN_RULES_RELAXED;
        }
        // SAFETY: the input and its text are on the heap and outlive the shader. The log is copied while the shader lives.
        unsafe {
            let shader = Owned { raw: glslang_shader_create(&*input), delete: glslang_shader_delete };
            glslang_shader_set_options(shader.raw, options.0);
            // Parsing preprocesses too, so glslang's separate step for that is left out.
            glslang_shader_set_preprocessed_code(shader.raw, input.code);
            let has_parsed = glslang_shader_parse(shader.raw, &*input) != 0;
            let log = copy_string(glslang_shader_get_info_log(shader.raw));
            if !has_parsed {
                return Err(Log(Some(stage), without_warnings(&log)));
            }
            Ok(Parsed {
                stage,
                has_dropped_initializers: log.contains(DROPPED_INITIALIZER),
                shader,
                input,
                _code: code,
            })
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
                tess_control: glslang_stage_t::TesselationControl,
                tess_evaluation: glslang_stage_t::TesselationEvaluation,
                geometry: glslang_stage_t::Geometry,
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

/// A stage that glslang has parsed. The shader points to the input and the text, and so is dropped before them.
struct Parsed {
    stage: Stage,
    has_dropped_initializers: bool,
    shader: Owned<glslang_shader_t>,
    input: Box<glslang_input_t>,
    _code: CString,
}

/// Links stages, of which there is at least one, and generates their SPIR-V. The error is the linker's log.
fn link(stages: &[Parsed], rules: Rules) -> Result<Vec<Compiled>, String> {
    // SAFETY: the shaders outlive the program, and that outlives the resolver and the mapper. The log and the words are
    // copied while the program lives, and the words into a buffer of the size that glslang has just told.
    unsafe {
        let program = Owned { raw: glslang_program_create(), delete: glslang_program_delete };
        for stage in stages {
            glslang_program_add_shader(program.raw, stage.shader.raw);
        }
        let mut has_linked = glslang_program_link(program.raw, stages[0].input.messages.0) != 0;
        if has_linked && rules == Rules::Vulkan {
            // Without a resolver, glslang would number each stage's variables apart from the other stage's.
            let resolver = glslang_glsl_resolver_create(program.raw, stages[0].input.stage);
            let resolver = Owned { raw: resolver, delete: glslang_glsl_resolver_delete };
            let mapper = Owned { raw: glslang_glsl_mapper_create(), delete: glslang_glsl_mapper_delete };
            has_linked = glslang_program_map_io_with_resolver_and_mapper(program.raw, resolver.raw, mapper.raw) != 0;
        }
        if !has_linked {
            return Err(without_warnings(&copy_string(glslang_program_get_info_log(program.raw))));
        }

        let mut compiled = Vec::new();
        for &Parsed { stage, has_dropped_initializers, ref input, .. } in stages {
            glslang_program_SPIRV_generate(program.raw, input.stage);
            let mut words = vec![0; glslang_program_SPIRV_get_size(program.raw)];
            glslang_program_SPIRV_get(program.raw, words.as_mut_ptr());
            compiled.push(Compiled { stage, module: Module::parse(&words)?, has_dropped_initializers });
        }
        Ok(compiled)
    }
}

fn on_large_stack<T: Send>(work: impl FnOnce() -> Result<T, Vec<Log>> + Send) -> Result<T, Vec<Log>> {
    std::thread::scope(|scope| {
        let thread =
            std::thread::Builder::new().name("glslang".into()).stack_size(STACK_SIZE).spawn_scoped(scope, work);
        let thread = thread.map_err(|error| vec![Log(None, format!("the compiler could not start: {error}"))])?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// Without a function of ours, glslang would read the file that an `#include` names.
extern "C" fn no_include(_: *mut c_void, _: *const c_char, _: *const c_char, _: usize) -> *mut glsl_include_result_t {
    std::ptr::null_mut()
}

/// An object of glslang's, and the function that deletes it.
struct Owned<T> {
    raw: *mut T,
    delete: unsafe extern "C" fn(*mut T),
}

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: the function is the one for this object, and nothing else deletes it.
        unsafe { (self.delete)(self.raw) }
    }
}

/// # Safety
///
/// `text` must be a string that glslang has just returned.
unsafe fn copy_string(text: *const c_char) -> String {
    // SAFETY: those are never null, and end in a zero.
    unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()
}

/// Most warnings are about the relaxed rules, and would only mislead the user.
fn without_warnings(log: &str) -> String {
    let mut kept = Vec::new();
    let mut is_in_warning = false;
    for line in log.lines() {
        // An indented line continues the message before it.
        if !line.starts_with(' ') {
            is_in_warning = line.starts_with("WARNING");
        }
        if !is_in_warning {
            kept.push(line);
        }
    }
    kept.join("\n")
}
