//! The places of the loose uniforms: in the block that is copied to the ring, or among the push constants.

use std::{
    cmp::Reverse,
    collections::{HashSet, hash_map::Entry},
};

use ash::vk;
use rspirv::spirv::{StorageClass, Word};

use super::{Linker, check_limit};
use crate::{
    backend::{
        ActiveUniform,
        vulkan::{
            compile::{
                Module,
                spirv::{Interface, Leaf, LooseUniform, PlacedUniform},
            },
            program::{UNIFORMS, UniformStorage},
            staging::{StagedUniform, StagingBlock},
        },
    },
    uniform::{Type, push::PUSH_LIMIT},
};

/// Where one loose uniform lies.
pub(super) struct LoosePlace {
    /// Whether it is among the push constants, and not in the uniform block.
    is_pushed: bool,
    /// The byte at which it starts.
    offset: usize,
    /// Whether an earlier stage has added it to the program's uniforms.
    is_listed: bool,
}

impl Linker<'_> {
    /// Gives a place to each loose uniform that any stage reads. `pushed` names those that should be push constants.
    pub(super) fn lay_out_loose_uniforms(
        &mut self,
        stages: &[Vec<LooseUniform>],
        pushed: &[&str],
    ) -> Result<(), String> {
        let uniforms = || stages.iter().flatten();
        if let Some(LooseUniform { name, .. }) = uniforms().find(|uniform| uniform.is_read_past_end) {
            return Err(format!("the stages disagree on the length of `{name}`; write it in both"));
        }
        // Push constants may be indexed only with what is the same in all invocations, and AMD's drivers rely on that.
        let indexed: HashSet<_> =
            uniforms().filter(|uniform| uniform.has_variable_index).map(|uniform| &uniform.name).collect();
        let push_position = |uniform: &LooseUniform| {
            pushed.iter().position(|&name| name == uniform.name).filter(|_| !indexed.contains(&uniform.name))
        };
        // Push constants keep the struct's order, in which their size was checked. The others go by falling alignment,
        // which leaves the least padding.
        let mut ordered: Vec<_> = uniforms().collect();
        ordered.sort_by_cached_key(|uniform| (push_position(uniform), Reverse(uniform.alignment)));

        let mut block_size = 0usize;
        let mut pushed_size = 0usize;
        for uniform in ordered {
            let Entry::Vacant(entry) = self.loose_places.entry(uniform.name.clone()) else { continue };
            let is_pushed = push_position(uniform).is_some();
            let end = if is_pushed { &mut pushed_size } else { &mut block_size };
            let offset = end.checked_next_multiple_of(uniform.alignment).unwrap_or(*end);
            *end = offset.saturating_add(uniform.size);
            entry.insert(LoosePlace { is_pushed, offset, is_listed: false });
        }

        let most_bytes = self.capabilities.device.max_uniform_buffer_range;
        check_limit("the size in bytes of the uniform components", block_size, most_bytes)?;
        check_limit("the size in bytes of the push constants", pushed_size, PUSH_LIMIT as u32)?;
        self.program.loose = StagingBlock::zeroed(block_size.next_multiple_of(16));
        self.program.pushed = StagingBlock::zeroed(pushed_size);
        if block_size > 0 {
            self.program.sets[UNIFORMS].add(vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC, 1);
        }
        Ok(())
    }

    /// Adds the leaves of a loose uniform to the program's uniforms, unless an earlier stage has done so.
    ///
    /// `initializer` holds the words of all leaves, one after another. It is empty if the uniform has none.
    pub(super) fn list_loose_uniform(
        &mut self,
        uniform: &LooseUniform,
        interface: &Interface,
        mut initializer: &[u32],
    ) -> Result<(), String> {
        let Some(place) = self.loose_places.get_mut(&uniform.name).filter(|place| !place.is_listed) else {
            return Ok(());
        };
        place.is_listed = true;
        let block = if place.is_pushed { self.program.pushed.clone() } else { self.program.loose.clone() };
        for Leaf { name, offset, numeric, length } in interface.leaves(uniform) {
            if numeric.is_none() && !initializer.is_empty() {
                return Err(format!(
                    "`{name}` is of a type that no field can have: it is not supported, even with an initializer"
                ));
            }
            self.linked.uniforms.push(ActiveUniform { name, ty: numeric.map(Type::Numeric), length });
            // A leaf of a type that no field can have is never written, and so gets no columns.
            let columns = numeric.map_or(0, |numeric| numeric.columns.into());
            let rows = numeric.map_or(1, |numeric| numeric.rows.into());
            let length = length.unwrap_or(1);
            let staged = StagedUniform::new(&block, (place.offset + offset) / 4, rows);
            self.program.storage.push(UniformStorage::Numbers { staged, columns, length });
            if let Some(words) = initializer.split_off(..columns * rows * length) {
                self.program.store(self.program.storage.len() - 1, 0, words);
            }
        }
        Ok(())
    }

    /// Makes a stage read its loose uniforms from their places, and returns the variable of its uniform block, if it has one.
    pub(super) fn move_loose_uniforms(&self, module: &mut Module, uniforms: &[LooseUniform]) -> Option<Word> {
        let members = |is_pushed| {
            let mut members = Vec::new();
            for uniform in uniforms {
                let place = &self.loose_places[&uniform.name];
                if place.is_pushed == is_pushed {
                    members.push(PlacedUniform { uniform, offset: place.offset });
                }
            }
            members.sort_by_key(|member| member.offset);
            members
        };
        module.move_to_new_block(&members(true), StorageClass::PushConstant);
        module.move_to_new_block(&members(false), StorageClass::Uniform)
    }
}
