//! Describing, reading and setting values by name.

use uniformly::{
    Reflect, Sampler2D, Sampler3D, Setting, Uniform, Uniforms, Values,
    glam::{Mat2, Vec3, bvec2, ivec2, vec2, vec3},
    schema::{Form, Type, Visitor},
};
use uniformly_tests::*;

use crate::rig::*;

fn fields(all: &[(&str, Setting)]) -> Setting {
    Setting::Struct(all.iter().map(|(name, setting)| (name.to_string(), setting.clone())).collect())
}

#[test]
fn the_description_has_doc_comments_variants_and_options() {
    let scene = scene();
    let described = (&scene as &dyn Reflect).describe();
    let field = |ident| *described.iter().find(|field| field.ident == ident).unwrap();
    assert_eq!((described.len(), field("over_all").name), (14, "overAll"));
    assert_eq!([field("over_all").doc, field("free").doc], ["How bright it is.\n\nA second paragraph.", ""]);
    let Form::Enum(variants) = field("modes").form.element() else { panic!("not an enum") };
    let variants: Vec<_> = variants.iter().map(|v| (&*v.name, v.doc, v.word.cast_signed())).collect();
    assert_eq!(variants, [("Plain", "The first.", -3), ("Infinity", "", 7)]);
    assert_eq!(field("limit").form, Form::Option(&Form::Plain));
}

#[test]
fn every_kind_of_value_is_set_and_read_by_name() {
    let mut scene = scene();
    let light = Light { color: Vec3::Y, power: 9.0 };
    let settings: [(&str, Setting); 14] = [
        ("over_all", 2.5.into()),
        ("taps", u32::MAX.into()),
        ("shift", ivec2(i32::MIN, 2).into()),
        ("flips", bvec2(false, true).into()),
        ("turn", Mat2::from_cols_array(&[1.0, 2.0, 3.0, 4.0]).into()),
        ("mode", Mode::Infinity.into()),
        ("modes[1]", "Infinity".into()),
        ("limit", 0.5.into()),
        ("lights", vec![light.clone(); 3].into()),
        ("lights[2].power", 4.0.into()),
        ("spare", light.clone().into()),
        ("sun.color", Vec3::Z.into()),
        ("lens.angle", 90.0.into()),
        ("map", Sampler2D::default().into()),
    ];
    for (name, setting) in settings {
        let values: &mut dyn Reflect = &mut scene;
        values.set_by_name(name, setting.clone()).unwrap();
        assert_eq!(values.get_by_name(name), Ok(setting));
    }
    assert_eq!((scene.over_all, scene.taps, scene.shift), (2.5, u32::MAX, ivec2(i32::MIN, 2)));
    assert_eq!((scene.flips, scene.turn.y_axis, scene.limit), (bvec2(false, true), vec2(3.0, 4.0), Some(0.5)));
    assert_eq!((scene.mode, scene.modes), (Mode::Infinity, [Mode::Plain, Mode::Infinity]));
    assert_eq!(scene.lights.iter().map(|light| light.power).collect::<Vec<_>>(), [9.0, 9.0, 4.0]);
    assert_eq!((&scene.spare, scene.sun.color, scene.lens.get().angle), (&Some(light.clone()), Vec3::Z, 90.0));
    assert_eq!(scene.get_by_name("spare").unwrap().to(), Some(light));

    scene
        .set_by_name("", fields(&[("spare", Setting::None), ("lights", Setting::List(vec![])), ("free", 2.into())]))
        .unwrap();
    assert_eq!((scene.spare, scene.lights, scene.free, scene.over_all), (None, vec![], 2.0, 2.5));
}

