//! The preset of one struct.

use std::path::Path;

use super::{
    document::{self, Document, Subject},
    json::{Fault, Member, Object},
    values,
};
use crate::{
    error::Result,
    shader::Shader,
    uniform::{Field, Reflect, Refusal, Setting, Uniform, Uniforms, reflect::check_rules_with_changes},
};

/// Saves and loads the values of any [`Uniforms`](trait@Uniforms) struct as JSON. Samplers and skipped fields are not
/// stored.
///
/// A [`Shader`] saves the values that its next draw would use, those that a [`Remote`](crate::Remote) has set included.
/// After any error, the struct and the file are as they were.
///
/// ```
/// use uniformly::{Preset, Uniforms};
///
/// #[derive(Uniforms)]
/// struct Blur {
///     radius: f32,
/// }
///
/// let mut blur = Blur { radius: 0.0 };
/// blur.set_from_json(&Blur { radius: 4.0 }.to_json()?)?;
/// assert_eq!(blur.radius, 4.0);
/// # Ok::<(), uniformly::Error>(())
/// ```
pub trait Preset: Storable {
    /// The values as the text of a preset.
    ///
    /// # Errors
    ///
    /// Fails if the preset would not load: a value breaks its `range` or `check`, or a [limit](super#constants) is passed.
    fn to_json(&self) -> Result<String> {
        Ok(write(self)?.into_text())
    }

    /// Sets the values that a preset names. The others stay as they are.
    ///
    /// # Errors
    ///
    /// [`Error::Preset`](crate::Error::Preset) names the line of malformed JSON, an unknown field or a refused value.
    fn set_from_json(&mut self, json: &str) -> Result<()> {
        document::read_text(json, Subject::Struct, |preset| read(preset, self))
    }

    /// Writes [`to_json`](Self::to_json) to a file. A crash or a reader meets the old file or the new one, never a part.
    ///
    /// # Errors
    ///
    /// Fails as `to_json` does, or with [`Error::File`](crate::Error::File) if the file cannot be written.
    fn save_preset(&self, path: impl AsRef<Path>) -> Result<()> {
        write(self)?.save(path.as_ref())
    }

    /// Does what [`set_from_json`](Self::set_from_json) does, with the text of a file.
    ///
    /// # Errors
    ///
    /// Fails as `set_from_json` does, or with [`Error::File`](crate::Error::File) if the file cannot be read as text.
    fn load_preset(&mut self, path: impl AsRef<Path>) -> Result<()> {
        document::read_file(path.as_ref(), Subject::Struct, |preset| read(preset, self))
    }
}

impl<T: Storable + ?Sized> Preset for T {}

/// What [`Preset`] needs of a struct, or of the shader that holds one. Other crates cannot name this trait.
pub trait Storable {
    /// The description of the fields.
    fn stored_fields(&self) -> Vec<Field<'_>>;
    /// All the values, once they are known to keep their rules.
    fn checked_values(&self) -> Result<Setting>;
    /// Sets the fields that `values` names.
    fn set_stored_values(&mut self, values: Setting) -> Result<(), Refusal>;
}

impl<T: Reflect + ?Sized> Storable for T {
    fn stored_fields(&self) -> Vec<Field<'_>> {
        self.describe()
    }

    fn checked_values(&self) -> Result<Setting> {
        self.check_rules()?;
        Ok(self.get_by_name("")?)
    }

    fn set_stored_values(&mut self, values: Setting) -> Result<(), Refusal> {
        self.set_by_name("", values)
    }
}

// A `Shader<Values>` has no setters for a remote to call, so its deref to `Values` is enough.
impl<U: Uniforms + Uniform> Storable for Shader<U> {
    fn stored_fields(&self) -> Vec<Field<'_>> {
        U::describe(self)
    }

    fn checked_values(&self) -> Result<Setting> {
        let next_values = self.values_of_next_draw()?;
        check_rules_with_changes::<U>(self, &next_values)?;
        Ok(next_values)
    }

    fn set_stored_values(&mut self, values: Setting) -> Result<(), Refusal> {
        U::set_by_name(self, "", values)
    }
}

pub(super) fn write(storable: &(impl Storable + ?Sized)) -> Result<Document> {
    Document::new([Member::new("values", values::write(&storable.stored_fields(), &storable.checked_values()?))])
}

/// Reads only `values`. The declarations that a serialized `Values` has beside them are for making a new one.
pub(super) fn read(preset: Object, storable: &mut (impl Storable + ?Sized)) -> Result<(), Fault> {
    values::read(preset.require("values")?, document::version_of(preset)?, storable)
}
