//! Presets on disk.

use std::{
    fs,
    sync::atomic::{AtomicBool, Ordering},
};

use uniformly::{Preset, preset::MAX_BYTES};
use uniformly_tests::*;

use crate::{presets::SCENE_OF_VERSION_2, rig::*};

#[test]
fn a_preset_opens_as_people_save_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("évening look.JSON");
    let clean = SCENE_OF_VERSION_2.replace('\r', "");
    let windows = format!("\u{feff}{}\r\n", clean.replace('\n', "\r\n"));
    let utf16 = |to_bytes: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(to_bytes).collect();
    let compact: String = clean.split_whitespace().collect();
    let forms = [
        windows.clone().into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        compact.into(),
        clean.replace("  ", "\t").into(),
    ];
    for bytes in forms as [Vec<u8>; 5] {
        fs::write(&path, bytes).unwrap();
        let mut scene = scene();
        scene.load_preset(&path).unwrap();
        assert_eq!(scene.to_json().unwrap(), clean);
    }
    scene().set_from_json(&windows).unwrap();

    let refusal = |path: &std::path::Path| scene().load_preset(path).unwrap_err();
    fs::write(&path, b"{\"caf\xe9\": 1}").unwrap();
    assert_says(refusal(&path), &["look.JSON", "UTF-8"]);
    fs::write(&path, clean.replace("45.0", "-1")).unwrap();
    assert_says(refusal(&path), &["look.JSON:32: `lens.angle`"]);
    fs::File::create(&path).unwrap().set_len(MAX_BYTES as u64 + 1).unwrap();
    assert_says(refusal(&path), &["look.JSON", "8 MiB"]);
    assert_says(refusal(folder.path()), &["not a file"]);
    assert_says(refusal(&folder.path().join("lost.json")), &["lost.json"]);
}

#[test]
fn a_reader_never_sees_half_a_save() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("look.json");
    let done = AtomicBool::new(false);
    let scenes = [1, 300].map(|count| Scene { lights: vec![scene().sun; count], ..scene() });
    let texts = scenes.each_ref().map(|scene| scene.to_json().unwrap());
    scenes[0].save_preset(&path).unwrap();
    std::thread::scope(|threads| {
        threads.spawn(|| {
            let saved = (0..20).try_for_each(|turn| scenes[turn % 2].save_preset(&path));
            done.store(true, Ordering::Relaxed);
            saved.unwrap();
        });
        while !done.load(Ordering::Relaxed) {
            assert!(texts.contains(&fs::read_to_string(&path).unwrap()));
        }
    });

    Scene { taps: 2, ..scene() }.save_preset(&path).unwrap_err();
    assert_says(scene().save_preset(folder.path().join("lost/look.json")).unwrap_err(), &["lost"]);
    assert_says(scene().save_preset(folder.path()).unwrap_err(), &["not a file"]);
    assert_eq!(fs::read_to_string(&path).unwrap(), texts[1]);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1, "no temporary file is left");
}

#[cfg(unix)]
#[test]
fn saving_keeps_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let [real, link, plain, looped] = ["real.json", "link.json", "plain", "loop"].map(|name| folder.path().join(name));
    let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    symlink("real.json", &link).unwrap();
    scene().save_preset(&link).unwrap();
    fs::write(&plain, "").unwrap();
    assert_eq!(mode(&real), mode(&plain), "a new preset is like any new file");

    fs::set_permissions(&real, PermissionsExt::from_mode(0o640)).unwrap();
    let changed = Scene { taps: 5, ..scene() };
    changed.save_preset(&link).unwrap();
    assert!(link.is_symlink() && mode(&real) == 0o640);

    fs::set_permissions(&real, PermissionsExt::from_mode(0o444)).unwrap();
    assert_says(scene().save_preset(&link).unwrap_err(), &["link.json", "read-only"]);
    assert_eq!(fs::read_to_string(&real).unwrap(), changed.to_json().unwrap());
    symlink("loop", &looped).unwrap();
    assert_says(scene().save_preset(&looped).unwrap_err(), &["links form a loop"]);
}
