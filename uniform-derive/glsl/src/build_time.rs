//! Reads a program at build time, when the driver is unknown.
//!
//! The program is first read for one imagined driver. Whenever the source tests something that drivers differ in, it is
//! read again for a driver that answers differently. Only what all the readings agree on is certain.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};

use crate::declared::Declarations;
use crate::dialect::{Consulted, Dialect, Driver, Question};
use crate::error::Error;
use crate::interface::Interface;
use crate::limits::{ENVIRONMENTS, StepCounter};
use crate::program::{Arenas, Program, ProgramReader, StageReading};
use crate::stage::Stage;

/// The versions that a supported driver may have, newest first.
const DESKTOP_VERSIONS: &[u32] = &[460, 450, 440, 430, 420, 410, 400, 330];
const ES_VERSIONS: &[u32] = &[320, 310, 300];

const NEWEST_DESKTOP: Dialect = Dialect { version: DESKTOP_VERSIONS[0], es: false };
const NEWEST_ES: Dialect = Dialect { version: ES_VERSIONS[0], es: true };

/// An imagined driver.
#[derive(Clone, PartialEq)]
struct Environment {
    dialect: Dialect,
    /// The macros that the driver defines, such as those of its extensions.
    macros: BTreeSet<String>,
}

impl Environment {
    /// The drivers that differ from this one in one thing that a reading depended on. `missing_macros` are the macros
    /// that the reading asked for in vain.
    fn neighbours(&self, consulted: Consulted, missing_macros: BTreeSet<String>) -> Vec<Self> {
        let mut dialects = Vec::new();
        if consulted.profile {
            dialects.push(if self.dialect.es { NEWEST_DESKTOP } else { NEWEST_ES });
        }
        if consulted.version {
            dialects.extend(DESKTOP_VERSIONS.iter().map(|&version| Dialect { version, es: false }));
            dialects.extend(ES_VERSIONS.iter().map(|&version| Dialect { version, es: true }));
        }
        let mut neighbours: Vec<_> = dialects.into_iter().map(|dialect| Self { dialect, ..self.clone() }).collect();
        for name in missing_macros {
            let mut neighbour = self.clone();
            neighbour.macros.insert(name);
            neighbours.push(neighbour);
        }
        neighbours
    }
}

/// What `program` declares, at build time, when the driver is unknown.
///
/// Source that asks for a driver's macros, such as `GL_ES`, is read under each answer. A variable that is not the same
/// under all of them is uncertain, and an [`Error`] is returned only if every reading meets one.
pub fn declarations(program: &Program) -> Result<Interface, Error> {
    read_for_every_driver(program, |stages| Declarations::link(stages.iter().map(|stage| &stage.scanned.declarations)))
}

/// The attributes of the vertex stage of `program`, listed as [`declarations`] lists uniforms.
pub fn attributes(program: &Program) -> Result<Interface, Error> {
    read_for_every_driver(program, |stages| {
        let vertex = stages.iter().filter(|stage| stage.stage == Stage::Vertex);
        Declarations::link(vertex.map(|stage| &stage.scanned.attributes))
    })
}

/// The components of each uniform's initializer, by the uniform's name. One is left out if it needs a compiler, or differs
/// between drivers.
pub fn initializers(program: &Program) -> Result<HashMap<String, Vec<f64>>, Error> {
    let mut found = HashMap::new();
    read_for_every_driver(program, |stages| {
        for (name, components) in stages.iter().flat_map(crate::initializers::of_uniforms) {
            let known = found.entry(name.to_owned()).or_insert_with(|| components.clone());
            if *known != components {
                *known = None;
            }
        }
        Declarations::default()
    })?;
    Ok(found.into_iter().filter_map(|(name, components)| Some((name, components?))).collect())
}

/// Merges what `select` takes from each driver's reading of the stages.
fn read_for_every_driver(
    program: &Program,
    mut select: impl for<'a> FnMut(&[StageReading<'a>]) -> Declarations<'a>,
) -> Result<Interface, Error> {
    let arenas = Arenas::default();
    let mut reader = ProgramReader::new(program, "", &arenas)?;
    let mut environments = vec![Environment { dialect: NEWEST_DESKTOP, macros: BTreeSet::new() }];
    let mut merged: Option<Declarations> = None;
    let mut first_error = None;
    let mut steps = StepCounter::default();
    let mut tried = 0;
    while tried < environments.len().min(ENVIRONMENTS) && steps.is_within_limit() {
        let environment = environments[tried].clone();
        tried += 1;

        let missing_macros = RefCell::new(BTreeSet::new());
        let defines = &|&Question { name, .. }: &Question| {
            let is_defined = environment.macros.contains(name);
            let mut missing_macros = missing_macros.borrow_mut();
            if !is_defined && missing_macros.len() < ENVIRONMENTS {
                missing_macros.insert(name.to_owned());
            }
            is_defined
        };
        let mut consulted = Consulted::default();
        match reader.read(&Driver { dialect: environment.dialect, defines }, &mut consulted, &mut steps) {
            Ok(stages) => {
                let linked = select(&stages);
                merged = Some(if let Some(merged) = merged { merged.either(linked) } else { linked });
            }
            Err(error) => first_error = first_error.or(Some(error)),
        }
        for neighbour in environment.neighbours(consulted, missing_macros.into_inner()) {
            // The list may grow one past the limit, which shows that some driver was not tried.
            if environments.len() <= ENVIRONMENTS && !environments.contains(&neighbour) {
                environments.push(neighbour);
            }
        }
    }
    let unknown = Declarations::default();
    let merged = match (merged, first_error) {
        (None, Some(error)) => return Err(error),
        (None, None) => unknown,
        (Some(merged), None) if tried == environments.len() => merged,
        // Some driver failed or was not tried, and it might declare anything.
        (Some(merged), _) => unknown.either(merged),
    };
    Ok(Interface::new(program.stages, &merged, &reader.records))
}
