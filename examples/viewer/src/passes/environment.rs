//! The light from the environment: a sun, and a sky for image-based lighting.
//!
//! Whenever the sky changes, it is drawn to an equirectangular panorama, and that is prefiltered for several steps of
//! roughness. The steps are rows of one texture.

use std::path::Path;

use uniformly::{
    Format, Gpu, Result, Sampler2D, Sampling, Shader, Target, Texture, Uniforms, Wrap,
    glam::{EulerRot, Quat, UVec2, Vec3, uvec2, vec3},
};

/// The number of steps of roughness. `panorama.glsl` has the same constant.
const ROUGH_ROWS: u32 = 5;
const ROW_SIZE: UVec2 = uvec2(128, 64);
const PANORAMA_WRAP: [Wrap; 3] = [Wrap::Repeat, Wrap::Clamp, Wrap::Clamp];

#[derive(Uniforms, Clone, Copy, PartialEq)]
pub struct Sun {
    /// Degrees from +z towards +x.
    #[uniform(range = -180.0..=180.0)]
    pub azimuth: f32,
    /// Degrees above the horizon.
    #[uniform(range = 0.0..=90.0)]
    pub elevation: f32,
    #[uniform(color, range = 0.0..=1.0)]
    pub color: Vec3,
    /// At pi, white paper that faces the sun shows exactly the sun's colour.
    #[uniform(range = 0.0..=20.0)]
    pub strength: f32,
}

#[derive(Uniforms, Clone, Copy, PartialEq)]
pub struct Sky {
    /// Scales the built-in sky, or the file's.
    #[uniform(range = 0.0..=4.0)]
    pub strength: f32,
    #[uniform(flatten)]
    pub colors: SkyColors,
}

#[derive(Uniforms, Clone, Copy, Default, PartialEq)]
pub struct SkyColors {
    #[uniform(color, range = 0.0..=1.0)]
    pub zenith: Vec3,
    #[uniform(color, range = 0.0..=1.0)]
    pub horizon: Vec3,
    #[uniform(color, range = 0.0..=1.0)]
    pub ground: Vec3,
}

/// The uniforms of the sun and of the sharp sky.
#[derive(Uniforms, Clone, Default)]
pub struct Daylight {
    pub radiance: Sampler2D,
    pub sky_strength: f32,
    pub sun_direction: Vec3,
    pub sun_light: Vec3,
}

/// The two lookup textures of the split-sum approximation.
#[derive(Uniforms, Clone, Default)]
pub struct Reflections {
    pub blurred: Sampler2D,
    pub response: Sampler2D,
}

#[derive(Uniforms, Clone, Default, PartialEq)]
#[shader(fragment = "shaders/sky.frag")]
struct Panorama {
    photo: Option<Sampler2D>,
    has_photo: bool,
    colors: SkyColors,
    sun_direction: Vec3,
    sun_light: Vec3,
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/prefilter.frag")]
struct Prefilter {
    radiance: Sampler2D,
    row: f32,
    samples: i32,
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/response.frag")]
struct Response {
    samples: i32,
}

pub struct Environment {
    pub sun: Sun,
    pub sky: Sky,
    /// An equirectangular picture in linear light, in place of the built-in sky.
    pub photo: Option<Sampler2D>,
    /// The sky as a panorama, without the sun's disc.
    pub radiance: Target,
    /// The prefiltered sky, with a row for each step of roughness.
    pub blurred: Target,
    /// The integral of the specular BRDF, by viewing angle and roughness.
    pub response: Target,
    panorama: Shader<Panorama>,
    prefilter: Shader<Prefilter>,
}

impl Environment {
    pub fn new(gpu: &mut Gpu) -> Result<Self> {
        let response = Target::new(gpu, uvec2(32, 32), Format::Rg16F)?;
        Shader::new(Response { samples: 512 }).draw(gpu, &response)?;
        let radiance = Target::new(gpu, UVec2::ZERO, Format::Rgba16F)?;
        let mipmapped = radiance.sampler_with(Sampling { wrap: PANORAMA_WRAP, ..Sampling::TRILINEAR });
        let colors = SkyColors {
            zenith: vec3(0.16, 0.29, 0.56),
            horizon: vec3(0.72, 0.74, 0.78),
            ground: vec3(0.2, 0.19, 0.18),
        };
        Ok(Self {
            sun: Sun { azimuth: -48.0, elevation: 32.0, color: vec3(1.0, 0.88, 0.72), strength: 4.0 },
            sky: Sky { strength: 1.0, colors },
            photo: None,
            radiance,
            blurred: Target::new(gpu, ROW_SIZE * uvec2(1, ROUGH_ROWS), Format::Rgba16F)?,
            response,
            panorama: Shader::default(),
            prefilter: Shader::new(Prefilter { radiance: mipmapped, row: 0.0, samples: 128 }),
        })
    }

    /// Lights the scene by an .hdr or an .exr panorama. A photo shows its own sun, so the built-in sun is switched off.
    pub fn open(&mut self, gpu: &mut Gpu, path: &Path) -> Result<()> {
        self.photo = Some(Texture::open_srgb(gpu, path)?.sampler());
        self.sun.strength = 0.0;
        Ok(())
    }

    /// Draws and prefilters the sky if it has changed, and returns the uniforms for the lighting passes.
    pub fn draw(&mut self, gpu: &mut Gpu) -> Result<(Daylight, Reflections)> {
        let Sun { azimuth, elevation, color, strength } = self.sun;
        let sun_direction =
            Quat::from_euler(EulerRot::YXZ, azimuth.to_radians(), -elevation.to_radians(), 0.0) * Vec3::Z;
        let sun_light = color * strength;
        let wanted = match &self.photo {
            Some(photo) => Panorama { photo: Some(photo.clone()), has_photo: true, ..Panorama::default() },
            None => Panorama { colors: self.sky.colors, sun_direction, sun_light, ..Panorama::default() },
        };
        if *self.panorama != wanted {
            self.radiance.resize(gpu, wanted.photo.as_ref().and_then(Sampler2D::size).unwrap_or(uvec2(512, 256)))?;
            *self.panorama = wanted;
            self.panorama.draw(gpu, &self.radiance)?;
            for row in 0..ROUGH_ROWS {
                self.prefilter.row = row as f32;
                self.prefilter.draw(gpu, &self.blurred.region(ROW_SIZE * uvec2(0, row), ROW_SIZE))?;
            }
        }
        let radiance = self.prefilter.radiance.clone();
        let sky_strength = self.sky.strength;
        let blurred = self.blurred.sampler_with(Sampling { wrap: PANORAMA_WRAP, ..Sampling::LINEAR });
        let reflections = Reflections { blurred, response: self.response.sampler() };
        Ok((Daylight { radiance, sky_strength, sun_direction, sun_light }, reflections))
    }
}
