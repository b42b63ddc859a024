//! Uniform blocks and storage blocks.

use std::{
    cell::RefCell,
    fmt,
    ops::{Deref, DerefMut, Range},
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    sync::{Arc, Mutex, atomic::Ordering},
};

use super::{
    Holder, Store,
    block_diff::{Diff, OPEN_END, vec_address},
    block_sync,
    block_undo::{Stranded, undo},
    plan::BlockNode,
};
use crate::{
    backend::Access,
    error::{Error, Result},
    gpu::{Context, Gpu},
    sync::{lock, unique_id},
    uniform::{
        FieldMask, Layout, Published, Refusal, SharedBytes, Type, Uniform, Uniforms, Visitor,
        reflect::{Change, write_block},
        repack_field, unpack, validate,
    },
};

/// A struct as a `layout(std140) uniform` block. See [`BlockOf`].
pub type Block<T> = BlockOf<T, false>;
/// A struct as a `layout(std430) buffer` block, on OpenGL 4.3 and GLES 3.1. See [`BlockOf`].
///
/// Shaders can write to it. A setter overwrites only its own field, and `edit` only what it sets or changes.
pub type Storage<T> = BlockOf<T, true>;

/// A handle to a block: a field for any number of shaders, changed through `&self` from any thread. Clones share it.
///
/// It has the struct's setters. The next draw that uses it uploads what changed, once for all of them. You write no
/// padding and choose no binding point. The last field may be a `Vec`.
pub struct BlockOf<T, const STORAGE: bool>(Arc<Inner<T>>);

struct Inner<T> {
    held: Mutex<Held<T>>,
    shared: SharedBytes,
}

struct Held<T> {
    value: T,
    stranded: Vec<Stranded>,
}

/// The struct inside the `edit` of a [`Storage`]. It has the struct's fields and setters.
pub struct Draft<'a, T> {
    value: &'a mut T,
    /// The fields whose setters were called.
    set: Vec<usize>,
}

/// What a change may touch, and so what it overwrites of that which shaders wrote.
#[derive(Clone, Copy)]
enum Reach {
    /// One field, which is written whatever it holds.
    Field(usize),
    /// Any field. Those that differ are written whole.
    Fields,
    /// Any field. Each scalar, vector and matrix that differs is written.
    Values,
}

impl<T: Uniforms, const STORAGE: bool> BlockOf<T, STORAGE> {
    const LAYOUT: Layout = if STORAGE { Layout::Std430 } else { Layout::Std140 };

    /// A block that holds `value`. Nothing reaches the GPU before a draw uses it.
    pub fn new(value: T) -> Self {
        let spans = T::SCHEMA.fields.iter().scan(0, |cursor, field| {
            let span = Self::LAYOUT.place(field, *cursor);
            *cursor = span.end;
            Some(span)
        });
        let published =
            Published { bytes: vec![0; Self::LAYOUT.size::<T>()], fields: spans.collect(), ..Published::default() };
        let shared = SharedBytes { layout: Self::LAYOUT, version: 0.into(), published: Mutex::new(published) };
        let block = Self(Arc::new(Inner { held: Mutex::new(Held { value, stranded: Vec::new() }), shared }));
        block.change(Reach::Fields, |_| ());
        block
    }

    /// The value that was last set. For what shaders wrote to a [`Storage`], use [`read`](Storage::read).
    pub fn get(&self) -> T
    where
        T: Clone,
    {
        self.with_value(|value| value.clone())
    }

