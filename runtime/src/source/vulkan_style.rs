//! Lets GLSL that was written for Vulkan run as it is, on every backend.
//!
//! The library chooses every binding itself, so `set`, its `binding` and `push_constant` are taken out. A block then needs
//! the packing that Vulkan implies, which OpenGL does not.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use uniform_glsl::{Draft, Variable};

/// Rewrites one stage. `external` names the uniforms and blocks that other code sets.
pub(crate) fn accept_vulkan_style(stage: &mut Draft, external: &[&str]) {
    let mut replacements = HashMap::new();
    let to_pack = blocks_to_pack(stage, external);
    let tokens: Vec<&str> = stage.code().map(|token| token.text()).collect();
    let is_added: Vec<bool> = stage.code().map(|token| token.is_added()).collect();
    let mut index = 0;
    while index < tokens.len() {
        match tokens[index] {
            "gl_VertexIndex" => _ = replacements.insert(index, "gl_VertexID".to_owned()),
            "gl_InstanceIndex" => _ = replacements.insert(index, "gl_InstanceID".to_owned()),
            "layout" => {
                let declaration = Declaration::read(&tokens, index);
                declaration.rewrite(&tokens, &is_added, &to_pack, &mut replacements);
                index = declaration.end;
            }
            _ => {}
        }
        index += 1;
    }
    if !replacements.is_empty() {
        // One macro may spell the layouts of several declarations, which need different changes.
        stage.expand_macros();
        stage.rewrite_code(|token| replacements.remove(&token.index()));
    }
}

/// The block names of the blocks whose packing must be written out.
///
/// An external block is left as OpenGL would pack it, since the host may have asked another program for its offsets.
fn blocks_to_pack(stage: &Draft, external: &[&str]) -> HashSet<String> {
    let mut names: HashSet<_> = stage.implicitly_packed.iter().cloned().collect();
    stage.interface.with_table(|table| {
        for index in external.iter().filter_map(|name| Variable::position(table.top_level(), name)) {
            names.remove(table.top_level()[index].ty);
        }
    });
    names
}

/// The start of a declaration that has a layout, as indices of tokens.
struct Declaration {
    /// Each `layout(..)`.
    layouts: Vec<Range<usize>>,
    /// Each item between their brackets and commas.
    items: Vec<Range<usize>>,
    /// Whether it has the qualifier `buffer`.
    is_storage: bool,
    /// The token that ends the qualifiers and names, which for a block is its opening brace.
    end: usize,
}

impl Declaration {
    /// Reads from the `layout` at `start` on.
    fn read(tokens: &[&str], start: usize) -> Self {
        let mut declaration = Self { layouts: Vec::new(), items: Vec::new(), is_storage: false, end: start };
        loop {
            match tokens[declaration.end..] {
                [] | ["{" | ";" | "=", ..] => return declaration,
                ["layout", "(", ..] => declaration.read_layout(tokens),
                [word, ..] => {
                    declaration.is_storage |= word == "buffer";
                    declaration.end += 1;
                }
            }
        }
    }

    fn read_layout(&mut self, tokens: &[&str]) {
        let start = self.end;
        self.end += 2;
        let mut item_start = self.end;
        let mut open_brackets = 1;
        while open_brackets > 0 && self.end < tokens.len() {
            match tokens[self.end] {
                "(" => open_brackets += 1,
                ")" => open_brackets -= 1,
                _ => {}
            }
            if open_brackets == 0 || (open_brackets == 1 && tokens[self.end] == ",") {
                self.items.push(item_start..self.end);
                item_start = self.end + 1;
            }
            self.end += 1;
        }
        self.layouts.push(start..self.end);
    }

    /// Puts one layout, of the items that OpenGL should see, in the place of the declaration's own.
    fn rewrite(
        &self,
        tokens: &[&str],
        is_added: &[bool],
        to_pack: &HashSet<String>,
        replacements: &mut HashMap<usize, String>,
    ) {
        let is_one_of = |item: &Range<usize>, names: &[&str]| {
            names.iter().any(|name| tokens[item.start].eq_ignore_ascii_case(name))
        };
        let is_for_vulkan = self.items.iter().any(|item| is_one_of(item, &["set", "push_constant"]));
        let needs_packing = tokens.get(self.end) == Some(&"{") && to_pack.contains(tokens[self.end - 1]);
        if self.items.is_empty() || !(is_for_vulkan || needs_packing) {
            return;
        }

        // The reader gives a storage block, and an image of GLSL ES, a binding of its own choice, which must stay.
        let is_dropped = |item: &Range<usize>| {
            is_one_of(item, &["set", "push_constant"]) || (is_one_of(item, &["binding"]) && !is_added[item.start])
        };
        let kept = self.items.iter().filter(|item| !(is_for_vulkan && is_dropped(item)));
        let mut kept: Vec<String> = kept.map(|item| tokens[item.clone()].join(" ")).collect();
        if needs_packing {
            kept.insert(0, if self.is_storage { "std430" } else { "std140" }.to_owned());
        }

        replacements.extend(self.layouts.iter().cloned().flatten().map(|index| (index, String::new())));
        if !kept.is_empty() {
            replacements.insert(self.layouts[0].start, format!("layout({})", kept.join(", ")));
        }
    }
}
