//! Takes back an edit that panicked.
//!
//! A block's struct need not be `Clone`, so its fields are rebuilt from the bytes that were last published.

use crate::uniform::{Field, Form, Layout, Published, Setting, Type, Uniforms, ends_in_vec, reflect::Change};

/// A field that could not be put back, because its type has no `Uniform::assign`.
///
/// Draws go on with the field's published bytes, until it is given a new value.
pub(super) struct UnrestoredField {
    pub index: usize,
    /// The packed value that the panic left in it.
    pub bytes: Vec<u8>,
    /// Whether a later edit has left those bytes. That edit either did not touch the field, or assigned it the same
    /// value on purpose. As nothing tells which, draws fail until its setter is called.
    pub is_in_doubt: bool,
}

/// Gives each field of `value` its published value again, and returns the fields that refuse.
pub(super) fn undo<T: Uniforms>(layout: Layout, value: &mut T, published: &Published) -> Vec<UnrestoredField> {
    let differing = |value: &T| {
        let packed = layout.bytes(value);
        let fields = (0..T::SCHEMA.fields.len()).filter_map(|index| {
            let bytes = published.field_in(&packed, index);
            let differs = bytes != published.field_in(&published.bytes, index);
            differs.then(|| UnrestoredField { index, bytes: bytes.to_vec(), is_in_doubt: false })
        });
        fields.collect::<Vec<_>>()
    };
    for UnrestoredField { index, .. } in differing(value) {
        let field = &T::SCHEMA.fields[index];
        let span = &published.fields[index];
        let setting = setting_of(layout, &field.ty, &field.form, &published.bytes[..span.end], span.start);
        if let Some(place) = value.field_mut(index) {
            // A field that refuses still differs below.
            _ = place.take_change(Change::whole(&setting));
        }
    }
    differing(value)
}

/// The value that lies in `bytes` from `start` to their end.
fn setting_of(layout: Layout, ty: &Type, form: &Form, bytes: &[u8], start: usize) -> Setting {
    if matches!(form, Form::Option(_)) && bytes[start..].iter().all(|&byte| byte == 0) {
        return Setting::None;
    }
    match *ty {
        Type::Numeric(numeric) => {
            let columns = bytes[start..].chunks(layout.column_stride(numeric)).take(numeric.columns.into());
            let words = columns.flat_map(|column| &column.as_chunks().0[..numeric.rows.into()]);
            let words: Vec<_> = words.map(|&word| u32::from_ne_bytes(word)).collect();
            Setting::of_words(numeric, form.required(), &words)
        }
        Type::Array(element, _) => {
            let stride = layout.stride(element).max(1);
            let element = |at| setting_of(layout, element, form.element(), &bytes[..at + stride], at);
            Setting::List((start..bytes.len()).step_by(stride).map(element).collect())
        }
        Type::Struct(schema) => {
            let mut cursor = start;
            let member = |field: &Field| {
                let span = layout.place(field, cursor);
                cursor = span.end;
                let end = if ends_in_vec(&[*field]) { bytes.len() } else { span.end };
                (field.ident.to_owned(), setting_of(layout, &field.ty, &field.form, &bytes[..end], span.start))
            };
            Setting::Struct(schema.fields.iter().map(member).collect())
        }
        Type::Sampler(_) | Type::Block(..) => unreachable!("a block holds no samplers and no blocks"),
    }
}
