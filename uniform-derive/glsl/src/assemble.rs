//! Writes the text that a driver compiles.

use std::collections::HashMap;
use std::sync::Arc;

use crate::bindings;
use crate::declared::Declarations;
use crate::demote::{Edit, demote};
use crate::dialect::{Consulted, Dialect, Driver};
use crate::error::{Error, Place};
use crate::interface::Interface;
use crate::limits::Work;
use crate::program::{Program, Reader, Reading, Stage, Store};
use crate::table::Length;

/// A program as one driver will compile it.
#[derive(Clone, Debug)]
pub struct Assembled {
    /// The stages, in the order of [`Program::stages`].
    pub stages: Vec<StageText>,
    /// What all the stages declare.
    pub interface: Interface,
    /// The block name and the first binding of each storage block. A block is left out if only a compiler can evaluate
    /// its binding, or if it has none and its `buffer` keyword comes from a macro.
    pub storage_bindings: Vec<(String, u32)>,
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
    places: Vec<(Arc<str>, Option<u32>)>,
    /// How many lines come before the first place where a declaration may stand.
    header_lines: usize,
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

fn outputs(reading: &Reading) -> Option<Vec<Output>> {
    let outputs = reading.outputs.iter().map(|output| {
        let count = match output.lengths[..] {
            [] => 1,
            [Length::Known(length)] => length,
            _ => return None,
        };
        let (name, ty, place) = (output.name.to_owned(), output.ty.to_owned(), output.place.to_string());
        (output.certain && output.record.is_none()).then_some(Output { name, ty, count, place })
    });
    outputs.collect::<Option<_>>().filter(|_| reading.declarations.complete)
}

impl StageText {
    /// The `file:line` that a line of `text` came from, counting from 1. The header's own lines have none.
    pub fn place(&self, line: usize) -> Option<String> {
        let (file, line) = self.places.get(line.checked_sub(1)?)?;
        line.map(|line| format!("{file}:{line}"))
    }

    /// Adds one line before the stage's own code, and after any `#extension`.
    pub fn declare(&mut self, line: &str) {
        let offset = self.text.split_inclusive('\n').take(self.header_lines).map(str::len).sum();
        self.text.insert_str(offset, &format!("{line}\n"));
        self.places.insert(self.header_lines, ("".into(), None));
        self.header_lines += 1;
    }

    fn end_line(&mut self, place: Place) {
        let file = self.places.last().map(|(file, _)| file).filter(|file| ***file == *place.file);
        self.places.push((file.map_or_else(|| place.file.into(), Arc::clone), place.line));
        self.text.push('\n');
    }

    fn write(&mut self, reading: &Reading, mut edits: Vec<Edit>) {
        self.text.push_str(reading.version.text.trim());
        self.end_line(reading.version.place);
        self.header_lines = 1;
        edits.sort_by_key(|edit| (edit.row, edit.span.start));
        let mut edits = edits.into_iter().peekable();
        for (row, line) in reading.lines.iter().enumerate() {
            if reading.header_row == Some(row) {
                self.header_lines = self.places.len();
                reading.dialect.precision_line().inspect(|precisions| self.declare(precisions));
            }
            let mut copied = 0;
            while let Some(edit) = edits.next_if(|edit| edit.row == row) {
                self.text.extend([&line.text[copied..edit.span.start], &edit.text]);
                copied = edit.span.end;
            }
            self.text.push_str(line.text[copied..].trim_ascii_end());
            self.end_line(line.place);
        }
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

/// The text and the declarations of `program` for one driver, at link time.
///
/// `own` is the text that `#include <uniforms>` stands for.
pub fn assemble(program: &Program, driver: &Driver, own: &str) -> Result<Assembled, Error> {
    assemble_with(program, driver, own, |_| Ok(Vec::new()))
}

/// [`assemble`], with the uniforms called `demoted` turned into plain globals, for the caller to load before `main`
/// from `gl_InstanceID`. The declarations still list them. GLSL that this would change the meaning of is an error.
pub fn assemble_for_batch(program: &Program, driver: &Driver, own: &str, demoted: &[&str]) -> Result<Assembled, Error> {
    let demoted = demoted.iter().copied().collect();
    assemble_with(program, driver, own, |reading| demote(reading, &demoted))
}

fn assemble_with(
    program: &Program,
    driver: &Driver,
    own: &str,
    edit: impl Fn(&Reading) -> Result<Vec<Edit>, Error>,
) -> Result<Assembled, Error> {
    let store = Store::default();
    let mut reader = Reader::new(program, own, &store)?;
    let readings = reader.read(driver, &mut Consulted::default(), &mut Work::default())?;
    let interface = |stages, readings: &[Reading]| {
        Interface::new(stages, &Declarations::link(readings.iter().map(|stage| &stage.declarations)), &reader.records)
    };
    let bindings = bindings::assign(&readings.iter().flat_map(|stage| &stage.storage).collect::<Vec<_>>())?;
    let by_name = bindings.iter().copied().collect();
    let stages = (0..readings.len()).map(|index| {
        let interface = interface(&program.stages[index..=index], &readings[index..=index]);
        let mut stage = StageText {
            stage: program.stages[index].0,
            text: String::new(),
            dialect: readings[index].dialect,
            interface,
            outputs: outputs(&readings[index]),
            places: Vec::new(),
            header_lines: 0,
        };
        let mut edits = edit(&readings[index])?;
        edits.append(&mut binding_edits(&readings[index], &by_name));
        stage.write(&readings[index], edits);
        Ok(stage)
    });
    Ok(Assembled {
        stages: stages.collect::<Result<_, Error>>()?,
        interface: interface(program.stages, &readings),
        storage_bindings: bindings.into_iter().map(|(name, binding)| (name.to_owned(), binding)).collect(),
    })
}
