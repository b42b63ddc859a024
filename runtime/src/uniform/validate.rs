//! `range` and `check`.

use std::fmt::Display;

use super::{Field, FieldMask, FieldVisitor, Key, Range, Refusal, Scalar, Type, Uniform, Uniforms, Visitor};

/// What a `check` function may return.
#[diagnostic::on_unimplemented(
    message = "a `check` function returns `bool` or `Result<(), impl Display>`, not `{Self}`"
)]
pub trait Verdict {
    /// Why the value was refused, if it was.
    fn verdict(self, check: &str) -> Result<(), String>;
}

impl Verdict for bool {
    fn verdict(self, check: &str) -> Result<(), String> {
        if self { Ok(()) } else { Err(format!("is refused by `{check}`")) }
    }
}

impl<E: Display> Verdict for Result<(), E> {
    fn verdict(self, check: &str) -> Result<(), String> {
        self.map_err(|reason| format!("is refused by `{check}`: {reason}"))
    }
}

/// Whether the field, or anything inside it, has a rule. A block validates itself.
pub(crate) fn has_rule(field: &Field) -> bool {
    let nested = matches!(field.ty.innermost(), Type::Struct(schema) if schema.fields.iter().any(has_rule));
    field.checked || field.range.is_some() || nested
}

/// Finds the first of the `queued` fields that breaks a rule, and returns its label and the reason.
pub(crate) fn validate<U: Uniforms>(values: &U, queued: FieldMask) -> Result<(), (String, String)> {
    if U::SCHEMA.fields.is_empty() {
        let mut declared = DeclaredRanges { values, queued, result: Ok(()) };
        values.visit_fields(&mut declared);
        return declared.result;
    }
    first_fault(values, queued).map_or(Ok(()), |(field, path, reason)| Err((field.label(&path), reason)))
}

/// Checks one value against the range of a field that is known only at run time.
pub(super) fn check_range(field: &Field, value: &impl Uniform) -> Result<(), Refusal> {
    let mut rule = Rule { ty: field.ty.innermost(), range: field.range, fault: None };
    value.visit(&mut rule);
    rule.fault.map_or(Ok(()), |Fault { path, reason }| Err(Refusal { name: path, reason }))
}

/// Checks the fields of `Values`, which are not in its schema.
struct DeclaredRanges<'a, U> {
    values: &'a U,
    queued: FieldMask,
    result: Result<(), (String, String)>,
}

impl<U: Uniforms> FieldVisitor for DeclaredRanges<'_, U> {
    fn field<T: Uniform>(&mut self, index: usize, value: &T) {
        if let Some(field) = self.values.field_at(index).filter(|_| self.queued.contains(index) && self.result.is_ok())
        {
            self.result = check_range(&field, value).map_err(|refusal| (field.label(&refusal.name), refusal.reason));
        }
    }
}

/// The first of the `queued` fields that breaks a rule, the path to the fault inside it, and the reason.
#[inline(always)]
pub(super) fn first_fault<U: Uniforms>(
    values: &U,
    queued: FieldMask,
) -> Option<(&'static Field<'static>, String, String)> {
    // `Values` checks a value as it is set by name, and may have thousands of others.
    if U::SCHEMA.fields.is_empty() {
        return None;
    }
    let mut members = Members { fields: U::SCHEMA.fields, queued, fault: None };
    values.visit_fields(&mut members);
    members.fault.map(|(index, fault)| (&U::SCHEMA.fields[index], fault.path, fault.reason))
}

struct Fault {
    /// Grows from the inside out, so that a valid value costs no text.
    path: String,
    reason: String,
}

struct Members {
    fields: &'static [Field<'static>],
    queued: FieldMask,
    fault: Option<(usize, Fault)>,
}

impl Members {
    #[inline(always)]
    fn wanted(&self, index: usize) -> Option<&'static Field<'static>> {
        self.fields.get(index).filter(|_| self.queued.contains(index) && self.fault.is_none())
    }
}

impl FieldVisitor for Members {
    #[inline(always)]
    fn field<T: Uniform>(&mut self, index: usize, value: &T) {
        if let Some(field) = self.wanted(index) {
            let mut rule = Rule { ty: field.ty.innermost(), range: field.range, fault: None };
            value.visit(&mut rule);
            self.fault = rule.fault.map(|fault| (index, fault));
        }
    }

    #[inline(always)]
    fn check(&mut self, index: usize, check: impl FnOnce() -> Result<(), String>) {
        if self.wanted(index).is_some() {
            self.fault = check().err().map(|reason| (index, Fault { path: String::new(), reason }));
        }
    }
}

struct Rule<'a> {
    ty: &'a Type,
    range: Option<Range>,
    fault: Option<Fault>,
}

impl Visitor for Rule<'_> {
    #[inline]
    fn numbers(&mut self, words: &[u32]) {
        let (Some(range), Type::Numeric(numeric)) = (self.range, self.ty) else { return };
        for &word in words {
            // A float is compared as a float: 0.1f32 is above 0.1f64, and must pass `..=0.1`.
            let (value, start, end) = match numeric.scalar {
                Scalar::Float => (f32::from_bits(word).into(), (range.start as f32).into(), (range.end as f32).into()),
                Scalar::Int => (f64::from(word.cast_signed()), range.start, range.end),
                Scalar::Uint | Scalar::Bool => (f64::from(word), range.start, range.end),
            };
            if !(value >= start && (value < end || range.inclusive && value == end)) {
                let shown =
                    if numeric.scalar == Scalar::Float { (value as f32).to_string() } else { value.to_string() };
                let reason = format!("holds {shown}, which is outside its range {range}");
                self.fault = Some(Fault { path: String::new(), reason });
                return;
            }
        }
    }

    #[inline]
    fn keyed<T: Uniform>(&mut self, _: Key, value: impl FnOnce() -> T) {
        if self.range.is_some() {
            value().visit(self);
        }
    }

    fn elements<T: Uniform>(&mut self, items: &[T]) {
        if self.range.is_none() && !matches!(self.ty, Type::Struct(_)) {
            return;
        }
        for (index, item) in items.iter().enumerate() {
            item.visit(self);
            if let Some(fault) = &mut self.fault {
                return fault.path.insert_str(0, &format!("[{index}]"));
            }
        }
    }

    fn structure(&mut self, value: &impl Uniforms) {
        let Type::Struct(schema) = self.ty else { return };
        let mut members = Members { fields: schema.fields, queued: FieldMask::ALL, fault: None };
        value.visit_fields(&mut members);
        self.fault = members.fault.map(|(index, Fault { path, reason })| Fault {
            path: format!(".{}{path}", schema.fields[index].ident),
            reason,
        });
    }
}
