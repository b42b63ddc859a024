//! From a [`Setting`] to a value.
//!
//! A `check` function needs the real value, so a change is made first, and undone if it is refused. Hence nothing is
//! dropped that could not be made again.

use super::{Refusal, Setting, find_field, read, split_field, split_index};
use crate::uniform::{FieldMask, Uniform, Uniforms, validate::first_fault};

/// A setting on its way to the part of a value that `name` leads to.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Change<'a> {
    pub(crate) name: &'a str,
    pub(crate) setting: &'a Setting,
    /// It puts back what was there, valid or not.
    pub(crate) is_undo: bool,
}

impl<'a> Change<'a> {
    pub(crate) fn whole(setting: &'a Setting) -> Self {
        Self { name: "", setting, is_undo: false }
    }
}

/// A field of any type, borrowed to be changed.
#[doc(hidden)]
pub trait Place {
    fn assign_words(&mut self, words: &mut dyn Iterator<Item = u32>) -> Option<()>;
    fn take_change(&mut self, change: Change) -> Result<(), Refusal>;
}

impl<T: Uniform> Place for T {
    fn assign_words(&mut self, words: &mut dyn Iterator<Item = u32>) -> Option<()> {
        self.assign(words)
    }

    fn take_change(&mut self, change: Change) -> Result<(), Refusal> {
        self.write(change)
    }
}

pub(super) fn set<U: Uniforms>(values: &mut U, name: &str, setting: &Setting) -> Result<(), Refusal> {
    let old = read::read_fields(values, name)?;
    let written = write_fields(values, Change { name, ..Change::whole(setting) }).and_then(|()| {
        // Another field may have been assigned a bad value, which must not stop this one from being set.
        let mut touched = FieldMask::EMPTY;
        let mut touch = |ident| values.field_index(ident).into_iter().for_each(|index| touched.insert(index));
        match (name, setting) {
            ("", Setting::Struct(fields)) => fields.iter().for_each(|(ident, _)| touch(ident)),
            _ => touch(split_field(name).0),
        }
        first_fault(values, touched)
            .map_or(Ok(()), |(field, path, reason)| Err(Refusal { name: format!("{}{path}", field.ident), reason }))
    });
    written.inspect_err(|_| drop(write_fields(values, Change { name, setting: &old, is_undo: true })))
}

/// `Uniform::assign` of a struct.
#[doc(hidden)]
pub fn assign_fields<U: Uniforms>(values: &mut U, words: &mut dyn Iterator<Item = u32>) -> Option<()> {
    (0..U::SCHEMA.fields.len()).try_for_each(|index| values.field_mut(index)?.assign_words(words))
}

/// `Uniform::write` of a struct.
#[doc(hidden)]
pub fn write_fields<U: Uniforms>(values: &mut U, change: Change) -> Result<(), Refusal> {
    let mut write = |ident: &str, change: Change| {
        let index = find_field(values, ident)?;
        let place = values.field_mut(index).ok_or_else(|| Refusal::new("cannot be set by name"));
        place.and_then(|place| place.take_change(change)).map_err(|refusal| refusal.inside(ident))
    };
    match (change.name, change.setting) {
        ("", Setting::Struct(fields)) => {
            fields.iter().try_for_each(|(ident, setting)| write(ident, Change { setting, ..change }))
        }
        ("", other) => Err(other.is_not(&format!("the fields of `{}`", U::SCHEMA.name))),
        (name, _) => {
            let (ident, name) = split_field(name);
            write(ident, Change { name, ..change })
        }
    }
}

/// A block has rules of its own, which the struct around it does not look at.
pub(crate) fn write_block<U: Uniforms>(values: &mut U, change: Change) -> Result<(), Refusal> {
    if change.is_undo { write_fields(values, change) } else { set(values, change.name, change.setting) }
}

/// Passes a change on to the element that it names, or to each.
pub(crate) fn write_elements<T>(
    items: &mut [T],
    change: Change,
    write: impl Fn(&mut T, Change) -> Result<(), Refusal>,
) -> Result<(), Refusal> {
    if !change.name.is_empty() {
        let (index, name) = split_index(change.name, items.len())?;
        return write(&mut items[index], Change { name, ..change }).map_err(|refusal| refusal.at(index));
    }
    let settings = change.setting.elements(Some(items.len()))?;
    items.iter_mut().zip(settings).enumerate().try_for_each(|(index, (item, setting))| {
        write(item, Change { setting, ..change }).map_err(|refusal| refusal.at(index))
    })
}

/// `Uniform::write` of a type that is only its words.
pub(crate) fn write_numbers<T: Uniform>(value: &mut T, change: Change) -> Result<(), Refusal> {
    let words_of = |setting: &Setting| {
        let mut words = Vec::new();
        setting.push_words(&T::TYPE, &T::FORM, &mut words).map(|()| words)
    };
    // A type that cannot be set, or not without rounding, still takes the value that it has.
    let old = read::read(value, &T::TYPE, &T::FORM, change.name)?;
    let words = words_of(change.setting);
    if words.as_ref().map_or(old == *change.setting, |words| words_of(&old).as_ref() == Ok(words)) {
        return Ok(());
    }
    if !change.name.is_empty() {
        return Err(Refusal::new("can only be set as a whole"));
    }
    let assigned = value.assign(&mut words?.into_iter());
    assigned
        .ok_or_else(|| Refusal::new("cannot be set to that: its type lacks `Uniform::assign`, or refuses the value"))
}
