//! Uniform blocks have the layouts of the specification, are shared among shaders, and upload only what changed.

use uniformly::{
    Block, Format, Layout, Target, Uniforms,
    glam::{BVec3, Mat2, Mat3, UVec2, Vec2, Vec3, Vec4, vec4},
    glow,
};
use uniformly_tests::{recorder::record, *};

/// Asserts the offset of each member of `T`, and the size of the whole.
#[track_caller]
fn assert_layout<T: Uniforms>(layout: Layout, offsets: &[usize], size: usize) {
    let found: Vec<_> = layout.offsets::<T>().into_iter().map(|(_, offset)| offset).collect();
    assert_eq!(found, offsets);
    assert_eq!(layout.size::<T>(), size);
}

#[test]
fn layouts_have_the_offsets_of_the_specification() {
    #[derive(Uniforms)]
    struct Assorted {
        a: Vec3,
        b: f32,
        c: bool,
        d: Vec2,
        e: Mat2,
        f: Mat3,
        g: [f32; 2],
        h: BVec3,
        i: f32,
    }
    assert_layout::<Assorted>(Layout::Std140, &[0, 12, 16, 24, 32, 64, 112, 128, 144, 156], 160);

    #[derive(Uniforms)]
    struct AfterStruct {
        pair: Pair,
        after: f32,
    }
    assert_layout::<AfterStruct>(Layout::Std140, &[0, 4, 16], 32);

    #[derive(Uniforms)]
    struct Point {
        at: Vec2,
    }
    #[derive(Uniforms)]
    struct Points {
        a: f32,
        b: Vec2,
        c: [Point; 2],
    }
    assert_layout::<Points>(Layout::Std140, &[0, 8, 16, 32], 48);
    assert_layout::<Points>(Layout::Std430, &[0, 8, 16, 24], 32);
}

#[derive(Uniforms, Clone, Default)]
struct Pair {
    a: f32,
    b: f32,
}

#[derive(Uniforms)]
struct OneBlock<T: Uniforms> {
    data: Block<T>,
}

const PAIR_BLOCK: &str = "layout(std140) uniform Data { float a; float b; };";

#[test]
fn a_block_is_uploaded_once_for_all_the_shaders_that_share_it() {
    on_each_gl(|gl| {
        let data = Block::new(Pair { a: 1.0, b: 2.0 });
        let mut first = shader(OneBlock { data: data.clone() }, PAIR_BLOCK, "vec4(a, b, 0, 0)");
        let mut second = shader(OneBlock { data: data.clone() }, PAIR_BLOCK, "vec4(b, a, 0, 0)");
        let mut draw_both = |a, b| {
            record(|| {
                assert_eq!(
                    [pixel(gl, &mut first), pixel(gl, &mut second)],
                    [vec4(a, b, 0.0, 0.0), vec4(b, a, 0.0, 0.0)]
                )
            })
        };
        assert_eq!(draw_both(1.0, 2.0).buffer_uploads(), 1);
        assert_eq!(draw_both(1.0, 2.0).buffer_uploads(), 0);
        data.set_b(3.0);
        data.set_b(4.1);
        let calls = draw_both(1.0, 4.1);
        let spans: Vec<_> = calls.named("glBufferSubData").map(|call| (call.arguments[1], call.arguments[2])).collect();
        assert_eq!((spans, calls.buffer_uploads()), (vec![(4, 4)], 1));
        data.edit(|pair| pair.b = 4.1);
        assert_eq!(draw_both(1.0, 4.1).buffer_uploads(), 0);
        assert_eq!(data.get().b, 4.1);
    });
}

#[test]
fn a_block_of_one_float_is_bound_with_sixteen_bytes_at_an_aligned_offset() {
    #[derive(Uniforms)]
    struct One {
        a: f32,
    }
    on_each_gl(|gl| {
        let mut shader = shader(
            OneBlock { data: Block::new(One { a: 5.0 }) },
            "layout(std140) uniform Data { float a; };",
            "vec4(a)",
        );
        let calls = record(|| shader.bind(gl).unwrap());
        let point = calls.named("glBindBufferRange").next().unwrap().arguments[1] as u32;
        // SAFETY: the context is current.
        let range = [glow::UNIFORM_BUFFER_START, glow::UNIFORM_BUFFER_SIZE]
            .map(|parameter| unsafe { glow::HasContext::get_parameter_indexed_i32(&**gl.glow(), parameter, point) });
        assert_eq!((range, pixel(gl, &mut shader).x), ([0, 16], 5.0));
    });
}

#[test]
fn a_block_in_another_layout_is_an_error_that_says_so() {
    #[derive(Uniforms, Default)]
    struct Turn {
        turn: Mat2,
    }
    on_each_api(|gpu| {
        for (declaration, fault) in [
            ("uniform Data { mat2 turn; };", "must be declared `layout(std140)`"),
            ("layout(packed) uniform Data { mat2 turn; };", "must be declared `layout(std140)`"),
            ("layout(std140, row_major) uniform Data { mat2 turn; };", "`row_major`"),
            ("layout(std140) uniform Data { layout(row_major) mat2 turn; };", "`row_major`"),
            ("layout(row_major) uniform; layout(std140) uniform Data { mat2 turn; };", "`row_major`"),
            ("layout(std140) uniform Data { float pad; mat2 turn; };", "no field feeds `pad`"),
        ] {
            let mut shader = shader(OneBlock { data: Block::<Turn>::default() }, declaration, "vec4(turn)");
            assert_says(draw_error(gpu, &mut shader), &[fault, "<fragment>:1"]);
            shader.replace_source(fragment("layout(std140) uniform; uniform Data { mat2 turn; };", "vec4(turn)"));
            assert_eq!(pixel(gpu, &mut shader), vec4(1.0, 0.0, 0.0, 1.0));
        }
        let swapped = "layout(std140) uniform Data { float b; float a; };";
        assert_says(
            draw_error(gpu, &mut shader(OneBlock { data: Block::<Pair>::default() }, swapped, "vec4(a)")),
            &["same order"],
        );
    });
}

