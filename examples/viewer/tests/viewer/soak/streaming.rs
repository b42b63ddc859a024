//! The soak's meshes, views, late reads and feedback, as one pipeline whose every frame can be checked by a pixel.

use std::collections::VecDeque;

use anyhow::Result;
use uniformly::{
    Chain, DrawState, Format, Gpu, Input, Mesh, Pending, Rows, Sampler2D, Shader, Source, Stage, Target, Texture,
    Values, Vertex,
    glam::{UVec2, Vec2, Vec4, uvec2, vec2},
};
use uniformly_tests::fragment;

#[derive(Vertex, Clone, Copy)]
struct Corner {
    position: Vec2,
    amount: f32,
}

/// A mesh draws an amount to a level of a texture, a chain adds that to its frame before, and the sum is read late.
pub struct Stream {
    mesh: Mesh<Corner>,
    paint: Shader<Values>,
    levels: Texture,
    chain: Chain,
    sum: Target,
    late_reads: VecDeque<LateRead>,
}

struct LateRead {
    pending: Pending<Vec<u8>>,
    expected: f32,
}

impl Stream {
    pub fn new(gpu: &mut Gpu) -> Result<Self> {
        let vertex = "in vec2 position; in float amount; flat out float painted;
                      void main() { painted = amount; gl_Position = vec4(position, 0.0, 1.0); }";
        let paint = Source::from("flat in float painted; out vec4 color; void main() { color = vec4(painted); }");
        let add = fragment("uniform sampler2D source, past;", "vec4(texture(source, uv).x + texture(past, uv).x)");
        let maps = Values::new().with("source", Sampler2D::default()).with("past", Sampler2D::default());
        let mut chain = Chain::new();
        let add = chain.push(Shader::with_source(maps, add)).id();
        chain.connect_field(Input::LastFrame(add), add, "past")?;
        Ok(Self {
            mesh: Mesh::new(gpu, &[])?,
            paint: Shader::with_source(Values::new(), paint.stage(Stage::Vertex, "paint.vert", vertex)),
            levels: Texture::empty(gpu, UVec2::ONE, Format::Rgba16F, 1)?,
            chain,
            sum: Target::new(gpu, UVec2::ONE, Format::Rgba32F)?,
            late_reads: VecDeque::new(),
        })
    }

    pub fn round(&mut self, gpu: &mut Gpu, frames: u64) -> Result<()> {
        let mut expected = 0.0;
        for step in 0..frames as u32 {
            if step % 50 == 0 {
                self.chain.restart();
                expected = 0.0;
            }
            if step % 20 == 0 {
                self.levels = Texture::empty(gpu, uvec2(8 + step % 100 / 20, 8), Format::Rgba16F, 3)?;
                self.sum.resize(gpu, uvec2(1 + step % 100 / 20, 2))?;
            }
            let amount = (step % 7) as f32;
            self.renew_mesh(gpu, step, amount)?;
            let level = self.levels.level(step % 3);
            let target = Target::over(gpu, std::slice::from_ref(&level), None)?;
            self.paint.draw_mesh(gpu, &target, &DrawState::default(), &self.mesh)?;

            self.chain.set_time(f64::from(step));
            self.chain.draw(gpu, &level.sampler(), &self.sum)?;
            expected += amount;
            let pending = self.sum.read_later(gpu, Rows::TopFirst)?;
            // Every fifth read is dropped while the GPU may still write to it.
            if step % 5 != 0 {
                self.late_reads.push_back(LateRead { pending, expected });
            }
            if let Some(mut vulkan) = gpu.as_vulkan() {
                vulkan.submit()?;
            }
            self.check_reads_but_for(gpu, 2)?;
        }
        self.check_reads_but_for(gpu, 0)
    }

    /// Gives the mesh a changing number of triangles that cover the target, by a refill or as a new mesh.
    fn renew_mesh(&mut self, gpu: &mut Gpu, step: u32, amount: f32) -> Result<()> {
        let triangle = [vec2(-1.0, -1.0), vec2(3.0, -1.0), vec2(-1.0, 3.0)].map(|position| Corner { position, amount });
        let corners = triangle.repeat(1 + step as usize % 10);
        let indices: Vec<u16> = (0..corners.len() as u16).collect();
        if step.is_multiple_of(10) {
            self.mesh = Mesh::indexed(gpu, &corners, &indices)?;
        } else {
            self.mesh.refill_indexed(gpu, &corners, &indices)?;
        }
        Ok(())
    }

    fn check_reads_but_for(&mut self, gpu: &mut Gpu, newest: usize) -> Result<()> {
        let due = self.late_reads.len().saturating_sub(newest);
        for LateRead { pending, expected } in self.late_reads.drain(..due) {
            let pixel: Vec4 = bytemuck::pod_read_unaligned(&pending.wait(gpu)?[..size_of::<Vec4>()]);
            assert_eq!(pixel.x, expected);
        }
        Ok(())
    }
}
