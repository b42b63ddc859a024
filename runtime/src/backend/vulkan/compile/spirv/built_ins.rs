//! Makes `gl_InstanceID` and `gl_FragDepth` mean what they do in OpenGL.

use rspirv::{
    dr::{Instruction, Operand},
    spirv::{BuiltIn, Capability, Decoration, GlslStd450Op, Op, StorageClass, Word},
};

use super::{Module, id_operand, ids};

impl Module {
    pub fn reads_instance_index(&self) -> bool {
        self.interface().used_built_in(BuiltIn::InstanceIndex).is_some()
    }

    /// Makes the index of an instance count from the draw's first instance. In Vulkan it counts from zero of the buffer.
    pub fn rebase_instance_index(&mut self) {
        let interface = self.interface();
        let Some(instance_index) = interface.used_built_in(BuiltIn::InstanceIndex) else { return };
        // An entry point may have each built-in only once.
        let base_instance = match interface.used_built_in(BuiltIn::BaseInstance) {
            Some(variable) => variable.id,
            None => self.add_base_instance(instance_index.ty),
        };
        self.rewrite_code(|module, site, instruction| {
            if instruction.class.opcode != Op::Load || id_operand(&instruction, 0) != instance_index.id {
                return site.output.push(instruction);
            }
            let index = module.emit(site.output, Op::Load, instance_index.ty, ids(&[instance_index.id]));
            let base = module.emit(site.output, Op::Load, instance_index.ty, ids(&[base_instance]));
            site.output.push(Instruction::new(
                Op::ISub,
                instruction.result_type,
                instruction.result_id,
                ids(&[index, base]),
            ));
        });
    }

    /// Clamps `gl_FragDepth` to 0 to 1 as `main` returns. OpenGL does that, and Vulkan leaves other values undefined.
    pub fn clamp_fragment_depth(&mut self) {
        let Some(depth) = self.interface().used_built_in(BuiltIn::FragDepth) else { return };
        let main = self.entry_point()[1].unwrap_id_ref();
        let zero = self.constant(depth.ty, 0f32.to_bits());
        let one = self.constant(depth.ty, 1f32.to_bits());
        self.rewrite_code(|module, site, instruction| {
            if instruction.class.opcode == Op::Return && site.function == Some(main) {
                let written = module.emit(site.output, Op::Load, depth.ty, ids(&[depth.id]));
                // Unlike `FClamp`, `NClamp` is defined for NaN.
                let clamped = module.emit_glsl(site.output, GlslStd450Op::NClamp, depth.ty, &[written, zero, one]);
                site.output.push(Instruction::new(Op::Store, None, None, ids(&[depth.id, clamped])));
            }
            site.output.push(instruction);
        });
    }

    /// Adds a call of one of GLSL's built-in functions to `output`, and returns the id of its result.
    pub(super) fn emit_glsl(
        &mut self,
        output: &mut Vec<Instruction>,
        function: GlslStd450Op,
        ty: Word,
        arguments: &[Word],
    ) -> Word {
        let mut operands =
            vec![Operand::IdRef(self.glsl_instructions()), Operand::LiteralExtInstInteger(function as u32)];
        operands.extend(ids(arguments));
        self.emit(output, Op::ExtInst, ty, operands)
    }

    pub(super) fn add_built_in_input(&mut self, built_in: BuiltIn, ty: Word) -> Word {
        let variable = self.add_variable(ty, StorageClass::Input);
        self.decorate(variable, Decoration::BuiltIn, Some(Operand::BuiltIn(built_in)));
        self.entry_point().push(Operand::IdRef(variable));
        variable
    }

    fn add_base_instance(&mut self, ty: Word) -> Word {
        let variable = self.add_built_in_input(BuiltIn::BaseInstance, ty);
        self.add_capability(Capability::DrawParameters);
        let extension = Operand::LiteralString("SPV_KHR_shader_draw_parameters".into());
        self.raw.extensions.push(Instruction::new(Op::Extension, None, None, vec![extension]));
        variable
    }
}
