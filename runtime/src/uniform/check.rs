//! Compares fields with GLSL declarations.
//!
//! It is all `const fn`, so `cargo build` and the link run the same code and give the same diagnosis. Whatever the
//! table is not certain of passes here, and is compared with the driver's own list at the link.

use uniform_glsl::{Kind, Length, Packing, Report, Table, Variable, equal};

use super::{Field, Layout, Scalar, Type};

/// Stops the build if an attribute of `field` does not suit its type.
#[track_caller]
pub const fn assert_attributes(field: &Field) {
    let (scalar, is_vec3_or_vec4) = match field.ty.innermost() {
        Type::Numeric(numeric) => (Some(numeric.scalar), numeric.columns == 1 && numeric.rows >= 3),
        _ => (None, false),
    };
    let fault = match field.range {
        Some(_) if matches!(scalar, None | Some(Scalar::Bool)) => "`range` needs a field of numbers",
        Some(range) if !(range.start < range.end || range.inclusive && range.start == range.end) => {
            "this range is empty"
        }
        _ if field.color && !(is_vec3_or_vec4 && matches!(scalar, Some(Scalar::Float))) => {
            "`color` needs a vec3 or a vec4"
        }
        _ if field.flatten && !matches!(field.ty, Type::Struct(_)) => {
            "`flatten` needs a struct that derives `Uniforms`"
        }
        _ => return,
    };
    panic!("{}", fault)
}

/// Stops the build unless `field` fits its declaration.
#[track_caller]
pub const fn assert_declared(field: &Field, table: &Table) {
    let mut check = Check::new(table, true);
    check.field(field, None);
    check.report.assert_clean();
}

/// Stops the build unless one field feeds each uniform. The derive does this itself where it can see every name.
#[track_caller]
pub const fn assert_fed(fields: &[Field], external: &[&str], table: &Table) {
    let mut check = Check::new(table, true);
    check.coverage(fields, external, None);
    check.report.assert_clean();
}

/// The faults of one field at the link, where a member that is not fed matters only if the driver kept it.
pub(crate) fn faults(field: &Field, table: &Table) -> Vec<String> {
    let mut check = Check::new(table, false);
    check.field(field, None);
    check.report.as_str().lines().map(str::to_owned).collect()
}

struct Check<'a> {
    table: &'a Table<'a>,
    report: Report,
    every_member_is_fed: bool,
    /// Inside a block, the index of the member that the next field must feed.
    next_in_block: Option<usize>,
}

impl<'a> Check<'a> {
    const fn new(table: &'a Table<'a>, every_member_is_fed: bool) -> Self {
        Self { table, report: Report::new(), every_member_is_fed, next_in_block: None }
    }

