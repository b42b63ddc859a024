//! A filter that is a Shadertoy or an ISF file. It is a nested chain, which is made again whenever the file is saved.

use std::path::Path;

use anyhow::Result;
use eframe::egui::Context;
use uniformly::{Chain, Format, Gl, Reflect, Sampler2D, Target, Uniform, Values, glam::UVec2};
use uniformly_examples::shader_file::ShaderFile;

pub struct Imported {
    file: ShaderFile,
    /// Why the file's newest text is not the one in use.
    pub error: Option<String>,
}

impl Imported {
    pub fn watch(path: &Path, context: &Context) -> Result<Self> {
        let context = context.clone();
        Ok(Self { file: ShaderFile::watch(path, move || context.request_repaint())?, error: None })
    }

    /// Makes the chain, if it can be drawn. Its values start from `current`.
    pub fn read(&mut self, gl: &mut Gl, current: &Values) -> Result<Chain> {
        let mut chain = self.file.read(current)?;
        let values = chain.values().clone();
        let picture = Target::new(gl, UVec2::ONE, Format::Rgba8)?.sampler();
        for field in values.describe().iter().filter(|field| field.ty == Sampler2D::TYPE) {
            chain.values_mut().set(field.ident, picture.clone());
        }
        let trial = Target::new(gl, UVec2::ONE, Format::Rgba16F)?;
        chain.draw(gl, &picture, &trial)?;
        *chain.values_mut() = values;
        chain.restart();
        self.file.note_in_use();
        Ok(chain)
    }

    /// Replaces `chain` if the file has been saved and its new text works, and returns whether it did.
    pub fn update(&mut self, gl: &mut Gl, chain: &mut Chain) -> bool {
        if !self.file.has_changed() {
            return false;
        }
        match self.read(gl, chain.values()) {
            Ok(new) => {
                *chain = new;
                self.error = None;
            }
            Err(error) => self.error = Some(format!("{error:#}")),
        }
        self.error.is_none()
    }
}
