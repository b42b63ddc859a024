//! Runs each pass on glslang's output, and reads the result back from its words.

use std::collections::{BTreeMap, HashSet};

use rspirv::spirv::{BuiltIn, Capability, Decoration, GlslStd450Op, Op, StorageClass};

use super::*;
use crate::{
    backend::vulkan::compile::testing::{compile, translated},
    source::{Source, Stage},
};

fn fragment(text: &str) -> Module {
    compile(translated(text)).unwrap()
}

fn compute(text: &str) -> Module {
    let text = format!("layout(local_size_x = 4, local_size_y = 2) in; {text}");
    compile(translated(Source::new().stage(Stage::Compute, "a.comp", text))).unwrap()
}

/// The module as a driver would get it. Each id must be defined once, and each global before any that uses it.
fn reloaded(module: &Module) -> Module {
    let module = Module::parse(&module.words()).unwrap();
    let mut defined = HashSet::new();
    for global in &module.raw.types_global_values {
        let mut used = global.operands.iter().filter_map(Operand::id_ref_any).chain(global.result_type);
        assert!(used.all(|id| defined.contains(&id)), "{global:?} comes too early");
        defined.extend(global.result_id);
    }
    let ids: Vec<_> = module.raw.all_inst_iter().filter_map(|instruction| instruction.result_id).collect();
    assert_eq!(ids.iter().collect::<HashSet<_>>().len(), ids.len());
    module
}

fn count(module: &Module, op: Op) -> usize {
    module.code().filter(|instruction| instruction.class.opcode == op).count()
}

fn count_calls(module: &Module, function: GlslStd450Op) -> usize {
    let called = Operand::LiteralExtInstInteger(function as u32);
    module.code().filter(|instruction| instruction.operands.get(1) == Some(&called)).count()
}

#[test]
fn only_the_loose_uniforms_that_are_read_are_listed_with_their_leaves() {
    let module = fragment(
        "struct Light { vec3 color; float power; }; uniform Light lights[2]; uniform float unread; uniform int which;
         out vec4 color; void main() { color = vec4(lights[which].color, 1); }",
    );
    let interface = module.interface();
    let uniforms = interface.loose_uniforms();
    let listed: Vec<_> =
        uniforms.iter().map(|uniform| (&*uniform.name, uniform.size, uniform.has_variable_index)).collect();
    assert_eq!(listed, [("lights", 32, true), ("which", 4, false)]);
    let leaves = interface.leaves(&uniforms[0]);
    let leaves: Vec<_> = leaves.iter().map(|leaf| (&*leaf.name, leaf.offset)).collect();
    assert_eq!(
        leaves,
        [("lights[0].color", 0), ("lights[0].power", 12), ("lights[1].color", 16), ("lights[1].power", 28)]
    );
}

#[test]
fn a_moved_uniform_is_read_from_its_new_block_at_its_new_offset() {
    let mut module = fragment(
        "uniform float stays; uniform vec2 moves; out vec4 color; void main() { color = vec4(stays, moves, 1); }",
    );
    let uniforms = module.interface().loose_uniforms();
    let moved = [PlacedUniform { uniform: &uniforms[1], offset: 24 }];
    let block = module.move_to_new_block(&moved, StorageClass::PushConstant).unwrap();

    let module = reloaded(&module);
    let interface = module.interface();
    assert_eq!(Vec::from_iter(interface.loose_uniforms().iter().map(|uniform| &uniform.name)), ["stays"]);
    let declarations = &interface.declarations;
    let variable = declarations.variables.iter().find(|variable| variable.id == block).unwrap();
    assert_eq!((variable.class, declarations.member_offset(variable.ty, 0)), (StorageClass::PushConstant, 24));
    let chain = module.code().find(|chain| is_access_chain(chain) && id_operand(chain, 0) == block).unwrap();
    let pointer = declarations.ty(chain.result_type.unwrap());
    assert!(matches!(pointer, crate::spirv_reader::SpirvType::Pointer { class: StorageClass::PushConstant, .. }));
}

#[test]
fn a_resource_gets_the_binding_that_it_is_given_and_no_other() {
    let mut module = fragment(
        "layout(binding = 5) uniform sampler2D photo; uniform sampler2D unread;
         out vec4 color; void main() { color = texture(photo, vec2(0)); }",
    );
    let [Resource { id, .. }] = module.interface().used_resources()[..] else { panic!("one sampler is read") };
    module.set_bindings(&BTreeMap::from([(id, DescriptorBinding { set: 1, binding: 3 })]));
    let module = reloaded(&module);
    assert_eq!(module.raw.annotations.iter().filter(|annotation| id_operand(annotation, 0) == id).count(), 2);
    let declarations = module.declarations();
    assert_eq!(declarations.decoration(id, Decoration::DescriptorSet), Some(1));
    assert_eq!(declarations.decoration(id, Decoration::Binding), Some(3));
}

