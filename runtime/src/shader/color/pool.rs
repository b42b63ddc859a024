//! The pool of temporary targets, which carry a picture from one draw to the next within a frame.
//!
//! The pool lends targets by size and formats. Its owner, a chain or a filter that is drawn alone, calls
//! [`begin`](Pool::begin) and [`end`](Pool::end) around each of its own draws. No loan outlasts the draw, but the
//! targets do, so a steady frame makes none.

use glam::UVec2;

use super::scratch::fits;
use crate::{
    error::Result,
    gpu::{Attachments, Gpu, Target},
    resource::{Format, Sampler2D},
};

pub(crate) struct Pool {
    entries: Vec<Entry>,
    picture_format: Format,
    next_loan: LoanNumber,
    /// Whether this draw has had to make a target.
    has_grown: bool,
}

struct Entry {
    target: Target,
    /// The loan that the target is out on. It is `None` while the target is free.
    loan: Option<LoanNumber>,
    /// Whether the target has been lent during this draw.
    was_lent: bool,
    /// The picture whose converted copy the target holds, for as long as it is lent.
    copy_of: Option<Sampler2D>,
}

impl Entry {
    fn give_back(&mut self) {
        self.loan = None;
        self.copy_of = None;
    }
}

/// Loans are numbered in order, so that all those since some moment can be ended at once.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct LoanNumber(u64);

impl Default for Pool {
    fn default() -> Self {
        Self { entries: Vec::new(), picture_format: Format::Rgba16F, next_loan: LoanNumber(0), has_grown: false }
    }
}

impl Pool {
    /// Starts a draw from `input` to `output`, with every target free.
    pub fn begin(&mut self, gpu: &Gpu, input: &Sampler2D, output: &Target) {
        let needs_floats = input.format().is_some_and(exceeds_half_floats) || exceeds_half_floats(output.format());
        let has_floats = || gpu.can_draw_to(Format::Rgba32F) && gpu.can_filter(Format::Rgba32F);
        let picture_format = if needs_floats && has_floats() { Format::Rgba32F } else { Format::Rgba16F };
        if picture_format != self.picture_format {
            self.picture_format = picture_format;
            self.entries.clear();
        }
        self.entries.retain(|entry| entry.target.belongs_to(gpu));
        for entry in &mut self.entries {
            entry.give_back();
            entry.was_lent = false;
        }
        self.has_grown = false;
    }

    /// Ends a draw, and all its loans.
    ///
    /// If the draw needed a new target, sizes have changed, and the targets that it did not use are dropped. Otherwise
    /// they stay, for the passes that were skipped.
    pub fn end(&mut self) {
        if self.has_grown {
            self.entries.retain(|entry| entry.was_lent);
        }
        for entry in &mut self.entries {
            entry.give_back();
        }
    }

    /// The format of the pictures between draws: as precise as this draw's input and output, where the device allows.
    pub fn picture_format(&self) -> Format {
        self.picture_format
    }

    /// Lends a target of the [`picture_format`](Self::picture_format). Its contents are undefined.
    pub fn lend(&mut self, gpu: &mut Gpu, size: UVec2) -> Result<Target> {
        self.lend_with_formats(gpu, size, &[self.picture_format()])
    }

    /// Lends a target with one colour output for each of `formats`. Its contents are undefined.
    pub fn lend_with_formats(&mut self, gpu: &mut Gpu, size: UVec2, formats: &[Format]) -> Result<Target> {
        Ok(self.lend_entry(gpu, size, formats)?.target.clone())
    }

    /// The target that is out on loan with a copy of `picture`. If there is none, one is lent, and `fill` draws the copy.
    pub fn copy_of(
        &mut self,
        gpu: &mut Gpu,
        picture: &Sampler2D,
        fill: impl FnOnce(&mut Gpu, &Target) -> Result<()>,
    ) -> Result<Target> {
        // Two samplers of one texture share a copy, however each of them reads it.
        let original = Some(picture.clone().read_like(&Sampler2D::default()));
        if let Some(entry) = self.entries.iter().find(|entry| entry.copy_of == original) {
            return Ok(entry.target.clone());
        }
        let entry = self.lend_entry(gpu, picture.size().unwrap_or_default(), &[self.picture_format])?;
        fill(gpu, &entry.target)?;
        entry.copy_of = original;
        Ok(entry.target.clone())
    }

    fn lend_entry(&mut self, gpu: &mut Gpu, size: UVec2, formats: &[Format]) -> Result<&mut Entry> {
        let is_usable = |entry: &Entry| entry.loan.is_none() && fits(&entry.target, gpu, size, formats);
        let index = self.entries.iter().position(is_usable).unwrap_or(self.entries.len());
        if index == self.entries.len() {
            let target = Target::with(gpu, size, Attachments { colors: formats, ..Attachments::default() })?;
            self.entries.push(Entry { target, loan: None, was_lent: false, copy_of: None });
            self.has_grown = true;
        }
        let entry = &mut self.entries[index];
        entry.loan = Some(self.next_loan);
        entry.was_lent = true;
        self.next_loan.0 += 1;
        Ok(entry)
    }

    /// Ends the loan of the target that `sampler` reads. A texture from elsewhere is ignored.
    pub fn give_back(&mut self, sampler: &Sampler2D) {
        if let Some(entry) = self.entries.iter_mut().find(|entry| entry.target.sampler() == *sampler) {
            entry.give_back();
        }
    }

    pub(super) fn next_loan(&self) -> LoanNumber {
        self.next_loan
    }

    /// Ends the loan `first`, and every later one.
    pub(super) fn give_back_from(&mut self, first: LoanNumber) {
        for entry in &mut self.entries {
            if entry.loan.is_some_and(|loan| loan >= first) {
                entry.give_back();
            }
        }
    }

    pub fn target_count(&self) -> usize {
        self.entries.len()
    }

    /// The memory of all its targets.
    pub fn bytes(&self) -> usize {
        let mut bytes = 0;
        for Entry { target, .. } in &self.entries {
            bytes += target.color_formats().map(|format| texture_bytes(target.size(), format)).sum::<usize>();
        }
        bytes
    }
}

/// The memory of one texture without mipmaps.
pub(crate) fn texture_bytes(size: UVec2, format: Format) -> usize {
    (size.x as usize).saturating_mul(size.y as usize).saturating_mul(format.bytes())
}

/// Whether a half float would lose precision that this format has.
fn exceeds_half_floats(format: Format) -> bool {
    format.is_depth()
        || matches!(
            format,
            Format::R32F | Format::Rg32F | Format::Rgba32F | Format::R16 | Format::Rg16 | Format::Rgba16
        )
}
