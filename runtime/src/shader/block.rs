//! Uniform blocks and storage blocks.

use std::{
    cell::RefCell,
    fmt,
    sync::{Arc, Mutex, atomic::Ordering},
};

use super::{Holder, Store, block_sync, plan::BlockNode};
use crate::{
    Error, Gpu, Result, Uniform, Uniforms,
    backend::{Access, Context},
    uniform::{
        Layout, Published, Queue, Refusal, SharedBytes, Type, Visitor, lock,
        reflect::{Change, write_block},
        repack_field, unique_id, unpack, validate,
    },
};

/// A struct as a `layout(std140) uniform` block. See [`BlockOf`].
pub type Block<T> = BlockOf<T, false>;
/// A struct as a `layout(std430) buffer` block, on OpenGL 4.3 and GLES 3.1. See [`BlockOf`].
///
/// Shaders can write to it. A setter overwrites only its own field, and [`edit`](BlockOf::edit) overwrites them all.
pub type Storage<T> = BlockOf<T, true>;

/// A handle to a block: a field for any number of shaders, changed through `&self` from any thread. Clones share it.
///
/// It has the struct's setters. The next draw that uses it uploads what changed, once for all of them. You write no
/// padding and choose no binding point. The last field may be a `Vec`.
pub struct BlockOf<T, const STORAGE: bool>(Arc<Inner<T>>);

struct Inner<T> {
    value: Mutex<T>,
    shared: SharedBytes,
}

/// Which of the fields that a change may touch count as set, and so overwrite what shaders wrote.
#[derive(Clone, Copy, PartialEq)]
enum Sets {
    Every,
    Changed,
}

impl<T: Uniforms, const STORAGE: bool> BlockOf<T, STORAGE> {
    const LAYOUT: Layout = if STORAGE { Layout::Std430 } else { Layout::Std140 };

    /// A block that holds `value`. Nothing reaches the GPU before a draw uses it.
    pub fn new(value: T) -> Self {
        let spans = T::SCHEMA.fields.iter().scan(0, |cursor, field| {
            let span = Self::LAYOUT.place(field, *cursor);
            *cursor = span.end;
            Some((span, 0))
        });
        let published =
            Published { bytes: vec![0; Self::LAYOUT.size::<T>()], fields: spans.collect(), ..Published::default() };
        let shared = SharedBytes { layout: Self::LAYOUT, version: 0.into(), published: Mutex::new(published) };
        let block = Self(Arc::new(Inner { value: Mutex::new(value), shared }));
        block.edit(|_| ());
        block
    }

    /// Changes any fields. Draws go on meanwhile, and see all of the change or none.
    ///
    /// # Panics
    ///
    /// If `edit` reads or sets this same block other than through its argument, which could only deadlock.
    pub fn edit<R>(&self, edit: impl FnOnce(&mut T) -> R) -> R {
        self.change(None, Sets::Every, edit)
    }

    /// The value that was last set. For what shaders wrote to a [`Storage`], use [`read`](Storage::read).
    pub fn get(&self) -> T
    where
        T: Clone,
    {
        self.with_value(|value| value.clone())
    }

    /// `change` may touch one field, or with `None`, any.
    fn change<R>(&self, field: Option<usize>, sets: Sets, change: impl FnOnce(&mut T) -> R) -> R {
        /// Publishes as it is dropped, so that the bytes match the value even after a panic.
        struct Publish<'a, T: Uniforms>(&'a mut T, &'a SharedBytes, Option<usize>, Sets);

        impl<T: Uniforms> Drop for Publish<'_, T> {
            fn drop(&mut self) {
                let Self(value, shared, field, sets) = self;
                let invalid = validate::validate(*value, Queue::of(T::SCHEMA.fields, validate::has_rule)).err();
                let published = &mut *lock(&shared.published);
                let version = unique_id();
                let Published { bytes, fields, .. } = published;
                for index in field.map_or(0..fields.len(), |index| index..index + 1) {
                    let (span, written) = &mut fields[index];
                    let before = (*sets == Sets::Changed).then(|| bytes[span.clone()].to_vec());
                    *span = repack_field(shared.layout, *value, index, span.clone(), bytes);
                    if before.is_none_or(|before| before != bytes[span.clone()]) {
                        *written = version;
                    }
                }
                published.invalid = invalid;
                shared.version.store(version, Ordering::Release);
            }
        }

        self.with_value(|value| change(Publish(value, &self.0.shared, field, sets).0))
    }

    fn with_value<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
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
        work(&mut lock(&self.0.value))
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
        self.change(None, Sets::Changed, |value| write_block(value, change))
    }
}

impl<U, const STORAGE: bool> Holder for &BlockOf<U, STORAGE> {
    type Values = U;
}

impl<U: Uniforms, T, const STORAGE: bool> Store<T> for &BlockOf<U, STORAGE> {
    fn store(self, index: usize, field: fn(&mut U) -> &mut T, value: T) {
        self.change(Some(index), Sets::Every, |values| *field(values) = value);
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
        f.debug_tuple(if STORAGE { "Storage" } else { "Block" }).field(&self.0.value).finish()
    }
}
