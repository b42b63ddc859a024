//! A context of our own, with no window, through EGL.

use glutin::{
    api::egl::{context::PossiblyCurrentContext, device::Device as EglDevice, display::Display},
    config::{Api, ConfigSurfaceTypes, ConfigTemplateBuilder},
    context::{ContextApi, ContextAttributesBuilder, GlProfile, PossiblyCurrentGlContext, Version},
    display::GlDisplay,
};

use super::{Gl, device::Device};
use crate::{Error, Gpu, Result};

pub(super) struct Headless(PossiblyCurrentContext);

impl Headless {
    pub fn make_current(&self) -> Result<()> {
        if self.0.is_current() {
            return Ok(());
        }
        Gpu::next_turn();
        self.0.make_current_surfaceless().map_err(|error| Error::Driver(format!("could not use the context: {error}")))
    }
}

impl Drop for Headless {
    fn drop(&mut self) {
        // EGL keeps a context for as long as it is current.
        if self.0.is_current() {
            _ = self.0.make_not_current_in_place();
        }
    }
}

// Newest first: NVIDIA's driver gives exactly the version that is asked for, where Mesa gives its highest.
const DESKTOP: [(Api, ContextApi); 4] = [desktop(4, 6), desktop(4, 5), desktop(4, 3), desktop(3, 3)];
const EMBEDDED: [(Api, ContextApi); 3] = [embedded(2), embedded(1), embedded(0)];

const fn desktop(major: u8, minor: u8) -> (Api, ContextApi) {
    (Api::OPENGL, ContextApi::OpenGl(Some(Version::new(major, minor))))
}

const fn embedded(minor: u8) -> (Api, ContextApi) {
    (Api::GLES3, ContextApi::Gles(Some(Version::new(3, minor))))
}

impl Gl {
    /// A context of its own with no window, on the first EGL device that works: the newest OpenGL, or else GLES.
    ///
    /// It makes itself current whenever it is used, so a thread can have several.
    pub fn headless() -> Result<Self> {
        Self::first_of(&[&DESKTOP[..], &EMBEDDED].concat())
    }

    /// [`headless`](Self::headless), but always GLES: to test on a desktop what will run on a phone.
    pub fn headless_es() -> Result<Self> {
        Self::first_of(&EMBEDDED)
    }

    fn first_of(apis: &[(Api, ContextApi)]) -> Result<Self> {
        let mut reason = "EGL lists no device".to_owned();
        let devices = EglDevice::query_devices().map_err(|error| reason = format!("EGL cannot list devices: {error}"));
        let devices: Vec<_> = devices.into_iter().flatten().collect();
        for device in &devices {
            // SAFETY: no native display is passed.
            let display = unsafe { Display::with_device(device, None) }.map_err(|error| reason = error.to_string());
            for (display, &api) in display.iter().flat_map(|display| apis.iter().map(move |api| (display, api))) {
                match Self::on_display(display, api) {
                    Ok(gl) => return Ok(gl),
                    Err(error) => reason = error.to_string(),
                }
            }
        }
        Err(Error::Driver(format!(
            "no usable OpenGL driver ({reason}); on Debian, Mesa's is installed by \
             `apt-get install libegl1 libegl-mesa0 libgl1-mesa-dri`"
        )))
    }

    fn on_display(display: &Display, (api, version): (Api, ContextApi)) -> Result<Self, Box<dyn std::error::Error>> {
        let template = ConfigTemplateBuilder::new().with_surface_type(ConfigSurfaceTypes::empty()).with_api(api);
        let attributes = ContextAttributesBuilder::new().with_context_api(version).with_profile(GlProfile::Core);
        Gpu::next_turn();
        // SAFETY: no window is passed. The context is current when `from_loader` runs, and from
        // then on the device makes it current before each use.
        let (context, gl) = unsafe {
            let config =
                display.find_configs(template.build())?.next().ok_or("the device has no such configuration")?;
            let context =
                Headless(display.create_context(&config, &attributes.build(None))?.make_current_surfaceless()?);
            (context, Self::from_loader(|name| display.get_proc_address(name))?)
        };
        Device::of(&mut *gl.context()?)?.headless = Some(context);
        Ok(gl)
    }
}
