//! Reads glTF's accessors: typed arrays inside a buffer, which may be strided, quantised or sparse.

use anyhow::{Context, Result, ensure};
use gltf::json::{
    Accessor, Index,
    accessor::ComponentType::{self, *},
    buffer::View,
    validation::USize64,
};
use uniformly::glam::{Mat4, Vec4};

use super::{Import, files::slice, known};

impl Import<'_> {
    /// Reads scalars or vectors whose number of components is one of `lengths`. Missing components come from (0, 0, 0, 1).
    pub fn vectors(&self, index: Index<Accessor>, lengths: &[usize]) -> Result<Vec<Vec4>> {
        let vectors = self.elements(index, lengths, |bytes, ty, normalized| {
            let mut vector = Vec4::W;
            for (axis, bytes) in bytes.chunks(ty.size()).enumerate() {
                vector[axis] = float(bytes, ty, normalized);
            }
            vector
        })?;
        ensure!(vectors.iter().all(|vector| vector.is_finite()), "accessor {index} holds NaN or infinity");
        Ok(vectors)
    }

    pub fn matrices(&self, index: Index<Accessor>) -> Result<Vec<Mat4>> {
        let matrices = self.elements(index, &[16], |bytes, ty, normalized| {
            Mat4::from_cols_array(&std::array::from_fn(|component| {
                float(&bytes[component * ty.size()..][..ty.size()], ty, normalized)
            }))
        })?;
        ensure!(matrices.iter().all(Mat4::is_finite), "accessor {index} holds NaN or infinity");
        Ok(matrices)
    }

    pub fn integers(&self, index: Index<Accessor>) -> Result<Vec<u32>> {
        self.elements(index, &[1], |bytes, _, _| unsigned(bytes))
    }

    /// Reads an accessor, and passes the bytes of each element to `convert`, with the component type and whether integers
    /// are normalised.
    fn elements<T: Clone>(
        &self,
        index: Index<Accessor>,
        lengths: &[usize],
        convert: impl Fn(&[u8], ComponentType, bool) -> T,
    ) -> Result<Vec<T>> {
        let accessor = self.get(index)?;
        let read = || {
            let ty = known(accessor.component_type, "componentType")?.0;
            let length = known(accessor.type_, "type")?.multiplicity();
            ensure!(lengths.contains(&length), "its elements have {length} components, and need {}", lengths[0]);
            let size = length * ty.size();
            let count = accessor.count.0;
            let convert = |bytes: &[u8]| convert(bytes, ty, accessor.normalized);

            let stored = accessor.buffer_view.map(|view| self.chunks(view, accessor.byte_offset, count, size));
            let stored = stored.transpose()?;
            self.spend(count, size_of::<T>() as u64)?;
            let mut elements = match stored {
                Some(chunks) => chunks.map(convert).collect(),
                // An accessor without a buffer view holds zeros.
                None => vec![convert(&[0; 64][..size]); count as usize],
            };
            if let Some(sparse) = &accessor.sparse {
                let indices = &sparse.indices;
                let values = &sparse.values;
                let count = sparse.count.0;
                ensure!(count <= accessor.count.0, "it has more sparse elements than elements");
                let index_size = known(indices.component_type, "sparse.indices.componentType")?.0.size();
                let indices = self.chunks(indices.buffer_view, Some(indices.byte_offset), count, index_size)?;
                let values = self.chunks(values.buffer_view, Some(values.byte_offset), count, size)?;
                for (index, value) in indices.zip(values) {
                    let element =
                        elements.get_mut(unsigned(index) as usize).context("a sparse index is past its end")?;
                    *element = convert(value);
                }
            }
            Ok(elements)
        };
        read().with_context(|| format!("accessor {index}"))
    }

    /// Iterates over `count` elements of `size` bytes in a buffer view, after checking that all of them lie inside it.
    fn chunks(
        &self,
        view: Index<View>,
        offset: Option<USize64>,
        count: u64,
        size: usize,
    ) -> Result<impl Iterator<Item = &[u8]>> {
        let stride = self.get(view)?.byte_stride.map(|stride| stride.0).filter(|&stride| stride > 0).unwrap_or(size);
        ensure!(stride >= size, "the stride of view {view} is less than an element's {size} bytes");
        let length =
            count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride as u64).saturating_add(size as u64));
        let bytes = slice(self.view(view)?, offset.map_or(0, |offset| offset.0), length)
            .with_context(|| format!("its {count} elements reach past the end of view {view}"))?;
        Ok(bytes.chunks(stride).map(move |chunk| &chunk[..size]))
    }
}

/// Reads a little-endian integer of one, two or four bytes.
fn unsigned(bytes: &[u8]) -> u32 {
    bytes.iter().rfold(0, |high, &low| high << 8 | u32::from(low))
}

/// Reads one component as a float.
fn float(bytes: &[u8], ty: ComponentType, normalized: bool) -> f32 {
    let bits = unsigned(bytes);
    let (value, max) = match ty {
        F32 => return f32::from_bits(bits),
        I8 => (f32::from(bits as i8), 127.0),
        U8 => (bits as f32, 255.0),
        I16 => (f32::from(bits as i16), 32767.0),
        U16 => (bits as f32, 65535.0),
        U32 => (bits as f32, u32::MAX as f32),
    };
    if normalized { (value / max).max(-1.0) } else { value }
}
