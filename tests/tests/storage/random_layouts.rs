//! A property, over the random structs that the build script writes: our layouts are the driver's, and every value arrives.

use std::{
    ffi::{CString, c_char, c_void},
    fmt::Debug,
    mem::transmute,
};

use crevice::{std140::AsStd140, std430::AsStd430};
use uniformly::{Block, Gpu, Layout, Storage, Uniform, Uniforms, glam::uvec2, glow};
use uniformly_tests::*;

include!(concat!(env!("OUT_DIR"), "/random_structs.rs"));

struct Checker<'a> {
    gl: &'a mut Gpu,
    offsets: usize,
    twins: usize,
}

#[derive(Uniforms)]
struct ThreeWays<T: Uniforms> {
    loose: T,
    block: Block<T>,
    storage: Storage<T>,
}

impl Checker<'_> {
    fn against_driver<T: Uniform + Uniforms + Clone + Debug + PartialEq>(
        &mut self,
        value: T,
        members: &str,
        numbers: &[(&str, usize)],
    ) {
        let name = T::SCHEMA.name;
        let reads: String = (numbers.iter().enumerate())
            .map(|(x, (path, _))| format!("if (x == {x}) found = vec4(loose{path}, block{path}, storage{path}, 0);\n"))
            .collect();
        let declarations = format!(
            "{DEFINITIONS} uniform {name} loose; layout(std140) uniform Block {{ {members} }} block;
             layout(std430) buffer Storage {{ {members} }} storage; vec4 read(int x) {{ vec4 found = vec4(-1); {reads} return found; }}"
        );
        let values =
            ThreeWays { block: Block::new(value.clone()), storage: Storage::new(value.clone()), loose: value.clone() };
        let mut shader = shader(values, &declarations, "read(int(gl_FragCoord.x))");
        let drawn = try_pixels(self.gl, &mut shader, uvec2(numbers.len() as u32, 1)).unwrap();
        for (pixel, (path, number)) in drawn.into_iter().zip(numbers) {
            assert_eq!(pixel.truncate().to_array(), [*number as f32; 3], "{name}{path}");
        }
        assert_eq!(shader.storage.read(self.gl).unwrap(), value);

        // On Vulkan the offsets in the module are the driver's, and all that was read through them is right.
        let Some(mut gl) = self.gl.as_gl() else { return };
        let program = shader.raw(&mut gl).unwrap();
        for (layout, interface, block) in
            [(Layout::Std140, glow::UNIFORM, "Block"), (Layout::Std430, glow::BUFFER_VARIABLE, "Storage")]
        {
            for (member, offset) in layout.offsets::<T>() {
                assert_eq!(
                    offset,
                    drivers_offset(program, interface, &format!("{block}.{member}")),
                    "{name}.{member} in {layout:?}"
                );
                self.offsets += 1;
            }
        }
    }

    fn against_crevice<T: Uniforms + AsStd140 + AsStd430>(&mut self, value: &T, numbers: &[(&str, usize)]) {
        let theirs = [bytemuck::bytes_of(&value.as_std140()).to_vec(), bytemuck::bytes_of(&value.as_std430()).to_vec()];
        for (layout, theirs) in [Layout::Std140, Layout::Std430].into_iter().zip(theirs) {
            // No number is zero, and padding is, on both sides.
            let filled = |bytes: &[u8]| -> Vec<_> {
                bytes.as_chunks::<4>().0.iter().copied().enumerate().filter(|(_, word)| *word != [0; 4]).collect()
            };
            assert_eq!(filled(&layout.bytes(value)), filled(&theirs), "{} in {layout:?}", T::SCHEMA.name);
            assert_eq!(filled(&theirs).len(), numbers.len());
        }
        self.twins += 1;
    }
}

/// glow has neither of these two calls in working order.
fn drivers_offset(program: glow::Program, interface: u32, member: &str) -> usize {
    type Index = unsafe extern "system" fn(u32, u32, *const c_char) -> u32;
    type Properties = unsafe extern "system" fn(u32, u32, u32, i32, *const u32, i32, *mut i32, *mut i32);
    // An array of numbers is one resource, under the name of its first element. So is a storage block's own array of structs.
    let outer =
        member.split_once('[').filter(|(name, _)| interface == glow::BUFFER_VARIABLE && name.matches('.').count() == 1);
    let (member, outer_element): (_, usize) = match outer.and_then(|(name, rest)| Some((name, rest.split_once("].")?)))
    {
        Some((name, (element, rest))) => (&*format!("{name}[0].{rest}"), element.parse().unwrap()),
        None => (member, 0),
    };
    let outer_stride = if outer_element > 0 { glow::TOP_LEVEL_ARRAY_STRIDE } else { glow::OFFSET };
    let (resource, element): (_, usize) = match member.strip_suffix(']').and_then(|name| name.rsplit_once('[')) {
        Some((array, element)) => (format!("{array}[0]"), element.parse().unwrap()),
        None => (member.to_owned(), 0),
    };
    let mut found = [0; 3];
    // SAFETY: the context is current, the functions have these signatures, and there is room for three properties.
    unsafe {
        let index = transmute::<*const c_void, Index>(recorder::proc_address(c"glGetProgramResourceIndex"));
        let properties = transmute::<*const c_void, Properties>(recorder::proc_address(c"glGetProgramResourceiv"));
        let index = index(program.0.get(), interface, CString::new(resource).unwrap().as_ptr());
        assert_ne!(index, glow::INVALID_INDEX, "{member}");
        properties(
            program.0.get(),
            interface,
            index,
            3,
            [glow::OFFSET, glow::ARRAY_STRIDE, outer_stride].as_ptr(),
            3,
            &mut 0,
            found.as_mut_ptr(),
        );
    }
    found[0] as usize + element * found[1] as usize + outer_element * found[2] as usize
}

#[test]
fn random_structs_have_the_drivers_offsets_and_a_shader_reads_every_value() {
    on_each_api(|gl| {
        let is_vulkan = gl.as_vulkan().is_some();
        let mut checker = Checker { gl, offsets: 0, twins: 0 };
        check_all(&mut checker);
        println!("{} offsets, {} structs against crevice", checker.offsets, checker.twins);
        assert!((is_vulkan || checker.offsets > 400) && checker.twins >= 16);
    });
}
