//! Gives storage blocks and images their bindings in the text. GLSL ES has no call that could set them after the link.

use std::collections::HashMap;
use std::ops::Range;

use crate::draft::Edit;
use crate::error::Error;
use crate::program::StageReading;
use crate::table::Length;
use crate::token::Token;

/// One stage's declaration of a storage block or an image. The rest of this file calls both a block.
pub struct Bindable<'a> {
    /// The block name, by which the stages share the block.
    pub name: Token<'a>,
    /// The `buffer` or `uniform` keyword, before which a binding can be written.
    pub keyword: Token<'a>,
    pub binding: Stated,
    /// The dimensions of an array of blocks.
    pub lengths: Vec<Length>,
}

/// What a block's `layout(..)` says about its binding.
#[derive(Clone, Copy, PartialEq)]
pub enum Stated {
    Nothing,
    Number(u32),
    /// An expression that only a compiler can evaluate.
    Unknown,
}

impl Bindable<'_> {
    /// How many bindings the block takes, which is one for each element of an array.
    fn binding_count(&self) -> Option<u32> {
        self.lengths.iter().try_fold(1u32, |count, length| match *length {
            Length::Known(length) => count.checked_mul(length.try_into().ok()?),
            Length::Unsized | Length::Unknown => None,
        })
    }
}

/// A storage block of the whole program.
struct SharedBlock<'a, 'b> {
    /// The first declaration that states a binding, or else the first of all.
    declaration: &'b Bindable<'a>,
    /// Whether a binding can be written before every declaration. It cannot where a macro makes the `buffer` keyword.
    is_editable: bool,
}

/// Bindings that the source has given to a block.
struct Reserved<'a> {
    bindings: Range<u32>,
    block_name: Token<'a>,
}

/// The name and the first binding of each block that states a number or can be given one, in the order of declaration.
///
/// `what` names the declarations in an error.
pub fn assign<'a: 'b, 'b>(
    declarations: impl Iterator<Item = &'b Bindable<'a>>,
    what: &str,
) -> Result<Vec<(&'a str, u32)>, Error> {
    let blocks = merge_stages(declarations);
    let reserved = reserved_bindings(&blocks, what)?;
    let mut reserved = reserved.iter().peekable();
    let mut next_free = 0u32;
    let mut assigned = Vec::new();
    for SharedBlock { declaration, is_editable } in blocks {
        match (declaration.binding, declaration.binding_count()) {
            (Stated::Number(first), _) => assigned.push((declaration.name.text, first)),
            (Stated::Nothing, Some(count)) if is_editable => {
                while let Some(in_the_way) =
                    reserved.next_if(|next| next.bindings.start < next_free.saturating_add(count))
                {
                    next_free = in_the_way.bindings.end;
                }
                if let Some(end) = next_free.checked_add(count) {
                    assigned.push((declaration.name.text, next_free));
                    next_free = end;
                }
            }
            _ => {}
        }
    }
    Ok(assigned)
}

/// Writes `layout(binding = ..)` before each of a stage's `declarations` that states no binding, and has been assigned one.
pub fn edits<'a: 'b, 'b>(
    stage: &StageReading,
    declarations: impl Iterator<Item = &'b Bindable<'a>>,
    bindings: &HashMap<&str, u32>,
) -> Vec<Edit> {
    let mut unbound: Vec<_> = declarations.filter(|declaration| declaration.binding == Stated::Nothing).collect();
    // The images of one statement share a keyword, and so a binding. That is found out, and refused, after the link.
    unbound.dedup_by_key(|declaration| declaration.keyword.text.as_ptr());
    let edit = |Bindable { name, keyword, .. }: &Bindable| {
        let text = format!("layout(binding = {}) {}", bindings.get(name.text)?, keyword.text);
        Edit::of_tokens(stage, keyword, keyword, text)
    };
    unbound.into_iter().filter_map(edit).collect()
}

fn merge_stages<'a, 'b>(declarations: impl Iterator<Item = &'b Bindable<'a>>) -> Vec<SharedBlock<'a, 'b>> {
    let mut blocks = Vec::new();
    let mut indices = HashMap::new();
    for declaration in declarations {
        let index = *indices.entry(declaration.name.text).or_insert(blocks.len());
        if index == blocks.len() {
            blocks.push(SharedBlock { declaration, is_editable: true });
        }
        let block = &mut blocks[index];
        block.is_editable &= !declaration.keyword.is_from_macro;
        if block.declaration.binding == Stated::Nothing && declaration.binding != Stated::Nothing {
            block.declaration = declaration;
        }
    }
    blocks
}

/// The bindings that the source states, in rising order. It is an error if two blocks share one.
fn reserved_bindings<'a>(blocks: &[SharedBlock<'a, '_>], what: &str) -> Result<Vec<Reserved<'a>>, Error> {
    let mut reserved = Vec::new();
    for SharedBlock { declaration, .. } in blocks {
        if let Stated::Number(first) = declaration.binding {
            let end = first.saturating_add(declaration.binding_count().unwrap_or(1));
            reserved.push(Reserved { bindings: first..end, block_name: declaration.name });
        }
    }
    reserved.sort_by_key(|block| block.bindings.start);
    for (earlier, later) in reserved.iter().zip(reserved.iter().skip(1)) {
        if later.bindings.start < earlier.bindings.end {
            return Err(later.block_name.place.error(format!(
                "the {what} `{}` and `{}` ({}) share binding {}; change or remove one `binding`",
                later.block_name.text, earlier.block_name.text, earlier.block_name.place, later.bindings.start
            )));
        }
    }
    Ok(reserved)
}
