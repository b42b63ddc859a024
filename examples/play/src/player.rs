//! The shader that is playing, with its pictures and its mouse.

use std::path::Path;

use anyhow::Result;
use chrono::{Datelike, Local, Timelike};
use uniformly::{
    Chain, Gpu, Reflect, Sampler2D, Setting, Target, Uniform,
    glam::{UVec2, Vec2, Vec4, vec4},
    import::ShadertoyMouse,
    reflect::Declaration,
    schema::Type,
};
use uniformly_examples::{Canvas, NamedText, TestCard, open_photo, shader_file::ShaderFile};

use crate::Arguments;

pub struct Player {
    pub chain: Chain,
    pub mouse: ShadertoyMouse,
    /// Where the pointer is, in pixels from the picture's bottom left. It is `None` until it has been over the picture.
    pub pointer: Option<Vec2>,
    file: ShaderFile,
    photo: Sampler2D,
    has_own_photo: bool,
    /// What each further picture of the shader shows, unless `--set` names a file.
    second_photo: Sampler2D,
    start_time: f64,
    start_date: Vec4,
}

impl Player {
    pub fn new(gpu: &mut Gpu, arguments: &Arguments) -> Result<Self> {
        let now = Local::now();
        let mut player = Self {
            chain: Chain::new(),
            mouse: ShadertoyMouse::default(),
            pointer: None,
            // The window draws all the time, so nothing needs to wake it.
            file: ShaderFile::watch(arguments.shader(), || {})?,
            photo: open_photo(gpu, arguments.photo.as_deref(), TestCard::Day)?.0,
            has_own_photo: arguments.photo.is_some(),
            second_photo: open_photo(gpu, None, TestCard::Night)?.0,
            start_time: arguments.time,
            start_date: vec4(
                now.year() as f32,
                now.month() as f32,
                now.day() as f32,
                now.num_seconds_from_midnight() as f32,
            ),
        };
        player.chain = player.read()?;
        player.file.note_in_use();
        for setting in &arguments.set {
            player.set(gpu, setting)?;
        }
        Ok(player)
    }

    pub fn name(&self) -> String {
        self.file.path().file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn photo_size(&self) -> UVec2 {
        self.photo.size().unwrap_or_default()
    }

    /// The shape of the picture, which is that of the photo if the user has named one.
    pub fn canvas(&self) -> Canvas {
        if self.has_own_photo { Canvas::Photo(self.photo_size()) } else { Canvas::Scene }
    }

    /// Draws the frame at this many seconds from the start.
    pub fn draw(&mut self, gpu: &mut Gpu, target: &Target, seconds: f32) -> Result<()> {
        self.show_pointer(target.size())?;
        self.chain.set_time(self.start_time + f64::from(seconds));
        Ok(self.chain.draw(gpu, &self.photo, target)?)
    }

    /// Reads the file again if it has been saved, and returns the outcome if so. Unless it draws, the old shader stays.
    pub fn reload(&mut self, gpu: &mut Gpu, target: &Target) -> Option<Result<()>> {
        if !self.file.has_changed() {
            return None;
        }
        Some(self.read().and_then(|mut chain| {
            chain.set_time(self.chain.time());
            chain.draw(gpu, &self.photo, target)?;
            chain.restart();
            self.chain = chain;
            self.file.note_in_use();
            Ok(())
        }))
    }

    fn read(&mut self) -> Result<Chain> {
        let mut chain = self.file.read(self.chain.values())?;
        chain.set_date(self.start_date);
        let values = chain.values_mut();
        let names: Vec<_> = values.describe().iter().map(|field| field.ident.to_owned()).collect();
        for name in names {
            if values.get_by_name(&name)?.to::<Sampler2D>().is_some_and(|picture| picture.size().is_none()) {
                values.set(&name, self.second_photo.clone());
            }
        }
        // A slider's range would not hold a position in pixels.
        for name in ["iMouse", "u_mouse"] {
            if let Some(ty) = values.type_by_name(name) {
                values.declare(name, Declaration::new(ty).optional(true))?;
            }
        }
        self.show_sizes(&mut chain)?;
        Ok(chain)
    }

    /// Gives a plain shader the sizes of its pictures, under whichever of the usual names it has and leaves at zero.
    fn show_sizes(&self, chain: &mut Chain) -> Result<()> {
        let photo_size = self.photo_size().as_vec2();
        let texel = photo_size.recip();
        let mut sizes: Vec<(String, Setting)> =
            vec![("texelSize".into(), texel.into()), ("textureSize".into(), photo_size.into())];
        sizes.extend(["texelWidth", "imageWidthFactor"].map(|name| (name.into(), texel.x.into())));
        sizes.extend(["texelHeight", "imageHeightFactor"].map(|name| (name.into(), texel.y.into())));
        let input_fields = chain.slots().iter().filter_map(|slot| slot.pass().input_field());
        sizes.extend(input_fields.map(|field| (resolution_of(field), photo_size.into())));
        for field in chain.values().describe() {
            let size = chain.values().get_by_name(field.ident)?.to::<Sampler2D>().and_then(|picture| picture.size());
            sizes.extend(size.map(|size| (resolution_of(field.ident), size.as_vec2().into())));
        }
        for (name, size) in sizes {
            let zero = if size.to::<f32>().is_some() { Setting::from(0.0) } else { Vec2::ZERO.into() };
            if chain.values().get_by_name(&name) == Ok(zero) {
                // A range that the shader states may refuse the size, which is then left to its slider.
                _ = self.file.set(chain.values_mut(), &name, size);
            }
        }
        Ok(())
    }

    /// Gives the shader the pointer, under whichever of the usual names it has. Until it has moved, `--set` decides.
    fn show_pointer(&mut self, size: UVec2) -> Result<()> {
        let Some(pointer) = self.pointer else { return Ok(()) };
        let share = (pointer / size.as_vec2()).clamp(Vec2::ZERO, Vec2::ONE);
        let values = self.chain.values_mut();
        if values.type_by_name("iMouse") == Some(Vec4::TYPE) {
            values.set("iMouse", self.mouse.next_frame());
        }
        for (name, position) in [("u_mouse", pointer), ("mouse", share)] {
            if values.type_by_name(name) == Some(Vec2::TYPE) {
                values.set_by_name(name, position.into())?;
            }
        }
        Ok(())
    }

    fn set(&mut self, gpu: &mut Gpu, NamedText { name, text }: &NamedText) -> Result<()> {
        let values = self.chain.values_mut();
        if !matches!(values.type_by_name(name), Some(Type::Sampler(_))) {
            return self.file.set_from_text(values, name, text);
        }
        let picture = open_photo(gpu, Some(Path::new(text)), TestCard::Day)?.0;
        // Most shaders have no such value.
        _ = self.file.set(values, &resolution_of(name), picture.size().unwrap_or_default().as_vec2().into());
        self.file.set(values, name, picture.into())
    }
}

/// What The Book of Shaders calls the size of a picture.
fn resolution_of(picture: &str) -> String {
    format!("{picture}Resolution")
}
