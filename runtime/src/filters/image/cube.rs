//! `.cube` files, as Adobe's Cube LUT Specification 1.0 and DaVinci Resolve have them.

use std::{
    fmt,
    fs::File,
    hash::{Hash, Hasher},
    io::Read,
    path::{Path, PathBuf},
    sync::Arc,
};

use glam::{Vec3, Vec4};
use xxhash_rust::xxh3::xxh3_128;

use crate::{Error, Result};

/// The tables of a `.cube` file: a curve for each channel, a 3D table, or the one and then the other.
///
/// Clones share them. Two are equal if they were read from the same bytes under the same path.
/// The default has no table, and changes nothing.
#[derive(Clone, Default)]
pub struct Cube(Option<Arc<Contents>>);

struct Contents {
    path: PathBuf,
    /// Of the file's bytes.
    hash: u128,
    /// The curves, then the 3D table.
    tables: [Option<Table>; 2],
}

pub(super) struct Table {
    /// Entries along each axis.
    pub side: u32,
    /// The inputs that the first and the last entry stand for.
    pub domain: [Vec3; 2],
    /// Red changes fastest. `w` pads each to a texel.
    pub entries: Vec<Vec4>,
}

impl Cube {
    /// The most bytes that a file may have. That is room for a 3D table with a side of about 160.
    pub const MAX_BYTES: usize = 128 << 20;

    /// Reads a file. An error names it and the line.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let (path, mut bytes) = (path.as_ref(), Vec::new());
        File::open(path)
            .and_then(|file| file.take(Self::MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
            .map_err(|cause| Error::File { path: path.into(), cause: cause.into() })?;
        Self::parse(path, &bytes)
    }

    /// Reads a file that is already in memory. Errors and presets call it `path`.
    pub fn parse(path: impl AsRef<Path>, bytes: &[u8]) -> Result<Self> {
        let path = path.as_ref().to_owned();
        match read(bytes) {
            Ok(tables) => Ok(Self(Some(Arc::new(Contents { path, hash: xxh3_128(bytes), tables })))),
            Err(cause) => Err(Error::File { path, cause: cause.into() }),
        }
    }

    /// The file that it was read from.
    pub fn path(&self) -> Option<&Path> {
        self.0.as_ref().map(|contents| &*contents.path)
    }

    fn identity(&self) -> Option<(&Path, u128)> {
        self.0.as_ref().map(|contents| (&*contents.path, contents.hash))
    }

    pub(super) fn tables(&self) -> &[Option<Table>; 2] {
        self.0.as_ref().map_or(&[None, None], |contents| &contents.tables)
    }
}

impl PartialEq for Cube {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Hash for Cube {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

impl fmt::Debug for Cube {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Cube").field(&self.path()).finish()
    }
}

fn read(bytes: &[u8]) -> Result<[Option<Table>; 2], String> {
    if bytes.len() > Cube::MAX_BYTES {
        return Err(format!("a .cube file may have at most {} MiB", Cube::MAX_BYTES >> 20));
    }
    // Titles and comments come in any encoding, and are not used.
    let text = String::from_utf8_lossy(bytes);
    let lines = text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r'));
    let mut reader = Reader::default();
    for (line, text) in (1..).zip(lines) {
        reader.line = line;
        reader.read_line(text).map_err(|fault| format!("line {line}: {fault}"))?;
    }
    reader.finish()
}

#[derive(Default)]
struct Reader {
    line: usize,
    /// Of the curves and of the 3D table, as are `ranges`.
    sides: [Option<u32>; 2],
    ranges: [Option<[f32; 2]>; 2],
    /// `DOMAIN_MIN` and `DOMAIN_MAX`, which belong to the first table.
    domain: [Option<[f32; 3]>; 2],
    /// The last line that set a range or the domain.
    domain_line: usize,
    entries: Vec<Vec4>,
}

impl Reader {
    fn read_line(&mut self, text: &str) -> Result<(), String> {
        let mut words = text.split('#').next().unwrap_or_default().split_whitespace();
        let whole = words.clone();
        let Some(first) = words.next() else { return Ok(()) };
        if first.starts_with(|letter: char| letter.is_ascii_digit() || "+-.".contains(letter)) {
            return self.push(numbers(whole)?.into());
        }
        let keyword = first.to_ascii_uppercase();
        let table = usize::from(keyword.starts_with("LUT_3D"));
        let repeated = match &*keyword {
            "TITLE" => false,
            "LUT_1D_SIZE" | "LUT_3D_SIZE" => {
                let ([side], most) = (numbers(words)?, [65536.0, 256.0][table]);
                if !(2.0..=most).contains(&side) || side.fract() != 0.0 {
                    return Err(format!("{keyword} must be a whole number from 2 to {most}, and is {side}"));
                }
                self.sides[table].replace(side as u32).is_some()
            }
            "LUT_1D_INPUT_RANGE" | "LUT_3D_INPUT_RANGE" => {
                self.domain_line = self.line;
                self.ranges[table].replace(numbers(words)?).is_some()
            }
            "DOMAIN_MIN" | "DOMAIN_MAX" => {
                self.domain_line = self.line;
                self.domain[usize::from(keyword == "DOMAIN_MAX")].replace(numbers(words)?).is_some()
            }
            _ if text.contains('\0') => return Err("this is not UTF-8 text; save the file as that".into()),
            _ => return Err(format!("{} is neither a number nor a keyword that is known here", quoted(first))),
        };
        if repeated { Err(format!("{keyword} is given twice")) } else { Ok(()) }
    }

