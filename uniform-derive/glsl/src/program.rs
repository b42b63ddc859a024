//! Preprocesses and scans all the stages of a program, as one driver would read them.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use crate::arena::Arena;
use crate::declared::Records;
use crate::dialect::{Consulted, Dialect, Driver, Predefined};
use crate::error::{Error, FileLine};
use crate::files::{Files, UNIFORMS_INCLUDE, include_target, normalise};
use crate::limits::{INCLUDE_DEPTH, Limit, StepCounter};
use crate::macros::Macros;
use crate::preprocess::{Preprocessed, Preprocessor};
use crate::scan::{Scanned, scan};
use crate::shown;
use crate::source_file::{Line, SourceFile};
use crate::stage::Stage;
use crate::token::{self, check_name};

/// The source of one program.
#[derive(Clone, Copy, Debug)]
pub struct Program<'a> {
    /// Each stage, and the name of its file in `files`.
    pub stages: &'a [(Stage, String)],
    /// The stages and all that they include.
    pub files: &'a Files,
    /// The names and values of macros that every stage starts with. A value may be empty.
    pub defines: &'a [(String, String)],
}

/// Owns the text that tokens and lines borrow.
#[derive(Default)]
pub struct Arenas {
    files: Arena<SourceFile>,
    strings: Arena<String>,
}

/// Splits each file into lines once, however many stages, includes and drivers read it.
pub struct FileCache<'a> {
    files: &'a Files,
    /// The text that `#include <uniforms>` stands for.
    uniforms_include: &'a str,
    arenas: &'a Arenas,
    opened: RefCell<HashMap<&'a str, &'a SourceFile>>,
    opened_bytes: Cell<usize>,
}

impl<'a> FileCache<'a> {
    /// The file with this normalised name, or `None` if there is none. It is an error if the file passes a limit.
    pub fn open(&self, name: &str) -> Result<Option<&'a SourceFile>, Error> {
        if let Some(file) = self.opened.borrow().get(name) {
            return Ok(Some(file));
        }
        let text = if name == UNIFORMS_INCLUDE { Some(self.uniforms_include) } else { self.files.get(name) };
        let Some(text) = text else { return Ok(None) };
        Limit::FileBytes.check(text.len(), FileLine::whole_file(name))?;
        self.opened_bytes.set(self.opened_bytes.get() + text.len());
        Limit::TotalBytes.check(self.opened_bytes.get(), FileLine::whole_file(name))?;
        let file = self.arenas.files.keep(SourceFile::new(name.to_owned(), text));
        self.opened.borrow_mut().insert(&file.name, file);
        Ok(Some(file))
    }

    /// Gives generated text the same lifetime as the text of the files.
    pub fn keep(&self, text: String) -> &'a str {
        self.arenas.strings.keep(text)
    }

    /// The `#version` line that begins `file`. If an `#include` begins the file, the line is looked for in there.
    fn version_line(&self, mut file: &'a SourceFile) -> Option<Line<'a>> {
        let is_pragma = |line: &Line| matches!(token::directive(line.text), Some(("pragma", _)));
        for _ in 0..=INCLUDE_DEPTH {
            // `#pragma once` may come first.
            let line = file.lines().take(2).find(|line| !is_pragma(line))?;
            file = match token::directive(line.text)? {
                ("version", _) => return Some(line),
                ("include", rest) => self.open(&include_target(&file.name, rest)?).ok()??,
                _ => return None,
            };
        }
        None
    }
}

/// One stage, as one driver would read it.
pub struct StageReading<'a> {
    pub stage: Stage,
    /// The `#version` line that applies: the stage's own, another stage's, or the driver's.
    pub version: Line<'a>,
    pub dialect: Dialect,
    pub preprocessed: Preprocessed<'a>,
    pub scanned: Scanned<'a>,
}

#[derive(Clone, Copy)]
struct StageFile<'a> {
    stage: Stage,
    file: &'a SourceFile,
    /// The file's own `#version` line.
    version: Option<Line<'a>>,
}

