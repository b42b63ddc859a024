//! From the stages as OpenGL would take them to SPIR-V.

mod glslang;
mod requirements;
pub(super) mod spirv;
mod text;
mod translate;

pub(super) use glslang::{Compiled, Compiler, Rules};
pub(super) use requirements::check_requirements;
pub(super) use spirv::{Module, Varying};
pub(super) use translate::{ZERO_TO_ONE, prepare, untranslate};
use translate::{free_functions, free_variables, redefined_name, translate, version};

use crate::{
    backend::{Log, NotLinked},
    source::Stage,
};

pub(super) fn translate_all(compiler: &Compiler, stages: &[(Stage, &str)]) -> Result<Vec<(Stage, String)>, NotLinked> {
    let translated = stages.iter().map(|&(stage, text)| {
        let preprocessed = compiler.preprocess(stage, &prepare(text)).map_err(refused)?;
        Ok((stage, translate(stage, version(text), &preprocessed)))
    });
    translated.collect()
}

/// Compiles the stages, and renames in them what clashes with a built-in function. Only glslang's log tells which names
/// do, since each version and extension brings its own.
pub(super) fn compile(
    compiler: &Compiler,
    texts: &mut [(Stage, String)],
    rules: Rules,
) -> Result<Vec<Compiled>, NotLinked> {
    loop {
        match compiler.compile(texts, rules) {
            Ok(compiled) => return Ok(compiled),
            Err(logs) if logs.iter().any(|log| mend(compiler, texts, log)) => {}
            Err(logs) => return Err(refused(logs)),
        }
    }
}

/// Returns whether anything was renamed.
fn mend(compiler: &Compiler, texts: &mut [(Stage, String)], Log(stage, log): &Log) -> bool {
    let Some((stage, text)) = texts.iter_mut().find(|(own, _)| Some(*own) == *stage) else { return false };
    if free_functions(text, log) {
        return true;
    }
    let Some(name) = redefined_name(log) else { return false };
    // A name that the user did define twice stays as it is.
    let alone = format!("{}\nint {name}; void main() {{}}", text.lines().next().unwrap_or_default());
    if compiler.compile(&[(*stage, alone)], Rules::Vulkan).is_ok() {
        return false;
    }
    // The stages share uniforms and varyings by name.
    let mut any_renamed = false;
    for (_, text) in texts {
        any_renamed |= free_variables(text, name);
    }
    any_renamed
}

fn refused(logs: Vec<Log>) -> NotLinked {
    NotLinked::Refused(logs.iter().map(|Log(stage, log)| Log(*stage, untranslate(log))).collect())
}
