//! `.cube` files as people save them, and as they break them.

use uniformly::{
    Chain, Format, Target, Texture,
    glam::{UVec2, Vec3, Vec4},
    image::{Cube, Lut, Space, Staged},
};
use uniformly_tests::{assert_says, on_each_api};

/// Turns (r, g, b) into (g, b, r).
pub const ROTATE: &str = "LUT_3D_SIZE 2\n0 0 0\n0 0 1\n1 0 0\n1 0 1\n0 1 0\n0 1 1\n1 1 0\n1 1 1\n";

/// Files that all mean [`ROTATE`].
pub fn variants() -> Vec<(&'static str, Vec<u8>)> {
    let header = |lines: &str| ROTATE.replacen('\n', &format!("\n{lines}\n"), 1);
    let texts = [
        ("bom-crlf", format!("\u{feff}{}", ROTATE.replace('\n', "\r\n"))),
        ("cr", ROTATE.replace('\n', "\r")),
        ("no-last-newline", ROTATE.trim_end().into()),
        ("tabs-and-blanks", ROTATE.replace(' ', "\t ").replace('\n', " \n\n  ")),
        ("comments", format!("#Made by: 3 people\n{}", ROTATE.replace('\n', " # 1 2 3\n#\n"))),
        ("title", format!("TITLE \"No. #1: LUT_3D_SIZE 9\"\n{ROTATE}")),
        ("domain", header("DOMAIN_MIN 0.0 0.0 0.0\nDOMAIN_MAX 1.0 1.0 1.0")),
        ("input-range", header("LUT_3D_INPUT_RANGE 0.0 1.0")),
        ("lower-case", ROTATE.to_lowercase()),
        ("spellings", ROTATE.replace('1', "+10.0E-1").replace("\n0 ", "\n-.000 ")),
    ];
    let latin_1 = ("latin-1", [b"TITLE \"\xe9t\xe9\"\n# \xa9\n", ROTATE.as_bytes()].concat());
    texts.into_iter().map(|(name, text)| (name, text.into_bytes())).chain([latin_1]).collect()
}

#[test]
fn a_broken_file_is_refused_with_its_name_and_line() {
    for (text, said) in [
        (String::new(), "no LUT_3D_SIZE"),
        ("0 0 0\n".into(), "line 1: LUT_3D_SIZE or LUT_1D_SIZE must come before"),
        ("<!DOCTYPE html>".into(), "line 1: this is neither"),
        ("L\0U\0T\0".into(), "line 1: this is not UTF-8"),
        (ROTATE.replace("1 1 1\n", ""), "line 8: the file ends before"),
        (format!("{ROTATE}0 0 0"), "line 10: there are more entries"),
        (ROTATE.replace("1 0 1", "1 0").replace('\n', "\r\n"), "line 5: the count of numbers must be 3"),
        (ROTATE.replace("1 0 1", "1 0 1 1"), "line 5: the count of numbers must be 3"),
        (ROTATE.replace("0 1 0", "0,5 1 0"), "line 6: a word is not a number"),
        (ROTATE.replace("0 1 0", "0 NaN 0"), "line 6: a word is not a number"),
        (ROTATE.replace("0 1 0", "0 1e99 0"), "line 6: a word is not a number"),
        (ROTATE.replace('2', "1"), "line 1: LUT_3D_SIZE must be a whole number from 2 to 256"),
        (ROTATE.replace('2', "4000000000"), "line 1: LUT_3D_SIZE must be"),
        (ROTATE.replace('2', "256"), "line 9: the file ends before"),
        (format!("{ROTATE}{ROTATE}"), "line 10: LUT_3D_SIZE is given twice"),
        (format!("\nDOMAIN_MIN 0 1 0\n{ROTATE}"), "line 2: the least input must be below the greatest"),
    ] {
        assert_says(Cube::parse("looks/warm.cube", text.as_bytes()).unwrap_err(), &["looks/warm.cube: ", said]);
    }
}

#[test]
fn an_error_quotes_nothing_from_the_file() {
    for text in [
        "SECRET words",
        "4711 SECRET 3",
        "4711 4711",
        "LUT_3D_SIZE 4711",
        "LUT_1D_SIZE 4711\n0 0 0",
        "LUT_3D_SIZE SECRET",
        "LUT_IN_VIDEO_RANGE SECRET",
        &format!("DOMAIN_MIN 4711 4711 4711\n{ROTATE}"),
    ] {
        let error = Cube::parse("private.txt", text.as_bytes()).unwrap_err().to_string();
        assert!(
            error.starts_with("private.txt: line ") && !error.contains("SECRET") && !error.contains("4711"),
            "{error}"
        );
    }
}

#[test]
fn video_range_runs_from_64_to_940_of_1023() {
    let identity = "LUT_3D_SIZE 2\n0 0 0\n1 0 0\n0 1 0\n1 1 0\n0 0 1\n1 0 1\n0 1 1\n1 1 1\n";
    let curves = "LUT_1D_SIZE 2\n0 0 0\n1 1 1\n";
    let both_tables = format!("LUT_1D_SIZE 2\n{}", identity.replacen('\n', "\n0 0 0\n1 1 1\n", 1));
    let cases = [
        ("LUT_IN_VIDEO_RANGE\nLUT_OUT_VIDEO_RANGE", 0.25),
        ("LUT_IN_VIDEO_RANGE", (64.0 + 0.25 * 876.0) / 1023.0),
        ("LUT_OUT_VIDEO_RANGE", (0.25 * 1023.0 - 64.0) / 876.0),
    ];
    on_each_api(|gpu| {
        let source = Texture::new(gpu, UVec2::ONE, Format::Rgba32F, bytemuck::bytes_of(&Vec4::splat(0.25))).unwrap();
        let target = Target::new(gpu, UVec2::ONE, Format::Rgba32F).unwrap();
        for (keywords, expected) in cases {
            for tables in [identity, curves, &both_tables] {
                let table = Cube::parse("a.cube", format!("{keywords}\n{tables}").as_bytes()).unwrap();
                let mut chain = Chain::new();
                chain.push(Staged::new(Lut { table, space: Space::Input, ..Default::default() }));
                chain.draw(gpu, &source.sampler(), &target).unwrap();
                let found = target.read(gpu).unwrap()[0].truncate();
                assert!(found.abs_diff_eq(Vec3::splat(expected), 1e-5), "{keywords}: {found}");
            }
        }
    });
}

#[test]
fn a_missing_or_huge_file_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("huge.cube");
    assert_says(Cube::open(&path).unwrap_err(), &["huge.cube", "No such file"]);
    std::fs::File::create(&path).unwrap().set_len(8 * Cube::MAX_BYTES as u64).unwrap();
    assert_says(Cube::open(&path).unwrap_err(), &["huge.cube", "at most 128 MiB"]);
}

#[test]
fn a_damaged_file_is_read_or_named_and_never_panics() {
    let mut random = fastrand::Rng::with_seed(7);
    let variants = variants();
    let mut refused = 0;
    for _ in 0..2000 {
        let mut bytes = random.choice(&variants).unwrap().1.clone();
        for _ in 0..random.u8(1..4) {
            let at = random.usize(..bytes.len());
            bytes[at] = *random.choice(b"0139 .-e#\n\r\0\xffD").unwrap();
        }
        if let Err(error) = Cube::parse("a.cube", &bytes) {
            assert_says(error, &["a.cube: "]);
            refused += 1;
        }
    }
    assert!((1000..2000).contains(&refused), "{refused}");
}
