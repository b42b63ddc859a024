//! Pairs a struct's fields with what the driver kept of its program, and finds every fault on the way.

use std::ops::Bound;

use uniform_glsl::{Kind, Length, Report, Table, Variable};

use super::{ArrayNode, Bindings, BlockNode, Capacity, Node, SamplerNode, list_values};
use crate::{
    backend::{ActiveUniform, BlockIndex, SamplerElement, UniformIndex},
    gpu::Program,
    source::OBJECTS,
    uniform::{Field, FieldMask, Layout, Type, check, ends_in_vec, validate::has_rule},
};

/// Explaining a misspelt name compares it with every declaration, so a link gives up after this many faults.
const MOST_FAULTS: usize = 32;

impl Bindings {
    /// The error is a message for each fault.
    pub fn new(program: &Program, fields: &[Field], external: &[&str]) -> Result<Self, Vec<String>> {
        program.interface.with_table(|table| {
            let builder = Builder {
                program,
                table,
                // What our own rewrites declare is not for the struct to feed.
                is_uniform_fed: program.linked.uniforms.iter().map(ActiveUniform::is_added).collect(),
                is_block_fed: program.linked.blocks.iter().map(|block| block.name == OBJECTS).collect(),
                faults: Vec::new(),
            };
            builder.build(fields, external)
        })
    }
}

struct Builder<'a> {
    program: &'a Program,
    /// The declarations of the program's GLSL.
    table: &'a Table<'a>,
    /// One for each active uniform.
    is_uniform_fed: Vec<bool>,
    /// One for each active block.
    is_block_fed: Vec<bool>,
    faults: Vec<String>,
}

/// A field, or an element of one, for which a node is being made.
#[derive(Clone, Copy)]
struct Part<'a> {
    field: &'a Field<'a>,
    /// The field's declaration in the GLSL, if the reader is certain of it.
    declared: Option<&'a Variable<'a>>,
    /// The declared lengths of the array dimensions that the part still has.
    lengths: &'a [Length],
}

impl Part<'_> {
    fn capacity(self) -> Option<Box<Capacity>> {
        let Some(&Length::Known(length)) = self.lengths.first() else { return None };
        Some(Box::new(Capacity { label: self.field.label(""), length }))
    }
}

