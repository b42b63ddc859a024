//! Render passes and dispatches.

use glow::{DRAW_FRAMEBUFFER, HasContext};

use super::{capabilities::Driver, device::Device, framebuffers::DrawBuffers, state_item::StateItem};
use crate::{
    backend::{Framebuffer, Groups, Load, OutputMask, PassDescriptor, PassWork, Passes, RenderArea, Rows, Viewport},
    error::Result,
    resource::DrawState,
};

/// What a pass has changed outside the state cache, and must undo when it is closed.
#[derive(Default)]
pub(super) struct OpenPass {
    has_label: bool,
    /// The framebuffer whose draw buffers were changed, and what they were before.
    draw_buffers: Option<(Option<glow::Framebuffer>, DrawBuffers)>,
}

impl Passes for Device {
    fn run_pass(&mut self, pass: &PassDescriptor) -> Result<()> {
        self.close_pass();
        self.bind_for_drawing(pass.area)?;
        if pass.work != PassWork::Nothing {
            self.check_state_for_draw(pass)?;
            self.check_framebuffer_suits(pass)?;
        }
        self.open_label(pass.label);
        #[cfg(not(target_arch = "wasm32"))]
        if self.shows_labels && pass.work != PassWork::Nothing {
            let textures = self.views_of(pass.area.framebuffer).iter().map(|view| &self.textures[view.texture]);
            for texture in textures.filter(|texture| !texture.is_borrowed) {
                self.label_object(glow::TEXTURE, texture.raw.0, pass.label);
            }
        }
        let outcome = self.do_work(pass);
        if pass.work != PassWork::Meshes || outcome.is_err() {
            self.close_pass();
        }
        outcome
    }

    fn dispatch(&mut self, label: &str, groups: Groups) -> Result<()> {
        self.open_label(label);
        self.begin_stores();
        // SAFETY: the context is current, and has these functions, since a compute program has linked. The caller has
        // held the counts to the limits, those in a buffer too.
        unsafe {
            match groups {
                Groups::Direct(groups) => self.gl.dispatch_compute(groups.x, groups.y, groups.z),
                Groups::Indirect(buffer) => {
                    self.state.force(StateItem::Buffer(glow::DISPATCH_INDIRECT_BUFFER, Some(self.buffers[buffer].raw)));
                    self.gl.dispatch_compute_indirect(0);
                }
            }
            self.gl.memory_barrier(glow::ALL_BARRIER_BITS);
        }
        self.close_pass();
        Ok(())
    }

    fn check_draw_state(&self, state: &DrawState, outputs: usize) -> Result<()> {
        self.check_state_support(state, outputs)
    }

    fn has_indirect_first_instance(&self) -> bool {
        self.features.first_instance
    }

    fn show_labels(&mut self, show: bool) {
        self.shows_labels = show && self.has_labels();
    }
}

impl Device {
    /// Binds an area's framebuffer for drawing, with its sRGB encoding.
    pub fn bind_for_drawing(&mut self, area: RenderArea) -> Result<()> {
        self.state.set(StateItem::Framebuffer(DRAW_FRAMEBUFFER, self.raw_framebuffer(area.framebuffer)?));
        self.set_srgb_encoding(area.encodes_srgb);
        Ok(())
    }

    pub fn set_srgb_encoding(&mut self, encodes: bool) {
        if self.capabilities.srgb_switch {
            self.state.set(StateItem::Switch(glow::FRAMEBUFFER_SRGB, encodes));
        }
    }

    /// Draws the full-screen triangle into part of a scratch framebuffer, which is bound and has one output.
    pub fn draw_to_scratch(&mut self, viewport: Viewport) -> Result<()> {
        let area = RenderArea {
            framebuffer: Framebuffer::Window,
            size: viewport.origin + viewport.size,
            region: Some(viewport),
            rows: Rows::BottomFirst,
            encodes_srgb: false,
        };
        let mut pass = PassDescriptor::new("", area);
        pass.store_outputs(OutputMask::ALL);
        self.set_draw_state(&pass, 1, 0);
        self.draw_full_screen()
    }

    /// Binds a vertex array of ours that has no attributes. A core profile cannot draw without one.
    pub fn bind_empty_vertex_array(&mut self) -> Result<()> {
        if self.helpers.empty_vertex_array.is_none() {
            self.helpers.empty_vertex_array = Some(self.new_vertex_array()?);
        }
        self.state.set(StateItem::VertexArray(self.helpers.empty_vertex_array));
        Ok(())
    }

