//! Reads the struct's GLSL, checks the names, and writes both the text and its declarations as constants.

use std::path::PathBuf;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::LitStr;
use uniform_glsl::{Files, Interface, Kind, Length, Program, Report, Stage, Table, Variable};

use crate::{
    Errors,
    model::{Field, Struct},
};

/// What the struct's GLSL adds to the derive's output.
pub struct Glsl {
    /// The expression of an `Embedded`, which holds the text.
    pub embedded: TokenStream,
    /// The expression of a `Table` of the declarations, if an assertion needs one.
    pub table: Option<TokenStream>,
    /// For each field, what its type must be compared with. The derive sees no types, so a constant does that.
    pub pairings: Vec<Option<Pairing>>,
    /// Whether a constant must look for uniforms that no field feeds, because flattened names are not visible here.
    pub must_check_coverage: bool,
    /// Each attribute that `attributes = ..` must feed, as the tokens of its name, type, lengths and place.
    pub attributes: Vec<TokenStream>,
}

/// The declaration that a field feeds.
#[derive(Clone)]
pub enum Pairing {
    /// A variable of a built-in type, as the tokens of its type and place. Most variables are such, and
    /// passing them directly saves the table, which is slow to compile.
    BuiltIn(TokenStream),
    /// An array of a built-in type, as the tokens of its type, lengths and place.
    BuiltInArray(TokenStream),
    /// The struct or block at this index of the table.
    Compound(usize),
    /// The field is flattened, and so feeds whatever the fields of its type name.
    Flattened,
}

impl Pairing {
    /// Whether the field is compared with the table of declarations, which holds the members of structs and blocks.
    pub fn needs_table(&self) -> bool {
        matches!(self, Self::Compound(_) | Self::Flattened)
    }

