//! Materials, and their images.

use std::io::Cursor;

use anyhow::{Context, Result, bail};
use gltf::json::{
    self, Index,
    extensions::texture::TextureTransform,
    material::AlphaMode,
    texture::{Info, MagFilter, MinFilter, WrappingMode},
    validation::Checked::{self, Valid},
};
use image::{DynamicImage, ImageDecoder, ImageReader, RgbaImage};
use uniformly::{
    Sampling, Wrap,
    glam::{Affine2, Vec3},
    sampler::Filter,
};

use super::{Built, Import, known};
use crate::model::{Factors, Map, Material, Placement};

const TRANSFORM: &str = "KHR_texture_transform";

/// A texture, its set of coordinates, and their transform.
type Use = (Index<json::Texture>, u32, Option<TextureTransform>);

impl Import<'_> {
    /// Its place in the model.
    pub fn material(&self, index: Option<Index<json::Material>>, built: &mut Built) -> Result<usize> {
        let key = index.map(|index| index.value());
        if let Some(&place) = built.materials.get(&key) {
            return Ok(place);
        }
        let material = match index {
            Some(index) => self.read_material(self.get(index)?, built).with_context(|| format!("material {index}"))?,
            None => Material::default(),
        };
        built.model.materials.push(material);
        Ok(*built.materials.entry(key).or_insert(built.model.materials.len() - 1))
    }

    fn read_material(&self, material: &json::Material, built: &mut Built) -> Result<Material> {
        let (pbr, mode) = (&material.pbr_metallic_roughness, known(material.alpha_mode, "alphaMode")?);
        let extensions = material.extensions.clone().unwrap_or_default();
        let strength = extensions.emissive_strength.map_or(1.0, |it| it.emissive_strength.0);
        let factors = Factors {
            base_color: pbr.base_color_factor.0.into(),
            emission: Vec3::from(material.emissive_factor.0) * strength,
            metallic: pbr.metallic_factor.0,
            roughness: pbr.roughness_factor.0,
            occlusion: material.occlusion_texture.as_ref().map_or(1.0, |map| map.strength.0),
            normal_scale: material.normal_texture.as_ref().map_or(0.0, |map| map.scale),
            alpha_cutoff: if mode == AlphaMode::Mask { material.alpha_cutoff.unwrap_or_default().0 } else { 0.0 },
            is_unlit: extensions.unlit.is_some(),
        };
        let uses = [
            pbr.base_color_texture.as_ref().map(use_of),
            material.emissive_texture.as_ref().map(use_of),
            pbr.metallic_roughness_texture.as_ref().map(use_of),
            material.occlusion_texture.as_ref().map(|map| {
                (
                    map.index,
                    map.tex_coord,
                    map.extensions.as_ref().and_then(|it| parse_transform(it.others.get(TRANSFORM))),
                )
            }),
            material.normal_texture.as_ref().map(|map| {
                (
                    map.index,
                    map.tex_coord,
                    map.extensions.as_ref().and_then(|it| parse_transform(it.others.get(TRANSFORM))),
                )
            }),
        ];
        let mut maps = [None; 5];
        for (map, used) in maps.iter_mut().zip(uses) {
            *map = used.map(|used| self.map(used, built)).transpose()?;
        }
        Ok(Material { factors, maps, is_blended: mode == AlphaMode::Blend, is_double_sided: material.double_sided })
    }

    fn map(&self, (index, set, transform): Use, built: &mut Built) -> Result<Map> {
        let set = transform.as_ref().and_then(|transform| transform.tex_coord).unwrap_or(set);
        if set > 1 {
            self.lack("more than two sets of texture coordinates");
        }
        // v points down, so glTF's anticlockwise is a negative angle.
        let transform = transform.map_or(Affine2::IDENTITY, |it| {
            Affine2::from_scale_angle_translation(it.scale.0.into(), -it.rotation.0, it.offset.0.into())
        });
        let (texture, images) = (self.get(index)?, &mut built.model.images);
        let source = texture.source;
        if !built.images.contains_key(&source.value()) {
            images.push(self.image(self.get(source)?).with_context(|| format!("image {source}"))?);
        }
        let image = *built.images.entry(source.value()).or_insert(images.len() - 1);
        let sampler = texture.sampler.map(|sampler| self.get(sampler)).transpose()?;
        let sampling = sampler.map_or(Sampling::TRILINEAR.wrap(Wrap::Repeat), sampling_of);
        Ok(Map { image, sampling, placement: Placement { transform, second_set: set == 1 } })
    }

    fn image(&self, image: &json::Image) -> Result<RgbaImage> {
        let bytes = match (&image.uri, image.buffer_view) {
            (Some(uri), _) => self.fetch(uri)?,
            (None, Some(view)) => {
                self.view(view).and_then(|bytes| self.spend(bytes.len() as u64, 1).map(|()| bytes.into()))?
            }
            (None, None) => bail!("it has neither `uri` nor `bufferView`"),
        };
        let decoder = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?.into_decoder()?;
        let (width, height) = decoder.dimensions();
        self.spend(u64::from(width) * u64::from(height), decoder.color_type().bytes_per_pixel().max(4).into())?;
        Ok(DynamicImage::from_decoder(decoder)?.into_rgba8())
    }
}

/// The crate parses this extension only on the other kinds of map.
fn parse_transform(value: Option<&json::Value>) -> Option<TextureTransform> {
    json::deserialize::from_value(value?.clone()).ok()
}

fn use_of(info: &Info) -> Use {
    (info.index, info.tex_coord, info.extensions.as_ref().and_then(|it| it.texture_transform.clone()))
}

fn sampling_of(sampler: &json::texture::Sampler) -> Sampling {
    let wrap = |mode: Checked<WrappingMode>| match mode {
        Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
        Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
        _ => Wrap::Repeat,
    };
    let is_flat = matches!(sampler.min_filter, Some(Valid(MinFilter::Nearest | MinFilter::Linear)));
    Sampling {
        filter: if sampler.mag_filter == Some(Valid(MagFilter::Nearest)) { Filter::Nearest } else { Filter::Linear },
        wrap: [wrap(sampler.wrap_s), wrap(sampler.wrap_t), Wrap::Clamp],
        mipmaps: (!is_flat).then_some(Filter::Linear),
    }
}
