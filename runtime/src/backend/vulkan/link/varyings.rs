//! What goes into a program, passes between its stages, and comes out of it.

use std::collections::HashSet;

use rspirv::spirv::StorageClass;

use super::{Linker, check_limit};
use crate::{
    backend::{
        ActiveAttribute,
        vulkan::compile::{Module, Varying},
    },
    source::Stage,
};

/// `gl_Position` and `gl_PointSize` each take the room of one location.
const BUILT_IN_LOCATIONS: u32 = 2;

impl Linker<'_> {
    /// Notes the program's attributes and outputs, and leaves between each two stages only what both have.
    ///
    /// The modules are in the order of the pipeline.
    pub(super) fn connect_stages(&mut self, modules: &mut [(Stage, Module)]) -> Result<(), String> {
        for (stage, module) in modules.iter_mut() {
            module.drop_member_locations();
            match stage {
                Stage::Vertex => self.note_attributes(module)?,
                Stage::Fragment => self.note_outputs(module)?,
                Stage::Compute => self.check_work_group(module)?,
                // Any other stage has only neighbours to connect to.
                _ => {}
            }
        }
        for later in 1..modules.len() {
            let (earlier_stages, later_stages) = modules.split_at_mut(later);
            let (writing_stage, writer) = &mut earlier_stages[later - 1];
            let (_, reader) = &mut later_stages[0];
            self.connect(*writing_stage, writer, reader)?;
        }
        Ok(())
    }

    fn note_attributes(&mut self, vertex: &mut Module) -> Result<(), String> {
        let attributes = vertex.interface().varyings(StorageClass::Input);
        let limit = self.capabilities.device.max_vertex_input_attributes;
        check_limit("the number of locations of vertex attributes", location_count(&attributes), limit)?;
        // Vulkan would want a buffer even for an attribute that is never read.
        let (read, unread): (Vec<_>, Vec<_>) = attributes.into_iter().partition(|attribute| attribute.is_used);
        vertex.disconnect(unread.iter().map(|attribute| attribute.id).collect());
        for Varying { name, locations, numeric, .. } in &read {
            self.linked.attributes.push(ActiveAttribute {
                name: name.clone(),
                location: locations.start,
                ty: *numeric,
            });
        }
        self.program.attributes = read;
        Ok(())
    }

    fn note_outputs(&mut self, fragment: &Module) -> Result<(), String> {
        self.program.outputs = fragment.interface().varyings(StorageClass::Output);
        let limit = self.capabilities.device.max_fragment_output_attachments;
        check_limit("the number of locations of outputs", location_count(&self.program.outputs), limit)
    }

    fn check_work_group(&self, compute: &Module) -> Result<(), String> {
        let device = &self.capabilities.device;
        let invocations = compute.invocations();
        check_limit(
            "the number of invocations in a work group",
            invocations,
            device.max_compute_work_group_invocations,
        )?;
        let shared_bytes = compute.interface().shared_bytes();
        check_limit("the size in bytes of the shared variables", shared_bytes, device.max_compute_shared_memory_size)
    }

    /// Disconnects the outputs of `writer` and the inputs of `reader` that have no partner.
    fn connect(&self, writing_stage: Stage, writer: &mut Module, reader: &mut Module) -> Result<(), String> {
        let outputs = writer.interface().varyings(StorageClass::Output);
        let inputs = reader.interface().varyings(StorageClass::Input);
        let device = &self.capabilities.device;
        let limit =
            device.max_vertex_output_components.min(device.max_fragment_input_components) / 4 - BUILT_IN_LOCATIONS;
        let locations = location_count(&outputs).max(location_count(&inputs));
        check_limit("the number of locations between the stages", locations, limit)?;

        if let Some(Varying { name, .. }) = without_partner(&inputs, &outputs).find(|input| input.is_used) {
            return Err(format!("the {} stage has no output that matches the input `{name}`", writing_stage.name()));
        }
        writer.disconnect(without_partner(&outputs, &inputs).map(|output| output.id).collect());
        reader.disconnect(without_partner(&inputs, &outputs).map(|input| input.id).collect());
        Ok(())
    }
}

/// One more than the greatest location that is taken.
fn location_count(varyings: &[Varying]) -> usize {
    varyings.iter().map(|varying| varying.locations.end as usize).max().unwrap_or(0)
}

/// The elements of `varyings` for which none of `others` starts at the same location and component.
fn without_partner<'a>(varyings: &'a [Varying], others: &[Varying]) -> impl Iterator<Item = &'a Varying> + use<'a> {
    let start = |varying: &Varying| (varying.locations.start, varying.component);
    let taken: HashSet<_> = others.iter().map(start).collect();
    varyings.iter().filter(move |varying| !taken.contains(&start(varying)))
}
