//! The arrays in which tessellation and geometry stages have one element for each vertex of a primitive.

use std::collections::HashSet;

use rspirv::{
    dr::Operand,
    spirv::{BuiltIn, Capability, Decoration, ExecutionModel, Op, StorageClass, Word},
};

use super::{Interface, Module, Varying, id_operand, is_access_chain};
use crate::spirv_reader::Variable;

/// What clamping must know of a tessellation stage. For any other stage it is empty.
#[derive(Default)]
pub(super) struct PatchArrays {
    /// The inputs that have an element for each vertex. They are declared as long as the device's greatest patch.
    pub inputs: HashSet<Word>,
    /// `gl_PatchVerticesIn`, which is how many of those elements exist.
    pub input_length: Word,
    /// The outputs that have an element for each invocation.
    pub outputs: HashSet<Word>,
    /// The values that are `gl_InvocationID` itself.
    pub invocation_ids: HashSet<Word>,
}

impl Interface<'_> {
    pub(super) fn is_per_patch(&self, variable: &Variable) -> bool {
        let declarations = &self.declarations;
        let block = declarations.element_or_self(variable.ty);
        declarations.decoration(variable.id, Decoration::Patch).is_some()
            || declarations.member_decoration(block, 0, Decoration::Patch).is_some()
    }

    /// Whether an input or an output has an outer array only because the stage sees several vertices at once.
    pub(super) fn is_per_vertex_array(&self, variable: &Variable) -> bool {
        let has_such_arrays = match variable.class {
            StorageClass::Input => self.module.is_tessellation() || self.module.model() == ExecutionModel::Geometry,
            StorageClass::Output => self.module.model() == ExecutionModel::TessellationControl,
            _ => false,
        };
        has_such_arrays && self.declarations.array(variable.ty).is_some() && !self.is_per_patch(variable)
    }

    /// The outputs through which the invocations of a tessellation control stage may pass values to each other.
    pub fn shared_outputs(&self) -> HashSet<Word> {
        if self.module.model() != ExecutionModel::TessellationControl {
            return HashSet::new();
        }
        // A pointer is made before it is used, so one pass backwards leads from each load to its variable.
        let mut loaded = HashSet::new();
        for instruction in self.module.code().collect::<Vec<_>>().into_iter().rev() {
            let is_loaded = instruction.result_id.is_some_and(|id| loaded.contains(&id));
            if instruction.class.opcode == Op::Load || (is_access_chain(instruction) && is_loaded) {
                loaded.insert(id_operand(instruction, 0));
            }
        }
        let outputs = self.declarations.variables.iter().filter(|variable| variable.class == StorageClass::Output);
        outputs.map(|variable| variable.id).filter(|id| loaded.contains(id)).collect()
    }
}

impl Module {
    /// Finds the arrays of a tessellation stage, and declares `gl_PatchVerticesIn` if the stage does not.
    pub(super) fn patch_arrays(&mut self) -> PatchArrays {
        if !self.is_tessellation() {
            return PatchArrays::default();
        }
        let interface = self.interface();
        let arrays = |class| {
            let variables = interface.declarations.variables.iter();
            let arrays =
                variables.filter(|variable| variable.class == class && interface.is_per_vertex_array(variable));
            arrays.map(|variable| variable.id).collect()
        };
        let inputs = arrays(StorageClass::Input);
        let outputs = arrays(StorageClass::Output);
        let invocation_id = interface.used_built_in(BuiltIn::InvocationId).map(|variable| variable.id);
        let loads =
            self.code().filter(|load| load.class.opcode == Op::Load && Some(id_operand(load, 0)) == invocation_id);
        let invocation_ids = loads.filter_map(|load| load.result_id).collect();

        // An entry point may have each built-in only once.
        let input_length = match interface.used_built_in(BuiltIn::PatchVertices) {
            Some(variable) => variable.id,
            None => {
                let int = self.int_type(true);
                self.add_built_in_input(BuiltIn::PatchVertices, int)
            }
        };
        PatchArrays { inputs, input_length, outputs, invocation_ids }
    }

    /// Declares an input that matches an output of `writer`, and that is never read.
    ///
    /// An output that invocations share cannot be disconnected, and Vulkan's validation objects to one without an input.
    pub fn add_input_for(&mut self, writer: &Self, output: &Varying) {
        let declarations = writer.declarations();
        let Some(variable) = declarations.variables.iter().find(|variable| variable.id == output.id) else { return };
        let ty = self.copy_global(writer, variable.ty);
        let input = self.add_variable(ty, StorageClass::Input);
        self.copy_decorations(writer, output.id, input);
        self.entry_point().push(Operand::IdRef(input));
        // The type may hold numbers of other sizes than 32 bits.
        let sizes = [Capability::Float64, Capability::Int64, Capability::Int16];
        for capability in writer.capabilities().filter(|capability| sizes.contains(capability)) {
            self.add_capability(capability);
        }
    }

    /// Gives this module a type or a constant of `other`, with all that it is made of, and returns its id here.
    fn copy_global(&mut self, other: &Self, id: Word) -> Word {
        let global = other.raw.types_global_values.iter().find(|global| global.result_id == Some(id));
        let mut global = global.expect("a type is made of types and constants").clone();
        for part in global.result_type.iter_mut().chain(global.operands.iter_mut().filter_map(Operand::id_ref_any_mut))
        {
            *part = self.copy_global(other, *part);
        }
        if global.class.opcode != Op::TypeStruct {
            return self.find_or_add_global(global.class.opcode, global.result_type, global.operands);
        }
        let copy = self.add_global(Op::TypeStruct, None, global.operands);
        self.copy_decorations(other, id, copy);
        copy
    }

    fn copy_decorations(&mut self, other: &Self, original: Word, copy: Word) {
        for annotation in other.raw.annotations.iter().filter(|annotation| id_operand(annotation, 0) == original) {
            let mut annotation = annotation.clone();
            annotation.operands[0] = Operand::IdRef(copy);
            self.raw.annotations.push(annotation);
        }
    }

    fn model(&self) -> ExecutionModel {
        self.raw.entry_points[0].operands[0].unwrap_execution_model()
    }

    fn is_tessellation(&self) -> bool {
        matches!(self.model(), ExecutionModel::TessellationControl | ExecutionModel::TessellationEvaluation)
    }
}
