//! Reads a program at build time, as every driver that it could tell apart.

use std::cell::RefCell;
use std::collections::BTreeSet;

use crate::declared::Declarations;
use crate::dialect::{Consulted, Dialect, Driver, Question};
use crate::error::Error;
use crate::interface::Interface;
use crate::limits::{ENVIRONMENTS, STEPS, Work};
use crate::program::{Program, Reader, Store};

const DESKTOP: &[u32] = &[460, 450, 440, 430, 420, 410, 400, 330];
const ES: &[u32] = &[320, 310, 300];

#[derive(Clone, PartialEq)]
struct Environment {
    dialect: Dialect,
    extensions: BTreeSet<String>,
}

impl Environment {
    /// The drivers that answer one of the questions differently.
    fn neighbours(&self, consulted: Consulted, absent: BTreeSet<String>) -> impl Iterator<Item = Self> {
        let versions = |es| if es { ES } else { DESKTOP };
        let es = self.dialect.es;
        let profile = consulted.profile.then_some(Dialect { version: versions(!es)[0], es: !es });
        let all = [false, true]
            .into_iter()
            .flat_map(move |es| versions(es).iter().map(move |&version| Dialect { version, es }));
        let dialects = profile.into_iter().chain(all.filter(move |_| consulted.version));
        dialects.map(|dialect| Self { dialect, ..self.clone() }).chain(absent.into_iter().map(|extension| {
            let mut neighbour = self.clone();
            neighbour.extensions.insert(extension);
            neighbour
        }))
    }
}

/// What `program` declares, at build time, when the driver is unknown.
///
/// Source that asks for a driver's macros, such as `GL_ES`, is read under each answer. A variable that is not the same
/// under all of them is uncertain, and an [`Error`] is returned only if every reading meets one.
pub fn declarations(program: &Program) -> Result<Interface, Error> {
    let store = Store::default();
    let mut reader = Reader::new(program, "", &store)?;
    let mut environments =
        vec![Environment { dialect: Dialect { version: DESKTOP[0], es: false }, extensions: BTreeSet::new() }];
    let (mut merged, mut first_error) = (None::<Declarations>, None);
    let (mut tried, mut work) = (0, Work::default());
    while let Some(environment) = environments.get(tried).filter(|_| tried < ENVIRONMENTS && work.0 <= STEPS).cloned() {
        let (absent, mut consulted) = (RefCell::new(BTreeSet::new()), Consulted::default());
        let defines = &|&Question { name, .. }: &Question| {
            let (present, mut absent) = (environment.extensions.contains(name), absent.borrow_mut());
            if !present && absent.len() < ENVIRONMENTS {
                absent.insert(name.to_owned());
            }
            present
        };
        match reader.read(&Driver { dialect: environment.dialect, defines }, &mut consulted, &mut work) {
            Ok(stages) => {
                let linked = Declarations::link(stages.iter().map(|stage| &stage.declarations));
                merged = Some(if let Some(merged) = merged { merged.either(linked) } else { linked });
            }
            Err(error) => first_error = first_error.or(Some(error)),
        }
        for neighbour in environment.neighbours(consulted, absent.into_inner()) {
            if environments.len() <= ENVIRONMENTS && !environments.contains(&neighbour) {
                environments.push(neighbour);
            }
        }
        tried += 1;
    }
    let unknown = Declarations { variables: Vec::new(), complete: false, includes_own: false };
    let merged = match (merged, first_error) {
        (None, Some(error)) => return Err(error),
        (Some(merged), None) if tried == environments.len() => merged,
        (merged, _) => merged.into_iter().fold(unknown, Declarations::either),
    };
    Ok(Interface::new(program.stages, &merged, &reader.records))
}
