//! Arrays of numbers, however they are stored.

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
    /// Vectors of one of these lengths. What they lack of four comes from (0, 0, 0, 1).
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
            Mat4::from_cols_array(&std::array::from_fn(|at| {
                float(&bytes[at * ty.size()..][..ty.size()], ty, normalized)
            }))
        })?;
        ensure!(matrices.iter().all(Mat4::is_finite), "accessor {index} holds NaN or infinity");
        Ok(matrices)
    }

    pub fn integers(&self, index: Index<Accessor>) -> Result<Vec<u32>> {
        self.elements(index, &[1], |bytes, _, _| unsigned(bytes))
    }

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
            let (size, count) = (length * ty.size(), accessor.count.0);
            let convert = |bytes: &[u8]| convert(bytes, ty, accessor.normalized);

            let stored = accessor.buffer_view.map(|view| self.chunks(view, accessor.byte_offset, count, size));
            let stored = stored.transpose()?;
            self.spend(count, size_of::<T>() as u64)?;
            let mut elements = match stored {
                Some(chunks) => chunks.map(convert).collect(),
                None => vec![convert(&[0; 64][..size]); count as usize],
            };
            if let Some(sparse) = &accessor.sparse {
                let (places, values, count) = (&sparse.indices, &sparse.values, sparse.count.0);
                ensure!(count <= accessor.count.0, "it has more sparse elements than elements");
                let place_size = known(places.component_type, "sparse.indices.componentType")?.0.size();
                let places = self.chunks(places.buffer_view, Some(places.byte_offset), count, place_size)?;
                for (place, value) in
                    places.zip(self.chunks(values.buffer_view, Some(values.byte_offset), count, size)?)
                {
                    *elements.get_mut(unsigned(place) as usize).context("a sparse index is past its end")? =
                        convert(value);
                }
            }
            Ok(elements)
        };
        read().with_context(|| format!("accessor {index}"))
    }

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

fn unsigned(bytes: &[u8]) -> u32 {
    bytes.iter().rfold(0, |high, &low| high << 8 | u32::from(low))
}

fn float(bytes: &[u8], ty: ComponentType, normalized: bool) -> f32 {
    let bits = unsigned(bytes);
    let (value, most) = match ty {
        F32 => return f32::from_bits(bits),
        I8 => (f32::from(bits as i8), 127.0),
        U8 => (bits as f32, 255.0),
        I16 => (f32::from(bits as i16), 32767.0),
        U16 => (bits as f32, 65535.0),
        U32 => (bits as f32, u32::MAX as f32),
    };
    if normalized { (value / most).max(-1.0) } else { value }
}
