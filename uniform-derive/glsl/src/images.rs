//! The qualifiers of image uniforms, and their bindings in GLSL ES, which has no call that could set those after the link.

use std::collections::HashMap;

use crate::bindings::{self, Bindable};
use crate::error::Error;
use crate::program::StageReading;

/// What the declarations of an image uniform say about its texture.
#[derive(Clone, Debug, Default)]
pub struct ImageAccess {
    /// Its format qualifier, such as `rgba8`.
    pub format: Option<String>,
    /// Whether every stage declares it `readonly`.
    pub is_read_only: bool,
    /// The file and line of its name, as `file:line`.
    pub place: String,
}

/// One stage's declaration of an image uniform.
pub struct DeclaredImage<'a> {
    pub bindable: Bindable<'a>,
    pub format: Option<String>,
    pub is_read_only: bool,
}

/// Whether a word of `layout(..)` is an image's format, such as `r32f` or `rgba8_snorm`.
pub fn is_format(word: &str) -> bool {
    let after_channels = ["rgba", "rgb", "rg", "r"].iter().find_map(|channels| word.strip_prefix(channels));
    after_channels.is_some_and(|rest| rest.starts_with(|next: char| next.is_ascii_digit()))
}

/// What the stages together declare of each image, by its name.
pub fn accesses(stages: &[StageReading]) -> HashMap<String, ImageAccess> {
    let mut accesses = HashMap::new();
    for DeclaredImage { bindable, format, is_read_only } in stages.iter().flat_map(|stage| &stage.scanned.images) {
        let first = || ImageAccess { format: None, is_read_only: true, place: bindable.name.place.to_string() };
        let access = accesses.entry(bindable.name.text.to_owned()).or_insert_with(first);
        access.format = access.format.take().or(format.clone());
        access.is_read_only &= is_read_only;
    }
    accesses
}

/// The first binding of each image of a GLSL ES program. Desktop GLSL needs none, and its older versions allow none.
pub fn assign_bindings<'a>(stages: &[StageReading<'a>]) -> Result<HashMap<&'a str, u32>, Error> {
    let images = stages.iter().filter(|stage| stage.dialect.es).flat_map(|stage| &stage.scanned.images);
    Ok(bindings::assign(images.map(|image| &image.bindable), "images")?.into_iter().collect())
}