#[test]
fn inside_bound_a_changed_block_reaches_the_next_draw() {
    on_each_gl(|gl| {
        let target = Target::new(gl, UVec2::new(3, 1), Format::Rgba32F).unwrap();
        let data = Block::<Pair>::default();
        let mut shader = shader(OneBlock { data: data.clone() }, PAIR_BLOCK, "vec4(a)");
        bind_for_host_draws(gl, &target);
        let draw_at = |x| {
            move |glow: &glow::Context| {
                // SAFETY: the context is current.
                unsafe { glow::HasContext::viewport(glow, x, 0, 1, 1) };
                triangle(glow);
            }
        };
        let draws = shader.bound(gl, |pass| {
            pass.draw(draw_at(0))?;
            assert_eq!(record(|| pass.draw(triangle)).names(), ["glDrawArrays"]);
            data.set_a(1.0);
            pass.draw(draw_at(1))?;
            pass.set_data(Block::new(Pair { a: 2.0, b: 0.0 }));
            pass.draw(draw_at(2))
        });
        draws.unwrap();
        assert_eq!(target.read(gl).unwrap(), [0.0, 1.0, 2.0].map(Vec4::splat));
    });
}

#[test]
fn blocks_get_binding_points_of_their_own() {
    #[derive(Uniforms)]
    struct Many {
        first: Block<Pair>,
        list: [Block<Pair>; 2],
    }
    on_each_api(|gpu| {
        let pair = |a| Block::new(Pair { a, b: 0.0 });
        let declarations =
            "layout(std140) uniform A { float a, b; } first; layout(std140) uniform B { float a, b; } list[2];";
        let mut many = shader(
            Many { first: pair(1.0), list: [pair(2.0), pair(3.0)] },
            declarations,
            "vec4(first.a, list[0].a, list[1].a, 0)",
        );
        let mut other = shader(OneBlock { data: pair(9.0) }, PAIR_BLOCK, "vec4(a)");
        gpu.scope(|gpu| {
            for _ in 0..2 {
                assert_eq!(
                    [pixel(gpu, &mut many), pixel(gpu, &mut other)],
                    [vec4(1.0, 2.0, 3.0, 0.0), Vec4::splat(9.0)]
                );
            }
        });
    });
}

#[test]
fn a_block_may_flatten_a_struct_and_end_in_a_vec() {
    #[derive(Uniforms)]
    struct List {
        count: i32,
        #[uniform(flatten)]
        pair: Pair,
        items: Vec<f32>,
    }
    on_each_api(|gpu| {
        let data = Block::new(List { count: 1, pair: Pair { a: 2.0, b: 3.0 }, items: vec![4.0, 5.0, 6.0] });
        let declaration = "layout(std140) uniform Data { int count; float a, b; float items[3]; };";
        let mut shader = shader(OneBlock { data: data.clone() }, declaration, "vec4(count, b, items[0], items[2])");
        assert_eq!(pixel(gpu, &mut shader), vec4(1.0, 3.0, 4.0, 6.0));
        data.edit(|list| list.items.push(7.0));
        assert_says(draw_error(gpu, &mut shader), &["`data`", "too long"]);
        data.set_items(vec![8.0]);
        assert_eq!(pixel(gpu, &mut shader), vec4(1.0, 3.0, 8.0, 0.0));
    });
}

#[test]
fn a_uniform_blocks_array_without_a_length_ends_at_its_last_index() {
    #[derive(Uniforms)]
    struct List {
        items: Vec<f32>,
    }
    on_each_desktop_api(|gpu| {
        let data = Block::new(List { items: vec![1.0, 2.0, 3.0] });
        let declaration = "layout(std140) uniform Data { float items[]; };";
        let mut shader = shader(OneBlock { data: data.clone() }, declaration, "vec4(items[0], items[2], 0, 0)");
        assert_eq!(pixel(gpu, &mut shader), vec4(1.0, 3.0, 0.0, 0.0));
        data.set_items(vec![4.0]);
        assert_eq!(pixel(gpu, &mut shader), vec4(4.0, 0.0, 0.0, 0.0));
        data.set_items(vec![5.0; 4]);
        assert_says(draw_error(gpu, &mut shader), &["`data`", "too long"]);
    });
}

#[test]
fn a_layout_that_cannot_be_confirmed_is_an_error() {
    #[derive(Uniforms, Default)]
    struct List {
        head: [f32; 2],
        tail: Vec<Vec4>,
    }
    on_each_api(|gpu| {
        let declaration = "layout(std140) uniform Data { float head[max(1, 3)]; vec4 tail[2]; };";
        let mut shader = shader(OneBlock { data: Block::<List>::default() }, declaration, "tail[0]");
        assert_says(draw_error(gpu, &mut shader), &["`Data`", "cannot be read"]);
    });
}
