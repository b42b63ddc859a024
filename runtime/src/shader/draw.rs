//! A shader's own work on the GPU: full-screen draws and dispatches. Also `bind`, which readies it for the host's.

use glam::{UVec3, Vec4};
use uniform_glsl::Output;

use super::{
    ObjectRange, Shader,
    destination::{Destination, check_program_suits, check_state, written_outputs},
};
use crate::{
    backend::{Groups, HostState, Load, MeshDraw, OutputMask, PassDescriptor, PassWork},
    error::{Error, Result},
    gpu::{Buffer, Context, Gpu, Program, Target, check_primitive},
    resource::{DrawState, Meaning, Stencil, Topology},
    source::ObjectLayout,
    uniform::Uniforms,
};

/// Which pixels of its target a full-screen draw writes, and how.
#[derive(Clone, Copy)]
pub(crate) enum Coverage<'a> {
    /// The draw replaces the pixels that the shader shades.
    Shaded,
    /// The draw replaces all pixels. Those that the shader leaves out become transparent, so that nothing older shows.
    Whole,
    /// The draw writes the pixels that the shader shades, as this state says.
    With(&'a DrawState),
}

impl<'a> Coverage<'a> {
    pub fn state(self) -> &'a DrawState {
        match self {
            Self::Shaded | Self::Whole => &const { DrawState::new() },
            Self::With(state) => state,
        }
    }

    /// The meaning that a filter must write to `target`, for a result of the meaning `result`.
    pub fn meaning_in(self, target: &Target, result: Meaning) -> Meaning {
        target.meaning_for_draw(result, self.has_state())
    }

    /// Whether the draw has a state, by which it may keep or blend what the target holds.
    pub fn has_state(self) -> bool {
        *self.state() != DrawState::new()
    }
}

/// What a full-screen draw does. It is known once the program has been linked.
struct FullScreenPlan {
    written: OutputMask,
    load: Load<Vec4>,
    /// What is drawn in place of one triangle, if the vertex stage reads attributes.
    quad: Option<MeshDraw>,
}

impl<U: Uniforms> Shader<U> {
    /// Draws over the whole target. It sets all the state that it depends on, and puts the host's back.
    ///
    /// A struct with a field that `expects` a meaning is a filter: its inputs and its result are converted, and pixels
    /// that it discards become transparent. Of any other, the numbers are read and written as they are.
    ///
    /// A vertex stage that reads attributes gets the target's four corners. Each attribute whose name holds `coord` or
    /// `uv`, in any case, gets their texture coordinates, and one other may get their positions.
    ///
    /// # Errors
    ///
    /// The GLSL is linked and checked against the struct at the first draw, and a changed value is checked against its
    /// field's rules at the next. A draw that fails writes no pixel.
    pub fn draw(&mut self, gpu: &mut Gpu, target: &Target) -> Result<()> {
        self.draw_covering(gpu, target, Coverage::Shaded)
    }

    /// [`draw`](Self::draw), with blending, a scissor, or any other state.
    ///
    /// The triangle that covers the target faces the viewer, and has the clip depth 0.
    pub fn draw_with(&mut self, gpu: &mut Gpu, target: &Target, state: &DrawState) -> Result<()> {
        self.draw_covering(gpu, target, Coverage::With(state))
    }

    /// [Draws](Self::draw) with these values, and then resets the struct to its default.
    ///
    /// A sampler keeps its texture alive. A filter draws its passes in this way, so that no shader holds on to the
    /// caller's pictures or to pooled targets between frames.
    pub fn draw_values(&mut self, gpu: &mut Gpu, values: U, target: &Target) -> Result<()>
    where
        U: Default,
    {
        self.draw_values_covering(gpu, values, target, Coverage::Shaded)
    }