/// Reads one program, for any number of drivers.
pub struct ProgramReader<'a> {
    files: FileCache<'a>,
    stages: Vec<StageFile<'a>>,
    /// The program's defines, as `#define` lines.
    defines: Vec<Line<'a>>,
    /// The structs and blocks that all the readings so far have found.
    pub records: Records<'a>,
}

impl<'a> ProgramReader<'a> {
    /// Opens each stage's file, finds its `#version`, and checks the defines. None of that depends on the driver.
    ///
    /// `uniforms_include` is the text that `#include <uniforms>` stands for.
    pub fn new(program: &Program<'a>, uniforms_include: &'a str, arenas: &'a Arenas) -> Result<Self, Error> {
        let files = FileCache {
            files: program.files,
            uniforms_include,
            arenas,
            opened: RefCell::default(),
            opened_bytes: Cell::new(0),
        };
        let mut stages = Vec::new();
        for (stage, name) in program.stages {
            let Some(file) = files.open(&normalise(name))? else {
                return Err(FileLine::whole_file(name).error("there is no such file; check the name"));
            };
            stages.push(StageFile { stage: *stage, file, version: files.version_line(file) });
        }
        let defines = program.defines.iter().map(|(name, value)| define_line(name, value, arenas));
        Ok(Self { files, stages, defines: defines.collect::<Result<_, _>>()?, records: Records::default() })
    }

    /// Reads each stage as `driver` would, and notes in `consulted` what the result depended on.
    pub fn read(
        &mut self,
        driver: &Driver,
        consulted: &mut Consulted,
        steps: &mut StepCounter,
    ) -> Result<Vec<StageReading<'a>>, Error> {
        let strings = &self.files.arenas.strings;
        let version_of_any_stage = self.stages.iter().find_map(|stage| stage.version);
        let mut readings = Vec::new();
        for &StageFile { stage, file, version } in &self.stages {
            let stated_version = version.or(version_of_any_stage);
            let stated_dialect = stated_version.and_then(|line| Dialect::of(line.text));
            let version = stated_version.unwrap_or_else(|| Line {
                text: strings.keep(driver.dialect.version_line()),
                place: FileLine::whole_file(&file.name),
            });
            let predefined = Predefined::new(driver, stated_dialect, stage, version.text.trim(), consulted);
            let macros = Macros::new(predefined, strings, steps);
            let preprocessed = Preprocessor::new(&self.files, macros, version.text).run(&self.defines, file)?;
            let mut scanned = scan(&preprocessed, &mut self.records)?;
            scanned.declarations.complete &= Dialect::of(version.text).is_some();
            let dialect = stated_dialect.unwrap_or(driver.dialect);
            readings.push(StageReading { stage, version, dialect, preprocessed, scanned });
        }
        Ok(readings)
    }
}

/// The `#define` line for one of a program's defines. A name or a value that could reach past that line is an error.
fn define_line<'a>(name: &str, value: &str, arenas: &'a Arenas) -> Result<Line<'a>, Error> {
    let place = FileLine::whole_file("<defines>");
    check_name(name, "a define").map_err(|fault| place.error(fault))?;
    let refuse =
        |advice| place.error(format!("\"{}\" cannot be the value of `{}`; {advice}", shown(value), shown(name)));
    if value.contains(['\n', '\r', '\\', '\0']) || value.contains("//") || value.contains("/*") {
        return Err(refuse("write it on one line, without a backslash or a comment"));
    }
    let value = match value.parse::<i128>() {
        // GLSL would read `-2147483648` as the negation of a literal that is too large for an `int`.
        Ok(whole) if whole == i32::MIN.into() => "(-2147483647 - 1)",
        // A leading zero makes the literal octal, and so smaller than it was parsed here.
        Ok(whole) if i32::try_from(whole).is_err() && u32::try_from(whole).is_err() && !value.starts_with('0') => {
            return Err(refuse("GLSL's whole numbers have 32 bits"));
        }
        _ => value,
    };
    Ok(Line { text: arenas.strings.keep(format!("#define {name} {value}")).trim_end(), place })
}
