//! What a context can do in a draw, beyond what OpenGL 3.3, GLES 3.0 and WebGL2 all can.

use glow::*;

use super::capabilities::{Driver, has_extension};

// A compatibility profile's state, which glow has no names for.
const POINT_SMOOTH: u32 = 0x0B10;
const LINE_STIPPLE: u32 = 0x0B24;
const POINT_SPRITE: u32 = 0x8861;

pub(super) struct DrawFeatures {
    /// Whether the factors and equations of blending can differ between outputs.
    pub indexed_blend_equations: bool,
    /// Whether it can blend into 32-bit floats.
    pub blends_floats: bool,
    /// Whether an indirect command can have a first instance.
    pub first_instance: bool,
    /// Whether it has the topologies that give a geometry stage the neighbours.
    pub adjacency: bool,
    /// Whether it has `GL_PRIMITIVE_RESTART_FIXED_INDEX`. WebGL2 behaves as if that were always on.
    pub fixed_restart_index: bool,
    /// The bytes from one vertex to the next.
    pub stride: usize,
    /// The capabilities of `glEnable` that only meshes depend on, each with the value that they need.
    pub mesh_switches: Vec<(u32, bool)>,
}

impl DrawFeatures {
    pub fn query(gl: &Context, is_compatibility_profile: bool) -> Self {
        let driver = Driver(gl);
        let is_web = cfg!(target_arch = "wasm32");
        let fixed_restart_index =
            !is_web && (driver.is_at_least((4, 3), (3, 0)) || driver.has_state_of("GL_ARB_ES3_compatibility"));

        let mut mesh_switches = Vec::new();
        if fixed_restart_index {
            mesh_switches.push((PRIMITIVE_RESTART_FIXED_INDEX, false));
        }
        if !driver.is_es() {
            mesh_switches.extend([(PRIMITIVE_RESTART, false), (PROGRAM_POINT_SIZE, true), (LINE_SMOOTH, false)]);
        }
        if is_compatibility_profile {
            mesh_switches.extend([(POINT_SPRITE, true), (POINT_SMOOTH, false), (LINE_STIPPLE, false)]);
        }
        Self {
            indexed_blend_equations: driver.is_at_least((4, 0), (3, 2)),
            blends_floats: !driver.is_es() || has_extension(gl, "GL_EXT_float_blend"),
            first_instance: !driver.is_es() || driver.has_state_of("GL_EXT_base_instance"),
            adjacency: driver.is_at_least((3, 3), (3, 2)),
            fixed_restart_index,
            // Older versions state no limit, and the newer ones promise this much.
            stride: if is_web { 255 } else { 2048 },
            mesh_switches,
        }
    }
}
