//! Reads all the stages of a program as one driver would.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};

use crate::arena::Arena;
use crate::declared::{Declarations, Declared, Records};
use crate::definitions::Definitions;
use crate::demote::Outline;
use crate::dialect::{Consulted, Dialect, Driver, Predefined};
use crate::error::{Error, Place};
use crate::files::{Files, OWN, include_target, normalise};
use crate::limits::{INCLUDE_DEPTH, Limit, Work};
use crate::macros::Macros;
use crate::preprocess::Preprocessor;
use crate::scan::{DeclaredInput, Scanned, StorageBlock, scan};
use crate::shown;
use crate::source::{Line, Source};
use crate::stage::Stage;
use crate::token::{self, Token, check_name};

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

/// What tokens borrow from.
#[derive(Default)]
pub struct Store {
    sources: Arena<Source>,
    pub strings: Arena<String>,
}

/// Opens each file once, however many stages, includes and drivers read it.
pub struct Library<'a> {
    files: &'a Files,
    own: &'a str,
    store: &'a Store,
    opened: RefCell<HashMap<&'a str, &'a Source>>,
    bytes: Cell<usize>,
}

impl<'a> Library<'a> {
    pub fn open(&self, name: &str) -> Result<Option<&'a Source>, Error> {
        if let Some(source) = self.opened.borrow().get(name) {
            return Ok(Some(source));
        }
        let Some(text) = (if name == OWN { Some(self.own) } else { self.files.get(name) }) else { return Ok(None) };
        Limit::FileBytes.check(text.len(), Place::whole(name))?;
        self.bytes.set(self.bytes.get() + text.len());
        Limit::TotalBytes.check(self.bytes.get(), Place::whole(name))?;
        let source = self.store.sources.keep(Source::new(name.to_owned(), text));
        self.opened.borrow_mut().insert(&source.name, source);
        Ok(Some(source))
    }

    /// Keeps a line that no file has.
    pub fn keep(&self, text: String) -> &'a str {
        self.store.strings.keep(text)
    }

    /// The `#version` line that begins `source`, or begins the include that does.
    fn version(&self, mut source: &'a Source) -> Option<Line<'a>> {
        for _ in 0..=INCLUDE_DEPTH {
            let line =
                source.lines().take(2).find(|line| !matches!(token::directive(line.text), Some(("pragma", _))))?;
            source = match token::directive(line.text)? {
                ("version", _) => return Some(line),
                ("include", rest) => self.open(&include_target(&source.name, rest)?).ok()??,
                _ => return None,
            };
        }
        None
    }
}

/// One stage, as one driver would read it.
pub struct Reading<'a> {
    pub version: Line<'a>,
    pub dialect: Dialect,
    pub lines: Vec<Line<'a>>,
    pub header_row: Option<usize>,
    pub declarations: Declarations<'a>,
    pub storage: Vec<StorageBlock<'a>>,
    pub inputs: Vec<DeclaredInput<'a>>,
    pub outputs: Vec<Declared<'a>>,
    pub definitions: Definitions<'a>,
    pub extensions: Vec<&'a str>,
    pub numbered_lines: HashSet<(&'a str, u32)>,
    /// The active code, with macros expanded.
    pub tokens: Vec<Token<'a>>,
    pub outline: Outline,
}

#[derive(Clone, Copy)]
struct StageFile<'a> {
    stage: Stage,
    source: &'a Source,
    /// Its own `#version` line.
    version: Option<Line<'a>>,
}

pub struct Reader<'a> {
    library: Library<'a>,
    stages: Vec<StageFile<'a>>,
    defines: Vec<Line<'a>>,
    pub records: Records<'a>,
}

impl<'a> Reader<'a> {
    pub fn new(program: &Program<'a>, own: &'a str, store: &'a Store) -> Result<Self, Error> {
        let library = Library { files: program.files, own, store, opened: RefCell::default(), bytes: Cell::new(0) };
        let stages = program.stages.iter().map(|(stage, name)| {
            let source = library.open(&normalise(name))?;
            let source = source.ok_or_else(|| Place::whole(name).error("there is no such file; check the name"))?;
            Ok(StageFile { stage: *stage, source, version: library.version(source) })
        });
        let stages = stages.collect::<Result<_, _>>()?;
        let defines =
            program.defines.iter().map(|(name, value)| define(name, value, store)).collect::<Result<_, _>>()?;
        Ok(Self { library, stages, defines, records: Records::default() })
    }

    pub fn read(
        &mut self,
        driver: &Driver,
        consulted: &mut Consulted,
        work: &mut Work,
    ) -> Result<Vec<Reading<'a>>, Error> {
        let strings = &self.library.store.strings;
        let shared = self.stages.iter().find_map(|file| file.version);
        let mut readings = Vec::new();
        for &StageFile { stage, source, version: own } in &self.stages {
            let stated = own.or(shared).and_then(|line| Dialect::of(line.text));
            let version = own.or(shared).unwrap_or_else(|| Line {
                text: strings.keep(driver.dialect.version_line()),
                place: Place::whole(&source.name),
            });
            let version_line = version.text.trim();
            let predefined = Predefined { driver, stated, stage, version_line, consulted, answers: HashMap::new() };
            let macros = Macros::new(predefined, strings, work);
            let flattened = Preprocessor::new(&self.library, macros, version.text).run(&self.defines, source)?;
            let Scanned { mut declarations, storage, inputs, outputs, outline } = scan(&flattened, &mut self.records)?;
            declarations.complete &= Dialect::of(version.text).is_some();
            let (dialect, header_row) = (stated.unwrap_or(driver.dialect), flattened.header_row);
            readings.push(Reading {
                version,
                dialect,
                lines: flattened.lines,
                header_row,
                declarations,
                storage,
                inputs,
                outputs,
                definitions: flattened.definitions,
                extensions: flattened.extensions,
                numbered_lines: flattened.numbered_lines,
                tokens: flattened.tokens,
                outline,
            });
        }
        Ok(readings)
    }
}

fn define<'a>(name: &str, value: &str, store: &'a Store) -> Result<Line<'a>, Error> {
    let place = Place::whole("<defines>");
    check_name(name, "a define").map_err(|fault| place.error(fault))?;
    let refuse =
        |advice| place.error(format!("\"{}\" cannot be the value of `{}`; {advice}", shown(value), shown(name)));
    if value.contains(['\n', '\r', '\\', '\0']) || value.contains("//") || value.contains("/*") {
        return Err(refuse("write it on one line, without a backslash or a comment"));
    }
    let value = match value.parse::<i128>() {
        // As it stands, this negates a number that is too large for an `int`.
        Ok(whole) if whole == i32::MIN.into() => "(-2147483647 - 1)",
        // A leading zero makes it octal, and so smaller.
        Ok(whole) if i32::try_from(whole).is_err() && u32::try_from(whole).is_err() && !value.starts_with('0') => {
            return Err(refuse("GLSL's whole numbers have 32 bits"));
        }
        _ => value,
    };
    Ok(Line { text: store.strings.keep(format!("#define {name} {value}")).trim_end(), place })
}
