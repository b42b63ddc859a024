//! The owned form of a [`Table`], which outlives the source that it was read from.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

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
    includes_uniforms: bool,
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
        // The list starts with the uniforms and blocks. The members of each record that they reach are appended once,
        // and every variable of that type points to them.
        let mut listed: Vec<&Declared> = declarations.variables.iter().collect();
        let mut variables = Vec::new();
        let mut members_by_record = HashMap::new();
        while let Some(&declared) = listed.get(variables.len()) {
            if let Some(record) = declared.record
                && let Entry::Vacant(entry) = members_by_record.entry(record)
            {
                let members = &records.all[record].members;
                entry.insert((listed.len(), members.len()));
                listed.extend(members);
            }
            variables.push(OwnedVariable {
                name: declared.name.to_owned(),
                ty: declared.ty.to_owned(),
                lengths: declared.lengths.clone(),
                members: declared.record.map_or((0, 0), |record| members_by_record[&record]),
                kind: declared.kind,
                certain: declared.certain,
                place: declared.place.to_string(),
            });
        }
        Self {
            origin: origin(stages),
            variables,
            uniforms: declarations.variables.len(),
            complete: declarations.complete,
            includes_uniforms: declarations.includes_uniforms,
        }
    }

    /// Lends the declarations as a [`Table`].
    pub fn with_table<R>(&self, read: impl FnOnce(&Table) -> R) -> R {
        let variables: Vec<_> = self.variables.iter().map(OwnedVariable::borrow).collect();
        read(&Table { origin: &self.origin, variables: &variables, uniforms: self.uniforms, complete: self.complete })
    }

    /// Whether an active `#include <uniforms>` was met. At build time that stands for nothing, and the table is complete
    /// without it.
    pub fn includes_uniforms(&self) -> bool {
        self.includes_uniforms
    }
}

impl OwnedVariable {
    fn borrow(&self) -> Variable<'_> {
        let Self { ref name, ref ty, ref lengths, members, kind, certain, ref place } = *self;
        Variable { name, ty, lengths, members, kind, certain, place }
    }
}

/// The file names for [`Table::origin`]. The library's own stages, whose names start with `<built-in`, are named only if
/// the user wrote none.
fn origin(stages: &[(Stage, String)]) -> String {
    let all_are_built_in = stages.iter().all(|(_, name)| name.starts_with("<built-in"));
    let mut names: Vec<_> = stages.iter().map(|(_, name)| name.as_str()).collect();
    names.retain(|name| all_are_built_in || !name.starts_with("<built-in"));
    names.dedup();
    names.join("` or `")
}