    fn with(variable: &Variable, index: usize) -> Self {
        let Variable { ty, lengths, place, .. } = variable;
        if variable.is_block() || variable.has_members() {
            Self::Compound(index)
        } else if lengths.is_empty() {
            Self::BuiltIn(quote!(#ty, #place))
        } else {
            let lengths = lengths_tokens(lengths);
            Self::BuiltInArray(quote!(#ty, #lengths, #place))
        }
    }
}

impl Glsl {
    pub fn check(item: &Struct, errors: &mut Errors) -> Option<Self> {
        let attribute = item.attributes.shader.as_ref()?;
        let root = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
        let mut files = Files::default();
        let mut stages = Vec::new();
        for (stage, path) in &item.attributes.stages {
            match files.load(&root, &path.value()) {
                Ok(name) => stages.push((*stage, name)),
                Err(_) if !root.join(path.value()).exists() => {
                    errors.at(path, format!("cannot find `{}`; paths start at the folder of Cargo.toml", path.value()));
                }
                Err(error) => errors.at(path, error),
            }
        }
        let program = Program { stages: &stages, files: &files, defines: &item.attributes.defines };
        let embedded = embed(&program, &root, item.attributes.allow_compute.is_some());
        let mut glsl = Self {
            embedded,
            table: None,
            pairings: vec![None; item.fields.len()],
            must_check_coverage: false,
            attributes: Vec::new(),
        };

        // After an earlier error the names are in doubt, and more messages would only repeat it.
        if errors.is_empty() && item.errors.is_empty() {
            if let Err(fault) = Stage::check_program(&stages) {
                errors.at(attribute, format!("`#[shader]` {fault}"));
            } else if let Some((_, path)) = item.attributes.stages.last() {
                match uniform_glsl::declarations(&program) {
                    Ok(interface) => {
                        glsl.compare_names(item, &interface, path, errors);
                        glsl.list_attributes(item, &program, errors);
                    }
                    Err(error) => errors.at(path, error),
                }
            }
        }
        Some(glsl)
    }

    /// Lists the vertex stage's attributes, if the struct names a vertex. The derive cannot see that type's fields.
    fn list_attributes(&mut self, item: &Struct, program: &Program, errors: &mut Errors) {
        let Some(streams) = &item.attributes.vertex_streams else { return };
        if !program.stages.iter().any(|(stage, _)| *stage == Stage::Vertex) {
            return errors.at(streams, "only a vertex stage reads attributes; add `vertex = \"..\"`");
        }
        match uniform_glsl::attributes(program) {
            Ok(interface) => interface.with_table(|table| {
                let certain = table.top_level().iter().filter(|attribute| attribute.certain);
                self.attributes = certain.map(attribute_tokens).collect();
            }),
            Err(error) => errors.at(streams, error),
        }
    }

    /// Pairs each field with its declaration, and reports the names that only one side has.
    ///
    /// An error that belongs to no field points at the path of its stage, or else at `last_path`.
    fn compare_names(&mut self, item: &Struct, interface: &Interface, last_path: &LitStr, errors: &mut Errors) {
        interface.with_table(|table| {
            // `#include <uniforms>` declares whatever the fields are, so no name can be missing.
            let table = Table { complete: table.complete && !interface.includes_uniforms(), ..*table };
            let mut claims = Claims { table: &table, is_fed: vec![false; table.top_level().len()] };
            for (field, pairing) in item.fields.iter().zip(&mut self.pairings) {
                match claims.pair(field, interface.includes_uniforms()) {
                    Ok(found) => *pairing = found,
                    Err(message) => errors.at(field.name_token(), message),
                }
            }
            for name in &item.attributes.external {
                if let Err(message) = claims.claim(&name.to_string(), true) {
                    errors.at(name, message);
                }
            }

            // A misspelt field leaves its uniform unfed too, and that should not be reported as a second mistake.
            if errors.is_empty() {
                self.must_check_coverage = item.fields.iter().any(|field| field.attributes.flatten.is_some());
                if !self.must_check_coverage {
                    claims.report_unfed(item, last_path, errors);
                }
            }
            let needs_table = self.pairings.iter().flatten().any(Pairing::needs_table);
            self.table = needs_table.then(|| table_tokens(&table));
        });
    }
}

/// Which of the GLSL's uniforms have been claimed by a field or by `external`.
struct Claims<'a> {
    table: &'a Table<'a>,
    /// One for each top-level variable of the table.
    is_fed: Vec<bool>,
}

impl Claims<'_> {
    fn pair(&mut self, field: &Field, includes_uniforms: bool) -> Result<Option<Pairing>, String> {
        if field.attributes.flatten.is_some() {
            return Ok(Some(Pairing::Flattened));
        }
        let Some(index) = self.claim(&field.name, field.attributes.optional.is_none())? else { return Ok(None) };
        let variable = &self.table.top_level()[index];
        if includes_uniforms {
            return Err(format!("`#include <uniforms>` declares `{}`; remove it from {}", field.name, variable.place));
        }
        Ok(Some(Pairing::with(variable, index)))
    }

    /// Marks a uniform as fed. It returns the uniform's index if the reader is certain of its declaration.
    fn claim(&mut self, name: &str, is_required: bool) -> Result<Option<usize>, String> {
        let scope = self.table.top_level();
        let Some(index) = Variable::position(scope, name) else {
            if is_required && self.table.complete {
                return Err(Report::text(|report| self.table.report_undeclared(None, name, report)));
            }
            return Ok(None);
        };
        let Variable { name, place, certain, .. } = scope[index];
        if self.is_fed[index] {
            return Err(format!("`{name}` ({place}) is already fed by a field, or named in `external`"));
        }
        self.is_fed[index] = true;
        Ok(certain.then_some(index))
    }

    fn report_unfed(&self, item: &Struct, last_path: &LitStr, errors: &mut Errors) {
        for (variable, &is_fed) in self.table.top_level().iter().zip(&self.is_fed) {
            if variable.needs_field() && !is_fed {
                let mut paths = item.attributes.stages.iter().map(|(_, path)| path);
                let path = paths.find(|path| variable.place.starts_with(&path.value())).unwrap_or(last_path);
                errors.at(path, Report::text(|report| variable.report_unfed(report)));
            }
        }
    }
}

/// The expression of an `Embedded` that holds the program's text.
fn embed(program: &Program, root: &std::path::Path, allows_compute: bool) -> TokenStream {
    let stages = program.stages.iter().map(|(stage, name)| {
        let stage = format_ident!("{stage:?}");
        quote!((__private::Stage::#stage, #name))
    });
    // `include_bytes!` is also what makes cargo build again when a file changes.
    let files = program.files.iter().map(|(name, _)| {
        let path = root.join(name).to_string_lossy().into_owned();
        quote!((#name, ::core::include_bytes!(#path)))
    });
    let defines = program.defines.iter().map(|(name, value)| quote!((#name, #value)));
    let root = root.to_string_lossy();
    quote!(__private::Embedded {
        stages: &[#(#stages),*], files: &[#(#files),*], defines: &[#(#defines),*],
        root: __private::Embedded::root(#root), allows_compute: #allows_compute,
    })
}

/// The name, the type, the lengths and the place of an attribute, as a call's arguments.
fn attribute_tokens(Variable { name, ty, lengths, place, .. }: &Variable) -> TokenStream {
    let lengths = lengths_tokens(lengths);
    quote!(#name, #ty, #lengths, #place)
}

fn lengths_tokens(lengths: &[Length]) -> TokenStream {
    if lengths.is_empty() {
        // The compiler would make each `&[]` a constant of its own.
        return quote!(__private::NO_LENGTHS);
    }
    let lengths = lengths.iter().map(|length| match length {
        Length::Known(length) => quote!(Known(#length)),
        Length::Unsized => quote!(Unsized),
        Length::Unknown => quote!(Unknown),
    });
    quote!(&[#(__private::Length::#lengths),*])
}

fn table_tokens(&Table { origin, variables, uniforms, complete }: &Table) -> TokenStream {
    let variables =
        variables.iter().map(|&Variable { name, ty, lengths, members: (first, count), kind, certain, place }| {
            let lengths = lengths_tokens(lengths);
            let block = |kind, packing| {
                let packing = format_ident!("{packing:?}");
                quote!(#kind(__private::Packing::#packing))
            };
            let kind = match kind {
                Kind::Loose => quote!(Loose),
                Kind::Initialized => quote!(Initialized),
                Kind::Member => quote!(Member),
                Kind::UniformBlock(packing) => block(quote!(UniformBlock), packing),
                Kind::StorageBlock(packing) => block(quote!(StorageBlock), packing),
            };
            quote!(__private::Variable {
                name: #name, ty: #ty, lengths: #lengths, members: (#first, #count),
                kind: __private::Kind::#kind, certain: #certain, place: #place,
            })
        });
    quote!(__private::Table {
        origin: #origin, variables: &[#(#variables),*], uniforms: #uniforms, complete: #complete,
    })
}
