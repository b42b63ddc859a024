//! Writes the text that a driver compiles.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::bindings;
use crate::declared::Declarations;
use crate::demote::demote;
use crate::dialect::{Consulted, Dialect, Driver};
use crate::draft::{Draft, Edit, unused_prefix};
use crate::error::Error;
use crate::files::OWN;
use crate::interface::Interface;
use crate::limits::Work;
use crate::program::{Program, Reader, Reading, Store};
use crate::stage::Stage;
use crate::types;

/// A program as one driver will compile it.
#[derive(Clone, Debug)]
pub struct Assembled<S = StageText> {
    /// The stages, in the order of [`Program::stages`].
    pub stages: Vec<S>,
    /// What all the stages declare.
    pub interface: Interface,
    /// The block name and the first binding of each storage block. A block is left out if only a compiler can evaluate
    /// its binding, or if it has none and its `buffer` keyword comes from a macro.
    pub storage_bindings: Vec<(String, u32)>,
    /// The [`Draft::prefix`] of every stage.
    pub prefix: String,
}

impl Assembled<Draft> {
    /// Writes the text of each stage.
    pub fn finish(self) -> Assembled {
        let Self { stages, interface, storage_bindings, prefix } = self;
        Assembled { stages: stages.into_iter().map(Draft::finish).collect(), interface, storage_bindings, prefix }
    }
}

/// One stage as one driver will compile it.
#[derive(Clone, Debug)]
pub struct StageText {
    /// Which stage this is.
    pub stage: Stage,
    /// `#version`, the defines, and the source with its includes in place and without comments or blank lines.
    pub text: String,
    /// The version of GLSL that it is in.
    pub dialect: Dialect,
    /// What this stage declares.
    pub interface: Interface,
    /// Its `out` variables, if all of them could be read.
    pub outputs: Option<Vec<Output>>,
    pub(crate) places: Vec<(Arc<str>, Option<u32>)>,
}

/// An `out` variable of a built-in type.
#[derive(Clone, Debug)]
pub struct Output {
    /// Its name.
    pub name: String,
    /// Its type, or an element's.
    pub ty: String,
    /// Its length if it is an array, and else 1.
    pub count: usize,
    /// The file and line of its name, as `file:line`.
    pub place: String,
}

impl StageText {
    /// The `file:line` that a line of `text` came from, counting from 1. The header's own lines have none.
    pub fn place(&self, line: usize) -> Option<String> {
        let (file, line) = self.places.get(line.checked_sub(1)?)?;
        line.map(|line| format!("{file}:{line}"))
    }
}

/// Writes a binding before each storage block that states none.
fn binding_edits(reading: &Reading, bindings: &HashMap<&str, u32>) -> Vec<Edit> {
    let unbound = reading.storage.iter().filter(|block| block.binding.is_none());
    let edits = unbound.filter_map(|block| {
        let text = format!("layout(binding = {}) {}", bindings.get(block.name.text)?, block.keyword.text);
        Edit::replace(reading, &block.keyword, &block.keyword, text)
    });
    edits.collect()
}

/// Makes the declarations of `#include <uniforms>` `highp`, so that they are the same in all stages, whatever default
/// precision each has there.
fn precision_edits(reading: &Reading) -> Vec<Edit> {
    let own = reading.tokens.iter().filter(|token| token.place.file == OWN);
    // Desktop GLSL did not always allow a sampler a precision.
    let types = own.filter(|token| types::is_number(token.text) || reading.dialect.es && types::is_opaque(token.text));
    let highp = reading.dialect.highp();
    types.filter_map(|ty| Edit::replace(reading, ty, ty, format!("{highp}{}", ty.text))).collect()
}

/// The text and the declarations of `program` for one driver, at link time.
///
/// `own` is the text that `#include <uniforms>` stands for.
pub fn assemble(program: &Program, driver: &Driver, own: &str) -> Result<Assembled, Error> {
    Ok(draft(program, driver, own)?.finish())
}

/// [`assemble`], for a caller that adds text of its own.
pub fn draft(program: &Program, driver: &Driver, own: &str) -> Result<Assembled<Draft>, Error> {
    draft_with(program, driver, own, None)
}

/// [`draft`], with the uniforms called `demoted` turned into plain globals, for the caller to load before `main`
/// from `gl_InstanceID`. The declarations still list them. GLSL that this would change the meaning of is an error.
pub fn draft_for_batch(
    program: &Program,
    driver: &Driver,
    own: &str,
    demoted: &[&str],
) -> Result<Assembled<Draft>, Error> {
    let demoted = demoted.iter().copied().collect();
    draft_with(program, driver, own, Some(&demoted))
}

fn draft_with(
    program: &Program,
    driver: &Driver,
    own: &str,
    demoted: Option<&HashSet<&str>>,
) -> Result<Assembled<Draft>, Error> {
    let store = Store::default();
    let mut reader = Reader::new(program, own, &store)?;
    let readings = reader.read(driver, &mut Consulted::default(), &mut Work::default())?;
    if let Some(demoted) = demoted {
        crate::flow::check_indices(&readings, demoted)?;
    }
    let edit = |reading| demoted.map_or(Ok(Vec::new()), |demoted| demote(reading, demoted));
    let interface = |stages, readings: &[Reading]| {
        Interface::new(stages, &Declarations::link(readings.iter().map(|stage| &stage.declarations)), &reader.records)
    };
    let bindings = bindings::assign(&readings.iter().flat_map(|stage| &stage.storage).collect::<Vec<_>>())?;
    let by_name = bindings.iter().copied().collect();
    let prefix = unused_prefix(&readings);
    let stages = readings.iter().enumerate().map(|(index, reading)| {
        let interface = interface(&program.stages[index..=index], &readings[index..=index]);
        let edits = [edit(reading)?, binding_edits(reading, &by_name), precision_edits(reading)].concat();
        Ok(Draft::new(program.stages[index].0, reading, interface, edits, &prefix))
    });
    Ok(Assembled {
        stages: stages.collect::<Result<_, Error>>()?,
        interface: interface(program.stages, &readings),
        storage_bindings: bindings.into_iter().map(|(name, binding)| (name.to_owned(), binding)).collect(),
        prefix,
    })
}
