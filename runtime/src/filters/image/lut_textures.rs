//! The tables of a `.cube` file as textures. All `Lut` filters with one file share them, since a table may be large.

use std::{
    cell::RefCell,
    sync::{Arc, Weak},
};

use glam::{UVec3, Vec4, uvec3};

use super::{Cube, cube_reader::Table};
use crate::{
    error::Result,
    gpu::{Gpu, Texture3D},
    resource::{Format, Sampler3D},
};

/// The length of the rows that curves are folded into: the side of a 3D texture that every device allows.
const CURVE_ROW_LENGTH: u32 = 256;

/// The tables of one file on one context.
pub(super) struct LutTextures {
    cube: Cube,
    curves: Option<Texture3D>,
    lattice: Option<Texture3D>,
}

thread_local! {
    /// The textures that some filter still holds. A context stays on its thread, so all of its tables are here.
    static IN_USE: RefCell<Vec<Weak<LutTextures>>> = const { RefCell::new(Vec::new()) };
}

impl LutTextures {
    /// The textures of `cube` on this context, which are uploaded unless another filter has them already.
    pub fn find_or_upload(gpu: &mut Gpu, cube: &Cube) -> Result<Arc<Self>> {
        let found = IN_USE.with_borrow_mut(|in_use| {
            in_use.retain(|textures| textures.strong_count() > 0);
            in_use.iter().filter_map(Weak::upgrade).find(|textures| textures.are_of(gpu, cube))
        });
        if let Some(found) = found {
            return Ok(found);
        }
        let tables = cube.tables();
        let curves = tables.curves.as_ref().map(|table| upload_curves(gpu, table)).transpose()?;
        let lattice = tables.lattice.as_ref().map(|table| upload_lattice(gpu, table)).transpose()?;
        let textures = Arc::new(Self { cube: cube.clone(), curves, lattice });
        IN_USE.with_borrow_mut(|in_use| in_use.push(Arc::downgrade(&textures)));
        Ok(textures)
    }

    /// Whether these are the textures of `cube` on this context.
    pub fn are_of(&self, gpu: &Gpu, cube: &Cube) -> bool {
        self.cube == *cube && self.curves.iter().chain(&self.lattice).all(|texture| texture.belongs_to(gpu))
    }

    /// A sampler of the curves, which is unset if the file has none.
    pub fn curves(&self) -> Sampler3D {
        self.curves.as_ref().map(Texture3D::sampler).unwrap_or_default()
    }

    /// A sampler of the 3D table, which is unset if the file has none.
    pub fn lattice(&self) -> Sampler3D {
        self.lattice.as_ref().map(Texture3D::sampler).unwrap_or_default()
    }
}

fn upload_curves(gpu: &mut Gpu, table: &Table) -> Result<Texture3D> {
    let size = uvec3(CURVE_ROW_LENGTH, table.size.div_ceil(CURVE_ROW_LENGTH), 1);
    let mut texels = table.entries.clone();
    texels.resize(size.element_product() as usize, Vec4::ZERO);
    Texture3D::new(gpu, size, Format::Rgba32F, bytemuck::cast_slice(&texels))
}

fn upload_lattice(gpu: &mut Gpu, table: &Table) -> Result<Texture3D> {
    Texture3D::new(gpu, UVec3::splat(table.size), Format::Rgba32F, bytemuck::cast_slice(&table.entries))
}
