//! Reads a program at link time, and makes the drafts from which a driver's text is written.

use std::collections::HashSet;
use std::sync::Arc;

use crate::declared::Declarations;
use crate::demote::demote;
use crate::dialect::{Consulted, Dialect, Driver};
use crate::draft::{Draft, Edit, unused_prefix};
use crate::error::Error;
use crate::facts::Facts;
use crate::files::UNIFORMS_INCLUDE;
use crate::interface::Interface;
use crate::limits::StepCounter;
use crate::program::{Arenas, Program, ProgramReader, StageReading};
use crate::stage::Stage;
use crate::varyings::{Output, PrimitiveLayouts};
use crate::{bindings, flow, images, types};

/// A program as one driver will compile it. Its stages are [`Draft`]s until [`finish`](Self::finish) writes their text.
#[derive(Clone, Debug)]
pub struct Assembled<S = StageText> {
    /// The stages, in the order of [`Program::stages`].
    pub stages: Vec<S>,
    /// What all the stages declare.
    pub interface: Interface,
    /// What the code of the stages does.
    pub facts: Facts,
    /// The block name and the first binding of each storage block. A block is left out if only a compiler can evaluate
    /// its binding, or if it has none and its `buffer` keyword comes from a macro.
    pub storage_bindings: Vec<(String, u32)>,
    /// The [`Draft::prefix`] of every stage.
    pub prefix: String,
}

impl Assembled<Draft> {
    /// Writes the text of each stage.
    pub fn finish(self) -> Assembled {
        let Self { stages, interface, facts, storage_bindings, prefix } = self;
        let stages = stages.into_iter().map(Draft::finish).collect();
        Assembled { stages, interface, facts, storage_bindings, prefix }
    }
}

/// One stage as one driver will compile it.
#[derive(Clone, Debug)]
pub struct StageText {
    /// Which stage this is.
    pub stage: Stage,
    /// `#version`, the defines, and the source with its includes in place and without comments or blank lines.
    pub text: String,
    /// The version of GLSL that the stage was written in, or has been upgraded to.
    pub dialect: Dialect,
    /// What this stage declares.
    pub interface: Interface,
    /// The stage's `out` variables. This is `None` if one of them could not be read, or if the stage has none and writes
    /// its result in another way, such as through `gl_FragColor`.
    pub outputs: Option<Vec<Output>>,
    /// The primitives that the stage takes and makes.
    pub primitives: PrimitiveLayouts,
    /// Where each line of `text` came from. A line that was added has no origin.
    pub(crate) origins: Vec<Option<LineOrigin>>,
}

/// A line of one of the user's files.
#[derive(Clone, Debug)]
pub(crate) struct LineOrigin {
    pub file: Arc<str>,
    pub line: u32,
}

impl StageText {
    /// The `file:line` that a line of `text` came from, counting from 1. A line that was added has none.
    pub fn place(&self, line: usize) -> Option<String> {
        let LineOrigin { file, line } = self.origins.get(line.checked_sub(1)?)?.as_ref()?;
        Some(format!("{file}:{line}"))
    }
}

/// The text and the declarations of `program` for one driver, at link time.
///
/// `uniforms_include` is the text that `#include <uniforms>` stands for.
pub fn assemble(program: &Program, driver: &Driver, uniforms_include: &str) -> Result<Assembled, Error> {
    Ok(draft(program, driver, uniforms_include)?.finish())
}

/// [`assemble`], for a caller that rewrites the stages before their text is written.
pub fn draft(program: &Program, driver: &Driver, uniforms_include: &str) -> Result<Assembled<Draft>, Error> {
    draft_stages(program, driver, uniforms_include, None)
}

/// [`draft`], with the uniforms called `demoted` turned into plain globals, for the caller to load before `main`
/// from `gl_InstanceID`. The declarations still list them. GLSL that this would change the meaning of is an error.
pub fn draft_for_batch(
    program: &Program,
    driver: &Driver,
    uniforms_include: &str,
    demoted: &[&str],
) -> Result<Assembled<Draft>, Error> {
    let demoted = demoted.iter().copied().collect();
    draft_stages(program, driver, uniforms_include, Some(&demoted))
}

fn draft_stages(
    program: &Program,
    driver: &Driver,
    uniforms_include: &str,
    demoted: Option<&HashSet<&str>>,
) -> Result<Assembled<Draft>, Error> {
    let arenas = Arenas::default();
    let mut reader = ProgramReader::new(program, uniforms_include, &arenas)?;
    let readings = reader.read(driver, &mut Consulted::default(), &mut StepCounter::default())?;
    if let Some(demoted) = demoted {
        flow::check_indices(&readings, demoted)?;
    }
    let interface_of = |stages, readings: &[StageReading]| {
        let declarations = Declarations::link(readings.iter().map(|stage| &stage.scanned.declarations));
        Interface::new(stages, &declarations, &reader.records)
    };
    let bindings = bindings::assign(readings.iter().flat_map(|stage| &stage.scanned.storage_blocks), "storage blocks")?;
    let image_bindings = images::assign_bindings(&readings)?;
    let bindings_by_name = bindings.iter().copied().collect();
    let prefix = unused_prefix(&readings);

    let mut stages = Vec::new();
    for (index, reading) in readings.iter().enumerate() {
        let mut edits = match demoted {
            Some(demoted) => demote(reading, demoted)?,
            None => Vec::new(),
        };
        let images = reading.scanned.images.iter().map(|image| &image.bindable);
        edits.extend(bindings::edits(reading, reading.scanned.storage_blocks.iter(), &bindings_by_name));
        edits.extend(bindings::edits(reading, images, &image_bindings));
        edits.extend(precision_edits(reading));
        let interface = interface_of(&program.stages[index..=index], &readings[index..=index]);
        stages.push(Draft::new(reading, interface, edits, &prefix));
    }
    if let Some(last) = stages.iter_mut().rfind(|draft| draft.stage.is_pre_rasterization()) {
        last.feeds_rasterizer = true;
    }
    Ok(Assembled {
        stages,
        interface: interface_of(program.stages, &readings),
        facts: Facts::of(&readings),
        storage_bindings: bindings.into_iter().map(|(name, binding)| (name.to_owned(), binding)).collect(),
        prefix,
    })
}

/// Makes the declarations of `#include <uniforms>` `highp`, so that they are the same in all stages, whatever default
/// precision each stage has at that point.
fn precision_edits(reading: &StageReading) -> Vec<Edit> {
    let included = reading.preprocessed.tokens.iter().filter(|token| token.place.file == UNIFORMS_INCLUDE);
    // Early versions of desktop GLSL allow no precision on a sampler.
    let types =
        included.filter(|token| types::is_number(token.text) || reading.dialect.es && types::is_opaque(token.text));
    let highp = reading.dialect.highp();
    types.filter_map(|ty| Edit::of_tokens(reading, ty, ty, format!("{highp}{}", ty.text))).collect()
}
