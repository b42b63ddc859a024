//! Gives storage blocks their bindings. GLSL ES has no call that could set them after the link.

use std::collections::HashMap;

use crate::error::Error;
use crate::scan::StorageBlock;
use crate::table::Length;

/// The name and the first binding of each block that has a known one, in the order of their declarations.
pub fn assign<'a>(blocks: &[&StorageBlock<'a>]) -> Result<Vec<(&'a str, u32)>, Error> {
    // A block's declarations in all stages, with one that states a binding first.
    let (mut groups, mut indices) = (Vec::<Vec<&StorageBlock>>::new(), HashMap::new());
    for block in blocks {
        let index = *indices.entry(block.name.text).or_insert(groups.len());
        groups.resize_with(groups.len().max(index + 1), Vec::new);
        groups[index].push(block);
    }
    groups.iter_mut().for_each(|group| group.sort_by_key(|block| block.binding.is_none()));

    let mut taken: Vec<_> = (groups.iter().map(|group| group[0]))
        .filter_map(|block| {
            block.binding?.map(|first| (first, first.saturating_add(count(block).unwrap_or(1)), block.name))
        })
        .collect();
    taken.sort_by_key(|(first, ..)| *first);
    for ((_, end, earlier), (first, _, later)) in taken.iter().zip(taken.iter().skip(1)) {
        if first < end {
            let (name, other, place) = (later.text, earlier.text, earlier.place);
            let fault = format!("the storage blocks `{name}` and `{other}` ({place}) share binding {first}");
            return Err(later.place.error(format!("{fault}; change or remove one `binding`")));
        }
    }

    let (mut free, mut taken) = (0u32, taken.iter().peekable());
    let mut next_free = |count: u32| {
        while let Some((_, end, _)) = taken.next_if(|(first, ..)| *first < free.saturating_add(count)) {
            free = *end;
        }
        let first = free;
        free = first.checked_add(count)?;
        Some(first)
    };
    let bound = groups.iter().filter_map(|group| {
        let writable = group.iter().all(|block| block.keyword.row.is_some());
        let binding = group[0].binding.unwrap_or_else(|| count(group[0]).filter(|_| writable).and_then(&mut next_free));
        Some((group[0].name.text, binding?))
    });
    Ok(bound.collect())
}

/// How many bindings a block takes: one for each element of an array.
fn count(block: &StorageBlock) -> Option<u32> {
    block.lengths.iter().try_fold(1u32, |count, length| match *length {
        Length::Known(length) => count.checked_mul(length.try_into().ok()?),
        Length::Unsized | Length::Unknown => None,
    })
}
