//! Compares what we find in published shaders with what glslang finds.
//!
//! glslang's reflection omits inactive uniforms, so this reads the linker objects of its syntax tree, which omit none.
//! They do not name struct types, nor blocks that have no instance name: those are compared by their members.

use std::path::Path;
use std::process::Command;
use std::{fs, io};

use uniform_glsl::{Kind, Packing, Table, Variable};

use crate::support::{GL450, Sources, lengths, scratch};

#[test]
fn gl_transitions_declare_what_glslang_finds() {
    assert_eq!(compare_package("gl-transitions"), (125, 692));
}

#[test]
fn three_js_declares_what_glslang_finds() {
    assert_eq!(compare_package("three"), (190, 2229));
}

#[test]
fn luma_gl_declares_what_glslang_finds() {
    assert_eq!(compare_package("@luma.gl/shadertools"), (34, 70));
}

#[test]
fn rare_and_inactive_declarations_are_what_glslang_finds() {
    let folder = scratch("rare");
    fs::create_dir(folder.join("flat")).unwrap();
    for copy in ["rare.frag", "flat/rare.frag"] {
        fs::write(folder.join(copy), include_str!("rare.frag")).unwrap();
    }
    assert_eq!(compare(&folder), (1, 15));
}

fn compare_package(package: &str) -> (usize, usize) {
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    let modules = here.join("../../tests/node_modules");
    let folder = scratch(package);
    assert!(modules.join(package).is_dir(), "the npm package {package} is not installed; run tests/run");
    run(Command::new("node").arg(here.join("tests/glsl/corpus.mjs")).arg(modules).arg(package).arg(&folder));
    compare(&folder)
}

/// Compares every stage, and returns the numbers of stages and of their uniforms and blocks.
fn compare(folder: &Path) -> (usize, usize) {
    let entries = fs::read_dir(folder.join("flat")).unwrap();
    let names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    let expected = glslang(&folder.join("flat"), &names);
    fs::create_dir(folder.join("assembled")).unwrap();
    for (name, expected) in names.iter().zip(&expected) {
        let sources = Sources::load(folder, name).unwrap();
        let assembled = sources.assemble(GL450).unwrap();
        for interface in [sources.declarations().unwrap(), assembled.interface] {
            interface.with_table(|table| {
                assert!(table.complete && table.variables.iter().all(|variable| variable.certain), "{name}: {table:?}");
                let found: Vec<_> = table.top_level().iter().map(|variable| spell(table, variable)).collect();
                assert_eq!(&found, expected, "in {name}");
            });
        }
        fs::write(folder.join("assembled").join(name), &assembled.stages[0].text).unwrap();
    }
    assert!(glslang(&folder.join("assembled"), &names) == expected, "the text for the driver declares other uniforms");
    (names.len(), expected.iter().map(Vec::len).sum())
}

fn spell(table: &Table, variable: &Variable) -> String {
    let members = || table.members(variable).iter().map(|member| spell(table, member)).collect::<Vec<_>>().join(", ");
    let standard = |packing| match packing {
        Packing::Std140 => "std140",
        Packing::Std430 => "std430",
        _ => "other",
    };
    let ty = match variable.kind {
        Kind::UniformBlock(packing) => format!("uniform {} {{{}}}", standard(packing), members()),
        Kind::StorageBlock(packing) => format!("buffer {} {{{}}}", standard(packing), members()),
        _ if variable.members.1 > 0 => format!("{{{}}}", members()),
        _ => variable.ty.to_owned(),
    };
    let name = if variable.is_block() && variable.name == variable.ty { "anon" } else { variable.name };
    format!("{ty}{} {name}{}", lengths(variable), if variable.kind == Kind::Initialized { " =" } else { "" })
}

/// For each file, its uniforms and blocks as [`spell`] writes them.
fn glslang(folder: &Path, names: &[String]) -> Vec<Vec<String>> {
    let output = run(Command::new("glslangValidator").current_dir(folder).arg("-i").args(names));
    let lists: Vec<_> = output.split("Linker Objects\n").skip(1).map(linker_objects).collect();
    assert_eq!(lists.len(), names.len());
    lists
}

/// Reads lines such as `0:?     'a' (layout( std140) uniform 2-element array of block{ .. })`.
fn linker_objects(list: &str) -> Vec<String> {
    let mut lines = list.lines().take_while(|line| !line.is_empty()).map(|line| line[3..].trim()).peekable();
    let mut found = Vec::new();
    while let Some(line) = lines.next() {
        let Some((name, ty)) = line.strip_prefix('\'').and_then(|line| line.split_once("' (")) else { continue };
        let spaced = ty[..ty.len() - 1].replace(')', " ) ").replace('{', "{ ").replace('}', " }").replace(',', " ,");
        let words: Vec<_> = spaced.split_whitespace().collect();
        let mut outer = words.iter().take_while(|word| !word.ends_with('{'));
        let Some(storage) = outer.clone().find(|word| matches!(**word, "uniform" | "buffer")) else { continue };
        let packing = outer.find(|word| word.starts_with("std")).unwrap_or(&"other");
        let block = if ty.contains("block{") { format!("{storage} {packing} ") } else { String::new() };
        let initialized = lines.peek().is_some_and(|next| !next.starts_with('\''));
        let ty = parse_type(&mut words.into_iter());
        let name = name.split('@').next().unwrap();
        found.push(format!("{block}{ty} {name}{}", if initialized { " =" } else { "" }));
    }
    found
}

fn parse_type<'a>(words: &mut impl Iterator<Item = &'a str>) -> String {
    let mut lengths = String::new();
    let mut shape = None;
    loop {
        match words.next().unwrap() {
            "layout(" => drop(words.find(|word| *word == ")")),
            "uniform" | "buffer" | "global" | "temp" | "highp" | "mediump" | "lowp" | "readonly" | "writeonly" => {}
            "array" | "vector" | "matrix" | "of" => {}
            "unsized" | "runtime-sized" => lengths += words.find(|word| *word == "of").map_or("", |_| "[]"),
            "structure{" | "block{" => {
                let mut members = Vec::new();
                loop {
                    members.push(format!("{} {}", parse_type(words), words.next().unwrap()));
                    if words.next() == Some("}") {
                        return format!("{{{}}}{lengths}", members.join(", "));
                    }
                }
            }
            word => match word.as_bytes() {
                _ if word.ends_with("-element") => lengths += &format!("[{}]", word.trim_end_matches("-element")),
                _ if word.ends_with("-component") => shape = Some(format!("vec{}", &word[..1])),
                [columns, b'X', rows] if columns == rows => shape = Some(format!("mat{}", &word[..1])),
                [_, b'X', _] => shape = Some(format!("mat{}", word.to_lowercase())),
                _ => {
                    let prefix = if word == "float" { "" } else { &word[..1] };
                    return shape.map_or(word.to_owned(), |shape| format!("{prefix}{shape}")) + &lengths;
                }
            },
        }
    }
}

pub fn run(command: &mut Command) -> String {
    let output = match command.output() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            panic!("{:?} is not installed; run tests/run", command.get_program())
        }
        output => output.unwrap(),
    };
    let stdout = String::from_utf8_lossy(&output.stdout).into_owned();
    let errors = || stdout.lines().filter(|line| line.starts_with("ERROR")).collect::<Vec<_>>().join("\n");
    assert!(output.status.success(), "{}{}", String::from_utf8_lossy(&output.stderr), errors());
    stdout
}
