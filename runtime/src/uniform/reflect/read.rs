//! From a value to a [`Setting`].

use super::{Refusal, Setting, find_field, split_field, split_index};
use crate::{
    resource::AnySampler,
    uniform::{FieldVisitor, Form, Type, Uniform, Uniforms, Visitor},
};

/// The part of `value` that `name` leads to.
pub(super) fn read(value: &impl Uniform, ty: &Type, form: &Form, name: &str) -> Result<Setting, Refusal> {
    let mut reader = Reader { ty, form: form.required(), name, result: None };
    value.visit_contents(&mut reader);
    reader.result.unwrap_or_else(|| Err(Refusal::new("has a hand-written `visit` that does not show its `TYPE`")))
}

pub(super) fn read_fields<U: Uniforms>(values: &U, name: &str) -> Result<Setting, Refusal> {
    let (ident, rest) = split_field(name);
    let wanted = if name.is_empty() { None } else { Some(find_field(values, ident)?) };
    let mut members = Members { values, wanted, rest, result: Ok(Setting::Struct(Vec::new())) };
    match wanted {
        Some(index) => values.visit_field(index, &mut members),
        None => values.visit_fields(&mut members),
    }
    members.result
}

struct Members<'a, U> {
    values: &'a U,
    /// Without one, all are.
    wanted: Option<usize>,
    rest: &'a str,
    result: Result<Setting, Refusal>,
}

impl<U: Uniforms> FieldVisitor for Members<'_, U> {
    fn field<T: Uniform>(&mut self, index: usize, value: &T) {
        let is_wanted = self.wanted.is_none_or(|wanted| wanted == index) && self.result.is_ok();
        let Some(field) = is_wanted.then(|| self.values.field_at(index)).flatten() else { return };
        let part = read(value, &field.ty, &field.form, self.rest).map_err(|refusal| refusal.inside(field.ident));
        match (part, self.wanted, &mut self.result) {
            (Ok(part), None, Ok(Setting::Struct(fields))) => fields.push((field.ident.to_owned(), part)),
            (part, _, result) => *result = part,
        }
    }
}

struct Reader<'a> {
    ty: &'a Type,
    form: &'a Form<'a>,
    name: &'a str,
    result: Option<Result<Setting, Refusal>>,
}

impl Reader<'_> {
    fn leaf(&mut self, setting: Setting) {
        self.result = Some(if self.name.is_empty() { Ok(setting) } else { Err(Refusal::no_such_part(self.name)) });
    }
}

impl Visitor for Reader<'_> {
    fn numbers(&mut self, words: &[u32]) {
        if let Type::Numeric(numeric) = *self.ty {
            self.leaf(Setting::of_words(numeric, self.form, words));
        }
    }

    fn elements<T: Uniform>(&mut self, items: &[T]) {
        let Type::Array(ty, _) = self.ty else { return };
        let one = |index: usize, rest| read(&items[index], ty, self.form.element(), rest).map_err(|e| e.at(index));
        self.result = Some(match self.name {
            "" => (0..items.len()).map(|index| one(index, "")).collect::<Result<_, _>>().map(Setting::List),
            name => split_index(name, items.len()).and_then(|(index, rest)| one(index, rest)),
        });
    }

    fn structure(&mut self, value: &impl Uniforms) {
        self.result = Some(read_fields(value, self.name));
    }

    fn sampler(&mut self, sampler: &AnySampler) {
        if let Type::Sampler(ty) = *self.ty {
            self.leaf(Setting::Sampler(ty, sampler.clone()));
        }
    }

    fn absent(&mut self) {
        self.leaf(Setting::None);
    }
}
