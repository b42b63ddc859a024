//! Relinking a shader when its files are saved.
//!
//! A save reaches the shader as an empty task in its inbox, so a draw pays for an idle watch what it pays for an idle
//! remote: one atomic load.

use std::{fmt, sync::Arc};

use super::{LinkSet, Shader, SourceEdit};
use crate::{
    backend::HostState,
    error::{Error, Result},
    gpu::Gpu,
    source::{Source, Watch},
    uniform::Uniforms,
};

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
    state: SaveState,
}

/// How far the newest save has come.
enum SaveState {
    Reported,
    /// It has linked, and the next draw that can tell decides whether it stays.
    OnTrial,
    /// It could not draw. The report waits until the context is free again.
    Refused(Error),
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
        let remote = self.remote();
        let report_save = report.clone();
        let watch = Watch::new(self.source(), move || {
            remote.run_on_draw_keyed(WAKE_TASK_KEY, |_| Ok(()));
            report_save(Reload::Saved);
        })?;
        self.reloader = Some(Box::new(Reloader { watch, report, state: SaveState::Reported }));
        self.run_on_draw_keyed(WAKE_TASK_KEY, |_| Ok(()));
        Ok(())
    }

    /// Ends a [`watch`](Self::watch). The GLSL stays as it is.
    pub fn unwatch(&mut self) {
        self.reloader = None;
    }

    /// Moves the watch to the files of a source that is about to replace ours.
    pub(super) fn move_watch_to(&mut self, source: &Source) {
        let Some(reloader) = self.reloader.as_mut().filter(|_| source != self.links.wanted()) else { return };
        // A failure from now on is the replacement's, and goes to the draw.
        reloader.report_outcome();
        if !source.has_stage_files_of(self.links.wanted()) {
            reloader.watch.follow(source);
            self.run_on_draw_keyed(WAKE_TASK_KEY, |_| Ok(()));
        }
    }

    /// Reads the watched files again if any was saved, and puts the new GLSL on trial.
    pub(super) fn reload(&mut self, gpu: &mut Gpu) {
        let Some(reloader) = &mut self.reloader else { return };
        let Some(fresh) = reloader.watch.poll(watched_source(&self.links)) else { return };
        let linked = fresh.and_then(|source| self.try_source(gpu, source));
        let Some(reloader) = &mut self.reloader else { return };
        match linked {
            Ok(()) => reloader.state = SaveState::OnTrial,
            Err(error) => (reloader.report)(Reload::Failed(error)),
        }
        // A save that only undoes a mistake needs no trial. It is reported here, since a chain would skip the draw.
        self.report_reload();
    }

    /// Reports the newest save, if its trial is over.
    #[inline]
    pub(super) fn report_reload(&mut self) {
        if let Some(reloader) = &mut self.reloader
            && !self.links.is_on_trial()
        {
            reloader.report_outcome();
        }
    }

    /// Takes the error of GLSL that was just refused, if a save brought it. Otherwise it hands the error back.
    pub(super) fn refuse_reload(&mut self, error: Error) -> Option<Error> {
        let Some(reloader) = &mut self.reloader else { return Some(error) };
        if let SaveState::OnTrial = reloader.state {
            reloader.state = SaveState::Refused(error);
            return None;
        }
        let watched = watched_source(&self.links);
        if !watched.has_stage_files_of(self.links.wanted()) {
            reloader.watch.follow(watched);
            self.run_on_draw_keyed(WAKE_TASK_KEY, |_| Ok(()));
        }
        Some(error)
    }

    /// Takes `source` if it links, so that a later define or another context starts from text that works.
    fn try_source(&mut self, gpu: &mut Gpu, source: Source) -> Result<()> {
        gpu.run(HostState::Restore, |context| {
            // Linking the old text first gives even a shader that has not drawn yet a program to go back to.
            let was_linked = self.select_link(context, self.links.objects).is_ok();
            let before = self.links.clone();
            self.links.edit(SourceEdit::Replace(Arc::new(source)));
            let linked = self.select_link(context, before.objects);
            // With nothing good to go back to, draws should fail with the newest error.
            if linked.is_err() && was_linked {
                self.links = before;
            }
            linked
        })
    }
}

/// The source whose files are read again after a save.
///
/// Other files that were asked for are followed even though they failed, so that mending them takes effect.
fn watched_source(links: &LinkSet) -> &Source {
    let wants_other_files = links.wanted().has_files() && !links.wanted().has_stage_files_of(links.source());
    if wants_other_files { links.wanted() } else { links.source() }
}

impl Reloader {
    fn report_outcome(&mut self) {
        match std::mem::replace(&mut self.state, SaveState::Reported) {
            SaveState::Reported => {}
            SaveState::OnTrial => (self.report)(Reload::Linked),
            SaveState::Refused(error) => (self.report)(Reload::Failed(error)),
        }
    }
}

/// The key of the empty task that makes the next draw look at the files. Having one key, many saves queue one task.
const WAKE_TASK_KEY: &str = concat!(module_path!(), "::wake");
