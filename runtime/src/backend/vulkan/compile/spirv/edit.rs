//! Changes to a stage that glslang compiled, which would be fragile in its text.

use std::collections::{HashMap, HashSet};

use super::{Instruction, Loose, Module, decoration, is_type, op, storage};

pub(crate) const DRAW_PARAMETERS: u32 = 4427;

impl Module {
    pub fn words(&self) -> Vec<u32> {
        let instructions = self.instructions.iter().flat_map(|Instruction(code, operands)| {
            [(operands.len() as u32 + 1) << 16 | u32::from(*code)].into_iter().chain(operands.iter().copied())
        });
        self.header.into_iter().chain(instructions).collect()
    }

    /// Gives each of these variables its set and binding.
    pub fn rebind(&mut self, places: &HashMap<u32, (u32, u32)>) {
        let kinds = [decoration::DESCRIPTOR_SET, decoration::BINDING];
        self.instructions
            .retain(|it| !(it.0 == op::DECORATE && kinds.contains(&it.1[1]) && places.contains_key(&it.1[0])));
        // Sorted, so that one source always gives the same words, which a driver can then find in its cache.
        let mut places: Vec<_> = places.iter().collect();
        places.sort();
        self.decorate(places.into_iter().flat_map(|(&id, &(set, binding))| {
            [[id, kinds[0], set], [id, kinds[1], binding]].map(|operands| Instruction(op::DECORATE, operands.into()))
        }));
    }

    /// Moves loose uniforms, each with its offset, to a new block, and returns that.
    pub fn gather(&mut self, members: &[(&Loose, usize)], class: u32) -> Option<u32> {
        let interface = self.interface();
        let old = interface.loose_block().filter(|_| !members.is_empty())?;
        let positions: HashMap<u32, u32> = members.iter().map(|(loose, _)| loose.member).zip(0..).collect();
        let mut decorations = Vec::new();
        let mut chains = Vec::new();
        for (at, Instruction(code, operands)) in self.instructions.iter().enumerate() {
            match (*code, &operands[..]) {
                (op::MEMBER_DECORATE, &[ty, member, kind, ref rest @ ..]) if ty == old.ty => {
                    let Some(&position) = positions.get(&member) else { continue };
                    let offset = [members[position as usize].1 as u32];
                    let rest = if kind == decoration::OFFSET { &offset } else { rest };
                    decorations.push(Instruction(*code, [&[0, position, kind], rest].concat()));
                }
                (op::ACCESS_CHAIN, &[_, _, base, member, ..]) if base == old.id => {
                    let member = interface.index.constant(member);
                    chains.extend(member.and_then(|member| positions.get(&member)).map(|&position| (at, position)));
                }
                _ => {}
            }
        }

        let [ty, pointer, variable] = [(); 3].map(|()| self.new_id());
        let indices: Vec<u32> = members.iter().map(|_| self.new_id()).collect();
        for (at, position) in chains {
            self.instructions[at].1[2..4].copy_from_slice(&[variable, indices[position as usize]]);
        }
        let integer = self.declare(op::TYPE_INT, &[32, 1]);
        decorations.iter_mut().for_each(|decoration| decoration.1[0] = ty);
        self.decorate(decorations.into_iter().chain([Instruction(op::DECORATE, vec![ty, decoration::BLOCK])]));
        let block = [
            Instruction(op::TYPE_STRUCT, [ty].into_iter().chain(members.iter().map(|(loose, _)| loose.ty)).collect()),
            Instruction(op::TYPE_POINTER, vec![pointer, storage::UNIFORM, ty]),
            Instruction(op::VARIABLE, vec![pointer, variable, storage::UNIFORM]),
        ];
        let indices =
            indices.into_iter().zip(0..).map(|(id, value)| Instruction(op::CONSTANT, vec![integer, id, value]));
        self.insert_before(|code| code == op::FUNCTION, block.into_iter().chain(indices));
        if class != storage::UNIFORM {
            self.change_storage([variable].into(), class);
        }
        Some(variable)
    }

