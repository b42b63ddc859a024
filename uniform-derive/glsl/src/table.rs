//! A program's declarations in a form that a constant can hold.
//!
//! The derive, the constant assertions that it emits, and the link all read this one table with the same `const fn`s.

use crate::Report;

/// One dimension of an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    /// This many elements.
    Known(usize),
    /// Written `[]`.
    Unsized,
    /// An expression that only a compiler can evaluate.
    Unknown,
}

impl Length {
    /// The fewest elements that the array can have.
    pub const fn at_least(self) -> usize {
        if let Self::Known(length) = self { length } else { 1 }
    }
}

/// How a block lays out its members.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Packing {
    /// `std140`, with columns first and no offsets of its own.
    Std140,
    /// `std430`, with columns first and no offsets of its own.
    Std430,
    /// `shared`, which is GLSL's default, or `packed`: the driver chooses.
    Driver,
    /// At least one matrix is `row_major`.
    RowMajor,
    /// `offset` or `align` moves members.
    Explicit,
}

/// Where a variable lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `uniform T name;`
    Loose,
    /// `uniform T name = value;`
    Initialized,
    /// `uniform Name { .. };`
    UniformBlock(Packing),
    /// `buffer Name { .. };`
    StorageBlock(Packing),
    /// Inside a struct or a block.
    Member,
}

/// A uniform, a block, or a member of a struct or block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variable<'a> {
    /// The variable's name. A block without an instance name goes by its block name.
    pub name: &'a str,
    /// A built-in type in its shortest spelling (`mat2` for `mat2x2`), or the name of the struct or block.
    pub ty: &'a str,
    /// The array dimensions, outermost first.
    pub lengths: &'a [Length],
    /// The first index and the count of its members in the table. A built-in type has none.
    pub members: (usize, usize),
    /// Where the variable lives.
    pub kind: Kind,
    /// False if the variable is declared, or declared this way, only on some drivers. Only its name may then be relied on.
    pub certain: bool,
    /// The file and line of its name, as `file:line`.
    pub place: &'a str,
}

/// Everything that the stages of one program declare.
#[derive(Clone, Copy, Debug)]
pub struct Table<'a> {
    /// The stages' file names, for messages.
    pub origin: &'a str,
    /// Uniforms and blocks, each once, and then the members that they point to.
    pub variables: &'a [Variable<'a>],
    /// How many of `variables` are uniforms and blocks.
    pub uniforms: usize,
    /// False if the source may declare uniforms that are not listed.
    pub complete: bool,
}

impl<'a> Table<'a> {
    /// The uniforms and blocks.
    pub const fn top_level(&self) -> &'a [Variable<'a>] {
        self.variables.split_at(self.uniforms).0
    }

    /// The members of a struct or block.
    pub const fn members(&self, of: &Variable) -> &'a [Variable<'a>] {
        self.variables.split_at(of.members.0).1.split_at(of.members.1).0
    }

    /// Reports that neither the program nor `parent` declares `name`, with the nearest name that it does declare.
    pub const fn report_undeclared(&self, parent: Option<&Variable>, name: &str, report: &mut Report) {
        let scope = match parent {
            Some(parent) => {
                report.say(&["`", parent.ty, "` (", parent.place, ") has no member `", name, "`"]);
                self.members(parent)
            }
            None => {
                report.say(&["`", self.origin, "` declares no uniform `", name, "`"]);
                self.top_level()
            }
        };
        if let Some((nearest, distance)) = Variable::nearest(scope, name) {
            if distance <= name.len().div_ceil(2) {
                report.say(&["; did you mean `", nearest.name, "` (", nearest.place, ")?"]);
                if nearest.is_block() {
                    report.say(&[
                        " To leave out a prefix, put `#[uniform(name = \"",
                        nearest.name,
                        "\")]` on the field",
                    ]);
                }
                return;
            }
            report.say(&["; the nearest name is `", nearest.name, "` (", nearest.place, ")"]);
        }
        report.say(&["; declare it, or remove it", if parent.is_none() { ", or mark it `optional`" } else { "" }]);
    }
}

impl<'a> Variable<'a> {
    /// The index of the variable that a field called `name` feeds.
    ///
    /// A block also answers to its block name, in any case and with any underscores: `light_data` feeds `LightData`.
    pub const fn position(scope: &[Self], name: &str) -> Option<usize> {
        let mut index = 0;
        let mut by_block_name = None;
        while index < scope.len() {
            let variable = &scope[index];
            if equal(variable.name, name) {
                return Some(index);
            }
            if variable.is_block()
                && (equal(variable.ty, name)
                    || by_block_name.is_none() && equal_ignoring_case_and_underscores(variable.ty, name))
            {
                by_block_name = Some(index);
            }
            index += 1;
        }
        by_block_name
    }

