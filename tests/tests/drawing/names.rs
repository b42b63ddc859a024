//! Fields find their uniforms by name, and linking reports each mismatch between the struct and the GLSL.

use uniformly::{
    Error, Shader, Uniforms, Values,
    glam::{UVec2, Vec2, Vec3, Vec4, vec4},
    glow::HasContext,
};
use uniformly_tests::{recorder::record, *};

#[test]
fn attributes_choose_the_names_of_the_uniforms() {
    #[derive(Uniforms)]
    #[uniform(rename_all = "camelCase", prefix = "u_")]
    struct Named {
        base_level: f32,
        #[uniform(name = "Exact")]
        renamed: f32,
        r#type: f32,
        #[uniform(optional)]
        absent: f32,
        #[uniform(skip)]
        note: String,
        #[uniform(flatten)]
        inner: Inner,
    }
    #[derive(Uniforms)]
    struct Inner {
        own_name: f32,
    }
    on_each_api(|gpu| {
        let named = Named {
            base_level: 1.0,
            renamed: 2.0,
            r#type: 0.0,
            absent: 0.0,
            note: "kept".into(),
            inner: Inner { own_name: 4.0 },
        };
        let mut shader = shader(
            named,
            "uniform float u_baseLevel, Exact, u_type, own_name;",
            "vec4(u_baseLevel, Exact, u_type, own_name)",
        );
        shader.set_type(3.0);
        assert_eq!((pixel(gpu, &mut shader), shader.note.as_str()), (vec4(1.0, 2.0, 3.0, 4.0), "kept"));
    });
}

#[test]
fn a_uniform_that_is_optimised_out_is_no_error_and_costs_nothing() {
    on_each_gl(|gl| {
        let values =
            Values::new().with("used", 1.0).with("unused", Vec3::ONE).with("map", uniformly::Sampler2D::default());
        let mut shader =
            shader(values, "uniform float used, unfed; uniform vec3 unused; uniform sampler2D map;", "vec4(used)");
        let calls = record(|| assert_eq!(pixel(gl, &mut shader), Vec4::ONE));
        assert_eq!((calls.count("glGetUniformLocation"), calls.uploads()), (1, 1));
    });
}

#[test]
fn all_of_a_programs_faults_are_reported_at_once() {
    #[derive(Uniforms, Default)]
    struct Light {
        colr: Vec3,
    }
    #[derive(Uniforms, Default)]
    struct Wrong {
        radious: f32,
        centre: Vec3,
        unused: i32,
        taps: [f32; 3],
        light: Light,
    }
    on_each_api(|gpu| {
        let declarations = "uniform float radius;\nuniform vec2 centre;\nuniform float unused;\nuniform float taps[4];
            struct Light { vec3 color; }; uniform Light light;";
        let mut shader = shader(Wrong::default(), declarations, "vec4(radius, centre.x, taps[3], light.color.x)");
        let Err(Error::Mismatch { name: "Wrong", faults }) = try_pixels(gpu, &mut shader, UVec2::ONE) else {
            panic!("no mismatch")
        };
        let expected: [&[&str]; 6] = [
            &["names.rs:", ": `<fragment>` declares no uniform `radious`; did you mean `radius` (<fragment>:1)?"],
            &["`centre` is `vec3` in Rust, but `centre` is `vec2` in <fragment>:2"],
            &["`unused` is `int` in Rust", "`float` in <fragment>:3"],
            &["`float[3]` in Rust", "`float[4]` in <fragment>:4"],
            &["no member `colr`; did you mean `color`"],
            &["no field feeds `radius` (<fragment>:1)"],
        ];
        assert_eq!(faults.len(), expected.len(), "{faults:#?}");
        for parts in expected {
            assert!(
                faults.iter().any(|fault| parts.iter().all(|part| fault.contains(part))),
                "{parts:?} in {faults:#?}"
            );
        }
    });
}

#[test]
fn an_array_that_the_driver_trims_works() {
    on_each_api(|gpu| {
        let values = Values::new().with("first", [1.0; 8]).with("some", [2.0, 3.0, 4.0, 5.0]).with("one", [6.0]);
        let mut shader =
            shader(values, "uniform float first[8], some[4], one[1];", "vec4(first[0], some[1], one[0], 0)");
        assert_eq!(pixel(gpu, &mut shader), vec4(1.0, 3.0, 6.0, 0.0));
    });
}

#[test]
fn an_array_length_that_only_the_driver_can_evaluate_is_checked() {
    on_each_api(|gpu| {
        let declarations = "uniform float taps[int(max(2.0, 3.0))];";
        let mut shader = shader(Values::new().with("taps", [1.0; 2]), declarations, "vec4(taps[2])");
        assert_says(draw_error(gpu, &mut shader), &["`taps`", "float[3]"]);
        shader.set("taps", [1.0, 2.0, 3.0]);
        assert_eq!(pixel(gpu, &mut shader).x, 3.0);
    });
}

#[test]
fn an_external_uniform_is_left_to_other_code() {
    #[derive(Uniforms)]
    #[uniform(external(time))]
    struct Clocked {
        level: f32,
    }
    on_each_gl(|gl| {
        let mut clocked = shader(Clocked { level: 1.0 }, "uniform float level, time;", "vec4(level, time, 0, 0)");
        let program = clocked.raw(gl).unwrap();
        let glow = gl.glow().clone();
        clocked.bind(gl).unwrap();
        // SAFETY: the context is current.
        unsafe { glow.uniform_1_f32(glow.get_uniform_location(program, "time").as_ref(), 7.0) };
        let mut feeds_it =
            Shader::with_source(Values::new().with("level", 2.0).with("time", 3.0), clocked.source().clone());
        assert_eq!(pixel(gl, &mut feeds_it), vec4(2.0, 3.0, 0.0, 0.0));
        assert_eq!(pixel(gl, &mut clocked), vec4(1.0, 7.0, 0.0, 0.0));
    });
}

#[test]
fn an_initializer_stands_unless_a_field_overrides_it() {
    on_each_desktop_api(|gpu| {
        let declarations = "uniform vec2 offset = vec2(1, 2); uniform float taps[2] = float[](3.0, 4.0);";
        let mut plain = shader(Values::new(), declarations, "vec4(offset, taps[0], taps[1])");
        let mut fed = Shader::with_source(
            Values::new().with("offset", Some(Vec2::ZERO)).with("taps", Some([0.0; 2])),
            plain.source().clone(),
        );
        let initial = vec4(1.0, 2.0, 3.0, 4.0);
        assert_eq!(
            [pixel(gpu, &mut plain), pixel(gpu, &mut fed), pixel(gpu, &mut plain), pixel(gpu, &mut fed)],
            [initial, Vec4::ZERO, initial, Vec4::ZERO]
        );
        fed.set("offset", None::<Vec2>);
        fed.set("taps", None::<[f32; 2]>);
        assert_eq!(pixel(gpu, &mut fed), initial);
    });
}