    /// Runs `change`, and publishes what it did unless it panics.
    fn change<R>(&self, reach: Reach, change: impl FnOnce(&mut Draft<T>) -> R) -> R {
        self.with_held(|held| {
            let address = STORAGE.then(|| vec_address(&held.value));
            let mut draft = Draft { value: &mut held.value, set: Vec::new() };
            // A `check` function is the user's code too.
            let outcome = catch_unwind(AssertUnwindSafe(|| {
                let result = change(&mut draft);
                (result, validate::validate(draft.value, FieldMask::of(T::SCHEMA.fields, validate::has_rule)).err())
            }));
            let set = draft.set;
            let (result, invalid) = outcome.unwrap_or_else(|panic| {
                held.stranded = undo(Self::LAYOUT, &mut held.value, &lock(&self.0.shared.published));
                resume_unwind(panic)
            });

            let published = &mut *lock(&self.0.shared.published);
            let must_compare = STORAGE && !published.copies.is_empty() && !matches!(reach, Reach::Field(_));
            let old = if must_compare { published.bytes.clone() } else { Vec::new() };
            Self::repack(held, published, reach, &set);
            if let Reach::Field(index) = reach
                && STORAGE
            {
                mark_dirty(published, &[field_span(published, index)]);
            } else if must_compare {
                let vec_moved = address != Some(vec_address(&held.value));
                let diff = Diff { layout: Self::LAYOUT, old: &old, new: &published.bytes, vec_moved };
                let mut spans = Self::changed_spans(&diff, published, reach);
                spans.extend(set.iter().map(|&index| field_span(published, index)));
                mark_dirty(published, &spans);
            }
            published.invalid = invalid.or_else(|| Self::doubt(held));
            self.0.shared.version.store(unique_id(), Ordering::Release);
            result
        })
    }

    /// Packs the fields within `reach`, except those that hold what a panic left.
    fn repack(held: &mut Held<T>, published: &mut Published, reach: Reach, set: &[usize]) {
        let fields = match reach {
            Reach::Field(index) => {
                held.stranded.retain(|field| field.index != index);
                index..index + 1
            }
            Reach::Fields | Reach::Values => {
                if !held.stranded.is_empty() {
                    let packed = Self::LAYOUT.bytes(&held.value);
                    held.stranded.retain(|field| {
                        !set.contains(&field.index) && field.bytes == published.field_in(&packed, field.index)
                    });
                }
                for field in &mut held.stranded {
                    field.is_in_doubt = true;
                }
                0..published.fields.len()
            }
        };
        for index in fields.filter(|&index| held.stranded.iter().all(|field| field.index != index)) {
            let span = published.fields[index].clone();
            published.fields[index] = repack_field(Self::LAYOUT, &held.value, index, span, &mut published.bytes);
        }
    }

    fn changed_spans(diff: &Diff, published: &Published, reach: Reach) -> Vec<Range<usize>> {
        let mut spans = Vec::new();
        if let Reach::Values = reach {
            diff.members(T::SCHEMA.fields, 0..diff.new.len(), &mut spans);
        } else {
            let differs = |&index: &usize| published.field_in(diff.old, index) != published.field_in(diff.new, index);
            spans.extend((0..published.fields.len()).filter(differs).map(|index| field_span(published, index)));
        }
        spans
    }

    /// The label of a field whose value cannot be trusted, and why.
    fn doubt(held: &Held<T>) -> Option<(String, String)> {
        let field = held.stranded.iter().find(|field| field.is_in_doubt)?;
        let reason = "was changed by an `edit` that panicked, and its type lacks the `Uniform::assign` that would put \
                      it back; give it a value through its setter";
        Some((T::SCHEMA.fields[field.index].label(""), reason.into()))
    }

    fn with_value<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        self.with_held(|held| work(&mut held.value))
    }

    fn with_held<R>(&self, work: impl FnOnce(&mut Held<T>) -> R) -> R {
        thread_local!(static HELD: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) });
        struct Release;
        impl Drop for Release {
            fn drop(&mut self) {
                HELD.with_borrow_mut(Vec::pop);
            }
        }

        let address = Arc::as_ptr(&self.0).addr();
        assert!(
            !HELD.with_borrow(|held| held.contains(&address)),
            "inside `edit`, use the closure's argument, not the block"
        );
        HELD.with_borrow_mut(|held| held.push(address));
        let _release = Release;
        work(&mut lock(&self.0.held))
    }
}

/// A field's bytes with the padding after them. The last field takes the zeros after the block along.
fn field_span(published: &Published, index: usize) -> Range<usize> {
    published.fields[index].start..published.fields.get(index + 1).map_or(OPEN_END, |next| next.start)
}

fn mark_dirty(published: &mut Published, spans: &[Range<usize>]) {
    for copy in &mut published.copies {
        copy.mark_dirty(spans);
    }
}

