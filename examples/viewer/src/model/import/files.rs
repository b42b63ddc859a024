//! Reads the .gltf or .glb file, and the buffers and images that it refers to.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use gltf::json::{Index, Root, Value, buffer::View, deserialize};

use super::Import;

/// Reads a regular file of at most `max_bytes`.
pub fn read(path: &Path, max_bytes: u64) -> Result<Vec<u8>> {
    let metadata = path.metadata()?;
    // A pipe or a device might never end.
    ensure!(metadata.is_file(), "it is not a file");
    ensure!(metadata.len() <= max_bytes, "its {} bytes pass the limit of {max_bytes}", metadata.len());
    Ok(std::fs::read(path)?)
}

/// Parses a .gltf or a .glb. Returns the JSON, and the binary buffer inside a .glb.
pub fn parse(bytes: &[u8]) -> Result<(Root, Option<Vec<u8>>)> {
    let (json, glb_buffer) = if bytes.starts_with(b"glTF") {
        ensure!(bytes.get(4) != Some(&1), "it is glTF 1, and the viewer reads 2.0");
        // The `gltf` crate subtracts the header's size from this length without a check, and would panic.
        let length = bytes.get(8..12).map_or(0, bytemuck::pod_read_unaligned::<u32>);
        ensure!((12..=bytes.len()).contains(&(u32::from_le(length) as usize)), "it is cut short");
        let glb =
            gltf::Glb::from_slice(&bytes[..u32::from_le(length) as usize]).context("it is not a glTF 2.0 binary")?;
        (glb.json, glb.bin.map(Vec::from))
    } else {
        (bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).into(), None)
    };
    let root = deserialize::from_slice::<Root>(&json).or_else(|error| {
        let mut untyped = deserialize::from_slice::<Value>(&json).unwrap_or_default();
        // A glTF 1 file fails to parse too. Naming its version helps more than naming the first field that differs.
        match &untyped["asset"]["version"] {
            Value::String(text) => check_version(text)?,
            Value::Number(number) if number.as_f64() < Some(2.0) => check_version(&number.to_string())?,
            _ => {}
        }
        // The first error is kept if nothing was filled in, since only that error has a line and a column.
        let root = if fill_optional_fields(&mut untyped) { deserialize::from_value(untyped) } else { Err(error) };
        root.context("it is not valid glTF")
    })?;
    check_version(&root.asset.version)?;
    Ok((root, glb_buffer))
}

fn check_version(version: &str) -> Result<()> {
    ensure!(version.starts_with("2."), "it is glTF {version}, and the viewer reads 2.0");
    Ok(())
}

/// Mends valid files that the `gltf` crate refuses: it requires a scene's nodes and a channel's node, and glTF does
/// not. Returns whether anything changed.
fn fill_optional_fields(file: &mut Value) -> bool {
    fn list<'a>(owner: &'a mut Value, name: &str) -> Option<&'a mut Vec<Value>> {
        owner.get_mut(name)?.as_array_mut()
    }
    let before = file.clone();
    for scene in list(file, "scenes").into_iter().flatten().filter_map(Value::as_object_mut) {
        scene.entry("nodes").or_insert(Value::Array(Vec::new()));
    }
    for channels in list(file, "animations").into_iter().flatten().filter_map(|animation| list(animation, "channels")) {
        // A channel without a node gets its target from an extension that the viewer does not support.
        channels.retain(|channel| channel.get("target").is_none_or(|target| target.get("node").is_some()));
    }
    *file != before
}

impl Import<'_> {
    /// Reads all the buffers. The one without a `uri` is the .glb's own.
    pub fn buffers(&self, mut glb_buffer: Option<Vec<u8>>) -> Result<Vec<Vec<u8>>> {
        let mut read = |uri: Option<&str>, length: u64| {
            let bytes = match uri {
                Some(uri) => self.fetch(uri)?,
                None => glb_buffer.take().context("it has no `uri`")?,
            };
            ensure!(bytes.len() as u64 >= length, "it has {} of its {length} bytes", bytes.len());
            Ok(bytes)
        };
        let buffers = self.root.buffers.iter().enumerate().map(|(index, buffer)| {
            read(buffer.uri.as_deref(), buffer.byte_length.0).with_context(|| format!("buffer {index}"))
        });
        buffers.collect()
    }

    /// Returns the bytes of a `data:` URI, or of a file whose path is relative to the model.
    pub fn fetch(&self, uri: &str) -> Result<Vec<u8>> {
        let bytes = if let Some(data) = uri.strip_prefix("data:") {
            let (_, text) = data.split_once(";base64,").context("its data is not in base64")?;
            BASE64_STANDARD_NO_PAD.decode(text.trim_end_matches('=')).context("its base64 is broken")?
        } else if uri.contains("://") {
            bail!("{uri} is not a path, and the viewer downloads nothing");
        } else {
            let path = self.folder.join(&*percent_encoding::percent_decode_str(uri).decode_utf8_lossy());
            read(&path, self.bytes_left.get()).with_context(|| format!("cannot read {}", path.display()))?
        };
        self.spend(bytes.len() as u64, 1)?;
        Ok(bytes)
    }

    /// Returns the bytes of a buffer view.
    pub fn view(&self, index: Index<View>) -> Result<&[u8]> {
        let view = self.get(index)?;
        self.get(view.buffer)?;
        let start = view.byte_offset.map_or(0, |offset| offset.0);
        slice(&self.buffers[view.buffer.value()], start, view.byte_length.0)
            .with_context(|| format!("view {index} reaches past the end of buffer {}", view.buffer))
    }
}

/// Returns `length` bytes from `start`, or `None` if they reach past the end.
pub fn slice(bytes: &[u8], start: u64, length: u64) -> Option<&[u8]> {
    bytes.get(start.try_into().ok()?..)?.get(..length.try_into().ok()?)
}