    /// Whether this is a uniform block or a storage block.
    pub const fn is_block(&self) -> bool {
        matches!(self.kind, Kind::UniformBlock(_) | Kind::StorageBlock(_))
    }

    /// Whether this is a struct or a block, and not of a built-in type.
    pub const fn has_members(&self) -> bool {
        let (_, count) = self.members;
        count > 0
    }

    /// Whether some field must feed this variable.
    pub const fn needs_field(&self) -> bool {
        self.certain && !matches!(self.kind, Kind::Initialized)
    }

    /// Whether it is of a type that no field can have, such as `double` or `sampler1D`.
    pub const fn is_unsupported(&self) -> bool {
        !self.has_members() && !self.is_block() && !crate::types::is_supported(self.ty)
    }

    /// Reports that no field can have this variable's type.
    pub const fn report_unsupported(&self, report: &mut Report) {
        report.say(&["`", self.name, "` (", self.place, ") has the type `", self.ty, "`, which is not supported"]);
        report.say(&["; use another type"]);
        if !matches!(self.kind, Kind::Member) {
            report.say(&[", or on OpenGL set it yourself, and name it in `#[uniform(external(", self.name, "))]`"]);
        }
    }

    /// Reports that no field feeds this variable.
    pub const fn report_unfed(&self, report: &mut Report) {
        if self.is_unsupported() {
            return self.report_unsupported(report);
        }
        report.say(&["no field feeds `", self.name, "` (", self.place, "); add one"]);
        if !matches!(self.kind, Kind::Member) {
            report.say(&[", or name it in `#[uniform(external(", self.name, "))]` if other code sets it"]);
        }
    }

    /// The variable whose name is closest to `name`, and the edit distance between the two.
    const fn nearest<'s>(scope: &'s [Self], name: &str) -> Option<(&'s Self, usize)> {
        let mut index = 0;
        let mut best = None;
        let mut least_distance = usize::MAX;
        while index < scope.len() {
            let distance = edit_distance(scope[index].name.as_bytes(), name.as_bytes());
            if distance < least_distance {
                best = Some((&scope[index], distance));
                least_distance = distance;
            }
            index += 1;
        }
        best
    }
}

/// `a == b`, which constants cannot write yet.
pub const fn equal(a: &str, b: &str) -> bool {
    let a = a.as_bytes();
    let b = b.as_bytes();
    let mut left = a.len();
    if left != b.len() {
        return false;
    }
    // The comparison starts at the end, since the names of one shader often share a prefix, and each step of constant
    // evaluation is slow.
    while left > 0 && a[left - 1] == b[left - 1] {
        left -= 1;
    }
    left == 0
}

const fn equal_ignoring_case_and_underscores(a: &str, b: &str) -> bool {
    let mut a = a.as_bytes();
    let mut b = b.as_bytes();
    loop {
        match (a, b) {
            ([b'_', rest @ ..], _) => a = rest,
            (_, [b'_', rest @ ..]) => b = rest,
            ([x, a_rest @ ..], [y, b_rest @ ..]) if x.eq_ignore_ascii_case(y) => {
                a = a_rest;
                b = b_rest;
            }
            _ => return a.is_empty() && b.is_empty(),
        }
    }
}

/// Levenshtein distance over the first 48 bytes, ignoring case. No crate offers it as a `const fn`.
pub const fn edit_distance(a: &[u8], b: &[u8]) -> usize {
    const fn min(a: usize, b: usize) -> usize {
        if a < b { a } else { b }
    }
    const LONGEST: usize = 48;
    let rows = min(a.len(), LONGEST);
    let columns = min(b.len(), LONGEST);
    // Only one row of the usual table is kept.
    let mut costs = [0; LONGEST + 1];
    let mut row = 0;
    while row <= rows {
        let mut diagonal = costs[0];
        let mut column = 1;
        costs[0] = row;
        while column <= columns {
            let above = costs[column];
            costs[column] = if row == 0 {
                column
            } else {
                let replace = diagonal + !a[row - 1].eq_ignore_ascii_case(&b[column - 1]) as usize;
                min(replace, min(above, costs[column - 1]) + 1)
            };
            diagonal = above;
            column += 1;
        }
        row += 1;
    }
    costs[columns]
}
