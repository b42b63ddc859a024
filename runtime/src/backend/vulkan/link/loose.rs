//! The places of the loose uniforms: in the block that goes to the ring, or among the push constants.

use std::collections::HashSet;

use ash::vk;

use super::{Linker, limit};
use crate::{
    backend::{
        ActiveUniform,
        vulkan::{
            compile::{
                spirv::{Leaf, Loose},
                untranslate,
            },
            program::{Home, UNIFORMS},
            words::{Place, Words},
        },
    },
    uniform::{Type, push::PUSH_LIMIT},
};

impl Linker<'_> {
    /// Packs the loose uniforms that any stage reads. The pushed ones keep the struct's order, whose size was checked.
    pub(super) fn lay_out(&mut self, stages: &[Vec<Loose>], pushed: &[&str]) -> Result<(), String> {
        if let Some(Loose { name, .. }) = stages.iter().flatten().find(|root| root.is_overrun) {
            return Err(format!("the stages disagree on the length of `{}`; write it in both", untranslate(name)));
        }
        // Push constants may be indexed only with what is the same in all invocations, and AMD's drivers rely on that.
        let indexed: HashSet<_> =
            stages.iter().flatten().filter(|it| it.has_variable_index).map(|it| &it.name).collect();
        let rank = |root: &Loose| {
            pushed.iter().position(|name| *name == untranslate(&root.name)).filter(|_| !indexed.contains(&root.name))
        };
        let mut roots: Vec<_> = stages.iter().flatten().map(|root| (rank(root), root)).collect();
        roots.sort_by_key(|&(rank, root)| (rank, std::cmp::Reverse(root.alignment)));
        let mut ends = [0usize; 2];
        for (rank, root) in roots {
            self.roots.entry(root.name.clone()).or_insert_with(|| {
                let end = &mut ends[usize::from(rank.is_some())];
                let offset = end.checked_next_multiple_of(root.alignment).unwrap_or(*end);
                *end = offset.saturating_add(root.size);
                (rank.is_some(), offset)
            });
        }
        limit(
            "the size in bytes of the uniform components",
            ends[0],
            self.capabilities.device.max_uniform_buffer_range,
        )?;
        limit("the size in bytes of the push constants", ends[1], PUSH_LIMIT as u32)?;
        (self.program.loose, self.program.pushed) = (Words::zeros(ends[0].next_multiple_of(16)), Words::zeros(ends[1]));
        if ends[0] > 0 {
            self.program.sets[UNIFORMS].add(vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC, 1);
        }
        Ok(())
    }

    pub(super) fn list(
        &mut self,
        root: &Loose,
        leaves: impl Iterator<Item = Leaf>,
        mut initializer: &[u32],
    ) -> Result<(), String> {
        let (is_pushed, start) = self.roots[&root.name];
        for Leaf { name, offset, numeric, length } in leaves {
            if numeric.is_none() && !initializer.is_empty() {
                return Err(format!(
                    "`{}` is of a type that no field can have, even with an initializer",
                    untranslate(&name)
                ));
            }
            self.linked.uniforms.push(ActiveUniform {
                name: untranslate(&name),
                ty: numeric.map(Type::Numeric),
                length,
            });
            let (columns, rows) = numeric.map_or((0, 1), |numeric| (numeric.columns.into(), numeric.rows.into()));
            let words = if is_pushed { &self.program.pushed } else { &self.program.loose };
            let (place, length) = (Place(words.clone(), (start + offset) / 4), length.unwrap_or(1));
            self.program.homes.push(Home::Numbers { place, columns, rows, length });
            if let Some(words) = initializer.split_off(..columns * rows * length) {
                self.program.store(self.program.homes.len() - 1, 0, words);
            }
        }
        Ok(())
    }
}
