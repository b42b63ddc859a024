//! What a shader's next picture depends on.

use super::Shader;
use crate::{
    error::{Error, Result},
    gpu::Gpu,
    uniform::{Fingerprint, Reflect, Setting, Uniforms},
};

impl<U: Uniforms> Shader<U> {
    /// Does now what the next draw would begin with: runs the tasks that wait, and takes in what remotes have set.
    pub fn catch_up(&mut self, gpu: &mut Gpu) -> Result<()> {
        self.run_tasks(gpu)?;
        self.receive();
        Ok(())
    }

    /// Adds all that its picture depends on: the values, the contents of their textures and blocks, and the GLSL.
    /// Every task, and every set by a remote, counts as a change.
    pub fn add_to(&self, fingerprint: &mut Fingerprint) {
        self.values.add_to(fingerprint);
        fingerprint.add((self.stamp.0, self.source()));
        if self.links.will_retry() {
            fingerprint.add_unknown();
        }
        // A remote may set a value between this and the draw, and the old one again before the next fingerprint.
        match self.inbox.get().map_or(Some(0), |inbox| inbox.deliveries()) {
            Some(count) => fingerprint.add(count),
            None => fingerprint.add_unknown(),
        }
    }

    /// The values, with those that remotes have set and no draw has taken in yet.
    pub(crate) fn values_of_next_draw(&self) -> Result<Setting> {
        let mut values = self.values.get_by_name("")?;
        if let (Some(inbox), Setting::Struct(fields)) = (self.inbox.get(), &mut values) {
            for (index, waiting) in inbox.waiting_values() {
                fields[index].1 = waiting;
            }
        }
        Ok(values)
    }

    /// Fails if a draw has found that the GLSL does not link, and there is no older program to stand in.
    pub(crate) fn check_source_links(&self) -> Result<()> {
        if self.links.is_broken(self.values.revision()) {
            return Err(Error::Usage("its GLSL has failed to link; mend it, or remove the pass".into()));
        }
        Ok(())
    }
}