impl<T: Uniforms> Block<T> {
    /// Changes any fields. Draws go on meanwhile, and see all of the change or none. If `edit` panics, it is undone.
    ///
    /// # Panics
    ///
    /// If `edit` reads or sets this same block other than through its argument, which could only deadlock.
    pub fn edit<R>(&self, edit: impl FnOnce(&mut T) -> R) -> R {
        self.change(Reach::Values, |draft| edit(draft))
    }
}

impl<T: Uniforms> Storage<T> {
    /// Changes any fields, as a [`Block`]'s `edit` does, and leaves the rest as shaders wrote it.
    ///
    /// The [`Draft`] holds the values that you last set. A setter overwrites its field. An assignment overwrites each
    /// scalar, vector and matrix that it changes, and a `Vec` that it replaces. So to give a field the value that you
    /// last gave it, as when you reset a counter, call its setter.
    ///
    /// # Panics
    ///
    /// If `edit` reads or sets this same block other than through its argument, which could only deadlock.
    pub fn edit<R>(&self, edit: impl FnOnce(&mut Draft<T>) -> R) -> R {
        self.change(Reach::Values, edit)
    }
}

impl<T: Uniforms + Uniform + Clone> Storage<T> {
    /// The value as it is on this context, with what shaders wrote. It waits for the GPU.
    pub fn read(&self, gpu: &mut Gpu) -> Result<T> {
        let name = T::SCHEMA.name;
        self.with_value(|value| {
            let bytes = gpu.run(Access::Borrow, |Context { backend, owner, stats, .. }| {
                let whole = BlockNode { label: format!("`{name}`"), index: 0, size: 0, is_unsized: true };
                let slot = block_sync::sync(&self.0.shared, &whole, &mut **backend, owner, stats)?;
                let mut bytes = vec![0; slot.size];
                backend.read_buffer(slot.buffer, &mut bytes)?;
                Ok(bytes)
            })?;
            let mut read = value.clone();
            unpack(Self::LAYOUT, &bytes, &mut read).map(|()| read).ok_or_else(|| {
                let reason =
                    "cannot be read back: an enum holds none of its variants, or a type lacks `Uniform::assign`";
                Error::Value { field: format!("`{name}`"), reason: reason.into() }
            })
        })
    }
}

impl<T: Uniforms, const STORAGE: bool> Uniform for BlockOf<T, STORAGE> {
    const TYPE: Type = Type::Block(T::SCHEMA, Self::LAYOUT);

    #[inline]
    fn visit(&self, visitor: &mut impl Visitor) {
        visitor.block(&self.0.shared);
    }

    fn visit_contents(&self, visitor: &mut impl Visitor) {
        self.with_value(|value| visitor.structure(value));
    }

    fn write(&mut self, change: Change) -> Result<(), Refusal> {
        let names_a_part = change.name.trim_start_matches('.').contains(['.', '[']);
        self.change(if names_a_part { Reach::Values } else { Reach::Fields }, |draft| write_block(draft.value, change))
    }
}

impl<U, const STORAGE: bool> Holder for &BlockOf<U, STORAGE> {
    type Values = U;
}

impl<U: Uniforms, T, const STORAGE: bool> Store<T> for &BlockOf<U, STORAGE> {
    fn store(self, index: usize, field: fn(&mut U) -> &mut T, value: T) {
        self.change(Reach::Field(index), |draft| *field(draft) = value);
    }
}

impl<U> Holder for &mut Draft<'_, U> {
    type Values = U;
}

impl<U, T> Store<T> for &mut Draft<'_, U> {
    fn store(self, index: usize, field: fn(&mut U) -> &mut T, value: T) {
        *field(self.value) = value;
        if !self.set.contains(&index) {
            self.set.push(index);
        }
    }
}

impl<T> Deref for Draft<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.value
    }
}

impl<T> DerefMut for Draft<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        self.value
    }
}

impl<T, const STORAGE: bool> Clone for BlockOf<T, STORAGE> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: Uniforms + Default, const STORAGE: bool> Default for BlockOf<T, STORAGE> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T: fmt::Debug, const STORAGE: bool> fmt::Debug for BlockOf<T, STORAGE> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple(if STORAGE { "Storage" } else { "Block" }).field(&self.0.held).finish()
    }
}

impl<T: fmt::Debug> fmt::Debug for Held<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(f)
    }
}
