//! Moves a value's words to and from their places in a block.

use std::ops::Range;

use super::{Field, FieldVisitor, Layout, Type, Uniform, Uniforms, Visitor, ends_in_vec};

/// Writes every field into `bytes`, which are zero, and grows them for a `Vec`.
pub(super) fn pack<T: Uniforms>(layout: Layout, value: &T, bytes: &mut Vec<u8>) {
    walk(layout, value, None, &mut |offset, words| put(bytes, offset, words));
}

/// Rewrites the field of a packed value that lies at `span`, and returns where it lies now: a `Vec` may have grown.
pub(crate) fn repack_field<T: Uniforms>(
    layout: Layout,
    value: &T,
    index: usize,
    span: Range<usize>,
    bytes: &mut Vec<u8>,
) -> Range<usize> {
    let open_ended = index + 1 == T::SCHEMA.fields.len() && ends_in_vec(T::SCHEMA.fields);
    if open_ended {
        bytes.truncate(span.start);
        bytes.resize(layout.size::<T>(), 0);
    } else {
        bytes[span.clone()].fill(0);
    }
    walk(layout, value, Some(index), &mut |offset, words| put(bytes, offset, words));
    if open_ended { span.start..bytes.len() } else { span }
}

/// Overwrites `value` from `bytes`, which were packed from a value with the same lengths.
pub(crate) fn unpack<T: Uniforms + Uniform>(layout: Layout, bytes: &[u8], value: &mut T) -> Option<()> {
    let mut found = Vec::new();
    walk(layout, value, None, &mut |offset, words| {
        let stored = bytes.get(offset..offset + size_of_val(words)).unwrap_or_default();
        found.extend(stored.as_chunks().0.iter().map(|&word| u32::from_ne_bytes(word)));
    });
    value.assign(&mut found.into_iter())
}

fn put(bytes: &mut Vec<u8>, offset: usize, words: &[u32]) {
    let end = offset + size_of_val(words);
    if bytes.len() < end {
        bytes.resize(end, 0);
    }
    bytes[offset..end].copy_from_slice(bytemuck::cast_slice(words));
}

/// Calls `run` with each stretch of words that has no padding inside, and its offset.
fn walk<T: Uniforms>(layout: Layout, value: &T, only: Option<usize>, run: &mut impl FnMut(usize, &[u32])) {
    value.visit_fields(&mut Members { layout, fields: T::SCHEMA.fields, only, cursor: 0, run });
}

struct Members<'a, F> {
    layout: Layout,
    fields: &'a [Field<'a>],
    only: Option<usize>,
    cursor: usize,
    run: &'a mut F,
}

impl<F: FnMut(usize, &[u32])> FieldVisitor for Members<'_, F> {
    #[inline]
    fn field<T: Uniform>(&mut self, index: usize, value: &T) {
        let Some(field) = self.fields.get(index) else { return };
        let span = self.layout.place(field, self.cursor);
        self.cursor = span.end;
        if self.only.is_none_or(|only| only == index) {
            value.visit(&mut Place { layout: self.layout, ty: &field.ty, offset: span.start, run: self.run });
        }
    }
}

struct Place<'a, F> {
    layout: Layout,
    ty: &'a Type,
    offset: usize,
    run: &'a mut F,
}

impl<F: FnMut(usize, &[u32])> Visitor for Place<'_, F> {
    #[inline]
    fn numbers(&mut self, words: &[u32]) {
        let Type::Numeric(numeric) = *self.ty else { return };
        for (index, column) in words.chunks(numeric.rows.into()).take(numeric.columns.into()).enumerate() {
            (self.run)(self.offset + index * self.layout.column_stride(numeric), column);
        }
    }

    fn elements<T: Uniform>(&mut self, items: &[T]) {
        let Type::Array(element, _) = *self.ty else { return };
        let stride = self.layout.stride(element);
        match T::as_words(items) {
            Some(words) if size_of_val(words) == stride * items.len() => (self.run)(self.offset, words),
            _ => {
                for (index, item) in items.iter().enumerate() {
                    let offset = self.offset + index * stride;
                    item.visit(&mut Place { layout: self.layout, ty: element, offset, run: self.run });
                }
                // The last element's padding counts towards the length that a shader sees.
                (self.run)(self.offset + stride * items.len(), &[]);
            }
        }
    }

    fn structure(&mut self, value: &impl Uniforms) {
        let Type::Struct(schema) = *self.ty else { return };
        let Self { layout, offset: cursor, .. } = *self;
        value.visit_fields(&mut Members { layout, fields: schema.fields, only: None, cursor, run: self.run });
    }
}
