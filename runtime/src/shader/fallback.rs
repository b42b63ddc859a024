//! Going back to the last good program when new GLSL does not link, or links and cannot draw.

use std::sync::Arc;

use super::Shader;
use crate::{
    backend::Access,
    error::{Error, Result},
    gpu::{Context, Gpu},
    source::{Objects, Source},
    uniform::Uniforms,
};

/// Does all that can fail for the program's sake, and changes no pixel and no storage block.
type Check<'a, U> = &'a dyn Fn(&mut Shader<U>, &mut Context) -> Result<()>;

impl<U: Uniforms> Shader<U> {
    /// Runs `ready`, which readies the program for work of the host's. It decides whether new GLSL stays.
    pub(super) fn attempt(
        &mut self,
        gpu: &Gpu,
        access: Access,
        ready: impl Fn(&mut Self, &mut Context) -> Result<()>,
    ) -> Result<()> {
        self.attempt_then(gpu, access, ready, |(), _| Ok(()))
    }

    /// [`attempt`](Self::attempt), followed by work of ours. `ready` may run several times, and `act` succeeds only once.
    pub(super) fn attempt_then<T>(
        &mut self,
        gpu: &Gpu,
        access: Access,
        ready: impl Fn(&mut Self, &mut Context) -> Result<T>,
        act: impl Fn(T, &mut Context) -> Result<()>,
    ) -> Result<()> {
        let result = gpu.run(access, |context| {
            let error = match ready(self, context).map(|readied| act(readied, context)) {
                // Of the errors of `act`, only the driver's can be the program's fault.
                Err(error) | Ok(Err(error @ Error::Driver(_))) => error,
                Ok(acted) => return acted,
            };
            self.recover(context, error, &|shader, context| ready(shader, context).map(drop))?;
            act(ready(self, context)?, context)
        });
        if result.is_ok() && self.links.is_on_trial() {
            self.links.accept();
        }
        #[cfg(feature = "reload")]
        self.report_reload();
        result
    }

    /// Links, and runs `check`. New GLSL that fails either is refused, and any other stays on trial.
    pub(super) fn link_and_check(
        &mut self,
        context: &mut Context,
        objects: Option<Objects>,
        check: Check<U>,
    ) -> Result<()> {
        let check: Check<U> = &|shader, context| {
            shader.link_for(context, objects)?;
            check(shader, context)
        };
        check(self, context).or_else(|error| self.recover(context, error, check))
    }

    /// Falls back if that mends `error`. It returns the error unless the user has heard of it already, or will.
    #[cold]
    fn recover(&mut self, context: &mut Context, error: Error, check: Check<U>) -> Result<()> {
        let Some(last_good) = self.links.last_good(context, &self.values) else { return Err(error) };
        let was_reported = self.links.was_reported(context);
        let has_linked = self.links.is_selected(context, &self.values);
        // If the old program fails too, the fault may be a value's or the target's, and a later draw decides. Only text
        // that does not link is surely at fault.
        let has_fallen_back = self.fall_back(context, &last_good, check)
            || (!has_linked && self.fall_back(context, &last_good, &|_, _| Ok(())));
        if !has_fallen_back {
            return Err(error);
        }
        #[cfg(feature = "reload")]
        let Some(error) = self.refuse_reload(error) else { return Ok(()) };
        if was_reported { Ok(()) } else { Err(error) }
    }

    /// Selects the last good GLSL, with each later edit that passes `check`. Returns false if that GLSL itself does not.
    fn fall_back(&mut self, context: &mut Context, last_good: &Arc<Source>, check: Check<U>) -> bool {
        let failed = self.links.clone();
        let mut works = |shader: &mut Self, source: &Arc<Source>| {
            shader.note_new_plan();
            shader.links.stand_in(context, &shader.values, source.clone()).is_ok() && check(shader, context).is_ok()
        };
        if !works(self, last_good) {
            self.links = failed;
            self.note_new_plan();
            return false;
        }
        let mut kept = last_good.clone();
        for edit in failed.edits() {
            let candidate = edit.applied_to(&kept);
            if *candidate != *failed.wanted() && works(self, &candidate) {
                kept = candidate;
            }
        }
        works(self, &kept)
    }
}
