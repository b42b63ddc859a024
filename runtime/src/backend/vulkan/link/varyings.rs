//! What goes into a program, between its stages, and out of it.

use std::collections::HashSet;

use super::{Linker, limit};
use crate::{
    backend::vulkan::compile::{
        spirv::{Module, Varying, storage},
        untranslate,
    },
    source::Stage,
};

impl Linker<'_> {
    /// Notes the attributes and the outputs, and leaves between the stages only what both have.
    pub(super) fn connect(&mut self, modules: &mut [(Stage, Module)]) -> Result<(), String> {
        let limits = &self.capabilities.device;
        let [(_, vertex), (_, fragment)] = modules else {
            let (module, most) = (&modules[0].1, limits.max_compute_work_group_invocations);
            limit("the number of invocations in a work group", module.invocations(), most)?;
            return limit(
                "the size in bytes of the shared variables",
                module.interface().shared_bytes(),
                limits.max_compute_shared_memory_size,
            );
        };
        vertex.drop_member_locations();
        fragment.drop_member_locations();
        let varyings = |module: &Module| {
            let interface = module.interface();
            let as_written = |varying: Varying| Varying { name: untranslate(&varying.name), ..varying };
            [storage::INPUT, storage::OUTPUT]
                .map(|class| interface.varyings(class).into_iter().map(as_written).collect::<Vec<_>>())
        };
        let ([attributes, written], [read, outputs]) = (varyings(vertex), varyings(fragment));
        let end = |varyings: &[Varying]| varyings.iter().map(|it| it.locations.end as usize).max().unwrap_or(0);
        // The position and the point's size take room too.
        let between = limits.max_vertex_output_components.min(limits.max_fragment_input_components) / 4 - 2;
        limit("the number of locations of vertex attributes", end(&attributes), limits.max_vertex_input_attributes)?;
        limit("the number of locations between the stages", end(&written).max(end(&read)), between)?;
        limit("the number of locations of outputs", end(&outputs), limits.max_fragment_output_attachments)?;

        let unpaired = |own: &[Varying], other: &[Varying]| {
            let is_paired = |it: &Varying| {
                other.iter().any(|twin| (twin.locations.start, twin.component) == (it.locations.start, it.component))
            };
            own.iter().filter(|it| !is_paired(it)).map(|it| it.id).collect::<Vec<_>>()
        };
        let unwritten: HashSet<_> = unpaired(&read, &written).into_iter().collect();
        if let Some(Varying { name, .. }) = read.iter().find(|it| it.is_used && unwritten.contains(&it.id)) {
            return Err(format!("the vertex stage has no output that matches the input `{name}`"));
        }
        let (attributes, unread): (Vec<_>, Vec<_>) = attributes.into_iter().partition(|attribute| attribute.is_used);
        vertex.disconnect(unpaired(&written, &read).into_iter().chain(unread.iter().map(|it| it.id)).collect());
        fragment.disconnect(unwritten);
        self.linked.attribute = attributes.first().map(|attribute| attribute.name.clone());
        (self.program.attributes, self.program.outputs) = (attributes, outputs);
        Ok(())
    }
}
