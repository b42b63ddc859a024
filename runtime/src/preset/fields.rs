//! Puts a derived struct in a file of yours, as its [`Preset`]: `#[serde(with = "uniformly::preset::fields")]`.
//!
//! Unlike serde's own derive, this needs no serde support from the fields' types, leaves samplers out, and refuses a
//! value that breaks its `range` or `check`.
//!
//! ```
//! use uniformly::Uniforms;
//!
//! #[derive(Uniforms, Default)]
//! struct Fog {
//!     #[uniform(range = 0.0..=1.0)]
//!     density: f32,
//! }
//!
//! #[derive(serde::Serialize, serde::Deserialize)]
//! struct Level {
//!     #[serde(with = "uniformly::preset::fields")]
//!     fog: Fog,
//! }
//!
//! let text = serde_json::to_string(&Level { fog: Fog { density: 0.1 } })?;
//! assert_eq!(text, r#"{"fog":{"version":2,"values":{"density":0.1}}}"#);
//! assert_eq!(serde_json::from_str::<Level>(&text)?.fog.density, 0.1);
//! # Ok::<(), serde_json::Error>(())
//! ```

use serde::{Deserializer, Serialize, Serializer, ser};

use super::{
    Preset,
    document::{self, Subject},
    structs,
};

/// Writes the preset of a struct, or of a shader's struct.
///
/// # Errors
///
/// Fails as [`Preset::to_json`] does, or if the serializer fails.
pub fn serialize<S: Serializer>(values: &(impl Preset + ?Sized), serializer: S) -> Result<S::Ok, S::Error> {
    structs::write(values).map_err(ser::Error::custom)?.serialize(serializer)
}

/// Makes a struct from its preset. A field that the preset leaves out has its default.
///
/// # Errors
///
/// Fails as [`Preset::set_from_json`] does, or if the deserializer fails.
pub fn deserialize<'de, T: Preset + Default, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    let mut values = T::default();
    deserialize_into(&mut values, deserializer)?;
    Ok(values)
}

/// Sets the values that a preset names, in a struct that you already have. The struct needs no `Default`.
///
/// # Errors
///
/// Fails as [`deserialize`] does, and then changes nothing.
pub fn deserialize_into<'de, D: Deserializer<'de>>(
    values: &mut (impl Preset + ?Sized),
    deserializer: D,
) -> Result<(), D::Error> {
    document::deserialize(deserializer, Subject::Struct, |preset| structs::read(preset, values))
}