#[test]
fn a_refused_value_is_named_and_changes_nothing() {
    let weak = Light { color: Vec3::X, power: 0.5 };
    // The first three changes succeed, and must be undone.
    let late_fault = [
        ("free", 1.0.into()),
        ("lights", Setting::List(vec![])),
        ("lens", Lens { angle: 9.0 }.into()),
        ("taps", 2.into()),
    ];
    let cases: [(&str, Setting, &[&str]); 21] = [
        ("overAll", 1.0.into(), &["`overAll` is not a field of `Scene`", "`over_all`"]),
        ("note", 1.0.into(), &["`note` is not a field"]),
        ("sun.colour", 1.0.into(), &["`sun.colour` is not a field of `Light`"]),
        ("free.x", 1.0.into(), &["`free.x` does not exist"]),
        ("lights[1].power", 1.0.into(), &["`lights[1]` does not exist", "length is 1"]),
        ("lights[-1", 1.0.into(), &["`lights[-1` does not exist"]),
        ("spare.power", 1.0.into(), &["`spare.power` does not exist"]),
        ("over_all", true.into(), &["`over_all` must be a `float`, not true"]),
        ("over_all", 4.5.into(), &["`over_all` holds 4.5", "0..=4"]),
        ("over_all", f32::NAN.into(), &["`over_all` holds NaN"]),
        ("over_all", Setting::None, &["`over_all` must be a `float`, not none"]),
        ("taps", 4.into(), &["`taps` is refused by `is_odd`"]),
        ("taps", (-1).into(), &["`taps` must be a `uint`, not -1"]),
        ("shift", vec2(1.0, 1.5).into(), &["`shift[1]` must be an `int`, not 1.5"]),
        ("sun.color", vec2(1.0, 1.0).into(), &["`sun.color` must be a `vec3`", "list of 2"]),
        ("mode", "plain".into(), &["`mode` must be one of `Plain`, `Infinity`"]),
        ("modes", vec![Mode::Plain].into(), &["`modes` must be a list of 2"]),
        ("lights", vec![scene().sun, weak].into(), &["`lights[1].power` holds 0.5"]),
        ("lens.angle", 180.0.into(), &["`lens.angle` holds 180"]),
        ("map", Sampler3D::default().into(), &["`map` must be a `sampler2D`, not a `sampler3D`"]),
        ("", fields(&late_fault), &["`taps` is refused"]),
    ];
    let mut scene = scene();
    let before = format!("{scene:?}");
    for (name, setting, says) in cases {
        assert_says(scene.set_by_name(name, setting).unwrap_err(), says);
        assert_eq!(format!("{scene:?}"), before, "after `{name}`");
    }

    scene.taps = 2;
    assert_eq!(
        scene.set_by_name("free", 1.0.into()),
        Ok(()),
        "a bad value in `taps` does not stop `free` from being set"
    );
}

#[test]
fn an_initial_value_is_valid() {
    let mut scene = scene();
    for field in Scene::SCHEMA.fields.iter().filter(|field| !field.checked) {
        scene.set_by_name(field.ident, Setting::initial(&field.ty, &field.form, field.range)).unwrap();
    }
    assert_eq!((scene.spare, scene.turn), (Some(Light { color: Vec3::ZERO, power: 1.0 }), Mat2::IDENTITY));
}

#[test]
fn what_cannot_be_made_again_is_never_dropped() {
    struct Degrees(f32);
    impl Uniform for Degrees {
        const TYPE: Type = f32::TYPE;
        fn visit(&self, visitor: &mut impl Visitor) {
            self.0.to_radians().visit(visitor);
        }
    }
    #[derive(Uniforms)]
    struct Named {
        level: f32,
        #[uniform(skip)]
        label: &'static str,
    }
    #[derive(Uniforms)]
    struct Odd {
        angle: Degrees,
        all: Vec<Named>,
        deep: Vec<Option<Named>>,
    }
    let named = || Named { level: 1.0, label: "kept" };
    let mut odd = Odd { angle: Degrees(90.0), all: vec![named()], deep: vec![Some(named())] };
    let emptied = fields(&[("deep", Setting::List(vec![])), ("absent", 1.into())]);
    assert_says(odd.set_by_name("", emptied).unwrap_err(), &["`deep`", "skipped field"]);
    assert_eq!(odd.deep[0].as_ref().unwrap().label, "kept");
    assert_says(odd.set_by_name("all", Setting::List(vec![])).unwrap_err(), &["`all`", "skipped field"]);
    assert_says(odd.set_by_name("angle", 1.0.into()).unwrap_err(), &["`angle`", "`Uniform::assign`"]);
    odd.set_by_name("all[0].level", 2.0.into()).unwrap();
    odd.set_by_name("", odd.get_by_name("").unwrap()).unwrap();
    assert_eq!((odd.angle.0, odd.all[0].level, odd.all[0].label), (90.0, 2.0, "kept"));
}

#[test]
fn values_keep_their_names_and_types_and_reach_the_shader() {
    on_each_api(|gpu| {
        let values = Values::new().with("tint", Vec3::ONE).with("gains", [1.0, 1.0]).with("map", Sampler2D::default());
        let mut shader = shader(values, "#include <uniforms>", "vec4(tint, gains[1]) * texture(map, uv)");
        shader.set_by_name("map", solid(gpu, [255, 255, 0, 255]).into()).unwrap();
        assert_eq!(pixel(gpu, &mut shader).to_array(), [1.0, 1.0, 0.0, 1.0]);
        shader.set_by_name("tint", vec3(2.0, 3.0, 4.0).into()).unwrap();
        shader.set_by_name("gains[1]", 5.into()).unwrap();
        assert_says(shader.set_by_name("tint", 1.0.into()).unwrap_err(), &["`tint` must be a `vec3`"]);
        assert_says(shader.set_by_name("gains", [1.0].into()).unwrap_err(), &["`gains` must be a list of 2"]);
        assert_says(shader.set_by_name("new", 1.0.into()).unwrap_err(), &["`new` is not a field"]);
        assert_eq!(pixel(gpu, &mut shader).to_array(), [2.0, 3.0, 0.0, 5.0]);
    });
}