impl Builder<'_> {
    fn build(mut self, fields: &[Field], external: &[&str]) -> Result<Bindings, Vec<String>> {
        let mut nodes = Vec::new();
        for field in fields {
            if self.faults.len() >= MOST_FAULTS {
                self.faults.push("further fields were not checked".into());
                return Err(self.faults);
            }
            nodes.push(self.top_level_field(field));
        }
        let unfed = self.unfed_uniforms(external);
        self.check_blocks_are_fed(external);
        if !self.faults.is_empty() {
            self.faults.dedup();
            return Err(self.faults);
        }
        let fields_that_hold = |test| FieldMask::of(&nodes, |node| node.any(test));
        let mut value_order = Vec::new();
        list_values(fields, &nodes, &mut value_order);
        Ok(Bindings {
            value_order: value_order.into(),
            active_fields: FieldMask::of(&nodes, |node| !matches!(node, Node::Inactive)),
            fields_with_rules: FieldMask::of(fields, has_rule),
            resource_fields: fields_that_hold(|node| matches!(node, Node::Sampler(_) | Node::Block(_))),
            block_fields: fields_that_hold(|node| matches!(node, Node::Block(_))),
            has_images: nodes
                .iter()
                .any(|node| node.any(|node| matches!(node, Node::Sampler(node) if node.ty.is_image()))),
            fields: nodes.into(),
            unfed,
        })
    }

    fn top_level_field(&mut self, field: &Field) -> Node {
        let earlier_faults = self.faults.len();
        let node = self.field(field, "", self.table.top_level());
        // The declarations explain a fault better than the driver's list does. So the faults that the list has just
        // shown are kept only if the declarations show none.
        let by_driver = self.faults.split_off(earlier_faults);
        let by_declarations = check::faults(field, self.table);
        for fault in if by_declarations.is_empty() { by_driver } else { by_declarations } {
            self.faults.push(if field.place.is_empty() { fault } else { format!("{}: {fault}", field.place) });
        }
        node
    }

    /// The node of a field whose declaration is in `scope`. The driver's names in that scope start with `prefix`.
    fn field(&mut self, field: &Field, prefix: &str, scope: &[Variable]) -> Node {
        if let Some(schema) = field.flattened() {
            return self.members(schema.fields, prefix, scope);
        }
        let found = Variable::position(scope, field.name).map(|index| &scope[index]);
        let declared = found.filter(|declared| declared.certain);
        let part = Part { field, declared, lengths: declared.map_or(&[], |declared| declared.lengths) };
        // The driver knows a block by its block name, which the reader keeps as the block's type.
        let name = format!("{prefix}{}", found.filter(|found| found.is_block()).map_or(field.name, |block| block.ty));
        let earlier_faults = self.faults.len();
        let node = self.node(&field.ty, &name, part);
        if self.faults.len() > earlier_faults {
            // A wrong type is one fault, and the uniforms that it leaves unfed should not be reported as more.
            self.mark_all_fed(&name);
        }
        if found.is_none() && !field.optional && !self.is_active(&name) && self.is_surely_undeclared(field.name) {
            self.faults.push(Report::text(|report| self.table.report_undeclared(None, field.name, report)));
        }
        node
    }

    /// Even where the declarations could not be read, a name that the text does not hold cannot be declared.
    fn is_surely_undeclared(&self, name: &str) -> bool {
        !self.program.facts.may_name(name) && !self.program.interface.includes_uniforms()
    }

    fn members(&mut self, fields: &[Field], prefix: &str, scope: &[Variable]) -> Node {
        Node::Group { nodes: fields.iter().map(|field| self.field(field, prefix, scope)).collect(), capacity: None }
    }

    /// The node of a value of type `ty`, which the driver calls `name`.
    fn node(&mut self, ty: &Type, name: &str, part: Part) -> Node {
        if !self.is_active(name) {
            return Node::Inactive;
        }
        match *ty {
            Type::Numeric(_) | Type::Sampler(_) | Type::Array(Type::Numeric(_) | Type::Sampler(_), _) => {
                self.uniform(ty, name, part)
            }
            Type::Struct(schema) => {
                let scope = part.declared.map_or(&[][..], |declared| self.table.members(declared));
                self.members(schema.fields, &format!("{name}."), scope)
            }
            Type::Array(element, length) => {
                let element_part = Part { lengths: part.lengths.get(1..).unwrap_or_default(), ..part };
                let count = self.active_length(name).min(length.unwrap_or(usize::MAX));
                let nodes = (0..count).map(|index| self.node(element, &format!("{name}[{index}]"), element_part));
                Node::Group { nodes: nodes.collect(), capacity: part.capacity() }
            }
            Type::Block(schema, layout) => self.block(schema.fields, layout, name, part),
        }
    }

    /// The node of a value that is one uniform to the driver: a number or a sampler, or an array of those.
    fn uniform(&mut self, ty: &Type, name: &str, part: Part) -> Node {
        let ident = part.field.ident;
        let Some(&uniform) = self.program.uniforms_by_name.get(name) else {
            self.faults.push(format!("`{ident}` is `{}` in Rust, but `{name}` is not in the GLSL", ty.glsl()));
            return Node::Inactive;
        };
        let active = &self.program.linked.uniforms[uniform];
        let length_fits = match (*ty, active.length) {
            (_, None) | (Type::Array(_, None), _) => true,
            (Type::Array(_, Some(length)), Some(active_length)) => active_length <= length,
            (_, Some(_)) => false,
        };
        if active.ty != Some(*ty.innermost()) || !length_fits {
            let active_type = active.ty.map_or("of a type that is not supported", |ty| ty.glsl());
            let length = active.length.map(|length| format!("[{length}]")).unwrap_or_default();
            self.faults.push(format!("`{ident}` does not fit `{name}`, which is {active_type}{length}"));
            return Node::Inactive;
        }
        if self.is_uniform_fed[uniform] {
            self.faults.push(format!("two fields feed `{name}`"));
        }
        self.is_uniform_fed[uniform] = true;

        let length = active.length.unwrap_or(1);
        let sampler = |element, ty| {
            let sampler = SamplerElement { uniform, element };
            Node::Sampler(Box::new(SamplerNode {
                label: part.field.label(""),
                sampler,
                ty,
                optional: part.field.optional,
                image: self.program.facts.image(active.root()).cloned().unwrap_or_default(),
            }))
        };
        match *ty {
            Type::Sampler(ty) => sampler(0, ty),
            Type::Array(&Type::Sampler(ty), _) => Node::Group {
                nodes: (0..length).map(|element| sampler(element, ty)).collect(),
                capacity: part.capacity(),
            },
            Type::Array(&Type::Numeric(element), _) => {
                Node::Array(Box::new(ArrayNode { uniform, element, length, capacity: part.capacity() }))
            }
            _ => self.numbers_as_reported(uniform),
        }
    }

    /// The node of a uniform of numbers, in the shape that the driver reports.
    fn numbers_as_reported(&self, uniform: UniformIndex) -> Node {
        let active = &self.program.linked.uniforms[uniform];
        match (active.ty, active.length) {
            (Some(Type::Numeric(numeric)), None) => Node::Value { uniform, word_count: numeric.words() },
            (Some(Type::Numeric(element)), Some(length)) => {
                Node::Array(Box::new(ArrayNode { uniform, element, length, capacity: None }))
            }
            _ => Node::Inactive,
        }
    }

    fn block(&mut self, fields: &[Field], layout: Layout, name: &str, part: Part) -> Node {
        let index = self.program.linked.blocks.iter().position(|block| block.name == name).map(BlockIndex);
        let (Some(index), Some(declared)) = (index, part.declared) else {
            self.faults.push(format!("the layout of the block `{name}` cannot be read; declare it without macros"));
            return Node::Inactive;
        };
        if self.is_block_fed[index] {
            self.faults.push(format!("two fields feed the block `{name}`"));
        }
        self.is_block_fed[index] = true;

        // In a uniform block, the compiler takes a missing length from the greatest index that the code uses.
        let is_unsized = layout == Layout::Std430 && self.last_length(declared) == Some(Length::Unsized);
        let size = self.block_size(fields, layout, index, declared).unwrap_or_else(|fault| {
            self.faults.push(fault);
            0
        });
        Node::Block(Box::new(BlockNode { label: part.field.label(""), index, size, is_unsized }))
    }

    /// How many bytes the shader may read of a block.
    ///
    /// The members' types have been checked against the declaration. But an array whose length the reader could not work
    /// out would move everything after it, so the driver's size must then confirm the struct's.
    fn block_size(
        &self,
        fields: &[Field],
        layout: Layout,
        index: BlockIndex,
        declared: &Variable,
    ) -> Result<usize, String> {
        let block = &self.program.linked.blocks[index];
        let described = format!("the block `{}` ({})", block.name, declared.place);
        // A `Vec` at the end counts as empty here.
        let struct_size = layout.block_size(fields);
        if !ends_in_vec(fields)
            && let Some(driver_size) = block.size
        {
            if driver_size.next_multiple_of(16) != struct_size {
                return Err(format!("{described} has {driver_size} bytes, but its struct has {struct_size}"));
            }
            return Ok(struct_size);
        }

        let unreadable = || format!("an array length in {described} cannot be read; write it as a number");
        if !self.lengths_are_known(declared) {
            return Err(unreadable());
        }
        if let Some(driver_size) = block.size {
            return Ok(driver_size.next_multiple_of(16));
        }
        if !ends_in_vec(fields) {
            return Ok(struct_size);
        }
        let elements = match self.last_length(declared).ok_or_else(unreadable)? {
            Length::Known(length) => length,
            _ => 1,
        };
        Ok(struct_size + layout.last_stride(fields) * elements)
    }

    /// The declared length of a block's last member, if that is an array.
    fn last_length(&self, block: &Variable) -> Option<Length> {
        self.table.members(block).last()?.lengths.first().copied()
    }

    fn lengths_are_known(&self, parent: &Variable) -> bool {
        let mut members = self.table.members(parent).iter();
        members.all(|member| !member.lengths.contains(&Length::Unknown) && self.lengths_are_known(member))
    }

    /// The nodes of the active uniforms that no field feeds and that have initializers. Those without one are faults.
    fn unfed_uniforms(&mut self, external: &[&str]) -> Box<[Node]> {
        let program = self.program;
        let mut nodes = Vec::new();
        for (index, uniform) in program.linked.uniforms.iter().enumerate() {
            if self.is_uniform_fed[index] {
                continue;
            }
            let declared = uniform.declaration(self.table);
            if self.is_external(uniform.root(), declared, external) {
                continue;
            }
            let starts_nonzero = program.uniforms[index].initializer.iter().any(|&word| word != 0);
            if starts_nonzero || declared.is_some_and(|declared| declared.kind == Kind::Initialized) {
                nodes.push(self.numbers_as_reported(UniformIndex(index)));
            } else if uniform.ty.is_none() {
                self.report_unsupported(&uniform.name, declared);
            } else {
                self.report_unfed(&uniform.name, declared);
            }
        }
        nodes.into()
    }

    fn check_blocks_are_fed(&mut self, external: &[&str]) {
        let program = self.program;
        let table = self.table;
        for (index, block) in program.linked.blocks.iter().enumerate() {
            let name = block.name.split('[').next().unwrap_or_default();
            let declared = table.top_level().iter().find(|declared| declared.is_block() && declared.ty == name);
            if self.is_block_fed[index] || self.is_external(name, declared, external) {
                continue;
            }
            // For Vulkan, the compiler gathers atomic counters in a block of its own.
            match table.top_level().iter().find(|counter| declared.is_none() && counter.ty == "atomic_uint") {
                Some(counter) => self.report_unsupported(counter.name, Some(counter)),
                None => self.report_unfed(name, declared),
            }
        }
    }

    /// Whether other code sets a uniform or a block. A block may be listed by its block name or by its instance name.
    fn is_external(&self, name: &str, declared: Option<&Variable>, external: &[&str]) -> bool {
        let names_declaration =
            |listed: &&str| declared.is_some_and(|declared| Variable::position(&[*declared], listed).is_some());
        !self.program.linked.is_closed && (external.contains(&name) || external.iter().any(names_declaration))
    }

    fn report_unsupported(&mut self, name: &str, declared: Option<&Variable>) {
        self.faults.push(match declared.filter(|declared| declared.is_unsupported()) {
            Some(declared) => Report::text(|report| declared.report_unsupported(report)),
            None => {
                let place = declared.map_or(self.table.origin, |declared| declared.place);
                format!("`{name}` ({place}) has a type that is not supported; use another type")
            }
        });
    }

    fn report_unfed(&mut self, name: &str, declared: Option<&Variable>) {
        let place = declared.map_or(self.table.origin, |declared| declared.place);
        let otherwise = if self.program.linked.is_closed {
            "as on Vulkan no uniform can be external"
        } else {
            "or list it as external if other code sets it"
        };
        self.faults.push(format!("no field feeds `{name}` ({place}); add one, {otherwise}"));
    }

    /// The driver's names that are `name`, or a member or an element of it.
    fn active_names_within<'s>(&'s self, name: &'s str) -> impl Iterator<Item = &'s str> {
        // The uniforms are sorted by name, so those that start with `name` follow each other.
        let from_name = self.program.uniforms_by_name.range::<str, _>((Bound::Included(name), Bound::Unbounded));
        let uniforms = from_name.map(|(active, _)| active).take_while(move |active| active.starts_with(name));
        let blocks = self.program.linked.blocks.iter().map(|block| &block.name);
        uniforms.chain(blocks).map(String::as_str).filter(move |active| is_within(active, name))
    }

    fn is_active(&self, name: &str) -> bool {
        self.active_names_within(name).next().is_some()
    }

    /// One more than the greatest index of the array `name` among the driver's names.
    fn active_length(&self, name: &str) -> usize {
        let index_in = |active: &str| active[name.len()..].strip_prefix('[')?.split(']').next()?.parse::<usize>().ok();
        self.active_names_within(name).filter_map(index_in).max().map_or(0, |last| last + 1)
    }

    fn mark_all_fed(&mut self, name: &str) {
        let linked = &self.program.linked;
        let uniforms = linked.uniforms.iter().map(|uniform| &uniform.name).zip(&mut self.is_uniform_fed);
        let blocks = linked.blocks.iter().map(|block| &block.name).zip(&mut self.is_block_fed);
        for (active, is_fed) in uniforms.chain(blocks) {
            *is_fed |= is_within(active, name);
        }
    }
}

/// Whether the driver's name `active` is `name`, or a member or an element of it.
fn is_within(active: &str, name: &str) -> bool {
    active.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}
