//! Mends the locations that glslang has chosen.
//!
//! glslang pairs the variables of two stages well. But for one that states its location, it reserves one location for a
//! whole matrix, and one for each vertex of a primitive. So the others may overlap it, or lie past the device's limit.

use std::{collections::BTreeMap, ops::Range};

use crate::backend::vulkan::compile::Varying;

/// Moves each attribute that starts inside another to the first room that is free.
///
/// An attribute that states its location never does, since glslang refuses two of those that overlap. It therefore keeps
/// the location that a host's own vertex buffers rely on.
pub(super) fn separate_attributes(attributes: &mut [Varying]) {
    let taken: Vec<_> = attributes.iter().map(|attribute| attribute.locations.clone()).collect();
    let starts_inside_another = |attribute: &Varying| {
        let start = attribute.locations.start;
        attribute.component == 0 && taken.iter().any(|other| other.start < start && start < other.end)
    };
    let (misplaced, placed): (Vec<_>, Vec<_>) =
        attributes.iter_mut().partition(|attribute| starts_inside_another(attribute));
    let mut taken: Vec<_> = placed.iter().map(|attribute| attribute.locations.clone()).collect();
    for attribute in misplaced {
        let mut room = moved(&attribute.locations, 0);
        while let Some(in_the_way) = taken.iter().find(|other| other.start < room.end && room.start < other.end) {
            room = moved(&attribute.locations, in_the_way.end);
        }
        attribute.locations = room.clone();
        taken.push(room);
    }
}

/// Puts the variables between two stages one after another from location 0. Those that started together still do.
pub(super) fn pack_varyings(outputs: &mut [Varying], inputs: &mut [Varying]) {
    let mut by_old_start: BTreeMap<u32, Vec<&mut Varying>> = BTreeMap::new();
    for varying in outputs.iter_mut().chain(inputs) {
        by_old_start.entry(varying.locations.start).or_default().push(varying);
    }
    let mut first_free = 0;
    for together in by_old_start.into_values() {
        let start = first_free;
        for varying in together {
            varying.locations = moved(&varying.locations, start);
            first_free = first_free.max(varying.locations.end);
        }
    }
}

/// One more than the greatest location that is taken.
pub(super) fn location_count(varyings: &[Varying]) -> usize {
    varyings.iter().map(|varying| varying.locations.end as usize).max().unwrap_or(0)
}

fn moved(locations: &Range<u32>, start: u32) -> Range<u32> {
    start..start.saturating_add(locations.end - locations.start)
}
