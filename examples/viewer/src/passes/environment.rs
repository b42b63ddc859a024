//! Light from afar: the sun, and a sky that is blurred for rough surfaces whenever it changes.

use std::path::Path;

use uniformly::{
    Format, Gpu, Result, Sampler2D, Sampling, Shader, Target, Texture, Uniforms, Wrap,
    glam::{EulerRot, Quat, UVec2, Vec3, uvec2, vec3},
};

/// `panorama.glsl` has it too.
const ROUGH_ROWS: u32 = 5;
const ROW: UVec2 = uvec2(128, 64);
const AROUND: [Wrap; 3] = [Wrap::Repeat, Wrap::Clamp, Wrap::Clamp];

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
    /// At pi, white paper that faces it shows its colour.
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

#[derive(Uniforms, Clone, Default)]
pub struct Daylight {
    pub radiance: Sampler2D,
    pub sky_strength: f32,
    pub sun_direction: Vec3,
    pub sun_light: Vec3,
}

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
    pub radiance: Target,
    pub blurred: Target,
    pub response: Target,
    panorama: Shader<Panorama>,
    prefilter: Shader<Prefilter>,
}

impl Environment {
    pub fn new(gpu: &mut Gpu) -> Result<Self> {
        let response = Target::new(gpu, uvec2(32, 32), Format::Rg16F)?;
        Shader::new(Response { samples: 512 }).draw(gpu, &response)?;
        let radiance = Target::new(gpu, UVec2::ZERO, Format::Rgba16F)?;
        let mipmapped = radiance.sampler_with(Sampling { wrap: AROUND, ..Sampling::TRILINEAR });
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
            blurred: Target::new(gpu, ROW * uvec2(1, ROUGH_ROWS), Format::Rgba16F)?,
            response,
            panorama: Shader::default(),
            prefilter: Shader::new(Prefilter { radiance: mipmapped, row: 0.0, samples: 128 }),
        })
    }

    /// Lights the scene by an .hdr or an .exr. That has its own sun, so ours is put out.
    pub fn open(&mut self, gpu: &mut Gpu, path: &Path) -> Result<()> {
        (self.photo, self.sun.strength) = (Some(Texture::open_srgb(gpu, path)?.sampler()), 0.0);
        Ok(())
    }

    pub fn draw(&mut self, gpu: &mut Gpu) -> Result<(Daylight, Reflections)> {
        let Sun { azimuth, elevation, color, strength } = self.sun;
        let sun_direction =
            Quat::from_euler(EulerRot::YXZ, azimuth.to_radians(), -elevation.to_radians(), 0.0) * Vec3::Z;
        let (sun_light, photo) = (color * strength, self.photo.clone());
        let wanted = match photo {
            Some(_) => Panorama { photo, has_photo: true, ..Panorama::default() },
            None => Panorama { colors: self.sky.colors, sun_direction, sun_light, ..Panorama::default() },
        };
        if *self.panorama != wanted {
            self.radiance.resize(gpu, wanted.photo.as_ref().and_then(Sampler2D::size).unwrap_or(uvec2(512, 256)))?;
            *self.panorama = wanted;
            self.panorama.draw(gpu, &self.radiance)?;
            for row in 0..ROUGH_ROWS {
                self.prefilter.row = row as f32;
                self.prefilter.draw(gpu, &self.blurred.region(ROW * uvec2(0, row), ROW))?;
            }
        }
        let (radiance, sky_strength) = (self.prefilter.radiance.clone(), self.sky.strength);
        let blurred = self.blurred.sampler_with(Sampling { wrap: AROUND, ..Sampling::LINEAR });
        let reflections = Reflections { blurred, response: self.response.sampler() };
        Ok((Daylight { radiance, sky_strength, sun_direction, sun_light }, reflections))
    }
}
