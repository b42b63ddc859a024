//! Pairs a struct's fields with what the driver kept of its program, and finds every fault on the way.

use uniform_glsl::{Kind, Length, Report, Table, Variable};

use super::plan::{ArrayNode, BlockNode, Capacity, Node, Plan, SamplerNode};
use crate::{
    backend::ActiveUniform,
    gpu::Program,
    source::{OBJECTS, Source},
    uniform::{Field, FieldMask, Layout, Type, check, ends_in_vec, validate::has_rule},
};

/// Explaining a misspelt name compares it with every declaration, so a link gives up after this many faults.
const MOST_FAULTS: usize = 32;

impl Plan {
    pub fn new(program: &Program, source: &Source, fields: &[Field], external: &[&str]) -> Result<Self, Vec<String>> {
        program.interface.with_table(|table| {
            // What our own rewrites declare is not the struct's to feed.
            let fed = program.linked.uniforms.iter().map(ActiveUniform::is_injected).collect();
            let fed_blocks = program.linked.blocks.iter().map(|block| block.name == OBJECTS).collect();
            let mut planner = Planner { program, source, table, fed, fed_blocks, faults: Vec::new() };
            let mut faults = Vec::new();
            let mut nodes = Vec::new();
            for field in fields {
                if faults.len() >= MOST_FAULTS {
                    faults.push("further fields were not checked".into());
                    return Err(faults);
                }
                nodes.push(planner.field(field, "", table.top_level()));
                // The declarations tell more than the driver's list does, so the list speaks only where they are silent.
                let (declared, active) = (check::faults(field, table), std::mem::take(&mut planner.faults));
                let found = if declared.is_empty() { active } else { declared };
                faults.extend(found.into_iter().map(|fault| match field.place {
                    "" => fault,
                    place => format!("{place}: {fault}"),
                }));
            }
            let nodes: Box<[Node]> = nodes.into();
            let unfed = planner.unfed(external);
            faults.append(&mut planner.faults);
            faults.dedup();
            let holding = |test| FieldMask::of(&nodes, |node| node.any(test));
            let (bindings, blocks) = (
                holding(|node| matches!(node, Node::Sampler(_) | Node::Block(_))),
                holding(|node| matches!(node, Node::Block(_))),
            );
            let plan = Self { fields: nodes, rules: FieldMask::of(fields, has_rule), bindings, blocks, unfed };
            if faults.is_empty() { Ok(plan) } else { Err(faults) }
        })
    }
}

struct Planner<'a> {
    program: &'a Program,
    source: &'a Source,
    table: &'a Table<'a>,
    fed: Vec<bool>,
    fed_blocks: Vec<bool>,
    faults: Vec<String>,
}

/// A field, or an element of one, on its way down to the driver's names.
#[derive(Clone, Copy)]
struct Part<'a> {
    field: &'a Field<'a>,
    declared: Option<&'a Variable<'a>>,
    /// The declared lengths that are left.
    lengths: &'a [Length],
}