    /// Keeps what the program stores from overwriting what earlier work has yet to read.
    fn begin_stores(&self) {
        if self.programs[self.program_in_use].has_storage {
            // OpenGL 4.2 has images, but refuses the bit of storage blocks.
            let blocks =
                if self.capabilities.limits.storage_block_size > 0 { glow::SHADER_STORAGE_BARRIER_BIT } else { 0 };
            // SAFETY: the context is current, and has this function, since such a program has linked.
            unsafe { self.gl.memory_barrier(glow::SHADER_IMAGE_ACCESS_BARRIER_BIT | blocks) };
        }
    }

    /// Makes what the last draw wrote to storage blocks and images visible to all later work.
    #[inline]
    pub fn finish_stores(&self) {
        if self.programs[self.program_in_use].has_storage {
            // SAFETY: the context is current, and has this function, since such a program has linked.
            unsafe { self.gl.memory_barrier(glow::ALL_BARRIER_BITS) };
        }
    }

    /// [`finish_stores`](Self::finish_stores) for the host's own draws.
    pub fn finish_host_stores(&self) {
        if self.host_may_have_stored {
            // SAFETY: the context is current, and has this function, since a program that stores has linked.
            unsafe { self.gl.memory_barrier(glow::ALL_BARRIER_BITS) };
        }
    }

    /// Ends the pass that is open, if any.
    pub fn close_pass(&mut self) {
        if let Some((framebuffer, before)) = &self.open_pass.draw_buffers {
            self.state.set(StateItem::Framebuffer(DRAW_FRAMEBUFFER, *framebuffer));
            self.select_draw_buffers(before);
            self.open_pass.draw_buffers = None;
        }
        if self.open_pass.has_label {
            // SAFETY: the context is current and has `KHR_debug`, since the group was pushed.
            unsafe { self.gl.pop_debug_group() };
            self.open_pass.has_label = false;
        }
    }

    /// Gives an object a name for debuggers to show. `kind` is its namespace, such as `GL_BUFFER`.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn label_object(&self, kind: u32, name: std::num::NonZeroU32, label: &str) {
        /// Every driver takes a label of this many bytes.
        const LONGEST: usize = 255;
        if self.has_labels() {
            // SAFETY: the context is current and has `KHR_debug`, and glow passes the label's own length.
            unsafe { self.gl.object_label(kind, name.get(), Some(&label[..label.floor_char_boundary(LONGEST)])) };
        }
    }

    /// Makes the first `count` outputs take all channels, without blending.
    pub fn write_outputs_plainly(&mut self, count: usize) {
        for output in 0..count as u32 {
            self.state.set(StateItem::Blend(output, false));
            self.state.set(StateItem::ColorMask(output, [true; 4]));
        }
    }

    fn do_work(&mut self, pass: &PassDescriptor) -> Result<()> {
        let framebuffer = pass.area.framebuffer;
        let outputs = self.outputs_of(framebuffer).len();
        if pass.cleared_outputs() != OutputMask::NONE || pass.depth.load != Load::Keep {
            self.clear(pass, outputs);
        }
        if pass.work == PassWork::Nothing {
            return Ok(());
        }
        self.set_draw_state(pass, outputs, self.programs[self.program_in_use].clip_distances);
        self.begin_stores();
        // GL would fill an output that the shader does not write with anything.
        if let Some(before) = self.select_outputs(framebuffer, pass.stored_outputs()) {
            self.open_pass.draw_buffers = Some((self.raw_framebuffer(framebuffer)?, before));
        }
        if pass.work == PassWork::FullScreenTriangle {
            return self.draw_full_screen();
        }
        self.begin_meshes();
        Ok(())
    }

    fn draw_full_screen(&mut self) -> Result<()> {
        self.bind_empty_vertex_array()?;
        // SAFETY: the context is current, and the vertex array has no attributes, so no memory is read.
        unsafe { self.gl.draw_arrays(glow::TRIANGLES, 0, 3) };
        self.finish_stores();
        Ok(())
    }

    /// Whether the context has `KHR_debug`, under the names that glow calls. Before GLES 3.2, only our own loading makes sure of that.
    fn has_labels(&self) -> bool {
        self.gl.supports_debug() && (self.gl.extras.has_loaded_glow || Driver(&self.gl).is_at_least((3, 3), (3, 2)))
    }

    /// Starts a debug group, if labels are shown. [`close_pass`](Self::close_pass) ends it.
    fn open_label(&mut self, label: &str) {
        if self.shows_labels {
            // SAFETY: the context is current and has `KHR_debug`, and glow passes the label's own length.
            unsafe { self.gl.push_debug_group(glow::DEBUG_SOURCE_APPLICATION, 0, label) };
            self.open_pass.has_label = true;
        }
    }
}

/// A viewport as `glViewport` and `glScissor` take it.
pub(super) fn rectangle(Viewport { origin, size }: Viewport) -> [i32; 4] {
    [origin.x, origin.y, size.x, size.y].map(|pixels| i32::try_from(pixels).unwrap_or(i32::MAX))
}