    /// [`draw`](Self::draw), marking or heeding the stencil of a target whose depth is `Depth24Stencil8`.
    pub fn draw_with_stencil(&mut self, gpu: &mut Gpu, target: &Target, stencil: Stencil) -> Result<()> {
        self.catch_up(gpu)?;
        self.draw_unconverted(gpu, target, Coverage::With(&DrawState::new().stencil(stencil)))
    }

    /// Runs a compute shader in this many work groups. Whatever comes next sees what it wrote.
    pub fn dispatch(&mut self, gpu: &mut Gpu, groups: UVec3) -> Result<()> {
        self.run_tasks(gpu)?;
        self.run_groups(gpu, Groups::Direct(groups))
    }

    /// [`dispatch`](Self::dispatch), in as many work groups as the first element of `groups` says, which a shader may have
    /// written. The GPU holds each count to the device's limit.
    pub fn dispatch_indirect(&mut self, gpu: &mut Gpu, groups: &Buffer<UVec3>) -> Result<()> {
        self.run_tasks(gpu)?;
        if groups.is_empty() {
            return Err(Error::Usage("the buffer of work groups is empty".into()));
        }
        gpu.scope(|gpu| {
            let bounded = self.bounder.get_or_insert_default().bound_work_groups(gpu, groups)?;
            self.run_groups(gpu, Groups::Indirect(bounded))
        })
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
            Ok(may_write_output(&context.programs[self.links.selected().program], index))
        })
    }

    /// Fails with `fault` unless [`writes_output`](Self::writes_output). New GLSL that fails is refused.
    pub fn require_output(&mut self, gpu: &mut Gpu, index: usize, fault: impl Fn() -> Error) -> Result<()> {
        self.check_program(gpu, |program| if may_write_output(program, index) { Ok(()) } else { Err(fault()) })
    }

    pub(super) fn draw_values_covering(
        &mut self,
        gpu: &mut Gpu,
        values: U,
        target: &Target,
        coverage: Coverage,
    ) -> Result<()>
    where
        U: Default,
    {
        **self = values;
        let drawn = self.draw_covering(gpu, target, coverage);
        **self = U::default();
        drawn
    }

    pub(crate) fn draw_covering(&mut self, gpu: &mut Gpu, target: &Target, coverage: Coverage) -> Result<()> {
        self.catch_up(gpu)?;
        if const { U::SCHEMA.treats_color() } {
            self.draw_as_filter(gpu, target, if let Coverage::Shaded = coverage { Coverage::Whole } else { coverage })
        } else {
            self.draw_unconverted(gpu, target, coverage)
        }
    }

    /// Draws with the numbers as they are. The caller has called [`catch_up`](Self::catch_up).
    pub(super) fn draw_unconverted(&mut self, gpu: &mut Gpu, target: &Target, coverage: Coverage) -> Result<()> {
        if target.viewport().is_empty() {
            return Ok(());
        }
        match self.plan_compute(gpu, target, coverage)? {
            Some(plan) => gpu.scope(|gpu| self.draw_as_compute(gpu, target, coverage, plan)),
            None => self.draw_fragments(gpu, target, coverage),
        }
    }

    pub(super) fn draw_fragments(&mut self, gpu: &mut Gpu, target: &Target, coverage: Coverage) -> Result<()> {
        let writes_depth = coverage.state().writes_depth_or_stencil();
        let prepare = |shader: &mut Self, context: &mut Context| {
            shader.prepare(context, Destination::Target { target, writes_depth }, None)?;
            shader.plan_full_screen(context, target, coverage)
        };
        let draw = |plan: FullScreenPlan, context: &mut Context| {
            let mut pass = PassDescriptor::new(U::SCHEMA.name, target.area_to_write(context, writes_depth)?);
            for output in &mut pass.colors {
                output.load = plan.load;
            }
            pass.store_outputs(plan.written);
            pass.state = coverage.state();
            pass.work = if plan.quad.is_some() { PassWork::Meshes } else { PassWork::FullScreenTriangle };
            context.backend.run_pass(&pass)?;
            plan.quad.map_or(Ok(()), |quad| context.backend.draw_mesh(&quad))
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
    pub(super) fn prepare(
        &mut self,
        context: &mut Context,
        destination: Destination,
        objects: Option<&ObjectRange>,
    ) -> Result<()> {
        // A draw of ours has received already, and a filter has since converted the pictures that it found.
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

    /// The outputs that the selected program writes. It fails unless that can draw to the target with this state.
    pub(super) fn check_target(&self, context: &Context, target: &Target, state: &DrawState) -> Result<OutputMask> {
        check_state(&*context.backend, target, state)?;
        let program = &context.programs[self.links.selected().program];
        check_program_suits(program, target, state)?;
        let written = written_outputs(program, target)?;
        if written == OutputMask::NONE && !state.writes_depth_or_stencil() && !program.may_store() {
            if let Some(Output { name, place, .. }) = &program.unwritten_output {
                let advice = "check that no local variable of that name hides it";
                let fault = format!("no output is written, since nothing assigns to `{name}`; {advice}");
                return Err(Error::Usage(format!("{place}: {fault}")));
            }
            let fault = "writes to no colour output of its target, and the draw writes no depth; \
                for a depth pass, give it a state such as `DrawState::default().depth(Compare::Less)`";
            return Err(Error::Usage(program.interface.with_table(|table| format!("`{}` {fault}", table.origin))));
        }
        Ok(written)
    }

    fn plan_full_screen(&self, context: &mut Context, target: &Target, coverage: Coverage) -> Result<FullScreenPlan> {
        let name = U::SCHEMA.name;
        let id = self.links.selected().program;
        check_primitive(&context.programs[id], Topology::Triangles, name)?;
        let written = self.check_target(context, target, coverage.state())?;
        let program = &mut context.programs[id];
        let mut quad = None;
        if !program.linked.attributes.is_empty() {
            quad = Some(context.quad.draw_for(&mut *context.backend, program, name)?);
        }
        let must_clear = matches!(coverage, Coverage::Whole) && program.may_skip_pixels();
        Ok(FullScreenPlan { written, load: if must_clear { Load::Clear(Vec4::ZERO) } else { Load::Keep }, quad })
    }

    fn run_groups(&mut self, gpu: &mut Gpu, groups: Groups) -> Result<()> {
        let prepare = |shader: &mut Self, context: &mut Context| {
            shader.prepare(context, Destination::Dispatch, None)?;
            let Groups::Direct(groups) = groups else { return Ok(()) };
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

    /// Fails if a copy of the shader's result, drawn with a state, could reach other pixels than the shader itself would.
    pub(super) fn check_can_be_copied(&mut self, gpu: &mut Gpu) -> Result<()> {
        self.check_program(gpu, |program| {
            let writes_depth = ["gl_FragDepth", "gl_FragDepthEXT"].iter().any(|name| program.facts.may_name(name));
            if !program.may_skip_pixels() && !writes_depth {
                return Ok(());
            }
            let fault = "chooses its own pixels or depth, which would be lost as its colour is converted";
            let advice = "draw with this state to a target that holds what the filter expects, such as `Srgba8`";
            Err(Error::Usage(format!("`{}` {fault}; {advice}", U::SCHEMA.name)))
        })
    }

    /// Links if need be, and runs `check` on the program. New GLSL that fails it is refused.
    fn check_program(&mut self, gpu: &mut Gpu, check: impl Fn(&Program) -> Result<()>) -> Result<()> {
        gpu.run(HostState::Restore, |context| {
            self.check_with_fallback(context, &|shader, context| {
                shader.select_link(context, None)?;
                check(&context.programs[shader.links.selected().program])
            })
        })
    }
}

fn may_write_output(program: &Program, index: usize) -> bool {
    program.outputs.as_ref().is_none_or(|outputs| matches!(outputs.get(index), Some(Some(_))))
}
