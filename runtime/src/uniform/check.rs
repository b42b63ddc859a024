//! Compares fields with GLSL declarations.
//!
//! Everything here is a `const fn`, so `cargo build` and the link run the same code and give the same diagnosis. That is
//! also why the loops use slice patterns and not iterators.
//!
//! The declarations come as a [`Table`] from our own reader of GLSL. A declaration that the reader is not certain of
//! passes here, and is compared with the driver's list of uniforms at the link. A field *feeds* the uniform that has its
//! name.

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

/// Stops the build unless the field at `index` can wrap around.
#[track_caller]
pub const fn assert_wrap(schema: &Schema, index: usize) {
    assert!(schema.fields[index].can_wrap(), "`wrap` needs a field of floats, and a `range` with two different ends");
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

/// Stops the build unless the field at `index` fits a uniform of a built-in type that is no array.
#[track_caller]
pub const fn assert_type(schema: &Schema, index: usize, ty: &str, place: &str) {
    // The compiler interprets a `const fn` slowly, so the usual cases return before a table is built.
    if !is_built_in(&schema.fields[index].ty, ty) {
        assert_array(schema, index, ty, &[], place);
    }
}

const fn is_built_in(ours: &Type, theirs: &str) -> bool {
    match *ours {
        Type::Numeric(numeric) => equal(numeric.glsl(), theirs),
        Type::Sampler(sampler) => equal(sampler.glsl(), theirs),
        _ => false,
    }
}

/// Stops the build unless the field at `index` fits a uniform of a built-in type with these array lengths.
#[track_caller]
pub const fn assert_array(schema: &Schema, index: usize, ty: &str, lengths: &[Length], place: &str) {
    let field = &schema.fields[index];
    match (&field.ty, lengths) {
        (Type::Array(element, Some(ours)), [Length::Known(theirs)]) if *ours == *theirs && is_built_in(element, ty) => {
            return;
        }
        _ => {}
    }
    let name = field.name;
    let variables = &[Variable { name, ty, lengths, members: (0, 0), kind: Kind::Loose, certain: true, place }];
    assert_feeds(schema, index, &Table { origin: "", variables, uniforms: 1, complete: true }, 0);
}

/// Stops the build unless the field at `index` fits the variable that the derive found for it.
#[track_caller]
pub const fn assert_feeds(schema: &Schema, index: usize, table: &Table, variable: usize) {
    let mut checker = Checker::new(table, Unfed::IsFault);
    checker.compare(&schema.fields[index], &table.variables[variable]);
    checker.report.assert_clean();
}

/// Stops the build unless each field of the flattened struct at `index` fits a declaration.
#[track_caller]
pub const fn assert_declared(schema: &Schema, index: usize, table: &Table) {
    let mut checker = Checker::new(table, Unfed::IsFault);
    checker.check_field(&schema.fields[index], None);
    checker.report.assert_clean();
}

/// Stops the build unless one field feeds each uniform. The derive does this itself where it can see every name.
#[track_caller]
pub const fn assert_fed(schema: &Schema, table: &Table) {
    let mut coverage = Checker::new(table, Unfed::IsFault);
    coverage.check_coverage(schema.fields, schema.external, None);
    if coverage.report.as_str().is_empty() {
        return;
    }
    // A misspelt name also leaves its uniform unfed, but has already caused an error of its own.
    let mut names = Checker::new(table, Unfed::IsFault);
    names.check_fields(schema.fields, None);
    if names.undeclared_count == 0 {
        coverage.report.assert_clean();
    }
}

/// The faults of one field at the link. A struct's unfed member is not among them, since the driver may have removed it.
pub(crate) fn faults(field: &Field, table: &Table) -> Vec<String> {
    faults_found_by(Checker::new(table, Unfed::IsFaultInBlocks), field)
}

/// The faults of a field of a batch's object. The driver does not list such a uniform, so all its members must be fed.
pub(crate) fn object_faults(field: &Field, table: &Table) -> Vec<String> {
    faults_found_by(Checker::new(table, Unfed::IsFault), field)
}

fn faults_found_by(mut checker: Checker, field: &Field) -> Vec<String> {
    checker.check_field(field, None);
    checker.report.as_str().lines().map(str::to_owned).collect()
}

/// Whether a struct's member that no field feeds is reported.
#[derive(Clone, Copy)]
enum Unfed {
    IsFault,
    /// It is reported only inside a block, where a missing member would move the later ones.
    IsFaultInBlocks,
}

/// Walks fields and declarations together, and collects the faults in a report.
///
/// In each method, `parent` is the struct or block whose members are compared, or `None` for the program's uniforms.
struct Checker<'a> {
    table: &'a Table<'a>,
    report: Report,
    unfed: Unfed,
    /// How many fields had no declaration of their name.
    undeclared_count: usize,
    /// The Rust struct whose fields are being compared, if it is not the outermost.
    owner: Option<&'static str>,
    /// Inside a block, this is the least index of a member that the next field may feed.
    next_in_block: Option<usize>,
}

