//! Reads glTF's materials, with their textures, samplers and images.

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

const TRANSFORM_EXTENSION: &str = "KHR_texture_transform";

/// A material's use of a texture. The `gltf` crate has three types for this, one for each kind of map.
struct TextureUse {
    texture: Index<json::Texture>,
    uv_set: u32,
    transform: Option<TextureTransform>,
}

impl Import<'_> {
    /// Returns a material's index in the model, and reads it on its first use. `None` is glTF's default material.
    pub fn material(&self, index: Option<Index<json::Material>>, built: &mut Built) -> Result<usize> {
        let key = index.map(|index| index.value());
        if let Some(&model_index) = built.materials.get(&key) {
            return Ok(model_index);
        }
        let material = match index {
            Some(index) => self.read_material(self.get(index)?, built).with_context(|| format!("material {index}"))?,
            None => Material::default(),
        };
        let model_index = built.model.materials.len();
        built.model.materials.push(material);
        built.materials.insert(key, model_index);
        Ok(model_index)
    }

    fn read_material(&self, material: &json::Material, built: &mut Built) -> Result<Material> {
        let pbr = &material.pbr_metallic_roughness;
        let mode = known(material.alpha_mode, "alphaMode")?;
        let extensions = material.extensions.clone().unwrap_or_default();
        let strength = extensions.emissive_strength.map_or(1.0, |extension| extension.emissive_strength.0);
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
            material.occlusion_texture.as_ref().map(|map| TextureUse {
                texture: map.index,
                uv_set: map.tex_coord,
                transform: map.extensions.as_ref().and_then(|all| parse_transform(all.others.get(TRANSFORM_EXTENSION))),
            }),
            material.normal_texture.as_ref().map(|map| TextureUse {
                texture: map.index,
                uv_set: map.tex_coord,
                transform: map.extensions.as_ref().and_then(|all| parse_transform(all.others.get(TRANSFORM_EXTENSION))),
            }),
        ];
        let mut maps = [None; 5];
        for (map, used) in maps.iter_mut().zip(uses) {
            *map = used.map(|used| self.map(used, built)).transpose()?;
        }
        Ok(Material { factors, maps, is_blended: mode == AlphaMode::Blend, is_double_sided: material.double_sided })
    }

    fn map(&self, TextureUse { texture, uv_set, transform }: TextureUse, built: &mut Built) -> Result<Map> {
        let uv_set = transform.as_ref().and_then(|transform| transform.tex_coord).unwrap_or(uv_set);
        if uv_set > 1 {
            self.lack("more than two sets of texture coordinates");
        }
        // v points down, so glTF's anticlockwise rotation is a negative angle.
        let transform = transform.map_or(Affine2::IDENTITY, |TextureTransform { scale, rotation, offset, .. }| {
            Affine2::from_scale_angle_translation(scale.0.into(), -rotation.0, offset.0.into())
        });
        let texture = self.get(texture)?;
        let source = texture.source;
        if !built.images.contains_key(&source.value()) {
            let image = self.image(self.get(source)?).with_context(|| format!("image {source}"))?;
            built.images.insert(source.value(), built.model.images.len());
            built.model.images.push(image);
        }
        let image = built.images[&source.value()];
        let sampler = texture.sampler.map(|sampler| self.get(sampler)).transpose()?;
        let sampling = sampler.map_or(Sampling::TRILINEAR.wrap(Wrap::Repeat), sampling_of);
        Ok(Map { image, sampling, placement: Placement { transform, second_set: uv_set == 1 } })
    }

    fn image(&self, image: &json::Image) -> Result<RgbaImage> {
        let bytes = match (&image.uri, image.buffer_view) {
            (Some(uri), _) => self.fetch(uri)?,
            (None, Some(view)) => {
                let bytes = self.view(view)?;
                self.spend(bytes.len() as u64, 1)?;
                bytes.to_vec()
            }
            (None, None) => bail!("it has neither `uri` nor `bufferView`"),
        };
        let decoder = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?.into_decoder()?;
        let (width, height) = decoder.dimensions();
        self.spend(u64::from(width) * u64::from(height), decoder.color_type().bytes_per_pixel().max(4).into())?;
        Ok(DynamicImage::from_decoder(decoder)?.into_rgba8())
    }
}

/// Parses `KHR_texture_transform` on an occlusion or a normal map, where the `gltf` crate leaves it as plain JSON.
fn parse_transform(value: Option<&json::Value>) -> Option<TextureTransform> {
    json::deserialize::from_value(value?.clone()).ok()
}

fn use_of(info: &Info) -> TextureUse {
    let transform = info.extensions.as_ref().and_then(|all| all.texture_transform.clone());
    TextureUse { texture: info.index, uv_set: info.tex_coord, transform }
}

fn sampling_of(sampler: &json::texture::Sampler) -> Sampling {
    let wrap = |mode: Checked<WrappingMode>| match mode {
        Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
        Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
        _ => Wrap::Repeat,
    };
    let has_mipmaps = !matches!(sampler.min_filter, Some(Valid(MinFilter::Nearest | MinFilter::Linear)));
    Sampling {
        filter: if sampler.mag_filter == Some(Valid(MagFilter::Nearest)) { Filter::Nearest } else { Filter::Linear },
        wrap: [wrap(sampler.wrap_s), wrap(sampler.wrap_t), Wrap::Clamp],
        mipmaps: has_mipmaps.then_some(Filter::Linear),
    }
}
