//! Writes random nested structs from a fixed seed, for `tests/storage/random_layouts.rs`.
//!
//! A struct's layout is a constant, so random structs have to be compiled. Each comes with its GLSL and with a list of
//! its numbers. Both are worked out here, so that the library is not tested against itself.

use std::fmt::{self, Write};

use fastrand::Rng;

const STRUCTS: usize = 48;
/// A struct with more scalars than this is not nested in another, so that the shaders stay small.
const MAX_NESTED_SCALARS: usize = 24;

#[derive(Clone)]
enum Type {
    /// A scalar, a vector or a matrix. `scalar` is the name of a Rust type.
    Numeric {
        scalar: &'static str,
        columns: usize,
        rows: usize,
    },
    /// The struct with this index, which is called `S0`, `S1` and so on.
    Struct(usize),
    Array {
        element: Box<Type>,
        length: usize,
    },
}

/// The types that a struct's fields are chosen from.
#[derive(Clone, Copy, PartialEq)]
enum Choice {
    AllTypes,
    /// crevice has no arrays, no `bool` and only square matrices.
    CreviceTypes,
}

/// One scalar of a struct's value.
struct Number {
    /// The GLSL that reads the scalar after the struct's name, such as `.f0[2]`.
    path: String,
    value: usize,
}

struct Generator {
    rng: Rng,
    /// The types of the fields of each struct so far.
    structs: Vec<Vec<Type>>,
}

impl Generator {
    fn random_type(&mut self, choice: Choice) -> Type {
        let any_type = choice == Choice::AllTypes;
        let nestable: Vec<_> = (0..self.structs.len())
            .map(Type::Struct)
            .filter(|ty| self.scalar_count(ty) <= MAX_NESTED_SCALARS && (any_type || self.crevice_has(ty)))
            .collect();
        let nested = self.rng.choice(nestable);
        match (self.rng.usize(..10), nested) {
            (0..=2, _) if any_type => {
                let element = Box::new(self.random_element_type());
                Type::Array { element, length: self.rng.usize(1..=3) }
            }
            (3..=4, Some(nested)) => nested,
            (5..=6, _) => {
                let columns = self.rng.usize(2..=4);
                let rows = if any_type { self.rng.usize(2..=4) } else { columns };
                Type::Numeric { scalar: "f32", columns, rows }
            }
            _ => {
                let scalars: &[_] = if any_type { &["f32", "i32", "u32", "bool"] } else { &["f32", "i32", "u32"] };
                let scalar = scalars[self.rng.usize(..scalars.len())];
                Type::Numeric { scalar, columns: 1, rows: self.rng.usize(1..=4) }
            }
        }
    }

    /// A random type that is not an array.
    fn random_element_type(&mut self) -> Type {
        loop {
            let ty = self.random_type(Choice::AllTypes);
            if !matches!(ty, Type::Array { .. }) {
                return ty;
            }
        }
    }

    fn scalar_count(&self, ty: &Type) -> usize {
        match ty {
            Type::Numeric { columns, rows, .. } => columns * rows,
            Type::Struct(index) => self.structs[*index].iter().map(|field| self.scalar_count(field)).sum(),
            Type::Array { element, length } => length * self.scalar_count(element),
        }
    }

    fn crevice_has(&self, ty: &Type) -> bool {
        match *ty {
            Type::Numeric { scalar, columns, rows } => scalar != "bool" && (columns == 1 || columns == rows),
            Type::Struct(index) => self.structs[index].iter().all(|field| self.crevice_has(field)),
            Type::Array { .. } => false,
        }
    }

    /// Writes a Rust expression of type `ty`, which GLSL reads as `path`, and appends its scalars to `numbers`.
    fn expression(&self, ty: &Type, path: &str, numbers: &mut Vec<Number>) -> String {
        match *ty {
            Type::Numeric { scalar, columns: 1, rows: 1 } => scalar_literal(scalar, path, numbers),
            Type::Numeric { scalar, columns: 1, rows } => {
                let vector = array_literal(rows, path, |path| scalar_literal(scalar, path, numbers));
                format!("{vector}.into()")
            }
            Type::Numeric { scalar, columns, rows } => {
                let column = |path: &str| array_literal(rows, path, |path| scalar_literal(scalar, path, numbers));
                let matrix = array_literal(columns, path, column);
                if columns == rows {
                    format!("{matrix}.into()")
                } else {
                    format!("uniformly::schema::Matrix({matrix})")
                }
            }
            Type::Struct(index) => {
                let mut fields = Vec::new();
                for (i, ty) in self.structs[index].iter().enumerate() {
                    fields.push(format!("f{i}: {}", self.expression(ty, &format!("{path}.f{i}"), numbers)));
                }
                format!("S{index} {{ {} }}", fields.join(", "))
            }
            Type::Array { ref element, length } => {
                array_literal(length, path, |path| self.expression(element, path, numbers))
            }
        }
    }
}

