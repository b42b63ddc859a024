//! What goes into a program, passes between its stages, and comes out of it.

use std::collections::HashSet;

use rspirv::spirv::{ExecutionMode, StorageClass};

use super::{
    Linker, check_limit,
    locations::{location_count, pack_varyings, separate_attributes},
};
use crate::{
    backend::{
        ActiveAttribute,
        vulkan::compile::{Module, Varying},
    },
    source::{PerStage, Stage},
};

/// `gl_Position` and `gl_PointSize` each take the room of one location.
const BUILT_IN_LOCATIONS: u32 = 2;
const POSITION_COMPONENTS: usize = 4;
/// The components of `gl_TessLevelOuter` and `gl_TessLevelInner`.
const LEVEL_COMPONENTS: usize = 6;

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
            let (reading_stage, reader) = &mut later_stages[0];
            self.connect(*writing_stage, writer, *reading_stage, reader)?;
            match writing_stage {
                Stage::TessControl => self.check_patch(writer)?,
                Stage::Geometry => self.check_emitted(writer)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn note_attributes(&mut self, vertex: &mut Module) -> Result<(), String> {
        let mut attributes = vertex.interface().varyings(StorageClass::Input);
        separate_attributes(&mut attributes);
        vertex.set_locations(&attributes);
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

    fn check_patch(&self, control: &Module) -> Result<(), String> {
        let device = &self.capabilities.device;
        let vertices = control.execution_mode(ExecutionMode::OutputVertices).sum();
        check_limit("the number of `vertices` in a patch", vertices, device.max_tessellation_patch_size)?;
        let outputs = control.interface().varyings(StorageClass::Output);
        let per_patch = LEVEL_COMPONENTS + component_count(outputs.iter().filter(|output| output.is_per_patch));
        let limit = device.max_tessellation_control_per_patch_output_components;
        check_limit("the number of components of `patch` outputs", per_patch, limit)?;
        let total = per_patch + components_of_all_vertices(control, &outputs);
        let limit = device.max_tessellation_control_total_output_components;
        check_limit("the number of components that the tess_control stage writes for one patch", total, limit)
    }

    fn check_emitted(&self, geometry: &Module) -> Result<(), String> {
        let device = &self.capabilities.device;
        let vertices = geometry.execution_mode(ExecutionMode::OutputVertices).sum();
        check_limit("`max_vertices`", vertices, device.max_geometry_output_vertices)?;
        let invocations = geometry.execution_mode(ExecutionMode::Invocations).sum();
        check_limit("the number of `invocations`", invocations, device.max_geometry_shader_invocations)?;
        let total = components_of_all_vertices(geometry, &geometry.interface().varyings(StorageClass::Output));
        let what = "the number of components in the geometry stage's `max_vertices` vertices";
        check_limit(what, total, device.max_geometry_total_output_components)
    }

    /// Disconnects the outputs of `writer` and the inputs of `reader` that have no partner, and places the others.
    fn connect(
        &self,
        writing_stage: Stage,
        writer: &mut Module,
        reading_stage: Stage,
        reader: &mut Module,
    ) -> Result<(), String> {
        let outputs = writer.interface().varyings(StorageClass::Output);
        let inputs = reader.interface().varyings(StorageClass::Input);
        if let Some(Varying { name, .. }) = without_partner(&inputs, &outputs).find(|input| input.is_used) {
            return Err(format!("the {} stage has no output that matches the input `{name}`", writing_stage.name()));
        }
        let shared = writer.interface().shared_outputs();
        let (kept, unread): (Vec<_>, Vec<_>) =
            without_partner(&outputs, &inputs).partition(|output| shared.contains(&output.id));
        for output in kept {
            reader.add_input_for(writer, output);
        }
        writer.disconnect(unread.iter().map(|output| output.id).collect());
        reader.disconnect(without_partner(&inputs, &outputs).map(|input| input.id).collect());

        let mut outputs = writer.interface().varyings(StorageClass::Output);
        let mut inputs = reader.interface().varyings(StorageClass::Input);
        pack_varyings(&mut outputs, &mut inputs);
        writer.set_locations(&outputs);
        reader.set_locations(&inputs);
        let what = format!(
            "the number of locations between the stages ({} and {})",
            writing_stage.name(),
            reading_stage.name()
        );
        let locations = location_count(&outputs).max(location_count(&inputs));
        check_limit(&what, locations, self.most_locations(writing_stage, reading_stage))
    }

    fn most_locations(&self, writing_stage: Stage, reading_stage: Stage) -> u32 {
        let device = &self.capabilities.device;
        let output_components = PerStage {
            vertex: device.max_vertex_output_components,
            tess_control: device.max_tessellation_control_per_vertex_output_components,
            tess_evaluation: device.max_tessellation_evaluation_output_components,
            geometry: device.max_geometry_output_components,
            fragment: 0,
            compute: 0,
        };
        let input_components = PerStage {
            vertex: 0,
            tess_control: device.max_tessellation_control_per_vertex_input_components,
            tess_evaluation: device.max_tessellation_evaluation_input_components,
            geometry: device.max_geometry_input_components,
            fragment: device.max_fragment_input_components,
            compute: 0,
        };
        output_components[writing_stage].min(input_components[reading_stage]) / 4 - BUILT_IN_LOCATIONS
    }
}

/// The components of `outputs` that belong to vertices, and of the position, in all the vertices that a stage puts out.
fn components_of_all_vertices(stage: &Module, outputs: &[Varying]) -> usize {
    let vertices: usize = stage.execution_mode(ExecutionMode::OutputVertices).sum();
    vertices * (POSITION_COMPONENTS + component_count(outputs.iter().filter(|output| !output.is_per_patch)))
}

fn component_count<'a>(varyings: impl Iterator<Item = &'a Varying>) -> usize {
    varyings.map(|varying| varying.size).sum()
}

/// The elements of `varyings` for which none of `others` starts at the same location and component.
fn without_partner<'a>(varyings: &'a [Varying], others: &[Varying]) -> impl Iterator<Item = &'a Varying> + use<'a> {
    let start = |varying: &Varying| (varying.locations.start, varying.component, varying.is_per_patch);
    let taken: HashSet<_> = others.iter().map(start).collect();
    varyings.iter().filter(move |varying| !taken.contains(&start(varying)))
}