impl Planner<'_> {
    fn field(&mut self, field: &Field, prefix: &str, scope: &[Variable]) -> Node {
        if let (true, Type::Struct(schema)) = (field.flatten, field.ty) {
            return self.members(schema.fields, prefix, scope);
        }
        let found = Variable::position(scope, field.name).map(|index| &scope[index]);
        let declared = found.filter(|declared| declared.certain);
        let part = Part { field, declared, lengths: declared.map_or(&[], |declared| declared.lengths) };
        // The driver knows a block by its block name.
        let name = format!("{prefix}{}", found.filter(|found| found.is_block()).map_or(field.name, |block| block.ty));
        let faults = self.faults.len();
        let node = self.node(&field.ty, &name, part);
        if self.faults.len() > faults {
            // A wrong type is one fault; what it leaves unfed is not another.
            self.claim_all(&name);
        }
        // Where the declarations could not be read, a name that the text does not even hold is still surely wrong.
        let unheard_of = || {
            !self.source.mentions(field.name) && !self.source.mentions("##") && !self.program.interface.includes_own()
        };
        if found.is_none() && !field.optional && !self.is_kept(&name) && unheard_of() {
            self.fault(|table, report| table.report_undeclared(None, field.name, report));
        }
        node
    }

    fn members(&mut self, fields: &[Field], prefix: &str, scope: &[Variable]) -> Node {
        Node::Group(fields.iter().map(|field| self.field(field, prefix, scope)).collect(), None)
    }

    fn node(&mut self, ty: &Type, name: &str, part: Part) -> Node {
        if !self.is_kept(name) {
            return Node::Inactive;
        }
        match *ty {
            Type::Numeric(_) | Type::Sampler(_) | Type::Array(Type::Numeric(_) | Type::Sampler(_), _) => {
                self.leaf(ty, name, part)
            }
            Type::Struct(schema) => {
                let scope = part.declared.map_or(&[][..], |declared| self.table.members(declared));
                self.members(schema.fields, &format!("{name}."), scope)
            }
            Type::Array(element, length) => {
                let inner = Part { lengths: part.lengths.get(1..).unwrap_or_default(), ..part };
                let index = |kept: &str| kept[name.len()..].strip_prefix('[')?.split(']').next()?.parse::<usize>().ok();
                let kept = self.kept_under(name).filter_map(index).max().map_or(0, |last| last + 1);
                let elements = (0..kept.min(length.unwrap_or(kept)))
                    .map(|index| self.node(element, &format!("{name}[{index}]"), inner));
                Node::Group(elements.collect(), capacity(part))
            }
            Type::Block(schema, layout) => self.block(schema.fields, layout, name, part),
        }
    }

    fn leaf(&mut self, ty: &Type, name: &str, part: Part) -> Node {
        let Some(&uniform) = self.program.by_name.get(name) else {
            self.faults.push(format!(
                "`{}` is `{}` in Rust, but `{name}` is not in the GLSL",
                part.field.ident,
                ty.glsl()
            ));
            return Node::Inactive;
        };
        let active = &self.program.linked.uniforms[uniform];
        let ours = if let Type::Array(_, length) = *ty { Some(length.unwrap_or(usize::MAX)) } else { None };
        if active.ty != Some(*ty.innermost()) || active.length > ours {
            let theirs = active.ty.map_or("of a type that no field can have", |ty| ty.glsl());
            let length = active.length.map(|length| format!("[{length}]")).unwrap_or_default();
            self.faults.push(format!("`{}` does not fit `{name}`, which is {theirs}{length}", part.field.ident));
            return Node::Inactive;
        }
        if std::mem::replace(&mut self.fed[uniform], true) {
            self.faults.push(format!("two fields feed `{name}`"));
        }
        let length = active.length.unwrap_or(1);
        let sampler = |element, ty| {
            let (label, optional) = (part.field.label(""), part.field.optional);
            Node::Sampler(Box::new(SamplerNode { label, uniform, element, ty, optional }))
        };
        match *ty {
            Type::Sampler(ty) => sampler(0, ty),
            Type::Array(&Type::Sampler(ty), _) => {
                Node::Group((0..length).map(|element| sampler(element, ty)).collect(), capacity(part))
            }
            Type::Array(&Type::Numeric(element), _) => {
                Node::Array(Box::new(ArrayNode { uniform, element, length, capacity: capacity(part) }))
            }
            _ => self.as_kept(uniform),
        }
    }

    /// The node for a uniform of numbers, in the shape that the driver reports.
    fn as_kept(&self, uniform: usize) -> Node {
        let active = &self.program.linked.uniforms[uniform];
        match (active.ty, active.length) {
            (Some(Type::Numeric(numeric)), None) => Node::Value(uniform, numeric.words()),
            (Some(Type::Numeric(element)), Some(length)) => {
                Node::Array(Box::new(ArrayNode { uniform, element, length, capacity: None }))
            }
            _ => Node::Inactive,
        }
    }

    fn block(&mut self, fields: &[Field], layout: Layout, name: &str, part: Part) -> Node {
        let index = self.program.linked.blocks.iter().position(|block| block.name == name);
        let (Some(index), Some(declared)) = (index, part.declared) else {
            self.faults.push(format!("the layout of the block `{name}` cannot be read; declare it without macros"));
            return Node::Inactive;
        };
        if std::mem::replace(&mut self.fed_blocks[index], true) {
            self.faults.push(format!("two fields feed the block `{name}`"));
        }
        let last_length = self.table.members(declared).last().and_then(|member| member.lengths.first());
        // In a uniform block, the compiler takes a missing length from the greatest index.
        let is_unsized = layout == Layout::Std430 && last_length == Some(&Length::Unsized);
        let ours = layout.block_size(fields);
        let size = match (self.program.linked.blocks[index].size, ends_in_vec(fields), last_length) {
            (Some(theirs), false, _) if theirs.next_multiple_of(16) == ours => ours,
            (Some(theirs), true, _) if self.lengths_are_known(declared) => theirs.next_multiple_of(16),
            (None, false, _) if self.lengths_are_known(declared) => ours,
            (None, true, Some(&length)) if self.lengths_are_known(declared) => {
                ours + layout.last_stride(fields) * if let Length::Known(length) = length { length } else { 1 }
            }
            (theirs, open, _) => {
                self.faults.push(match theirs.filter(|_| !open) {
                    Some(theirs) => {
                        format!("the block `{name}` ({}) has {theirs} bytes, but its struct has {ours}", declared.place)
                    }
                    None => format!(
                        "an array length in the block `{name}` ({}) cannot be read; write it as a number",
                        declared.place
                    ),
                });
                0
            }
        };
        Node::Block(Box::new(BlockNode { label: part.field.label(""), index, size, is_unsized }))
    }

    fn lengths_are_known(&self, parent: &Variable) -> bool {
        self.table
            .members(parent)
            .iter()
            .all(|member| !member.lengths.contains(&Length::Unknown) && self.lengths_are_known(member))
    }

    /// Reports what is active but never set, and returns what lives on its initializer.
    fn unfed(&mut self, external: &[&str]) -> Box<[Node]> {
        let Self { program, table, .. } = *self;
        let is_external = |declared: Option<&Variable>, name: &str| {
            let names =
                |external: &&str| declared.is_some_and(|declared| Variable::position(&[*declared], external).is_some());
            !program.linked.is_closed && (external.contains(&name) || external.iter().any(names))
        };
        let (mut initialized, mut never_set) = (Vec::new(), Vec::new());
        for (index, uniform) in program.linked.uniforms.iter().enumerate().filter(|&(index, _)| !self.fed[index]) {
            let declared = uniform.declaration(table);
            let starts_nonzero = program.slots[index].initial.iter().any(|&word| word != 0);
            if is_external(declared, uniform.root()) {
            } else if starts_nonzero || declared.is_some_and(|declared| declared.kind == Kind::Initialized) {
                initialized.push(self.as_kept(index));
            } else {
                never_set.push((uniform.name.as_str(), declared));
            }
        }
        for (block, _) in program.linked.blocks.iter().zip(&self.fed_blocks).filter(|(_, fed)| !**fed) {
            let name = block.name.split('[').next().unwrap_or_default();
            let declared = table.top_level().iter().find(|declared| declared.is_block() && declared.ty == name);
            never_set.extend((!is_external(declared, name)).then_some((name, declared)));
        }
        for (name, declared) in never_set {
            let place = declared.map_or(table.origin, |declared| declared.place);
            let otherwise = match program.linked.is_closed {
                true => "as on Vulkan no uniform can be external",
                false => "or list it as external if other code sets it",
            };
            self.faults.push(format!("no field feeds `{name}` ({place}); add one, {otherwise}"));
        }
        initialized.into()
    }

    /// The driver's names that are `name`, or a member or element of it.
    fn kept_under<'s>(&'s self, name: &'s str) -> impl Iterator<Item = &'s str> {
        let from = (std::ops::Bound::Included(name), std::ops::Bound::Unbounded);
        let uniforms = self
            .program
            .by_name
            .range::<str, _>(from)
            .map(|(kept, _)| kept)
            .take_while(move |kept| kept.starts_with(name));
        let blocks = self.program.linked.blocks.iter().map(|block| &block.name);
        uniforms.chain(blocks).map(String::as_str).filter(move |kept| is_within(kept, name))
    }

    fn is_kept(&self, name: &str) -> bool {
        self.kept_under(name).next().is_some()
    }

    fn claim_all(&mut self, name: &str) {
        let linked = &self.program.linked;
        let uniforms = linked.uniforms.iter().map(|uniform| &uniform.name).zip(&mut self.fed);
        let blocks = linked.blocks.iter().map(|block| &block.name).zip(&mut self.fed_blocks);
        uniforms.chain(blocks).for_each(|(kept, fed)| *fed |= is_within(kept, name));
    }

    fn fault(&mut self, write: impl FnOnce(&Table, &mut Report)) {
        self.faults.push(Report::text(|report| write(self.table, report)));
    }
}

fn is_within(kept: &str, name: &str) -> bool {
    kept.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

fn capacity(part: Part) -> Option<Box<Capacity>> {
    let Some(&Length::Known(length)) = part.lengths.first() else { return None };
    Some(Box::new(Capacity { label: part.field.label(""), length }))
}