    /// Makes inputs or outputs private. OpenGL lets them go unconnected, where Vulkan's validation objects.
    pub fn disconnect(&mut self, variables: HashSet<u32>) {
        self.instructions.retain(|it| !(it.0 == op::DECORATE && variables.contains(&it.1[0])));
        let entry = self.entry_point();
        // The name is `main` and a terminator, in two words.
        let listed = entry.split_off(4);
        entry.extend(listed.into_iter().filter(|id| !variables.contains(id)));
        self.change_storage(variables, storage::PRIVATE);
    }

    /// glslang gives a block between the stages a location even if its members have theirs, and only one may stand.
    /// The block's is the one that it kept clear of the other variables.
    pub fn drop_member_locations(&mut self) {
        let index = self.index();
        let located = index.variables.iter().filter(|it| index.decoration(it.id, None, decoration::LOCATION).is_some());
        let blocks: HashSet<u32> = located.map(|it| index.array(it.ty).map_or(it.ty, |(element, _)| element)).collect();
        let kinds = [decoration::LOCATION, decoration::COMPONENT];
        self.instructions
            .retain(|it| !(it.0 == op::MEMBER_DECORATE && blocks.contains(&it.1[0]) && kinds.contains(&it.1[2])));
    }

    /// Makes the instance's index count from the draw's first instance, as `gl_InstanceID` does.
    pub fn rebase_instances(&mut self) {
        const INSTANCE_INDEX: u32 = 43;
        const BASE_INSTANCE: u32 = 4425;
        let interface = self.interface();
        let Some(index) = interface.built_in(INSTANCE_INDEX) else { return };
        // An entry point may have each built-in only once.
        let own = interface.built_in(BASE_INSTANCE).map(|base| base.id);
        let base = own.unwrap_or_else(|| self.add_draw_parameter(BASE_INSTANCE, index.ty));
        for instruction in std::mem::take(&mut self.instructions) {
            match (instruction.0, &instruction.1[..]) {
                (op::LOAD, &[ty, result, from]) if from == index.id => {
                    let [whole, first] = [(); 2].map(|()| self.new_id());
                    self.instructions.extend([
                        Instruction(op::LOAD, vec![ty, whole, from]),
                        Instruction(op::LOAD, vec![ty, first, base]),
                        Instruction(op::I_SUB, vec![ty, result, whole, first]),
                    ]);
                }
                _ => self.instructions.push(instruction),
            }
        }
    }

    /// Clamps `gl_FragDepth` to 0 to 1 as `main` returns. OpenGL does that, and Vulkan leaves other values undefined.
    pub fn clamp_depth(&mut self) {
        const FRAG_DEPTH: u32 = 22;
        const N_CLAMP: u32 = 81;
        let (Some(depth), Some(library)) = (self.interface().built_in(FRAG_DEPTH), self.library()) else { return };
        let [zero, one] = [0.0, 1.0].map(|bound: f32| self.constant(depth.ty, bound.to_bits()));
        let (main, mut is_in_main) = (self.entry_point()[1], false);
        for instruction in std::mem::take(&mut self.instructions) {
            match instruction.0 {
                op::FUNCTION => is_in_main = instruction.1[1] == main,
                op::RETURN if is_in_main => {
                    let [written, clamped] = [(); 2].map(|()| self.new_id());
                    self.instructions.extend([
                        Instruction(op::LOAD, vec![depth.ty, written, depth.id]),
                        Instruction(op::EXT_INST, vec![depth.ty, clamped, library, N_CLAMP, written, zero, one]),
                        Instruction(op::STORE, vec![depth.id, clamped]),
                    ]);
                }
                _ => {}
            }
            self.instructions.push(instruction);
        }
    }

    /// The id of `GLSL.std.450`, which glslang imports first.
    pub(super) fn library(&self) -> Option<u32> {
        self.instructions.iter().find(|it| it.0 == op::EXT_INST_IMPORT).map(|import| import.1[0])
    }

