//! Going back to the last good program when new GLSL does not link, or links and cannot draw.
//!
//! Work is split in two. A *check* does everything that can fail for the program's sake, and writes no pixel and no
//! storage block. So it can be repeated with other GLSL, to find out whether the new GLSL is what made it fail.

use std::sync::Arc;

use super::Shader;
use crate::{
    backend::HostState,
    error::{Error, Result},
    gpu::{Context, Gpu},
    source::{ObjectLayout, Source},
    uniform::Uniforms,
};

type Check<'a, U> = &'a dyn Fn(&mut Shader<U>, &mut Context) -> Result<()>;

impl<U: Uniforms> Shader<U> {
    /// Runs the check `prepare`, and then `work` with its result. If both succeed, GLSL that is on trial is accepted.
    ///
    /// `prepare` may run several times, and `work` succeeds at most once.
    pub(super) fn with_fallback<T>(
        &mut self,
        gpu: &Gpu,
        host_state: HostState,
        prepare: impl Fn(&mut Self, &mut Context) -> Result<T>,
        work: impl Fn(T, &mut Context) -> Result<()>,
    ) -> Result<()> {
        let result = gpu.run(host_state, |context| {
            let error = match prepare(self, context) {
                Err(error) => error,
                Ok(prepared) => match work(prepared, context) {
                    // Vulkan makes the pipeline only now, so the driver may still refuse the program.
                    Err(error @ (Error::Driver(_) | Error::Unsupported(_))) => error,
                    outcome => return outcome,
                },
            };
            self.recover(context, error, &|shader, context| prepare(shader, context).map(drop))?;
            work(prepare(self, context)?, context)
        });
        if result.is_ok() && self.links.is_on_trial() {
            self.links.accept();
        }
        #[cfg(feature = "reload")]
        self.report_reload();
        result
    }

    /// Runs a check alone. New GLSL that fails it is refused, and new GLSL that passes stays on trial.
    pub(super) fn check_with_fallback(&mut self, context: &mut Context, check: Check<U>) -> Result<()> {
        check(self, context).or_else(|error| self.recover(context, error, check))
    }

    /// Links, and goes back to the last good GLSL if that fails.
    pub(super) fn link_with_fallback(&mut self, context: &mut Context, objects: Option<ObjectLayout>) -> Result<()> {
        self.check_with_fallback(context, &|shader, context| shader.select_link(context, objects))
    }

    /// Goes back to the last good GLSL if that mends `error`, which `check` has just returned.
    ///
    /// The user hears of each failure once. So this returns `Ok` if an earlier draw has returned the error, or if it goes
    /// to a watch's `report`. The work can then go on with the old program.
    #[cold]
    fn recover(&mut self, context: &mut Context, error: Error, check: Check<U>) -> Result<()> {
        // The GLSL is not to blame for these, and is tried again at the next draw.
        if error.is_device_failure() {
            return Err(error);
        }
        let Some(last_good) = self.links.last_good(context, &self.values) else { return Err(error) };
        let was_reported = self.links.was_reported(context);
        let has_linked = self.links.is_selected(context, &self.values);
        let mut has_fallen_back = self.try_fall_back(context, &last_good, check);
        // If the old program fails the check too, the fault may be a value's or the target's, and a later draw decides.
        // But text that does not link is surely at fault.
        if !has_fallen_back && !has_linked {
            has_fallen_back = self.try_fall_back(context, &last_good, &|_, _| Ok(()));
        }
        if !has_fallen_back {
            return Err(error);
        }
        #[cfg(feature = "reload")]
        let Some(error) = self.refuse_reload(error) else { return Ok(()) };
        if was_reported { Ok(()) } else { Err(error) }
    }

    /// Selects the last good GLSL, with each later edit that passes `check`.
    ///
    /// If the last good GLSL does not pass by itself, this changes nothing and returns false.
    fn try_fall_back(&mut self, context: &mut Context, last_good: &Arc<Source>, check: Check<U>) -> bool {
        let failed = self.links.clone();
        if !self.try_stand_in(context, last_good, check) {
            self.links = failed;
            self.note_new_bindings();
            return false;
        }
        let mut kept = last_good.clone();
        for edit in failed.edits() {
            let candidate = edit.applied_to(&kept);
            if *candidate != *failed.wanted() && self.try_stand_in(context, &candidate, check) {
                kept = candidate;
            }
        }
        // The last candidate may have failed, and would then still be selected.
        self.try_stand_in(context, &kept, check)
    }

    /// Selects `source` in place of the wanted GLSL, and returns whether it links and passes `check`.
    fn try_stand_in(&mut self, context: &mut Context, source: &Arc<Source>, check: Check<U>) -> bool {
        self.note_new_bindings();
        self.links.stand_in(context, &self.values, source.clone()).is_ok() && check(self, context).is_ok()
    }
}