/// Writes an array of `length` elements. `element` writes each one from its GLSL path.
fn array_literal(length: usize, path: &str, mut element: impl FnMut(&str) -> String) -> String {
    let elements: Vec<_> = (0..length).map(|index| element(&format!("{path}[{index}]"))).collect();
    format!("[{}]", elements.join(", "))
}

/// Writes the next scalar, and appends it to `numbers`. Numbers count from 1, and every third `bool` is false.
fn scalar_literal(scalar: &str, path: &str, numbers: &mut Vec<Number>) -> String {
    let path = path.to_owned();
    if scalar == "bool" {
        let value = !numbers.len().is_multiple_of(3);
        numbers.push(Number { path, value: value.into() });
        value.to_string()
    } else {
        let value = numbers.len() + 1;
        numbers.push(Number { path, value });
        format!("{value}{scalar}")
    }
}

fn rust_name(ty: &Type) -> String {
    match *ty {
        Type::Numeric { scalar, columns: 1, rows: 1 } => scalar.into(),
        Type::Numeric { scalar: "bool", rows, .. } => format!("uniformly::glam::BVec{rows}"),
        Type::Numeric { scalar, columns: 1, rows } => format!("mint::Vector{rows}<{scalar}>"),
        Type::Numeric { columns, rows, .. } if columns == rows => format!("mint::ColumnMatrix{rows}<f32>"),
        Type::Numeric { columns, rows, .. } => format!("uniformly::Mat{columns}x{rows}"),
        Type::Struct(index) => format!("S{index}"),
        Type::Array { ref element, length } => format!("[{}; {length}]", rust_name(element)),
    }
}

fn glsl_name(ty: &Type) -> String {
    match *ty {
        Type::Numeric { scalar, columns: 1, rows } => {
            let (single, prefix) = match scalar {
                "f32" => ("float", ""),
                "i32" => ("int", "i"),
                "u32" => ("uint", "u"),
                _ => ("bool", "b"),
            };
            if rows == 1 { single.into() } else { format!("{prefix}vec{rows}") }
        }
        Type::Numeric { columns, rows, .. } => format!("mat{columns}x{rows}"),
        Type::Struct(index) => format!("S{index}"),
        Type::Array { ref element, length } => format!("{}[{length}]", glsl_name(element)),
    }
}

/// Writes the structs in Rust, their GLSL as `DEFINITIONS`, and `check_all`, which hands a value of each to a checker.
pub fn source() -> Result<String, fmt::Error> {
    let mut generator = Generator { rng: Rng::with_seed(0x5eed), structs: Vec::new() };
    let mut rust_structs = String::new();
    let mut glsl_structs = String::new();
    let mut checks = String::new();
    for index in 0..STRUCTS {
        let choice = if index % 3 == 0 { Choice::CreviceTypes } else { Choice::AllTypes };
        let types: Vec<_> = (0..generator.rng.usize(1..=6)).map(|_| generator.random_type(choice)).collect();
        let members: String = types.iter().enumerate().map(|(i, ty)| format!("{} f{i}; ", glsl_name(ty))).collect();
        let fields: String = types.iter().enumerate().map(|(i, ty)| format!("f{i}: {}, ", rust_name(ty))).collect();
        generator.structs.push(types);

        let ty = Type::Struct(index);
        let crevice_has_it = generator.crevice_has(&ty);
        let crevice = if crevice_has_it { ", crevice::std140::AsStd140, crevice::std430::AsStd430" } else { "" };
        let derives = format!("#[derive(uniformly::Uniforms, Clone, Debug, PartialEq{crevice})]");
        writeln!(rust_structs, "{derives} struct S{index} {{ {fields}}}")?;
        writeln!(glsl_structs, "struct S{index} {{ {members}}};")?;

        let mut numbers = Vec::new();
        let value = generator.expression(&ty, "", &mut numbers);
        let numbers: Vec<_> = numbers
            .iter()
            .map(|Number { path, value }| format!("Number {{ path: {path:?}, value: {value} }}"))
            .collect();
        let numbers = numbers.join(", ");
        writeln!(checks, "let value = {value};")?;
        if crevice_has_it {
            writeln!(checks, "checker.against_crevice(&value, &[{numbers}]);")?;
        }
        writeln!(checks, "checker.against_driver(value, {members:?}, &[{numbers}]);")?;
    }
    let definitions = format!("const DEFINITIONS: &str = {glsl_structs:?};");
    Ok(format!("{rust_structs}{definitions}\nfn check_all(checker: &mut Checker) {{\n{checks}}}\n"))
}