impl<'a> Checker<'a> {
    const fn new(table: &'a Table<'a>, unfed: Unfed) -> Self {
        Self { table, report: Report::new(), unfed, undeclared_count: 0, owner: None, next_in_block: None }
    }

    /// Begins a new line of the report.
    const fn begin_fault(&mut self) -> &mut Report {
        let report = self.report.fault();
        if let Some(owner) = self.owner { report.say(&["in `", owner, "`, "]) } else { report }
    }

    const fn scope(&self, parent: Option<&Variable>) -> &'a [Variable<'a>] {
        match parent {
            Some(parent) => self.table.members(parent),
            None => self.table.top_level(),
        }
    }

    const fn check_fields(&mut self, mut fields: &[Field], parent: Option<&Variable>) {
        while let [field, rest @ ..] = fields {
            self.check_field(field, parent);
            fields = rest;
        }
    }

    /// Finds the declaration of a field's name, and compares the two.
    const fn check_field(&mut self, field: &Field, parent: Option<&Variable>) {
        if let Some(schema) = field.flattened() {
            let outer_owner = self.owner;
            self.owner = Some(schema.name);
            self.check_fields(schema.fields, parent);
            self.owner = outer_owner;
            return;
        }
        let scope = self.scope(parent);
        let is_in_block = self.next_in_block.is_some();
        match Variable::position(scope, field.name) {
            Some(index) if scope[index].certain => {
                let variable = &scope[index];
                if matches!(self.next_in_block, Some(next) if index < next) {
                    self.begin_fault().say(&["`", field.ident, "` comes later in Rust than in its block ("]);
                    self.report.say(&[variable.place, "); a block needs the same order in both"]);
                }
                self.compare(field, variable);
                if is_in_block {
                    self.next_in_block = Some(index + 1);
                }
            }
            Some(_) => {}
            // A member that a block lacks would move the members after it, so `optional` does not apply in a block.
            None if field.optional && !is_in_block => {}
            None if parent.is_none() && !self.table.complete => {}
            None => {
                self.undeclared_count += 1;
                self.table.report_undeclared(parent, field.name, self.begin_fault());
            }
        }
    }

    /// Compares the type of a field with that of its declaration.
    const fn compare(&mut self, field: &Field, variable: &Variable) {
        let same_type = match (*field.ty.innermost(), variable.kind) {
            (Type::Block(_, Layout::Std140), Kind::UniformBlock(_)) => true,
            (Type::Block(_, Layout::Std430), Kind::StorageBlock(_)) => true,
            (Type::Block(..), _) | (_, Kind::UniformBlock(_) | Kind::StorageBlock(_)) => false,
            (Type::Struct(_), _) => variable.has_members(),
            (ty, _) => equal(ty.glsl(), variable.ty),
        };
        if !same_type && variable.is_unsupported() {
            return variable.report_unsupported(self.begin_fault());
        }
        if !same_type || !same_lengths(&field.ty, variable.lengths) {
            self.begin_fault().say(&["`", field.ident, "` is "]);
            describe_field(&field.ty, &mut self.report);
            self.report.say(&[" in Rust, but `", variable.name, "` is "]);
            describe_variable(variable, &mut self.report);
            self.report.say(&[" in ", variable.place, "; ", remedy(&field.ty, variable)]);
            return;
        }
        match *field.ty.innermost() {
            Type::Struct(schema) => self.compare_members(schema, variable, self.next_in_block.is_some()),
            Type::Block(schema, layout) => {
                self.check_packing(variable, layout);
                match schema.fields {
                    [elements] if elements.is_elements() => self.compare_buffer(field, elements, variable),
                    _ => self.compare_members(schema, variable, true),
                }
            }
            _ => {}
        }
    }

    /// Compares the elements of a `Buffer` with the only member of a block.
    const fn compare_buffer(&mut self, field: &Field, elements: &Field, block: &Variable) {
        let [member] = self.table.members(block) else {
            self.begin_fault().say(&[
                "`",
                field.ident,
                "` is a `Buffer`, so the block `",
                block.ty,
                "` (",
                block.place,
            ]);
            self.report.say(&[") must hold one array and nothing else; for any other, use a `Storage<_>`"]);
            return;
        };
        if member.certain {
            let outer_next_in_block = self.next_in_block.replace(0);
            self.compare(&Field { ident: field.ident, ..*elements }, member);
            self.next_in_block = outer_next_in_block;
        }
    }

    /// Compares the fields of a Rust struct with the members of a GLSL struct or block.
    const fn compare_members(&mut self, schema: &Schema, variable: &Variable, is_in_block: bool) {
        let outer_next_in_block = self.next_in_block;
        let outer_owner = self.owner;
        let undeclared_before = self.undeclared_count;
        self.next_in_block = if is_in_block { Some(0) } else { None };
        self.owner = Some(schema.name);

        self.check_fields(schema.fields, Some(variable));
        let must_be_covered = match self.unfed {
            // A misspelt member has been reported once, and is not reported again as unfed.
            Unfed::IsFault => self.undeclared_count == undeclared_before,
            Unfed::IsFaultInBlocks => is_in_block,
        };
        if must_be_covered {
            self.check_coverage(schema.fields, &[], Some(variable));
        }

        self.next_in_block = outer_next_in_block;
        self.owner = outer_owner;
    }

    /// Checks that a block's layout qualifiers are those that its Rust side is packed with.
    const fn check_packing(&mut self, block: &Variable, layout: Layout) {
        let (Kind::UniformBlock(packing) | Kind::StorageBlock(packing)) = block.kind else { return };
        let fault = match (packing, layout) {
            (Packing::Std140, Layout::Std140) | (Packing::Std430, Layout::Std430) => return,
            (Packing::RowMajor, _) => "has a `row_major` matrix; remove the qualifier, as columns come first in Rust",
            (Packing::Explicit, _) => "moves members with `offset` or `align`; remove those qualifiers",
            (_, Layout::Std140) => "must be declared `layout(std140)`",
            (_, Layout::Std430) => "must be declared `layout(std430)`",
        };
        self.begin_fault().say(&["the block `", block.ty, "` (", block.place, ") ", fault]);
    }

    /// Checks that exactly one field feeds each declaration, unless it is `external` or needs no value.
    const fn check_coverage(&mut self, fields: &[Field], external: &[&str], parent: Option<&Variable>) {
        let scope = self.scope(parent);
        let mut index = 0;
        while index < scope.len() {
            let variable = &scope[index];
            let feeder_count = count_feeders(fields, scope, index);
            if feeder_count == 0 && variable.needs_field() && !any_resolves_to(external, scope, index) {
                variable.report_unfed(self.begin_fault());
            }
            if feeder_count > 1 {
                self.begin_fault().say(&["two fields feed `", variable.name, "` (", variable.place, "); rename one"]);
            }
            index += 1;
        }
    }
}

