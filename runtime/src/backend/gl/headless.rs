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

const DESKTOP: (Api, ContextApi) = (Api::OPENGL, ContextApi::OpenGl(Some(Version::new(3, 3))));
const EMBEDDED: (Api, ContextApi) = (Api::GLES3, ContextApi::Gles(Some(Version::new(3, 0))));

impl Gl {
    /// A context of its own with no window, on the first EGL device that has OpenGL 3.3 core, or else GLES 3.0.
    ///
    /// It makes itself current whenever it is used, so a thread can have several.
    pub fn headless() -> Result<Self> {
        Self::first_of(&[DESKTOP, EMBEDDED])
    }

    /// [`headless`](Self::headless), but always GLES: to test on a desktop what will run on a phone.
    pub fn headless_es() -> Result<Self> {
        Self::first_of(&[EMBEDDED])
    }

    fn first_of(apis: &[(Api, ContextApi)]) -> Result<Self> {
        let mut reason = "EGL lists no device".to_owned();
        let devices = EglDevice::query_devices().map_err(|error| reason = format!("EGL cannot list devices: {error}"));
        let devices: Vec<_> = devices.into_iter().flatten().collect();
        for (&api, device) in apis.iter().flat_map(|api| devices.iter().map(move |device| (api, device))) {
            match Self::on_device(device, api) {
                Ok(gl) => return Ok(gl),
                Err(error) => reason = error.to_string(),
            }
        }
        Err(Error::Driver(format!(
            "no usable OpenGL driver ({reason}); on Debian, Mesa's is installed by \
             `apt-get install libegl1 libegl-mesa0 libgl1-mesa-dri`"
        )))
    }

    fn on_device(device: &EglDevice, (api, version): (Api, ContextApi)) -> Result<Self, Box<dyn std::error::Error>> {
        let template = ConfigTemplateBuilder::new().with_surface_type(ConfigSurfaceTypes::empty()).with_api(api);
        let attributes = ContextAttributesBuilder::new().with_context_api(version).with_profile(GlProfile::Core);
        Gpu::next_turn();
        // SAFETY: no native display or window is passed. The context is current when `from_loader` runs, and from
        // then on the device makes it current before each use.
        let (context, gl) = unsafe {
            let display = Display::with_device(device, None)?;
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
