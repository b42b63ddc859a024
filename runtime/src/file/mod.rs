//! Opening the files that users name, and replacing them.

#[cfg(any(feature = "image", feature = "serde"))]
mod replace;

use std::{fs, io, path::Path};

#[cfg(any(feature = "image", feature = "serde"))]
pub use replace::*;

use crate::error::Error;

/// Opens a regular file for reading.
pub(crate) fn open_file(path: &Path) -> io::Result<fs::File> {
    // Opening a pipe would already wait for a writer.
    check_is_file(fs::metadata(path)?)?;
    fs::File::open(path)
}

/// Reading a pipe may never end, and a device must not be renamed over.
pub(crate) fn check_is_file(found: fs::Metadata) -> io::Result<fs::Metadata> {
    if found.is_file() { Ok(found) } else { Err(io::Error::other("it is not a file")) }
}

/// Makes an error that names the file.
pub(crate) fn about<C: Into<Box<dyn std::error::Error + Send + Sync>>>(path: &Path) -> impl Fn(C) -> Error {
    move |cause| Error::File { path: path.to_owned(), cause: cause.into() }
}
