//! Parses the text of `.cube` files, as Adobe's Cube LUT Specification 1.0 and DaVinci Resolve have them.
//!
//! A file has keywords, and then one entry of three numbers on each line: first those of the curves, if it has any, and
//! then those of the 3D table. No error quotes the file.

use glam::{Vec3, Vec4};

const MAX_CURVE_SIZE: u32 = 65536;
const MAX_LATTICE_SIZE: u32 = 256;

/// Black in video range: the code 64 of 1023.
const VIDEO_BLACK: f32 = 64.0 / 1023.0;
/// The distance from black to white in video range, where white is the code 940.
const VIDEO_SPAN: f32 = (940.0 - 64.0) / 1023.0;

/// The tables of one file. A colour goes through the curves first.
pub(super) struct Tables {
    /// The 1D table, which is a curve for each channel.
    pub curves: Option<Table>,
    /// The 3D table.
    pub lattice: Option<Table>,
}

pub(super) struct Table {
    /// The number of entries along each axis.
    pub size: u32,
    /// The input that the first entry stands for.
    pub domain_min: Vec3,
    /// The input that the last entry stands for.
    pub domain_max: Vec3,
    /// The output colours, with the red input changing fastest. `w` pads each to a texel.
    pub entries: Vec<Vec4>,
}

/// Parses a whole file. An error is a sentence that names the line.
pub(super) fn read(bytes: &[u8]) -> Result<Tables, String> {
    // Titles and comments come in any encoding, and are not used.
    let text = String::from_utf8_lossy(bytes);
    let lines = text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r'));
    let mut reader = Reader::default();
    for line in lines {
        reader.line_number += 1;
        reader.read_line(line).map_err(|fault| format!("line {}: {fault}", reader.line_number))?;
    }
    reader.finish()
}

/// What the keywords of one table have said.
#[derive(Clone, Copy, Default)]
struct TableHeader {
    size: Option<u32>,
    /// The least and the greatest input, for all three channels.
    input_range: Option<[f32; 2]>,
}

/// `DOMAIN_MIN` and `DOMAIN_MAX`, which belong to the first table and overrule its input range.
#[derive(Clone, Copy, Default)]
struct StatedDomain {
    min: Option<[f32; 3]>,
    max: Option<[f32; 3]>,
}

#[derive(Default)]
struct Reader {
    line_number: usize,
    curves: TableHeader,
    lattice: TableHeader,
    domain: StatedDomain,
    /// The last line that set an input range or the domain, for the error if that is empty.
    domain_line_number: usize,
    /// This is set if the first table expects video range.
    takes_video_range: Option<()>,
    /// This is set if the last table gives video range.
    gives_video_range: Option<()>,
    entries: Vec<Vec4>,
}

impl Reader {
    fn read_line(&mut self, line: &str) -> Result<(), String> {
        let words = line.split('#').next().unwrap_or_default().split_whitespace();
        let Some(first) = words.clone().next() else { return Ok(()) };
        if first.starts_with(|letter: char| letter.is_ascii_digit() || "+-.".contains(letter)) {
            return self.add_entry(numbers(words)?.into());
        }
        let keyword = &first.to_ascii_uppercase();
        let arguments = words.skip(1);
        if keyword.starts_with("DOMAIN_") || keyword.ends_with("_INPUT_RANGE") {
            self.domain_line_number = self.line_number;
        }
        match keyword.as_str() {
            "TITLE" => Ok(()),
            "LUT_1D_SIZE" => set_once(keyword, &mut self.curves.size, size(keyword, arguments, MAX_CURVE_SIZE)?),
            "LUT_3D_SIZE" => set_once(keyword, &mut self.lattice.size, size(keyword, arguments, MAX_LATTICE_SIZE)?),
            "LUT_1D_INPUT_RANGE" => set_once(keyword, &mut self.curves.input_range, numbers(arguments)?),
            "LUT_3D_INPUT_RANGE" => set_once(keyword, &mut self.lattice.input_range, numbers(arguments)?),
            "DOMAIN_MIN" => set_once(keyword, &mut self.domain.min, numbers(arguments)?),
            "DOMAIN_MAX" => set_once(keyword, &mut self.domain.max, numbers(arguments)?),
            "LUT_IN_VIDEO_RANGE" => set_flag(keyword, &mut self.takes_video_range, arguments),
            "LUT_OUT_VIDEO_RANGE" => set_flag(keyword, &mut self.gives_video_range, arguments),
            _ if line.contains('\0') => Err("this is not UTF-8 text; save the file as that".into()),
            _ => Err("this is neither a number nor a keyword that is known here".into()),
        }
    }

