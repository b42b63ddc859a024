//! What must hold for any input at all. The mutation test and the fuzzer both run it.

use uniform_glsl::{Dialect, Driver, Files, Interface, Program, Stage, Table, Variable, assemble, declarations};

/// `input` holds, with `$` between them: a fragment stage, the file `x`, a vertex stage, `<uniforms>` and a define.
pub fn exercise(input: &[u8]) {
    let input = String::from_utf8_lossy(input);
    let part = |index| input.split('$').nth(index).unwrap_or("").to_owned();
    let mut files = Files::default();
    let stages = [(Stage::Fragment, files.insert("f", part(0))), (Stage::Vertex, files.insert("v", part(2)))];
    files.insert("x", part(1));
    let program = Program { stages: &stages, files: &files, defines: &[("D".to_owned(), part(4))] };
    let built = declarations(&program);
    for (version, es) in [(330, false), (310, true)] {
        let driver =
            Driver { dialect: Dialect { version, es }, defines: &|question| question.name.len() % 2 == es as usize };
        let Ok(linked) = assemble(&program, &driver, &part(3)) else { continue };
        for stage in &linked.stages {
            assert!(stage.text.starts_with('#') && !stage.text.contains(['\0', '\r']));
            assert_eq!(stage.place(stage.text.lines().count() + 1), None);
        }
        linked.interface.with_table(assert_well_formed);
        if let Ok(built) = &built
            && !built.includes_uniforms()
            && !linked.interface.includes_uniforms()
        {
            assert_link_confirms(built, &linked.interface);
        }
    }
}

fn assert_well_formed(table: &Table) {
    for variable in table.variables {
        assert!(table.members(variable).is_empty() || variable.members.0 >= table.uniforms);
    }
}

/// No false error: whatever the build is sure of, every driver agrees with.
fn assert_link_confirms(built: &Interface, linked: &Interface) {
    let same = |a: &Variable, b: &Variable| {
        (a.name, a.ty, a.lengths, a.kind, a.members.1) == (b.name, b.ty, b.lengths, b.kind, b.members.1)
    };
    built.with_table(|built| {
        assert_well_formed(built);
        linked.with_table(|linked| {
            for sure in built.top_level().iter().filter(|variable| variable.certain) {
                assert!(
                    linked.top_level().iter().any(|variable| same(variable, sure)),
                    "{sure:?} is not in {linked:?}"
                );
            }
            for found in linked.top_level().iter().filter(|_| built.complete) {
                assert!(
                    built.top_level().iter().any(|variable| variable.name == found.name),
                    "{found:?} is not in {built:?}"
                );
            }
        })
    });
}
