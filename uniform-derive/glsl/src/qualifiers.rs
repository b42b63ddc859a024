//! Reads the qualifiers that come before a declaration's type.

use crate::cursor::Cursor;
use crate::table::Packing;
use crate::token::Token;

/// The part of `layout(..)` that a block inherits from the defaults, and a member from its block.
#[derive(Clone, Copy, Default)]
pub struct InheritedLayout {
    pub packing: Option<Packing>,
    pub row_major: Option<bool>,
}

impl InheritedLayout {
    /// This layout, with whatever it leaves open taken from `outer`.
    pub fn or(self, outer: Self) -> Self {
        Self { packing: self.packing.or(outer.packing), row_major: self.row_major.or(outer.row_major) }
    }
}

#[derive(Default)]
pub struct Qualifiers<'a, 't> {
    /// The `uniform` or `buffer` keyword.
    pub storage: Option<Token<'a>>,
    /// Whether the variable is `const`, and is no specialisation constant.
    pub is_constant: bool,
    /// Whether the variable is `in`, or `varying`, which means the same in a fragment stage.
    pub is_input: bool,
    /// Whether the variable is `in` or `attribute`, which mean the same in a vertex stage.
    pub is_attribute: bool,
    pub is_output: bool,
    pub is_inout: bool,
    /// The words that say how a varying is interpolated, and `invariant`.
    pub interpolation: Vec<&'a str>,
    /// The expression after `location =`. The next two fields are alike.
    pub location: Option<Cursor<'a, 't>>,
    pub component: Option<Cursor<'a, 't>>,
    pub binding: Option<Cursor<'a, 't>>,
    /// Whether the layout has `set` or `push_constant`, which only GLSL for Vulkan has.
    is_for_vulkan: bool,
    /// The items of the layout that have no value, such as `triangles`, in lower case.
    pub layout_words: Vec<String>,
    /// Whether a block that states no packing has Vulkan's default: std140, or std430 for a storage block.
    pub implies_standard_packing: bool,
    pub layout: InheritedLayout,
    pub has_offset_or_align: bool,
    pub is_read_only: bool,
    has_constant_id: bool,
}

impl<'a, 't> Qualifiers<'a, 't> {
    /// Reads up to the type. A newer keyword such as `buffer` or `sample` may name a struct in an older version, and
    /// `is_struct` tells whether a word does.
    pub fn read(cursor: &mut Cursor<'a, 't>, is_struct: impl Fn(&str) -> bool) -> Self {
        let mut found = Self::default();
        let mut is_subroutine = false;
        loop {
            match cursor.peek() {
                word if is_struct(word) => break,
                "layout" => {
                    cursor.skip();
                    for item in cursor.group("(").into_iter().flat_map(Cursor::items) {
                        found.read_layout_item(item);
                    }
                    continue;
                }
                "subroutine" => {
                    cursor.skip();
                    cursor.group("(");
                    is_subroutine = true;
                    continue;
                }
                "uniform" | "buffer" => found.storage = cursor.tokens.first().copied(),
                "out" => found.is_output = true,
                "inout" => found.is_inout = true,
                "const" => found.is_constant = true,
                "in" => {
                    found.is_input = true;
                    found.is_attribute = true;
                }
                "varying" => found.is_input = true,
                "attribute" => found.is_attribute = true,
                word @ ("flat" | "smooth" | "noperspective" | "centroid" | "sample" | "invariant") => {
                    found.interpolation.push(word)
                }
                "highp" | "mediump" | "lowp" | "precision" | "shared" | "patch" | "precise" => {}
                "coherent" | "volatile" | "restrict" | "writeonly" => {}
                "readonly" => found.is_read_only = true,
                _ => break,
            }
            cursor.skip();
        }
        if is_subroutine {
            // A subroutine uniform is set through another API, and the driver does not list it as a uniform either.
            found.storage = None;
        }
        found.is_constant &= !found.has_constant_id;
        found.implies_standard_packing = found.is_for_vulkan || found.binding.is_some();
        if found.is_for_vulkan {
            // Such a binding counts within its set, and so means nothing once the sets are gone.
            found.binding = None;
        }
        found
    }

    /// Reads one of the items between the commas of `layout(..)`.
    fn read_layout_item(&mut self, mut item: Cursor<'a, 't>) {
        let name = item.word().map_or("", |name| name.text).to_ascii_lowercase();
        let value = if item.eat("=") { Some(item) } else { None };
        match name.as_str() {
            "std140" => self.layout.packing = Some(Packing::Std140),
            "std430" => self.layout.packing = Some(Packing::Std430),
            "shared" | "packed" | "scalar" => self.layout.packing = Some(Packing::Driver),
            "row_major" | "column_major" => self.layout.row_major = Some(name == "row_major"),
            "offset" | "align" => self.has_offset_or_align = true,
            "binding" => self.binding = value.or(self.binding),
            "location" => self.location = value.or(self.location),
            "component" => self.component = value.or(self.component),
            "set" | "push_constant" => self.is_for_vulkan = true,
            "constant_id" => self.has_constant_id = true,
            _ if value.is_none() => self.layout_words.push(name),
            _ => {}
        }
    }
}
