//! For the random structs that the build script writes, our layouts match the driver's and crevice's, and every value
//! arrives in a shader.

use std::{
    ffi::{CString, c_char},
    fmt::Debug,
};

use crevice::{std140::AsStd140, std430::AsStd430};
use uniformly::{Block, Gpu, Layout, Storage, Uniform, Uniforms, glam::uvec2, glow};
use uniformly_tests::*;

include!(concat!(env!("OUT_DIR"), "/random_structs.rs"));

/// One scalar of a random struct.
struct Number {
    /// The GLSL that reads the scalar after the struct's name, such as `.f0[2]`.
    path: &'static str,
    value: usize,
}

/// The generated `check_all` hands each struct to this.
struct Checker<'a> {
    gpu: &'a mut Gpu,
    offsets_checked: usize,
    structs_checked_against_crevice: usize,
}

#[derive(Uniforms)]
struct ThreeWays<T: Uniforms> {
    loose: T,
    block: Block<T>,
    storage: Storage<T>,
}

impl Checker<'_> {
    /// Draws every number of `value` as a loose uniform, from a uniform block and from a storage block. On OpenGL it
    /// also compares each offset with the driver's. `members` is the body of the struct in GLSL.
    fn against_driver<T: Uniform + Uniforms + Clone + Debug + PartialEq>(
        &mut self,
        value: T,
        members: &str,
        numbers: &[Number],
    ) {
        let name = T::SCHEMA.name;
        let reads: String = (numbers.iter().enumerate())
            .map(|(x, Number { path, .. })| {
                format!("if (x == {x}) found = vec4(loose{path}, block{path}, storage{path}, 0);\n")
            })
            .collect();
        let declarations = format!(
            "{DEFINITIONS} uniform {name} loose; layout(std140) uniform Block {{ {members} }} block;
             layout(std430) buffer Storage {{ {members} }} storage; vec4 read(int x) {{ vec4 found = vec4(-1); {reads} return found; }}"
        );
        let values =
            ThreeWays { block: Block::new(value.clone()), storage: Storage::new(value.clone()), loose: value.clone() };
        let mut shader = shader(values, &declarations, "read(int(gl_FragCoord.x))");
        let drawn = try_pixels(self.gpu, &mut shader, uvec2(numbers.len() as u32, 1)).unwrap();
        for (pixel, Number { path, value: number }) in drawn.into_iter().zip(numbers) {
            assert_eq!(pixel.truncate().to_array(), [*number as f32; 3], "{name}{path}");
        }
        assert_eq!(shader.storage.read(self.gpu).unwrap(), value);

        // Vulkan has no offsets to query: the SPIR-V states them, and the values above were read through them.
        let Some(mut gl) = self.gpu.as_gl() else { return };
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
                self.offsets_checked += 1;
            }
        }
    }

    /// Compares our std140 and std430 bytes of `value` with crevice's.
    fn against_crevice<T: Uniforms + AsStd140 + AsStd430>(&mut self, value: &T, numbers: &[Number]) {
        let theirs = [bytemuck::bytes_of(&value.as_std140()).to_vec(), bytemuck::bytes_of(&value.as_std430()).to_vec()];
        for (layout, theirs) in [Layout::Std140, Layout::Std430].into_iter().zip(theirs) {
            // On both sides the padding is zero and no number is, so the words that are not zero are the numbers.
            let nonzero_words = |bytes: &[u8]| -> Vec<_> {
                bytes.as_chunks::<4>().0.iter().copied().enumerate().filter(|(_, word)| *word != [0; 4]).collect()
            };
            assert_eq!(nonzero_words(&layout.bytes(value)), nonzero_words(&theirs), "{} in {layout:?}", T::SCHEMA.name);
            assert_eq!(nonzero_words(&theirs).len(), numbers.len());
        }
        self.structs_checked_against_crevice += 1;
    }
}

/// Asks the driver for the offset of a block's member, such as `Storage.f0[1].f2[2]`.
fn drivers_offset(program: glow::Program, interface: u32, member: &str) -> usize {
    let mut resource = member.to_owned();

    // The driver lists only element 0 of an array of structs that is a direct member of a storage block.
    let mut outer_element = 0;
    if interface == glow::BUFFER_VARIABLE
        && let Some((array, rest)) = member.split_once('[')
        && array.matches('.').count() == 1
        && let Some((element, inner)) = rest.split_once("].")
    {
        resource = format!("{array}[0].{inner}");
        outer_element = element.parse().unwrap();
    }

    // An array of numbers is one resource too, under the name of its element 0.
    let mut element = 0;
    if let Some((array, index)) = resource.strip_suffix(']').and_then(|name| name.rsplit_once('[')) {
        element = index.parse().unwrap();
        resource = format!("{array}[0]");
    }

    let property = |name| resource_property(program, interface, &resource, name);
    let mut offset = property(glow::OFFSET) + element * property(glow::ARRAY_STRIDE);
    if outer_element > 0 {
        offset += outer_element * property(glow::TOP_LEVEL_ARRAY_STRIDE);
    }
    offset
}

/// Calls `glGetProgramResourceIndex` and `glGetProgramResourceiv`, neither of which glow has in working order.
fn resource_property(program: glow::Program, interface: u32, resource: &str, property: u32) -> usize {
    type GetIndex = unsafe extern "system" fn(u32, u32, *const c_char) -> u32;
    type GetProperties = unsafe extern "system" fn(u32, u32, u32, i32, *const u32, i32, *mut i32, *mut i32);
    let program = program.0.get();
    let name = CString::new(resource).unwrap();
    let mut value = 0;
    // SAFETY: the context is current, the functions have these signatures, and there is room for one property.
    unsafe {
        let get_index = recorder::gl_function::<GetIndex>(c"glGetProgramResourceIndex");
        let get_properties = recorder::gl_function::<GetProperties>(c"glGetProgramResourceiv");
        let index = get_index(program, interface, name.as_ptr());
        assert_ne!(index, glow::INVALID_INDEX, "{resource}");
        get_properties(program, interface, index, 1, &property, 1, &mut 0, &mut value);
    }
    value as usize
}

#[test]
fn random_structs_have_the_drivers_offsets_and_a_shader_reads_every_value() {
    on_each_api(|gpu| {
        let is_vulkan = gpu.as_vulkan().is_some();
        let mut checker = Checker { gpu, offsets_checked: 0, structs_checked_against_crevice: 0 };
        check_all(&mut checker);
        println!(
            "{} offsets, {} structs against crevice",
            checker.offsets_checked, checker.structs_checked_against_crevice
        );
        assert!((is_vulkan || checker.offsets_checked > 400) && checker.structs_checked_against_crevice >= 16);
    });
}