#[test]
fn a_disconnected_output_is_private_and_leaves_the_entry_point() {
    let mut module = fragment(
        "layout(location = 0) out vec4 kept; layout(location = 1) out vec4 spare; void main() { kept = vec4(1); spare.x = 1.0; }",
    );
    let spare =
        module.interface().varyings(StorageClass::Output).into_iter().find(|output| output.name == "spare").unwrap();
    module.disconnect(HashSet::from([spare.id]));
    let mut module = reloaded(&module);
    assert_eq!(module.interface().varyings(StorageClass::Output).len(), 1);
    assert!(!module.entry_point().contains(&Operand::IdRef(spare.id)));
}

#[test]
fn a_variable_index_is_clamped_and_a_constant_one_is_not() {
    let mut module = fragment(
        "uniform vec4 colors[3]; uniform int which; out vec4 color; void main() { color = colors[which] + colors[2]; }",
    );
    module.clamp_indices().unwrap();
    let module = reloaded(&module);
    assert_eq!(count_calls(&module, GlslStd450Op::SClamp), 1);
    assert_eq!(count(&module, Op::BranchConditional), 0, "a read needs no guard");
}

#[test]
fn a_write_to_a_runtime_array_is_guarded_by_its_length() {
    let mut module = compute(
        "layout(std430) buffer Data { uint counts[]; };
         void main() { uint at = gl_LocalInvocationIndex; counts[at] = atomicAdd(counts[at + 1u], 1u); }",
    );
    assert_eq!(module.invocations(), 8);
    module.clamp_indices().unwrap();
    let module = reloaded(&module);
    assert_eq!([Op::ArrayLength, Op::BranchConditional, Op::Phi].map(|op| count(&module, op)), [2, 2, 1]);
}

#[test]
fn each_phi_names_blocks_that_branch_to_it_after_a_guard_has_split_them() {
    let mut module = compute(
        "layout(std430) buffer Data { uint counts[4]; };
         void main() {
             uint at = gl_LocalInvocationIndex;
             if (atomicAdd(counts[at], 1u) > 0u && atomicAdd(counts[at + 1u], 1u) > 0u) counts[0] = 0u;
         }",
    );
    module.clamp_indices().unwrap();
    let module = reloaded(&module);
    assert_eq!(count(&module, Op::Phi), 3);
    let blocks = &module.raw.functions[0].blocks;
    for block in blocks {
        let label = Operand::IdRef(block.label_id().unwrap());
        for phi in block.instructions.iter().filter(|instruction| instruction.class.opcode == Op::Phi) {
            for parent in phi.operands.iter().skip(1).step_by(2) {
                let parent = blocks.iter().find(|block| block.label_id() == parent.id_ref_any()).unwrap();
                assert!(parent.instructions.last().unwrap().operands.contains(&label), "{phi:?}");
            }
        }
    }
}

#[test]
fn depth_is_clamped_at_each_return_of_main_alone() {
    let mut module = fragment(
        "uniform float depth; void write() { gl_FragDepth = depth; }
         void main() { write(); if (depth > 0.5) return; gl_FragDepth += 1.0; }",
    );
    module.clamp_fragment_depth();
    assert_eq!(count_calls(&reloaded(&module), GlslStd450Op::NClamp), 2);
}

#[test]
fn the_instance_index_has_the_first_instance_taken_off() {
    let vertex = "#version 450\nvoid main() { gl_Position = vec4(gl_InstanceID); }";
    let compiled = crate::backend::vulkan::compile::testing::compiler()
        .compile(&[(Stage::Vertex, vertex)], super::super::Rules::Vulkan);
    let mut module = compiled.unwrap().remove(0).module;
    module.rebase_instance_index();
    let module = reloaded(&module);
    assert_eq!(count(&module, Op::ISub), 1);
    assert!(module.interface().used_built_in(BuiltIn::BaseInstance).is_some());
    assert!(module.capabilities().any(|capability| capability == Capability::DrawParameters));
}

#[test]
fn shared_variables_are_counted_with_their_padding() {
    let module =
        compute("shared float one; shared vec3 many[3]; shared float unused[64]; void main() { one = many[0].x; }");
    assert_eq!(module.interface().shared_bytes(), 16 + 3 * 16);
}
