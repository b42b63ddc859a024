//! serde's traits for a [`Chain`].

use std::path::{Path, PathBuf};

use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{self, DeserializeSeed},
    ser,
};

use super::{paths, read::read, write::write};
use crate::{
    chain::{Catalog, Chain},
    error::{Error, Result},
    preset::document::{self, Document, Subject},
};

/// Puts a [`Chain`] in a file of yours through serde, with your own catalog.
///
/// A plain `Chain` field needs no codec, but takes only the shipped filters, with no GLSL and no files, so that a
/// stranger's project is safe to open. A codec allows whatever its catalog allows. It reads as a [`DeserializeSeed`],
/// and writes through [`serializable`](Self::serializable).
///
/// ```
/// use serde::{Deserializer, Serialize, Serializer, de::DeserializeSeed};
/// use uniformly::{Catalog, Chain, preset::ChainCodec};
///
/// #[derive(serde::Serialize, serde::Deserialize)]
/// struct Project {
///     #[serde(serialize_with = "write_look", deserialize_with = "read_look")]
///     look: Chain,
/// }
///
/// fn write_look<S: Serializer>(chain: &Chain, serializer: S) -> Result<S::Ok, S::Error> {
///     ChainCodec::new(&Catalog::shipped()).serializable(chain).serialize(serializer)
/// }
///
/// fn read_look<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Chain, D::Error> {
///     ChainCodec::new(&Catalog::shipped()).deserialize(deserializer)
/// }
/// ```
#[derive(Clone, Copy, Debug)]
pub struct ChainCodec<'a> {
    catalog: &'a Catalog,
    host_file: Option<&'a Path>,
}

impl<'a> ChainCodec<'a> {
    /// A codec that stores what [`Chain::to_json`] stores with this catalog.
    pub fn new(catalog: &'a Catalog) -> Self {
        Self { catalog, host_file: None }
    }

    /// Names the file that the chain is stored in. Its folder, which must exist, then counts as the preset's folder.
    ///
    /// The files of passes, such as lookup tables, are named relative to that folder, and those inside it need no
    /// [`Catalog::allow_outside_files`].
    pub fn in_file(self, host_file: &'a Path) -> Self {
        Self { host_file: Some(host_file), ..self }
    }

    /// Pairs a chain with this codec, as a value that serde can write. Writing it fails where [`Chain::to_json`] would.
    pub fn serializable(self, chain: &'a Chain) -> impl Serialize + 'a {
        ChainWithCodec { chain, codec: self }
    }

    fn folder(self) -> Result<Option<PathBuf>> {
        self.host_file.map(paths::folder_of).transpose()
    }

    fn write(self, chain: &Chain) -> Result<Document> {
        write(chain, self.catalog, self.folder()?.as_deref())
    }
}

impl<'de> DeserializeSeed<'de> for ChainCodec<'_> {
    type Value = Chain;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Chain, D::Error> {
        let folder = self.folder().map_err(de::Error::custom)?;
        document::deserialize(deserializer, Subject::Chain, |preset| read(preset, self.catalog, folder.as_deref()))
    }
}

struct ChainWithCodec<'a> {
    chain: &'a Chain,
    codec: ChainCodec<'a>,
}

impl Serialize for ChainWithCodec<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.codec.write(self.chain).map_err(ser::Error::custom)?.serialize(serializer)
    }
}

/// Writes the chain's preset. It refuses whatever `Deserialize` would refuse; [`ChainCodec`] stores any other chain.
#[cfg(feature = "filters")]
impl Serialize for Chain {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let document = write(self, &catalog_for_strangers(), None);
        document.map_err(|error| ser::Error::custom(with_advice(error)))?.serialize(serializer)
    }
}

/// Reads a preset of shipped filters, with no GLSL and no files. [`ChainCodec`] reads any other.
#[cfg(feature = "filters")]
impl<'de> Deserialize<'de> for Chain {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let catalog = catalog_for_strangers();
        let chain = document::read_embedded(deserializer, Subject::Chain, |preset| read(preset, &catalog, None))?;
        chain.map_err(|error| de::Error::custom(with_advice(error)))
    }
}

#[cfg(feature = "filters")]
fn catalog_for_strangers() -> Catalog {
    Catalog::shipped().allow_glsl(false).allow_outside_files(false)
}

/// A preset's errors speak of "the catalog", which the user of a plain `Chain` field has not seen.
fn with_advice(error: Error) -> String {
    let rule = "a plain `Chain` field holds only shipped filters, with no GLSL and no files";
    format!("{error} ({rule}; `uniformly::preset::ChainCodec` takes a catalog of your own)")
}
