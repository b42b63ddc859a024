//! Opening the files that users name, and replacing them.

#[cfg(any(feature = "image", feature = "serde"))]
mod replace;

use std::{fs, io, path::Path};

#[cfg(any(feature = "image", feature = "serde"))]
pub(crate) use replace::*;

use crate::error::Error;

/// Opens a regular file for reading.
pub(crate) fn open_file(path: &Path) -> io::Result<fs::File> {
    // The check comes first, because opening a pipe waits for a writer.
    check_is_file(fs::metadata(path)?)?;
    fs::File::open(path)
}

/// Fails for anything but a regular file. Reading a pipe may never end, and a device must not be replaced.
pub(crate) fn check_is_file(metadata: fs::Metadata) -> io::Result<fs::Metadata> {
    if metadata.is_file() { Ok(metadata) } else { Err(io::Error::other("it is not a file")) }
}

/// A function for `map_err` that makes any cause an error about `path`: an [`Error::File`], unless it is one of the
/// device's that [keeps its variant](Error::located).
pub(crate) fn about<C: Into<Box<dyn std::error::Error + Send + Sync>>>(path: &Path) -> impl Fn(C) -> Error {
    let file_error = |cause| Error::File { path: path.to_owned(), cause };
    move |cause| match cause.into().downcast::<Error>() {
        Ok(error) => error.located(path.display(), |error| file_error(Box::new(error))),
        Err(cause) => file_error(cause),
    }
}
