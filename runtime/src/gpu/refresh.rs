//! Keeping what is made from a texture's texels up to date: its resolved samples, its mipmaps, and copies of its levels.

use std::sync::Arc;

use crate::{
    backend::{Backend, TexelBox, TextureBox},
    error::Result,
    resource::{Dependent, Handle, Levels, Owner, Role, SampledCopy, TextureDescriptor, TextureId, TextureRecord},
};

/// Resolves a texture, and makes its mipmaps if they are needed, unless those are up to date already.
///
/// Everything that samples, reads or lends a texture calls this first.
pub(crate) fn refresh_texture(
    backend: &mut dyn Backend,
    record: &TextureRecord,
    id: TextureId,
    needs_mipmaps: bool,
) -> Result<()> {
    // Most textures have nothing that can go stale, and this spares them the record's lock.
    if !needs_mipmaps && !record.has(Dependent::Resolved) {
        return Ok(());
    }
    let now = record.snapshot(|| backend.host_writes(id));
    if record.is_stale(Dependent::Resolved, now) {
        backend.resolve(id)?;
        record.note_made(Dependent::Resolved, now);
    }
    if needs_mipmaps && record.is_stale(Dependent::Mipmaps, now) {
        backend.generate_mipmaps(id)?;
        record.note_made(Dependent::Mipmaps, now);
    }
    Ok(())
}

/// A texture that holds what these levels of another hold now. It is kept with the original, and is filled only if stale.
///
/// It stands in for a depth buffer that is attached, and on OpenGL for a second range of one texture's levels.
/// The original must have been [refreshed](refresh_texture). No binding changes.
pub(crate) fn copy_for_sampling(
    backend: &mut dyn Backend,
    owner: &Arc<Owner>,
    record: &TextureRecord,
    id: TextureId,
    levels: Levels,
) -> Result<TextureId> {
    let now = record.snapshot(|| backend.host_writes(id));
    // The copy is out of the record while it is filled, so that one that failed is dropped.
    let (texture, is_current) = match record.take_copy(levels) {
        Some(copy) => (copy.texture, copy.made_from == now),
        None => (create_copy(backend, owner, record, levels)?, false),
    };
    let copy = texture.handle.id_in(owner).expect("a copy belongs to the context of its original");
    if !is_current {
        for level in 0..levels.count {
            let texels = TexelBox::whole(level, texture.level_size(level));
            let from = TextureBox { texture: id, texels: TexelBox { level: levels.first + level, ..texels } };
            backend.copy_texels(from, TextureBox { texture: copy, texels })?;
        }
    }
    record.keep_copy(SampledCopy { levels, texture, made_from: now });
    Ok(copy)
}

fn create_copy(
    backend: &mut dyn Backend,
    owner: &Arc<Owner>,
    original: &TextureRecord,
    levels: Levels,
) -> Result<Arc<TextureRecord>> {
    let descriptor =
        TextureDescriptor { levels: levels.count, ..TextureDescriptor::new(original.dimension, original.format) };
    let size = original.level_size(levels.first);
    let id = backend.create_texture(descriptor)?;
    let record = TextureRecord::new(Handle::new(owner, id), descriptor, Role::Standalone, size);
    backend.allocate_texture(id, size)?;
    Ok(Arc::new(record))
}
