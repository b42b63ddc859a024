//! Saved GLSL that links replaces the last good program only if its first draw succeeds.

use uniformly::{Chain, Format, Gl, Reload, Sampler2D, Shader, Target, Uniforms, glam::UVec2};
use uniformly_tests::{assert_says, fragment, on, on_each_api};

use crate::support::{Folder, TIMEOUT, Watched, green_glsl};

#[test]
fn a_save_that_links_but_cannot_be_drawn_keeps_the_last_good_program() {
    #[derive(Uniforms)]
    struct Spare {
        level: f32,
        unset: Sampler2D,
    }
    let head = "#include <uniforms>";
    let good = |green: &str| fragment(head, &format!("vec4(level, {green}, 0.0, 1.0)"));
    on_each_api(|gpu| {
        let folder = Folder::new();
        folder.save("a.frag", &good("1.0"));
        let spare = Spare { level: 0.5, unset: Sampler2D::default() };
        let mut watched = Watched::new(Shader::with_source(spare, folder.open("a.frag")));
        watched.assert_shows(gpu, 1.0);
        for (text, parts) in [
            (format!("{head}\nvoid main() {{}}"), ["a.frag", "no colour output"]),
            (format!("{head}\nout ivec4 color; void main() {{ color = ivec4(level); }}"), ["a.frag:2", "ivec4"]),
            (good("texture(unset, uv).r"), ["`unset`", "is unset"]),
        ] {
            folder.save("a.frag", &text);
            assert_says(watched.outcome(gpu).unwrap_err(), &parts);
            watched.assert_shows(gpu, 1.0);
        }
        folder.save("a.frag", &good("2.0"));
        watched.assert_reloads_to(gpu, 2.0);
    });
}

#[test]
fn a_chain_shows_each_save_that_draws_and_a_bad_value_is_not_blamed_on_one() {
    #[derive(Uniforms)]
    struct Bounded {
        #[uniform(range = 0.0..=1.0)]
        level: f32,
    }
    on(Gl::headless, |gl| {
        let folder = Folder::new();
        folder.save("a.frag", &green_glsl("", "1.0"));
        let Watched { shader, reports } =
            Watched::new(Shader::with_source(Bounded { level: 0.5 }, folder.open("a.frag")));
        let mut chain = Chain::new();
        let target = Target::new(gl, UVec2::ONE, Format::Rgba32F).unwrap();
        let pass = chain.push(shader);
        let mut draw =
            |chain: &mut Chain| chain.draw(gl, &Sampler2D::default(), &target).map(|()| target.read(gl).unwrap()[0].y);
        assert_eq!(draw(&mut chain).unwrap(), 1.0);
        let next = || reports.recv_timeout(TIMEOUT).unwrap();
        let no_colour = "uniform float level; void main() {}".to_owned();
        for (text, is_good, shown) in
            [(green_glsl("", "2.0"), true, 2.0), (no_colour, false, 2.0), (green_glsl("", "2.0"), true, 2.0)]
        {
            folder.save("a.frag", &text);
            let mut report = next();
            while matches!(report, Reload::Saved) {
                draw(&mut chain).unwrap();
                report = next();
            }
            assert_eq!((matches!(report, Reload::Linked), draw(&mut chain).unwrap()), (is_good, shown), "{report}");
        }

        chain[pass].level = 7.0;
        folder.save("a.frag", &green_glsl("", "3.0"));
        while !chain[pass].source().mentions("3.0") {
            assert!(matches!(next(), Reload::Saved));
            assert_says(draw(&mut chain).unwrap_err(), &["`level`"]);
        }
        chain[pass].level = 0.5;
        assert_eq!(draw(&mut chain).unwrap(), 3.0);
        assert!(matches!(reports.try_iter().find(|report| !matches!(report, Reload::Saved)), Some(Reload::Linked)));
    });
}
