//! Values whose meaning differs between the versions of the preset format.

use serde_json::json;
use uniformly::{
    Catalog, Chain, Preset, Taa, Uniforms, Upscale,
    preset::fields,
    temporal::{TaaSettings, UpscaleSettings},
};

const AUTOMATIC: f32 = 0.0;

/// The `white` of a chain's `Taa`, and of its `Upscale`.
fn whites_in(chain: &Chain) -> [f32; 2] {
    [chain[chain.find::<Taa>().unwrap()].white, chain[chain.find::<Upscale>().unwrap()].white]
}

#[test]
fn only_the_default_white_of_version_1_opens_as_automatic() {
    let cases = [(1, "1.0", AUTOMATIC), (1, "1", AUTOMATIC), (1, "1.5", 1.5), (1, "0.01", 0.01), (2, "1.0", 1.0)];
    for (version, stored, expected) in cases {
        let values = format!(r#""values": {{ "white": {stored} }}"#);
        let preset = format!(r#"{{ "version": {version}, {values} }}"#);
        let mut taa = Taa::new(TaaSettings { white: 9.0, ..Default::default() });
        let mut upscale = Upscale::new(UpscaleSettings { white: 9.0, ..Default::default() });
        taa.set_from_json(&preset).unwrap();
        upscale.set_from_json(&preset).unwrap();
        assert_eq!([taa.white, upscale.white], [expected; 2], "{preset}");

        let passes = format!(r#""passes": [{{ "filter": "taa", {values} }}, {{ "filter": "upscale", {values} }}]"#);
        let preset = format!(r#"{{ "version": {version}, "passes": [{{ "filter": "chain", {passes} }}] }}"#);
        let from_text = Chain::from_json(&preset, &Catalog::shipped()).unwrap();
        for outer in [from_text, serde_json::from_str(&preset).unwrap()] {
            assert_eq!(whites_in(&outer[outer.find::<Chain>().unwrap()]), [expected; 2], "{preset}");
        }
    }
}

#[test]
fn the_shipped_filters_of_each_version_open_whole() {
    let catalog = Catalog::shipped();
    let old = Chain::from_json(include_str!("version_1/shipped.json"), &catalog).unwrap();
    let mut new = Chain::from_json(include_str!("version_2/shipped.json"), &catalog).unwrap();
    assert_eq!(whites_in(&old), [AUTOMATIC; 2]);
    assert_eq!(whites_in(&new), [1.0; 2]);
    assert_eq!(old[old.find::<Upscale>().unwrap()].sharpness, 0.0);

    // Nothing else differs, though `Levels` has a `white` of 1 too.
    let (taa, upscale) = (new.find::<Taa>().unwrap(), new.find::<Upscale>().unwrap());
    new[taa].white = AUTOMATIC;
    new[upscale].white = AUTOMATIC;
    assert_eq!(old.to_json(&catalog).unwrap(), new.to_json(&catalog).unwrap());
}

#[test]
fn a_chosen_white_of_1_is_saved_and_comes_back() {
    let mut taa = Taa::default();
    assert_eq!([taa.white, Upscale::default().white], [AUTOMATIC; 2]);
    taa.set_from_json(&TaaSettings { white: 1.0, ..Default::default() }.to_json().unwrap()).unwrap();

    let (mut chain, catalog) = (Chain::new(), Catalog::shipped());
    chain.push(taa);
    chain.push(Upscale::new(UpscaleSettings { white: 1.0, ..Default::default() }));
    assert_eq!(whites_in(&Chain::from_json(&chain.to_json(&catalog).unwrap(), &catalog).unwrap()), [1.0; 2]);
}

#[test]
fn settings_are_migrated_inside_a_users_struct_and_its_own_fields_are_not() {
    mod lookalike {
        #[derive(uniformly::Uniforms, Default)]
        pub struct TaaSettings {
            pub white: f32,
        }
    }
    #[derive(Uniforms, Default)]
    struct Graphics {
        #[uniform(flatten)]
        main: TaaSettings,
        eyes: [UpscaleSettings; 2],
        own: lookalike::TaaSettings,
    }
    let values = json!({ "main": { "white": 1 }, "eyes": [{ "white": 2 }, { "white": 1 }], "own": { "white": 1 } });
    let Graphics { main, eyes, own } = fields::deserialize(json!({ "version": 1, "values": values })).unwrap();
    assert_eq!([main.white, eyes[0].white, eyes[1].white, own.white], [AUTOMATIC, 2.0, AUTOMATIC, 1.0]);
}
