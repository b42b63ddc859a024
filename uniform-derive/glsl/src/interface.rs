//! Declarations that outlive their source.

use std::collections::HashMap;

use crate::declared::{Declarations, Declared, Records};
use crate::stage::Stage;
use crate::table::{Kind, Length, Table, Variable};

/// Everything that a stage or a program declares.
#[derive(Clone, Debug)]
pub struct Interface {
    origin: String,
    variables: Vec<OwnedVariable>,
    uniforms: usize,
    complete: bool,
    includes_own: bool,
}

#[derive(Clone, Debug)]
struct OwnedVariable {
    name: String,
    ty: String,
    lengths: Vec<Length>,
    members: (usize, usize),
    kind: Kind,
    certain: bool,
    place: String,
}

impl Interface {
    pub(crate) fn new(stages: &[(Stage, String)], declarations: &Declarations, records: &Records) -> Self {
        // Each record that a uniform reaches is appended once, and all its uses point there.
        let mut listed: Vec<&Declared> = declarations.variables.iter().collect();
        let (mut variables, mut ranges) = (Vec::new(), HashMap::new());
        while let Some(&Declared { name, ty, ref lengths, record, kind, certain, place }) =
            listed.get(variables.len()).copied()
        {
            let members = record.map_or((0, 0), |record| {
                *ranges.entry(record).or_insert_with(|| {
                    let (start, members) = (listed.len(), &records.all[record].members);
                    listed.extend(members);
                    (start, members.len())
                })
            });
            let (name, ty, lengths, place) = (name.to_owned(), ty.to_owned(), lengths.clone(), place.to_string());
            variables.push(OwnedVariable { name, ty, lengths, members, kind, certain, place });
        }
        let Declarations { complete, includes_own, .. } = *declarations;
        Self { origin: origin(stages), variables, uniforms: declarations.variables.len(), complete, includes_own }
    }

    /// Lends the declarations as a [`Table`].
    pub fn with_table<R>(&self, read: impl FnOnce(&Table) -> R) -> R {
        let variables: Vec<_> = self.variables.iter().map(OwnedVariable::borrow).collect();
        read(&Table { origin: &self.origin, variables: &variables, uniforms: self.uniforms, complete: self.complete })
    }

    /// Whether an active `#include <uniforms>` was met. At build time that stands for nothing, and the table is complete
    /// without it.
    pub fn includes_own(&self) -> bool {
        self.includes_own
    }
}

impl OwnedVariable {
    fn borrow(&self) -> Variable<'_> {
        let Self { ref name, ref ty, ref lengths, members, kind, certain, ref place } = *self;
        Variable { name, ty, lengths, members, kind, certain, place }
    }
}

/// The stages that the user wrote, if there are any: ours have names that start with `<built-in`.
fn origin(stages: &[(Stage, String)]) -> String {
    let all_ours = stages.iter().all(|(_, name)| name.starts_with("<built-in"));
    let mut names: Vec<_> = stages.iter().map(|(_, name)| name.as_str()).collect();
    names.retain(|name| all_ours || !name.starts_with("<built-in"));
    names.dedup();
    names.join("` or `")
}
