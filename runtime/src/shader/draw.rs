//! A shader's own work on the GPU: full-screen draws and dispatches. Also `bind`, which readies it for the host's.

use glam::{UVec3, Vec4};

use super::{
    ObjectRange, Shader,
    destination::{Destination, written_outputs},
};
use crate::{
    backend::{HostState, Load, OutputMask, PassDescriptor, PassWork, Store},
    error::{Error, Result},
    gpu::{Context, Gpu, Stencil, Target},
    resource::Format,
    source::ObjectLayout,
    uniform::Uniforms,
};

/// Which pixels of its target a full-screen draw writes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Coverage {
    /// The draw writes the pixels that the shader shades.
    Shaded,
    /// The draw writes all pixels. Those that the shader leaves out become transparent, so that nothing older shows.
    Whole,
    /// The draw writes the pixels that the shader shades and that pass this stencil test.
    Stencil(Stencil),
}

/// What a full-screen draw does to the colour outputs. It is known once the program has been linked.
#[derive(Clone, Copy)]
struct OutputPlan {
    written: OutputMask,
    load: Load<Vec4>,
}

impl<U: Uniforms> Shader<U> {
    /// Draws over the whole target. It sets all the state that it depends on, and puts the host's back.
    ///
    /// A struct with a field that `expects` a meaning is a filter: its inputs and its result are converted, and pixels
    /// that it discards become transparent. Of any other, the numbers are read and written as they are.
    ///
    /// # Errors
    ///
    /// The GLSL is linked and checked against the struct at the first draw, and a changed value is checked against its
    /// field's rules at the next. A draw that fails writes no pixel.
    pub fn draw(&mut self, gpu: &mut Gpu, target: &Target) -> Result<()> {
        self.draw_covering(gpu, target, Coverage::Shaded)
    }

    /// [Draws](Self::draw) with these values, and then resets the struct to its default.
    ///
    /// A sampler keeps its texture alive. A filter draws its passes in this way, so that no shader holds on to the
    /// caller's pictures or to pooled targets between frames.
    pub fn draw_values(&mut self, gpu: &mut Gpu, values: U, target: &Target) -> Result<()>
    where
        U: Default,
    {
        **self = values;
        let drawn = self.draw(gpu, target);
        **self = U::default();
        drawn
    }

    /// [`draw`](Self::draw), marking or heeding the stencil of a target whose depth is `Depth24Stencil8`.
    pub fn draw_with_stencil(&mut self, gpu: &mut Gpu, target: &Target, stencil: Stencil) -> Result<()> {
        if target.depth().is_none_or(|depth| depth.format() != Format::Depth24Stencil8) {
            return Err(Error::Usage("the target has no stencil; give it the depth format `Depth24Stencil8`".into()));
        }
        self.catch_up(gpu)?;
        self.draw_unconverted(gpu, target, Coverage::Stencil(stencil))
    }

