//! The words that come before a declaration's type.

use crate::table::Packing;
use crate::token::Token;
use crate::tree::Cursor;

/// The part of `layout(..)` that a block or a member inherits.
#[derive(Clone, Copy, Default)]
pub struct Layout {
    pub packing: Option<Packing>,
    pub row_major: Option<bool>,
}

impl Layout {
    pub fn or(self, inherited: Self) -> Self {
        Self { packing: self.packing.or(inherited.packing), row_major: self.row_major.or(inherited.row_major) }
    }
}

#[derive(Default)]
pub struct Qualifiers<'a, 't> {
    /// The `uniform` or `buffer` keyword.
    pub storage: Option<Token<'a>>,
    /// `const`, and no specialisation constant.
    pub constant: bool,
    /// `in`, or `varying`, which is that in a fragment stage.
    pub input: bool,
    pub out: bool,
    /// The words that say how a varying is interpolated, and `invariant`.
    pub interpolation: Vec<&'a str>,
    pub location: Option<Cursor<'a, 't>>,
    pub component: Option<Cursor<'a, 't>>,
    pub push_constant: bool,
    pub layout: Layout,
    /// `offset` or `align`.
    pub explicit: bool,
    pub binding: Option<Cursor<'a, 't>>,
}

impl<'a, 't> Qualifiers<'a, 't> {
    /// Newer keywords such as `buffer` and `sample` may name a struct in older versions, which `is_struct` tells.
    pub fn read(cursor: &mut Cursor<'a, 't>, is_struct: impl Fn(&str) -> bool) -> Self {
        let (mut found, mut subroutine, mut specialised) = (Self::default(), false, false);
        loop {
            match cursor.peek() {
                word if is_struct(word) => break,
                "layout" => {
                    cursor.skip();
                    for mut item in cursor.group("(").into_iter().flat_map(Cursor::items) {
                        let name = item.word().map_or("", |name| name.text).to_ascii_lowercase();
                        match name.as_str() {
                            "std140" => found.layout.packing = Some(Packing::Std140),
                            "std430" => found.layout.packing = Some(Packing::Std430),
                            "shared" | "packed" | "scalar" => found.layout.packing = Some(Packing::Driver),
                            "row_major" | "column_major" => found.layout.row_major = Some(name == "row_major"),
                            "offset" | "align" => found.explicit = true,
                            "binding" if item.eat("=") => found.binding = Some(item),
                            "location" if item.eat("=") => found.location = Some(item),
                            "component" if item.eat("=") => found.component = Some(item),
                            "push_constant" => found.push_constant = true,
                            "constant_id" => specialised = true,
                            _ => {}
                        }
                    }
                    continue;
                }
                "subroutine" => {
                    cursor.skip();
                    cursor.group("(");
                    subroutine = true;
                    continue;
                }
                "uniform" | "buffer" => found.storage = cursor.tokens.first().copied(),
                "out" => found.out = true,
                "const" => found.constant = true,
                "in" | "varying" => found.input = true,
                word @ ("flat" | "smooth" | "noperspective" | "centroid" | "sample" | "invariant") => {
                    found.interpolation.push(word)
                }
                "highp" | "mediump" | "lowp" | "precision" | "attribute" | "shared" | "patch" | "precise" => {}
                "coherent" | "volatile" | "restrict" | "readonly" | "writeonly" | "inout" => {}
                _ => break,
            }
            cursor.skip();
        }
        // A subroutine uniform is set through another API, and is no uniform to the driver either.
        Self { storage: found.storage.filter(|_| !subroutine), constant: found.constant && !specialised, ..found }
    }
}
