//! Converting a filter's inputs and its result, through pooled targets.

use std::fmt;

use super::{Pool, copy::Copier, route::mismatches};
use crate::{
    error::Result,
    gpu::{Gpu, Target},
    resource::{Meaning, Sampler2D},
    uniform::Reflect,
};

/// What a chain, or a filter that is drawn alone, keeps for the draws between its own.
#[derive(Default)]
pub(crate) struct Workspace {
    pub pool: Pool,
    copier: Copier,
}

/// The pictures that fields held before [`Workspace::convert_inputs`].
#[must_use]
pub(crate) struct Originals(Vec<(String, Sampler2D)>);

impl Originals {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn restore(self, values: &mut dyn Reflect) {
        for (field, picture) in self.0 {
            // Only a `check` can refuse, and then the converted picture stays, which shows the same.
            let _ = values.set_by_name(&field, picture.into());
        }
    }
}

impl Workspace {
    /// `picture` with this meaning, read in the same way. It is a pooled copy if the numbers must change.
    pub fn converted(&mut self, gpu: &mut Gpu, picture: Sampler2D, meaning: Meaning) -> Result<Sampler2D> {
        if !picture.meaning().differs_from(meaning) {
            return Ok(picture);
        }
        let copy = self.pool.copy_of(gpu, &picture, |gpu, copy| self.copier.copy(gpu, &picture, meaning, copy))?;
        Ok(copy.sampler_with(picture.sampling()))
    }

    /// Gives each field that expects a meaning its picture with that meaning. After an error all are as they were.
    pub fn convert_inputs(&mut self, gpu: &mut Gpu, values: &mut dyn Reflect) -> Result<Originals> {
        let mut originals = Originals(Vec::new());
        for mismatch in mismatches(values) {
            let converted = self.converted(gpu, mismatch.picture.clone(), mismatch.expected);
            if let Err(error) = converted.and_then(|picture| Ok(values.set_by_name(&mismatch.field, picture.into())?)) {
                originals.restore(values);
                return Err(error);
            }
            originals.0.push((mismatch.field, mismatch.picture));
        }
        Ok(originals)
    }

    /// Stretches `picture` to `output`, as a result of the meaning `result` is stored there.
    pub fn copy(&mut self, gpu: &mut Gpu, picture: &Sampler2D, result: Meaning, output: &Target) -> Result<()> {
        // Texels are blended as light, so that a stretched picture is the same however it was held.
        let blended_as = if picture.size() == Some(output.size()) { picture.meaning() } else { Meaning::Linear };
        let picture = self.converted(gpu, picture.clone(), blended_as)?;
        self.copier.copy(gpu, &picture, output.meaning_for(result), output)
    }

    /// Shows `amount` of `overlay` over `picture`, in the overlay's meaning. An unset `picture` is transparent.
    pub fn mix(
        &mut self,
        gpu: &mut Gpu,
        picture: &Sampler2D,
        overlay: &Sampler2D,
        amount: f32,
        output: &Target,
    ) -> Result<()> {
        self.copier.mix(gpu, picture, overlay, amount, output)
    }

    /// Has `draw` write numbers of the meaning `written`, and stores them in `output` as a result of the meaning `result`.
    ///
    /// `draw` gets `output` itself unless the numbers must change.
    pub fn draw_result(
        &mut self,
        gpu: &mut Gpu,
        written: Meaning,
        result: Meaning,
        output: &Target,
        draw: impl FnOnce(&mut Gpu, &Target) -> Result<()>,
    ) -> Result<()> {
        if !written.differs_from(output.meaning_for(result)) {
            draw(gpu, output)?;
            output.note_meaning(written);
            return Ok(());
        }
        let between = self.pool.take(gpu, output.size())?;
        draw(gpu, &between)?;
        between.note_meaning(written);
        self.copy(gpu, &between.sampler(), result, output)
    }
}

impl fmt::Debug for Workspace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Workspace").finish_non_exhaustive()
    }
}
