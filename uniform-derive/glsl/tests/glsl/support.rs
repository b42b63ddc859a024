//! Builds programs, and writes their declarations as text that a test can compare.

use std::fs;
use std::path::{Path, PathBuf};

use uniform_glsl::{
    Assembled, Dialect, Driver, Error, Files, Interface, Kind, Length, Program, Stage, Table, Variable,
};

pub const GL330: Dialect = Dialect { version: 330, es: false };
pub const GL450: Dialect = Dialect { version: 450, es: false };
pub const ES300: Dialect = Dialect { version: 300, es: true };

/// A program that owns its parts.
#[derive(Default)]
pub struct Sources {
    pub stages: Vec<(Stage, String)>,
    pub files: Files,
    pub defines: Vec<(String, String)>,
}

pub fn fragment(text: &str) -> Sources {
    Sources::default().stage(Stage::Fragment, "a.frag", text)
}

pub fn both(vertex: &str, fragment: &str) -> Sources {
    Sources::default().stage(Stage::Vertex, "a.vert", vertex).stage(Stage::Fragment, "a.frag", fragment)
}

impl Sources {
    pub fn load(root: &Path, name: &str) -> Result<Self, Error> {
        let mut sources = Self::default();
        let stage = if name.ends_with(".vert") { Stage::Vertex } else { Stage::Fragment };
        sources.stages.push((stage, sources.files.load(root, name)?));
        Ok(sources)
    }

    pub fn stage(mut self, stage: Stage, name: &str, text: &str) -> Self {
        self.stages.push((stage, self.files.insert(name, text.to_owned())));
        self
    }

    pub fn file(mut self, name: &str, text: &str) -> Self {
        self.files.insert(name, text.to_owned());
        self
    }

    pub fn define(mut self, name: &str, value: &str) -> Self {
        self.defines.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn program(&self) -> Program<'_> {
        Program { stages: &self.stages, files: &self.files, defines: &self.defines }
    }

    pub fn declarations(&self) -> Result<Interface, Error> {
        uniform_glsl::declarations(&self.program())
    }

    pub fn assemble(&self, dialect: Dialect) -> Result<Assembled, Error> {
        uniform_glsl::assemble(&self.program(), &Driver { dialect, defines: &|_| false }, "")
    }

    /// The build-time declarations, as [`summary`] writes them.
    pub fn summary(&self) -> String {
        summary(&self.declarations().unwrap())
    }

    /// The last stage's text.
    pub fn text(&self, dialect: Dialect) -> String {
        self.assemble(dialect).unwrap().stages.pop().unwrap().text
    }

    pub fn error(&self) -> String {
        self.declarations().unwrap_err().to_string()
    }

    /// The place of each variable, members included.
    pub fn places(&self) -> Vec<String> {
        self.declarations().unwrap().with_table(|table| table.variables.iter().map(|v| v.place.to_owned()).collect())
    }
}

/// As in `float a[2]; S{vec3 b} c =; int d?; ...`, where `=` is an initializer, `?` uncertain and `...` incomplete.
pub fn summary(interface: &Interface) -> String {
    interface.with_table(|table| {
        let variables = table.top_level().iter().map(|variable| describe(table, variable));
        variables.chain((!table.complete).then(|| "...".to_owned())).collect::<Vec<_>>().join("; ")
    })
}

fn describe(table: &Table, variable: &Variable) -> String {
    let members: Vec<_> = table.members(variable).iter().map(|member| describe(table, member)).collect();
    let members = if members.is_empty() { String::new() } else { format!("{{{}}}", members.join(", ")) };
    let (before, after) = match variable.kind {
        Kind::Loose | Kind::Member => (String::new(), ""),
        Kind::Initialized => (String::new(), " ="),
        Kind::UniformBlock(packing) => (format!("uniform {packing:?} "), ""),
        Kind::StorageBlock(packing) => (format!("buffer {packing:?} "), ""),
    };
    let doubt = if variable.certain { "" } else { "?" };
    format!("{before}{}{members} {}{}{after}{doubt}", variable.ty, variable.name, lengths(variable))
}

pub fn lengths(variable: &Variable) -> String {
    let spell = |length: &Length| match length {
        Length::Known(length) => format!("[{length}]"),
        Length::Unsized => "[]".to_owned(),
        Length::Unknown => "[?]".to_owned(),
    };
    variable.lengths.iter().map(spell).collect()
}

/// Asserts the build-time summary of each fragment shader.
#[track_caller]
pub fn assert_summaries(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        assert_eq!(fragment(text).summary(), *expected, "for:\n{text}");
    }
}

/// An empty folder of this name, inside cargo's target folder.
pub fn scratch(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("glsl").join(name);
    fs::remove_dir_all(&folder).ok();
    fs::create_dir_all(&folder).unwrap();
    folder
}

/// Saves `files` in a scratch folder, and loads the first as a fragment shader.
pub fn load(folder: &str, files: &[(&str, &[u8])]) -> Result<Sources, Error> {
    let root = scratch(folder);
    for (name, bytes) in files {
        fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
        fs::write(root.join(name), bytes).unwrap();
    }
    Sources::load(&root, files[0].0)
}
