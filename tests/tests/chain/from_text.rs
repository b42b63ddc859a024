//! Finding a pass by its name, and setting a field from text.

use uniformly::{
    Chain, Reflect, Setting, Shader, Values,
    chain::Feed,
    glam::{Mat2, Vec3, bvec2, ivec2},
    image::Exposure,
};
use uniformly_tests::*;

use crate::rig::*;

#[test]
fn text_is_read_as_the_type_of_its_field() {
    let cases: [(&str, &str, Setting); 11] = [
        ("over_all", ".5", 0.5.into()),
        ("over_all", " 2 ", 2.0.into()),
        ("taps", "4294967295", u32::MAX.into()),
        ("shift", "-1,2", ivec2(-1, 2).into()),
        ("flips", "false, true", bvec2(false, true).into()),
        ("turn", "1, 2, 3, 4", Mat2::from_cols_array(&[1.0, 2.0, 3.0, 4.0]).into()),
        ("mode", "Infinity", Mode::Infinity.into()),
        ("modes[1]", "-3", Mode::Plain.into()),
        ("limit", "1e-1", 0.1.into()),
        ("sun.color", "1, 0, 0", Vec3::X.into()),
        ("lights[0].color", "1", Vec3::ONE.into()),
    ];
    let mut scene = scene();
    for (name, text, expected) in cases {
        scene.set_from_text(name, text).unwrap();
        assert_eq!(scene.get_by_name(name).unwrap(), expected, "{name}");
    }
}

#[test]
fn text_that_does_not_suit_its_field_is_refused_and_changes_nothing() {
    let mut scene = scene();
    let before = scene.get_by_name("").unwrap();
    for (name, text, says) in [
        ("over_al", "1", "`over_all`"),
        ("over_all", "", "not a `float`"),
        ("over_all", "1/3", "`1/3` is not a `float`"),
        ("taps", "0.5", "`0.5` is not a `uint`"),
        ("sun.color", "1, 0", "`1,1,1`"),
        ("sun.power", "11", "range"),
        ("mode", "plain", "`Plain`"),
        ("lights", "1", "elements"),
        ("map", "a.png", "texture"),
    ] {
        assert_says(scene.set_from_text(name, text).unwrap_err(), &[name, says]);
    }
    assert_eq!(scene.get_by_name("").unwrap(), before);
}

#[test]
fn a_name_finds_its_pass_only_if_no_other_has_it() {
    let mut chain = Chain::new();
    let [first, second] = [(); 2].map(|()| chain.push(Shader::<Exposure>::default()).id());
    assert_says(chain.find_by_name("Exposure").unwrap_err(), &["passes 1 and 2", "`Exposure`", "`name`"]);
    chain[first].name = "lift".into();
    assert_eq!(["lift", "Exposure"].map(|name| chain.find_by_name(name).unwrap()), [first, second]);
    assert_says(chain.find_by_name("Lift").unwrap_err(), &["`Lift`", "`lift`, `Exposure`"]);
}

#[test]
fn a_field_that_is_fed_is_refused() {
    let mut chain = Chain::new();
    let values = Values::new().with("a", 0.0).with("ab", 0.0).with("list", [0.0; 2]);
    let id = chain.push(Shader::with_source(values, "")).id();
    let slot = &mut chain[id];
    slot.feed("a", Feed::Time).unwrap();
    slot.feed("list", Feed::Value("shared".into())).unwrap();
    assert_says(slot.set_from_text("a", "3").unwrap_err(), &["`a`", "is fed `Time`"]);
    assert_says(slot.set_from_text("list[1]", "3").unwrap_err(), &["`list[1]`", "`shared`"]);
    slot.set_from_text("ab", "3").unwrap();
    slot.stop_feeding("a");
    slot.set_from_text("a", "3").unwrap();
    assert_eq!(slot.pass().values().get_by_name("a").unwrap(), 3.0.into());
}

#[test]
fn bypass_and_mix_are_the_slots_unless_the_pass_has_them() {
    let mut chain = Chain::new();
    let plain = chain.push(Shader::<Exposure>::default()).id();
    let mixing = chain.push(Shader::with_source(Values::new().with("mix", 0.0), "")).id();
    for id in [plain, mixing] {
        chain[id].set_from_text("bypass", "true").unwrap();
        chain[id].set_from_text("mix", ".25").unwrap();
    }
    assert_says(chain[plain].set_from_text("mix", "2").unwrap_err(), &["`mix`", "0..=1"]);
    assert_eq!([plain, mixing].map(|id| (chain[id].bypass, chain[id].mix)), [(true, 0.25), (true, 1.0)]);
}
