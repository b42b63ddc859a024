//! What is being edited, and the commands that read and write its files.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use anyhow::{Context as _, Result, bail};
use eframe::egui::Context;
use file_id::get_file_id;
use uniformly::{
    Catalog, Chain, ChainPass, Gl, Input, Sampler2D, Shader, Uniform, Values,
    chain::PassId,
    image::{self, Lut, Staged},
};

use crate::{photo::Photo, script::Script};

pub struct Document {
    pub photo: Photo,
    pub chain: Chain,
    pub catalog: Catalog,
    /// One for each pass of the user's own GLSL.
    pub scripts: HashMap<PassId, Script>,
    /// The script in the code pane.
    pub editing: Option<PassId>,
    /// For scripts to ask for a frame when their files are saved.
    context: Context,
}

impl Document {
    pub fn new(gl: &mut Gl, context: &Context) -> Result<Self> {
        let mut photo = Photo::default();
        photo.open(gl, None)?;
        let (chain, catalog, scripts) = (Chain::new(), image::catalog(), HashMap::new());
        Ok(Self { photo, chain, catalog, scripts, editing: None, context: context.clone() })
    }

    /// Opens a preset, a shader, a lookup table or a photo, as the name's end tells.
    pub fn open(&mut self, gl: &mut Gl, path: &Path) -> Result<()> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            _ if is_preset(path) => self.open_preset(path)?,
            Some("frag" | "glsl" | "fs") => self.add_script(Script::open(path, &self.context)?)?,
            Some("cube") => {
                let mut lut = Staged::<Lut>::default();
                lut.open_file(path)?;
                self.add(Box::new(lut))?;
            }
            _ => self.photo.open(gl, Some(path))?,
        }
        Ok(())
    }

    /// Opens each of several files, and returns the first error.
    pub fn open_all(&mut self, gl: &mut Gl, mut paths: Vec<PathBuf>) -> Result<()> {
        // A preset replaces the filters, so those that come with it go after it.
        paths.sort_by_key(|path| !is_preset(path));
        let outcomes: Vec<_> = paths.iter().map(|path| self.open(gl, path)).collect();
        outcomes.into_iter().collect()
    }

    pub fn open_preset(&mut self, path: &Path) -> Result<()> {
        (self.chain, self.editing) = (Chain::open_preset(path, &self.catalog)?, None);
        let scripts = self.chain.slots_mut().filter_map(|slot| {
            let id = slot.id();
            let shader = slot.pass_mut().downcast_mut::<Shader<Values>>()?;
            let script = Script::of(shader.source().clone());
            script.notes.annotate(shader);
            Some((id, script))
        });
        self.scripts = scripts.collect();
        Ok(())
    }

    pub fn add(&mut self, pass: Box<dyn ChainPass>) -> Result<PassId> {
        let id = self.chain.push_boxed(pass);
        connect_other_pictures(&mut self.chain, id).map(|()| id)
    }

    pub fn add_script(&mut self, mut script: Script) -> Result<()> {
        let id = self.add(Box::new(Script::stand_in()))?;
        self.chain[id].name = script.name().rsplit('/').next().unwrap_or_default().to_owned();
        script.is_stale = true;
        self.scripts.insert(id, script);
        self.editing = Some(id);
        Ok(())
    }

    pub fn remove(&mut self, id: PassId) {
        self.chain.remove(id);
        self.scripts.remove(&id);
        self.editing.take_if(|editing| *editing == id);
    }

    /// Takes in edited GLSL, and filters the photo.
    pub fn update(&mut self, gl: &mut Gl) -> Result<()> {
        for (&id, script) in &mut self.scripts {
            if let Some(shader) = self.chain[id].pass_mut().downcast_mut()
                && script.update(gl, shader)
            {
                connect_other_pictures(&mut self.chain, id)?;
            }
        }
        self.photo.filter(gl, &mut self.chain)
    }

    pub fn save_preset(&mut self, path: &Path) -> Result<()> {
        self.chain.save_preset(path, &self.catalog)?;
        for (&id, script) in &mut self.scripts {
            self.chain[id].pass().downcast_ref().inspect(|shader| script.note_preset(shader));
        }
        Ok(())
    }

    pub fn save_script(&mut self, id: PassId, path: &Path) -> Result<()> {
        self.scripts.get_mut(&id).context("the filter is gone")?.save(path, &self.context)
    }

    pub fn refuse_to_overwrite_photo(&self, path: &Path) -> Result<()> {
        let photo = self.photo.path.as_ref().and_then(|photo| get_file_id(photo).ok());
        if photo.is_some() && photo == get_file_id(path).ok() {
            bail!("{} is the photo itself; choose another name", path.display());
        }
        Ok(())
    }
}

pub fn is_preset(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
}

/// The fields of a pass that take a picture, other than its input.
pub fn other_pictures(pass: &dyn ChainPass) -> Vec<String> {
    let pictures = pass.values().describe().into_iter().filter(|field| field.ty == Sampler2D::TYPE);
    pictures.filter(|field| Some(field.ident) != pass.input_field()).map(|field| field.ident.to_owned()).collect()
}

/// Leaves each of those connected as it is, or else to the photo, and no field that is gone.
fn connect_other_pictures(chain: &mut Chain, id: PassId) -> Result<()> {
    let wanted = other_pictures(chain[id].pass());
    let connected: Vec<_> = chain.connections(id).filter_map(|(field, _)| field.map(str::to_owned)).collect();
    connected.iter().filter(|field| !wanted.contains(field)).for_each(|field| chain.disconnect_field(id, field));
    let mut loose = wanted.iter().filter(|field| !connected.contains(field));
    Ok(loose.try_for_each(|field| chain.connect_field(Input::Chain, id, field))?)
}