    /// Runs a compute shader in this many work groups. Whatever comes next sees what it wrote.
    pub fn dispatch(&mut self, gpu: &mut Gpu, groups: UVec3) -> Result<()> {
        self.run_tasks(gpu)?;
        let prepare = |shader: &mut Self, context: &mut Context| {
            shader.prepare(context, Destination::Dispatch, None)?;
            let limits = context.backend.limits().work_groups;
            for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
                let what = format_args!("the number of work groups along {name}");
                Error::check_limit(what, groups[axis] as usize, limits[axis] as usize)?;
            }
            Ok(())
        };
        let dispatch = |(), context: &mut Context| context.backend.dispatch(U::SCHEMA.name, groups);
        self.with_fallback(gpu, HostState::Restore, prepare, dispatch)?;
        gpu.count_draw();
        Ok(())
    }

    /// Makes this the program in use, with its values, textures and blocks, for you to draw with before the next call
    /// of any shader or filter. Call [`Target::bind`] first, since the program is readied for that target.
    ///
    /// Nothing else is touched, but for what GL ties to those: with samplers, texture unit 0 becomes the active one,
    /// and with blocks, their buffer targets and `GL_COPY_WRITE_BUFFER` are left unbound.
    pub fn bind(&mut self, gpu: &mut Gpu) -> Result<()> {
        self.prepare_for_host(gpu, Destination::AfterBind, None)
    }

    /// Whether the fragment stage writes to `layout(location = index)`. It links if need be.
    ///
    /// Where its declarations cannot be read, it is taken to write them all.
    pub fn writes_output(&mut self, gpu: &mut Gpu, index: usize) -> Result<bool> {
        gpu.run(HostState::Restore, |context| {
            self.link_with_fallback(context, None)?;
            Ok(self.selected_program_writes(context, index))
        })
    }

    /// Fails with `fault` unless [`writes_output`](Self::writes_output). New GLSL that fails is refused.
    pub fn require_output(&mut self, gpu: &mut Gpu, index: usize, fault: impl Fn() -> Error) -> Result<()> {
        gpu.run(HostState::Restore, |context| {
            self.check_with_fallback(context, &|shader, context| {
                shader.select_link(context, None)?;
                if shader.selected_program_writes(context, index) { Ok(()) } else { Err(fault()) }
            })
        })
    }

    pub(crate) fn draw_covering(&mut self, gpu: &mut Gpu, target: &Target, coverage: Coverage) -> Result<()> {
        self.catch_up(gpu)?;
        if const { U::SCHEMA.treats_color() } {
            self.draw_as_filter(gpu, target)
        } else {
            self.draw_unconverted(gpu, target, coverage)
        }
    }

    /// Draws with the numbers as they are. The caller has called [`catch_up`](Self::catch_up).
    pub(super) fn draw_unconverted(&mut self, gpu: &mut Gpu, target: &Target, coverage: Coverage) -> Result<()> {
        if target.viewport().is_empty() {
            return Ok(());
        }
        let writes_depth = coverage == Coverage::Stencil(Stencil::Mark);
        let prepare = |shader: &mut Self, context: &mut Context| {
            shader.prepare(context, Destination::Target { target, writes_depth }, None)?;
            shader.plan_outputs(context, target, coverage)
        };
        let draw = |outputs: OutputPlan, context: &mut Context| {
            let mut pass = PassDescriptor::new(U::SCHEMA.name, target.area_to_write(context, writes_depth)?);
            for (index, output) in pass.colors.iter_mut().enumerate() {
                output.load = outputs.load;
                output.store = if outputs.written.contains(index) { Store::Write } else { Store::Skip };
            }
            if let Coverage::Stencil(stencil) = coverage {
                pass.state.stencil = Some(stencil.state());
            }
            pass.work = PassWork::FullScreenTriangle;
            context.backend.run_pass(&pass)
        };
        self.with_fallback(gpu, HostState::Restore, prepare, draw)?;
        gpu.count_draw();
        Ok(())
    }

    /// Runs the tasks that wait, and readies the program for the host's draws.
    pub(super) fn prepare_for_host(
        &mut self,
        gpu: &mut Gpu,
        destination: Destination,
        objects: Option<&ObjectRange>,
    ) -> Result<()> {
        self.run_tasks(gpu)?;
        let prepare = |shader: &mut Self, context: &mut Context| {
            shader.prepare(context, destination, objects)?;
            context.backend.ready_for_host()
        };
        self.with_fallback(gpu, HostState::Overwrite, prepare, |(), _| Ok(()))
    }

    /// Finds or makes the link for this context, and makes it the selected one.
    pub(super) fn select_link(&mut self, context: &mut Context, objects: Option<ObjectLayout>) -> Result<()> {
        let is_new = self.links.select(context, &self.values, objects)?;
        if is_new {
            self.note_new_bindings();
        }
        Ok(())
    }

    /// New bindings may feed other uniforms of the same program, so no program may count as holding our values.
    pub(super) fn note_new_bindings(&mut self) {
        self.writer.generation += 1;
    }

    /// Links if need be, uses the program, and brings its values, textures and blocks up to date.
    fn prepare(
        &mut self,
        context: &mut Context,
        destination: Destination,
        objects: Option<&ObjectRange>,
    ) -> Result<()> {
        // A full-screen draw has received already, and has since converted the pictures that it found.
        if !matches!(destination, Destination::Target { .. }) {
            self.receive();
        }
        self.select_link(context, objects.map(|objects| objects.layout))?;
        let program = &mut context.programs[self.links.selected().program];
        destination.check(program, U::SCHEMA.name)?;
        destination.use_program(&mut *context.backend, program)?;
        self.check_rules()?;
        self.upload_all_stale(context, destination)?;
        match objects {
            Some(objects) => objects.bind(context, self.links.selected(), None),
            None => Ok(()),
        }
    }

    fn plan_outputs(&self, context: &Context, target: &Target, coverage: Coverage) -> Result<OutputPlan> {
        let program = &context.programs[self.links.selected().program];
        let written = written_outputs(program, target)?;
        if written == OutputMask::NONE && coverage != Coverage::Stencil(Stencil::Mark) {
            let fault = "writes to no colour output of its target, and `draw` writes no depth";
            return Err(Error::Usage(program.interface.with_table(|table| format!("`{}` {fault}", table.origin))));
        }
        let must_clear = coverage == Coverage::Whole && program.may_skip_pixels;
        Ok(OutputPlan { written, load: if must_clear { Load::Clear(Vec4::ZERO) } else { Load::Keep } })
    }

    fn selected_program_writes(&self, context: &Context, index: usize) -> bool {
        let outputs = &context.programs[self.links.selected().program].outputs;
        outputs.as_ref().is_none_or(|outputs| matches!(outputs.get(index), Some(Some(_))))
    }
}