    const fn scope(&self, parent: Option<&Variable>) -> &'a [Variable<'a>] {
        match parent {
            Some(parent) => self.table.members(parent),
            None => self.table.top_level(),
        }
    }

    const fn fields(&mut self, mut fields: &[Field], parent: Option<&Variable>) {
        while let [field, rest @ ..] = fields {
            self.field(field, parent);
            fields = rest;
        }
    }

    const fn field(&mut self, field: &Field, parent: Option<&Variable>) {
        if let (true, Type::Struct(schema)) = (field.flatten, field.ty) {
            return self.fields(schema.fields, parent);
        }
        let scope = self.scope(parent);
        let expected = self.next_in_block;
        match Variable::position(scope, field.name) {
            Some(index) if scope[index].certain => {
                let variable = &scope[index];
                if matches!(expected, Some(expected) if index < expected) {
                    self.report.fault().say(&["`", field.ident, "` comes later in Rust than in its block ("]);
                    self.report.say(&[variable.place, "); a block needs the same order in both"]);
                }
                self.variable(field, variable);
                if expected.is_some() {
                    self.next_in_block = Some(index + 1);
                }
            }
            Some(_) => {}
            // Leaving a member out of a block would move the ones after it, so there `optional` does not help.
            None if field.optional && expected.is_none() => {}
            None if parent.is_none() && !self.table.complete => {}
            None => self.table.report_undeclared(parent, field.name, self.report.fault()),
        }
    }

    const fn variable(&mut self, field: &Field, variable: &Variable) {
        let is_struct = variable.members.1 > 0;
        let same_type = match (*field.ty.innermost(), variable.kind) {
            (Type::Block(_, Layout::Std140), Kind::UniformBlock(_)) => true,
            (Type::Block(_, Layout::Std430), Kind::StorageBlock(_)) => true,
            (Type::Block(..), _) | (_, Kind::UniformBlock(_) | Kind::StorageBlock(_)) => false,
            (Type::Struct(_), _) => is_struct,
            (ty, _) => equal(ty.glsl(), variable.ty),
        };
        if !same_type || !same_lengths(&field.ty, variable.lengths) {
            self.report.fault().say(&["`", field.ident, "` is "]);
            describe_field(&field.ty, &mut self.report);
            self.report.say(&[" in Rust, but `", variable.name, "` is "]);
            describe_variable(variable, &mut self.report);
            self.report.say(&[" in ", variable.place]);
            return;
        }
        let (fields, in_block) = match *field.ty.innermost() {
            Type::Struct(schema) => (schema.fields, self.next_in_block.is_some()),
            Type::Block(schema, layout) => {
                self.packing(variable, layout);
                (schema.fields, true)
            }
            _ => return,
        };
        let outer = self.next_in_block;
        self.next_in_block = if in_block { Some(0) } else { None };
        self.fields(fields, Some(variable));
        if in_block || self.every_member_is_fed {
            self.coverage(fields, &[], Some(variable));
        }
        self.next_in_block = outer;
    }

    const fn packing(&mut self, block: &Variable, layout: Layout) {
        let (Kind::UniformBlock(packing) | Kind::StorageBlock(packing)) = block.kind else { return };
        let fault = match (packing, layout) {
            (Packing::Std140, Layout::Std140) | (Packing::Std430, Layout::Std430) => return,
            (Packing::RowMajor, _) => "has a `row_major` matrix; remove the qualifier, as columns come first in Rust",
            (Packing::Explicit, _) => "moves members with `offset` or `align`; remove those qualifiers",
            (_, Layout::Std140) => "must be declared `layout(std140)`",
            (_, Layout::Std430) => "must be declared `layout(std430)`",
        };
        self.report.fault().say(&["the block `", block.ty, "` (", block.place, ") ", fault]);
    }

    const fn coverage(&mut self, fields: &[Field], external: &[&str], parent: Option<&Variable>) {
        let (scope, mut index) = (self.scope(parent), 0);
        while index < scope.len() {
            let variable = &scope[index];
            match feeders(fields, scope, index) {
                0 if variable.needs_field() && !is_listed(external, scope, index) => {
                    variable.report_unfed(self.report.fault())
                }
                0 | 1 => {}
                _ => _ = self.report.fault().say(&["two fields feed `", variable.name, "` (", variable.place, ")"]),
            }
            index += 1;
        }
    }
}

const fn names(name: &str, scope: &[Variable], index: usize) -> bool {
    // Asking about the one variable first keeps the whole check quadratic.
    Variable::position(std::slice::from_ref(&scope[index]), name).is_some()
        && matches!(Variable::position(scope, name), Some(found) if found == index)
}

const fn feeders(mut fields: &[Field], scope: &[Variable], index: usize) -> usize {
    let mut count = 0;
    while let [field, rest @ ..] = fields {
        count += match field.ty {
            Type::Struct(schema) if field.flatten => feeders(schema.fields, scope, index),
            _ => names(field.name, scope, index) as usize,
        };
        fields = rest;
    }
    count
}

const fn is_listed(mut list: &[&str], scope: &[Variable], index: usize) -> bool {
    while let [name, rest @ ..] = list {
        if names(name, scope, index) {
            return true;
        }
        list = rest;
    }
    false
}

const fn same_lengths(ty: &Type, lengths: &[Length]) -> bool {
    match (ty, lengths) {
        (Type::Array(_, Some(ours)), [Length::Known(theirs), ..]) if *ours != *theirs => false,
        (Type::Array(element, _), [_, inner @ ..]) => same_lengths(element, inner),
        (Type::Array(..), []) | (_, [_, ..]) => false,
        (_, []) => true,
    }
}

const fn describe_field(mut ty: &Type, report: &mut Report) {
    let noun = match ty.innermost() {
        Type::Struct(_) => "the struct ",
        Type::Block(_, Layout::Std140) => "the `Block` ",
        Type::Block(_, Layout::Std430) => "the `Storage` ",
        _ => "",
    };
    report.say(&[noun, "`", ty.glsl()]);
    while let Type::Array(element, length) = ty {
        describe_length(*length, report);
        ty = element;
    }
    report.say(&["`"]);
}

const fn describe_variable(variable: &Variable, report: &mut Report) {
    let noun = match variable.kind {
        Kind::UniformBlock(_) => "the uniform block ",
        Kind::StorageBlock(_) => "the storage block ",
        _ if variable.members.1 > 0 => "the struct ",
        _ => "",
    };
    report.say(&[noun, "`", variable.ty]);
    let mut lengths = variable.lengths;
    while let [length, rest @ ..] = lengths {
        describe_length(if let Length::Known(length) = length { Some(*length) } else { None }, report);
        lengths = rest;
    }
    report.say(&["`"]);
}

const fn describe_length(length: Option<usize>, report: &mut Report) {
    report.say(&["["]);
    if let Some(length) = length {
        report.number(length);
    }
    report.say(&["]"]);
}
