//! Compares fields with GLSL declarations.
//!
//! It is all `const fn`, so `cargo build` and the link run the same code and give the same diagnosis. Whatever the
//! table is not certain of passes here, and is compared with the driver's own list at the link.

use uniform_glsl::{Kind, Length, Packing, Report, Table, Variable, equal};

use super::{Field, Layout, Schema, Type};
use crate::resource::{Dimension, Sampled, SamplerType};

/// Stops the build unless the `range` of the field at `index` can hold a value of it.
#[track_caller]
pub const fn assert_range(schema: &Schema, index: usize) {
    let Field { ty, range: Some(range), .. } = &schema.fields[index] else { return };
    assert!(ty.can_have_range(), "`range` needs a field of numbers; for any other, use `check = function`");
    assert!(!range.is_empty(), "this range is empty; put the lower bound first, and write `..=` to include the upper");
}

/// Stops the build unless the field at `index` can be a colour.
#[track_caller]
pub const fn assert_color(schema: &Schema, index: usize) {
    assert!(schema.fields[index].ty.can_be_color(), "`color` needs a `Vec3` or a `Vec4`");
}

/// Stops the build unless the field at `index` holds one picture.
#[track_caller]
pub const fn assert_picture(schema: &Schema, index: usize) {
    let suits = matches!(schema.fields[index].ty, Type::Sampler(SamplerType(Dimension::D2, Sampled::Float)));
    assert!(suits, "`expects` and `converts_to` need a `Sampler2D`");
}

/// Stops the build unless the field at `index` has fields of its own.
#[track_caller]
pub const fn assert_flatten(schema: &Schema, index: usize) {
    assert!(matches!(schema.fields[index].ty, Type::Struct(_)), "`flatten` needs a struct that derives `Uniforms`");
}

/// Stops the build unless a variant keeps its value when it is sent.
#[track_caller]
pub const fn assert_discriminant(fits: bool) {
    assert!(fits, "this variant's value does not fit an `int`, or with `#[repr(u32)]` a `uint`");
}

/// Stops the build unless the field at `index` fits a uniform of a built-in type.
#[track_caller]
pub const fn assert_type(schema: &Schema, index: usize, name: &str, ty: &str, lengths: &[Length], place: &str) {
    let field = &schema.fields[index];
    // Constants are interpreted, so the usual case takes the shortest way.
    if let (Type::Numeric(numeric), []) = (&field.ty, lengths)
        && equal(numeric.glsl(), ty)
    {
        return;
    }
    let variables = &[Variable { name, ty, lengths, members: (0, 0), kind: Kind::Loose, certain: true, place }];
    assert_feeds(schema, index, &Table { origin: "", variables, uniforms: 1, complete: true }, 0);
}

/// Stops the build unless the field at `index` fits the variable that the derive found for it.
#[track_caller]
pub const fn assert_feeds(schema: &Schema, index: usize, table: &Table, variable: usize) {
    let mut check = Check::new(table, true);
    check.variable(&schema.fields[index], &table.variables[variable]);
    check.report.assert_clean();
}

/// Stops the build unless each field of the flattened struct at `index` fits a declaration.
#[track_caller]
pub const fn assert_declared(schema: &Schema, index: usize, table: &Table) {
    let mut check = Check::new(table, true);
    check.field(&schema.fields[index], None);
    check.report.assert_clean();
}

/// Stops the build unless one field feeds each uniform. The derive does this itself where it can see every name.
#[track_caller]
pub const fn assert_fed(schema: &Schema, table: &Table) {
    let mut coverage = Check::new(table, true);
    coverage.coverage(schema.fields, schema.external, None);
    if coverage.report.as_str().is_empty() {
        return;
    }
    // A misspelt name has its own error, and leaves its uniform unfed too.
    let mut names = Check::new(table, true);
    names.fields(schema.fields, None);
    if names.undeclared == 0 {
        coverage.report.assert_clean();
    }
}

/// The faults of one field at the link, where a member that is not fed matters only if the driver kept it.
pub(crate) fn faults(field: &Field, table: &Table) -> Vec<String> {
    faults_found_by(Check::new(table, false), field)
}