    fn lengths(&self) -> [usize; 2] {
        let [curves, cube] = self.sides.map(|side| side.unwrap_or(0) as usize);
        [curves, cube.pow(3)]
    }

    fn push(&mut self, entry: Vec3) -> Result<(), String> {
        match self.lengths().into_iter().sum() {
            0 => return Err("LUT_3D_SIZE or LUT_1D_SIZE must come before the first entry".into()),
            all if self.entries.len() == all => return Err(format!("the file's size allows only {all} entries")),
            _ => self.entries.push(entry.extend(0.0)),
        }
        Ok(())
    }

    fn finish(mut self) -> Result<[Option<Table>; 2], String> {
        let (lengths, found) = (self.lengths(), self.entries.len());
        match lengths.into_iter().sum() {
            0 => return Err("there is no LUT_3D_SIZE or LUT_1D_SIZE, so this is not a .cube file".into()),
            all if found < all => {
                return Err(format!("line {}: the file ends after {found} of {all} entries", self.line));
            }
            _ => {}
        }
        let cube = self.entries.split_off(lengths[0]);
        let mut tables = [None, None];
        for (index, entries) in [self.entries, cube].into_iter().enumerate() {
            let Some(side) = self.sides[index] else { continue };
            let (range, stated) = (self.ranges[index].unwrap_or([0.0, 1.0]), std::mem::take(&mut self.domain));
            let [least, most] = [0, 1].map(|end| stated[end].map_or(Vec3::splat(range[end]), Vec3::from));
            if !least.cmplt(most).all() {
                return Err(format!("line {}: the inputs from {least} to {most} are no range", self.domain_line));
            }
            tables[index] = Some(Table { side, domain: [least, most], entries });
        }
        Ok(tables)
    }
}

fn numbers<'a, const N: usize>(words: impl Iterator<Item = &'a str>) -> Result<[f32; N], String> {
    let (mut numbers, mut count) = ([0.0; N], 0);
    for word in words {
        let number = word.parse().ok().filter(|number: &f32| number.is_finite());
        numbers[count % N] = number.ok_or_else(|| format!("{} is not a number such as 0.25", quoted(word)))?;
        count += 1;
    }
    if count == N { Ok(numbers) } else { Err(format!("the count of numbers must be {N}, and is {count}")) }
}

fn quoted(word: &str) -> String {
    format!("`{}`", word.chars().take(32).flat_map(char::escape_debug).collect::<String>())
}