/// Whether looking `name` up in `scope` finds the variable at `index`.
const fn resolves_to(name: &str, scope: &[Variable], index: usize) -> bool {
    // The first test is cheap and nearly always false. Without it, checking coverage would take cubic time.
    Variable::position(std::slice::from_ref(&scope[index]), name).is_some()
        && matches!(Variable::position(scope, name), Some(found) if found == index)
}

const fn any_resolves_to(mut names: &[&str], scope: &[Variable], index: usize) -> bool {
    while let [name, rest @ ..] = names {
        if resolves_to(name, scope, index) {
            return true;
        }
        names = rest;
    }
    false
}

/// How many of the fields feed the variable at `index` of `scope`.
const fn count_feeders(mut fields: &[Field], scope: &[Variable], index: usize) -> usize {
    let mut count = 0;
    while let [field, rest @ ..] = fields {
        match field.ty {
            Type::Struct(schema) if field.flatten => count += count_feeders(schema.fields, scope, index),
            _ if resolves_to(field.name, scope, index) => count += 1,
            _ => {}
        }
        fields = rest;
    }
    count
}

/// Whether a type has the array dimensions of a declaration. A `Vec`, or a length that is not known, fits any length.
const fn same_lengths(ty: &Type, lengths: &[Length]) -> bool {
    match (ty, lengths) {
        (Type::Array(_, Some(ours)), [Length::Known(theirs), ..]) if *ours != *theirs => false,
        (Type::Array(element, _), [_, inner @ ..]) => same_lengths(element, inner),
        (Type::Array(..), []) | (_, [_, ..]) => false,
        (_, []) => true,
    }
}

/// The advice that ends the message about a wrong type.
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
        _ if variable.has_members() => "the struct ",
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
