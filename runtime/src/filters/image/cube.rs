//! `.cube` files, as Adobe's Cube LUT Specification 1.0 and DaVinci Resolve have them.

use std::{
    fmt,
    hash::{Hash, Hasher},
    io::Read,
    path::{Path, PathBuf},
    sync::Arc,
};

use glam::{Vec3, Vec4};
use xxhash_rust::xxh3::xxh3_128;

use crate::{
    error::Result,
    file::{about, open_file},
};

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

    /// Reads a file. An error names it and the line. It quotes nothing, since a preset may name any private file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let file = open_file(path).map_err(about(path))?;
        let length = file.metadata().map_err(about(path))?.len();
        check_length(length).map_err(about(path))?;
        let mut bytes = Vec::new();
        file.take(length).read_to_end(&mut bytes).map_err(about(path))?;
        Self::parse(path, &bytes)
    }

    /// Reads a file that is already in memory. Errors and presets call it `path`.
    pub fn parse(path: impl AsRef<Path>, bytes: &[u8]) -> Result<Self> {
        let path = path.as_ref().to_owned();
        let tables = read(bytes).map_err(about(&path))?;
        Ok(Self(Some(Arc::new(Contents { path, hash: xxh3_128(bytes), tables }))))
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

fn check_length(length: u64) -> Result<(), String> {
    if length > Cube::MAX_BYTES as u64 {
        return Err(format!("a .cube file may have at most {} MiB", Cube::MAX_BYTES >> 20));
    }
    Ok(())
}

fn read(bytes: &[u8]) -> Result<[Option<Table>; 2], String> {
    check_length(bytes.len() as u64)?;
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

/// Where black lies in video range, and how far it is from there to white: the codes 64 and 940 of 1023.
const VIDEO_BLACK: f32 = 64.0 / 1023.0;
const VIDEO_SPAN: f32 = (940.0 - 64.0) / 1023.0;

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
    /// The first table expects video range.
    takes_video_range: bool,
    /// The last table gives video range.
    gives_video_range: bool,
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
                    return Err(format!("{keyword} must be a whole number from 2 to {most}"));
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
            "LUT_IN_VIDEO_RANGE" | "LUT_OUT_VIDEO_RANGE" => {
                if words.next().is_some() {
                    return Err(format!("{keyword} must stand alone on its line"));
                }
                let is_input = keyword == "LUT_IN_VIDEO_RANGE";
                std::mem::replace(
                    if is_input { &mut self.takes_video_range } else { &mut self.gives_video_range },
                    true,
                )
            }
            _ if text.contains('\0') => return Err("this is not UTF-8 text; save the file as that".into()),
            _ => return Err("this is neither a number nor a keyword that is known here".into()),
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
            all if self.entries.len() == all => return Err("there are more entries than the stated size allows".into()),
            _ => self.entries.push(entry.extend(0.0)),
        }
        Ok(())
    }

    fn finish(mut self) -> Result<[Option<Table>; 2], String> {
        let (lengths, found) = (self.lengths(), self.entries.len());
        match lengths.into_iter().sum() {
            0 => return Err("there is no LUT_3D_SIZE or LUT_1D_SIZE, so this is not a .cube file".into()),
            all if found < all => {
                return Err(format!("line {}: the file ends before it has the entries of its stated size", self.line));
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
                return Err(format!("line {}: the least input must be below the greatest", self.domain_line));
            }
            tables[index] = Some(Table { side, domain: [least, most], entries });
        }
        // Pictures have full range, so the conversions to and from video range are folded into the tables.
        let to_full_range = |video: Vec3| (video - VIDEO_BLACK) / VIDEO_SPAN;
        if self.takes_video_range
            && let Some(first) = tables.iter_mut().flatten().next()
        {
            first.domain = first.domain.map(to_full_range);
        }
        if self.gives_video_range
            && let Some(last) = tables.iter_mut().flatten().next_back()
        {
            for entry in &mut last.entries {
                *entry = to_full_range(entry.truncate()).extend(0.0);
            }
        }
        Ok(tables)
    }
}

fn numbers<'a, const N: usize>(words: impl Iterator<Item = &'a str>) -> Result<[f32; N], String> {
    let (mut numbers, mut count) = ([0.0; N], 0);
    for word in words {
        let number = word.parse().ok().filter(|number: &f32| number.is_finite());
        numbers[count % N] = number.ok_or("a word is not a number such as 0.25")?;
        count += 1;
    }
    if count == N { Ok(numbers) } else { Err(format!("the count of numbers must be {N}")) }
}