    fn curve_entry_count(&self) -> usize {
        self.curves.size.unwrap_or(0) as usize
    }

    /// The number of entries that the stated sizes call for.
    fn entry_count(&self) -> usize {
        self.curve_entry_count() + (self.lattice.size.unwrap_or(0) as usize).pow(3)
    }

    fn add_entry(&mut self, entry: Vec3) -> Result<(), String> {
        if self.entry_count() == 0 {
            return Err("LUT_3D_SIZE or LUT_1D_SIZE must come before the first entry".into());
        }
        if self.entries.len() == self.entry_count() {
            return Err("there are more entries than the stated size allows".into());
        }
        self.entries.push(entry.extend(0.0));
        Ok(())
    }

    fn finish(mut self) -> Result<Tables, String> {
        if self.entry_count() == 0 {
            return Err("there is no LUT_3D_SIZE or LUT_1D_SIZE, so this is not a .cube file".into());
        }
        if self.entries.len() < self.entry_count() {
            let line = self.line_number;
            return Err(format!("line {line}: the file ends before it has the entries of its stated size"));
        }
        let lattice_entries = self.entries.split_off(self.curve_entry_count());
        let lattice_domain = if self.curves.size.is_none() { self.domain } else { StatedDomain::default() };
        let mut curves = self.curves.into_table(self.domain, self.entries);
        let mut lattice = self.lattice.into_table(lattice_domain, lattice_entries);
        if curves.iter().chain(&lattice).any(|table| !table.domain_min.cmplt(table.domain_max).all()) {
            return Err(format!("line {}: the least input must be below the greatest", self.domain_line_number));
        }

        // Pictures have full range, so the conversions to and from video range are folded into the tables.
        if self.takes_video_range.is_some()
            && let Some(first) = curves.as_mut().or(lattice.as_mut())
        {
            first.domain_min = to_full_range(first.domain_min);
            first.domain_max = to_full_range(first.domain_max);
        }
        if self.gives_video_range.is_some()
            && let Some(last) = lattice.as_mut().or(curves.as_mut())
        {
            for entry in &mut last.entries {
                *entry = to_full_range(entry.truncate()).extend(0.0);
            }
        }
        Ok(Tables { curves, lattice })
    }
}

impl TableHeader {
    /// The table, if the file has stated its size.
    fn into_table(self, domain: StatedDomain, entries: Vec<Vec4>) -> Option<Table> {
        let [least, greatest] = self.input_range.unwrap_or([0.0, 1.0]);
        Some(Table {
            size: self.size?,
            domain_min: domain.min.map_or(Vec3::splat(least), Vec3::from),
            domain_max: domain.max.map_or(Vec3::splat(greatest), Vec3::from),
            entries,
        })
    }
}

fn to_full_range(video: Vec3) -> Vec3 {
    (video - VIDEO_BLACK) / VIDEO_SPAN
}

/// Stores the value of a keyword, which a file may give only once.
fn set_once<T>(keyword: &str, stored: &mut Option<T>, value: T) -> Result<(), String> {
    if stored.is_some() {
        return Err(format!("{keyword} is given twice"));
    }
    *stored = Some(value);
    Ok(())
}

/// [`set_once`], for a keyword that takes no arguments.
fn set_flag<'a>(
    keyword: &str,
    flag: &mut Option<()>,
    mut arguments: impl Iterator<Item = &'a str>,
) -> Result<(), String> {
    if arguments.next().is_some() {
        return Err(format!("{keyword} must stand alone on its line"));
    }
    set_once(keyword, flag, ())
}

/// Parses the argument of `LUT_1D_SIZE` or `LUT_3D_SIZE`.
fn size<'a>(keyword: &str, arguments: impl Iterator<Item = &'a str>, max: u32) -> Result<u32, String> {
    let [size] = numbers(arguments)?;
    if !(2.0..=max as f32).contains(&size) || size.fract() != 0.0 {
        return Err(format!("{keyword} must be a whole number from 2 to {max}"));
    }
    Ok(size as u32)
}

/// Parses exactly `N` finite numbers.
fn numbers<'a, const N: usize>(words: impl Iterator<Item = &'a str>) -> Result<[f32; N], String> {
    let mut numbers = [0.0; N];
    let mut count = 0;
    for word in words {
        let number = word.parse().ok().filter(|number: &f32| number.is_finite());
        let number = number.ok_or("a word is not a number such as 0.25")?;
        if count < N {
            numbers[count] = number;
        }
        count += 1;
    }
    if count == N { Ok(numbers) } else { Err(format!("the count of numbers must be {N}")) }
}
