//! Image filters. Each takes a picture with straight alpha in its field `source`, and gives one of the same
//! [`Meaning`](crate::Meaning).
//!
//! They work on linear light, and known colour is converted for them. The filters whose formulas are meant for encoded
//! values have a field `space`: see [`Space`].
//!
//! [`GaussianBlur`], [`Bloom`], [`CropResize`] and [`Lut`] go into a [`Staged`], and all others into a [`Shader`]. Both
//! can be drawn alone, or be passes of a chain. A later release may give a filter more fields, so end a struct literal
//! with `..Default::default()`.
//!
//! ```
//! use uniformly::{Chain, Shader, image::{Exposure, GaussianBlur, Staged}};
//!
//! let mut chain = Chain::new();
//! chain.push(Shader::new(Exposure { stops: 0.5, ..Default::default() }));
//! let blur = chain.push(Staged::<GaussianBlur>::default());
//! chain[blur].radius = 12.0;
//! ```

mod blend;
mod bloom;
mod blur;
mod color_matrix;
mod contrast;
mod crop_resize;
mod cube;
mod cube_reader;
mod exposure;
mod gaussian_blur;
mod hue;
mod levels;
mod lut;
mod lut_textures;
mod opacity;
mod saturation;
mod separable;
mod sharpen;
mod space;
mod tone_map;
mod transfer;
mod vignette;
mod white_balance;

pub use blend::{Blend, BlendMode, BlendSetters};
pub use bloom::{Bloom, BloomSetters};
pub use color_matrix::{ColorMatrix, ColorMatrixSetters};
pub use contrast::{Contrast, ContrastSetters};
pub use crop_resize::{CropResize, CropResizeSetters};
pub use cube::Cube;
pub use exposure::{Exposure, ExposureSetters};
pub use gaussian_blur::{GaussianBlur, GaussianBlurSetters};
pub use hue::{Hue, HueSetters};
pub use levels::{Levels, LevelsSetters};
pub use lut::{Lut, LutSetters};
pub use opacity::{Opacity, OpacitySetters};
pub use saturation::{Saturation, SaturationSetters};
pub use sharpen::{Sharpen, SharpenSetters};
pub use space::Space;
pub use tone_map::{ToneCurve, ToneMap, ToneMapSetters};
pub use transfer::{Direction, Transfer, TransferSetters};
pub use vignette::{Vignette, VignetteSetters};
pub use white_balance::{WhiteBalance, WhiteBalanceSetters};

pub use crate::chain::Staged;
use crate::{chain::Catalog, shader::Shader};

/// The image filters alone, under the names that they have in [`Catalog::shipped`]: for a menu of what suits a photo.
pub fn catalog() -> Catalog {
    Catalog::empty()
        .allow_glsl(true)
        .allow_outside_files(true)
        .with("exposure", Shader::<Exposure>::default)
        .with("contrast", Shader::<Contrast>::default)
        .with("saturation", Shader::<Saturation>::default)
        .with("hue", Shader::<Hue>::default)
        .with("white_balance", Shader::<WhiteBalance>::default)
        .with("levels", Shader::<Levels>::default)
        .with("color_matrix", Shader::<ColorMatrix>::default)
        .with("lut", Staged::<Lut>::default)
        .with("gaussian_blur", Staged::<GaussianBlur>::default)
        .with("sharpen", Shader::<Sharpen>::default)
        .with("vignette", Shader::<Vignette>::default)
        .with("crop_resize", Staged::<CropResize>::default)
        .with("bloom", Staged::<Bloom>::default)
        .with("tone_map", Shader::<ToneMap>::default)
        .with("blend", Shader::<Blend>::default)
        .with("opacity", Shader::<Opacity>::default)
        .with("transfer", Shader::<Transfer>::default)
}
