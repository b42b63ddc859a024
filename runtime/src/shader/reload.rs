//! Relinking a shader when its files are saved.
//!
//! A save reaches the shader as an empty task in its inbox, so a draw pays for an idle watch what it pays for an idle
//! remote: one atomic load.

use std::{fmt, sync::Arc};

use super::{Links, Shader};
use crate::{Error, Gpu, Result, Source, Uniforms, Watch, backend::Access};

/// What [`Shader::watch`] reports.
#[derive(Debug)]
#[non_exhaustive]
pub enum Reload {
    /// A file was touched, and the next draw will read it. This comes from another thread: ask for a frame.
    Saved,
    /// The new GLSL is in use, with every value.
    Linked,
    /// The new GLSL is broken or cannot be drawn with, and the last good program stays in use.
    Failed(Error),
}

impl fmt::Display for Reload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Saved => f.write_str("a shader was saved"),
            Self::Linked => f.write_str("the shader was reloaded"),
            Self::Failed(error) => error.fmt(f),
        }
    }
}

pub(super) struct Reloader {
    watch: Watch,
    report: Arc<dyn Fn(Reload) + Send + Sync>,
    /// What to go back to, while the newest GLSL has linked but has not yet drawn.
    last_good: Option<Links>,
}

impl<U: Uniforms> Shader<U> {
    /// From now on, saving a stage or an include relinks the shader at its next draw, and keeps the values.
    ///
    /// A broken save fails no draw: it goes to `report`, and the last good program stays. Files that were changed
    /// since the build count as saved. It is an error if the source has no files, or they are not on this machine.
    pub fn watch(&mut self, report: impl Fn(Reload) + Send + Sync + 'static) -> Result<()>
    where
        U: 'static,
    {
        let report = Arc::new(report);
        let (remote, tell) = (self.remote(), report.clone());
        let watch = Watch::new(self.source(), move || {
            remote.run_on_draw_keyed(KEY, |_| Ok(()));
            tell(Reload::Saved);
        })?;
        self.reloader = Some(Box::new(Reloader { watch, report, last_good: None }));
        self.run_on_draw_keyed(KEY, |_| Ok(()));
        Ok(())
    }

    /// Ends a [`watch`](Self::watch). The GLSL stays as it is.
    pub fn unwatch(&mut self) {
        self.reloader = None;
    }

    /// Moves the watch to the files of a source that is about to replace ours.
    pub(super) fn follow(&mut self, source: &Source) {
        let Some(reloader) = self.reloader.as_mut().filter(|_| source != self.links.source()) else { return };
        // Going back would undo the replacement too.
        reloader.accept();
        if !source.has_stage_files_of(self.links.source()) {
            reloader.watch.turn_to(source);
            self.run_on_draw_keyed(KEY, |_| Ok(()));
        }
    }

    pub(super) fn reload(&mut self, gpu: &mut Gpu) {
        let Some(reloader) = &mut self.reloader else { return };
        let Some(fresh) = reloader.watch.poll(self.links.source()) else { return };
        let linked = fresh.and_then(|source| self.try_source(gpu, source));
        let Some(reloader) = &mut self.reloader else { return };
        match linked {
            Ok(before) => {
                // A mistake that was undone gets no draw from a chain, whose picture is already right.
                if reloader.last_good.get_or_insert(before).source() == self.links.source() {
                    reloader.accept();
                }
            }
            Err(error) => (reloader.report)(Reload::Failed(error)),
        }
    }

    /// Takes the `result` of a draw. If that failed with new GLSL and works `again` with the old, the old stays.
    #[inline]
    pub(super) fn judge(&mut self, result: Result<()>, again: impl Fn(&mut Self) -> Result<()>) -> Result<()> {
        let Some(mut reloader) = self.reloader.take_if(|reloader| reloader.last_good.is_some()) else { return result };
        let result = match (result, &reloader.last_good) {
            (Err(error), Some(last_good)) => {
                let newest = std::mem::replace(&mut self.links, last_good.clone());
                if again(self).is_ok() {
                    reloader.last_good = None;
                    (reloader.report)(Reload::Failed(error));
                    Ok(())
                } else {
                    // The fault may be a value's or the target's, so a later draw decides.
                    self.links = newest;
                    Err(error)
                }
            }
            (result, _) => result.map(|()| reloader.accept()),
        };
        self.reloader = Some(reloader);
        result
    }

    /// Takes `source` if it links, so that a later define or another context starts from text that works.
    ///
    /// Returns what it has replaced.
    fn try_source(&mut self, gpu: &mut Gpu, source: Source) -> Result<Links> {
        gpu.run(Access::Borrow, |context| {
            let before = self.links.clone();
            self.links.replace_source(source);
            let Err(error) = self.link_for(context, before.objects) else { return Ok(before) };
            let broken = std::mem::replace(&mut self.links, before);
            // With nothing good to go back to, draws should fail with the newest error.
            if self.link_for(context, broken.objects).is_err() {
                self.links = broken;
            }
            Err(error)
        })
    }
}

impl Reloader {
    fn accept(&mut self) {
        if self.last_good.take().is_some() {
            (self.report)(Reload::Linked);
        }
    }
}

const KEY: &str = concat!(module_path!(), "::KEY");
