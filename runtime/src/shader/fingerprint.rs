//! What a shader's picture depends on.

use super::Shader;
use crate::{Fingerprint, Gpu, Reflect, Result, Uniforms};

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
        // A remote may set a value between this and the draw, and the old one again before the next fingerprint.
        match self.inbox.get().map_or(Some(0), |inbox| inbox.deliveries()) {
            Some(count) => fingerprint.add(count),
            None => fingerprint.add_unknown(),
        }
    }
}