/// The faults of a field of a batch's object. The driver lists none of it, so every member must be fed.
pub(crate) fn object_faults(field: &Field, table: &Table) -> Vec<String> {
    faults_found_by(Check::new(table, true), field)
}

fn faults_found_by(mut check: Check, field: &Field) -> Vec<String> {
    check.field(field, None);
    check.report.as_str().lines().map(str::to_owned).collect()
}

struct Check<'a> {
    table: &'a Table<'a>,
    report: Report,
    is_build: bool,
    /// How many fields named nothing.
    undeclared: usize,
    /// The Rust struct whose fields are being compared, if it is not the outermost.
    owner: Option<&'static str>,
    /// Inside a block, the index of the member that the next field must feed.
    next_in_block: Option<usize>,
}

impl<'a> Check<'a> {
    const fn new(table: &'a Table<'a>, is_build: bool) -> Self {
        Self { table, report: Report::new(), is_build, undeclared: 0, owner: None, next_in_block: None }
    }

    const fn fault(&mut self) -> &mut Report {
        let report = self.report.fault();
        if let Some(owner) = self.owner { report.say(&["in `", owner, "`, "]) } else { report }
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
            let outer = self.owner.replace(schema.name);
            self.fields(schema.fields, parent);
            self.owner = outer;
            return;
        }
        let scope = self.scope(parent);
        let expected = self.next_in_block;
        match Variable::position(scope, field.name) {
            Some(index) if scope[index].certain => {
                let variable = &scope[index];
                if matches!(expected, Some(expected) if index < expected) {
                    self.fault().say(&["`", field.ident, "` comes later in Rust than in its block ("]);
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
            None => {
                self.undeclared += 1;
                self.table.report_undeclared(parent, field.name, self.fault());
            }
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
            self.fault().say(&["`", field.ident, "` is "]);
            describe_field(&field.ty, &mut self.report);
            self.report.say(&[" in Rust, but `", variable.name, "` is "]);
            describe_variable(variable, &mut self.report);
            self.report.say(&[" in ", variable.place, "; ", remedy(&field.ty, variable)]);
            return;
        }
        let (schema, in_block) = match *field.ty.innermost() {
            Type::Struct(schema) => (schema, self.next_in_block.is_some()),
            Type::Block(schema, layout) => {
                self.packing(variable, layout);
                (schema, true)
            }
            _ => return,
        };
        let (outer, undeclared) = ((self.next_in_block, self.owner), self.undeclared);
        (self.next_in_block, self.owner) = (if in_block { Some(0) } else { None }, Some(schema.name));
        self.fields(schema.fields, Some(variable));
        // A build names a misspelt member once, not again as unfed.
        let must_be_covered = if self.is_build { self.undeclared == undeclared } else { in_block };
        if must_be_covered {
            self.coverage(schema.fields, &[], Some(variable));
        }
        (self.next_in_block, self.owner) = outer;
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
        self.fault().say(&["the block `", block.ty, "` (", block.place, ") ", fault]);
    }

    const fn coverage(&mut self, fields: &[Field], external: &[&str], parent: Option<&Variable>) {
        let (scope, mut index) = (self.scope(parent), 0);
        while index < scope.len() {
            let variable = &scope[index];
            match feeders(fields, scope, index) {
                0 if variable.needs_field() && !is_listed(external, scope, index) => {
                    variable.report_unfed(self.fault())
                }
                0 | 1 => {}
                _ => {
                    _ = self.fault().say(&["two fields feed `", variable.name, "` (", variable.place, "); rename one"])
                }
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

const fn remedy(ty: &Type, variable: &Variable) -> &'static str {
    match (ty.innermost(), variable.kind) {
        (Type::Struct(_) | Type::Block(_, Layout::Std430), Kind::UniformBlock(_)) => "make the field a `Block<_>`",
        (Type::Struct(_) | Type::Block(_, Layout::Std140), Kind::StorageBlock(_)) => "make the field a `Storage<_>`",
        _ => "change one to match the other",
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