    fn add_draw_parameter(&mut self, built_in: u32, ty: u32) -> u32 {
        let (pointer, id) = (self.declare(op::TYPE_POINTER, &[storage::INPUT, ty]), self.new_id());
        self.entry_point().push(id);
        self.decorate([Instruction(op::DECORATE, vec![id, decoration::BUILT_IN, built_in])]);
        self.insert_before(|code| code == op::FUNCTION, [Instruction(op::VARIABLE, vec![pointer, id, storage::INPUT])]);
        let extension =
            b"SPV_KHR_shader_draw_parameters\0\0".as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
        let needs =
            [Instruction(op::CAPABILITY, vec![DRAW_PARAMETERS]), Instruction(op::EXTENSION, extension.collect())];
        self.insert_before(|code| code != op::CAPABILITY, needs);
        id
    }

    /// A pointer's type holds its storage class, so each pointer into the variables needs a twin of its type.
    fn change_storage(&mut self, mut pointers: HashSet<u32>, class: u32) {
        let mut twins = HashMap::new();
        for Instruction(code, operands) in &mut self.instructions {
            match *code {
                op::VARIABLE if pointers.contains(&operands[1]) => operands[2] = class,
                op::ACCESS_CHAIN if pointers.contains(&operands[2]) => _ = pointers.insert(operands[1]),
                _ => continue,
            }
            let next = self.header[3] + twins.len() as u32;
            operands[0] = *twins.entry(operands[0]).or_insert(next);
        }
        self.header[3] += twins.len() as u32;
        for instruction in std::mem::take(&mut self.instructions) {
            let twin = (instruction.0 == op::TYPE_POINTER).then(|| twins.get(&instruction.1[0])).flatten();
            let twin = twin.map(|&twin| Instruction(op::TYPE_POINTER, vec![twin, class, instruction.1[2]]));
            self.instructions.extend([instruction].into_iter().chain(twin));
        }
    }

    fn entry_point(&mut self) -> &mut Vec<u32> {
        let entry = self.instructions.iter_mut().find(|instruction| instruction.0 == op::ENTRY_POINT);
        &mut entry.expect("glslang links no stage without `main`").1
    }

    fn decorate(&mut self, decorations: impl IntoIterator<Item = Instruction>) {
        self.insert_before(is_type, decorations);
    }

    /// The id of a type, which is added if the module lacks it.
    pub(super) fn declare(&mut self, code: u16, operands: &[u32]) -> u32 {
        self.find_or_add(code, &[], operands)
    }

    pub(super) fn constant(&mut self, ty: u32, value: u32) -> u32 {
        self.find_or_add(op::CONSTANT, &[ty], &[value])
    }

    pub(super) fn zero(&mut self, ty: u32) -> u32 {
        self.find_or_add(op::CONSTANT_NULL, &[ty], &[])
    }

    /// The id that stands between these operands.
    fn find_or_add(&mut self, code: u16, before: &[u32], after: &[u32]) -> u32 {
        let mut declarations = self.instructions.iter().take_while(|it| it.0 != op::FUNCTION).filter(|it| it.0 == code);
        let known = declarations.find_map(|it| it.1.strip_prefix(before)?.split_first().filter(|it| it.1 == after));
        known.map(|(&id, _)| id).unwrap_or_else(|| {
            let id = self.new_id();
            self.insert_before(|code| code == op::FUNCTION, [Instruction(code, [before, &[id], after].concat())]);
            id
        })
    }

    fn insert_before(&mut self, is_next: impl Fn(u16) -> bool, new: impl IntoIterator<Item = Instruction>) {
        let at = self.instructions.iter().take_while(|instruction| !is_next(instruction.0)).count();
        self.instructions.splice(at..at, new);
    }

    pub(super) fn new_id(&mut self) -> u32 {
        self.header[3] += 1;
        self.header[3] - 1
    }
}
