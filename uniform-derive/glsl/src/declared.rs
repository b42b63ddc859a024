//! Declarations while they still borrow from the source, and how those of two readings combine.

use std::collections::HashMap;

use crate::error::FileLine;
use crate::table::{Kind, Length};

/// The borrowed form of a [`Variable`](crate::Variable), whose documentation explains the fields.
#[derive(Clone)]
pub struct Declared<'a> {
    pub name: &'a str,
    pub ty: &'a str,
    pub lengths: Vec<Length>,
    /// For a struct or a block, the index of its members in [`Records`].
    pub record: Option<usize>,
    pub kind: Kind,
    pub certain: bool,
    pub place: FileLine<'a>,
}

/// The name by which a linker matches a declaration across stages. A block goes by its block name, never by its
/// instance name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum LinkName<'a> {
    Uniform(&'a str),
    UniformBlock(&'a str),
    StorageBlock(&'a str),
}

impl<'a> Declared<'a> {
    fn link_name(&self) -> LinkName<'a> {
        match self.kind {
            Kind::UniformBlock(_) => LinkName::UniformBlock(self.ty),
            Kind::StorageBlock(_) => LinkName::StorageBlock(self.ty),
            _ => LinkName::Uniform(self.name),
        }
    }

    /// Whether both have the same type and kind.
    fn agrees_with(&self, other: &Self) -> bool {
        self.ty == other.ty && self.lengths == other.lengths && self.record == other.record && self.kind == other.kind
    }
}

/// The members of a struct or a block.
pub struct Record<'a> {
    pub members: Vec<Declared<'a>>,
    /// How deep structs nest in this record. With only built-in members, that is 1.
    pub depth: usize,
    /// The number of scalars, vectors, matrices and samplers in the record.
    pub elements: usize,
    pub has_matrix: bool,
    pub certain: bool,
}

/// Every record of a program. Equal ones share an index, so types compare without a walk through their members.
#[derive(Default)]
pub struct Records<'a> {
    pub all: Vec<Record<'a>>,
    /// The indices of the records, by their own name and that of their first member.
    by_name: HashMap<(&'a str, &'a str), Vec<usize>>,
}

impl<'a> Records<'a> {
    /// A new record is compared with at most this many of the same name, which keeps the cost linear. If an equal one is
    /// missed, a variable only becomes uncertain.
    const NAMESAKES: usize = 8;

    /// Returns the index of the record with this name and these members, which is added if it is new.
    pub fn add(&mut self, name: &'a str, members: Vec<Declared<'a>>) -> usize {
        let namesakes = self.by_name.entry((name, members.first().map_or("", |first| first.name))).or_default();
        let same = |a: &Declared, b: &Declared| a.name == b.name && a.certain == b.certain && a.agrees_with(b);
        for &index in namesakes.iter().take(Self::NAMESAKES) {
            let known = &self.all[index].members;
            if known.len() == members.len() && known.iter().zip(&members).all(|(a, b)| same(a, b)) {
                return index;
            }
        }
        namesakes.push(self.all.len());
        let depth = members.iter().filter_map(|member| Some(self.all[member.record?].depth)).max().unwrap_or(0) + 1;
        let has_matrix = members.iter().any(|member| self.has_matrix(member));
        let certain = members.iter().all(|member| member.certain);
        let elements = members.iter().map(|member| self.elements(member)).fold(0, usize::saturating_add);
        self.all.push(Record { members, depth, elements, has_matrix, certain });
        self.all.len() - 1
    }

    /// The number of scalars, vectors, matrices and samplers in a variable. A length that is not known counts as 1.
    pub fn elements(&self, variable: &Declared) -> usize {
        let each = variable.record.map_or(1, |record| self.all[record].elements);
        variable.lengths.iter().map(|length| length.at_least()).fold(each, usize::saturating_mul)
    }

    pub fn has_matrix(&self, variable: &Declared) -> bool {
        variable.record.map_or(variable.ty.contains("mat"), |record| self.all[record].has_matrix)
    }
}

/// The uniforms and blocks of a stage or a program. The default knows nothing: it is empty and incomplete.
#[derive(Clone, Default)]
pub struct Declarations<'a> {
    pub variables: Vec<Declared<'a>>,
    /// This is false if the source may declare more than is listed.
    pub complete: bool,
    pub includes_uniforms: bool,
}

impl<'a> Declarations<'a> {
    /// What a program of these stages declares, with each variable once.
    pub fn link<'s>(stages: impl IntoIterator<Item = &'s Self>) -> Self
    where
        'a: 's,
    {
        let mut linked = Self { variables: Vec::new(), complete: true, includes_uniforms: false };
        let mut indices = HashMap::new();
        for stage in stages {
            linked.complete &= stage.complete;
            linked.includes_uniforms |= stage.includes_uniforms;
            for mut variable in stage.variables.iter().cloned() {
                let index = *indices.entry(variable.link_name()).or_insert(linked.variables.len());
                let Some(known) = linked.variables.get_mut(index) else {
                    linked.variables.push(variable);
                    continue;
                };
                // One stage's initializer serves all of them.
                if known.kind == Kind::Initialized || variable.kind == Kind::Initialized {
                    known.kind = Kind::Initialized;
                    variable.kind = Kind::Initialized;
                }
                known.certain &= variable.certain && known.agrees_with(&variable);
                // A block answers to its block name anyway, so an instance name is the better one to keep.
                if known.name == known.ty {
                    known.name = variable.name;
                }
            }
        }
        linked
    }

    /// What the program declares on a driver that gives either `self` or `other`.
    pub fn either(mut self, other: Self) -> Self {
        let key = |variable: &Declared<'a>| (variable.link_name(), variable.name);
        let mut others: HashMap<_, _> = other.variables.iter().map(|variable| (key(variable), variable)).collect();
        for variable in &mut self.variables {
            let twin = others.remove(&key(variable));
            variable.certain &= twin.is_some_and(|twin| twin.certain && twin.agrees_with(variable));
        }
        let only_other = other.variables.iter().filter(|variable| others.contains_key(&key(variable)));
        self.variables.extend(only_other.map(|variable| Declared { certain: false, ..variable.clone() }));
        Self {
            complete: self.complete && other.complete,
            includes_uniforms: self.includes_uniforms || other.includes_uniforms,
            ..self
        }
    }
}
