//! The numbers by which a backend knows its objects. Each kind has its own type, so two cannot be mixed up.

use std::{
    marker::PhantomData,
    ops::{Index, IndexMut},
};

use slab::Slab;

/// The id of one kind of object. It means something only to the backend that gave it out, and is reused once the object
/// has been freed.
pub(crate) trait Id: Copy + Into<ResourceId> {
    fn from_index(index: usize) -> Self;
    fn index(self) -> usize;
}

macro_rules! ids {
    ($($(#[$doc:meta])* $kind:ident($id:ident),)*) => {
        /// The id of an object of any kind.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum ResourceId {
            $($kind($id),)*
        }

        $(
            $(#[$doc])*
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
            pub(crate) struct $id(usize);

            impl Id for $id {
                #[inline(always)]
                fn from_index(index: usize) -> Self {
                    Self(index)
                }

                #[inline(always)]
                fn index(self) -> usize {
                    self.0
                }
            }

            impl From<$id> for ResourceId {
                fn from(id: $id) -> Self {
                    Self::$kind(id)
                }
            }
        )*
    };
}

ids! {
    /// A texture.
    Texture(TextureId),
    /// A set of texture views that can be drawn to together. Freeing it leaves the textures.
    Target(TargetId),
    /// A buffer.
    Buffer(BufferId),
    /// A set of buffers that are drawn together. Freeing it leaves the buffers.
    Mesh(MeshId),
    /// A linked program.
    Program(ProgramId),
    /// A result that the GPU has yet to deliver.
    Pending(PendingId),
}

/// A backend's objects of one kind. It chooses their ids.
pub(crate) struct IdMap<I, T> {
    objects: Slab<T>,
    id: PhantomData<I>,
}

impl<I: Id, T> IdMap<I, T> {
    pub fn insert(&mut self, object: T) -> I {
        I::from_index(self.objects.insert(object))
    }

    pub fn remove(&mut self, id: I) -> T {
        self.objects.remove(id.index())
    }

    pub fn ids(&self) -> Vec<I> {
        self.objects.iter().map(|(index, _)| I::from_index(index)).collect()
    }

    #[cfg(feature = "vulkan")]
    pub fn drain(&mut self) -> impl Iterator<Item = T> {
        self.objects.drain()
    }
}

impl<I, T> Default for IdMap<I, T> {
    fn default() -> Self {
        Self { objects: Slab::new(), id: PhantomData }
    }
}

impl<I: Id, T> Index<I> for IdMap<I, T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, id: I) -> &T {
        &self.objects[id.index()]
    }
}

impl<I: Id, T> IndexMut<I> for IdMap<I, T> {
    #[inline(always)]
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.objects[id.index()]
    }
}
