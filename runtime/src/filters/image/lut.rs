use std::{
    cell::RefCell,
    sync::{Arc, Weak},
};

use glam::{UVec3, Vec3, Vec4, uvec3};

use super::{Cube, Space, Stages, cube::Table};
use crate::{
    chain::ChainContext,
    error::Result,
    gpu::{Gpu, Target, Texture3D},
    resource::{Format, Sampler2D, Sampler3D},
    shader::{Shader, draw_once},
    uniform::Uniforms,
};

/// Looks each colour up in a `.cube` file: `mix(rgb, table(rgb), amount)`.
///
/// A 3D table is interpolated in tetrahedra, and curves in lines. An input is first clamped to the table's domain.
#[derive(Uniforms, Clone, Debug, PartialEq)]
pub struct Lut {
    /// The picture.
    #[uniform(expects = self.space.expected())]
    pub source: Sampler2D,
    /// The table. A preset stores its path.
    #[uniform(skip)]
    pub table: Cube,
    /// 0 changes nothing, and 1 is the whole table.
    #[uniform(range = 0.0..=1.0)]
    pub amount: f32,
    /// The values that the table was made for.
    pub space: Space,
}

impl Default for Lut {
    fn default() -> Self {
        Self { source: Sampler2D::default(), table: Cube::default(), amount: 1.0, space: Space::Srgb }
    }
}

#[derive(Uniforms, Default)]
struct Domain {
    /// 0 if there is no such table.
    side: i32,
    least: Vec3,
    most: Vec3,
}

#[derive(Uniforms, Default)]
#[shader(fragment = "src/filters/image/lut.frag")]
struct LookUp {
    source: Sampler2D,
    #[uniform(optional)]
    curves: Sampler3D,
    #[uniform(optional)]
    cube: Sampler3D,
    curves_domain: Domain,
    cube_domain: Domain,
    amount: f32,
    space: Space,
}

#[derive(Default)]
pub struct Passes {
    shader: Shader<LookUp>,
    uploaded: Option<Arc<Uploaded>>,
}

/// The tables of one file on one context, which all passes with that file share.
struct Uploaded {
    table: Cube,
    /// The curves, then the 3D table.
    textures: [Option<Texture3D>; 2],
}

thread_local! {
    /// A context stays on its thread, so its tables are all here.
    static UPLOADED: RefCell<Vec<Weak<Uploaded>>> = const { RefCell::new(Vec::new()) };
}

impl Uploaded {
    fn holds(&self, gpu: &Gpu, table: &Cube) -> bool {
        self.table == *table && self.textures.iter().flatten().all(|texture| texture.belongs_to(gpu))
    }

    fn find_or_upload(gpu: &mut Gpu, table: &Cube) -> Result<Arc<Self>> {
        let known = UPLOADED.with_borrow_mut(|all| {
            all.retain(|uploaded| uploaded.strong_count() > 0);
            all.iter().filter_map(Weak::upgrade).find(|uploaded| uploaded.holds(gpu, table))
        });
        if let Some(known) = known {
            return Ok(known);
        }
        let [curves, cube] =
            table.tables().each_ref().map(|table| table.as_ref().map(|table| upload(gpu, table)).transpose());
        let uploaded = Arc::new(Self { table: table.clone(), textures: [curves?, cube?] });
        UPLOADED.with_borrow_mut(|all| all.push(Arc::downgrade(&uploaded)));
        Ok(uploaded)
    }
}

impl Stages for Lut {
    type Passes = Passes;

    fn run(&self, passes: &mut Passes, gpu: &mut Gpu, _: &mut ChainContext, output: &Target) -> Result<()> {
        let tables = self.table.tables();
        let uploaded = match passes.uploaded.take().filter(|uploaded| uploaded.holds(gpu, &self.table)) {
            Some(uploaded) => uploaded,
            None => Uploaded::find_or_upload(gpu, &self.table)?,
        };
        let uploaded = passes.uploaded.insert(uploaded);
        let [curves, cube] =
            uploaded.textures.each_ref().map(|texture| texture.as_ref().map(Texture3D::sampler).unwrap_or_default());
        let domain = |&Table { side, domain: [least, most], .. }: &Table| Domain { side: side as i32, least, most };
        let [curves_domain, cube_domain] =
            tables.each_ref().map(|table| table.as_ref().map(domain).unwrap_or_default());
        let (source, amount, space) = (self.source.clone(), self.amount, self.space);
        draw_once(
            &mut passes.shader,
            LookUp { source, curves, cube, curves_domain, cube_domain, amount, space },
            gpu,
            output,
        )
    }

    fn table(&self) -> Option<&Cube> {
        Some(&self.table)
    }

    fn table_mut(&mut self) -> Option<&mut Cube> {
        Some(&mut self.table)
    }
}

fn upload(gpu: &mut Gpu, table: &Table) -> Result<Texture3D> {
    /// The side that every device allows.
    const ROW: u32 = 256;
    let are_curves = table.entries.len() == table.side as usize;
    let size = if are_curves { uvec3(ROW, table.side.div_ceil(ROW), 1) } else { UVec3::splat(table.side) };
    let mut texels = table.entries.clone();
    texels.resize(size.element_product() as usize, Vec4::ZERO);
    Texture3D::new(gpu, size, Format::Rgba32F, bytemuck::cast_slice(&texels))
}
