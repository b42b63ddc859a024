//! Presets: a struct or a chain as JSON, in a format that every later release opens.
//!
//! `json` is the text as a tree that knows its lines, and `file` finds, reads and replaces files. Each other module
//! translates one part of the format. The format is specified in the manual's page on presets.

mod file;
mod glsl;
mod hints;
mod json;
mod meaning;
mod parse;
mod read_chain;
mod samplers;
mod values;
mod write_chain;

use std::path::Path;

use json::{Fault, Json, Kind, Members};

use crate::{
    chain::{Catalog, Chain},
    error::{Error, Result},
    uniform::Reflect,
};

/// The version of the format that is written, and the newest that is read.
pub const VERSION: u32 = 1;
/// The most bytes of a preset.
pub const MAX_BYTES: usize = 8 << 20;
/// How deep its objects and lists may nest. A nested chain takes two levels.
pub const MAX_DEPTH: usize = 64;
/// The most passes of a chain, those of nested chains included.
pub const MAX_PASSES: usize = 1024;
/// The most `uniforms` of one pass, which is also the most that a stage of GLSL may declare.
pub const MAX_UNIFORMS: usize = uniform_glsl::limits::DECLARATIONS;

/// The filters that need no catalog.
const CHAIN: &str = "chain";
const GLSL: &str = "glsl";

/// Any [`Uniforms`](crate::Uniforms) struct to and from JSON. Samplers and skipped fields are not stored.
///
/// After an error, the struct and the file are as they were.
pub trait Preset: Reflect {
    /// The values as a preset. One that breaks its `range` or `check` is an error, as it would not load.
    fn to_json(&self) -> Result<String> {
        write("values", values::write(self)?)
    }

    /// Sets the values that a preset names. The others stay as they are.
    fn set_from_json(&mut self, json: &str) -> Result<()> {
        read(json, None, "values", |json| values::read(json, self))
    }

    /// Writes [`to_json`](Self::to_json) to a file, which at any moment is the old one or the new one, whole.
    fn save_preset(&self, path: impl AsRef<Path>) -> Result<()> {
        crate::file::replace_file(path.as_ref(), self.to_json()?.as_bytes())
    }

    /// [`set_from_json`](Self::set_from_json) with a file.
    fn load_preset(&mut self, path: impl AsRef<Path>) -> Result<()> {
        read(&file::read(path.as_ref())?, Some(path.as_ref()), "values", |json| values::read(json, self))
    }
}

impl<T: Reflect + ?Sized> Preset for T {}

impl Chain {
    /// The chain as a preset. Each pass must be in the catalog, or be a `Chain` or a `Shader<Values>`.
    ///
    /// What would not open, or would draw another picture, is an error that says what cannot be stored.
    pub fn to_json(&self, catalog: &Catalog) -> Result<String> {
        write("passes", write_chain::write(self, catalog, None)?)
    }

    /// The chain of a preset. The relative paths in it start at the working directory.
    pub fn from_json(json: &str, catalog: &Catalog) -> Result<Self> {
        read(json, None, "passes", |json| read_chain::read(json, catalog, None))
    }

    /// Writes [`to_json`](Self::to_json) to a file, which at any moment is the old one or the new one, whole.
    ///
    /// The files of passes that lie in the preset's folder are named relative to it, so the folder can be moved.
    pub fn save_preset(&self, path: impl AsRef<Path>, catalog: &Catalog) -> Result<()> {
        let passes = write_chain::write(self, catalog, Some(&file::folder_of(path.as_ref())?))?;
        crate::file::replace_file(path.as_ref(), write("passes", passes)?.as_bytes())
    }

    /// The chain of a preset file. The relative paths in it start at its folder.
    pub fn open_preset(path: impl AsRef<Path>, catalog: &Catalog) -> Result<Self> {
        let path = path.as_ref();
        let (text, folder) = (file::read(path)?, file::folder_of(path)?);
        read(&text, Some(path), "passes", |json| read_chain::read(json, catalog, Some(&folder)))
    }
}

/// What could not be opened again is not written.
fn write(key: &str, body: Json) -> Result<String> {
    let preset = Json::object([("version", Kind::Int(VERSION.into()).into()), (key, body)]);
    if preset.depth() > MAX_DEPTH {
        return Err(Error::Usage(too_deep()));
    }
    let text = format!("{preset}\n");
    if text.len() > MAX_BYTES { Err(Error::Usage(too_large())) } else { Ok(text) }
}

fn read<R>(text: &str, path: Option<&Path>, key: &str, body: impl FnOnce(&Json) -> Result<R, Fault>) -> Result<R> {
    let parse = || {
        if text.len() > MAX_BYTES {
            return Err(Fault { line: 1, reason: too_large() });
        }
        let preset = Json::parse(text.strip_prefix('\u{feff}').unwrap_or(text))?;
        // First, since a newer version may have keys that this one would complain of.
        let members = Members::of(&preset, "a preset")?;
        check_version(members.require("version")?)?;
        match (key, members.get("values"), members.get("passes")) {
            ("values", None, Some(other)) => Err(other.fault("this is the preset of a chain, not of one struct")),
            ("passes", Some(other), None) => Err(other.fault("this is the preset of one struct, not of a chain")),
            _ => body(members.only(&["version", key])?.require(key)?),
        }
    };
    parse().map_err(|Fault { line, reason }| Error::Preset { path: path.map(Path::to_owned), line, reason })
}

fn check_version(version: &Json) -> Result<(), Fault> {
    // Some programs write every number with a point.
    let number = match version.kind {
        Kind::Int(int) => int,
        Kind::Float(float) if float.fract() == 0.0 => float as i64,
        _ => 0,
    };
    match number {
        _ if number > VERSION.into() => Err(version.fault(format!(
            "the preset has `version` {number}, and this release reads up to {VERSION}; update the program"
        ))),
        1.. => Ok(()),
        _ => Err(version.is_not("`version`", "a whole number from 1")),
    }
}

fn too_large() -> String {
    format!("a preset may have at most {} MiB", MAX_BYTES >> 20)
}

fn too_many_passes() -> String {
    format!("a preset may have at most {MAX_PASSES} passes")
}

fn too_deep() -> String {
    format!("a preset may nest at most {MAX_DEPTH} objects and lists")
}
