//! The state that OpenGL keeps in its context, and Vulkan in a pipeline.

use ash::vk::{self, BlendFactor, BlendOp};

/// How your own meshes are drawn: see [`Vulkan::set_mesh_state`](crate::Vulkan::set_mesh_state).
///
/// The default is OpenGL's: triangles without attributes, and no culling, depth test or blending.
#[derive(Clone, Debug, PartialEq)]
pub struct MeshState {
    /// The layout of each binding of `cmd_bind_vertex_buffers`, from 0.
    pub buffers: Vec<VertexBuffer>,
    /// What the vertices make.
    pub topology: vk::PrimitiveTopology,
    /// The faces that are not drawn.
    pub cull: vk::CullModeFlags,
    /// The winding of a front face in the picture, as `glFrontFace` means it.
    pub front_face: vk::FrontFace,
    /// How depth is compared. Without a test, depth is not written either.
    pub depth_test: Option<vk::CompareOp>,
    /// Whether a fragment that passes writes its depth.
    pub depth_write: bool,
    /// The factor and the units of `glPolygonOffset`.
    pub depth_bias: Option<[f32; 2]>,
    /// Whether clip depth runs from 0 to 1, as after `glClipControl`, and not from -1 to 1.
    pub zero_to_one: bool,
    /// The stencil test, which is the same for both faces.
    pub stencil: Option<StencilTest>,
    /// How colour is blended, in every output but those of integers.
    pub blend: Option<Blend>,
}

impl Default for MeshState {
    fn default() -> Self {
        Self {
            buffers: Vec::new(),
            topology: vk::PrimitiveTopology::TRIANGLE_LIST,
            cull: vk::CullModeFlags::NONE,
            front_face: vk::FrontFace::COUNTER_CLOCKWISE,
            depth_test: None,
            depth_write: true,
            depth_bias: None,
            zero_to_one: false,
            stencil: None,
            blend: None,
        }
    }
}

/// The layout of one vertex buffer.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct VertexBuffer {
    /// The bytes from one element to the next.
    pub stride: u32,
    /// Whether the buffer advances with each instance, and not with each vertex.
    pub per_instance: bool,
    /// The location, the format and the offset of each attribute.
    pub attributes: Vec<(u32, vk::Format, u32)>,
}

/// A stencil test.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StencilTest {
    /// How the reference is compared with what is stored.
    pub compare: vk::CompareOp,
    /// The value that is compared, and that `REPLACE` stores.
    pub reference: u8,
    /// What happens if this test fails, if the depth test does, and if both pass.
    pub actions: [vk::StencilOp; 3],
}

/// The source's factor, the destination's, and how the two are joined.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Blend {
    /// How red, green and blue are blended.
    pub color: (BlendFactor, BlendFactor, BlendOp),
    /// How alpha is blended.
    pub alpha: (BlendFactor, BlendFactor, BlendOp),
}

impl Blend {
    /// A source with straight alpha over the destination.
    pub const ALPHA: Self =
        Self { color: (BlendFactor::SRC_ALPHA, BlendFactor::ONE_MINUS_SRC_ALPHA, BlendOp::ADD), ..Self::PREMULTIPLIED };
    /// A source with premultiplied alpha over the destination.
    pub const PREMULTIPLIED: Self = Self::sum(BlendFactor::ONE, BlendFactor::ONE_MINUS_SRC_ALPHA);
    /// The source plus the destination.
    pub const ADD: Self = Self::sum(BlendFactor::ONE, BlendFactor::ONE);

    /// What `glBlendFunc` sets.
    pub const fn sum(source: BlendFactor, destination: BlendFactor) -> Self {
        Self { color: (source, destination, BlendOp::ADD), alpha: (source, destination, BlendOp::ADD) }
    }
}
